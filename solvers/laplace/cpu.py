"""Solving a collocation system on the host, by LAPACK."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.linalg import lapack, solve_triangular

from ..core.progress import Progress
from .collocation import CollocationSystem, LinearSolution
from .expansion import Expansion
from .kernels import assemble_matrix, evaluate
from .long_calls import MIN_THREADED_UNKNOWNS
from .qr import factorise_qr

# SciPy makes these wrappers at run time, so they have no types.
_LAPACK: Any = lapack


class LaplaceCpuSolver:
    """Solves by LU in single precision, as the GPU does, and by least squares in double."""

    name = "cpu"
    gpu = None

    def __init__(self, precision: str) -> None:
        self._fit = _fit_by_lu if precision == "single" else _fit_by_qr

    def solve(self, system: CollocationSystem, progress: Progress) -> LinearSolution:
        """Fit the strengths, and evaluate the result at the check points."""
        strengths, pivots = self._fit(system, progress.part(0, 0.85))
        expansion = Expansion(system.sources, strengths)
        check_values = evaluate(system.check_points.targets, expansion, progress.part(0.85, 1))
        return LinearSolution(strengths, pivots, check_values)


def _fit_by_lu(system: CollocationSystem, progress: Progress) -> tuple[np.ndarray, np.ndarray]:
    """Return the strengths and the pivots, from single-precision LU of the augmented matrix.

    Partial pivoting chooses the collocation points at which the condition is met exactly.
    """
    count = len(system.sources)
    points = system.collocation_points
    matrix = assemble_matrix(
        points.targets, system.sources, np.float32, progress.part(0, 0.2), extra_columns=1
    )
    matrix[:, count] = points.rhs
    # If the call is abandoned it goes on writing to `matrix`, which nothing else ever uses.
    factors = _call_dense(progress, count, partial(_LAPACK.sgetrf, matrix, overwrite_a=True))[0]
    progress.update(0.95)
    rhs = factors[:count, count]
    strengths = _call_dense(progress, count, partial(_back_substitute, factors, rhs))
    return strengths, _pivots(factors, count)


def _fit_by_qr(system: CollocationSystem, progress: Progress) -> tuple[np.ndarray, np.ndarray]:
    """Return the least-squares strengths and R's diagonal, from Householder QR in double precision.

    One step of iterative refinement follows, which gains two digits.
    """
    count = len(system.sources)
    points = system.collocation_points
    factors = assemble_matrix(points.targets, system.sources, np.float64, progress.part(0, 0.1))
    reflector_blocks = factorise_qr(factors, progress.part(0.1, 0.85))

    def solve(rhs: np.ndarray) -> np.ndarray:
        rotated = _LAPACK.dgemqrt(factors, reflector_blocks, rhs[:, None], trans="T")[0]
        return _call_dense(progress, count, partial(_back_substitute, factors, rotated[:count, 0]))

    def residual(strengths: np.ndarray, step: Progress) -> np.ndarray:
        return points.rhs - evaluate(points.targets, Expansion(system.sources, strengths), step)

    strengths = solve(points.rhs)
    first_residual = residual(strengths, progress.part(0.85, 0.93))
    refined = strengths + solve(first_residual)
    # Where the fit is far from exact, refinement may only add noise.
    if abs(residual(refined, progress.part(0.93, 1))).max() < abs(first_residual).max():
        strengths = refined
    return strengths, _pivots(factors, count)


def _call_dense(progress: Progress, unknowns: int, routine: Callable[[], Any]) -> Any:
    """Call a dense routine: directly on a small system, or else so that it can be abandoned."""
    return routine() if unknowns < MIN_THREADED_UNKNOWNS else progress.call(routine)


def _pivots(factors: np.ndarray, count: int) -> np.ndarray:
    return factors.diagonal()[:count].astype(float)


def _back_substitute(factors: np.ndarray, rhs: np.ndarray) -> np.ndarray:
    """Solve with the upper triangle of `factors`. An unknown whose pivot is zero is set to zero."""
    upper = np.array(factors[: len(rhs), : len(rhs)], order="F")
    np.fill_diagonal(upper, np.where(upper.diagonal() == 0, np.inf, upper.diagonal()))
    return solve_triangular(upper, rhs, check_finite=False).astype(float)
