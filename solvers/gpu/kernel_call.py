"""One call to an array kernel: checking its arrays, and collecting and recording its dispatches.

shaders/arrays/tiles.wgsl defines the terms lane, tile and span.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import wgpu

from .array import Array, check_buffer
from .workspace import BufferRange, KernelWorkspace

# The elements that a workgroup takes at once, as in tiles.wgsl.
TILE_SIZE = 2048
# Enough workgroups to fill a large GPU, and few enough for one tile to hold their results. A lane
# then loops 128 times over the 128 MiB that Mesa binds, far from the 65,535 at which it stops.
MAX_SPANS = TILE_SIZE
# The elements in the shortest span. Fewer would cost less than setting up and combining does.
MIN_SPAN_LENGTH = 4 * TILE_SIZE


def count_tiles(length: int) -> int:
    """Return the number of tiles that cover `length` elements."""
    return -(-length // TILE_SIZE)


class KernelCall:
    """Collects a call's dispatches and records them together, so a refused call records nothing."""

    def __init__(self, workspace: KernelWorkspace) -> None:
        self._workspace = workspace
        self._gpu = workspace.gpu
        self._max_groups_per_row = self._gpu.limits["max-compute-workgroups-per-dimension"]
        # A binding must start at a multiple of this many elements.
        self._alignment = self._gpu.limits["min-storage-buffer-offset-alignment"] // 4
        self._dispatches: list[tuple[wgpu.GPUComputePipeline, wgpu.GPUBindGroup, int]] = []

    def check_array(
        self, name: str, array: Array, dtype: str | None = None, length: int | None = None
    ) -> Array:
        """Validate the argument called `name`, and return the first `length` elements of it.

        Without a `dtype` it may have either, and without a `length` all of it is returned.
        """
        if not isinstance(array, Array):
            raise ValueError(f"{name} is of type {type(array).__name__}, but must be an Array.")
        if dtype not in (None, array.dtype):
            raise ValueError(f"{name} is {array.dtype}, but must be {dtype}.")
        if length is not None and length != array.length:
            if array.length < length:
                raise ValueError(f"{name} has {array.length} elements, but needs {length}.")
            array = array[:length]
        check_buffer(self._gpu, name, array, "STORAGE")
        max_length = self._workspace.max_array_length - array.first % self._alignment
        if array.length > max_length:
            raise ValueError(
                f"{name} has {array.length} elements, but {self._gpu.name} binds at most "
                f"{max_length} from where it starts. Split the data."
            )
        return array

    def scratch(self, role: str, dtype: str, length: int) -> Array:
        """Return an array with arbitrary contents, in the workspace's buffer for this role."""
        return self._workspace.scratch(role, dtype, length)

    def unalias_input(self, name: str, source: Array, *outputs: Array | None) -> Array:
        """Return an input, or a copy if it shares a buffer with an output, which WebGPU forbids."""
        if not any(out and out.buffer is source.buffer for out in outputs):
            return source
        copy = self.scratch(f"copy of {name}", source.dtype, source.length)
        self.copy(source, copy)
        return copy

    @contextmanager
    def unalias_output(
        self, names: str, first: Array, second: Array | None, is_also_input: bool = False
    ) -> Iterator[Array | None]:
        """Yield a second output, or a temporary array if it shares the first one's buffer.

        The temporary is copied to the output after the block, and with `is_also_input` is copied
        from it before. `names` names the two in the error that is raised if they overlap.
        """
        if second is None or second.buffer is not first.buffer:
            yield second
            return
        overlap_end = min(first.first + first.length, second.first + second.length)
        if max(first.first, second.first) < overlap_end:
            raise ValueError(f"{names} overlap, but both are written. Give each its own elements.")
        temporary = self.scratch("second output", second.dtype, second.length)
        if is_also_input:
            self.copy(second, temporary)
        yield temporary
        self.copy(temporary, second)

    def copy(self, values: Array, out: Array) -> None:
        """Add a dispatch that copies `values` to `out`, which is in another buffer."""
        self.dispatch("copy", count_tiles(values.length), [values, out], [values.length])

    def clear(self, out: Array) -> None:
        """Add a dispatch that fills `out` with zeros."""
        self.dispatch("clear", count_tiles(out.length), [out], [out.length])

    def split_into_spans(self, length: int) -> tuple[int, int]:
        """Return how many spans cover `length` elements, at least one, and the length of each."""
        tiles_per_span = -(-count_tiles(length) // min(MAX_SPANS, self._max_groups_per_row))
        span_length = max(MIN_SPAN_LENGTH, TILE_SIZE * tiles_per_span)
        return max(1, -(-length // span_length)), span_length

    def dispatch(
        self,
        shader: str,
        groups: int,
        arrays: Sequence[Array | None],
        parameters: Sequence[int],
        **constants: int,
    ) -> None:
        """Add a dispatch of `groups` workgroups of a shader in shaders/arrays/.

        `arrays` are in the order of its storage bindings, with None for one that is unused. Its
        uniform `Params` gets the index at which each array starts, followed by `parameters`.
        """
        if groups == 0:
            return
        ranges = []
        starts = []
        for number, array in enumerate(arrays):
            if array is None or array.length == 0:  # binding zero bytes ends the process
                array = self.scratch(f"unused {number}", "u32", 1)
            start = array.first % self._alignment
            offset = 4 * (array.first - start)
            ranges.append(BufferRange(array.buffer, offset, 4 * (start + array.length)))
            starts.append(start)
        pipeline = self._gpu.pipeline(f"arrays/{shader}", "main", **constants)
        bind_group = self._workspace.bind_group(pipeline, (*starts, *parameters), ranges)
        self._dispatches.append((pipeline, bind_group, groups))

    def record(self, encoder: wgpu.GPUCommandEncoder) -> None:
        """Record all the dispatches into an encoder, as one compute pass."""
        if not self._dispatches:
            return
        compute_pass = encoder.begin_compute_pass()
        for pipeline, bind_group, groups in self._dispatches:
            rows = -(-groups // self._max_groups_per_row)
            compute_pass.set_pipeline(pipeline)
            compute_pass.set_bind_group(0, bind_group)
            compute_pass.dispatch_workgroups(-(-groups // rows), rows)
        compute_pass.end()
