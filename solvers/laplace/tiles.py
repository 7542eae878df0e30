"""A potential over a whole grid, on the host, in far less time than terms × nodes.

In each tile the distant terms are gathered into one Taylor series about its middle, and only the
near ones are summed at each node.
"""

from typing import Any

import numpy as np

from .expansion import CHARGE, DIPOLE, STEP
from .kernels import compiled, inverse, slope, value

_TILE = 20
# A term is distant beyond this many radii of the tile. Its series is cut off below the precision
# times the radius, which keeps the gradient as good at any zoom.
_APART, _PRECISION, _ORDER = 2.0, 1e-8, 72


@compiled
def _add_log(series: Any, ratio: complex, factor: complex, least: float) -> int:
    """factor × log(1 + ratio w), for |w| ≤ 1. Returns how many powers it took."""
    power, k = factor * ratio, 1
    while k < _ORDER and power.real**2 + power.imag**2 > least**2:
        series[k] += power * (1 / k)
        power, k = -power * ratio, k + 1
    return k


@compiled
def _gather(series: Any, near: Any, middle: complex, radius: float, terms: Any) -> tuple[int, int]:
    """The series is in w = (z − middle) / radius. Returns its length, and the near terms' count."""
    at, arm, sort, strengths = terms
    length, count, least = 2, 0, _PRECISION * radius
    series[:] = 0
    for j in range(len(at)):
        offset = closest = middle - at[j]
        if sort[j] == STEP:
            closest -= min(max((offset * inverse(arm[j])).real, 0.0), 1.0) * arm[j]
        if closest.real**2 + closest.imag**2 < (_APART * radius) ** 2:
            near[count], count = j, count + 1
            continue
        series[0] += strengths[j] * value(offset, arm[j], sort[j])
        ratio = radius * inverse(offset)
        if sort[j] == DIPOLE:
            power, k = -strengths[j] * arm[j] * inverse(offset) * ratio, 1
            while k < _ORDER and power.real**2 + power.imag**2 > least**2:
                series[k] += power
                power, k = -power * ratio, k + 1
        elif sort[j] == CHARGE:
            k = _add_log(series, ratio, complex(strengths[j]), least)
        else:
            k = _add_log(series, ratio, -1j * strengths[j], least)
            far_ratio = radius * inverse(offset - arm[j])
            k = max(k, _add_log(series, far_ratio, 1j * strengths[j], least))
        length = max(length, k)
    return length, count


@compiled
def paint(corner: complex, spacing: float, terms: Any, is_gradient: bool, values: Any) -> None:
    """Node [j, i] is at corner + spacing × (i + j √−1)."""
    at, arm, sort, strengths = terms
    (ny, nx), radius = values.shape, spacing * _TILE * 0.5**0.5
    series, near = np.zeros(_ORDER, np.complex128), np.zeros(len(at), np.intp)
    u = (np.arange(_TILE) - (_TILE - 1) / 2) * (spacing / radius)
    real, imaginary = np.zeros(_TILE), np.zeros(_TILE)
    for j0 in range(0, ny, _TILE):
        for i0 in range(0, nx, _TILE):
            middle = corner + spacing * complex(i0 + (_TILE - 1) / 2, j0 + (_TILE - 1) / 2)
            length, count = _gather(series, near, middle, radius, terms)
            if is_gradient:
                for k in range(1, length):
                    series[k - 1] = series[k] * (k / radius)
                length -= 1
            for j in range(j0, min(j0 + _TILE, ny)):
                v = u[j - j0]
                real[:], imaginary[:] = 0.0, 0.0
                for k in range(length - 1, -1, -1):
                    a, b = series[k].real, series[k].imag
                    for i in range(_TILE):
                        x, y = real[i], imaginary[i]
                        real[i], imaginary[i] = x * u[i] - y * v + a, x * v + y * u[i] + b
                for i in range(i0, min(i0 + _TILE, nx)):
                    total = complex(real[i - i0], imaginary[i - i0])
                    for n in near[:count]:
                        offset = corner + spacing * complex(i, j) - at[n]
                        if is_gradient:
                            total += strengths[n] * slope(offset, arm[n], sort[n])
                        else:
                            total += strengths[n] * value(offset, arm[n], sort[n])
                    values[j, i] = (
                        np.sqrt(total.real**2 + total.imag**2) if is_gradient else total.real
                    )
