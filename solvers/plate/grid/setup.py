"""Everything that a stepper needs, worked out once on the host in f64.

A stepper carries w and its last increment d, never two displacements, and stores no factor of the
form 1 − ε: either would lose a slow mode in f32. One step is

    rest = −κ² dt² A w − 2 σ1 dt G d + loads
    d += rest − friction (2 d + rest),     friction = σ0 dt / (1 + σ0 dt)
    w += d
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

import numpy as np
from scipy import sparse

from ...core.errors import SceneError
from ...scene.plate.schema import PlateScene
from ..theory.decay import describe_growth, loss_coefficients
from ..theory.kirchhoff import stiffness_parameter
from .discretise import GridPlate, discretise, lattice_for
from .limits import check_cells, check_run, estimated_timing
from .loads import Loads
from .modes import lowest_modes
from .operator import Operator
from .timing import Timing, choose_timing, stable_step

if TYPE_CHECKING:
    import wgpu

    from ...gpu.device import Gpu

# A run has blown up when d is this many times what the strikes' energy could give.
BLOW_UP_MARGIN = 30
# The most forces (steps × strikes) that one batch holds.
FORCE_CAPACITY = 2**18


@dataclass(frozen=True, eq=False)
class Setup:
    """With L the five-point Laplacian in units of the x spacing, whose y part counts `aspect`
    times, a regular node has rest = L(−bending × gain × L w + viscosity × d + pull × w)."""

    scene: PlateScene
    plate: GridPlate
    timing: Timing

    @classmethod
    def of(cls, scene: PlateScene) -> "Setup":
        lattice = lattice_for(scene)
        check_cells(lattice)
        check_run(scene, lattice, estimated_timing(scene, lattice))
        plate = discretise(scene)
        _check_decay(scene, plate)
        band_loss = abs(plate.operator.band_loss).sum(axis=1).max(initial=0)
        touch = abs(plate.operator.band_touch).sum(axis=1).max(initial=0)
        limit = stable_step(
            scene, plate.operator.top, max(band_loss, lattice.max_wavenumber_squared), touch
        )
        timing = choose_timing(scene, limit)
        check_run(scene, lattice, timing)
        return cls(scene, plate, timing)

    @property
    def operator(self) -> Operator:
        return self.plate.operator

    @cached_property
    def loads(self) -> Loads:
        return Loads.of(self.scene, self.plate, self.timing.dt)

    @cached_property
    def coefficients(self) -> tuple[float, ...]:
        """aspect, bending, viscosity, pull, friction, and the |d| that means a blow-up."""
        (hx, hy), dt = self.operator.lattice.spacing, self.timing.dt
        sigma0, sigma1 = loss_coefficients(self.scene)
        bending = (stiffness_parameter(self.scene.plate) * dt / hx**2) ** 2
        friction = sigma0 * dt / (1 + sigma0 * dt)
        ceiling = min(BLOW_UP_MARGIN * self.loads.largest_step, 1e20)
        viscosity, pull = 2 * sigma1 * dt / hx**2, bending * self.operator.stretch * hx**2
        return tuple(map(float, ((hx / hy) ** 2, bending, viscosity, pull, friction, ceiling)))

    def band_rows(self) -> tuple[sparse.csr_array, sparse.csr_array, np.ndarray]:
        """The band's rows over w and over d, which add up to `rest`, and the sums of the first.

        A stepper takes Σ a_j (w_j − w_i) + sum × w_i. The plain Σ a_j w_j, in f32, detunes a
        cantilever by 1.6% and lets a free plate's rigid motion grow.
        """
        dt, operator = self.timing.dt, self.operator
        stiffness = -((stiffness_parameter(self.scene.plate) * dt) ** 2) * operator.band_stiffness
        loss = -2 * loss_coefficients(self.scene)[1] * dt * operator.band_loss
        loss = sparse.csr_array(loss - dt * operator.band_touch)
        loss.eliminate_zeros()
        return stiffness, loss, stiffness.sum(axis=1).astype(np.float32)


def _check_decay(scene: PlateScene, plate: GridPlate) -> None:
    """Two points may put the decay's zero above 0 Hz; no mode may then lie below it."""
    sigma0, sigma1 = loss_coefficients(scene)
    if sigma0 > 0 or not sigma1:
        return
    if reason := describe_growth(*lowest_modes(scene, plate, 3)):
        raise SceneError(reason, "plate.decay")


@dataclass(frozen=True, eq=False)
class Batch:
    """Steps `start` to `stop`. `frames` maps a step among them to the frame that keeps it."""

    start: int
    stop: int
    loads: np.ndarray
    forces: np.ndarray
    frames: dict[int, int]


class Stepper(Protocol):
    """Holds [w, d] in f32 over all the lattice's nodes, and the kept frames of it."""

    name: str
    #: The most records that one batch may take.
    capacity: int

    def advance(self, batch: Batch, meanwhile: Callable[[], None]) -> tuple[np.ndarray, int | None]:
        """The batch's records, and the step by which it blew up, if it did. `meanwhile` is work
        for the host to do while it would otherwise wait."""
        ...

    def subtract(self, planes: np.ndarray) -> None:
        """Take a plane (a, b, c) off w, and another off d."""
        ...

    def read(self, frame: int | None = None) -> np.ndarray:
        """[w, d] on the host, shape (2, nodes)."""
        ...

    def export(self, gpu: "Gpu", frame: int | None = None) -> "wgpu.GPUBuffer":
        """A new buffer of [w, d] and, for a watched run as it is now, the peak of |w| so far."""
        ...

    def restore(self, gpu: "Gpu", exported: "wgpu.GPUBuffer", step: int) -> None:
        """Take up the state that was exported at `step`."""
        ...
