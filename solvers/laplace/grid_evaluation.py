"""Evaluating an expansion over a whole grid on the host, in far less time than sources × nodes.

In each tile of the grid the distant sources are gathered into one Taylor series about its centre,
which is the local expansion of a fast multipole method. Only the near ones are summed at each node.
"""

import numpy as np

from .expansion import CHARGE, DIPOLE, STEP, ExpansionArrays
from .kernels import kernel, reciprocal, source_derivative, source_potential

# Nodes along each side of a tile.
_TILE = 20
# A source is distant if it is more than this many of the tile's radii from its centre.
_SEPARATION = 2.0
# A series is cut off below this times the tile's radius, so the gradient is as good at any zoom.
_TRUNCATION = 1e-8
# The most coefficients in a series. At that separation they fall at least as fast as 2⁻ᵏ.
_MAX_ORDER = 72


@kernel
def _add_log_series(series: np.ndarray, ratio: complex, factor: complex, cutoff: float) -> int:
    """Add the series in w of factor × log(1 + ratio w), for |w| ≤ 1. Returns its length."""
    power = factor * ratio
    k = 1
    while k < _MAX_ORDER and power.real**2 + power.imag**2 > cutoff**2:
        series[k] += power * (1 / k)
        power = -power * ratio
        k += 1
    return k


@kernel
def _form_local_expansion(
    series: np.ndarray, near: np.ndarray, centre: complex, radius: float, expansion: ExpansionArrays
) -> tuple[int, int]:
    """Fill `series` with the distant sources' Taylor series in w = (z − centre) / radius.

    The indices of the other sources go into `near`. Returns how much of each array is filled.
    """
    positions, arms, kinds, strengths = expansion
    length = 2
    near_count = 0
    cutoff = _TRUNCATION * radius
    series[:] = 0
    for j in range(len(positions)):
        offset = closest = centre - positions[j]
        if kinds[j] == STEP:  # it is singular all along its arm
            closest -= min(max((offset * reciprocal(arms[j])).real, 0.0), 1.0) * arms[j]
        if closest.real**2 + closest.imag**2 < (_SEPARATION * radius) ** 2:
            near[near_count] = j
            near_count += 1
            continue
        series[0] += strengths[j] * source_potential(offset, arms[j], kinds[j])
        ratio = radius * reciprocal(offset)
        if kinds[j] == DIPOLE:
            power = -strengths[j] * arms[j] * reciprocal(offset) * ratio
            k = 1
            while k < _MAX_ORDER and power.real**2 + power.imag**2 > cutoff**2:
                series[k] += power
                power = -power * ratio
                k += 1
        elif kinds[j] == CHARGE:
            k = _add_log_series(series, ratio, complex(strengths[j]), cutoff)
        else:
            k = _add_log_series(series, ratio, -1j * strengths[j], cutoff)
            far_ratio = radius * reciprocal(offset - arms[j])
            k = max(k, _add_log_series(series, far_ratio, 1j * strengths[j], cutoff))
        length = max(length, k)
    return length, near_count


@kernel
def evaluate_grid(
    corner: complex,
    spacing: float,
    expansion: ExpansionArrays,
    is_gradient: bool,
    values: np.ndarray,
) -> None:
    """Fill `values` with the sum of the sources, or with the magnitude of its gradient.

    Node [j, i] is at corner + spacing × (i + j √−1).
    """
    positions, arms, kinds, strengths = expansion
    ny, nx = values.shape
    radius = spacing * _TILE * 0.5**0.5
    series = np.zeros(_MAX_ORDER, np.complex128)
    near = np.zeros(len(positions), np.intp)
    # The nodes of a tile are at w = u + i v, where v takes the same values as u.
    u = (np.arange(_TILE) - (_TILE - 1) / 2) * (spacing / radius)
    real, imaginary = np.zeros(_TILE), np.zeros(_TILE)
    for j0 in range(0, ny, _TILE):
        for i0 in range(0, nx, _TILE):
            centre = corner + spacing * complex(i0 + (_TILE - 1) / 2, j0 + (_TILE - 1) / 2)
            length, near_count = _form_local_expansion(series, near, centre, radius, expansion)
            if is_gradient:
                for k in range(1, length):
                    series[k - 1] = series[k] * (k / radius)
                length -= 1
            for j in range(j0, min(j0 + _TILE, ny)):
                # Horner's rule over a whole row, in real arithmetic so that it is vectorised.
                v = u[j - j0]
                real[:], imaginary[:] = 0.0, 0.0
                for k in range(length - 1, -1, -1):
                    a, b = series[k].real, series[k].imag
                    for i in range(_TILE):
                        x, y = real[i], imaginary[i]
                        real[i], imaginary[i] = x * u[i] - y * v + a, x * v + y * u[i] + b
                for i in range(i0, min(i0 + _TILE, nx)):
                    total = complex(real[i - i0], imaginary[i - i0])
                    for m in range(near_count):
                        n = int(near[m])
                        offset = corner + spacing * complex(i, j) - positions[n]
                        if is_gradient:
                            total += strengths[n] * source_derivative(offset, arms[n], kinds[n])
                        else:
                            total += strengths[n] * source_potential(offset, arms[n], kinds[n])
                    values[j, i] = (
                        np.sqrt(total.real**2 + total.imag**2) if is_gradient else total.real
                    )
