"""Grains of sand on a shaken plate. They live on the GPU; shaders/plate/modal/sand.wgsl moves
them."""

from math import ceil

import numpy as np
import wgpu

from ...gpu import Array, Gpu, Kernels
from ...gpu.device import device_faults, dispatch, words
from ...results.field import SandGrains
from ..splines.superposition import Canvas

HOPS_A_SECOND = 60
# The longest hop, as a part of the plate's size or of the wavelength, whichever is less.
_OF_SIZE, _OF_WAVE = 0.012, 0.035


class Sand:
    """A grain is one word: its place in the lattice, as two fractions of 16 bits."""

    def __init__(self, gpu: Gpu, canvas: Canvas, count: int) -> None:
        self._gpu, self._canvas, self.most, self._kernels = gpu, canvas, count, Kernels(gpu)
        with device_faults():
            self._grains = Array.upload(gpu, _strewn(canvas, count))
            self._spare, self._flags = (Array.empty(gpu, "u32", count) for _ in range(2))
            self._count, self._top = Array.empty(gpu, "u32", 1), Array.empty(gpu, "f32", 1)
            self._parts = gpu.upload(canvas.parts.astype("f4"))
        #: How many are still on the plate.
        self.count = count

    def shake(self, field: wgpu.GPUBuffer, omega: float, wavelength: float, hops: range) -> None:
        """`field` is a painter's, with the amplitude in its last plane."""
        gpu, lattice, count = self._gpu, self._canvas.lattice, self.count
        if not (count and hops):
            return
        longest = min(_OF_SIZE * np.sqrt(self._canvas.layout.region.area), _OF_WAVE * wavelength)
        sizes = words(
            *(float(longest / h) for h in lattice.spacing), lattice.nx, lattice.ny,
            float(omega**2), count, hops.start, hops.stop,
        )  # fmt: skip
        amplitudes = Array(field, "f32", lattice.size, 3 * lattice.size)
        with device_faults():
            with gpu.commands() as encoder:
                self._kernels.max(encoder, amplitudes, self._top)
                kernel = gpu.pipeline("plate/modal/sand", "shake")
                arrays = (each.buffer for each in (self._top, self._grains, self._flags))
                buffers = gpu.upload(sizes, uniform=True), field, self._parts, *arrays
                dispatch(
                    encoder,
                    kernel,
                    gpu.bind(kernel, dict(enumerate(buffers))),
                    (ceil(count / 64), 1),
                )
                self._kernels.compact(
                    encoder, self._grains[:count], self._flags[:count], self._spare, self._count
                )
            self._grains, self._spare = self._spare, self._grains
            self.count = int(self._count.read(gpu)[0])

    def stored(self, buffer: wgpu.GPUBuffer, first: int) -> SandGrains:
        """A copy, from this word of a field's buffer on."""
        with self._gpu.commands() as encoder:
            encoder.copy_buffer_to_buffer(self._grains.buffer, 0, buffer, 4 * first, 4 * self.count)
        return SandGrains(first, self.count)

    def restore(self, buffer: wgpu.GPUBuffer, grains: SandGrains) -> None:
        self.count = min(grains.count, self.most)
        with self._gpu.commands() as encoder:
            encoder.copy_buffer_to_buffer(
                buffer, 4 * grains.first, self._grains.buffer, 0, 4 * self.count
            )


def _strewn(canvas: Canvas, count: int) -> np.ndarray:
    lattice, random, parts = canvas.lattice, np.random.default_rng(0), canvas.parts.ravel()
    nodes = random.choice(lattice.size, 2 * count + 64, p=parts / parts.sum())
    places = lattice.indices(nodes) + random.uniform(-0.5, 0.5, (len(nodes), 2))
    is_on = canvas.layout.region.contains(places * lattice.spacing + lattice.origin)
    places = np.resize(places[is_on], (count, 2)) / (lattice.nx - 1, lattice.ny - 1)
    return np.rint(65535 * places).astype(np.uint16).view(np.uint32).ravel()
