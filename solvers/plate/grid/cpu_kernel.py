"""The time loop in Numba. It mirrors shaders/plate/grid/step.wgsl; setup.py has the equations."""

# pyright: reportCallIssue=false, reportArgumentType=false, reportOperatorIssue=false

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ...numerics.simd import (
    NO_DENORMALS,
    WIDTH,
    compiled,
    entry,
    every,
    float_mode,
    inlined,
    item,
    load,
    store,
    widened,
)

LANES = 8
CHECK_EVERY = 32
STRETCH = 2048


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


@inlined
def _laplacian(u: np.ndarray, n: int, nx: int, aspect: Any) -> Any:
    c = load(u, n)
    across = (load(u, n - 1) - c) + (load(u, n + 1) - c)
    return across + aspect * ((load(u, n - nx) - c) + (load(u, n + nx) - c))


@compiled
def _sweep(w: np.ndarray, d: np.ndarray, grid: tuple, factors: np.ndarray, has_rest: bool) -> None:
    """One step of the stencil, a stretch of nodes at a time so that its moments stay in the first
    cache. They are taken `ahead` of the nodes that move, and so from the old w."""
    nx, first, last, gains, is_regular, _, moments, rest = grid
    aspect, bending, viscosity = every(factors[0]), every(factors[1]), every(factors[2])
    pull, drag, share = every(factors[3]), every(2 * factors[4]), every(1 - factors[4])
    ahead = -(-nx // WIDTH) * WIDTH
    stretch = len(moments) - 2 * ahead
    for start in range(first, last, stretch):
        count = min(stretch, last - start)
        for n in range(2 * ahead * (start > first), count + 2 * ahead, WIDTH):
            at = start - ahead + n
            bent = bending * widened(gains, at) * _laplacian(w, at, nx, aspect)
            store(moments, n, viscosity * load(d, at) + pull * load(w, at) - bent)
        for at in range(start, start + count, WIDTH):
            change = widened(is_regular, at) * _laplacian(moments, at - start + ahead, nx, aspect)
            if has_rest:
                change = change + load(rest, at)
            step = load(d, at) + (share * change - drag * load(d, at))
            store(d, at, step)
            store(w, at, load(w, at) + step)
        for n in range(0, 2 * ahead, WIDTH):
            store(moments, n, load(moments, count + n))


@compiled
def _push(
    change: np.ndarray, moves: np.ndarray, nx: int, blow: Any, values: np.ndarray, force: float
) -> None:
    left, bottom, width, height = blow.box
    a, b, c = blow.plane
    if a != 0 or b != 0 or c != 0:
        for j in range(len(moves) // nx):
            for i in range(nx):
                change[j * nx + i] += moves[j * nx + i] * force * (a + b * i + c * j)
    for j in range(height):
        for i in range(width):
            change[(bottom + j) * nx + left + i] += force * values[blow.first + j * width + i]


@compiled
def _blown(d: np.ndarray, ceiling: float) -> bool:
    sane = 0
    for n in range(len(d)):
        sane += np.int32(abs(item(d, n)) <= ceiling)  # false for NaN too
    return bool(sane < len(d))


@compiled
def _sum_band(w: np.ndarray, d: np.ndarray, band: tuple) -> None:
    nodes, stiffness, loss, sums, before, rests = band
    for row in range(len(nodes)):
        before[row] = own = item(w, nodes[row])
        elastic = row_sum(w, stiffness, row, own) + sums[row] * own
        rests[row] = elastic + row_sum(d, loss, row, np.float32(0))


@compiled
def _move_band(w: np.ndarray, d: np.ndarray, band: tuple, share: float) -> None:
    """The sweep has given these nodes only their friction and their loads."""
    nodes, before, rests = band[0], band[4], band[5]
    for row in range(len(nodes)):
        d[nodes[row]] += np.float32(share) * rests[row]
        w[nodes[row]] = before[row] + d[nodes[row]]


@entry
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
    nx, moves, rest = grid[0], grid[5], grid[7]
    table, values, forces = loads
    stride, record_runs, records, peaks = recorder
    size, ceiling = len(rest), coefficients[-1]
    w, d = state[:size], state[size : 2 * size]
    mode, blown = float_mode(-1, NO_DENORMALS), -1
    for step in range(start, stop):
        _sum_band(w, d, band)
        is_pushed = False
        for n in range(len(table)):
            force = forces[step - start, n]
            if force != 0:
                _push(rest, moves, nx, table[n], values, force)
                is_pushed = True
        _sweep(w, d, grid, coefficients, is_pushed)
        _move_band(w, d, band, 1 - coefficients[4])
        for n in range(0, size * is_pushed, WIDTH):
            store(rest, n, every(0))

        done = step + 1
        if done % stride == 0:
            for row in range(records.shape[1]):
                value = row_sum(state, record_runs, row, np.float32(0))
                records[done // stride - start // stride - 1, row] = value
            for n in range(len(peaks)):
                peaks[n] = max(peaks[n], abs(w[n]))
        if (done % CHECK_EVERY == 0 or done == stop) and _blown(d, ceiling):
            blown = done
            break
    float_mode(0, mode)
    return blown
