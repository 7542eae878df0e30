"""What a solve has found, as the tables that the summary, the files and the window share."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..results.result import ResultTable, Traces
from .fluxes import Side, Transport, shape_factor, sides_of, transport_of
from .ring import pairs
from .solution import Solution


@dataclass(frozen=True)
class Round:
    """One solve of the linear system. `seconds` include laying it out."""

    charges: int
    boundary_error: float
    seconds: float


@dataclass(frozen=True, eq=False)
class Findings(Traces):
    """It stands in for the traces of a run in time, and has no samples."""

    solution: Solution
    rounds: tuple[Round, ...]
    tolerance: float
    is_final: bool

    @classmethod
    def of(cls, solution: Solution, *rest: Any) -> "Findings":
        return cls(1, 0, {}, {}, 0.0, solution, *rest)

    def precompute(self) -> "Findings":
        _ = self.sides, self.readings
        return self

    @property
    def boundary_error(self) -> float:
        return float(self.solution.errors.max())

    @cached_property
    def sides(self) -> list[Side]:
        return sides_of(self.solution)

    @property
    def transport(self) -> Transport:
        return transport_of(self.solution)

    @property
    def shape_factor(self) -> float | None:
        return shape_factor(self.sides)

    @cached_property
    def readings(self) -> list[dict[str, Any]]:
        """Of each probe."""
        scene, solution = self.solution.problem.scene, self.solution
        points = solution.problem.brought_in(np.reshape([p.at for p in scene.probes], (-1, 2)))
        gradients = solution.gradient(points)
        gradients[solution.problem.is_singular(points)] = np.inf
        found = zip(solution.value(points).tolist(), gradients.tolist(), strict=True)
        return [
            {
                "name": probe.name,
                "at_m": list(probe.at),
                "value": value,
                "gradient": gradient if np.isfinite(gradient).all() else None,
            }
            for probe, (value, gradient) in zip(scene.probes, found, strict=True)
        ]

    @cached_property
    def rim_starts(self) -> np.ndarray:
        """In metres along the outline and then along each hole, and where the last ends."""
        problem = self.solution.problem
        return np.cumsum([0, *(rim.length for rim in problem.rims)]) * problem.frame.size

    @cached_property
    def distances(self) -> np.ndarray:
        """Of each check, in the same manner."""
        problem, checks = self.solution.problem, self.solution.attempt.layout.checks
        return self.rim_starts[checks.rim] + checks.s * problem.frame.size

    @cached_property
    def points(self) -> np.ndarray:
        """Of each check, in metres."""
        return self.solution.problem.frame.outward(self.solution.attempt.layout.checks.readings.at)

    def side_rows(self) -> list[dict[str, Any]]:
        transport = self.transport
        return [
            {
                "shape": side.path, "side": side.name, "condition": side.datum.sort,
                "length_m": side.length, "flux": side.flux,
                transport.key: side.flux and side.flux * transport.factor,
            }
            for side in self.sides
        ]  # fmt: skip

    def tables(self) -> dict[str, ResultTable]:
        sides, checks = self.side_rows(), self.solution.attempt.layout.checks
        paths = np.array([rim.path for rim in self.solution.problem.rims])[checks.rim]
        errors = zip(paths, self.distances, *self.points.T, self.solution.errors, strict=True)
        probes = [
            (each["name"], *each["at_m"], each["value"], *(each["gradient"] or [None] * 2))
            for each in self.readings
        ]
        return {
            "probes": ResultTable(
                ("name", "x_m", "y_m", "value", "gradient_x", "gradient_y"), probes
            ),
            "sides": ResultTable(tuple(sides[0]), [tuple(side.values()) for side in sides]),
            "boundary": ResultTable(("shape", "distance_m", "x_m", "y_m", "error"), list(errors)),
            "charges": self._charge_table(),
        }

    def _charge_table(self) -> ResultTable:
        problem, (terms, strengths) = self.solution.problem, self.solution.expansion
        sorts = np.array(["charge", "dipole", "step"])[terms.sort]
        at, arms = problem.frame.outward(terms.at), problem.frame.size * pairs(terms.arm)
        rows = zip(sorts, *at.T, *arms.T, problem.spread * strengths, strict=True)
        return ResultTable(("sort", "x_m", "y_m", "arm_x_m", "arm_y_m", "strength"), list(rows))
