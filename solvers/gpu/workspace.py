"""What the array kernels keep from call to call: scratch buffers, bin edges and bind groups.

Calls can share scratch because the queue runs them one after another, and none leaves anything
there for the next. Parameters and bin edges are never written twice, so a recorded call keeps its
own however late it is submitted. Nothing is destroyed, since a recorded call may still need it.
"""

import weakref
from collections import OrderedDict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import wgpu

from .array import Array, max_array_length
from .device import Gpu

# The bind groups that are cached: many frames' worth, so that a repeated call creates nothing.
MAX_BIND_GROUPS = 256
# The tables of histogram bin edges that are cached. Each may take 4 MB.
MAX_EDGE_TABLES = 8


class BufferRange(NamedTuple):
    """The part of a buffer that is bound to a shader. The offset and the size are in bytes."""

    buffer: wgpu.GPUBuffer
    offset: int
    size: int


class KernelWorkspace:
    """The scratch buffers and the least-recently-used caches of one `Kernels`."""

    def __init__(self, gpu: Gpu) -> None:
        self.gpu = gpu
        self.max_array_length = max_array_length(gpu)
        self._scratch: dict[str, wgpu.GPUBuffer] = {}
        self._edge_tables: OrderedDict[tuple, Array] = OrderedDict()
        # Each bind group is stored with the weak references whose callbacks evict it.
        self._bind_groups: OrderedDict[tuple, tuple[wgpu.GPUBindGroup, list]] = OrderedDict()

    def scratch(self, role: str, dtype: str, length: int) -> Array:
        """Return an array with arbitrary contents. Each role has one buffer, grown by doubling."""
        buffer = self._scratch.get(role)
        if buffer is None or buffer.size < 4 * length:
            power_of_two = 1 << max(length - 1, 0).bit_length()
            buffer = self.gpu.empty(4 * min(power_of_two, self.max_array_length))
            self._scratch[role] = buffer
        return Array(buffer, dtype, length)

    def bin_edges(self, low: float, high: float, bins: int) -> Array:
        """Return the `bins` + 1 edges that `numpy.histogram` uses for float32 values."""
        key = (low, high, bins)
        if key not in self._edge_tables:
            edges = np.linspace(low, high, bins + 1).astype(np.float32)
            self._edge_tables[key] = Array.upload(self.gpu, edges)
            if len(self._edge_tables) > MAX_EDGE_TABLES:
                self._edge_tables.popitem(last=False)
        self._edge_tables.move_to_end(key)
        return self._edge_tables[key]

    def bind_group(
        self,
        pipeline: wgpu.GPUComputePipeline,
        parameters: tuple[int, ...],
        ranges: Sequence[BufferRange],
    ) -> wgpu.GPUBindGroup:
        """Return bind group 0: a uniform of the u32 `parameters`, and then the ranges in order."""
        range_keys = [(id(buffer), offset, size) for buffer, offset, size in ranges]
        key = (pipeline, parameters, *range_keys)
        if key in self._bind_groups:
            self._bind_groups.move_to_end(key)
            return self._bind_groups[key][0]
        bind_group = self._create_bind_group(pipeline, parameters, ranges)
        weak_self = weakref.ref(self)

        # An entry must go when one of its buffers does: it would keep that GPU memory alive, and
        # be returned for the next buffer that gets the same id.
        def evict(_: object) -> None:
            workspace = weak_self()
            if workspace is not None:
                workspace._bind_groups.pop(key, None)

        self._bind_groups[key] = bind_group, [weakref.ref(each.buffer, evict) for each in ranges]
        if len(self._bind_groups) > MAX_BIND_GROUPS:
            self._bind_groups.popitem(last=False)
        return bind_group

    def _create_bind_group(
        self,
        pipeline: wgpu.GPUComputePipeline,
        parameters: tuple[int, ...],
        ranges: Sequence[BufferRange],
    ) -> wgpu.GPUBindGroup:
        uniform = self.gpu.upload(np.array(parameters, np.uint32), uniform=True)
        entries = [
            {"binding": number, "resource": buffer_range._asdict()}
            for number, buffer_range in enumerate([BufferRange(uniform, 0, uniform.size), *ranges])
        ]
        layout = pipeline.get_bind_group_layout(0)
        return self.gpu.device.create_bind_group(layout=layout, entries=entries)
