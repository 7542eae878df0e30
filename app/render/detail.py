"""For a field that is known everywhere: its values at the very pixels of a view."""

import numpy as np

from ...solvers.gpu import Gpu
from ...solvers.results.field import Field, Quantity, SampleGrid
from .camera import Camera
from .shape import Plane

# A cubic needs this many nodes beyond those that are seen.
_MARGIN = 3
# A surface has this many nodes across, and no view has more than the second along a side.
_SURFACE, _MOST = 900, 8192


def grid_for(field: Field, camera: Camera, ratio: float) -> SampleGrid:
    """Over the part of the region that is in view. `ratio` is pixels to a logical one."""
    region = field.layout.region
    if camera.orbit:
        spacing, corner = float(region.size.max()) / _SURFACE, region.lower
        first, last = np.zeros(2), region.size / spacing
    else:
        pixels = np.multiply(camera.size, ratio)
        spacing = max(1.0, pixels.max() / (_MOST - 4 * _MARGIN)) / (camera.scale * ratio)
        # The middle of the lower left pixel.
        corner = camera.center - (pixels - 1) / (2 * camera.scale * ratio)
        seen = pixels / (camera.scale * ratio * spacing)
        first, last = (
            np.floor((at - corner) / spacing).clip(0, seen)
            for at in (region.lower, region.lower + region.size)
        )
    (x, y), (nx, ny) = corner + spacing * (first - _MARGIN), last - first + 2 * _MARGIN + 2
    return SampleGrid((float(x), float(y)), float(spacing), (int(ny), int(nx)))


class Detail:
    """It is evaluated again only when the field, the quantity or the view has changed."""

    def __init__(self, gpu: Gpu) -> None:
        self._gpu, self._held = gpu, None
        self.plane: Plane | None = None

    def update(self, field: Field, quantity: Quantity, grid: SampleGrid) -> Plane:
        assert field.analytic
        if not self.plane or self.plane.shape != grid.shape:
            self.plane, self._held = Plane(self._gpu, grid.shape), None
        if self._held != (field, quantity, grid):
            self._held = field, quantity, grid
            field.analytic.paint(self._gpu, quantity, grid, self.plane.array.buffer)
            with self._gpu.commands() as encoder:
                self.plane.pack(encoder)
        return self.plane
