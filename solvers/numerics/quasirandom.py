"""Low-discrepancy sequences: evenly spread, but in no rows that a nodal line could follow."""

import numpy as np

# The reciprocals of the plastic number and of its square, which generate the R2 sequence.
_R2_STEPS = 0.7548776662466927, 0.5698402909980532
# The reciprocal of the golden ratio.
_GOLDEN_STEP = 0.618034


def quasirandom_points(count: int, start: float = 0.0) -> np.ndarray:
    """Return points in the unit square, shape (count, 2), of which the first is (start, start)."""
    return (start + np.arange(count)[:, None] * _R2_STEPS) % 1


def quasirandom_fractions(count: int) -> np.ndarray:
    """Return `count` numbers that are spread between 0 and 1."""
    return np.arange(1, count + 1) * _GOLDEN_STEP % 1
