"""A plot of lines, drawn with no Qt."""

from dataclasses import dataclass
from itertools import cycle

import numpy as np
from PIL import Image, ImageDraw

from .lettering import lettered
from .scale import figure, round_step

_FINE = 2
COLOURS = ("#1f77d0", "#e07020", "#2a9d5c", "#9a5cc8", "#b8a010", "#18a0a8", "#d8508a", "#7a828f")


def _ticks(values: np.ndarray, most: int) -> tuple[float, float, np.ndarray]:
    """The ends of an axis, and its round values."""
    finite = values[np.isfinite(values)]
    low, high = (finite.min(), finite.max()) if len(finite) else (0, 1)
    margin = 0.05 * (high - low) if high - low > 1e-6 * abs(high) else 0.1 * abs(high) or 1
    low, high = low - margin, high + margin
    step = round_step((high - low) / most)
    return low, high, step * np.arange(np.ceil(low / step), high / step)


@dataclass(frozen=True, eq=False)
class Chart:
    """Each line has rows of x and y, with NaN for a gap. With `names`, x counts them."""

    across: str
    up: str
    lines: dict[str, np.ndarray]
    names: list[str]
    is_logarithmic: bool = False

    def _across(self, x: np.ndarray, most: int) -> tuple[float, float, dict[float, str]]:
        """The ends of the x axis as it is drawn, and its labels by value."""
        if not self.is_logarithmic:
            low, high, values = _ticks(x, most)
            return low, high, dict(enumerate(self.names)) or {v: figure(v, 7) for v in values}
        low, high, _ = _ticks(np.log10(x), most)
        decades = 10 ** np.arange(np.floor(low), high, np.ceil((high - low) / most))
        values = np.outer(decades, (1, 2, 5) if 3 * (high - low) <= most else 1).ravel()
        return low, high, {v: figure(v, 7) for v in values if low <= np.log10(v) <= high}

    def picture(
        self, size: tuple[int, int], paper: str = "white", ink: str = "#23272e"
    ) -> Image.Image:
        image = Image.new("RGB", (_FINE * size[0], _FINE * size[1]), paper)
        draw, em = ImageDraw.Draw(image, "RGBA"), _FINE * max(12, size[1] // 44)

        def write(text: str, x: float, y: float, side: float = 0.5) -> None:
            mask = lettered(text[:60], em)
            image.paste(ink, (round(x - side * mask.width), round(y - mask.height / 2)), mask)

        key = max(
            (lettered(name[:60], em).width + 3 * em for name in self.lines if name), default=0
        )
        left, top, right, bottom = (
            5.5 * em,
            2.5 * em,
            image.width - em - min(key, image.width / 3),
            image.height - 4 * em,
        )
        x, y = np.vstack([np.empty((0, 2)), *self.lines.values()]).T
        x0, x1, labels = self._across(x, max(2, int((right - left) / em / 6)))
        y0, y1, ys = _ticks(y, 7)

        def placed(x: float, y: float) -> tuple[float, float]:
            along = ((np.log10(x) if self.is_logarithmic else x) - x0) / (x1 - x0)
            return left + (right - left) * along, bottom + (top - bottom) * (y - y0) / (y1 - y0)

        for value, text in labels.items():
            draw.line([placed(value, y0), placed(value, y1)], "#88888840", _FINE)
            write(text, placed(value, y0)[0], bottom + em)
        for value in ys:
            level = placed(1, value)[1]
            draw.line([(left, level), (right, level)], "#88888840", _FINE)
            write(figure(value, 7), left - em / 2, level, 1)
        write(self.across, (left + right) / 2, bottom + 2.7 * em)
        write(self.up, em, em, 0)
        for n, ((name, points), colour) in enumerate(zip(self.lines.items(), cycle(COLOURS))):
            for run in np.split(points, np.flatnonzero(np.isnan(points[:, 1]))):
                pixels = [placed(*point) for point in run if np.isfinite(point[1])]
                if len(pixels) > 1 and not self.names:
                    draw.line(pixels, colour, 2 * _FINE, "curve")
                for pixel in pixels[: 80 * (len(points) <= 80)]:
                    draw.circle(pixel, em / 4, colour)
            if name:
                draw.circle((right + 1.2 * em, level := top + (1.4 * n + 0.5) * em), em / 3, colour)
                write(name, right + 2 * em, level, 0)
        return image.reduce(_FINE)
