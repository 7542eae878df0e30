"""The stepper for machines with no hardware GPU."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from ...numerics.simd import WIDTH, aligned
from . import cpu_kernel
from .operator import MOMENT_GAIN, REGULAR
from .runs import Runs
from .setup import Batch, Setup

if TYPE_CHECKING:
    import wgpu

    from ...gpu.device import Gpu

# A plate that has died away to this part of its peak is stilled.
_SILENCE = 1e-14


def _packed(rows: sparse.csr_array) -> tuple[np.ndarray, ...]:
    runs = Runs.of(rows, cpu_kernel.LANES)
    return runs.bounds, runs.starts, runs.weights


class CpuStepper:
    name = "cpu"

    def __init__(
        self, setup: Setup, record_rows: sparse.csr_array, frames: int, watched: bool
    ) -> None:
        self._setup = setup
        operator, lattice = setup.operator, setup.operator.lattice
        self._row_count = len(record_rows.indptr) - 1
        self.capacity = max(1, 2**20 // max(self._row_count, 64))
        self._flat = aligned(2 * lattice.size)
        self._state = self._flat.reshape(2, -1)
        self._frames = np.zeros((frames, *self._state.shape), np.float32)
        ahead = -(-lattice.nx // WIDTH) * WIDTH
        self._grid = (
            lattice.nx,
            int(operator.moving[0]) // WIDTH * WIDTH,
            (int(operator.moving[-1]) // WIDTH + 1) * WIDTH,
            MOMENT_GAIN.astype(np.uint8)[operator.kinds],
            (operator.kinds == REGULAR).astype(np.uint8),
            operator.moves.astype(np.float32),
            aligned(max(cpu_kernel.STRETCH, 4 * ahead) + 2 * ahead),
            aligned(lattice.size),
        )
        stiffness, loss, sums = setup.band_rows()
        self._band = (operator.band.astype(np.uintp), _packed(stiffness), _packed(loss), sums)
        self._band += tuple(np.zeros((2, len(sums)), np.float32))
        self._record_runs = _packed(record_rows)
        self._coefficients = np.array(setup.coefficients, np.float32)
        self._largest = 0.0
        self._peaks = np.zeros(lattice.size * watched, np.float32)

    def advance(self, batch: Batch, meanwhile: Callable[[], None]) -> tuple[np.ndarray, int | None]:
        meanwhile()
        stride, start = self._setup.timing.stride, batch.start
        records = np.zeros((batch.stop // stride - start // stride, self._row_count), np.float32)
        for stop in sorted({*batch.frames, batch.stop}):
            loads = (batch.loads, self._setup.loads.values, batch.forces[start - batch.start :])
            recorder = (
                stride,
                self._record_runs,
                records[start // stride - batch.start // stride :],
                self._peaks,
            )
            blown = cpu_kernel.advance(
                self._flat, self._grid, self._coefficients, self._band, loads, recorder, start, stop
            )
            if blown >= 0:
                return records, blown
            if stop in batch.frames:
                self._frames[batch.frames[stop]] = self._state
            start = stop
        size = float(abs(self._state[0]).max())
        self._largest = max(self._largest, size)
        if size < _SILENCE * self._largest:
            self._state[:] = 0
        return records, None

    def subtract(self, planes: np.ndarray) -> None:
        operator = self._setup.operator
        ij = operator.lattice.indices(operator.moving)
        self._state[:, operator.moving] -= planes[:, :1] + planes[:, 1:] @ ij.T

    def read(self, frame: int | None = None) -> np.ndarray:
        return (self._state if frame is None else self._frames[frame]).copy()

    def export(self, gpu: "Gpu", frame: int | None = None) -> "wgpu.GPUBuffer":
        return gpu.upload(np.concatenate([self.read(frame).ravel(), self._peaks]))

    def restore(self, gpu: "Gpu", exported: "wgpu.GPUBuffer", step: int) -> None:
        values = gpu.read(exported, self._state.size + len(self._peaks))
        self._flat[:], self._peaks[:] = np.split(values, [self._state.size])
        self._largest = 0.0
