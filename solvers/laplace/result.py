"""The result of a Laplace scene."""

from collections.abc import Callable
from dataclasses import asdict
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..results.field import Snapshot
from ..results.result import ResultTable, SteadyResult
from .diagnostics import warnings_for
from .postprocess import Findings

_FLUX_NOTE = (
    "With a flux on some side, the boundary error is a guide to the error inside, and not a bound."
)


class Potential(SteadyResult):
    """Most of it is worked out when first read."""

    def __init__(
        self,
        findings: Findings,
        device: str,
        notices: tuple[str, ...],
        snap: Callable[[], Snapshot],
    ) -> None:
        self._findings, self._notices, self._snap = findings, notices, snap
        vars(self).update(
            scene=findings.solution.problem.scene, traces=findings, engine="laplace", device=device,
            profiles={},
        )  # fmt: skip

    def value(self, points: ArrayLike) -> np.ndarray:
        """At points in metres, shape (..., 2). It means nothing outside the region."""
        return self._findings.solution.value(points)

    def gradient(self, points: ArrayLike) -> np.ndarray:
        """For each metre along x and y, shape (..., 2)."""
        return self._findings.solution.gradient(points)

    @cached_property
    def warnings(self) -> tuple[str, ...]:  # type: ignore
        return warnings_for(self._findings, self._notices)

    @cached_property
    def field(self) -> Snapshot:  # type: ignore
        return self._snap()

    @cached_property
    def evidence(self) -> dict[str, Any]:  # type: ignore
        found = self._findings
        problem, attempt = found.solution.problem, found.solution.attempt
        run, transport, factor = problem.scene.run, found.transport, found.shape_factor
        ratios = {}
        if factor is not None:
            ratios = {"shape_factor": factor, transport.ratio_key: factor * transport.factor}
        return {
            "method": "classical" if run.charges else "adaptive",
            "precision": run.precision,
            "charges": len(attempt.strengths),
            "collocation_points": len(attempt.layout.rows.s),
            "boundary_error": found.boundary_error,
            "tolerance": found.tolerance,
            "converged": found.boundary_error <= found.tolerance,
            "solve_seconds": sum(each.seconds for each in found.rounds),
            "rounds": [asdict(each) for each in found.rounds],
            "probes": found.readings,
            "sides": found.side_rows(),
            **ratios,
            "notes": [_FLUX_NOTE] * problem.has_fluxes,
        }

    def tables(self) -> dict[str, ResultTable]:
        return self._findings.tables()

    def describe_timing(self) -> str:
        return f"{super().describe_timing()}  ·  boundary error {self._findings.boundary_error:.1e}"
