"""The six uniform quintic B-splines that are not zero on a cell."""

from math import comb, factorial

import numpy as np
from numpy.polynomial import polynomial

DEGREE = 5
ORDER = DEGREE + 1
LOCAL = ORDER**2

# Row k has the coefficients of t^k, for t from 0 to 1 across the cell.
POWERS = np.array([
    [
        sum((-1) ** m * comb(ORDER, m) * (DEGREE - a - m) ** (DEGREE - k) for m in range(ORDER - a))
        * comb(DEGREE, k) / factorial(DEGREE)
        for a in range(ORDER)
    ]
    for k in range(ORDER)
])  # fmt: skip
_DERIVATIVES = [polynomial.polyder(POWERS, order) for order in range(3)]


def basis(t: np.ndarray, order: int = 0) -> np.ndarray:
    """Shape (..., 6): their values, or a derivative up to the second."""
    values = polynomial.polyvander(t.ravel(), DEGREE - order) @ _DERIVATIVES[order]
    return values.reshape(*t.shape, ORDER)


_T = np.linspace(0, 1, ORDER)
# For each half of a cell: the coefficients of the splines half as wide, from the cell's own.
HALVES = np.array([np.linalg.solve(basis(_T), basis((_T + half) / 2)) for half in (0, 1)]).round(9)
