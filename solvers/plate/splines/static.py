"""The deflection and the stress under steady loads: K w = f, on finer meshes until two agree."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.constants import g

from ...core.errors import SceneError
from ...core.progress import Progress
from ...fem.mesh import CutMesh
from ...fem.quadrature import LineRule
from ...fem.refinement import RefinementPlanner
from ...fem.splines import ORDER
from ...modal.exciters import footprint
from ...scene.plate.schema import PlateScene
from ..theory.kirchhoff import principal_stress
from .plate import ThinPlate
from .shapes import SplineShapes
from .singularities import Singularities
from .system import PlateSystem, check_size

# The cells across one unit of the frame on the first mesh, and the factor from each to the next.
_FIRST_DENSITY = 12
_REFINEMENT = 1.4
_MAX_MESHES = 5
# The most unknowns that are spent on accuracy.
_BUDGET_UNKNOWNS = 24_000
# The relative errors in deflection and in stress that are aimed at, at a tolerance of 5e-4.
_TARGET_ERRORS = np.array([4e-4, 4e-3])
# The relative errors in deflection and in stress that the penalties leave, on any mesh.
_PENALTY_ERRORS = np.array([1e-4, 1e-3])
# The peak is also given for the plate without this fraction of its size round each singular point.
_CLEARANCE = 0.03


class Extremum(NamedTuple):
    """The value of greatest magnitude in a field, and the point where it is."""

    value: float
    at: tuple[float, float]


class SingularPoint(NamedTuple):
    """A point where the theory's stress is infinite, with the cause in words."""

    at: np.ndarray
    cause: str


@dataclass(frozen=True, eq=False, repr=False)
class StaticSolution:
    """A plate's deflection under its scene's loads, on one mesh."""

    scene: PlateScene
    basis: SplineShapes
    coefficients: np.ndarray
    singular_points: list[SingularPoint]
    #: The distance from a singular point, in metres, within which the stress is not to be trusted.
    clearance: float
    peak_deflection: Extremum
    peak_stress: Extremum
    #: The peak of the principal stress beyond the clearance of every singular point.
    peak_regular_stress: Extremum
    #: The estimated relative errors of the peak deflection and of the peak regular stress. They are
    #: NaN on the first mesh.
    errors: np.ndarray
    #: Whether no finer mesh will follow.
    is_final: bool = False

    @property
    def nbytes(self) -> int:
        """About how much memory it holds."""
        return self.coefficients.nbytes + self.basis.nbytes

    def deflections(self, points: np.ndarray) -> np.ndarray:
        """Return the deflection in metres at points of shape (n, 2)."""
        return self.basis.displacements(points, self.coefficients)

    def stresses(self, points: np.ndarray) -> np.ndarray:
        """Return σxx, σyy and σxy on the +z face in Pa, shape (3, n)."""
        return self.basis.stresses(points, self.coefficients[:, None])[..., 0]

    @property
    def is_peak_singular(self) -> bool:
        """Whether the peak stress lies at a singular point, and so grows with the resolution."""
        distance = _distance_to(self.singular_points, np.array([self.peak_stress.at]))
        return bool(distance[0] <= self.clearance)

    def __repr__(self) -> str:
        return f"<StaticSolution: {len(self.coefficients):,} unknowns>"


def solve_static(
    scene: PlateScene, plate: ThinPlate, progress: Progress
) -> Iterator[StaticSolution]:
    """Yield the solution on each mesh in turn. `progress` is reported for the first alone."""
    if len(plate.rigid_planes):
        raise SceneError(
            "the plate is not held, so a steady load would only push it away. Clamp an edge, "
            "support edges that are not in one line, or add three pins.",
            "outline.edges",
        )
    loads = np.reshape([(*load.at, load.radius) for load in scene.loads], (-1, 3))
    singularities = progress.call(Singularities, plate, loads)
    planner = RefinementPlanner(plate.domain, singularities.indicators)
    singular_points = _find_singular_points(scene, plate, singularities)
    slenderness = np.clip(plate.domain.rings[0].s[-1] / 6, 1, 5)
    acceptable = _TARGET_ERRORS * scene.run.tolerance / 5e-4 + _PENALTY_ERRORS
    previous_peaks = np.full(2, np.nan)
    for n in range(_MAX_MESHES):
        density = _FIRST_DENSITY * slenderness * _REFINEMENT**n
        budget = _BUDGET_UNKNOWNS * (1 if n else 0.6)
        plan = planner.plan_within(density, scene.run.tolerance / 4**n, budget, progress)
        check_size(plan.grid, 1)
        system = PlateSystem.on_grid(plate, plan.grid, 0.0, progress.part(0, 0.9))
        w = system.factor.solve(_load_vector(scene, system, progress.part(0.9, 1)))
        solution = progress.call(_find_peaks, scene, SplineShapes(system), w, singular_points)

        peaks = np.array([solution.peak_deflection.value, solution.peak_regular_stress.value])
        changes = abs(peaks - previous_peaks) / abs(peaks).clip(1e-300)
        errors = changes * [0.5, 1] + [2 * plan.error, 0] + _PENALTY_ERRORS
        previous_peaks = peaks
        is_spent = 1.6 * plan.grid.estimate_unknowns() > _BUDGET_UNKNOWNS
        is_final = n == _MAX_MESHES - 1 or (
            n > 0 and bool((errors <= acceptable).all() or is_spent)
        )
        yield replace(solution, errors=errors, is_final=is_final)
        if is_final:
            return


def _load_vector(scene: PlateScene, system: PlateSystem, progress: Progress) -> np.ndarray:
    """Return the force on each unknown from the pressure, the weight and the loads."""
    basis = SplineShapes(system)
    forces = np.zeros(system.meshed.basis.size)
    if scene.static:
        areas = basis.integrate(lambda _, areas: sparse.csr_array(areas[None]), ORDER, progress)
        masses = system.mass @ np.ones(len(forces))  # the splines add up to 1
        forces += scene.static.pressure * areas.toarray()[0] - scene.static.gravity * g * masses
    for load in scene.loads:
        progress.check()
        forces += load.force * footprint(basis, load.at, load.radius)
    return forces


def _find_singular_points(
    scene: PlateScene, plate: ThinPlate, singularities: Singularities
) -> list[SingularPoint]:
    points = [
        SingularPoint(np.array(load.at), "a point load")
        for load in scene.loads
        if load.force and not load.radius
    ]
    if scene.static and scene.static.gravity:
        points += [SingularPoint(np.array(mass.at), "a point mass") for mass in scene.masses]
    for z, cause in singularities.singular_points():
        points += [SingularPoint(at, cause) for at in plate.frame.to_scene(z)]
    return points


def _distance_to(singular_points: list[SingularPoint], points: np.ndarray) -> np.ndarray:
    """Return the distance from each point to the nearest singular one."""
    distance = np.full(len(points), np.inf)
    for singular in singular_points:
        distance = np.minimum(distance, np.hypot(*(points - singular.at).T))
    return distance


def _find_peaks(
    scene: PlateScene, basis: SplineShapes, w: np.ndarray, singular_points: list[SingularPoint]
) -> StaticSolution:
    """Locate the peaks of a deflection, and return it as a solution whose errors are unknown."""
    plate = basis.meshed.plate
    clearance = max(_CLEARANCE * plate.frame.size, 2 * plate.thickness.mean)
    candidates = _candidate_points(scene, basis.meshed.mesh)
    search = partial(_find_extremum, basis.meshed.mesh, candidates)

    def stress(points: np.ndarray) -> np.ndarray:
        return principal_stress(*basis.stresses(points, w[:, None])[..., 0])

    def regular_stress(points: np.ndarray) -> np.ndarray:
        return np.where(_distance_to(singular_points, points) > clearance, stress(points), 0.0)

    peak_stress = search(stress)
    return StaticSolution(
        scene=scene,
        basis=basis,
        coefficients=w,
        singular_points=singular_points,
        clearance=clearance,
        peak_deflection=search(lambda points: basis.displacements(points, w)),
        peak_stress=peak_stress,
        peak_regular_stress=search(regular_stress) if singular_points else peak_stress,
        errors=np.full(2, np.nan),
    )


def _candidate_points(scene: PlateScene, mesh: CutMesh) -> np.ndarray:
    """Return points all over the plate, closely along its edges and seams, and under its loads."""
    edges = mesh.sides[(mesh.sides.neighbour < 0) | mesh.is_seam]
    rule = LineRule.along(edges, edges.owner)
    inward = 1e-6 * rule.normals / 2.0 ** mesh.level[edges.owner[rule.side]]
    positions = np.concatenate([mesh.interior, rule.positions + inward])
    loads = np.reshape([load.at for load in scene.loads], (-1, 2))
    return np.vstack([mesh.to_scene(positions), loads])


def _find_extremum(
    mesh: CutMesh, points: np.ndarray, field: Callable[[np.ndarray], np.ndarray]
) -> Extremum:
    """Find a field's greatest magnitude, by closing in on the best of some points."""
    offsets = np.stack(np.meshgrid(*[np.linspace(-1, 1, 9)] * 2), axis=2).reshape(-1, 2)
    for reach in mesh.grid.cell_size / 4 ** np.arange(3):
        best = points[abs(field(points)).argmax()]
        points = mesh.to_scene(mesh.locate(mesh.to_grid(best + reach * offsets))[1])
    values = field(points)
    k = abs(values).argmax()
    return Extremum(float(values[k]), (float(points[k, 0]), float(points[k, 1])))
