"""A sum of shapes on a lattice, for pictures: on the host, or by shaders/plate/modal/sum.wgsl.

Four sums are taken at once. The field's planes are the first, the second, the von Mises stress of
the first, and a magnitude: either the greatest so far of all but the second, or that of the first
two as a phasor.
"""

from functools import cached_property
from math import ceil
from typing import Protocol

import numpy as np
import wgpu
from scipy import ndimage, sparse

from ...fem.basis import Space
from ...fem.boundary import pairs
from ...fem.splines import POWERS
from ...geometry.coverage import coverage
from ...gpu.device import Gpu, device_faults, dispatch, words
from ...numerics.lattice import Lattice
from ...results.field import FieldLayout
from ..mode_solver import AUDIBLE, Shelf
from ..outputs import drawn_edges, drawn_marks
from ..theory.kirchhoff import von_mises
from .eigensolver import count_below
from .plate import Body

PLANES = 4
_CELLS, _SLIT_CELLS, _MOST_CELLS = 112, 240, 320
_CANVASES = Shelf(3)


class Canvas:
    """One for all the solutions of a plate, so that their fields can follow one another."""

    def __init__(self, body: Body) -> None:
        scene, size = body.scene, body.scene.region.size
        waves = np.sqrt(min(count_below(body, AUDIBLE[1]), 1500) / np.pi) * size.max() / body.size
        cells = np.clip(5 * waves, _SLIT_CELLS if body.has_slits else _CELLS, _MOST_CELLS)
        self.lattice = lattice = Lattice.covering(
            scene.region.lower, scene.region.size, int(cells), nodes_on_edges=False
        )
        #: How much of each node's cell is plate.
        self.parts = coverage([lattice.locate(e.points) + 0.5 for e in scene.edges], lattice.shape)
        self.nodes = np.flatnonzero(ndimage.maximum_filter(self.parts > 0, 5))
        self.layout = FieldLayout(
            "displacement", "m", scene.region, drawn_edges(scene), lattice.origin, lattice.spacing,
            lattice.shape, np.empty(0, int), sparse.csr_array((0, lattice.size)),
            drawn_marks(scene),
        )  # fmt: skip


def canvas_of(body: Body) -> Canvas:
    return _CANVASES.get(body, lambda: Canvas(body))


class Sampler:
    """A space at a canvas's nodes. Beyond the edge, w runs on along its slope."""

    def __init__(self, space: Space) -> None:
        self.space, self.canvas, mesh = space, canvas_of(space.mesh.body), space.mesh
        wanted = mesh.place(self.canvas.lattice.positions(self.canvas.nodes))
        self.pieces, self.places = mesh.locate(wanted)
        self.beyond = wanted - self.places
        self.thickness = mesh.body.sheet.at(mesh.in_scene(self.places), mesh.zones[self.pieces])
        #: A metre along the grain, and one across it, in cells.
        self.axes = mesh.grid.density * mesh.body.axes

    @cached_property
    def _values(self) -> sparse.csr_array:
        rows, (out,) = self.space.rows(self.places, self.pieces), np.nonzero(self.beyond)
        slopes = self.space.local(self.places[out], self.pieces[out], self.beyond[out])
        rows.data.reshape(len(self.pieces), -1)[out] += slopes
        return rows

    @cached_property
    def _curvatures(self) -> sparse.csr_array:
        a, b = self.axes
        rows = [
            self.space.rows(self.places, self.pieces, *ways)
            for ways in ((a, a), (b, b), (a, 2 * b))
        ]
        return sparse.csr_array(sparse.vstack(rows))

    def values(self, columns: np.ndarray) -> np.ndarray:
        """At the nodes, of coefficients over the unknowns."""
        return self._values @ (self.space.spread @ columns)

    def strains(self, column: np.ndarray) -> np.ndarray:
        """The curvatures along and across the grain, and twice the twist, shape (3, nodes)."""
        return (self._curvatures @ (self.space.spread @ column)).reshape(3, -1)

    def stresses(self, column: np.ndarray) -> np.ndarray:
        """On the +z face, along the same axes."""
        return -self.thickness / 2 * (self.space.mesh.body.stiffness @ self.strains(column))

    def planes(self, *values: np.ndarray) -> np.ndarray:
        """Each over the whole lattice, in f32."""
        planes = np.zeros((len(values), self.canvas.lattice.size), np.float32)
        planes[:, self.canvas.nodes] = values
        return planes


_SAMPLERS = Shelf(3)


def sampler_of(space: Space) -> Sampler:
    return _SAMPLERS.get(space, lambda: Sampler(space))


class Painter(Protocol):
    name: str

    def paint(self, gpu: Gpu, weights: np.ndarray, spare: int = 0) -> wgpu.GPUBuffer:
        """A new buffer of the planes and `spare` more words, from weights of shape (shapes, 4)."""
        ...

    def restore(self, gpu: Gpu, painted: wgpu.GPUBuffer) -> None:
        """Go on from the greatest values in an earlier buffer."""
        ...


class HostPainter:
    name = "cpu"

    def __init__(self, sampler: Sampler, shapes: np.ndarray, is_phasor: bool) -> None:
        self._sampler, self._shapes, self._is_phasor = sampler, shapes, is_phasor
        self._peaks = np.zeros(len(sampler.pieces))

    def paint(self, gpu: Gpu, weights: np.ndarray, spare: int = 0) -> wgpu.GPUBuffer:
        sampler, columns = self._sampler, self._shapes @ weights
        w, v, *others = sampler.values(columns).T
        self._peaks = (
            np.hypot(w, v)
            if self._is_phasor
            else abs(np.array([self._peaks, w, *others])).max(axis=0)
        )
        planes = sampler.planes(w, v, von_mises(*sampler.stresses(columns[:, 0])), self._peaks)
        gpu.write(buffer := gpu.empty(planes.nbytes + 4 * spare), planes)
        return buffer

    def restore(self, gpu: Gpu, painted: wgpu.GPUBuffer) -> None:
        canvas = self._sampler.canvas
        self._peaks = gpu.read(painted, canvas.lattice.size, 3 * canvas.lattice.size)[canvas.nodes]


class GpuPainter:
    def __init__(self, sampler: Sampler, shapes: np.ndarray, is_phasor: bool, gpu: Gpu) -> None:
        self.name, space, mesh = f"gpu: {gpu.name}", sampler.space, sampler.space.mesh
        self._gpu, self._size, self._width = gpu, sampler.canvas.lattice.size, space.width
        scale = 2.0 ** mesh.level[sampler.pieces]
        nodes = np.zeros((len(scale), 8), np.float32)
        nodes[:, :2] = pairs(sampler.places * scale) - mesh.cell[sampler.pieces]
        nodes[:, 2:4], nodes[:, 4] = pairs(sampler.beyond * scale), sampler.thickness / 2 * scale**2
        nodes.view(np.uint32)[:, 5:7] = np.column_stack([sampler.pieces, sampler.canvas.nodes])
        (a, b), Q = abs(sampler.axes), mesh.body.stiffness
        moduli = (
            Q[0, 0] * a * a,
            Q[0, 1] * b * b,
            Q[0, 1] * a * a,
            Q[1, 1] * b * b,
            2 * Q[2, 2] * a * b,
        )
        self._count = len(nodes)
        sizes = words(
            *map(float, moduli), shapes.shape[1], space.width, len(nodes), self._size, is_phasor
        )
        with device_faults():
            self._weights, self._last = (
                gpu.empty(16 * shapes.shape[1]),
                gpu.empty(4 * PLANES * self._size),
            )
            tables = (
                (space.spread @ shapes).T.astype("f4"),
                space.functions.astype("u4"),
                nodes,
                POWERS.astype("f4"),
            )
            self._buffers = dict(
                enumerate(
                    (
                        gpu.upload(sizes, uniform=True),
                        self._weights,
                        gpu.empty(16 * space.width),
                        *map(gpu.upload, tables),
                    )
                )
            )

    def paint(self, gpu: Gpu, weights: np.ndarray, spare: int = 0) -> wgpu.GPUBuffer:
        if gpu is not self._gpu:
            raise ValueError("A field can be drawn only on the device that sums it.")
        with device_faults(), gpu.commands() as encoder:
            gpu.write(self._weights, weights.astype("f4"))
            out = gpu.empty(4 * (PLANES * self._size + spare))
            buffers = self._buffers | {7: self._last, 8: out}
            for entry, bound, count in (
                ("add_shapes", (0, 1, 2, 3), self._width),
                ("evaluate", (0, 2, 4, 5, 6, 7, 8), self._count),
            ):
                kernel = gpu.pipeline("plate/modal/sum", entry)
                bindings = gpu.bind(kernel, {n: buffers[n] for n in bound})
                dispatch(encoder, kernel, bindings, (ceil(count / 64), 1))
        self._last = out
        return out

    def restore(self, gpu: Gpu, painted: wgpu.GPUBuffer) -> None:
        self._last = painted
