"""The values that a sweep takes, as people type them, and the cases that they make."""

import re
from itertools import product
from math import prod
from typing import Any, NamedTuple

import numpy as np

from ...core.errors import SceneError, quote
from ...core.progress import NO_PROGRESS, Progress
from ...core.units import dimension_of, parse_quantity, split_list, unit_in
from ...formats.scene_files import parse_toml
from ...scene.base import Scene
from ...scene.edits import split_path, value_at
from ...scene.schema import QuantityParser
from ..arguments import reading_argument

# The most cases in one sweep.
MAX_CASES = 100_000
# The number of values in a range that gives none.
_DEFAULT_STEPS = 5
# A sweep is refused if none of this many of its cases, picked at random, makes a valid scene.
_CHECKED_CASES = 300
_RANGE = re.compile(
    r"(?P<first>[^:]+?)\.\.(?P<last>[^:]+?)(?::\s*(?P<count>\d{1,9}))?\s*(?P<log>:\s*log)?",
    re.IGNORECASE,
)
_EXAMPLE = "Write it like plate.thickness=1..3mm:5, or plate.material=steel,brass."

# The changes that make one case of a scene: a value for each path, as `Scene.edited` takes them.
Case = dict[str, Any]


class SweepAxis(NamedTuple):
    """One path in a scene, and the values that a sweep gives it."""

    path: str
    values: list[Any]


def parse_axis(scene: Scene, path: str, text: str) -> SweepAxis:
    """Read an axis from `a..b`, `a..b:count`, `a..b:count:log`, a typed list or a TOML array."""
    path, text = ".".join(split_path(path)), text.strip()
    _, reader = value_at(scene, path)
    range_match = _RANGE.fullmatch(text)
    with reading_argument(path):
        if text.startswith("["):
            values = parse_toml(f"values = {text}")["values"]
        elif range_match and unit_in(range_match["first"]) is not None:
            values = _expand_range(range_match, isinstance(reader, QuantityParser) and reader.whole)
        else:
            values = _parse_list(text)
    if not values:
        raise SceneError(f"has no values. {_EXAMPLE}", path)
    return SweepAxis(path, values)


def make_cases(
    scene: Scene, axes: list[SweepAxis], is_paired: bool = False, progress: Progress = NO_PROGRESS
) -> list[Case]:
    """Return every combination of the axes' values, or if `is_paired`, the values taken in step."""
    paths = [axis.path for axis in axes]
    value_lists = [axis.values for axis in axes]
    if not axes:
        raise SceneError(f"nothing is varied. {_EXAMPLE}")
    if len(set(paths)) < len(paths):
        raise SceneError(f"{max(paths, key=paths.count)} is varied twice. Keep one.")
    if is_paired and len(set(map(len, value_lists))) > 1:
        raise SceneError("paired lists must be equally long.")
    count = len(value_lists[0]) if is_paired else prod(map(len, value_lists))
    if count > MAX_CASES:
        raise SceneError(f"that makes {count:,} cases. The limit is {MAX_CASES:,}.")
    rows = zip(*value_lists, strict=True) if is_paired else product(*value_lists)
    cases = [dict(zip(paths, row, strict=True)) for row in rows]
    _check_some_case_is_valid(scene, cases, progress)
    return cases


def to_si(value: Any) -> float | str:
    """Return a case's value for a table: a quantity as a number in SI, anything else as text."""
    dimension = dimension_of(value)
    return parse_quantity(value, dimension) if dimension else str(value)


def _check_some_case_is_valid(scene: Scene, cases: list[Case], progress: Progress) -> None:
    """If none of a sample of the cases makes a scene, raise the error of the earliest of them."""
    errors = {}
    for index in np.random.default_rng(0).permutation(len(cases))[:_CHECKED_CASES]:
        progress.check()
        try:
            scene.edited(cases[index])
        except SceneError as error:
            errors[index] = error
        else:
            return
    raise errors[min(errors)]


def _parse_list(text: str) -> list[str]:
    """Return the entries of a typed list. In `1,2,3 mm` the unit is that of them all."""
    entries = split_list(text)
    units = [unit_in(entry) for entry in entries]
    if len(units) > 1 and units[-1] and set(units[:-1]) == {""}:
        return [*(f"{entry} {units[-1]}" for entry in entries[:-1]), entries[-1]]
    has_bare_commas = text == ",".join(entries)
    if has_bare_commas and "" in units and any(units) and "0" not in entries:
        raise ValueError(
            f"{quote(text)} is ambiguous: the commas may mark decimals. Part the values with "
            'semicolons, as in "1,5 mm; 2 mm".'
        )
    return entries


def _expand_range(match: re.Match[str], is_whole: bool) -> list[Any]:
    """Return the values of a range: whole numbers, or else text in the unit that was typed."""
    first, last = match["first"], match["last"]
    unit = unit_in(last) or unit_in(first) or ""
    ends = [end if unit_in(end) else f"{end} {unit}" for end in (first, last)]
    dimension = dimension_of(*ends)
    if not dimension:
        raise ValueError(f"{quote(first)} to {quote(last)} is not a range of numbers. {_EXAMPLE}")
    start, stop = (parse_quantity(end, dimension) for end in ends)
    count = int(match["count"] or _DEFAULT_STEPS)
    if not 2 <= count <= MAX_CASES:
        raise ValueError(f"a range has 2 to {MAX_CASES:,} values, and not {count:,}.")
    if match["log"] and start * stop <= 0:
        raise ValueError("a logarithmic range cannot reach zero.")
    values = np.geomspace(start, stop, count) if match["log"] else np.linspace(start, stop, count)
    if is_whole:
        return list(dict.fromkeys(round(value) for value in values.tolist()))
    return [dimension.write(value, unit, 8) for value in values.round(15)]
