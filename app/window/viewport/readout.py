"""The few values that the overlay reads off the field."""

from dataclasses import dataclass, field

import numpy as np
import shapely

from ....solvers.geometry.curves import Point
from ....solvers.geometry.region import Region
from ...render.camera import Camera
from ...render.renderer import FieldRenderer

# A line of sight is tried against a surface at this many heights.
_SIGHT_POINTS = 48


@dataclass(eq=False)
class Readout:
    """The height of each marker, the peak's pixel and size, and what is under the pointer."""

    marker_heights: np.ndarray = field(default_factory=lambda: np.zeros(0))
    peak_pixel: np.ndarray | None = None
    peak_value: float = 0.0
    cursor: tuple[np.ndarray, float] | None = None


def sample_readout(
    renderer: FieldRenderer,
    region: Region,
    camera: Camera,
    markers: list[Point],
    pixel: np.ndarray | None,
) -> Readout:
    assert renderer.colour_bar
    peak_at, largest = renderer.colour_bar.statistics.peak_at, renderer.colour_bar.statistics.peak
    if not camera.orbit and pixel is None:
        return Readout(
            peak_pixel=None if peak_at is None else camera.to_pixels(peak_at), peak_value=largest
        )
    levels = (
        np.linspace(1, -1, _SIGHT_POINTS) * renderer.max_height if camera.orbit else np.zeros(1)
    )
    sight = (
        np.empty((0, 2)) if pixel is None else np.array([camera.to_scene(pixel, z) for z in levels])
    )
    fixed = np.reshape([peak_at or (0, 0), *(markers if camera.orbit else [])], (-1, 2))
    values, heights = renderer.sample(np.vstack([fixed, sight]))
    heights *= np.concatenate(
        [[True], shapely.intersects_xy(region.polygon, np.vstack([fixed[1:], sight]))]
    )
    readout = Readout(
        heights[1 : len(fixed)], peak_at and camera.to_pixels(peak_at, heights[0]), largest
    )
    if len(sight):
        values, above = values[len(fixed) :], levels - heights[len(fixed) :]
        # Between the last point that is above the surface and the first that is not.
        n = int(np.argmax(above <= 0))
        part = above[n - 1] / (above[n - 1] - above[n]) if n else 1.0
        point = sight[n - 1] + part * (sight[n] - sight[n - 1])
        if shapely.intersects_xy(region.polygon, *point):
            readout.cursor = point, float(values[n - 1] + part * (values[n] - values[n - 1]))
    return readout
