"""The linear algebra on the host, by LAPACK."""

from typing import Any

import numpy as np
from scipy.linalg import lapack, solve_triangular

from .kernels import evaluate, matrix_of
from .problem import System

_LAPACK: Any = lapack


def _substituted(factors: np.ndarray, reduced: np.ndarray) -> np.ndarray:
    """A column with no pivot gets no strength."""
    upper = np.array(factors[: len(reduced), : len(reduced)], order="F")
    np.fill_diagonal(upper, np.where(upper.diagonal() == 0, np.inf, upper.diagonal()))
    return solve_triangular(upper, reduced, check_finite=False).astype(float)


class CpuSolver:
    """Single precision eliminates as the GPU does. Double finds the least-squares fit."""

    name = "cpu"

    def __init__(self, precision: str) -> None:
        self._fit = _by_lu if precision == "single" else _by_qr

    def solve(self, layout: System) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        strengths, factors = self._fit(layout)
        pivots = factors.diagonal()[: len(strengths)].astype(float)
        return strengths, pivots, evaluate(layout.checks.readings, layout.terms, strengths)


def _by_lu(layout: System) -> tuple[np.ndarray, np.ndarray]:
    count, rows = len(layout.terms), layout.rows
    matrix = matrix_of(rows.readings, layout.terms, np.float32, spare=1)
    matrix[:, count] = rows.wanted
    factors = _LAPACK.sgetrf(matrix, overwrite_a=True)[0]
    return _substituted(factors, factors[:count, count]), factors


def _by_qr(layout: System) -> tuple[np.ndarray, np.ndarray]:
    """Householder's, and one sweep of refinement, which gains two digits."""
    count, rows = len(layout.terms), layout.rows
    matrix = matrix_of(rows.readings, layout.terms, np.float64)
    factors, blocks, _ = _LAPACK.dgeqrt(min(96, count), matrix, overwrite_a=True)

    def fit(data: np.ndarray) -> np.ndarray:
        reduced = _LAPACK.dgemqrt(factors, blocks, data[:, None], trans="T")[0]
        return _substituted(factors, reduced[:count, 0])

    first = fit(rows.wanted)
    left = rows.wanted - evaluate(rows.readings, layout.terms, first)
    second = first + fit(left)
    # Where the fit is far from exact, the sweep may only add noise.
    is_better = (
        abs(rows.wanted - evaluate(rows.readings, layout.terms, second)).max() < abs(left).max()
    )
    return second if is_better else first, factors
