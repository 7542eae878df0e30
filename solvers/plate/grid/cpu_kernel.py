"""The time loop in Numba. It mirrors shaders/plate/grid/step.wgsl; setup.py has the equations."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

from .operator import MIRROR, REGULAR, STILL

LANES = 8
CHECK_EVERY = 32
STRETCH = 1024

# No fast-math beyond fused multiply-add: reordering sums would undo the difference form.
_compiled = njit(cache=True, nogil=True, fastmath={"contract"}, error_model="numpy")


@intrinsic
def _row_sum(context: Any, state: Any, runs: Any, row: Any, centre: Any) -> Any:
    """Σ weights × (state − centre) over one row's runs.

    Written as LLVM vectors, because Numba leaves so short a loop scalar and much slower.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def data(kind: Any, array: Any) -> Any:
            return context.make_array(kind)(context, builder, array).data

        def lanes(pointer: Any) -> Any:
            return builder.load(builder.bitcast(pointer, vector.as_pointer()), align=4)

        def shuffled(value: Any, order: list[int]) -> Any:
            return builder.shuffle_vector(value, value, ir.VectorType(ir.IntType(32), LANES)(order))

        def index(pointer: Any, at: Any) -> Any:
            return builder.sext(builder.load(builder.gep(pointer, [at])), cgutils.intp_t)

        vector, one = ir.VectorType(ir.FloatType(), LANES), cgutils.intp_t(1)
        zero = vector([0.0] * LANES)
        values, row = data(signature.args[0], arguments[0]), arguments[2]
        bounds, starts, weights = map(
            data, signature.args[1], cgutils.unpack_tuple(builder, arguments[1])
        )
        centre = shuffled(
            builder.insert_element(zero, arguments[3], ir.IntType(32)(0)), [0] * LANES
        )
        total = cgutils.alloca_once_value(builder, zero)
        first, last = index(bounds, row), index(bounds, builder.add(row, one))
        with cgutils.for_range_slice(builder, first, last, one) as (run, _):
            change = builder.fsub(lanes(builder.gep(values, [index(starts, run)])), centre)
            weight = lanes(builder.gep(weights, [builder.mul(run, cgutils.intp_t(LANES))]))
            term = builder.fmul(weight, change)
            builder.store(builder.fadd(builder.load(total), term, flags=("reassoc", "nsz")), total)
        result = builder.load(total)
        for distance in (4, 2, 1):
            result = builder.fadd(result, shuffled(result, [n ^ distance for n in range(LANES)]))
        return builder.extract_element(result, ir.IntType(32)(0))

    return types.float32(state, runs, types.intp, types.float32), emit


row_sum: Any = _row_sum


@_compiled
def _laplacian(u: np.ndarray, n: int, nx: int, aspect: float) -> float:
    """At index n + nx. Unsigned indices need no test for negative ones, so loops vectorise."""
    c = u[np.uintp(n + nx)]
    across = (u[np.uintp(n + nx - 1)] - c) + (u[np.uintp(n + nx + 1)] - c)
    return across + aspect * ((u[np.uintp(n)] - c) + (u[np.uintp(n + 2 * nx)] - c))


@_compiled
def _bend(
    w: np.ndarray, d: np.ndarray, grid: tuple, factors: np.ndarray, low: int, span: tuple
) -> None:
    """The moments of a span of the nodes from `low` on."""
    nx, kinds, moments = grid[0], grid[3], grid[5]
    aspect, bending, viscosity, pull = factors[0], factors[1], factors[2], factors[3]
    for n in range(span[0], span[1]):
        at = np.uintp(low + n)
        bent = bending * _laplacian(w, low + n - nx, nx, aspect)
        moment = viscosity * d[at] + pull * w[at] - (bent + bent if kinds[at] == MIRROR else bent)
        moments[np.uintp(n)] = np.float32(0) if kinds[at] == STILL else moment


@_compiled
def _move(
    w: np.ndarray, d: np.ndarray, grid: tuple, factors: np.ndarray, span: tuple, has_rest: bool
) -> None:
    nx, kinds, moments, rest = grid[0], grid[3], grid[5], grid[6]
    aspect, friction = factors[0], factors[4]
    for n in range(span[1] - span[0]):
        at = np.uintp(span[0] + n)
        spread = _laplacian(moments, n, nx, aspect)
        change = spread if kinds[at] == REGULAR else np.float32(0)
        if has_rest:
            change += rest[at]
        step = d[at] + (change - friction * (d[at] + d[at] + change))
        d[at] = step
        w[at] += step


@_compiled
def _sweep(w: np.ndarray, d: np.ndarray, grid: tuple, factors: np.ndarray, has_rest: bool) -> None:
    """One step of the stencil, a stretch of nodes at a time so that its moments stay in the first
    cache. They are taken a row ahead of the nodes that move, and so from the old w."""
    nx, first, last, moments = grid[0], grid[1], grid[2], grid[5]
    for start in range(first, last, STRETCH):
        count = min(STRETCH, last - start)
        _bend(w, d, grid, factors, start - nx, (2 * nx * (start > first), count + 2 * nx))
        _move(w, d, grid, factors, (start, start + count), has_rest)
        for n in range(2 * nx):
            moments[np.uintp(n)] = moments[np.uintp(count + n)]


@_compiled
def _push(
    change: np.ndarray, moves: np.ndarray, nx: int, load: Any, values: np.ndarray, force: float
) -> None:
    left, bottom, width, height = load.box
    a, b, c = load.plane
    if a != 0 or b != 0 or c != 0:
        for j in range(len(moves) // nx):
            for i in range(nx):
                change[j * nx + i] += moves[j * nx + i] * force * (a + b * i + c * j)
    for j in range(height):
        for i in range(width):
            change[(bottom + j) * nx + left + i] += force * values[load.first + j * width + i]


@_compiled
def _blown(d: np.ndarray, ceiling: float) -> bool:
    sane = 0
    for n in range(len(d)):
        sane += abs(d[n]) <= ceiling  # false for NaN too
    return sane < len(d)


@_compiled
def advance(
    state: np.ndarray,
    grid: tuple,
    coefficients: np.ndarray,
    band: tuple,
    loads: tuple,
    recorder: tuple,
    start: int,
    stop: int,
) -> int:
    """Take steps `start` to `stop`. Returns the step by which it blew up, or −1."""
    nx, moves, rest = grid[0], grid[4], grid[6]
    band_nodes, band_stiffness, band_loss, band_sums = band
    table, values, forces = loads
    stride, record_runs, records, peaks = recorder
    size, ceiling = len(rest), coefficients[-1]
    w, d = state[:size], state[size : 2 * size]
    for step in range(start, stop):
        for row in range(len(band_nodes)):
            node = band_nodes[row]
            elastic = row_sum(w, band_stiffness, row, w[node]) + band_sums[row] * w[node]
            rest[node] = elastic + row_sum(d, band_loss, row, np.float32(0))
        is_pushed = False
        for n in range(len(table)):
            force = forces[step - start, n]
            if force != 0:
                _push(rest, moves, nx, table[n], values, force)
                is_pushed = True
        _sweep(w, d, grid, coefficients, is_pushed or len(band_nodes) > 0)
        if is_pushed:
            rest[:] = 0

        done = step + 1
        if done % stride == 0:
            for row in range(records.shape[1]):
                value = row_sum(state, record_runs, row, np.float32(0))
                records[done // stride - start // stride - 1, row] = value
            for n in range(len(peaks)):
                peaks[n] = max(peaks[n], abs(w[n]))
        if (done % CHECK_EVERY == 0 or done == stop) and _blown(d, ceiling):
            return done
    return -1
