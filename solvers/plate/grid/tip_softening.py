"""Keeping the sharp tips of an outline from shortening the stable time step.

A mode well above the interior's highest lives on a few quadrature points of a tip. Their weights
are cut in proportion to the energy that they hold. Adding mass instead would detune the low modes,
and so would softening a mode that is spread along an edge, as on a slender strip.
"""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, eigsh

from ...core.progress import Progress
from .operator import scale_rows

# The most times that the highest modes are found and softened.
_MAX_PASSES = 8
# The number of modes that each pass looks at.
_MODES_PER_PASS = 4
# Eigenvalues up to this multiple of the interior's largest just shorten the step, by 5% at most.
_TOLERATED_RATIO = 1.1
# A mode whose energy is shared by fewer quadrature points than this belongs to a tip.
_MAX_TIP_POINTS = 24
# The relative tolerance of the eigenvalues, and the factor that makes an upper bound of the
# largest.
_TOLERANCE = 2e-3
_SAFETY_FACTOR = 1.005


def soften_tips(
    strains: sparse.csr_array,
    weights: np.ndarray,
    is_at_edge: np.ndarray,
    interior_limit: float,
    progress: Progress,
) -> tuple[np.ndarray, float]:
    """Return the softened weights, and a bound in 1/m⁴ on the eigenvalues that they give.

    The stiffness is strainsᵀ diag(weights) strains, with the columns scaled to unit mass. Only the
    rows that are `is_at_edge` may be softened. `interior_limit` is the largest eigenvalue far from
    the edges.
    """
    ratios, modes = _find_highest_modes(strains, weights / interior_limit, progress)
    for _ in range(_MAX_PASSES):
        has_softened = False
        for ratio, mode in zip(ratios, modes.T, strict=True):
            energy = np.where(is_at_edge, weights, 0) / interior_limit * (strains @ mode) ** 2
            # The energies add up to the ratio, so ratio² / Σ energy² counts the points sharing it.
            concentration = energy @ energy
            if ratio > _TOLERATED_RATIO and ratio**2 < _MAX_TIP_POINTS * concentration:
                weights = weights / (1 + (ratio - 1) * ratio * energy / concentration)
                has_softened = True
        if not has_softened:
            break
        ratios, modes = _find_highest_modes(strains, weights / interior_limit, progress)
    return weights, interior_limit * max(1.0, _SAFETY_FACTOR * ratios[-1])


def _find_highest_modes(strains: sparse.csr_array, weights: np.ndarray, progress: Progress) -> Any:
    """Return the stiffness's few largest eigenvalues, ascending, and their vectors as columns."""
    stiffness = strains.T @ scale_rows(strains, weights)

    def multiply(vector: np.ndarray) -> np.ndarray:
        progress.check()
        return stiffness @ vector

    operator = LinearOperator(stiffness.shape, multiply, dtype=float)  # pyright: ignore[reportCallIssue]
    start = np.random.default_rng(0).standard_normal(stiffness.shape[0])
    return eigsh(operator, k=_MODES_PER_PASS, which="LA", tol=_TOLERANCE, v0=start)  # pyright: ignore[reportArgumentType]
