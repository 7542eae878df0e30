"""Samples an analytic field at the very pixels of a view, so that it is sharp at any zoom."""

import numpy as np

from ...solvers.geometry.region import Region
from ...solvers.gpu import Gpu
from ...solvers.results.field import Field, Quantity, SampleGrid
from .camera import Camera
from .planes import GpuPlane

# The number of nodes that cubic interpolation needs beyond those in view.
_MARGIN = 3
# The number of nodes along the region's longer side in the 3-D view.
_SURFACE_NODES = 900
# The most nodes along a side: the size of texture that WebGPU guarantees.
_MAX_NODES = 8192


def visible_grid(region: Region, camera: Camera, pixel_ratio: float) -> SampleGrid:
    """Return a grid over the part of a region that is in view.

    In the flat view its nodes are the centres of the physical pixels, of which there are
    `pixel_ratio` to each of the camera's. In the 3-D view it covers the whole region.
    """
    if camera.orbit:
        spacing = float(region.size.max()) / _SURFACE_NODES
        corner = region.lower
        first = np.zeros(2)
        last = region.size / spacing
    else:
        pixels = np.multiply(camera.size, pixel_ratio)
        pixels_per_metre = camera.scale * pixel_ratio
        spacing = max(1.0, pixels.max() / (_MAX_NODES - 4 * _MARGIN)) / pixels_per_metre
        corner = camera.center - (pixels - 1) / (2 * pixels_per_metre)  # the lower left pixel
        nodes_in_view = pixels / (pixels_per_metre * spacing)
        first = np.floor((region.lower - corner) / spacing).clip(0, nodes_in_view)
        last = np.floor((region.lower + region.size - corner) / spacing).clip(0, nodes_in_view)
    x, y = corner + spacing * (first - _MARGIN)
    nx, ny = last - first + 2 * _MARGIN + 2
    return SampleGrid((float(x), float(y)), float(spacing), (int(ny), int(nx)))


class AnalyticSampler:
    """Evaluates an analytic field on a grid, and caches the last result."""

    def __init__(self, gpu: Gpu) -> None:
        self._gpu = gpu
        self._plane: GpuPlane | None = None
        self._key: tuple[Field, Quantity, SampleGrid] | None = None

    def sample(self, field: Field, quantity: Quantity, grid: SampleGrid) -> GpuPlane:
        """Return a quantity's values on a grid. The next call may overwrite the plane."""
        assert field.analytic
        if not self._plane or self._plane.shape != grid.shape:
            self._plane = GpuPlane(self._gpu, grid.shape)
            self._key = None
        if self._key != (field, quantity, grid):
            self._key = field, quantity, grid
            field.analytic.paint(self._gpu, quantity, grid, self._plane.array.buffer)
            with self._gpu.commands() as encoder:
                self._plane.update_texture(encoder)
        return self._plane
