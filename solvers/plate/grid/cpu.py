"""The Numba stepper, for machines with no hardware GPU."""

from collections.abc import Callable
from math import ceil
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from ...numerics.simd import WIDTH, aligned_zeros
from . import cpu_kernel
from .cpu_kernel import (
    CHUNK_NODES,
    SEGMENT_WIDTH,
    BandArrays,
    LoadArrays,
    RecordArrays,
    StencilArrays,
)
from .discretisation import evaluate_planes
from .operator import MOMENT_GAIN, REGULAR, GridOperator
from .segmented_rows import SegmentedRows
from .setup import GridSetup, PlateStepCoefficients
from .stepper import GridBatch

if TYPE_CHECKING:
    import wgpu

    from ...gpu.device import Gpu

# A plate that has died away to this fraction of its peak displacement is set to rest.
_SILENCE_RATIO = 1e-14
# The most records in a batch, and the most values in all its records.
_MAX_BATCH_RECORDS = 2**14
_MAX_BATCH_VALUES = 2**20


class GridCpuStepper:
    """The `GridStepper` that runs on one core."""

    name = "cpu"

    def __init__(
        self, setup: GridSetup, record_rows: sparse.csr_array, frame_count: int, is_watched: bool
    ) -> None:
        nodes = setup.operator.lattice.size
        self._setup = setup
        self._row_count = len(record_rows.indptr) - 1
        self.max_records = max(
            1, min(_MAX_BATCH_RECORDS, _MAX_BATCH_VALUES // max(self._row_count, 1))
        )
        self._flat_state = aligned_zeros(2 * nodes)
        self._state = self._flat_state.reshape(2, -1)
        self._frames = np.zeros((frame_count, 2, nodes), np.float32)
        self._peaks = np.zeros(nodes if is_watched else 0, np.float32)
        self._max_displacement = 0.0
        self._stencil = _make_stencil_arrays(setup.operator)
        self._band = _make_band_arrays(setup)
        self._record_rows = SegmentedRows.from_csr(record_rows, SEGMENT_WIDTH)
        self._coefficients = PlateStepCoefficients(*np.array(setup.coefficients, np.float32))

    def advance(
        self, batch: GridBatch, host_work: Callable[[], None]
    ) -> tuple[np.ndarray, int | None]:
        host_work()
        stride = self._setup.timing.steps_per_record
        first_record = batch.start // stride
        records = np.zeros((batch.stop // stride - first_record, self._row_count), np.float32)
        start = batch.start
        for stop in sorted({*batch.frames, batch.stop}):
            forces = batch.forces[start - batch.start :]
            loads = LoadArrays(batch.loads, self._setup.loads.footprint_values, forces)
            output = records[start // stride - first_record :]
            recording = RecordArrays(stride, self._record_rows, output, self._peaks)
            blow_up_step = cpu_kernel.advance(
                self._flat_state,
                self._stencil,
                self._coefficients,
                self._band,
                loads,
                recording,
                start,
                stop,
            )
            if blow_up_step >= 0:
                return records, blow_up_step
            if stop in batch.frames:
                self._frames[batch.frames[stop]] = self._state
            start = stop
        self._stop_if_silent()
        return records, None

    def _stop_if_silent(self) -> None:
        displacement = float(abs(self._state[0]).max())
        self._max_displacement = max(self._max_displacement, displacement)
        if displacement < _SILENCE_RATIO * self._max_displacement:
            self._state[:] = 0

    def subtract_rigid_motion(self, planes: np.ndarray) -> None:
        operator = self._setup.operator
        self._state[:, operator.unknowns] -= evaluate_planes(planes, operator)

    def read(self, frame: int | None = None) -> np.ndarray:
        return (self._state if frame is None else self._frames[frame]).copy()

    def export(self, gpu: "Gpu", frame: int | None = None) -> "wgpu.GPUBuffer":
        return gpu.upload(np.concatenate([self.read(frame).ravel(), self._peaks]))

    def restore(self, gpu: "Gpu", exported: "wgpu.GPUBuffer", step: int) -> None:
        values = gpu.read(exported, self._state.size + len(self._peaks))
        self._flat_state[:] = values[: self._state.size]
        self._peaks[:] = values[self._state.size :]
        self._max_displacement = 0.0


def _make_stencil_arrays(operator: GridOperator) -> StencilArrays:
    lattice = operator.lattice
    lookahead = ceil(lattice.nx / WIDTH) * WIDTH
    return StencilArrays(
        nx=lattice.nx,
        first_node=int(operator.unknowns[0]) // WIDTH * WIDTH,
        end_node=(int(operator.unknowns[-1]) // WIDTH + 1) * WIDTH,
        moment_gains=MOMENT_GAIN.astype(np.uint8)[operator.kinds],
        is_regular=(operator.kinds == REGULAR).astype(np.uint8),
        is_unknown=operator.is_unknown.astype(np.float32),
        moments=aligned_zeros(max(CHUNK_NODES, 4 * lookahead) + 2 * lookahead),
        load_rhs=aligned_zeros(lattice.size),
    )


def _make_band_arrays(setup: GridSetup) -> BandArrays:
    rows = setup.band_rows()
    return BandArrays(
        nodes=setup.operator.band.astype(np.uintp),
        over_w=SegmentedRows.from_csr(rows.over_w, SEGMENT_WIDTH),
        over_d=SegmentedRows.from_csr(rows.over_d, SEGMENT_WIDTH),
        row_sums=rows.row_sums,
        old_w=np.zeros_like(rows.row_sums),
        rhs=np.zeros_like(rows.row_sums),
    )
