"""Everything that a stepper needs, worked out once on the host in f64.

The scheme is the leapfrog in increment form. A stepper carries w and its last increment d, never
two displacements, and stores no factor of the form 1 − ε: either would lose a slow mode in f32.
With A, G and T as in operator.py, one step is

    rhs = −κ² dt² A w − 2 σ1 dt G d − dt T d + loads
    d += rhs − friction (2 d + rhs),     friction = σ0 dt / (1 + σ0 dt)
    w += d
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ...core.errors import SceneError
from ...core.progress import NO_PROGRESS, Progress
from ...scene.plate.schema import PlateScene
from ..theory.decay import describe_growth, loss_coefficients
from ..theory.kirchhoff import stiffness_parameter
from .discretisation import GridPlate, discretise, make_lattice
from .limits import check_cells, check_run_size
from .loads import GridLoads
from .modes import solve_eigenproblem
from .operator import GridOperator
from .timing import GridTiming, choose_timing, estimate_timing, stability_limit

# A run has blown up when |d| is this many times what the strikes' energy could give.
_BLOW_UP_MARGIN = 30
# The largest such threshold, in metres, so that it is well within the range of f32.
_MAX_BLOW_UP_THRESHOLD = 1e20
# The number of lowest modes that are checked for a negative rate of decay.
_DECAY_CHECK_MODES = 3


class PlateStepCoefficients(NamedTuple):
    """The constants of one time step, in the order of the shader's `Grid`.

    With L the five-point Laplacian in units of the x spacing, a regular node has
    rhs = L(−bending × gain × L w + viscosity × d + tension × w), where gain is its `MOMENT_GAIN`.
    """

    #: The weight of the y part of L, which is (hx / hy)².
    aspect: float
    bending: float
    viscosity: float
    tension: float
    friction: float
    #: The |d|, in metres, above which the run has blown up.
    blow_up_threshold: float


class BandRows(NamedTuple):
    """The rows that give `rhs` at the band's nodes, from w and from d.

    A stepper takes Σ a_j (w_j − w_i) + sum × w_i. The plain Σ a_j w_j, in f32, detunes a cantilever
    by 1.6% and lets a free plate's rigid motion grow.
    """

    over_w: sparse.csr_array
    over_d: sparse.csr_array
    #: The sum of each row of `over_w`, taken in f64 and then rounded to f32.
    row_sums: np.ndarray


@dataclass(frozen=True, eq=False)
class GridSetup:
    """A scene with its plate on the grid and its time step. Both steppers are built from it."""

    scene: PlateScene
    plate: GridPlate
    timing: GridTiming

    @classmethod
    def from_scene(cls, scene: PlateScene, progress: Progress = NO_PROGRESS) -> "GridSetup":
        """Discretise a scene. Raises `SceneError` if its run is too large or is unstable."""
        lattice = make_lattice(scene)
        check_cells(lattice)
        check_run_size(scene, lattice, estimate_timing(scene, lattice))
        plate = discretise(scene, progress.part(0, 0.8))
        _check_decay(scene, plate, progress.part(0.8, 1))

        operator = plate.operator
        max_loss = max(_gershgorin_bound(operator.band_loss), lattice.max_wavenumber_squared)
        max_dampers = _gershgorin_bound(operator.band_dampers)
        limit = stability_limit(scene, operator.max_eigenvalue, max_loss, max_dampers)
        timing = choose_timing(scene, limit)
        check_run_size(scene, lattice, timing)
        progress.update(1.0)
        return cls(scene, plate, timing)

    @property
    def operator(self) -> GridOperator:
        """The plate's operator, with its pins."""
        return self.plate.operator

    @cached_property
    def loads(self) -> GridLoads:
        """The scene's strikes, as the steppers apply them."""
        return GridLoads.from_scene(self.scene, self.plate, self.timing.dt)

    @cached_property
    def coefficients(self) -> PlateStepCoefficients:
        """The constants of one time step."""
        hx, hy = self.operator.lattice.spacing
        dt = self.timing.dt
        sigma0, sigma1 = loss_coefficients(self.scene)
        bending = (stiffness_parameter(self.scene.plate) * dt / hx**2) ** 2
        return PlateStepCoefficients(
            aspect=(hx / hy) ** 2,
            bending=bending,
            viscosity=2 * sigma1 * dt / hx**2,
            tension=bending * self.operator.tension_ratio * hx**2,
            friction=sigma0 * dt / (1 + sigma0 * dt),
            blow_up_threshold=min(
                _BLOW_UP_MARGIN * self.loads.max_increment, _MAX_BLOW_UP_THRESHOLD
            ),
        )

    def band_rows(self) -> BandRows:
        """Return the band's rows, scaled for one time step."""
        operator = self.operator
        dt = self.timing.dt
        over_w = -((stiffness_parameter(self.scene.plate) * dt) ** 2) * operator.band_stiffness
        loss = -2 * loss_coefficients(self.scene)[1] * dt * operator.band_loss
        over_d = sparse.csr_array(loss - dt * operator.band_dampers)
        over_d.eliminate_zeros()
        return BandRows(over_w, over_d, over_w.sum(axis=1).astype(np.float32))


def _gershgorin_bound(rows: sparse.csr_array) -> float:
    """Return the largest absolute row sum, which bounds the eigenvalues."""
    return abs(rows).sum(axis=1).max(initial=0)


def _check_decay(scene: PlateScene, plate: GridPlate, progress: Progress) -> None:
    """Raise a `SceneError` if a mode would grow.

    The line through the scene's two T60s may cross zero above 0 Hz. No mode may then lie below it.
    """
    sigma0, sigma1 = loss_coefficients(scene)
    if sigma0 > 0 or not sigma1:
        return
    modes = solve_eigenproblem(scene, plate, _DECAY_CHECK_MODES, progress)
    reason = describe_growth(modes.omega / (2 * np.pi), modes.decay_rates)
    if reason:
        raise SceneError(reason, "plate.decay")
