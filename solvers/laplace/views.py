"""A solution as a field to draw: on a coarse grid for its colours, and exactly for each view."""

from functools import cached_property
from math import ceil

import numpy as np
import shapely
import wgpu
from scipy import sparse

from ..geometry.region import Edge
from ..gpu.device import Gpu, device_faults, dispatch, words
from ..results.field import Field, FieldLayout, Mark, Quantity, SampleGrid, Snapshot
from . import tiles
from .diagnostics import jump_points
from .expansion import STEP, Readings
from .gpu import packed, split
from .kernels import evaluate
from .lines import field_lines
from .solution import Solution

# The names and units of the potential and of its gradient, by physics.
NAMES = {
    "plain": ("potential", "", "gradient magnitude", "per m"),
    "heat": ("temperature", "°C", "gradient magnitude", "K/m"),
    "electric": ("voltage", "V", "field strength", "V/m"),
    "flow": ("velocity potential", "m²/s", "speed", "m/s"),
}
_CELLS, _MARGIN = 160, 3
_SNAPSHOT_CELLS = 900


class Views:
    """`painter` is the device that solved it, if one did; otherwise the host evaluates."""

    def __init__(self, solution: Solution, painter: Gpu | None) -> None:
        self._solution, self._painter, self._problem = solution, painter, solution.problem

    @cached_property
    def _range(self) -> tuple[float, float]:
        """A potential is least and greatest on the boundary."""
        checks, problem = self._solution.attempt.layout.checks, self._problem
        is_flux, values = checks.readings.way != 0, checks.given.copy()
        found = evaluate(Readings.of(checks.readings.at[is_flux]), *self._solution.expansion)
        values[is_flux] = problem.level + problem.spread * found
        low, high = float(values.min()), float(values.max())
        least = 1e-5 * max(abs(low), abs(high)) or 1.0
        return (low, high) if high - low > least else (low - least, high + least)

    @cached_property
    def quantities(self) -> tuple[Quantity, Quantity]:
        name, unit, slope_name, slope_unit = NAMES[self._problem.scene.physics]
        low, high = self._range
        is_signed = min(-low, high) > 0.05 * (high - low) and unit != "°C"
        limits = (-max(-low, high), max(-low, high)) if is_signed else (low, high)
        slope = Quantity(slope_name, slope_unit, False, 1)
        return Quantity(name, unit, is_signed, 0, limits=limits), slope

    def _grid(self, cells: int) -> SampleGrid:
        region = self._problem.scene.region
        spacing = float(region.size.max()) / cells
        across, up = (ceil(side / spacing) + 2 * _MARGIN + 1 for side in region.size)
        overhang = spacing * np.array([across - 1, up - 1]) - region.size
        x, y = (region.lower - overhang / 2).tolist()
        return SampleGrid((x, y), spacing, (up, across))

    @cached_property
    def _marks(self) -> tuple[Mark, ...]:
        problem, terms = self._problem, self._solution.expansion[0]
        charges = problem.frame.outward(terms.at[terms.sort != STEP])
        return (
            Mark("field line", field_lines(self._solution)),
            Mark("charge", shapely.MultiPoint(charges)),
            Mark("jump", shapely.MultiPoint(jump_points(problem))),
        )

    def _layout(self, grid: SampleGrid) -> FieldLayout:
        scene, first = self._problem.scene, self.quantities[0]
        edges = [Edge(edge.points, edge.condition.sort) for edge in scene.edges]
        none = sparse.csr_array((0, grid.shape[0] * grid.shape[1]))
        return FieldLayout(
            first.name, first.unit, scene.region, edges, grid.origin, (grid.spacing, grid.spacing),
            grid.shape, np.empty(0, int), none, self._marks,
        )  # fmt: skip

    def _scaling(self, quantity: Quantity) -> tuple[float, float, float, float]:
        """A level and a gain; and bounds that tame the values outside, among the charges."""
        problem, (low, high) = self._problem, self._range
        if quantity.plane:
            size = problem.frame.size
            return 0.0, problem.spread / size, 0.0, 1e4 * (high - low) / size
        room = (high - low) * (0.1 + 2 * min(1.0, self._solution.attempt.worst))
        return problem.level, problem.spread, low - room, high + room

    def _on_host(self, quantity: Quantity, grid: SampleGrid) -> np.ndarray:
        frame, values = self._problem.frame, np.empty(grid.shape)
        corner = complex(frame.inward(np.array(grid.origin)))
        tiles.paint(
            corner, grid.spacing / frame.size, self._solution.arrays, bool(quantity.plane), values
        )
        level, gain, low, high = self._scaling(quantity)
        return np.fmin(np.fmax(level + gain * values, low), high)

    @cached_property
    def _buffers(self) -> tuple[wgpu.GPUBuffer, wgpu.GPUBuffer]:
        assert self._painter
        terms, strengths = self._solution.expansion
        return self._painter.upload(packed(terms)), self._painter.upload(strengths.astype("f4"))

    def paint(
        self, gpu: Gpu, quantity: Quantity, grid: SampleGrid, out: wgpu.GPUBuffer, first: int = 0
    ) -> None:
        if gpu is not self._painter:
            return gpu.write(out, self._on_host(quantity, grid).astype("f4"), 4 * first)
        frame, (ny, nx) = self._problem.frame, grid.shape
        corner = split(frame.inward(np.array([grid.origin])))[0].tolist()
        uniform = words(
            *corner, *[grid.spacing / frame.size] * 2, nx, ny, len(self._solution.expansion[0]),
            quantity.plane, first, 0, *map(float, self._scaling(quantity)),
        )  # fmt: skip
        kernel = gpu.pipeline("laplace/picture", "paint")
        buffers = gpu.upload(uniform, uniform=True), *self._buffers, out
        with gpu.commands() as encoder:
            bindings = gpu.bind(kernel, dict(enumerate(buffers)))
            dispatch(encoder, kernel, bindings, (ceil(nx / 16), ceil(ny / 16)))

    def at(self, quantity: Quantity, points: np.ndarray) -> np.ndarray:
        solution = self._solution
        return np.hypot(*solution.gradient(points).T) if quantity.plane else solution.value(points)

    def field(self, gpu: Gpu) -> Field:
        layout = self._layout(grid := self._grid(_CELLS))
        with device_faults():
            buffer = gpu.empty(8 * layout.nodes)
            for quantity in self.quantities:
                self.paint(gpu, quantity, grid, buffer, quantity.plane * layout.nodes)
        return Field(layout, 0.0, buffer, 0, self.quantities, self)

    def snapshot(self) -> Snapshot:
        grid, first = self._grid(_SNAPSHOT_CELLS), self.quantities[0]
        return Snapshot(self._layout(grid), 0.0, self._on_host(first, grid), first)
