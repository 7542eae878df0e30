"""The values that a sweep takes, as people type them, and the cases that they make."""

import re
from itertools import product
from math import prod
from typing import Any, NamedTuple

import numpy as np

from ..core.errors import SceneError, quote
from ..core.units import dimension_of, listed, parse_quantity, unit_in
from ..formats.scene_files import parse_toml
from ..scene.base import Scene
from ..scene.edits import keys_of, value_at
from ..scene.schema import Measure

MOST_CASES, USUAL_STEPS = 100_000, 5
_RANGE = re.compile(r"([^:]+?)\.\.([^:]+?)(?::\s*(\d{1,9}))?\s*(:\s*log)?", re.IGNORECASE)
_HOW = "Write it like plate.thickness=1..3mm:5, or plate.material=steel,brass."

Case = dict[str, Any]


class Axis(NamedTuple):
    path: str
    values: list[Any]


def parse_axis(scene: Scene, path: str, text: str) -> Axis:
    """From `a..b`, `a..b:count`, `a..b:count:log`, a typed list, or a TOML array."""
    path, text = ".".join(keys_of(path)), text.strip()
    reader = value_at(scene, path)[1]
    try:
        if text.startswith("["):
            values = parse_toml(f"values = {text}")["values"]
        elif (found := _RANGE.fullmatch(text)) and unit_in(found[1]) is not None:
            values = _steps(*found.groups(), is_whole=isinstance(reader, Measure) and reader.whole)
        else:
            values = _with_shared_unit(listed(text), text)
    except ValueError as error:
        raise SceneError(str(error), path) from None
    if not values:
        raise SceneError(f"has no values. {_HOW}", path)
    return Axis(path, values)


def _with_shared_unit(entries: list[str], text: str) -> list[str]:
    """In `1,2,3 mm` the unit is that of them all."""
    units = [unit_in(each) for each in entries]
    if len(units) > 1 and units[-1] and set(units[:-1]) == {""}:
        return [*(f"{each} {units[-1]}" for each in entries[:-1]), entries[-1]]
    if "" in units and any(units) and text == ",".join(entries) and "0" not in entries:
        raise ValueError(
            f"{quote(text)} is ambiguous: the commas may mark decimals. Part the values with "
            'semicolons, as in "1,5 mm; 2 mm".'
        )
    return entries


def _steps(first: str, last: str, count: str | None, log: str | None, is_whole: bool) -> list:
    unit = unit_in(last) or unit_in(first) or ""
    ends = [end if unit_in(end) else f"{end} {unit}" for end in (first, last)]
    if not (dimension := dimension_of(*ends)):
        raise ValueError(f"{quote(first)} to {quote(last)} is not a range of numbers. {_HOW}")
    low, high = (parse_quantity(end, dimension) for end in ends)
    if not 2 <= (number := int(count or USUAL_STEPS)) <= MOST_CASES:
        raise ValueError(f"a range has 2 to {MOST_CASES:,} values, and not {number:,}.")
    if log and low * high <= 0:
        raise ValueError("a logarithmic range cannot reach zero.")
    values = (np.geomspace if log else np.linspace)(low, high, number)
    if is_whole:
        return list(dict.fromkeys(round(each) for each in values.tolist()))
    return [dimension.write(each, unit, 8) for each in values.round(15)]


def cases_of(scene: Scene, axes: list[Axis], is_paired: bool = False) -> list[Case]:
    """Raises the first case's fault if none of a sample of them makes a scene."""
    paths, lists = [axis.path for axis in axes], [axis.values for axis in axes]
    if not axes:
        raise SceneError(f"nothing is varied. {_HOW}")
    if len(set(paths)) < len(paths):
        raise SceneError(f"{max(paths, key=paths.count)} is varied twice. Keep one.")
    if is_paired and len(set(map(len, lists))) > 1:
        raise SceneError("paired lists must be equally long.")
    if (count := len(lists[0]) if is_paired else prod(map(len, lists))) > MOST_CASES:
        raise SceneError(f"that makes {count:,} cases. The limit is {MOST_CASES:,}.")
    rows = zip(*lists, strict=True) if is_paired else product(*lists)
    cases, faults = [dict(zip(paths, row, strict=True)) for row in rows], []
    for n in np.random.default_rng(0).permutation(count)[:300]:
        try:
            scene.edited(cases[n])
        except SceneError as error:
            faults.append((n, error))
        else:
            return cases
    raise min(faults)[1]


def plain(value: Any) -> float | str:
    """A quantity in SI, and anything else as text."""
    dimension = dimension_of(value)
    return parse_quantity(value, dimension) if dimension else str(value)
