"""Which of a set-up's NumPy and Shapely calls are long enough to go through `Progress.call`.

`Progress.call` starts a thread. A small tank is set up again on each move of a drag, so these
functions go by the size of the job, and run a small one directly.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import shapely
from shapely.geometry.base import BaseGeometry

from ..core.progress import Progress

# A function of arrays with no more values than this takes a few hundredths of a second.
_MAX_DIRECT_VALUES = 500_000
# So does a union or a buffer of shapes with no more vertices than this.
_MAX_DIRECT_VERTICES = 20_000
# Points × vertices in one batch of distance queries, whose time goes as that product.
_BATCH_PAIRS = 1_000_000
# Points in the smallest batch, so that the overhead of each stays small.
_MIN_BATCH_POINTS = 8

Value = TypeVar("Value")


def call_on_arrays(
    size: int, progress: Progress, function: Callable[..., Value], *args: Any
) -> Value:
    """Return `function(*args)`, which works on arrays of about `size` values."""
    if size > _MAX_DIRECT_VALUES:
        return progress.call(function, *args)
    return function(*args)


def call_on_shapes(
    shapes: Sequence[BaseGeometry], progress: Progress, function: Callable[..., Value], *args: Any
) -> Value:
    """Return `function(*args)`, which works on these shapes."""
    if _count_vertices(shapes) > _MAX_DIRECT_VERTICES:
        return progress.call(function, *args)
    return function(*args)


def split_queries(
    count: int, shapes: Sequence[BaseGeometry], progress: Progress
) -> Iterator[slice]:
    """Yield slices of `count` points, each few enough to be measured against the shapes quickly."""
    size = max(_MIN_BATCH_POINTS, _BATCH_PAIRS // max(1, _count_vertices(shapes)))
    for start in progress.track(range(0, count, size)):
        yield slice(start, start + size)


def _count_vertices(shapes: Sequence[BaseGeometry]) -> int:
    return int(shapely.get_num_coordinates(shapes).sum())
