"""A Laplace problem being solved, a round at a time."""

from time import perf_counter

import numpy as np

from ..core.errors import RunError
from ..gpu.device import Gpu, Unsuitable, try_gpu
from ..results.field import Field, Snapshot
from ..results.result import Result
from ..results.simulation import LIVE_BATCH_SECONDS, SteadySimulation
from ..scene.laplace.schema import LaplaceScene
from .cpu import CpuSolver
from .diagnostics import warnings_for
from .gpu import GpuSolver
from .postprocess import Findings, Round
from .problem import Problem, System
from .refinement import Attempt, adaptive_rounds, classical_rounds, tolerance_of
from .result import Potential
from .solution import Solution
from .views import Views


class LaplaceSimulation(SteadySimulation):
    """The first round is solved as it is set up."""

    engine = "laplace"

    def __init__(self, scene: LaplaceScene, device: str, gpu: Gpu | None, watched: bool) -> None:
        self._clock, run = perf_counter(), scene.run
        self._problem = problem = Problem(scene)
        self._may_fall_back, self._tolerance = device == "auto", tolerance_of(problem)
        solver, self._notices = try_gpu(
            device if run.precision == "single" else "cpu", gpu, GpuSolver
        )
        self._solver: GpuSolver | CpuSolver = solver or CpuSolver(run.precision)
        self._rounds: list[Round] = []
        self._attempts = (
            classical_rounds(problem, self._solve, watched)
            if run.charges
            else adaptive_rounds(problem, self._solve)
        )
        self._is_over = False
        self._keep(next(self._attempts))
        self._is_over = bool(run.charges and not watched)

    def _solve(self, layout: System) -> Attempt:
        try:
            strengths, pivots, found = self._solver.solve(layout)
        except Unsuitable as reason:
            if not self._may_fall_back:
                raise
            self._solver, self._notices = CpuSolver("single"), (f"Ran on the CPU. {reason}",)
            return self._solve(layout)
        misses = np.nan_to_num(abs(found - layout.checks.wanted), nan=np.inf, posinf=np.inf)
        attempt = Attempt(layout, strengths, pivots, misses, perf_counter() - self._clock)
        if attempt.worst < np.inf:
            error = float(self._problem.relative(misses).max())
            self._rounds.append(Round(len(strengths), error, attempt.seconds))
        return attempt

    def _keep(self, attempt: Attempt) -> None:
        if not attempt.worst < np.inf:
            raise RunError(
                "The matrix is singular: its charges are too much alike to be told apart. "
                'Set run.precision to "double", or lower run.offset or run.charges.'
            )
        self._solution = Solution(self._problem, attempt)
        self._views = Views(self._solution, getattr(self._solver, "gpu", None))
        self._fields: dict[Gpu, Field] = {}

    @property
    def device(self) -> str:
        return self._solver.name

    @property
    def is_draft(self) -> bool:
        return self.progress < 1

    def plot_data(self) -> object:
        return self.traces().precompute()

    @property
    def resolution(self) -> str:
        return f"{len(self._solution.attempt.strengths):,} charges"

    @property
    def warnings(self) -> tuple[str, ...]:
        return warnings_for(self.traces(), self._notices)

    @property
    def progress(self) -> float:
        return 1.0 if self._is_over else 1 - 0.7 ** len(self._rounds)

    def advance(self, until: float | None = None, seconds: float = LIVE_BATCH_SECONDS) -> None:
        """One round. The best so far is kept; the classical method keeps the one asked for."""
        self._clock = perf_counter()
        if (attempt := next(self._attempts, None)) is None:
            self._is_over = True
        elif attempt.worst < self._solution.attempt.worst and not self._problem.scene.run.charges:
            self._keep(attempt)

    def field(self, gpu: Gpu, frame: int | None = None) -> Field:
        if gpu not in self._fields:
            self._fields[gpu] = self._views.field(gpu)
        return self._fields[gpu]

    def snapshot(self, frame: int | None = None) -> Snapshot:
        return self._views.snapshot()

    def traces(self) -> Findings:
        return Findings.of(self._solution, tuple(self._rounds), self._tolerance, self._is_over)

    def finish(self) -> Result:
        return Potential(self.traces(), self.device, self._notices, self._views.snapshot)
