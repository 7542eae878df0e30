"""The dispatches of one call to a kernel. shaders/arrays/tiles.wgsl defines the vocabulary."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import wgpu

from .array import Array, check_buffer
from .workspace import Binding, Workspace

TILE = 2048
# Enough workgroups to fill a large GPU, and few enough for one tile to hold their results. A lane
# then loops 128 times over the 128 MiB that Mesa binds, far from the 65,535 at which it stops.
MOST_SPANS = TILE
# A shorter span spends more on setting up and combining than on its elements.
SHORTEST_SPAN = 4 * TILE


def tiles(length: int) -> int:
    return -(-length // TILE)


class Recording:
    """Dispatches are gathered first and recorded together, so a refused call records nothing."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.scratch = workspace.scratch
        self._gpu = workspace.gpu
        self._widest = self._gpu.limits["max-compute-workgroups-per-dimension"]
        self._alignment = self._gpu.limits["min-storage-buffer-offset-alignment"] // 4
        self._steps: list[tuple[wgpu.GPUComputePipeline, wgpu.GPUBindGroup, int]] = []

    def take(self, name: str, array: Array, dtype: str | None, length: int | None = None) -> Array:
        """An argument, checked, and cut to the `length` that the kernel needs of it."""
        if not isinstance(array, Array):
            raise ValueError(f"{name} is of type {type(array).__name__}, but must be an Array.")
        if dtype not in (None, array.dtype):
            raise ValueError(f"{name} is {array.dtype}, but must be {dtype}.")
        if length is not None and length != array.length:
            if array.length < length:
                raise ValueError(f"{name} has {array.length} elements, but needs {length}.")
            array = array[:length]
        check_buffer(self._gpu, name, array, "STORAGE")
        if array.length > (most := self.workspace.longest - array.first % self._alignment):
            raise ValueError(
                f"{name} has {array.length} elements, but {self._gpu.name} binds at most {most} "
                "from where it starts. Split the data."
            )
        return array

    def apart(self, name: str, source: Array, *outputs: Array | None) -> Array:
        """An input, or a copy if it shares a buffer with an output, which WebGPU forbids."""
        if not any(out and out.buffer is source.buffer for out in outputs):
            return source
        copy = self.scratch(f"copy of {name}", source.dtype, source.length)
        self.copy(source, copy)
        return copy

    @contextmanager
    def beside(
        self, names: str, out: Array, second: Array | None, keep: bool = False
    ) -> Iterator[Array | None]:
        """A second output, or a stand-in if it shares the first one's buffer.

        With `keep`, the stand-in starts with the output's contents.
        """
        if second is None or second.buffer is not out.buffer:
            yield second
            return
        if max(out.first, second.first) < min(out.first + out.length, second.first + second.length):
            raise ValueError(f"{names} overlap, but both are written. Give each its own elements.")
        stand_in = self.scratch("second output", second.dtype, second.length)
        if keep:
            self.copy(second, stand_in)
        yield stand_in
        self.copy(stand_in, second)

    def copy(self, values: Array, out: Array) -> None:
        self.run("copy", tiles(values.length), [values, out], [values.length])

    def clear(self, out: Array) -> None:
        self.run("clear", tiles(out.length), [out], [out.length])

    def spans(self, length: int) -> tuple[int, int]:
        """How many spans cover `length` elements, at least one, and the elements in each."""
        span = max(SHORTEST_SPAN, TILE * -(-tiles(length) // min(MOST_SPANS, self._widest)))
        return max(1, -(-length // span)), span

    def run(
        self,
        shader: str,
        groups: int,
        arrays: Sequence[Array | None],
        parameters: Sequence[int],
        **constants: int,
    ) -> None:
        """Add a dispatch. `arrays` are in the order of the bindings; None is one left unused."""
        if groups == 0:
            return
        bindings: list[Binding] = []
        starts = []
        for number, array in enumerate(arrays):
            if array is None or array.length == 0:  # binding zero bytes ends the process
                array = self.scratch(f"unused {number}", "u32", 1)
            start = array.first % self._alignment
            bindings.append((array.buffer, 4 * (array.first - start), 4 * (start + array.length)))
            starts.append(start)
        pipeline = self._gpu.pipeline(f"arrays/{shader}", "main", **constants)
        group = self.workspace.bind_group(pipeline, (*starts, *parameters), bindings)
        self._steps.append((pipeline, group, groups))

    def record(self, encoder: wgpu.GPUCommandEncoder) -> None:
        if not self._steps:
            return
        compute = encoder.begin_compute_pass()
        for pipeline, group, groups in self._steps:
            rows = -(-groups // self._widest)
            compute.set_pipeline(pipeline)
            compute.set_bind_group(0, group)
            compute.dispatch_workgroups(-(-groups // rows), rows)
        compute.end()
