"""Grains of sand on a shaken plate, which shaders/plate/experiments/sand.wgsl moves on the GPU."""

from math import ceil

import numpy as np
import wgpu

from ...gpu.array import Array
from ...gpu.device import Gpu, device_faults, dispatch, words
from ...gpu.kernels import Kernels
from ...modal.basis import SUPERPOSITION_PLANES
from ...results.field import FieldLayout, SandGrains

HOPS_PER_SECOND = 60
# The longest hop, as a fraction of the plate's size and of the wavelength. The lesser is used.
_HOP_PER_SIZE = 0.012
_HOP_PER_WAVELENGTH = 0.035
# The invocations in one of the shader's workgroups.
_WORKGROUP_SIZE = 64


class Sand:
    """Up to `count` grains on one GPU. Each is one word: two 16-bit fractions of the lattice.

    `coverage` is the fraction of each node's cell that is plate.
    """

    def __init__(self, gpu: Gpu, layout: FieldLayout, coverage: np.ndarray, count: int) -> None:
        self.gpu = gpu
        #: How many grains are still on the plate.
        self.count = count
        self._capacity = count
        self._layout = layout
        self._kernels = Kernels(gpu)
        with device_faults():
            self._grains = Array.upload(gpu, _scatter(layout, coverage, count))
            self._compacted = Array.empty(gpu, "u32", count)
            self._is_kept = Array.empty(gpu, "u32", count)
            self._kept_count = Array.empty(gpu, "u32", 1)
            self._max_amplitude = Array.empty(gpu, "f32", 1)
            self._coverage = gpu.upload(coverage.astype("f4"))

    def shake(self, planes: wgpu.GPUBuffer, omega: float, wavelength: float, hops: range) -> None:
        """Make these hops, and drop the grains that fall off. `planes` are those of a phasor."""
        gpu, layout, count = self.gpu, self._layout, self.count
        if not (count and hops):
            return
        longest = min(_HOP_PER_SIZE * np.sqrt(layout.region.area), _HOP_PER_WAVELENGTH * wavelength)
        in_cells = [float(longest / spacing) for spacing in layout.spacing]
        ny, nx = layout.shape
        uniforms = words(*in_cells, nx, ny, float(omega**2), count, hops.start, hops.stop)
        amplitudes = Array(planes, "f32", layout.nodes, (SUPERPOSITION_PLANES - 1) * layout.nodes)
        with device_faults():
            with gpu.commands() as encoder:
                self._kernels.max(encoder, amplitudes, self._max_amplitude)
                kernel = gpu.pipeline("plate/experiments/sand", "shake")
                buffers = [gpu.upload(uniforms, uniform=True), planes, self._coverage]
                buffers += [
                    each.buffer for each in (self._max_amplitude, self._grains, self._is_kept)
                ]
                bindings = gpu.bind(kernel, dict(enumerate(buffers)))
                dispatch(encoder, kernel, bindings, (ceil(count / _WORKGROUP_SIZE), 1))
                grains, is_kept = self._grains[:count], self._is_kept[:count]
                self._kernels.compact(encoder, grains, is_kept, self._compacted, self._kept_count)
            self._grains, self._compacted = self._compacted, self._grains
            self.count = int(self._kept_count.read(gpu)[0])

    def copy_to(self, buffer: wgpu.GPUBuffer, first: int) -> SandGrains:
        """Copy the grains into a field's buffer from word `first` on, and return where they are."""
        with self.gpu.commands() as encoder:
            encoder.copy_buffer_to_buffer(self._grains.buffer, 0, buffer, 4 * first, 4 * self.count)
        return SandGrains(first, self.count)

    def restore(self, buffer: wgpu.GPUBuffer, grains: SandGrains) -> None:
        """Put the grains back where a field's buffer has them."""
        self.count = min(grains.count, self._capacity)
        with self.gpu.commands() as encoder:
            encoder.copy_buffer_to_buffer(
                buffer, 4 * grains.first, self._grains.buffer, 0, 4 * self.count
            )


def _scatter(layout: FieldLayout, coverage: np.ndarray, count: int) -> np.ndarray:
    """Return `count` grains that are spread evenly over the plate, the same ones each time."""
    ny, nx = layout.shape
    random = np.random.default_rng(0)
    nodes = random.choice(layout.nodes, 2 * count + 64, p=coverage.ravel() / coverage.sum())
    positions = np.column_stack([nodes % nx, nodes // nx])
    positions = positions + random.uniform(-0.5, 0.5, positions.shape)
    is_on_plate = layout.region.contains(positions * layout.spacing + layout.origin)
    fractions = np.resize(positions[is_on_plate], (count, 2)) / (nx - 1, ny - 1)
    return np.rint(65535 * fractions).astype(np.uint16).view(np.uint32).ravel()
