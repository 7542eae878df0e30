"""A drawing's file, its unit, and the strokes of it that are wanted."""

import re
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import ImageColor

from ..core.errors import SceneError, quote, suggest
from ..core.units import LENGTH
from ..scene.imported_shapes import Choices
from .segments import MAX_BYTES, Drawing, Pieces, Style, too_large

# Layers that are not cut, unless they are asked for.
_NOTES = re.compile(
    r"(?i)engrav|gravur|(?<![a-z])(etch|text|dim|note|mark|scor|hatch|label)|annot|construc|defpoints"
    r"|nodal|cent(er|re).?line|title"
)
USUAL_UNITS = {"mm": 1e-3, "cm": 1e-2, "in": 0.0254, "m": 1.0}


@lru_cache(maxsize=3)
def _parsed(file: Path, _version: tuple[int, int]) -> Drawing:
    data = file.read_bytes()
    if file.suffix.lower() == ".svg":
        from .svg import read_svg

        return read_svg(data)
    from .dxf import read_dxf

    return read_dxf(file, data)


def read_drawing(file: Path) -> Drawing:
    try:
        if file.suffix.lower() not in (".svg", ".dxf"):
            raise SceneError("it is neither SVG nor DXF. Export it as one of those.")
        if (about := file.stat()).st_size > MAX_BYTES:
            raise too_large(f"more than the {MAX_BYTES >> 20} MB that can be read")
        return _parsed(file, (about.st_mtime_ns, about.st_size))
    except OSError as error:
        raise SceneError(f"Cannot read {file}: {error.strerror}.") from None
    except SceneError as error:
        raise SceneError(error.reason, file.name) from None


def unit_name(unit: float) -> str:
    names = (name for name, size in USUAL_UNITS.items() if abs(unit / size - 1) < 1e-6)
    return f"1 {name}" if (name := next(names, "")) else LENGTH.show(unit, 5)


def _colour(name: str) -> str:
    try:
        return "#{:02x}{:02x}{:02x}".format(*ImageColor.getrgb(name.strip()))
    except ValueError:
        return f"#{name.strip().lower()}"


class Strokes:
    """Of a drawing and of the file with its holes, in the first one's units."""

    def __init__(self, choices: Choices) -> None:
        self.drawing = first = read_drawing(Path(choices.path))
        self.unit, pieces, self.styles = choices.unit or first.unit, first.pieces, [*first.styles]
        self.skipped, self.warnings = +first.skipped, [*first.warnings]
        if choices.holes_path:
            second = read_drawing(Path(choices.holes_path))
            is_alike = choices.unit or second.is_unit_assumed
            more = second.pieces.at(second.pieces.z * (1 if is_alike else second.unit / first.unit))
            pieces += replace(more, styles=more.styles + len(self.styles))
            self.styles += second.styles
            self.skipped += second.skipped
        self.all: Pieces = pieces
        self.is_wanted = self._wanted(choices)[pieces.styles]

    @property
    def layers(self) -> list[str]:
        return sorted({style.layer for style in self.styles} - {""})

    @property
    def colours(self) -> list[str]:
        return sorted({style.colour for style in self.styles} - {""})

    def _wanted(self, choices: Choices) -> np.ndarray:
        layers, colours = (
            [name.casefold() for name in choices.layers],
            [*map(_colour, choices.colours)],
        )
        for key, names, known in (
            ("layers", layers, self.layers),
            ("colours", colours, self.colours),
        ):
            for name in set(names) - {each.casefold() for each in known}:
                hint = suggest(name, known) if known else "It has none."
                raise SceneError(f"the drawing has no {quote(name)}. {hint}", key)

        def is_wanted(style: Style) -> bool:
            is_on = style.layer.casefold() in layers if layers else not _NOTES.search(style.layer)
            return is_on and (not colours or style.colour in colours)

        wanted = np.array([*map(is_wanted, self.styles)], bool)
        if not (layers or colours):
            wanted |= not wanted.any()
            if notes := sorted(
                {s.layer for s, on in zip(self.styles, wanted, strict=True) if not on}
            ):
                self.warnings.append(f"Layers left out as notes or engraving: {', '.join(notes)}.")
        return wanted
