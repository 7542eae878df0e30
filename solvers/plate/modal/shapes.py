"""One mode by itself: its shape in motion, and where removing material would retune it.

By Rayleigh's principle, thinning a small area by δH changes ω² by −(3 e / H − ρ ω² φ²) δH dA, where
φ has unit modal mass and e is twice its bending energy for each unit of area.
"""

from functools import cached_property

import numpy as np
import wgpu

from ...field import Field, Quantity
from ...gpu.device import Gpu
from ...result import Traces
from ...scene.plate import PlateScene
from ...scene.units import FREQUENCY
from ..physics import von_mises
from .grades import ModeSet
from .painting import sampler_of
from .timed import Timed

REMOVAL = "pitch for material removed"


def removal_map(modes: ModeSet, index: int) -> np.ndarray:
    """At the sampler's nodes: the cents by which the mode rises for each gram taken from there."""
    sampler, shape, body = sampler_of(modes.pencil.space), modes.shapes[:, index], modes.body
    strains, density = sampler.strains(shape), body.scene.plate.solid.density
    stiffness = sampler.thickness**2 / 4 * (strains * (body.stiffness @ strains)).sum(axis=0)
    change = sampler.values(shape) ** 2 - stiffness / (density * modes.omega[index] ** 2)
    return 1e-3 * 1200 / np.log(2) * change / 2


class ModeView(Timed):
    """It swings for ever, with a largest displacement of 1."""

    def __init__(self, scene: PlateScene, modes: ModeSet, index: int) -> None:
        super().__init__(scene, modes, "cpu", (), None)
        self.index = index = min(index, len(modes.omega) - 1)
        self._omega = float(modes.omega[index])
        self.period = 2 * 2 * np.pi / self._omega
        self.resolution = f"mode {index + 1}, {FREQUENCY.show(self._omega / (2 * np.pi), 6)}"
        self._buffers: dict[Gpu, wgpu.GPUBuffer] = {}

    @cached_property
    def _planes(self) -> np.ndarray:
        sampler, shape = self.sampler, self.modes.shapes[:, self.index]
        is_inside = sampler.beyond == 0
        w, stress = sampler.values(shape), von_mises(*sampler.stresses(shape))
        w, stress = (each / abs(each[is_inside]).max() for each in (w, stress))
        return sampler.planes(w, removal_map(self.modes, self.index), stress)

    def advance(self, until: float | None = None, seconds: float = 0.0) -> None:
        self.time = max(self.time, self.duration if until is None else min(until, self.duration))

    def field(self, gpu: Gpu, frame: int | None = None) -> Field:
        if gpu not in self._buffers:
            self._buffers[gpu] = gpu.upload(self._planes)
        swing = float(np.cos(self._omega * self.time))
        quantities = (
            Quantity("mode shape", "", True, 0, swing, limits=(-1, 1)),
            Quantity(REMOVAL, "¢/g", True, 1),
            Quantity("relative stress", "", False, 2),
        )
        return Field(self.sampler.canvas.layout, self.time, self._buffers[gpu], 0, quantities)

    def resume(self, gpu: Gpu, field: Field) -> None:
        self.time = field.time

    def traces(self) -> Traces:
        return Traces(self.scene.run.sample_rate, 0, {}, {}, 0.0)
