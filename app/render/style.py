"""The colours and scales that every picture of a field shares."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from cmap import Colormap

from ...solvers.geometry.region import Region

# Colour, and width in logical pixels, of the boundary by its condition.
EDGES = {"free": ("#8b93a1", 1.6), "supported": ("#2fae8f", 3.2), "clamped": ("#e0a030", 5.5)}


@cache
def signed_colours() -> np.ndarray:
    """A diverging map (Crameri's vik), as 256 rows of RGBA from 0 to 1."""
    return np.asarray(Colormap("crameri:vik").lut(256), np.float32)


def round_limit(value: float) -> float:
    """The next round number at or above `value`, for the ends of a colour bar."""
    if not value > 0:
        return 1e-6
    decade = 10 ** np.floor(np.log10(value))
    return float(decade * next(n for n in (1, 1.5, 2, 3, 4, 5, 6, 8, 10) if n * decade >= value))


def bar_ticks(limit: float, unit: str) -> tuple[list[tuple[float, str]], str]:
    """The height (0 to 1) and text of each tick on a bar from −limit to limit, and their unit."""
    power = int(np.clip(np.floor(np.log10(limit) / 3 + 1e-9), -4, 3))
    shown = limit / 1000.0**power
    ticks = [(n / 4, f"{shown * (n / 2 - 1):.3g}".replace("-", "−")) for n in range(5)]
    return ticks, ("p", "n", "µ", "m", "", "k", "M", "G")[power + 4] + unit


@dataclass(frozen=True)
class Camera:
    """Looks straight down at `center`; `scale` is in pixels a metre, and pixel rows run down."""

    center: tuple[float, float]
    scale: float
    size: tuple[float, float]

    @classmethod
    def fitting(cls, region: Region, size: tuple[float, float], margin: float) -> "Camera":
        x, y = region.lower + region.size / 2
        room = np.maximum(np.subtract(size, 2 * margin), 1)
        return cls((x, y), float((room / region.size).min()), size)

    def to_pixels(self, points: object) -> np.ndarray:
        return (np.asarray(points) - self.center) * (self.scale, -self.scale) + np.divide(
            self.size, 2
        )

    def to_scene(self, pixels: object) -> np.ndarray:
        return (np.asarray(pixels) - np.divide(self.size, 2)) / (
            self.scale,
            -self.scale,
        ) + self.center
