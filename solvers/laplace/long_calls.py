"""Which of a solve's calls are long enough to go through `Progress.call`, or to run in batches.

`Progress.call` starts a thread. A small problem is solved again on each move of a drag, so its
calls are made directly once their kernels have been compiled.
"""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from ..core.progress import Progress

# Kernel evaluations between checks for cancellation: about 50 ms of work.
_BATCH_COST = 4_000_000
# A dense factorisation with this many unknowns takes tens of milliseconds or more, so a thread of
# its own adds nothing to its time.
MIN_THREADED_UNKNOWNS = 1000

Value = TypeVar("Value")

# The functions, each with its variant, that have run to their end in this process.
_warmed_up: set[Hashable] = set()


def call_with_warm_up(
    progress: Progress, function: Callable[..., Value], *args: Any, variant: Hashable = None
) -> Value:
    """Call a function that is slow only the first time, when it imports or compiles something.

    Until one call has finished, each goes through `Progress.call`, and may be abandoned there.
    Later calls are direct. `variant` tells apart the calls that are compiled separately.
    """
    key = function, variant
    if key in _warmed_up:
        return function(*args)
    value = progress.call(function, *args)
    _warmed_up.add(key)
    return value


def warm_up_once(
    progress: Progress, function: Callable[..., object], *args: Any, variant: Hashable = None
) -> None:
    """Call a function only for what it compiles, unless it has run to its end before."""
    if (function, variant) not in _warmed_up:
        call_with_warm_up(progress, function, *args, variant=variant)


def split_into_batches(count: int, item_cost: int) -> list[slice]:
    """Split `count` items, of `item_cost` kernel evaluations each, into batches of about 50 ms."""
    size = max(1, _BATCH_COST // max(1, item_cost))
    return [slice(first, min(first + size, count)) for first in range(0, count, size)]
