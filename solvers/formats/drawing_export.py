"""Outlines and nodal lines as SVG or DXF, at true size in millimetres."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ElementTree, SubElement

import numpy as np

from ..core.errors import SceneError
from ..drawings.figures import pieces_of, polyline
from ..drawings.segments import ARC, CUBIC, Drawing, Pieces, Style

# The colour of each layer: in SVG, and by DXF's index.
_COLOURS = {"outline": ("#ff0000", 1), "holes": ("#ff0000", 1), "nodal lines": ("#0000ff", 5)}
_MARGIN = 5

Layers = dict[str, list[Pieces]]


def check_name(file: Path, option: str = "") -> None:
    if file.suffix.lower() not in (".svg", ".dxf"):
        raise SceneError(f'"{file.name}" will not do. End its name in .svg or .dxf.', option)


def _open_line(z: np.ndarray) -> Pieces:
    (drawing := Drawing()).add(polyline(z), Style("", ""), False)
    return drawing.pieces


def _path_data(pieces: Pieces) -> str:
    def text(*points: complex) -> str:
        return " ".join(f"{z.real:.6f},{-z.imag:.6f}" for z in points)

    parts = [f"M {text(pieces.z[0, 0])}"]
    for kind, (a, b, c, d), sweep in zip(pieces.kinds, pieces.z, pieces.sweeps, strict=True):
        if kind == ARC:  # in halves, since the ends of a half circle hardly fix its centre
            r = abs(d - a) / (2 * abs(np.sin(sweep / 2)))
            parts += [f"A {r:.6f},{r:.6f} 0 0 {int(sweep < 0)} {text(end)}" for end in (b, d)]
        else:
            parts.append(f"C {text(b, c, d)}" if kind == CUBIC else f"L {text(d)}")
    return " ".join(parts) + " Z" * bool(pieces.loops[0] >= 0)


def _write_svg(layers: Layers, file: Path) -> None:
    points = np.vstack([each.points for figures in layers.values() for each in figures])
    (left, _), (_, top) = (
        np.floor(points.min(axis=0)) - _MARGIN,
        np.ceil(points.max(axis=0)) + _MARGIN,
    )
    width, height = np.ceil(np.ptp(points, axis=0)) + 2 * _MARGIN + 1
    page = {"width": f"{width:.0f}mm", "height": f"{height:.0f}mm"}
    box = f"{left:.0f} {-top:.0f} {width:.0f} {height:.0f}"
    root = Element("svg", page, xmlns="http://www.w3.org/2000/svg", viewBox=box)
    for name, figures in layers.items():
        pen = {"fill": "none", "stroke": _COLOURS[name][0], "stroke-width": "0.2"}
        group = SubElement(root, "g", pen, id=name.replace(" ", "-"))
        for figure in figures:
            SubElement(group, "path", d=_path_data(figure))
    ElementTree(root).write(file, "utf-8", xml_declaration=True)


def _write_dxf(layers: Layers, file: Path) -> None:
    from ezdxf import units
    from ezdxf.filemanagement import new

    document = new("R2010", units=units.MM)
    space = document.modelspace()
    for name, figures in layers.items():
        document.layers.add(name.upper(), color=_COLOURS[name][1])
        layer = {"layer": name.upper()}
        for figure in figures:
            for is_cubic, run in groupby(range(len(figure)), (figure.kinds == CUBIC).__getitem__):
                own = figure[[*run]]
                for controls in own.z.view(float).reshape(-1, 4, 2).tolist() if is_cubic else ():
                    space.add_open_spline(controls, dxfattribs=layer)
                if not is_cubic:
                    is_closed = bool(len(own) == len(figure) and own.loops[0] >= 0)
                    z = np.append(own.z[:, 0], own.z[-1, 3])
                    rows = np.column_stack(
                        [np.real(z), np.imag(z), np.append(np.tan(own.sweeps / 4), 0)]
                    )
                    space.add_lwpolyline(
                        rows[: len(z) - is_closed].tolist(),
                        "xyb",
                        close=is_closed,
                        dxfattribs=layer,
                    )
    document.saveas(file)


def write_drawing(scene: Any, file: Path, nodal_lines: Sequence[np.ndarray] = ()) -> None:
    """A tank's walls are written as holes in its sides."""
    outline, holes = (
        (scene.tank.outline, scene.regions)
        if scene.kind == "waves"
        else (scene.outline, scene.holes)
    )
    layers = {
        "outline": [pieces_of(outline.loop)],
        "holes": [pieces_of(hole.loop) for hole in holes],
        "nodal lines": [*map(_open_line, nodal_lines)],
    }
    layers = {name: [each.at(1000 * each.z) for each in own] for name, own in layers.items() if own}
    (_write_svg if file.suffix.lower() == ".svg" else _write_dxf)(layers, file)
