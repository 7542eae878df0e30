"""Giving sides and stretches of a boundary their conditions. Places are parts of its length."""

from typing import Any

import numpy as np
import shapely

from ...solvers.geometry.loop import Loop
from ...solvers.scene.edges import BySide
from .items import Changes


def _edges(shape: Any, conditions: list[Any]) -> Any:
    """The shortest way to write a condition for each side."""
    if all(each == conditions[0] for each in conditions):
        return conditions[0]
    if shape.side_names and not isinstance(shape.edges, tuple):
        given = getattr(shape.edges, "model_fields_set", ())
        pairs = zip(shape.side_names, conditions, strict=True)
        return {name: each for name, each in pairs if each != shape.left_out or name in given}
    return conditions


def per_side(shape: Any, origins: list[int]) -> Changes:
    """`edges` for a new geometry whose sides come from these. With no such link, all take the
    commonest condition."""
    if not isinstance(getattr(shape, "edges", None), tuple | BySide):
        return {}
    old = shape.side_conditions()
    new = [old[origin] for origin in origins] or [max(dict.fromkeys(old), key=old.count)]
    return {"edges": new[0] if len(set(new)) == 1 else new}


def side_at(loop: Loop, place: float) -> int:
    segment = np.searchsorted(loop.fractions, place, side="right") - 1
    return int(loop.segment_sides[min(segment, len(loop.segment_sides) - 1)])


def side_span(loop: Loop, side: int) -> tuple[float, float]:
    first, last = np.searchsorted(loop.segment_sides, [side, side + 1])
    return float(loop.fractions[first]), float(loop.fractions[last])


def place_of(loop: Loop, point: Any) -> float:
    return float(shapely.LineString(loop.points).project(shapely.Point(point), normalized=True))


def points_along(loop: Loop, start: float, end: float) -> np.ndarray:
    """The boundary from one place to another, through place 0 if need be."""
    end += end < start
    twice = np.concatenate([loop.fractions, 1 + loop.fractions])
    places = np.concatenate([[start], twice[(twice > start) & (twice < end)], [end]])
    wrapped = np.where(places > 1, places - 1, places)
    return np.column_stack([np.interp(wrapped, loop.fractions, xy) for xy in loop.points.T])


def stretch_at(shape: Any, place: float) -> int | None:
    """The number of the topmost stretch that covers a place."""
    covering = [n for n, each in enumerate(shape.stretches) if each.contains(np.array(place))]
    return covering[-1] if covering else None


def span_at(shape: Any, place: float) -> tuple[float, float]:
    """Of the stretch at a place, or else of the side."""
    if (n := stretch_at(shape, place)) is not None:
        return shape.stretches[n].start, shape.stretches[n].end
    return side_span(shape.loop, side_at(shape.loop, place))


def condition_at(shape: Any, place: float) -> Any:
    if (n := stretch_at(shape, place)) is not None:
        return shape.stretches[n].condition
    return shape.side_conditions()[side_at(shape.loop, place)]


def with_side(shape: Any, side: int, condition: Any) -> Changes:
    conditions = shape.side_conditions()
    conditions[side] = condition
    return {"edges": _edges(shape, conditions)}


def with_all(shape: Any, condition: Any) -> Changes:
    return {"edges": condition} | ({"stretches": None} if shape.stretches else {})


def with_condition_at(shape: Any, place: float, condition: Any) -> Changes:
    """Change the stretch at a place, or else the side. A stretch that no longer differs goes."""
    if (n := stretch_at(shape, place)) is None:
        return with_side(shape, side_at(shape.loop, place), condition)
    if len(shape.stretches) == 1 and set(shape.side_conditions()) == {condition}:
        return {"stretches": None}
    return {f"stretches.{n}.condition": condition}


def with_stretch(shape: Any, start: float, length: float, condition: Any) -> Changes:
    """Paint `length` of the boundary from `start` on, over any stretches that lie under it."""
    if length > 0.995:
        return with_all(shape, condition)
    start, end = round(start % 1, 9), round((start + length) % 1, 9) or 1.0

    def is_covered(old: Any) -> bool:
        return (old.start - start) % 1 + ((old.end - old.start) % 1 or 1) <= length + 1e-8

    kept = [each for each in shape.stretches if not is_covered(each)]
    return {"stretches": (*kept, {"from": start, "to": end, "condition": condition})}


def kept_in_place(old: Any, new: Any) -> Changes:
    """Keep the stretches on their own sides when those grow or shrink: they are measured round
    the whole boundary, and would slide along it."""
    stretches, before, after = getattr(new, "stretches", ()), old.loop, new.loop
    if not stretches or stretches != old.stretches or before.curves == after.curves:
        return {}

    def moved(place: float) -> float:
        if old.shape == new.shape and before.sides[-1] == after.sides[-1]:
            side = side_at(before, place)
            return round(
                float(np.interp(place, side_span(before, side), side_span(after, side))), 9
            )
        return round(place_of(after, points_along(before, place, place)[0]), 9)

    spans = [(moved(each.start), moved(each.end), each) for each in stretches]
    kept = [s.given() | {"from": a, "to": b} for a, b, s in spans if (a - b) % 1 or a < b]
    return {"stretches": kept}
