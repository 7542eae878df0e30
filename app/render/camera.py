"""From the scene to the pixels of a picture, and back."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ...solvers.geometry.region import Region

# The tilt and the turn, in degrees, from which a surface is first seen.
ORBIT = (55.0, -25.0)
MOST_TILT = 85.0
# The eye stands this many times the subject's size away.
_DISTANCE = 2.6


@dataclass(frozen=True)
class Camera:
    """Looks at `center`, where a metre is `scale` pixels. Pixel rows run down.

    `reach` is the size of the subject in metres. With no `orbit` the view is straight down; an
    orbit is a tilt from the vertical and a turn about it, in degrees, and adds perspective.
    """

    center: tuple[float, float]
    scale: float
    size: tuple[float, float]
    reach: float
    orbit: tuple[float, float] | None = None

    @classmethod
    def fitting(
        cls,
        region: Region,
        size: tuple[float, float],
        margin: float,
        orbit: tuple[float, float] | None = None,
    ) -> "Camera":
        x, y = (region.lower + region.size / 2).tolist()
        room, reach = np.maximum(np.subtract(size, 2 * margin), 1), float(np.hypot(*region.size))
        unit = cls((x, y), 1.0, (0.0, 0.0), reach, orbit)
        rim = region.outline.points
        heights = (-0.04 * reach, 0.04 * reach) if orbit else (0.0,)
        seen = 2 * np.abs([unit.to_pixels(rim, z) for z in heights]).max(axis=(0, 1))
        return replace(unit, scale=float((room / seen).min()), size=size)

    @cached_property
    def axes(self) -> np.ndarray:
        """The rows are the directions right, up and towards the eye."""
        tilt, turn = np.radians(self.orbit or (0, 0))
        c, s, ct, st = np.cos(turn), np.sin(turn), np.cos(tilt), np.sin(tilt)
        return np.array([[c, s, 0], [-s * ct, c * ct, st], [s * st, -c * st, ct]])

    @cached_property
    def matrix(self) -> np.ndarray:
        """Takes (x, y, z, 1), measured from `center`, to a multiple of (right, up, depth, 1)."""
        right, up, out = self.axes
        weight = np.append(-out / (_DISTANCE * self.reach) * bool(self.orbit), 1)
        depth = weight / 2 - np.append(out / (4 * self.reach), 0)
        return np.array([[*right * self.scale, 0], [*up * self.scale, 0], depth, weight])

    def to_pixels(self, points: ArrayLike, z: ArrayLike = 0.0) -> np.ndarray:
        flat = (np.asarray(points) - self.center) @ self.matrix[:, :2].T + self.matrix[:, 3]
        seen = flat + np.asarray(z)[..., None] * self.matrix[:, 2]
        return seen[..., :2] / seen[..., 3:] * (1, -1) + np.divide(self.size, 2)

    def to_scene(self, pixels: ArrayLike, z: float = 0.0) -> np.ndarray:
        """Where the line of sight through each pixel meets the plane at height `z`."""
        rows = self.matrix[[0, 1, 3]]
        inverse = np.linalg.inv(np.column_stack([rows[:, :2], rows[:, 2] * z + rows[:, 3]]))
        offsets = (np.asarray(pixels) - np.divide(self.size, 2)) * (1, -1)
        found = offsets @ inverse[:, :2].T + inverse[:, 2]
        # Above the horizon there is no such point, and a far one stands in.
        return found[..., :2] / np.maximum(found[..., 2:], 0.05) + self.center

    def holding(self, point: ArrayLike, pixel: ArrayLike) -> "Camera":
        """Panned so that `point` is seen at `pixel`."""
        x, y = (np.add(self.center, point) - self.to_scene(pixel)).tolist()
        return replace(self, center=(x, y))
