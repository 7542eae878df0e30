"""The linear algebra in WGSL: assembly, LU, substitution and evaluation, with one reading back."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import ceil
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import wgpu

from ..gpu.device import Gpu, Unsuitable, device_faults, dispatch, words
from .expansion import Readings, Terms
from .problem import System

# As in shaders/laplace/lu.wgsl: the columns of a panel, the rows of a tile, the panels that one
# dispatch substitutes, and the rows that a key can name.
_WIDTH, _TILE, _PANELS, _MOST_ROWS = 32, 256, 32, 2**16
_PROGRESS_BYTES = 4 * (4 + _WIDTH + _WIDTH**2)
# The GPU works on one lot of panels while Python encodes the next.
_LOT = 8
_SPARE = WeakKeyDictionary[Gpu, list[wgpu.GPUBuffer]]()


def split(z: np.ndarray) -> np.ndarray:
    """Points as places of shaders/laplace/terms.wgsl, shape (n, 4)."""
    high = z.astype(np.complex64)
    return np.column_stack([high, (z - high).astype(np.complex64)]).view(np.float32)


def packed(items: Terms | Readings, wanted: np.ndarray | float = 0.0) -> np.ndarray:
    """As an array of the shader's Term or Reading."""
    records = np.zeros((len(items), 8), np.float32)
    records[:, :4] = split(items.at)
    if isinstance(items, Terms):
        records.view(np.complex64)[:, 2], records.view(np.uint32)[:, 6] = items.arm, items.sort
    else:
        records.view(np.complex64)[:, 2], records[:, 6] = items.way, wanted
    return records


@contextmanager
def _borrowed(gpu: Gpu, size: int) -> Iterator[list[wgpu.GPUBuffer]]:
    """Two buffers of at least this size, with anything in them. A new one takes as long to allocate
    as its matrix does to factor, so the last pair is kept."""
    pair = _SPARE.pop(gpu, None)
    if not (pair and size <= pair[0].size <= 16 * size):
        pair = [gpu.empty(size), gpu.empty(size)]
    yield pair
    _SPARE[gpu] = pair


def record_lu(
    gpu: Gpu, matrix: wgpu.GPUBuffer, height: int, panels: int, upper: wgpu.GPUBuffer | None = None
) -> wgpu.GPUBuffer:
    """Submit the solving of a matrix in strips. Returns the unknowns and U's diagonal."""
    strips, most = panels * _WIDTH // 4, gpu.limits["max-compute-invocations-per-workgroup"]
    threads = 256 if gpu.is_software else min(most, 256 * ceil(height / 1024), 1024)
    solution = gpu.empty(32 * strips)
    buffers = (
        gpu.upload(words(height, strips), uniform=True), matrix,
        upper or gpu.empty(64 * strips * (strips + 1)), gpu.empty(4 * height),
        gpu.empty(_PROGRESS_BYTES), solution,
    )  # fmt: skip

    def stage(entry: str, *bound: int, **constants: int) -> tuple[Any, Any]:
        pipeline = gpu.pipeline("laplace/lu", entry, **constants)
        return pipeline, gpu.bind(pipeline, {n: buffers[n] for n in bound})

    factor, update = stage("factor", *range(5), THREADS=threads), stage("update", *range(5))
    for first in range(0, panels, _LOT):
        with gpu.commands() as encoder:
            compute = encoder.begin_compute_pass()
            for panel in range(first, min(first + _LOT, panels)):
                tiles = ceil(height / _TILE), panels - panel
                for (pipeline, bindings), groups in ((factor, (1, 1)), (update, tiles)):
                    compute.set_pipeline(pipeline)
                    compute.set_bind_group(0, bindings)
                    compute.dispatch_workgroups(*groups)
            compute.end()
    with gpu.commands() as encoder:
        substitute = stage("substitute", 0, 2, 4, 5, THREADS=threads)
        dispatch(encoder, *substitute, (1, 1), ceil(panels / _PANELS))
    return solution


class GpuSolver:
    def __init__(self, gpu: Gpu) -> None:
        self.name, self.gpu = f"gpu: {gpu.name}", gpu

    def solve(self, layout: System) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        gpu, rows, count, checks = self.gpu, layout.rows, len(layout.terms), len(layout.checks.s)
        panels = ceil(count / _WIDTH)
        height, strips = 64 * ceil(max(len(rows.s), _WIDTH * panels) / 64), panels * _WIDTH // 4
        size = 16 * height * (strips + 1)
        if height > _MOST_ROWS or size > gpu.limits["max-storage-buffer-binding-size"]:
            raise Unsuitable(
                f"A matrix of {len(rows.s):,} × {count:,} is too large for {gpu.name}. "
                "Lower run.max_charges, or use --device cpu."
            )
        with device_faults(), _borrowed(gpu, size) as (matrix, upper):
            terms, found = gpu.upload(packed(layout.terms)), gpu.empty(32 * strips + 4 * checks)

            def run(entry: str, readings: np.ndarray, more: dict, groups: tuple[int, int]) -> None:
                sizes = gpu.upload(words(len(readings), count, height, strips, 0), uniform=True)
                pipeline = gpu.pipeline("laplace/collocate", entry)
                buffers = {0: sizes, 1: gpu.upload(readings), 2: terms} | more
                dispatch(encoder, pipeline, gpu.bind(pipeline, buffers), groups)

            equations, tried = packed(rows.readings, rows.wanted), packed(layout.checks.readings)
            with gpu.commands() as encoder:
                run("assemble", equations, {3: matrix}, (height // 64, strips + 1))
            solution = record_lu(gpu, matrix, height, panels, upper)
            with gpu.commands() as encoder:
                run("evaluate", tried, {4: solution, 5: found}, (ceil(checks / 16), 1))
                encoder.copy_buffer_to_buffer(solution, 0, found, 4 * checks, 32 * strips)
            values = gpu.read(found, checks + 8 * strips).astype(float)
        strengths, pivots = values[checks:].reshape(2, -1)[:, :count]
        return strengths, pivots, values[:checks]
