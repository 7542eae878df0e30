"""The quantities derived from a solution, which the summary, the tables and the window share."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from ..results.result import ResultTable
from .boundary_curve import to_xy
from .expansion import KIND_NAMES
from .fluxes import SideFlux, compute_shape_factor, compute_side_fluxes
from .physics import PhysicalQuantities, physical_quantities
from .solution import LaplaceSolution

_FLUX_NOTE = (
    "With a flux on some side, the boundary error is a guide to the error inside, and not a bound."
)


@dataclass(frozen=True)
class RefinementRound:
    """The size, the error and the time of one solve. `seconds` include placing its sources."""

    charges: int
    boundary_error: float
    seconds: float


@dataclass(frozen=True)
class ProbeReading:
    """The potential at a probe, and its gradient per metre, which is None if it is infinite."""

    name: str
    position: tuple[float, float]
    value: float
    gradient: tuple[float, float] | None


@dataclass(frozen=True, eq=False, repr=False)
class LaplaceReport:
    """The best solution so far, and the rounds that led to it. The rest is derived on first use."""

    solution: LaplaceSolution
    rounds: tuple[RefinementRound, ...]
    tolerance: float
    #: Whether refinement has ended, so that no better solution will follow.
    is_final: bool

    def precompute(self) -> Self:
        """Compute the fluxes and the probes' readings now, so that a GUI thread need not."""
        _ = self.sides, self.probes
        return self

    @property
    def boundary_error(self) -> float:
        """The largest misfit at a check point, as a fraction of the largest value or flux."""
        return float(self.solution.errors.max())

    @property
    def is_converged(self) -> bool:
        """Whether the boundary error is within the tolerance."""
        return self.boundary_error <= self.tolerance

    @property
    def quantities(self) -> PhysicalQuantities:
        """The names, units and factors of the scene's physics."""
        return physical_quantities(self.solution.problem.scene)

    @cached_property
    def sides(self) -> list[SideFlux]:
        """Every side and stretch, with the flux through it."""
        return compute_side_fluxes(self.solution)

    @property
    def shape_factor(self) -> float | None:
        """The flux for each unit of potential difference, or None if the problem has no such."""
        return compute_shape_factor(self.sides)

    @cached_property
    def probes(self) -> list[ProbeReading]:
        """The reading of each of the scene's probes."""
        problem = self.solution.problem
        probes = problem.scene.probes
        points = problem.snap_to_region(np.reshape([probe.at for probe in probes], (-1, 2)))
        values = self.solution.value(points).tolist()
        gradients = self.solution.gradient(points)
        is_finite = np.isfinite(gradients).all(axis=1) & ~problem.has_infinite_gradient(points)
        return [
            ProbeReading(probe.name, probe.at, values[n], (x, y) if is_finite[n] else None)
            for n, (probe, (x, y)) in enumerate(zip(probes, gradients.tolist(), strict=True))
        ]

    @cached_property
    def boundary_starts(self) -> np.ndarray:
        """The distance in metres to each boundary's start, laid end to end, and to the end."""
        problem = self.solution.problem
        lengths = [boundary.length for boundary in problem.boundaries]
        return np.cumsum([0, *lengths]) * problem.frame.size

    @cached_property
    def check_distances(self) -> np.ndarray:
        """The distance in metres to each check point, along the outline and then each hole."""
        check_points = self.solution.check_points
        along_boundary = check_points.s * self.solution.problem.frame.size
        return self.boundary_starts[check_points.boundary_index] + along_boundary

    @cached_property
    def check_positions(self) -> np.ndarray:
        """The check points in metres, shape (n, 2)."""
        return self.solution.problem.frame.to_scene(self.solution.check_points.targets.z)

    def evidence(self) -> dict[str, Any]:
        """Return the entries of the result's summary, as plain data."""
        problem = self.solution.problem
        evidence = {
            "method": "classical" if problem.is_classical else "adaptive",
            "precision": problem.scene.run.precision,
            "charges": self.solution.source_count,
            "collocation_points": len(self.solution.fit.system.collocation_points),
            "boundary_error": self.boundary_error,
            "tolerance": self.tolerance,
            "converged": self.is_converged,
            "solve_seconds": sum(each.seconds for each in self.rounds),
            "rounds": [asdict(each) for each in self.rounds],
            "probes": self._probe_records(),
            "sides": self._side_records(),
        }
        shape_factor = self.shape_factor
        if shape_factor is not None:
            conductance = self.quantities.conductance
            evidence["shape_factor"] = shape_factor
            evidence[conductance.key] = conductance.from_flux(shape_factor)
        evidence["notes"] = [_FLUX_NOTE] if problem.has_fluxes else []
        return evidence

    def tables(self) -> dict[str, ResultTable]:
        """Return the tables of probes, sides, boundary errors and sources, by their file names."""
        sides = self._side_records()
        return {
            "probes": self._probe_table(),
            "sides": ResultTable(tuple(sides[0]), [tuple(side.values()) for side in sides]),
            "boundary": self._error_table(),
            "charges": self._source_table(),
        }

    def _probe_records(self) -> list[dict[str, Any]]:
        return [
            {
                "name": probe.name,
                "at_m": list(probe.position),
                "value": probe.value,
                "gradient": list(probe.gradient) if probe.gradient else None,
            }
            for probe in self.probes
        ]

    def _side_records(self) -> list[dict[str, Any]]:
        boundaries = self.solution.problem.boundaries
        physical_flux = self.quantities.flux
        return [
            {
                "shape": boundaries[side.boundary_index].path,
                "side": side.name,
                "condition": side.condition.kind,
                "length_m": side.length,
                "flux": side.flux,
                physical_flux.key: physical_flux.from_flux(side.flux),
            }
            for side in self.sides
        ]

    def _probe_table(self) -> ResultTable:
        rows = [
            (probe.name, *probe.position, probe.value, *(probe.gradient or (None, None)))
            for probe in self.probes
        ]
        return ResultTable(("name", "x_m", "y_m", "value", "gradient_x", "gradient_y"), rows)

    def _error_table(self) -> ResultTable:
        solution = self.solution
        paths = np.array([boundary.path for boundary in solution.problem.boundaries])
        shapes = paths[solution.check_points.boundary_index]
        columns = shapes, self.check_distances, *self.check_positions.T, solution.errors
        rows = list(zip(*columns, strict=True))
        return ResultTable(("shape", "distance_m", "x_m", "y_m", "error"), rows)

    def _source_table(self) -> ResultTable:
        problem, expansion = self.solution.problem, self.solution.expansion
        kinds = np.array(KIND_NAMES)[expansion.sources.kinds]
        positions = problem.frame.to_scene(expansion.sources.positions)
        arms = problem.frame.size * to_xy(expansion.sources.arms)
        strengths = problem.scale * expansion.strengths
        rows = list(zip(kinds, *positions.T, *arms.T, strengths, strict=True))
        return ResultTable(("sort", "x_m", "y_m", "arm_x_m", "arm_y_m", "strength"), rows)
