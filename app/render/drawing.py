"""The preview of a drawing: the part filled in, figures numbered, and doubts ringed."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ...solvers.drawings.figures import Figure
from ...solvers.drawings.part import Part
from ...solvers.formats.drawing_import import depths_of

_GROUND, _FILL, _EDGE, _UNUSED, _TEXT = "#1b1e23", "#35608f", "#8fc1ff", "#69717d", "#e6e9ee"
_GAP, _FAULT = "#f0b040", "#ff5a5a"
_MOST_NUMBERED, _MOST_LOOSE, _MARGIN = 60, 3000, 26
_FINER = 2


class Preview:
    def __init__(
        self, part: Part, size: tuple[int, int], filled: list[Figure] | None = None
    ) -> None:
        """`filled` are shown in place of the part and its holes, each over the last."""
        self._part, self._size, self._filled = part, size, filled
        shown = [*(f.pieces for f in part.figures), *part.found.chains] or [part.unwanted]
        points = np.vstack([each.points for each in shown])
        low, high = (points.min(axis=0), points.max(axis=0)) if len(points) else np.eye(2)
        self._middle = (low + high) / 2
        self._scale = float((np.subtract(size, 2 * _MARGIN) / abs(high - low).clip(1e-30)).min())

    def figure_at(self, x: float, y: float) -> int | None:
        """The number of the smallest figure round a pixel."""
        at = self._middle + (x - self._size[0] / 2, self._size[1] / 2 - y) / np.array(self._scale)
        found = (n for n, each in enumerate(self._part.figures, 1) if each.contains(*at))
        return max(found, default=None)

    def _pixels(self, points: np.ndarray) -> list[float]:
        pixels = (points - self._middle) * (self._scale, -self._scale) + np.divide(self._size, 2)
        return (_FINER * pixels).clip(-3e4, 3e4).ravel().tolist()

    def picture(self) -> Image.Image:
        part, image = (
            self._part,
            Image.new("RGB", (_FINER * self._size[0], _FINER * self._size[1]), _GROUND),
        )
        draw, font = ImageDraw.Draw(image), ImageFont.load_default(13 * _FINER)
        used = [part.outline, *part.holes] if part.outline else []
        used = used if self._filled is None else self._filled
        for figure, depth in zip(used, depths_of(used) if used else (), strict=True):
            draw.polygon(self._pixels(figure.pieces.points), _GROUND if depth % 2 else _FILL)
        unwanted = (part.unwanted[n : n + 1] for n in range(min(len(part.unwanted), _MOST_LOOSE)))
        for pieces in (
            *unwanted,
            *part.found.chains[:_MOST_LOOSE],
            *(f.pieces for f in part.figures),
        ):
            draw.line(self._pixels(pieces.points), _UNUSED, _FINER)
        for figure in used:
            draw.line(self._pixels(figure.pieces.points), _EDGE, 2 * _FINER)
        for n, figure in enumerate(part.figures[:_MOST_NUMBERED], 1):
            x, y = self._pixels(figure.pieces.points[figure.pieces.points[:, 1].argmax()])
            draw.text(
                (x, y - 2), str(n), _TEXT, font, "md", stroke_width=_FINER, stroke_fill=_GROUND
            )
        for places, colour, radius in (
            (part.found.gaps[:_MOST_LOOSE, 0], _GAP, 4),
            (part.loose_ends, _FAULT, 9),
        ):
            for z in places:
                draw.circle(
                    self._pixels(np.array([z.real, z.imag])),
                    _FINER * radius,
                    None,
                    colour,
                    2 * _FINER,
                )
        return image.reduce(_FINER)
