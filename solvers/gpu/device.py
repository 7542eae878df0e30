"""The wgpu device: opening it, its buffers and cached pipelines, dispatching, and its errors."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import numpy as np
import wgpu

from ... import shaders
from ..core.errors import COARSEN_ADVICE, RunError
from .native import patch_type_parser, repeat_dispatch

# The loop iterations that one shader invocation may make in all. Mesa 22 silently ends every loop
# of an invocation once they have made 65,535.
LOOP_BUDGET = 50_000
# Bytes in one write. A large write that runs out of memory loses the device; a small one cannot.
_MAX_WRITE_BYTES = 16 * 2**20
# The size of the smallest buffer. Binding one of size zero aborts the process.
_MIN_BUFFER_BYTES = 64
# Dispatches in one submission: few enough that the GPU starts while Python encodes the rest.
_DISPATCHES_PER_SUBMIT = 48
# Estimates of how many of the largest workgroups run at once, by the type of adapter.
_PARALLEL_WORKGROUPS = {"DiscreteGPU": 128, "CPU": 2}
# The same for any other type, such as an integrated GPU.
_DEFAULT_PARALLEL_WORKGROUPS = 12

Built = TypeVar("Built")


class Unsuitable(RunError):
    """There is no graphics adapter, or it cannot hold this job. The CPU may still run it."""


class Gpu:
    """A wgpu device on the fastest adapter. Any thread may use it.

    `limits` lowers the adapter's own limits, by their WebGPU names, to imitate a smaller GPU.
    """

    def __init__(self, limits: dict[str, int] | None = None) -> None:
        patch_type_parser()
        try:
            self.adapter = wgpu.gpu.request_adapter_sync(power_preference="high-performance")
            self.device = self.adapter.request_device_sync(required_limits=dict(limits or {}))
        except RuntimeError:
            raise Unsuitable(
                "No graphics adapter was found. `plate-studio doctor` says what to install; "
                "`plate-studio run SCENE --device cpu` needs none."
            ) from None
        self.queue = self.device.queue
        self.limits: dict[str, int] = self.device.limits
        # Threads share these caches without a lock, so that the GUI thread never waits while a
        # solver compiles. That is safe because entries are only added, by `dict.setdefault`, which
        # is atomic. Two threads may compile the same shader, but both get the one that was stored
        # first. They must: a bind group fits only the pipeline object that it was made for.
        self._modules: dict[str, wgpu.GPUShaderModule] = {}
        self._pipelines: dict[tuple, wgpu.GPUComputePipeline] = {}

    @property
    def name(self) -> str:
        """The adapter's name, type and backend, for the user."""
        return self.adapter.summary

    @property
    def is_software(self) -> bool:
        """Whether the adapter is emulated on the CPU, as Mesa's lavapipe is."""
        return self.adapter.info["adapter_type"] == "CPU"

    @property
    def parallel_workgroups(self) -> int:
        """An estimate of how many of the largest workgroups run at once. WebGPU does not tell."""
        adapter_type = str(self.adapter.info["adapter_type"])
        return _PARALLEL_WORKGROUPS.get(adapter_type, _DEFAULT_PARALLEL_WORKGROUPS)

    def empty(self, size: int, uniform: bool = False) -> wgpu.GPUBuffer:
        """Create a storage or uniform buffer of at least `size` bytes, filled with zeros."""
        max_size = self.limits["max-storage-buffer-binding-size"]
        if size > max_size:
            raise Unsuitable(
                f"This job needs a buffer of {size / 2**20:.0f} MB, and {self.name} allows "
                f"{max_size / 2**20:.0f} MB. {COARSEN_ADVICE}, or use --device cpu."
            )
        usage = wgpu.BufferUsage.UNIFORM if uniform else wgpu.BufferUsage.STORAGE
        usage |= wgpu.BufferUsage.COPY_SRC | wgpu.BufferUsage.COPY_DST
        padded_size = max(_MIN_BUFFER_BYTES, -(-size // 16) * 16)  # a whole number of vec4
        return self.device.create_buffer(size=padded_size, usage=usage)

    def upload(self, array: np.ndarray, uniform: bool = False) -> wgpu.GPUBuffer:
        """Create a storage or uniform buffer that holds a copy of an array, in C order."""
        buffer = self.empty(array.nbytes, uniform)
        self.write(buffer, array)
        return buffer

    def write(self, buffer: wgpu.GPUBuffer, array: np.ndarray, offset: int = 0) -> None:
        """Queue a copy of an array, in C order, to a buffer from `offset` bytes on."""
        data = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
        for start in range(0, len(data), _MAX_WRITE_BYTES):
            chunk = data[start : start + _MAX_WRITE_BYTES]
            self.queue.write_buffer(buffer, offset + start, chunk.data)

    def read(self, buffer: wgpu.GPUBuffer, count: int, first: int = 0) -> np.ndarray:
        """Wait for all queued work, and return `count` f32 values from index `first`."""
        return np.asarray(self.queue.read_buffer(buffer, 4 * first, 4 * count)).view(np.float32)

    def module(self, shader: str) -> wgpu.GPUShaderModule:
        """Return the cached module of a shader, which is named as for `shaders.source`."""
        if shader in self._modules:
            return self._modules[shader]
        module = self.device.create_shader_module(label=shader, code=shaders.source(shader))
        return self._modules.setdefault(shader, module)

    def pipeline(self, shader: str, entry: str, **constants: Any) -> wgpu.GPUComputePipeline:
        """Return the cached compute pipeline of an entry point, with these override constants."""
        key = (shader, entry, *sorted(constants.items()))
        if key in self._pipelines:
            return self._pipelines[key]
        stage = wgpu.ProgrammableStage(
            module=self.module(shader), entry_point=entry, constants=constants
        )
        pipeline = self.device.create_compute_pipeline(layout="auto", compute=stage)
        return self._pipelines.setdefault(key, pipeline)

    def bind(self, pipeline: wgpu.GPUPipelineBase, buffers: dict[int, Any]) -> wgpu.GPUBindGroup:
        """Create bind group 0 of a pipeline, from buffers or texture views by binding number."""
        entries = [wgpu.BindGroupEntry(binding=n, resource=buffer) for n, buffer in buffers.items()]
        return self.device.create_bind_group(
            layout=pipeline.get_bind_group_layout(0), entries=entries
        )

    @contextmanager
    def commands(self) -> Iterator[wgpu.GPUCommandEncoder]:
        """Yield a command encoder, and submit it when the block ends without an error."""
        encoder = self.device.create_command_encoder()
        yield encoder
        self.queue.submit([encoder.finish()])


# `cache` alone would let two threads open a device each, and devices cannot share buffers.
_SHARED_GPU_LOCK = threading.Lock()
_open_shared_gpu = cache(Gpu)


def shared_gpu() -> Gpu:
    """Return the process's own device, which is opened on first use."""
    with _SHARED_GPU_LOCK:
        return _open_shared_gpu()


def try_gpu(
    device: str, gpu: Gpu | None, make: Callable[[Gpu], Built]
) -> tuple[Built | None, tuple[str, ...]]:
    """Call `make` with a GPU if `device`, which is "gpu", "cpu" or "auto", calls for one.

    Returns its result, or None if the CPU is to be used, and any warning for the user. "auto"
    chooses the CPU if the adapter is missing, is software, or is `Unsuitable` for the job.
    `gpu` is the device to use in place of the shared one.
    """
    if device == "cpu":
        return None, ()
    try:
        gpu = gpu or shared_gpu()
        if device == "auto" and gpu.is_software:
            return None, ()
        return make(gpu), ()
    except Unsuitable as reason:
        if device != "auto":
            raise
        if gpu is None:  # there is no adapter at all, which needs no warning
            return None, ()
        return None, (f"Ran on the CPU. {reason}",)


def dispatch(
    encoder: wgpu.GPUCommandEncoder,
    pipeline: wgpu.GPUComputePipeline,
    bindings: wgpu.GPUBindGroup,
    groups: tuple[int, int],
    times: int = 1,
) -> None:
    """Record a compute pass that runs a pipeline `times` over, with `groups` workgroups in x and y.

    Each dispatch sees all that the one before it wrote.
    """
    compute_pass = encoder.begin_compute_pass()
    compute_pass.set_pipeline(pipeline)
    compute_pass.set_bind_group(0, bindings)
    repeat_dispatch(compute_pass, groups, times)
    compute_pass.end()


def dispatch_many(
    gpu: Gpu,
    pipeline: wgpu.GPUComputePipeline,
    bindings: wgpu.GPUBindGroup,
    groups: tuple[int, int],
    times: int,
) -> None:
    """Submit `times` dispatches in batches, so that the GPU runs one as Python encodes the next."""
    for done in range(0, times, _DISPATCHES_PER_SUBMIT):
        with gpu.commands() as encoder:
            dispatch(encoder, pipeline, bindings, groups, min(_DISPATCHES_PER_SUBMIT, times - done))


def words(*values: int | float) -> np.ndarray:
    """Pack scalars into the 32-bit words of a WGSL struct: an int as i32, and a float as f32."""
    packed = [np.float32(v).view(np.int32) if isinstance(v, float) else v for v in values]
    return np.array(packed, np.int32)


@contextmanager
def device_faults() -> Iterator[None]:
    """Raise `RunError` in place of a wgpu error, such as a lost device or a failed allocation."""
    try:
        yield
    except wgpu.GPUError as error:
        cause = str(error).strip().splitlines()[-1].strip()
        raise RunError(
            f"The GPU failed: {cause}. {COARSEN_ADVICE}, or use --device cpu."
        ) from error
