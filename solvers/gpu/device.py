"""One wgpu device, with its buffers and cached pipelines."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from typing import Any, TypeVar

import numpy as np
import wgpu

from ... import shaders
from ..core.errors import COARSEN_ADVICE, RunError

_USAGE = wgpu.BufferUsage
# One large write that runs out of memory loses the device; a small one cannot.
_UPLOAD_BYTES = 16 * 2**20
_SUBMIT_EVERY = 48
# Mesa 22 silently ends every loop of an invocation once they have made 65,535 passes in all.
LOOP_BUDGET = 50_000
Made = TypeVar("Made")


class Unsuitable(RunError):
    """There is no adapter, or it cannot hold this job. The CPU may still do it."""


class Gpu:
    """A device on the best adapter. `limits` lowers the adapter's own, as a smaller GPU would."""

    def __init__(self, limits: dict[str, int] | None = None) -> None:
        from .native import hasten_types

        hasten_types()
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
        self._modules: dict[str, wgpu.GPUShaderModule] = {}
        self._pipelines: dict[tuple, wgpu.GPUComputePipeline] = {}

    @property
    def name(self) -> str:
        return self.adapter.summary

    @property
    def is_software(self) -> bool:
        return self.adapter.info["adapter_type"] == "CPU"

    @property
    def parallel_workgroups(self) -> int:
        """Roughly how many of the largest workgroups run at once. WebGPU does not tell."""
        return {"DiscreteGPU": 128, "CPU": 2}.get(str(self.adapter.info["adapter_type"]), 12)

    def empty(self, size: int, uniform: bool = False) -> wgpu.GPUBuffer:
        """A buffer of zeros. It is never of size zero: binding one of those aborts the process."""
        if size > (most := self.limits["max-storage-buffer-binding-size"]):
            raise Unsuitable(
                f"This job needs a buffer of {size / 2**20:.0f} MB, and {self.name} allows "
                f"{most / 2**20:.0f} MB. {COARSEN_ADVICE}, or use --device cpu."
            )
        usage = (_USAGE.UNIFORM if uniform else _USAGE.STORAGE) | _USAGE.COPY_SRC | _USAGE.COPY_DST
        return self.device.create_buffer(size=max(64, -(-size // 16) * 16), usage=usage)

    def upload(self, array: np.ndarray, uniform: bool = False) -> wgpu.GPUBuffer:
        buffer = self.empty(array.nbytes, uniform)
        self.write(buffer, array)
        return buffer

    def write(self, buffer: wgpu.GPUBuffer, array: np.ndarray, offset: int = 0) -> None:
        data = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
        for start in range(0, len(data), _UPLOAD_BYTES):
            self.queue.write_buffer(
                buffer, offset + start, data[start : start + _UPLOAD_BYTES].data
            )

    def read(self, buffer: wgpu.GPUBuffer, count: int, first: int = 0) -> np.ndarray:
        """`count` f32 values from index `first`. Waits for all queued work."""
        return np.asarray(self.queue.read_buffer(buffer, 4 * first, 4 * count)).view(np.float32)

    def module(self, shader: str) -> wgpu.GPUShaderModule:
        if shader not in self._modules:
            code = shaders.source(shader)
            self._modules[shader] = self.device.create_shader_module(label=shader, code=code)
        return self._modules[shader]

    def pipeline(self, shader: str, entry: str, **constants: Any) -> wgpu.GPUComputePipeline:
        """A compute pipeline, compiled once for each set of override constants."""
        key = (shader, entry, *sorted(constants.items()))
        if key not in self._pipelines:
            stage = wgpu.ProgrammableStage(
                module=self.module(shader), entry_point=entry, constants=constants
            )
            self._pipelines[key] = self.device.create_compute_pipeline(layout="auto", compute=stage)
        return self._pipelines[key]

    def bind(self, pipeline: wgpu.GPUPipelineBase, buffers: dict[int, Any]) -> wgpu.GPUBindGroup:
        """Group 0 of a pipeline, from buffers or texture views by binding number."""
        entries = [wgpu.BindGroupEntry(binding=n, resource=buffer) for n, buffer in buffers.items()]
        return self.device.create_bind_group(
            layout=pipeline.get_bind_group_layout(0), entries=entries
        )

    @contextmanager
    def commands(self) -> Iterator[wgpu.GPUCommandEncoder]:
        """An encoder that is submitted on leaving the block."""
        encoder = self.device.create_command_encoder()
        yield encoder
        self.queue.submit([encoder.finish()])


@cache
def shared_gpu() -> Gpu:
    """The process's device, opened on first use."""
    return Gpu()


def try_gpu(
    device: str, gpu: Gpu | None, make: Callable[[Gpu], Made]
) -> tuple[Made | None, tuple[str, ...]]:
    """What `make` builds on the GPU that `device` calls for, or None for the CPU; and warnings."""
    try:
        gpu = None if device == "cpu" else gpu or shared_gpu()
        return make(gpu) if gpu and not (device == "auto" and gpu.is_software) else None, ()
    except Unsuitable as reason:
        if device != "auto":
            raise
        return None, (f"Ran on the CPU. {reason}",) if gpu else ()


def choose_stepper(
    package: str | None, device: str, gpu: Gpu | None, *arguments: Any
) -> tuple[Any, tuple[str, ...]]:
    """The GpuStepper of a package's gpu.py, or else the CpuStepper of its cpu.py; and warnings.

    Only the one that is used is imported, since Numba takes a while.
    """
    stepper, warnings = try_gpu(
        device, gpu, lambda gpu: import_module(".gpu", package).GpuStepper(*arguments, gpu)
    )
    return stepper or import_module(".cpu", package).CpuStepper(*arguments), warnings


def dispatch(
    encoder: wgpu.GPUCommandEncoder,
    pipeline: wgpu.GPUComputePipeline,
    bindings: wgpu.GPUBindGroup,
    groups: tuple[int, int],
    times: int = 1,
) -> None:
    """Record a kernel `times` in a row; each run sees all that the one before it wrote."""
    from .native import repeat

    compute = encoder.begin_compute_pass()
    compute.set_pipeline(pipeline)
    compute.set_bind_group(0, bindings)
    repeat(compute, groups, times)
    compute.end()


def dispatch_many(
    gpu: Gpu,
    pipeline: wgpu.GPUComputePipeline,
    bindings: wgpu.GPUBindGroup,
    groups: tuple[int, int],
    times: int,
) -> None:
    """Submit them in lots, so that the GPU runs one lot while Python encodes the next."""
    for done in range(0, times, _SUBMIT_EVERY):
        with gpu.commands() as encoder:
            dispatch(encoder, pipeline, bindings, groups, min(_SUBMIT_EVERY, times - done))


def words(*values: int | float) -> np.ndarray:
    """Values packed for a WGSL struct of scalars: whole numbers as i32, the rest as f32."""
    packed = [np.float32(v).view(np.int32) if isinstance(v, float) else v for v in values]
    return np.array(packed, np.int32)


@contextmanager
def device_faults() -> Iterator[None]:
    """Turn a lost device or a failed allocation into a RunError."""
    try:
        yield
    except wgpu.GPUError as error:
        cause = str(error).strip().splitlines()[-1].strip()
        raise RunError(
            f"The GPU failed: {cause}. {COARSEN_ADVICE}, or use --device cpu."
        ) from error
