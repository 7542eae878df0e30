"""The WGSL stepper: several steps a dispatch, and nothing but the probes read back."""

from math import ceil

import numpy as np
import wgpu

from ..gpu.device import LOOP_BUDGET, Gpu, device_faults, dispatch_many, words
from ..gpu.tiling import Tiling
from ..numerics.lattice import BLOCK
from .blocks import Tables, link_planes, link_records, tilings
from .setup import CAPACITY, MEMORY, PLANES, Setup

_LONGEST_BATCH = 2**14


class GpuStepper:
    def __init__(self, setup: Setup, gpu: Gpu, tiling: Tiling | None = None) -> None:
        self.name, self._gpu = f"gpu: {gpu.name}", gpu
        operator, lattice, tables = setup.operator, setup.plan.lattice, Tables.of(setup)
        self.tiling = tiling = tiling or tilings(gpu, lattice, operator.order)[0]
        self._shape, self._layer, self._sums = lattice.shape, tables.layer, tables.sums
        self._planes, self._reading_count = 2 + setup.averages, tables.sums.nnz
        # In floats, for one half of the state.
        self._size = self._planes * lattice.nodes + 40 * len(tables.layer[0])
        self._each = max(1, min(tiling.steps, LOOP_BUDGET // (8 + tables.most_entries)))
        self.export_size = 4 * self._size
        self._half = 0  # of the state that is current; every dispatch flips it
        self.capacity = CAPACITY // max(1, setup.loads.channels, self._reading_count)
        self.capacity = min(self.capacity, setup.plan.steps, _LONGEST_BATCH)
        constants = words(
            lattice.shape[1] // BLOCK, lattice.shape[0] // BLOCK, tiling.halo, self._each,
            self._size // 4, self._planes * lattice.nodes // 4, setup.loads.channels,
            self._reading_count, len(tables.layer[0]), lattice.aspect, setup.forgetting,
        )  # fmt: skip
        with device_faults():
            self._state, self._batch = gpu.empty(8 * self._size), gpu.empty(16, uniform=True)
            self._pushes = gpu.empty(4 * self.capacity * setup.loads.channels)
            self._readings = gpu.empty(4 * self.capacity * self._reading_count)
            self._clocks = gpu.empty(4 * tiling.counts[0] * tiling.counts[1])
            buffers = (
                gpu.upload(constants, uniform=True), self._batch, self._state,
                gpu.upload(tables.blocks), gpu.upload(tables.tables), self._pushes, self._readings,
                self._clocks,
            )  # fmt: skip
            kernel = gpu.pipeline(
                "waves/step", "advance", ORDER=operator.order, AVERAGES=setup.averages,
                HAS_FRICTION=operator.friction is not None,
                HAS_DUCTS=not all(each.matched.all() for each in setup.damping),
                WIDE=tiling.size[0], HIGH=tiling.size[1],
            )  # fmt: skip
            self._kernel = kernel, gpu.bind(kernel, dict(enumerate(buffers)))
        #: All that it holds on the GPU.
        self.bytes = sum(buffer.size for buffer in buffers)

    def advance(self, pushes: np.ndarray) -> np.ndarray:
        gpu, steps = self._gpu, len(pushes)
        dispatches = max(1, ceil(steps / self._each))
        with device_faults():
            gpu.write(self._clocks, np.full(self._clocks.size // 4, self._half, np.int32))
            gpu.write(self._batch, words(steps))
            gpu.write(self._pushes, pushes)
            dispatch_many(gpu, *self._kernel, self.tiling.counts, dispatches)
            self._half ^= dispatches % 2
            count = steps * self._reading_count
            readings = gpu.read(self._readings, max(1, count))[:count]
        return (self._sums @ readings.reshape(steps, self._reading_count).T).T

    def read(self, planes: int = PLANES) -> np.ndarray:
        state, held = np.zeros((planes, *self._shape), np.float32), min(planes, self._planes)
        count = self._size if planes > MEMORY else state[:held].size
        with device_faults():
            values = self._gpu.read(self._state, count, self._half * self._size)
        state[:held] = values[: state[:held].size].reshape(state[:held].shape)
        if planes > MEMORY:
            records = values[state[:held].size :].reshape(10, -1, BLOCK).swapaxes(0, 1)
            link_planes(records, *self._layer, state[MEMORY:])
        return state

    def write(self, state: np.ndarray) -> None:
        memory = link_records(state[MEMORY:], *self._layer).swapaxes(0, 1)
        values = np.concatenate([state[: self._planes].ravel(), memory.ravel()], dtype=np.float32)
        with device_faults():
            self._gpu.write(self._state, values, 4 * self._half * self._size)

    def export(self, gpu: Gpu) -> wgpu.GPUBuffer:
        if gpu is not self._gpu:
            raise ValueError("A field can be drawn only on the device that steps it.")
        size = self.export_size
        with device_faults(), gpu.commands() as encoder:
            exported = gpu.empty(size)
            encoder.copy_buffer_to_buffer(self._state, self._half * size, exported, 0, size)
        return exported

    def restore(self, gpu: Gpu, exported: wgpu.GPUBuffer) -> None:
        size = self.export_size
        with device_faults(), gpu.commands() as encoder:
            encoder.copy_buffer_to_buffer(exported, 0, self._state, self._half * size, size)
