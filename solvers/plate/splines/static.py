"""The deflection and the stress under steady loads: K w = f, on finer grids until two agree."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.constants import g

from ...core.errors import SceneError
from ...fem.quadrature import LineRule
from ...modal.sensors import footprint, stresses_at
from ...results.result import Traces
from ...scene.plate.schema import PlateScene
from ..mode_solver import body_of
from .eigensolver import affordable, check_size, unknowns_of
from .plate import Body
from .singularities import Features
from .system import Pencil

_FIRST_CELLS, _FINER, _MOST_GRADES, _UNKNOWNS = 12, 1.4, 5, 24_000
# The errors that are aimed at, in deflection and in stress.
_AIMS = np.array([4e-4, 4e-3])
_BIAS = np.array([1e-4, 1e-3])
# The peak is also given for the plate without this part of its size round each singular point.
_CLEAR = 0.03


def principal(stresses: np.ndarray) -> np.ndarray:
    """The larger principal stress in magnitude: it is a tension on one face or the other."""
    xx, yy, xy = stresses
    return abs(xx + yy) / 2 + np.hypot((xx - yy) / 2, xy)


@dataclass(frozen=True)
class Peak:
    value: float
    at: tuple[float, float]


@dataclass(frozen=True, eq=False)
class Bent(Traces):
    """It stands in for the traces of a run in time. `singular` are the points where the stress is
    infinite, each with its cause."""

    scene: PlateScene
    pencil: Pencil
    w: np.ndarray
    singular: list[tuple[np.ndarray, str]]

    def precompute(self) -> "Bent":
        _ = self.deflection, self.stress, self.clear_stress
        return self

    def deflections(self, points: np.ndarray) -> np.ndarray:
        return self.pencil.space.at(points) @ self.w

    def stresses(self, points: np.ndarray) -> np.ndarray:
        return stresses_at(self.pencil, points, self.w[:, None])[..., 0]

    @cached_property
    def clearance(self) -> float:
        body = self.pencil.space.mesh.body
        return max(_CLEAR * body.size, 2 * float(body.sheet.samples.mean()))

    @cached_property
    def _points(self) -> np.ndarray:
        """All over the plate, and closely along its edges."""
        mesh = self.pencil.space.mesh
        edges = mesh.sides[(mesh.sides.twin < 0) | mesh.is_seam]
        rule = LineRule.along(edges, edges.owner)
        inward = 1e-6j * np.sign(rule.steps) / 2.0 ** mesh.level[edges.owner[rule.side]]
        loads = np.reshape([load.at for load in self.scene.loads], (-1, 2))
        return np.vstack([mesh.in_scene(np.concatenate([mesh.inner, rule.places + inward])), loads])

    def _away(self, points: np.ndarray) -> np.ndarray:
        """From the nearest singular point."""
        away = np.full(len(points), np.inf)
        for at, _ in self.singular:
            away = np.minimum(away, np.hypot(*(points - at).T))
        return away

    def _peak(self, measure: Callable[[np.ndarray], np.ndarray]) -> Peak:
        """By closing in on the best of the points."""
        mesh, points, reach = self.pencil.space.mesh, self._points, self.pencil.assembly.cell
        steps = np.stack(np.meshgrid(*[np.linspace(-1, 1, 9)] * 2), axis=2).reshape(-1, 2)
        for _ in range(4):
            values = measure(points)
            value, best = values[k := abs(values).argmax()], points[k]
            points = mesh.in_scene(mesh.locate(mesh.place(best + reach * steps))[1])
            reach /= 4
        return Peak(float(value), (float(best[0]), float(best[1])))  # type: ignore

    @cached_property
    def deflection(self) -> Peak:
        return self._peak(self.deflections)

    @cached_property
    def stress(self) -> Peak:
        return self._peak(lambda points: principal(self.stresses(points)))

    @cached_property
    def clear_stress(self) -> Peak:
        """Away from the singular points."""
        if not self.singular:
            return self.stress
        return self._peak(
            lambda at: principal(self.stresses(at)) * (self._away(at) > self.clearance)
        )

    @property
    def is_peak_singular(self) -> bool:
        return bool(self._away(np.array([self.stress.at]))[0] <= self.clearance)


def _forces(scene: PlateScene, pencil: Pencil) -> np.ndarray:
    forces = np.zeros(pencil.space.size)
    if static := scene.static:
        areas = pencil.assembly.moments(lambda _, areas: sparse.csr_array(areas[None]), 6)
        weights = pencil.mass @ np.ones(len(forces))  # the splines add up to 1
        forces += static.pressure * areas.toarray()[0] - static.gravity * g * weights
    for load in scene.loads:
        forces += load.force * footprint(pencil, load.at, load.radius)
    return forces


def _singular(scene: PlateScene, body: Body, features: Features) -> list[tuple[np.ndarray, str]]:
    has_weight = bool(scene.static and scene.static.gravity)
    return [
        *(
            (np.array(load.at), "a point load")
            for load in scene.loads
            if load.force and not load.radius
        ),
        *((np.array(mass.at), "a point mass") for mass in scene.masses if has_weight),
        *((at, cause) for z, cause in features.singular() for at in body.outward(z)),
    ]


def bendings(scene: PlateScene) -> Iterator[tuple[Bent, np.ndarray]]:
    """Each grade, with its relative errors in deflection and in stress. The first has none."""
    if len((body := body_of(scene)).planes):
        raise SceneError(
            "the plate is not held, so a steady load would only push it away. Clamp an edge, "
            "support edges that are not in one line, or add three pins.",
            "outline.edges",
        )
    loaded = np.reshape([(*load.at, load.radius) for load in scene.loads], (-1, 3))
    features, before = Features(body, loaded), np.full(2, np.nan)
    singular = _singular(scene, body, features)
    slender = sum(ring.s[-1] for ring in body.rings[:1]) / 6
    for grade in range(_MOST_GRADES):
        density, aim = (
            _FIRST_CELLS * max(1, min(slender, 5)) * _FINER**grade,
            scene.run.tolerance / 4**grade,
        )
        grid, left = affordable(features, density, aim, _UNKNOWNS * (0.6 if grade == 0 else 1))
        check_size(grid, 1)
        pencil = Pencil(grid, 0.0, lambda: None)
        bent = Bent(
            1, 0, {}, {}, 0.0, scene, pencil, pencil.factor.solve(_forces(scene, pencil)), singular
        )
        found = np.array([bent.deflection.value, bent.clear_stress.value])
        errors = abs(found - before) / abs(found).clip(1e-300) * [0.5, 1] + [2 * left, 0] + _BIAS
        yield bent, errors
        before = found
        if grade and (
            (errors <= _AIMS * scene.run.tolerance / 5e-4 + _BIAS).all()
            or 1.6 * unknowns_of(grid) > _UNKNOWNS
        ):
            return
