"""The camera, which converts between points of the scene and the pixels of a picture."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ...solvers.geometry.region import Region

# The tilt and the azimuth, in degrees, from which the 3-D view starts.
DEFAULT_ORBIT = (55.0, -25.0)
# Degrees from the vertical. At 90 the surface would be seen edge on.
MAX_TILT = 85.0
# The distance to the eye in the 3-D view, in multiples of the subject's size.
_EYE_DISTANCE = 2.6
# The height that a fitted 3-D view allows above and below the plane, in the same multiples.
_HEADROOM = 0.04
# The least homogeneous weight of a point that is unprojected. It is zero on the horizon.
_MIN_WEIGHT = 0.05


@dataclass(frozen=True)
class Camera:
    """A view of the scene's plane, from straight above or in perspective. Pixel rows run down."""

    #: The point in the middle of the picture, in metres.
    center: tuple[float, float]
    #: Pixels per metre at `center`.
    scale: float
    #: The width and height of the picture, in pixels.
    size: tuple[float, float]
    #: The diagonal of the subject's bounding box, in metres. It sets the strength of perspective.
    subject_size: float
    #: The tilt from the vertical and the azimuth about it, in degrees. None is the flat view,
    #: which looks straight down and has no perspective.
    orbit: tuple[float, float] | None = None

    @classmethod
    def fit(
        cls,
        region: Region,
        size: tuple[float, float],
        margin: float,
        orbit: tuple[float, float] | None = None,
    ) -> "Camera":
        """Return the camera that shows all of a region, with `margin` pixels to spare round it."""
        x, y = (region.lower + region.size / 2).tolist()
        diagonal = float(np.hypot(*region.size))
        unit_camera = cls((x, y), 1.0, (0.0, 0.0), diagonal, orbit)
        heights = (-_HEADROOM * diagonal, _HEADROOM * diagonal) if orbit else (0.0,)
        outlines = [unit_camera.to_pixels(region.outline.points, z) for z in heights]
        extent = 2 * np.abs(outlines).max(axis=(0, 1))
        available = np.maximum(np.subtract(size, 2 * margin), 1)
        return replace(unit_camera, scale=float((available / extent).min()), size=size)

    @cached_property
    def axes(self) -> np.ndarray:
        """The unit vectors to the right, upwards and towards the eye, as the rows of a matrix."""
        tilt, azimuth = np.radians(self.orbit or (0, 0))
        c, s = np.cos(azimuth), np.sin(azimuth)
        ct, st = np.cos(tilt), np.sin(tilt)
        return np.array([[c, s, 0], [-s * ct, c * ct, st], [s * st, -c * st, ct]])

    @cached_property
    def matrix(self) -> np.ndarray:
        """The 4 × 4 projection matrix.

        It takes (x, y, z, 1), in metres from `center`, to a multiple of (right, up, depth, 1).
        Right and up are in pixels from the middle of the picture, and depth is from 0 to 1.
        """
        right, up, towards_eye = self.axes
        perspective = (
            -towards_eye / (_EYE_DISTANCE * self.subject_size) if self.orbit else np.zeros(3)
        )
        weight = np.append(perspective, 1)
        depth = weight / 2 - np.append(towards_eye / (4 * self.subject_size), 0)
        return np.array([[*right * self.scale, 0], [*up * self.scale, 0], depth, weight])

    def to_pixels(self, points: ArrayLike, z: ArrayLike = 0.0) -> np.ndarray:
        """Return the pixels at which points at height `z` appear. Both have shape (..., 2)."""
        in_plane = (np.asarray(points) - self.center) @ self.matrix[:, :2].T + self.matrix[:, 3]
        projected = in_plane + np.asarray(z)[..., None] * self.matrix[:, 2]
        return projected[..., :2] / projected[..., 3:] * (1, -1) + np.divide(self.size, 2)

    def to_scene(self, pixels: ArrayLike, z: float = 0.0) -> np.ndarray:
        """Return where the line of sight through each pixel meets the plane at height `z`.

        Above the horizon there is no such point, and a distant one is returned in its place.
        """
        rows = self.matrix[[0, 1, 3]]
        inverse = np.linalg.inv(np.column_stack([rows[:, :2], rows[:, 2] * z + rows[:, 3]]))
        offsets = (np.asarray(pixels) - np.divide(self.size, 2)) * (1, -1)
        homogeneous = offsets @ inverse[:, :2].T + inverse[:, 2]
        return homogeneous[..., :2] / np.maximum(homogeneous[..., 2:], _MIN_WEIGHT) + self.center

    def pan_to(self, point: ArrayLike, pixel: ArrayLike) -> "Camera":
        """Return this camera, panned so that `point` appears at `pixel`."""
        x, y = (np.add(self.center, point) - self.to_scene(pixel)).tolist()
        return replace(self, center=(x, y))
