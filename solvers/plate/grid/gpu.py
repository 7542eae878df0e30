"""The WGSL stepper: many steps a dispatch, and nothing but the records read back."""

from collections.abc import Callable
from math import ceil

import numpy as np
import wgpu
from scipy import sparse

from ...gpu.device import LOOP_BUDGET, Gpu, device_faults, dispatch, dispatch_many, words
from ...gpu.tiling import Tiling
from ...numerics.lattice import BLOCK
from .loads import LOAD
from .runs import Runs
from .setup import FORCE_CAPACITY, Batch, Setup
from .tiles import BandTables, plan_tiles

# States wait here, in bytes, until one dispatch takes the records of them all.
SNAPSHOT_BUDGET = 96 * 2**20


class GpuStepper:
    def __init__(
        self,
        setup: Setup,
        record_rows: sparse.csr_array,
        frames: int,
        watched: bool,
        gpu: Gpu,
        tiling: Tiling | None = None,
    ) -> None:
        self.name = f"gpu: {gpu.name}"
        self._setup, self._gpu = setup, gpu
        self._size = setup.operator.lattice.size
        self._row_count = len(record_rows.indptr) - 1
        self._peak_bytes = 4 * self._size * watched
        self._half = 0  # of the state buffer that is current; every dispatch flips it
        self.tiling = tiling or plan_tiles(gpu, setup.operator)
        self.capacity = max(
            1, min(4096, SNAPSHOT_BUDGET // (8 * self._size + 64 * self._row_count))
        )
        with device_faults():
            self._state = gpu.empty(16 * self._size)
            self._snapshots = gpu.empty(8 * self._size * self.capacity)
            self._frames = gpu.empty(8 * self._size * frames)
            # One word for the step of a blow-up, then the records.
            self._output = gpu.empty(4 * (1 + self._row_count * self.capacity))
            self._peaks, self._peak_sizes = gpu.empty(self._peak_bytes), gpu.empty(8, uniform=True)
            self._prepare_steps()
            self._prepare_records(record_rows)

    def _prepare_steps(self) -> None:
        gpu, setup, tiling = self._gpu, self._setup, self.tiling
        lattice = setup.operator.lattice
        band = BandTables.of(setup.operator, tiling, *setup.band_rows())
        self._band_passes = band.passes
        constants = words(
            lattice.nx // BLOCK, lattice.ny // BLOCK, tiling.halo, setup.timing.stride,
            rows := len(setup.operator.band), band.offsets_start, *setup.coefficients,
        )  # fmt: skip
        grid = gpu.upload(constants, uniform=True)
        kinds, (wide, high) = gpu.upload(band.kinds), tiling.size
        self._batch, self._planes = gpu.empty(32, uniform=True), gpu.empty(32, uniform=True)
        self._clocks = gpu.empty(4 * (1 + tiling.counts[0] * tiling.counts[1]))
        self._loads = gpu.empty(LOAD.itemsize * len(setup.loads.table))
        self._values = gpu.empty(4 * (FORCE_CAPACITY + len(setup.loads.values)))
        gpu.write(self._values, setup.loads.values, 4 * FORCE_CAPACITY)
        buffers = (
            grid, self._batch, self._state, kinds, self._clocks, self._snapshots, self._loads,
            self._values, gpu.upload(band.indices), gpu.upload(band.weights),
        )  # fmt: skip
        step = gpu.pipeline(
            "plate/grid/step", "advance",
            WIDE=wide, HIGH=high, HAS_BAND=rows > 0, FORCE_CAPACITY=FORCE_CAPACITY,
        )  # fmt: skip
        self._step = step, gpu.bind(step, dict(enumerate(buffers)))
        level = gpu.pipeline("plate/grid/step", "subtract_planes")
        buffers = {0: grid, 2: self._state, 3: kinds, 10: self._planes}
        self._level = level, gpu.bind(level, buffers)

    def _prepare_records(self, rows: sparse.csr_array) -> None:
        gpu, runs = self._gpu, Runs.of(rows, BLOCK)
        sizes = gpu.upload(words(2 * self._size, self._row_count), uniform=True)
        tables = map(gpu.upload, (runs.bounds, runs.starts, runs.weights))
        buffers = (sizes, self._snapshots, *tables, self._output)
        record = gpu.pipeline("plate/grid/record", "record")
        self._record = record, gpu.bind(record, dict(enumerate(buffers)))

    def advance(self, batch: Batch, meanwhile: Callable[[], None]) -> tuple[np.ndarray, int | None]:
        gpu, stride, state_bytes = self._gpu, self._setup.timing.stride, 8 * self._size
        first = batch.start // stride + 1
        count = batch.stop // stride + 1 - first
        passes = 8 + self._band_passes + len(batch.loads)
        each = max(1, min(self.tiling.steps, LOOP_BUDGET // passes))
        dispatches = max(1, ceil((batch.stop - batch.start) / each))
        with device_faults():
            gpu.write(self._batch, words(batch.start, batch.stop, each, len(batch.loads)))
            gpu.write(self._loads, batch.loads)
            gpu.write(self._values, batch.forces)
            dispatch_many(gpu, *self._step, self.tiling.counts, dispatches)
            self._half ^= dispatches % 2
            with gpu.commands() as encoder:
                rows = min(self._row_count, 2**15)
                dispatch(encoder, *self._record, (rows, count))
                if self._peak_bytes:
                    self._raise_peaks(encoder, count)
                encoder.copy_buffer_to_buffer(self._clocks, 0, self._output, 0, 4)
                for step, frame in batch.frames.items():
                    source = (step // stride - first) * state_bytes
                    encoder.copy_buffer_to_buffer(
                        self._snapshots, source, self._frames, frame * state_bytes, state_bytes
                    )
            meanwhile()
            output = gpu.read(self._output, 1 + count * self._row_count)
        blown = int(output[:1].view(np.uint32)[0])
        return output[1:].reshape(count, self._row_count), 2**32 - 1 - blown if blown else None

    def _raise_peaks(self, encoder: wgpu.GPUCommandEncoder, snapshots: int) -> None:
        gpu, groups = self._gpu, ceil(self._size / 256)
        gpu.write(self._peak_sizes, words(self._size, snapshots))
        kernel = gpu.pipeline("plate/grid/peaks", "raise_peaks")
        bindings = gpu.bind(kernel, {0: self._peak_sizes, 1: self._snapshots, 2: self._peaks})
        dispatch(encoder, kernel, bindings, (min(groups, 2**15), 1))

    def subtract(self, planes: np.ndarray) -> None:
        lattice, (w, d) = self._setup.operator.lattice, planes.tolist()
        with device_faults(), self._gpu.commands() as encoder:
            self._gpu.write(self._planes, words(*w, self._half, *d))
            dispatch(encoder, *self._level, (ceil(lattice.nx / 32), ceil(lattice.ny / 32)))

    def read(self, frame: int | None = None) -> np.ndarray:
        buffer, first = self._locate(frame)
        with device_faults():
            return self._gpu.read(buffer, 2 * self._size, first).reshape(2, -1)

    def _locate(self, frame: int | None) -> tuple[wgpu.GPUBuffer, int]:
        if frame is None:
            return self._state, 2 * self._size * self._half
        return self._frames, 2 * self._size * frame

    def export(self, gpu: Gpu, frame: int | None = None) -> wgpu.GPUBuffer:
        if gpu is not self._gpu:
            raise ValueError("A field can be drawn only on the device that steps it.")
        (source, first), size = self._locate(frame), 8 * self._size
        with device_faults(), gpu.commands() as encoder:
            exported = gpu.empty(size + self._peak_bytes)
            encoder.copy_buffer_to_buffer(source, 4 * first, exported, 0, size)
            encoder.copy_buffer_to_buffer(self._peaks, 0, exported, size, self._peak_bytes)
        return exported

    def restore(self, gpu: Gpu, exported: wgpu.GPUBuffer, step: int) -> None:
        size, self._half = 8 * self._size, 0
        tiles = self.tiling.counts[0] * self.tiling.counts[1]
        with device_faults(), gpu.commands() as encoder:
            gpu.write(self._clocks, np.array([0] + [2 * step] * tiles, np.uint32))
            encoder.copy_buffer_to_buffer(exported, 0, self._state, 0, size)
            encoder.copy_buffer_to_buffer(exported, size, self._peaks, 0, self._peak_bytes)
