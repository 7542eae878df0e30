"""Reading SVG."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from io import BytesIO
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import svgelements as svg

from ..core.errors import SceneError
from .segments import CUBIC, LINE, Drawing, Style, check_count, check_depth, elliptical

_INCH = 0.0254
_UNITS = {"mm": 1e-3, "cm": 1e-2, "in": _INCH, "pt": _INCH / 72, "pc": _INCH / 6, "m": 1.0}
_INKSCAPE = "{http://www.inkscape.org/namespaces/inkscape}"
_SKIPPED = {"text": "of text", "flowRoot": "of text", "image": "pictures"}
_NEVER_DRAWN = "clipPath", "mask", "marker", "pattern", "metadata", *_SKIPPED
_LAYER = "data-plate-layer"


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _check_size(root: Element) -> None:
    """With each <use> counted as all that it stands for."""
    known = {element.get("id"): element for element in root.iter()}

    @cache
    def size(element: Element, depth: int) -> float:
        check_depth(depth)
        inner, links = [*element], (v for k, v in element.attrib.items() if k.endswith("href"))
        if _name(element) == "use":
            inner += [known[link[1:]] for link in links if link[1:] in known]
        numbers = len(re.findall(r"\d+\.?\d*|\.\d+", element.get("d") or element.get("points", "")))
        check_count(count := 1 + numbers / 6 + sum(size(each, depth + 1) for each in inner))
        return count

    size(root, 0)


def _length(text: str) -> tuple[float, str]:
    found = re.fullmatch(r"\s*(\d*[.,]?\d+(?:e[+-]?\d+)?)\s*([a-z]*)\s*", text.lower())
    return (float(found[1].replace(",", ".")), found[2]) if found else (0.0, "")


def _dpi(root: Element, head: bytes) -> tuple[int, str]:
    if version := re.match(r"0\.(\d+)", root.get(f"{_INKSCAPE}version", "")):
        return (
            (90, "as in Inkscape before 0.92") if int(version[1]) < 92 else (96, "as in Inkscape")
        )
    return (72, "as in Illustrator") if b"Adobe Illustrator" in head else (96, "as in CSS")


def _page(root: Element, head: bytes, drawing: Drawing) -> tuple[complex, float, float]:
    """Set the drawing's unit, and leave the root in its own. Returns the page's bottom left, how
    much y is stretched, and the dpi."""
    (dpi, source), sizes = (
        _dpi(root, head),
        [_length(root.get(key, "")) for key in ("width", "height")],
    )
    metres = [number * _UNITS.get(unit, _INCH / dpi) for number, unit in sizes]
    box = [
        float(x) for x in re.findall(r"[-+]?\d*\.?\d+(?:[eE][-+]?\d+)?", root.get("viewBox", ""))
    ]
    has_box = len(box) == 4 and min(box[2:]) > 0
    x, y, width, height = box if has_box else (0, 0, *(each * dpi / _INCH for each in metres))
    scales = [size / span for size, span in zip(metres, (width, height), strict=True) if size]
    is_stretched = len(scales) == 2 and root.get("preserveAspectRatio", "").strip() == "none"
    drawing.unit = scales[0] if is_stretched else min(scales, default=_INCH / dpi)
    drawing.is_unit_assumed = not any(unit in _UNITS for _, unit in sizes)
    drawing.reason = "from the size of its page"
    if drawing.is_unit_assumed:
        drawing.reason = f"since it is in pixels, taken at {dpi} to the inch {source}"
    stretch = scales[1] / scales[0] if is_stretched else 1.0
    drawing.page = complex(width, height * stretch) if width and height else None
    root.attrib |= {"width": str(width or 1000), "height": str(height or 1000)}
    root.attrib.pop("viewBox", None)
    return complex(x, y + height), stretch, dpi


def _tidy(element: Element, drawing: Drawing, depth: int = 0) -> None:
    """Take out what is never cut, and name the layers: Inkscape's, or else the topmost groups."""
    for child in [*element]:
        if (name := _name(child)) in _NEVER_DRAWN:
            element.remove(child)
            drawing.skipped[_SKIPPED.get(name, "")] += name in _SKIPPED
            continue
        if (
            name == "symbol"
        ):  # the library would draw it where it stands, as well as where it is used
            element.remove(child)
            ElementTree.SubElement(element, child.tag.removesuffix(name) + "defs").append(child)
        if name == "g" and (not depth or child.get(f"{_INKSCAPE}groupmode") == "layer"):
            child.set(
                _LAYER,
                child.get(f"{_INKSCAPE}label") or child.get("data-name") or child.get("id", ""),
            )
        _tidy(child, drawing, depth + 1)


def _row(segment: Any, place: Callable[[Any], complex]) -> list[tuple]:
    a, b = place(segment.start), place(segment.end)
    if isinstance(segment, svg.CubicBezier):
        return [(CUBIC, a, place(segment.control1), place(segment.control2), b)]
    if isinstance(segment, svg.QuadraticBezier):
        control = place(segment.control)
        return [(CUBIC, a, (a + 2 * control) / 3, (b + 2 * control) / 3, b)]
    if isinstance(segment, svg.Arc) and segment.sweep and segment.rx and segment.ry:
        # The library's own transform of an arc is wrong under a skew.
        start, centre = segment.get_start_t(), place(segment.center)
        u, v = (place(segment.point_at_t(t)) - centre for t in (0, svg.tau / 4))
        return elliptical(centre, u, v, start, segment.sweep)
    return [(LINE, a, a, b, b)]


def _figures(shape: Any, corner: complex, stretch: float) -> Iterator[tuple[list[tuple], bool]]:
    m, rows = shape.transform, []

    def place(p: Any) -> complex:
        x, y = m.a * p.x + m.c * p.y + m.e, m.b * p.x + m.d * p.y + m.f
        return complex(x - corner.real, stretch * (corner.imag - y))

    for segment in shape.segments(transformed=False):
        if isinstance(segment, svg.Move):
            yield rows, False
            rows = []
        elif segment.start is not None and segment.end is not None:
            rows += _row(segment, place)
            if isinstance(segment, svg.Close):
                yield rows, True
                rows = []
    yield rows, False


def _paint(colour: Any) -> str:
    return colour.hexrgb if colour and colour.value is not None and colour.alpha else ""


def _is_pale(paint: str) -> bool:
    return min(bytes.fromhex(paint[1:]), default=255) >= 0xE0


def _is_background(shape: Any, rows: list[tuple], page: complex | None) -> bool:
    if _paint(shape.stroke) or not _is_pale(_paint(shape.fill)) or not 3 <= len(rows) <= 5:
        return False
    x, y = [row[1].real for row in rows], [row[1].imag for row in rows]
    is_box = all(
        row[0] == LINE and (row[1] - row[4]).real * (row[1] - row[4]).imag == 0 for row in rows
    )
    return is_box and (
        not page or (max(x) - min(x)) * (max(y) - min(y)) > 0.97 * page.real * page.imag
    )


def read_svg(data: bytes) -> Drawing:
    try:
        root, drawing = ElementTree.fromstring(data.lstrip()), Drawing()
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise SceneError(f"it is not valid XML: {error}. Export it again as plain SVG.") from None
    if _name(root) != "svg":
        raise SceneError(f"it is XML, but begins with <{_name(root)[:40]}>. Export it as SVG.")
    _check_size(root)
    corner, stretch, dpi = _page(root, data[:1000], drawing)
    _tidy(root, drawing)
    try:
        for shape in svg.SVG.parse(
            BytesIO(ElementTree.tostring(root)), False, dpi, on_error="raise"
        ).elements():
            if not isinstance(shape, svg.Shape):
                continue
            stroke, fill, values = _paint(shape.stroke), _paint(shape.fill), shape.values or {}
            style = Style(values.get(_LAYER, ""), stroke or fill, not stroke and fill != "#ffffff")
            for rows, is_closed in _figures(shape, corner, stretch):
                if values.get("visibility") in ("hidden", "collapse"):
                    drawing.skipped["hidden"] += bool(rows)
                elif _is_background(shape, rows, drawing.page):
                    drawing.skipped["as the page's background"] += 1
                elif rows:
                    drawing.add(rows, style, is_closed)
    except SceneError:
        raise
    except Exception as error:  # the library raises whatever a bad number leads to
        cause = f" ({str(error)[:80]})" if str(error) else ""
        raise SceneError(
            f"a shape in it is damaged{cause}. Export it again as plain SVG."
        ) from None
    return drawing
