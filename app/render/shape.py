"""What a renderer keeps on the GPU for one layout. Positions are in metres from its origin."""

from functools import cached_property
from math import ceil

import numpy as np
import shapely
import wgpu
from scipy import sparse

from ...solvers.gpu import Array, Gpu
from ...solvers.gpu.device import dispatch
from ...solvers.results.field import FieldLayout
from .strokes import strokes_of
from .style import FILLS, INK, edge_style, rgba

# Outlines are drawn to this part of their size, until that is a third of a pixel.
_FLATNESS = 3e-5
# A stroke that turns by more radians than this gets a round join.
_CORNER = 0.4


class Ghosts:
    """Sparse rows that fill in some nodes from others, for shaders/render/resolve.wgsl."""

    def __init__(self, gpu: Gpu, size: int, nodes: np.ndarray, rows: sparse.csr_array) -> None:
        counts = np.zeros(size + 1, np.int64)
        counts[nodes + 1] = np.diff(rows.indptr)
        self.bounds = gpu.upload(np.cumsum(counts).astype("u4"))
        self.terms = gpu.upload(np.rec.fromarrays([rows.indices, rows.data], formats="u4,f4"))


class Plane:
    """Values at all the nodes: as an array to compute with, and as a texture to draw from."""

    def __init__(self, gpu: Gpu, shape: tuple[int, int]) -> None:
        self._gpu, self.shape = gpu, shape
        self.array = Array.empty(gpu, "f32", shape[0] * shape[1])
        self.source = gpu.empty(16, uniform=True)
        usage = wgpu.TextureUsage.STORAGE_BINDING | wgpu.TextureUsage.TEXTURE_BINDING
        self.texels = gpu.device.create_texture(
            size=(shape[1], shape[0], 1), format="rgba32float", usage=usage
        ).create_view()

    def pack(self, encoder: wgpu.GPUCommandEncoder) -> None:
        """From the array to the texture."""
        kernel, (ny, nx) = self._gpu.pipeline("render/resolve", "pack"), self.shape
        bindings = self._gpu.bind(kernel, {4: self.array.buffer, 5: self.texels})
        dispatch(encoder, kernel, bindings, (ceil(nx / 16), ceil(ny / 16)))


class Shape:
    """The mesh of its surface has two squares to a cell, within the limits `squares`."""

    def __init__(self, gpu: Gpu, layout: FieldLayout, squares: tuple[int, int]) -> None:
        self._gpu, self.layout = gpu, layout
        region = layout.region
        across = np.clip(2 * max(layout.shape), *squares)
        columns, rows = (ceil(across * side / region.size.max()) + 1 for side in region.size)
        self.mesh = max(columns, 9), max(rows, 9)
        self._longest, self._outlined = region.size.max() / across, None
        self.ghosts = Ghosts(gpu, layout.nodes, layout.ghosts, layout.ghost_rows)
        self.shown = Plane(gpu, layout.shape)

        j, i = np.ogrid[: layout.shape[0], : layout.shape[1]]
        x, y = (layout.origin[n] + layout.spacing[n] * steps for n, steps in enumerate((i, j)))
        if region.is_box:  # nodes on its sides count, however their positions were rounded
            (cx, cy), (a, b) = region.lower + region.size / 2, region.size * (0.5 + 1e-7)
            inside = (abs(x - cx) <= a) & (abs(y - cy) <= b)
        else:
            inside = shapely.intersects_xy(region.polygon, x, y)
        #: The nodes in the region, and a flag for each node that says so.
        self.inner = np.flatnonzero(inside)
        self.flags = Array.upload(gpu, inside.ravel().astype("u4"))
        self.mask: wgpu.GPUTextureView | None = None

    def outline(self, pixel: float, hidden: frozenset[str]) -> None:
        """Make the triangles and strokes for pixels of this size in metres, if they differ."""
        tolerance = _FLATNESS * self.layout.region.size.max()
        wanted = tolerance * bool(tolerance < pixel / 3), hidden
        if wanted != self._outlined:
            self._outlined = wanted
            self._triangulate(wanted[0])
            self.strokes, self.stroke_count = self._strokes(*wanted)

    def _triangulate(self, tolerance: float) -> None:
        layout = self.layout
        areas = [mark for mark in layout.marks if mark.role in FILLS]
        colours = [(*rgba(edge_style(mark.role)[0])[:3], FILLS[mark.role]) for mark in areas]
        shapes = shapely.simplify([layout.region.polygon, *(m.geometry for m in areas)], tolerance)
        triangles = shapely.constrained_delaunay_triangles(shapes)
        points, owner = shapely.get_coordinates(triangles, return_index=True)
        corners = np.hstack(
            [np.array([(0, 0, 0, 0), *colours])[owner], np.tile(points - layout.origin, 2)]
        )
        self.corners = self._gpu.upload(corners.reshape(-1, 4, 8)[:, :3].astype("f4"))
        #: The corners of the region's triangles come first, and then those of the marks'.
        self.corner_count, self.all_corners = 3 * int((owner == 0).sum()) // 4, 3 * len(owner) // 4

    def _strokes(self, tolerance: float, hidden: frozenset[str]) -> tuple[wgpu.GPUBuffer, int]:
        """Segments short enough to follow a surface, and a dot at each end and corner."""
        strokes = []
        for lines, colour, width in strokes_of(self.layout, hidden):
            lines = shapely.segmentize(shapely.simplify(lines, tolerance), self._longest)
            points, line = shapely.get_coordinates(lines, return_index=True)
            points -= self.layout.origin
            steps, joins = np.diff(points @ (1, 1j)), line[1:] == line[:-1]
            is_dot = np.ones(len(points), bool)
            is_bent = abs(np.angle(steps[1:] * steps[:-1].conj())) > _CORNER
            is_dot[1:-1] = is_bent | ~joins[1:] | ~joins[:-1]
            ends = np.vstack(
                [np.hstack([points[:-1], points[1:]])[joins], np.tile(points[is_dot], 2)]
            )
            paint = (-1, -1, -1) if colour == INK else rgba(colour)[:3]
            strokes.append(np.hstack([ends, np.tile([*paint, width], (len(ends), 1))]))
        return self._gpu.upload(np.vstack(strokes).astype("f4")), sum(map(len, strokes))

    @cached_property
    def first(self) -> Plane:
        """For the field's first quantity, while another is shown."""
        return Plane(self._gpu, self.layout.shape)

    @cached_property
    def derived(self) -> wgpu.GPUBuffer:
        return self._gpu.empty(4 * self.layout.nodes)

    @cached_property
    def mesh_indices(self) -> wgpu.GPUBuffer:
        columns, rows = self.mesh
        squares = np.add.outer(columns * np.arange(rows - 1), np.arange(columns - 1))
        indices = np.add.outer(squares, [0, 1, columns, 1, columns + 1, columns]).astype("u4")
        return self._gpu.device.create_buffer_with_data(data=indices.data, usage="INDEX")

    def position(self, inner_index: int) -> tuple[float, float]:
        """Where one of the nodes in the region lies in the scene."""
        j, i = divmod(int(self.inner[inner_index]), self.layout.shape[1])
        (x, y), (hx, hy) = self.layout.origin, self.layout.spacing
        return x + i * hx, y + j * hy
