"""The time loop in Numba. It mirrors shaders/waves/step.wgsl.

operator.py and layer.py have the equations. A sweep goes up the grid a row at a time, and keeps
only the rows of u and of the flux that the next one needs, so each array passes through the cache
once. Every loop over a row is a small function of its own, which is what lets LLVM vectorise it.
"""

from typing import Any

import numpy as np
from numba import njit

SCRATCH_ROWS = 12
# Smaller values are set to zero: the denormal numbers ahead of a wave would be very slow.
_TINY = np.float32(1e-22)
_ZERO, _ONE, _TWO, _FOUR, _TWELFTH = np.array([0, 1, 2, 4, 1 / 12], np.float32)
_QUIETEST = np.float32(1e-15)

# Without its runtime, Numba counts no references for each slice, which would double the time.
_OPTIONS: Any = {"fastmath": {"contract"}, "error_model": "numpy", "_nrt": False}
_compiled = njit(**_OPTIONS | {"no_cpython_wrapper": True, "no_cfunc_wrapper": True})


@_compiled
def _second(before: Any, here: Any, after: Any, behind: Any, ahead: Any, second: Any) -> None:
    for i in range(len(second)):
        second[i] = ahead[i] * (after[i] - here[i]) - behind[i] * (here[i] - before[i])


@_compiled
def _corrected(p: Any, x: Any, y: Any, own: Any, gain: Any, bend: Any, aspect: Any, u: Any) -> None:
    for i in range(len(u)):
        foreseen = gain[i] * _TWELFTH * (x[i] + aspect * y[i])
        u[i] = p[i] + ((foreseen if bend[i] > 0 else _ZERO) - bend[i] * own[i])


@_compiled
def _flux(before: Any, after: Any, links: Any, flux: Any) -> None:
    for i in range(len(flux)):
        flux[i] = links[i] * (after[i] - before[i])


@_compiled
def _stretch(
    before: Any, after: Any, links: Any, along: Any, other: Any, memory: Any, flux: Any
) -> None:
    for i in range(len(flux)):
        extra = ((other[i] - along[i]) * (after[i] - before[i]) + memory[i]) / (_ONE + along[i])
        kept = _TWO * extra - memory[i]
        memory[i] = kept if abs(kept) > _TINY else _ZERO
        flux[i] += links[i] * extra


@_compiled
def _rest(across: Any, down: Any, up: Any, gain: Any, aspect: Any, rest: Any) -> None:
    for i in range(len(rest) - 1):
        rest[i] = gain[i] * ((across[i + 1] - across[i]) + aspect * (up[i] - down[i]))


@_compiled
def _damp(p: Any, d: Any, alpha: Any, b: Any, friction: Any, rest: Any) -> None:
    for i in range(len(rest)):
        a = alpha[i]
        held = _TWO * (a + b + friction[i]) * d[i] + _FOUR * a * b * p[i]
        rest[i] = (rest[i] - held) / ((_ONE + a) * (_ONE + b) + friction[i])


@_compiled
def _move(p: Any, d: Any, rest: Any) -> None:
    for i in range(len(rest)):
        rise = d[i] + rest[i]
        rise = rise if abs(rise) > _TINY else _ZERO
        d[i] = rise
        p[i] += rise


@_compiled
def _average(p: Any, mean: Any, forgetting: Any) -> None:
    for i in range(len(p)):
        size = abs(p[i]) + _QUIETEST
        mean[i] += forgetting * (size * size - mean[i])


@_compiled
def _copy(source: Any, target: Any) -> None:
    for i in range(len(target)):
        target[i] = source[i]


@_compiled
def _fill(target: Any, value: Any) -> None:
    for i in range(len(target)):
        target[i] = value


@_compiled
def _scale(source: Any, factor: Any, target: Any) -> None:
    for i in range(len(target)):
        target[i] = factor * source[i]


@_compiled
def _find_u(p: Any, grid: Any, j: int, x: Any, y: Any, ux: Any, uy: Any) -> None:
    order, aspect, links, gain, bend = grid
    if order == 2:
        _copy(p[j], ux)
        return _copy(p[j], uy)
    _second(p[j], p[j][1:], p[j][2:], links[0, j][1:], links[0, j][2:], x[1:-1])
    _second(p[j - 1], p[j], p[j + 1], links[1, j], links[1, j + 1], y)
    _corrected(p[j], x, y, x, gain[j], bend[j], aspect, ux)
    _corrected(p[j], x, y, y, gain[j], bend[j], aspect, uy)


@_compiled
def _sweep(state: Any, grid: Any, losses: Any, loads: Any, pushes: Any, scratch: Any) -> None:
    """`first` and `last` bound the columns that lie in no layer."""
    _, aspect, links, gain, _ = grid
    along_x, along_y, first, last, friction, rubs, forgetting = losses
    (alpha, alpha_links, matched_x), (beta, beta_links, matched_y) = along_x, along_y
    load_starts, load_columns, load_channels, load_weights = loads
    p, d, mean, memory_x, memory_y = state[0], state[1], state[2], state[3], state[4]
    x, y, across, rest, level = scratch[6], scratch[7], scratch[8], scratch[9], scratch[10]
    other, (ny, nx) = scratch[11], p.shape
    sides, whole = ((0, first), (last, nx)), ((0, nx), (nx, nx))
    _fill(scratch[3], _ZERO)  # the first two rows are still
    for j in range(1, ny - 2):
        now, ahead = j & 1, 1 - (j & 1)
        ux, uy, next_uy, down, up = (
            scratch[now], scratch[2 + now], scratch[2 + ahead], scratch[4 + now], scratch[4 + ahead]
        )  # fmt: skip
        _find_u(p, grid, j + 1, x, y, scratch[ahead], next_uy)  # from rows not yet moved
        _flux(uy, next_uy, links[1, j + 1], up)
        for a, b in whole if beta_links[j + 1] > 0 else sides:
            _fill(level[a:b], beta_links[j + 1])
            middle = min(max(a, nx // 2), b)
            _scale(alpha[a:], matched_y[0, j + 1], other[a:middle])
            _scale(alpha[middle:], matched_y[1, j + 1], other[middle:b])
            _stretch(
                uy[a:], next_uy[a:], links[1, j + 1][a:], level[a:], other[a:],
                memory_y[j + 1][a:], up[a:b],
            )  # fmt: skip
        if j == 1:
            continue
        _flux(ux, ux[1:], links[0, j][1:], across[1:])
        for start, b in whole if beta[j] > 0 else sides:
            a = max(start, 1)
            _scale(matched_x[int(2 * j >= ny)][a:], beta[j], level[a:b])
            _stretch(
                ux[a - 1 :], ux[a:], links[0, j][a:], alpha_links[a:], level[a:],
                memory_x[j][a:], across[a:b],
            )  # fmt: skip
        _rest(across, down, up, gain[j], aspect, rest)
        for n in range(load_starts[j], load_starts[j + 1]):
            rest[load_columns[n]] += load_weights[n] * pushes[load_channels[n]]
        own = friction[min(j, len(friction) - 1)]
        for a, b in whole if rubs[j] or beta[j] > 0 else sides:
            _damp(p[j][a:], d[j][a:], alpha[a:], beta[j], own[a:], rest[a:b])
        _move(p[j], d[j], rest)
        if forgetting > 0:
            _average(p[j], mean[j], forgetting)


@njit(cache=True, nogil=True, **_OPTIONS)
def advance(
    state: Any, grid: Any, losses: Any, loads: Any, pushes: Any, probes: Any, readings: Any,
    scratch: Any,
) -> None:  # fmt: skip
    starts, rows, columns, weights = probes
    for step in range(len(pushes)):
        _sweep(state, grid, losses, loads, pushes[step], scratch)
        for probe in range(readings.shape[1]):
            for n in range(starts[probe], starts[probe + 1]):
                readings[step, probe] += weights[n] * state[0, rows[n], columns[n]]
