"""The time loop in Numba. It mirrors shaders/plate/shell/step.wgsl; model.py has the equations.

The radial index runs fastest, and is padded to whole lanes.
"""

# pyright: reportCallIssue=false, reportArgumentType=false

from typing import Any

import numpy as np

from ...numerics.simd import (
    NO_DENORMALS,
    WIDTH,
    compiled,
    entry,
    every,
    float_mode,
    fused,
    inlined,
    item,
    load,
    store,
    total,
)

Array = np.ndarray
_F = np.float32


@inlined
def _store_four(out: Array, first: int, apart: int, values: Any) -> None:
    store(out, first, values[0])
    store(out, first + apart, values[1])
    store(out, first + 2 * apart, values[2])
    store(out, first + 3 * apart, values[3])


@compiled
def product(M: Array, X: Array, out: Array) -> None:
    """out = M X. The rows of M come in fours, and those of X and `out` are contiguous."""
    (inner, width), pitch, zero = X.shape, M.strides[0] // 4, every(0)
    for j in range(0, len(M), 4):
        for lane in range(0, width - WIDTH, 2 * WIDTH):
            a = b = c = d = e = f = g = h = zero
            for i in range(inner):
                x, y = load(X, i * width + lane), load(X, i * width + lane + WIDTH)
                at = j * pitch + i
                m0, m1 = every(item(M, at)), every(item(M, at + pitch))
                a, b, c, d = fused(m0, x, a), fused(m0, y, b), fused(m1, x, c), fused(m1, y, d)
                m0, m1 = every(item(M, at + 2 * pitch)), every(item(M, at + 3 * pitch))
                e, f, g, h = fused(m0, x, e), fused(m0, y, f), fused(m1, x, g), fused(m1, y, h)
            _store_four(out, j * width + lane, width, (a, c, e, g))
            _store_four(out, j * width + lane + WIDTH, width, (b, d, f, h))
        if width % (2 * WIDTH):
            a = b = c = d = zero
            for i in range(inner):
                x, at = load(X, (i + 1) * width - WIDTH), j * pitch + i
                m0, m1 = every(item(M, at)), every(item(M, at + pitch))
                m2, m3 = every(item(M, at + 2 * pitch)), every(item(M, at + 3 * pitch))
                a, b, c, d = fused(m0, x, a), fused(m1, x, b), fused(m2, x, c), fused(m3, x, d)
            _store_four(out, (j + 1) * width - WIDTH, width, (a, b, c, d))


@compiled
def transform(M: Array, X: Array, out: Array) -> None:
    for each in range(len(M)):
        product(M[each], X[each], out[each])


@inlined
def _row(spectra: Array, kind: int, m: int) -> int:
    _, _, halves, width = spectra.shape
    return ((2 * kind + (m & 1)) * halves + (m >> 1)) * width


@compiled
def expand(pages: Array, starts: Array, q: Array, spectra: Array) -> None:
    """A, B and C of each m, from its modes."""
    count, _, width = pages.shape
    for m in range(len(starts) - 1):
        for kind in range(len(q) // count):
            for lane in range(0, width, WIDTH):
                A = B = C = every(0)
                for n in range(starts[m], starts[m + 1]):
                    x, at = every(item(q, kind * count + n)), 3 * n * width + lane
                    A, B = fused(x, load(pages, at), A), fused(x, load(pages, at + width), B)
                    C = fused(x, load(pages, at + 2 * width), C)
                store(spectra, _row(spectra, kind, m) + lane, A)
                store(spectra, _row(spectra, kind, m) + spectra[0].size + lane, B)
                store(spectra, _row(spectra, kind, m) + 2 * spectra[0].size + lane, C)


@compiled
def airy(G: Array, spectra: Array) -> None:
    """F̂ in the second field, from K̂ in the first."""
    orders, radii, width = G.shape
    for m in range(orders):
        for kind in range(spectra.shape[1] // 2):
            for lane in range(0, width, WIDTH):
                a = b = c = d = every(0)
                for r in range(0, radii, 4):
                    at, k = (m * radii + r) * width + lane, _row(spectra, kind, m) + r
                    a = fused(every(item(spectra, k)), load(G, at), a)
                    b = fused(every(item(spectra, k + 1)), load(G, at + width), b)
                    c = fused(every(item(spectra, k + 2)), load(G, at + 2 * width), c)
                    d = fused(every(item(spectra, k + 3)), load(G, at + 3 * width), d)
                F = fused(every(1), fused(every(1), a, b), fused(every(1), c, d))
                store(spectra, _row(spectra, kind, m) + spectra[0].size + lane, F)


@compiled
def gather(pages: Array, starts: Array, spectra: Array, f: Array) -> None:
    """The force on each mode: the triple page."""
    count, _, width = pages.shape
    for m in range(len(starts) - 1):
        for kind in range(len(f) // count):
            row, apart = _row(spectra, kind, m), spectra[0].size
            for n in range(starts[m], starts[m + 1]):
                A = B = C = every(0)
                for lane in range(0, width, WIDTH):
                    at, k = 3 * n * width + lane, row + lane
                    A = fused(load(pages, at), load(spectra, k), A)
                    B = fused(load(pages, at + width), load(spectra, k + apart), B)
                    C = fused(load(pages, at + 2 * width), load(spectra, k + 2 * apart), C)
                f[np.uintp(kind * count + n)] = total(fused(every(1), fused(every(1), A, B), C))


@inlined
def _mixed(a: Any, b: Any) -> tuple[Any, Any]:
    return fused(every(1), b, a), fused(every(-1), b, a)


@inlined
def _hadamard(x: Any) -> Any:
    (a, b), (c, d) = _mixed(x[0], x[1]), _mixed(x[2], x[3])
    (a, c), (b, d) = _mixed(a, c), _mixed(b, d)
    return a, b, c, d


@inlined
def _points(field: Array, i: int, apart: int) -> Any:
    a, b, c, d = load(field, i), load(field, i + apart), every(0), every(0)
    if len(field) == 4:
        c, d = load(field, i + 2 * apart), load(field, i + 3 * apart)
    return _hadamard((a, b, c, d))


@inlined
def _fold(field: Array, i: int, apart: int, points: Any) -> None:
    a, b, c, d = _hadamard(points)
    store(field, i, a)
    store(field, i + apart, b)
    if len(field) == 4:
        store(field, i + 2 * apart, c)
        store(field, i + 3 * apart, d)


@inlined
def _times(x: Any, y: Any, z: Any) -> Any:
    """x y + z, at four points."""
    return (
        fused(x[0], y[0], z[0]), fused(x[1], y[1], z[1]),
        fused(x[2], y[2], z[2]), fused(x[3], y[3], z[3]),
    )  # fmt: skip


@inlined
def _all(value: float) -> Any:
    return every(value), every(value), every(value), every(value)


@compiled
def _source(grid: Array, curvature: float, gain: float) -> None:
    """K in the fourth field. `gain` is 1, or 0 for a linear run."""
    a, b, c, k, apart, zero = grid[0], grid[1], grid[2], grid[3], grid[0, 0].size, _all(_F(0))
    for i in range(0, apart, WIDTH):
        A, B, C = _points(a, i, apart), _points(b, i, apart), _points(c, i, apart)
        linear = _times(_all(curvature), _times(_all(_F(1)), A, B), zero)
        squares = _times(A, B, _times(_times(_all(_F(-1)), C, zero), C, zero))
        _fold(k, i, apart, _times(_all(gain), squares, linear))


@compiled
def _loads(grid: Array, curvature: float, gain: float) -> None:
    """What works on A, B and C, in their places, from F in the fourth field."""
    a, b, c, f, apart, zero = grid[0], grid[1], grid[2], grid[3], grid[0, 0].size, _all(_F(0))
    for i in range(0, apart, WIDTH):
        A, B, F = _points(a, i, apart), _points(b, i, apart), _points(f, i, apart)
        _fold(a, i, apart, _times(F, _times(_all(gain), B, _all(curvature)), zero))
        _fold(b, i, apart, _times(F, _times(_all(gain), A, _all(curvature)), zero))
        _fold(c, i, apart, _times(F, _times(_all(_F(-2 * gain)), _points(c, i, apart), zero), zero))


@compiled
def _give_back(dome: Array, starts: Array, q: Array, f: Array) -> None:
    """f += Λ q. `dome` is by m, column and row; `f` has lanes to spare."""
    _, depth, width = dome.shape
    for m in range(len(starts) - 1):
        for first in range(starts[m], len(q), starts[-1]):
            for lane in range(0, starts[m + 1] - starts[m], WIDTH):
                sums = load(f, first + lane)
                for p in range(starts[m + 1] - starts[m]):
                    column = load(dome, (m * depth + p) * width + lane)
                    sums = fused(every(item(q, first + p)), column, sums)
                store(f, first + lane, sums)


@compiled
def _update(state: Array, coefficients: Array, f: Array, push: Array) -> None:
    """It leaves the change in v in `f`."""
    q, v, moved, given, effort = state[0], state[1], state[2], state[3], state[4]
    a, b, c = coefficients[0], coefficients[1], coefficients[2]
    for n in range(len(q)):
        outer = push[n] - b[n] * v[n]
        f[n] = c[n] * f[n] - a[n] * q[n] + outer
        new = v[n] + f[n]
        way = (new + v[n]) / (c[n] + c[n])
        given[n] += outer * way
        effort[n] += abs(push[n] * way)
        v[n] = new
        q[n] += new
        moved[n] += new


@compiled
def _keep(moment: Array, state: Array, source: Array, radii: int) -> None:
    slots, rows = state.shape[1], source.reshape(-1, source.shape[2])
    for n in range(slots):
        moment[n], moment[slots + n], state[2, n] = state[0, n], state[2, n], 0
    for n in range(len(rows)):  # each row's padding is overwritten by the next
        for lane in range(0, radii, WIDTH):
            store(moment, 3 * slots + n * radii + lane, load(rows, n * rows.shape[1] + lane))


@entry
def advance(
    tables: tuple, shape: tuple, state: Array, scheme: tuple, pushes: tuple, moments: Array
) -> None:
    pages, starts, G, dome, out, back, spectra, grid, f, none = tables
    (curvature, gain), (coefficients, splits), (first, pushed) = shape, scheme, pushes
    mode = float_mode(-1, NO_DENORMALS)
    for step in range(len(moments) * splits):
        expand(pages, starts, state[0], spectra)
        for field in range(3):
            transform(out[field // 2], spectra[field], grid[field])
        _source(grid, curvature, gain)
        transform(back[0], grid[3], spectra[0])
        if step % splits == 0:
            _keep(moments[step // splits], state, spectra[0], G.shape[1])
        airy(G, spectra)
        transform(out[0], spectra[1], grid[3])
        _loads(grid, curvature, gain)
        for field in range(3):
            transform(back[field // 2], grid[field], spectra[field])
        gather(pages, starts, spectra, f[: len(none)])
        if curvature:
            _give_back(dome, starts, state[0], f)
        is_pushed = 0 <= step - first < len(pushed)
        _update(state, coefficients, f, pushed[step - first] if is_pushed else none)
        if step % splits == 0:
            changes, widened = moments[step // splits, 2 * len(none) :], coefficients[3]
            for n in range(len(none)):
                changes[n] = widened[n] * f[n]
    float_mode(0, mode)


@entry
def read(moments: Array, matrix: Array, out: Array) -> None:
    mode = float_mode(-1, NO_DENORMALS)
    product(moments, matrix, out)
    float_mode(0, mode)
