"""The terms of expansion.py, in double precision. shaders/laplace/terms.wgsl mirrors them."""

from typing import Any

import numpy as np
from numba import njit

from .expansion import CHARGE, DIPOLE, Readings, Terms

compiled = njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})


@compiled
def inverse(z: complex) -> complex:
    scale = 1 / (z.real * z.real + z.imag * z.imag)
    return complex(z.real * scale, -z.imag * scale)


@compiled
def value(offset: complex, arm: complex, sort: int) -> float:
    """Re f of one term, at z = a + offset."""
    if sort == CHARGE:
        return 0.5 * np.log(offset.real * offset.real + offset.imag * offset.imag)
    if sort == DIPOLE:
        return (arm * inverse(offset)).real
    ratio = offset * (offset - arm).conjugate()
    return np.arctan2(ratio.imag, ratio.real)


@compiled
def slope(offset: complex, arm: complex, sort: int) -> complex:
    """f′ of one term. The gradient is its conjugate."""
    first = inverse(offset)
    if sort == CHARGE:
        return first
    return -arm * first * first if sort == DIPOLE else -1j * (first - inverse(offset - arm))


@compiled
def _entry(offset: complex, way: complex, arm: complex, sort: int) -> float:
    return value(offset, arm, sort) if way == 0 else (way * slope(offset, arm, sort)).real


@compiled
def _assemble(points: Any, ways: Any, at: Any, arm: Any, sort: Any, columns: Any) -> None:
    for j in range(len(at)):
        for i in range(len(points)):
            columns[j, i] = _entry(points[i] - at[j], ways[i], arm[j], sort[j])


@compiled
def _evaluate(points: Any, ways: Any, at: Any, arm: Any, sort: Any, strengths: Any) -> np.ndarray:
    found = np.zeros(len(points))
    for i in range(len(points)):
        for first in range(0, len(at), 32):  # in runs, so that rounding does not pile up
            run = 0.0
            for j in range(first, min(first + 32, len(at))):
                run += strengths[j] * _entry(points[i] - at[j], ways[i], arm[j], sort[j])
            found[i] += run
    return found


def matrix_of(readings: Readings, terms: Terms, dtype: type, spare: int = 0) -> np.ndarray:
    """A row for each reading, in Fortran's order, with `spare` columns after the terms'."""
    columns = np.empty((len(terms) + spare, len(readings)), dtype)
    _assemble(readings.at, readings.way, terms.at, terms.arm, terms.sort, columns)
    return columns.T


def evaluate(readings: Readings, terms: Terms, strengths: np.ndarray) -> np.ndarray:
    return _evaluate(readings.at, readings.way, terms.at, terms.arm, terms.sort, strengths)
