"""What kernels keep from call to call: scratch buffers, tables of bin edges and bind groups.

Calls can share scratch because the queue runs them one after another, and none leaves anything
there for the next. Parameters and tables are never written twice, so a recorded call keeps its own
however late it is submitted. Nothing is destroyed: a recorded call may still need it.
"""

import weakref
from collections import OrderedDict
from collections.abc import Sequence

import numpy as np
import wgpu

from .array import Array, longest
from .device import Gpu

MOST_BIND_GROUPS = 256
MOST_TABLES = 8

Binding = tuple[wgpu.GPUBuffer, int, int]  # with its offset and size, in bytes


class Workspace:
    def __init__(self, gpu: Gpu) -> None:
        self.gpu = gpu
        self.longest = longest(gpu)
        self._scratch: dict[str, wgpu.GPUBuffer] = {}
        self._tables: OrderedDict[tuple, Array] = OrderedDict()
        self._groups: OrderedDict[tuple, tuple[wgpu.GPUBindGroup, list]] = OrderedDict()

    def scratch(self, role: str, dtype: str, length: int) -> Array:
        """Space with arbitrary contents. Each role has one buffer, which grows by doubling."""
        buffer = self._scratch.get(role)
        if buffer is None or buffer.size < 4 * length:
            room = min(1 << max(length - 1, 0).bit_length(), self.longest)
            buffer = self._scratch[role] = self.gpu.empty(4 * room)
        return Array(buffer, dtype, length)

    def edges(self, low: float, high: float, bins: int) -> Array:
        """The edges that `numpy.histogram` gives float32 values."""
        key = (low, high, bins)
        if key not in self._tables:
            edges = np.linspace(low, high, bins + 1).astype(np.float32)
            self._tables[key] = Array.upload(self.gpu, edges)
            if len(self._tables) > MOST_TABLES:
                self._tables.popitem(last=False)
        self._tables.move_to_end(key)
        return self._tables[key]

    def bind_group(
        self, pipeline: wgpu.GPUComputePipeline, job: tuple[int, ...], bindings: Sequence[Binding]
    ) -> wgpu.GPUBindGroup:
        """Group 0: the words of `job` as a uniform, then the bindings in order."""
        key = (pipeline, job, *[(id(buffer), offset, size) for buffer, offset, size in bindings])
        if key in self._groups:
            self._groups.move_to_end(key)
            return self._groups[key][0]
        group = self._create_bind_group(pipeline, job, bindings)
        owner = weakref.ref(self)

        # An entry must go when one of its buffers does: it would hold on to that memory, and
        # answer for the next buffer that gets the same id.
        def forget(_: object) -> None:
            if workspace := owner():
                workspace._groups.pop(key, None)

        self._groups[key] = group, [weakref.ref(buffer, forget) for buffer, _, _ in bindings]
        if len(self._groups) > MOST_BIND_GROUPS:
            self._groups.popitem(last=False)
        return group

    def _create_bind_group(
        self, pipeline: wgpu.GPUComputePipeline, job: tuple[int, ...], bindings: Sequence[Binding]
    ) -> wgpu.GPUBindGroup:
        uniform = self.gpu.upload(np.array(job, np.uint32), uniform=True)
        entries = [
            {"binding": number, "resource": {"buffer": buffer, "offset": offset, "size": size}}
            for number, (buffer, offset, size) in enumerate([(uniform, 0, uniform.size), *bindings])
        ]
        layout = pipeline.get_bind_group_layout(0)
        return self.gpu.device.create_bind_group(layout=layout, entries=entries)
