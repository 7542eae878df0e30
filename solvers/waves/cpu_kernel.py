"""The time loop in Numba. It mirrors shaders/waves/step.wgsl.

operator.py and layer.py have the equations. A sweep goes up the grid a row at a time, a vector of
nodes at a time. It finds u for the row above, and keeps only what the next row needs, so the state
passes through the cache once.
"""

# pyright: reportCallIssue=false, reportArgumentType=false, reportOperatorIssue=false

from typing import Any

from ..numerics.simd import (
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
)

# Where each coefficient starts in the record of a vector of nodes.
LEFT, RIGHT, BELOW, GAIN, BEND, FORESIGHT, FRICTION, RECORD = range(0, 8 * WIDTH, WIDTH)
# The rows of `columns`: α at the nodes, its low and high halves, α at the links, and which of those
# are matched in the low and the high layer.
_ALPHA, _LOW, _HIGH, _LINKS, _MATCHED = range(5)
# The rows of `scratch`. Two rows of ux take turns.
_UY, _FLUX, _PUSH, _UX, SCRATCH_ROWS = 0, 1, 2, 3, 5


@inlined
def _find_u(p: Any, at: int, nx: int, table: Any, own: int, above: int, aspect: Any) -> Any:
    c = load(p, at)
    x = load(table, own + RIGHT) * (load(p, at + 1) - c)
    x = x - load(table, own + LEFT) * (c - load(p, at - 1))
    y = load(table, above + BELOW) * (load(p, at + nx) - c)
    y = y - load(table, own + BELOW) * (c - load(p, at - nx))
    foreseen, bend = load(table, own + FORESIGHT) * (x + aspect * y), load(table, own + BEND)
    return c + (foreseen - bend * x), c + (foreseen - bend * y)


@inlined
def _stretched(rise: Any, along: Any, other: Any, memory: Any) -> Any:
    """The rise with what the layer adds to it, and the next memory."""
    extra = ((other - along) * rise + memory) / (every(1) + along)
    return rise + extra, extra + extra - memory


@inlined
def _stretched_x(rise: Any, i: int, at: int, columns: Any, row: Any, memory: Any) -> Any:
    nx = columns.shape[1]
    other = every(item(row, 0)) * load(columns, (_MATCHED + int(item(row, 4))) * nx + i)
    return _stretched(rise, load(columns, _LINKS * nx + i), other, load(memory, at))


@inlined
def _step_span(
    state: Any, grid: Any, scratch: Any, j: int, start: int, stop: int, is_lossy: bool
) -> None:
    """Row j moves, and u is found for the row above it."""
    table, records, columns, rows, _, aspect, _ = grid
    p, d, memory_x, memory_y, row = state[0], state[1], state[3], state[4], rows[j]
    nx, a, wide = p.shape[1], every(aspect), records.shape[1]
    ux, next_ux = (_UX + (j & 1)) * nx, (_UX + 1 - (j & 1)) * nx
    for n in range(start, stop):
        i, at = n * WIDTH, j * nx + n * WIDTH
        own, above = item(records, j * wide + n), item(records, (j + 1) * wide + n)
        x, y = _find_u(p, at + nx, nx, table, above, item(records, (j + 2) * wide + n), a)
        c, up = load(scratch, ux + i), y - load(scratch, _UY * nx + i)
        left, right = c - load(scratch, ux + i - 1), load(scratch, ux + i + 1) - c
        store(scratch, next_ux + i, x)
        store(scratch, _UY * nx + i, y)
        if is_lossy:
            low, high = load(columns, _LOW * nx + i), load(columns, _HIGH * nx + i)
            other = every(item(row, 2)) * low + every(item(row, 3)) * high
            up, kept = _stretched(up, every(item(row, 1)), other, load(memory_y, at + nx))
            store(memory_y, at + nx, kept)
            right = _stretched_x(right, i + 1, at + 1, columns, row, memory_x)[0]
            left, kept = _stretched_x(left, i, at, columns, row, memory_x)
            store(memory_x, at, kept)
        up = load(table, above + BELOW) * up
        across = load(table, own + RIGHT) * right - load(table, own + LEFT) * left
        rest = load(table, own + GAIN) * (across + a * (up - load(scratch, _FLUX * nx + i)))
        rest = rest + load(scratch, _PUSH * nx + i)
        store(scratch, _FLUX * nx + i, up)
        pressure, rise = load(p, at), load(d, at)
        if is_lossy:
            alpha, beta = load(columns, _ALPHA * nx + i), every(item(row, 0))
            friction, one = load(table, own + FRICTION), every(1)
            held = every(2) * (alpha + beta + friction) * rise + every(4) * alpha * beta * pressure
            rest = (rest - held) / ((one + alpha) * (one + beta) + friction)
        store(d, at, rise + rest)
        store(p, at, pressure + (rise + rest))


@compiled
def _sweep(state: Any, grid: Any, loads: Any, pushes: Any, scratch: Any) -> None:
    """The first and the last two rows are still. `plain` has each row's vectors with no loss."""
    plain, forgetting, (ny, nx) = grid[4], every(grid[6]), state[0].shape
    starts, columns, channels, weights = loads
    for i in range(0, scratch.size, WIDTH):
        store(scratch, i, every(0))
    for j in range(1, ny - 2):
        for n in range(starts[j], starts[j + 1]):
            scratch[_PUSH, columns[n]] += weights[n] * pushes[channels[n]]
        ends = 0, plain[j, 0], plain[j, 1], nx // WIDTH
        for part in range(3):
            _step_span(state, grid, scratch, j, ends[part], ends[part + 1], part != 1)
        for n in range(starts[j], starts[j + 1]):
            scratch[_PUSH, columns[n]] = 0
        for at in range(j * nx, (j + (grid[6] > 0)) * nx, WIDTH):
            pressure, mean = load(state[0], at), load(state[2], at)
            store(state[2], at, mean + forgetting * (pressure * pressure + every(1e-30) - mean))


@entry
def advance(
    state: Any, grid: Any, loads: Any, pushes: Any, probes: Any, readings: Any, scratch: Any
) -> None:
    owners, nodes, weights = probes
    mode = float_mode(-1, NO_DENORMALS)  # those ahead of a wave would be very slow
    for step in range(len(pushes)):
        _sweep(state, grid, loads, pushes[step], scratch)
        for n in range(len(nodes)):
            readings[step, owners[n]] += weights[n] * item(state, nodes[n])
    float_mode(0, mode)
