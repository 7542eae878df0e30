"""The array kernels that take several dispatches: reduction, scan, compaction, sort and selection.

Each function adds its dispatches to a call. Its arrays have been validated, and no output shares a
buffer with another array.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache

from .array import Array
from .kernel_call import TILE_SIZE, KernelCall, count_tiles

# The reductions, as numbered in reduce.wgsl.
_OPERATIONS = ("sum", "min", "max")
# The bits of a key that one pass of the radix sort takes, as in digits.wgsl.
_DIGIT_BITS = 4
# The rounds of radix selection, one for each byte of a key, as in selection.wgsl.
_SELECTION_ROUNDS = 4
# The ranks that are selected at once, two for each percentile, as in selection.wgsl.
_SELECTION_TARGETS = 8
# The length of the selection's state: 256 counts, a prefix and a rank for each round and target.
_SELECTION_STATE_LENGTH = _SELECTION_ROUNDS * _SELECTION_TARGETS * (256 + 2)


def reduce(call: KernelCall, operation: str, values: Array, out: Array, indexed: bool) -> None:
    """Reduce each span of `values` by "sum", "min" or "max", and then the spans' results.

    With `indexed`, out[0] gets the index of the extreme rather than its value.
    """
    constants = {
        "OPERATION": _OPERATIONS.index(operation),
        "FLOAT": values.dtype == "f32",
        "INDEXED": indexed,
    }
    spans, span_length = call.split_into_spans(values.length)
    parameters = [values.length, span_length, False]  # the last is `reads_partials`
    if spans == 1:
        call.dispatch("reduce", 1, [values, out], parameters, **constants)
        return
    partials = call.scratch("partials", "u32", 2 * spans)
    call.dispatch("reduce", spans, [values, partials], parameters, **constants)
    call.dispatch("reduce", 1, [partials, out], [spans, spans, True], **constants)


def scan(call: KernelCall, values: Array, out: Array, depth: int = 0) -> None:
    """Write the exclusive prefix sum of `values`. Each `depth` of recursion has its own scratch."""
    arrays = [values, _tile_offsets(call, values, depth, are_flags=False), out]
    tiles = count_tiles(values.length)
    call.dispatch("scan", tiles, arrays, [values.length], FLOAT=values.dtype == "f32")


def compact(call: KernelCall, values: Array, flags: Array, out: Array, count: Array | None) -> None:
    """Write the values whose flag is not zero to `out`, and their number to `count`."""
    arrays = [values, flags, _tile_offsets(call, flags, 0, are_flags=True), out, count]
    tiles = max(1, count_tiles(values.length))  # an empty array has a count too
    call.dispatch("compact", tiles, arrays, [values.length, out.length])


def _tile_offsets(call: KernelCall, values: Array, depth: int, are_flags: bool) -> Array | None:
    """Return the sum of all the values before each tile, or None if there is only one tile.

    With `are_flags`, every value that is not zero counts as one.
    """
    if values.length <= TILE_SIZE:
        return None
    tiles = count_tiles(values.length)
    sums = call.scratch(f"tile sums {depth}", values.dtype, tiles)
    offsets = call.scratch(f"tile offsets {depth}", values.dtype, tiles)
    parameters = [values.length, are_flags]
    call.dispatch("tile_sums", tiles, [values, sums], parameters, FLOAT=values.dtype == "f32")
    scan(call, sums, offsets, depth + 1)
    return offsets


def sort(call: KernelCall, keys: Array, payload: Array | None) -> None:
    """Sort `keys` and `payload` in place, by a radix sort from the least significant digit.

    The passes go to and fro between the arrays and scratch. Their number is even, so the last one
    ends in the arrays.
    """
    if keys.length < 2:
        return
    tiles = count_tiles(keys.length)
    count_constants = {"FLOAT_KEYS": keys.dtype == "f32"}
    scatter_constants = count_constants | {"PAYLOAD": payload is not None}
    counts = call.scratch("digit counts", "u32", tiles << _DIGIT_BITS)
    offsets = call.scratch("digit offsets", "u32", counts.length)
    source = [keys, payload]
    target = [
        call.scratch("keys", keys.dtype, keys.length),
        None if payload is None else call.scratch("payload", payload.dtype, keys.length),
    ]
    for shift in range(0, 32, _DIGIT_BITS):
        parameters = [keys.length, tiles, shift]
        call.dispatch("sort_count", tiles, [source[0], counts], parameters, **count_constants)
        scan(call, counts, offsets)
        arrays = [*source, offsets, *target]
        call.dispatch("sort_scatter", tiles, arrays, parameters, **scatter_constants)
        source, target = target, source


def percentiles(call: KernelCall, values: Array, percents: Sequence[float], out: Array) -> None:
    """Write the percentiles of the finite values to `out`, by radix selection of four at a time."""
    state = call.scratch("selection", "u32", _SELECTION_STATE_LENGTH)
    spans, span_length = call.split_into_spans(values.length)
    batch_size = _SELECTION_TARGETS // 2
    for first in range(0, len(percents), batch_size):
        batch = percents[first : first + batch_size]
        quantiles = [word for percent in batch for word in _fixed_point_quantile(percent)]
        results = out[first : first + len(batch)]
        call.clear(state)
        for round_number in range(_SELECTION_ROUNDS):
            parameters = [values.length, span_length, round_number, 2 * len(batch)]
            call.dispatch("select_count", spans, [values, state], parameters)
            parameters = [round_number, 0, *quantiles]  # the 0 pads the quantiles to 16 bytes
            call.dispatch("select_narrow", len(batch), [state, results], parameters)


@lru_cache(maxsize=64)
def _fixed_point_quantile(percent: float) -> tuple[int, int]:
    """Return percent / 100 as a 64-bit binary fraction, in a low and a high word.

    The percentage is read as a decimal, so 0.1 is exactly a tenth and not the nearest float.
    """
    quantile = min(int(Fraction(repr(percent)) * 2**64 / 100), 2**64 - 1)
    return quantile % 2**32, quantile >> 32
