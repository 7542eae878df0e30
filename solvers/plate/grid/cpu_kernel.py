"""The time loop in Numba. It mirrors shaders/plate/grid/step.wgsl; setup.py has the equations."""

# pyright: reportCallIssue=false, reportArgumentType=false, reportOperatorIssue=false

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ...numerics.simd import (
    NO_DENORMALS,
    WIDTH,
    broadcast,
    jit_function,
    jit_inline,
    jit_kernel,
    load,
    load_bytes,
    load_scalar,
    set_mxcsr,
    store,
)
from .segmented_rows import SegmentedRows
from .setup import PlateStepCoefficients

# The columns in one segment of a sparse row, which is one 256-bit vector of f32.
SEGMENT_WIDTH = 8
# The stencil sweeps this many nodes at a time, so that their moments stay in the L1 cache.
CHUNK_NODES = 2048
# The steps between two checks for a blow-up.
_CHECK_INTERVAL = 32


class StencilArrays(NamedTuple):
    """What the sweep of the regular stencil reads, and its work space."""

    #: The nodes in one row of the lattice.
    nx: int
    #: The range of nodes that holds all the unknowns, widened to whole vectors.
    first_node: int
    end_node: int
    #: The `MOMENT_GAIN` of each node, as a byte.
    moment_gains: np.ndarray
    #: A byte for each node: 1 if it takes the stencil, and otherwise 0.
    is_regular: np.ndarray
    #: An f32 for each node: 1 if it is an unknown, and otherwise 0.
    is_unknown: np.ndarray
    #: Work space for the moments of one chunk, and of a row of the lattice on each side.
    moments: np.ndarray
    #: Work space for the loads' part of the right-hand side. It is zero between steps.
    load_rhs: np.ndarray


class BandArrays(NamedTuple):
    """The band's nodes, their `BandRows`, and work space with a value for each."""

    nodes: np.ndarray
    over_w: SegmentedRows
    over_d: SegmentedRows
    row_sums: np.ndarray
    old_w: np.ndarray
    rhs: np.ndarray


class LoadArrays(NamedTuple):
    """The strikes that act during a call of `advance`."""

    #: A `LOAD_DTYPE` entry for each strike.
    table: np.ndarray
    footprint_values: np.ndarray
    #: In newtons from the call's first step on, shape (steps, strikes).
    forces: np.ndarray


class RecordArrays(NamedTuple):
    """What a call of `advance` records, and where it writes that."""

    steps_per_record: int
    rows: SegmentedRows
    #: The records from the call's first on, shape (records, rows).
    records: np.ndarray
    #: The largest |w| of each node so far. It is empty if the run is not watched.
    peaks: np.ndarray


@intrinsic
def _row_dot_intrinsic(context: Any, state: Any, rows: Any, row: Any, centre: Any) -> Any:
    """Return Σ weights × (state − centre) over one row of some `SegmentedRows`.

    It is written in LLVM vectors, because Numba leaves so short a loop scalar and much slower.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def data_pointer(array_type: Any, array: Any) -> Any:
            return context.make_array(array_type)(context, builder, array).data

        def load_vector(pointer: Any, offset: Any) -> Any:
            address = builder.bitcast(builder.gep(pointer, [offset]), vector.as_pointer())
            return builder.load(address, align=4)

        def load_index(pointer: Any, offset: Any) -> Any:
            return builder.sext(builder.load(builder.gep(pointer, [offset])), cgutils.intp_t)

        def shuffle(value: Any, order: list[int]) -> Any:
            return builder.shuffle_vector(value, value, ir.VectorType(int32, SEGMENT_WIDTH)(order))

        int32 = ir.IntType(32)
        vector = ir.VectorType(ir.FloatType(), SEGMENT_WIDTH)
        zero = vector([0.0] * SEGMENT_WIDTH)
        one = cgutils.intp_t(1)
        state, rows, row, centre = arguments
        values = data_pointer(signature.args[0], state)
        row_starts, first_columns, weights = map(
            data_pointer, signature.args[1], cgutils.unpack_tuple(builder, rows)
        )
        centres = shuffle(builder.insert_element(zero, centre, int32(0)), [0] * SEGMENT_WIDTH)

        total = cgutils.alloca_once_value(builder, zero)
        first = load_index(row_starts, row)
        end = load_index(row_starts, builder.add(row, one))
        with cgutils.for_range_slice(builder, first, end, one) as (segment, _):
            difference = builder.fsub(
                load_vector(values, load_index(first_columns, segment)), centres
            )
            weight = load_vector(weights, builder.mul(segment, cgutils.intp_t(SEGMENT_WIDTH)))
            term = builder.fmul(weight, difference)
            builder.store(builder.fadd(builder.load(total), term, flags=("reassoc", "nsz")), total)

        # A butterfly reduction adds the lanes together.
        result = builder.load(total)
        for distance in (4, 2, 1):
            partners = [lane ^ distance for lane in range(SEGMENT_WIDTH)]
            result = builder.fadd(result, shuffle(result, partners))
        return builder.extract_element(result, int32(0))

    return types.float32(state, rows, types.intp, types.float32), emit


# Compiled code calls it without `context`, which a type checker cannot know.
_row_dot: Any = _row_dot_intrinsic


@jit_inline
def _laplacian(u: np.ndarray, n: int, nx: int, aspect: Any) -> Any:
    """Return L u at one vector of nodes from `n` on. Differences come first, to limit rounding."""
    centre = load(u, n)
    along_x = (load(u, n - 1) - centre) + (load(u, n + 1) - centre)
    return along_x + aspect * ((load(u, n - nx) - centre) + (load(u, n + nx) - centre))


@jit_function
def _sweep_stencil(
    w: np.ndarray,
    d: np.ndarray,
    stencil: StencilArrays,
    coefficients: PlateStepCoefficients,
    is_loaded: bool,
) -> None:
    """Take one step of the regular stencil, in place and a chunk of nodes at a time.

    The moments are computed a row of the lattice ahead of the nodes that move, and so from the old
    w. The band's nodes get only their friction and their loads.
    """
    nx, first_node, end_node, moment_gains, is_regular, _, moments, load_rhs = stencil
    aspect = broadcast(coefficients.aspect)
    bending = broadcast(coefficients.bending)
    viscosity = broadcast(coefficients.viscosity)
    tension = broadcast(coefficients.tension)
    drag = broadcast(2 * coefficients.friction)
    rhs_gain = broadcast(1 - coefficients.friction)
    lookahead = -(-nx // WIDTH) * WIDTH
    chunk = len(moments) - 2 * lookahead
    for start in range(first_node, end_node, chunk):
        count = min(chunk, end_node - start)
        carried_over = 2 * lookahead if start > first_node else 0
        for n in range(carried_over, count + 2 * lookahead, WIDTH):
            node = start - lookahead + n
            elastic = bending * load_bytes(moment_gains, node) * _laplacian(w, node, nx, aspect)
            store(moments, n, viscosity * load(d, node) + tension * load(w, node) - elastic)
        for node in range(start, start + count, WIDTH):
            rhs = load_bytes(is_regular, node) * _laplacian(
                moments, node - start + lookahead, nx, aspect
            )
            if is_loaded:
                rhs = rhs + load(load_rhs, node)
            increment = load(d, node) + (rhs_gain * rhs - drag * load(d, node))
            store(d, node, increment)
            store(w, node, load(w, node) + increment)
        for n in range(0, 2 * lookahead, WIDTH):
            store(moments, n, load(moments, count + n))


@jit_function
def _add_load(
    rhs: np.ndarray, is_unknown: np.ndarray, nx: int, strike: Any, values: np.ndarray, force: float
) -> None:
    """Add one strike's force to `rhs`. `strike` is its `LOAD_DTYPE` entry."""
    left, bottom, width, height = strike.box
    a, b, c = strike.plane
    if a != 0 or b != 0 or c != 0:
        for j in range(len(is_unknown) // nx):
            for i in range(nx):
                rhs[j * nx + i] += is_unknown[j * nx + i] * force * (a + b * i + c * j)
    for j in range(height):
        for i in range(width):
            rhs[(bottom + j) * nx + left + i] += force * values[strike.first + j * width + i]


@jit_function
def _has_blown_up(d: np.ndarray, threshold: float) -> bool:
    """Return whether any increment is above the threshold, or is NaN."""
    bounded = 0
    for n in range(len(d)):
        bounded += np.int32(abs(load_scalar(d, n)) <= threshold)  # false for NaN too
    return bool(bounded < len(d))


@jit_function
def _evaluate_band(w: np.ndarray, d: np.ndarray, band: BandArrays) -> None:
    """Compute the band's right-hand side, and keep its w, before the sweep changes the state."""
    nodes, over_w, over_d, row_sums, old_w, rhs = band
    for row in range(len(nodes)):
        centre = load_scalar(w, nodes[row])
        old_w[row] = centre
        elastic = _row_dot(w, over_w, row, centre) + row_sums[row] * centre
        rhs[row] = elastic + _row_dot(d, over_d, row, np.float32(0))


@jit_function
def _update_band(w: np.ndarray, d: np.ndarray, band: BandArrays, rhs_gain: float) -> None:
    """Finish the step of the band's nodes, after the sweep."""
    nodes, old_w, rhs = band.nodes, band.old_w, band.rhs
    for row in range(len(nodes)):
        d[nodes[row]] += np.float32(rhs_gain) * rhs[row]
        w[nodes[row]] = old_w[row] + d[nodes[row]]


@jit_kernel
def advance(
    state: np.ndarray,
    stencil: StencilArrays,
    coefficients: PlateStepCoefficients,
    band: BandArrays,
    loads: LoadArrays,
    recording: RecordArrays,
    start: int,
    stop: int,
) -> int:
    """Take the steps from `start` to `stop` on the flat state [w, d], in place.

    Returns the step by which the run blew up, or −1 if it did not.
    """
    load_rhs = stencil.load_rhs
    table, footprint_values, forces = loads
    stride, record_rows, records, peaks = recording
    size = len(load_rhs)
    w, d = state[:size], state[size : 2 * size]
    previous_mode = set_mxcsr(-1, NO_DENORMALS)
    blow_up_step = -1
    for step in range(start, stop):
        _evaluate_band(w, d, band)
        is_loaded = False
        for n in range(len(table)):
            force = forces[step - start, n]
            if force != 0:
                _add_load(
                    load_rhs, stencil.is_unknown, stencil.nx, table[n], footprint_values, force
                )
                is_loaded = True
        _sweep_stencil(w, d, stencil, coefficients, is_loaded)
        _update_band(w, d, band, 1 - coefficients.friction)
        if is_loaded:
            for n in range(0, size, WIDTH):
                store(load_rhs, n, broadcast(0))

        done = step + 1
        if done % stride == 0:
            for row in range(records.shape[1]):
                value = _row_dot(state, record_rows, row, np.float32(0))
                records[done // stride - start // stride - 1, row] = value
            for n in range(len(peaks)):
                peaks[n] = max(peaks[n], abs(w[n]))
        is_check_due = done % _CHECK_INTERVAL == 0 or done == stop
        if is_check_due and _has_blown_up(d, coefficients.blow_up_threshold):
            blow_up_step = done
            break
    set_mxcsr(0, previous_mode)
    return blow_up_step
