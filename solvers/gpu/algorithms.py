"""The kernels that take several dispatches. Their arguments are checked and in separate buffers."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache

from .array import Array
from .recording import TILE, Recording, tiles

_OPERATIONS = ("sum", "min", "max")  # as numbered in reduce.wgsl
_DIGIT_BITS = 4  # as in digits.wgsl
# As in selection.wgsl.
_ROUNDS = 4
_TARGETS = 8
_STATE_WORDS = _ROUNDS * _TARGETS * (256 + 2)


def reduce(call: Recording, operation: str, values: Array, out: Array, indexed: bool) -> None:
    """Reduce each span, then the spans' results."""
    variant = {
        "OPERATION": _OPERATIONS.index(operation),
        "FLOAT": values.dtype == "f32",
        "INDEXED": indexed,
    }
    spans, span = call.spans(values.length)
    if spans == 1:
        call.run("reduce", 1, [values, out], [values.length, span, False], **variant)
        return
    partials = call.scratch("partials", "u32", 2 * spans)
    call.run("reduce", spans, [values, partials], [values.length, span, False], **variant)
    call.run("reduce", 1, [partials, out], [spans, spans, True], **variant)


def scan(call: Recording, values: Array, out: Array, level: int = 0) -> None:
    offsets = _tile_offsets(call, values, level, are_flags=False)
    arrays = [values, offsets, out]
    call.run("scan", tiles(values.length), arrays, [values.length], FLOAT=values.dtype == "f32")


def compact(call: Recording, values: Array, flags: Array, out: Array, count: Array | None) -> None:
    arrays = [values, flags, _tile_offsets(call, flags, 0, are_flags=True), out, count]
    call.run("compact", max(1, tiles(values.length)), arrays, [values.length, out.length])


def _tile_offsets(call: Recording, values: Array, level: int, are_flags: bool) -> Array | None:
    """The sum of everything before each tile. A single tile needs none."""
    if values.length <= TILE:
        return None
    count = tiles(values.length)
    totals = call.scratch(f"totals {level}", values.dtype, count)
    offsets = call.scratch(f"offsets {level}", values.dtype, count)
    job = [values.length, are_flags]
    call.run("totals", count, [values, totals], job, FLOAT=values.dtype == "f32")
    scan(call, totals, offsets, level + 1)
    return offsets


def sort(call: Recording, keys: Array, payload: Array | None) -> None:
    """Radix sort from the lowest digit. An even number of passes ends where it began."""
    if keys.length < 2:
        return
    count, floats = tiles(keys.length), keys.dtype == "f32"
    counts = call.scratch("digit counts", "u32", count << _DIGIT_BITS)
    offsets = call.scratch("digit offsets", "u32", counts.length)
    source = [keys, payload]
    target = [
        call.scratch("keys", keys.dtype, keys.length),
        payload and call.scratch("payload", payload.dtype, keys.length),
    ]
    for shift in range(0, 32, _DIGIT_BITS):
        job = [keys.length, count, shift]
        call.run("sort_count", count, [source[0], counts], job, FLOAT_KEYS=floats)
        scan(call, counts, offsets)
        arrays = [*source, offsets, *target]
        call.run("sort_move", count, arrays, job, FLOAT_KEYS=floats, PAYLOAD=payload is not None)
        source, target = target, source


def percentiles(call: Recording, values: Array, percents: Sequence[float], out: Array) -> None:
    """Radix selection, of four percentiles at a time."""
    state = call.scratch("selection", "u32", _STATE_WORDS)
    spans, span = call.spans(values.length)
    for first in range(0, len(percents), _TARGETS // 2):
        batch = percents[first : first + _TARGETS // 2]
        shares = [word for percent in batch for word in _share(percent)]
        results = out[first : first + len(batch)]
        call.clear(state)
        for turn in range(_ROUNDS):
            job = [values.length, span, turn, 2 * len(batch)]
            call.run("select_count", spans, [values, state], job)
            call.run("select_narrow", len(batch), [state, results], [turn, 0, *shares])


@lru_cache(maxsize=64)
def _share(percent: float) -> tuple[int, int]:
    """percent / 100 in 64 binary places, low word first. 0.1 means a tenth, not the float."""
    share = min(int(Fraction(repr(percent)) * 2**64 / 100), 2**64 - 1)
    return share % 2**32, share >> 32
