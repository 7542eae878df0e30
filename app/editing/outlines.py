"""Editing a scene that has an outline and holes, with markers between them."""

from contextlib import suppress
from typing import Any

import numpy as np

from ...solvers import Scene, SceneError
from .contour import tidy
from .items import Changes, Item, Layer, addition, is_within, items

OUTLINE = Layer("outline", "Outline", "vector-square", "shape")
HOLES = Layer("holes", "Hole", "circle-double", "shape", is_list=True)


def reshaped(
    old: Any, changes: Changes, markers: tuple[Layer, ...], place: str
) -> tuple[Scene, str]:
    """A marker that a change of shape would leave outside is brought back in, with a note."""
    shaping = {p: v for p, v in changes.items() if is_within(p, "outline") or is_within(p, "holes")}
    if not shaping:
        return old.edited(changes), ""
    with suppress(SceneError):  # the usual case, in one pass
        return old.edited(changes), ""
    shaped, moved = (
        old.edited(shaping | {layer.key: () if layer.is_list else None for layer in markers}),
        [],
    )
    rest = {path: value for path, value in changes.items() if path not in shaping}
    for item in items(old, markers):
        path = f"{item.path}.at"
        at = rest.get(path, item.of(old).at)
        is_given = item.layer.key in old.model_fields_set or path in rest
        if is_given and not shaped.region.covers(at):
            parts = (at - old.region.lower) / old.region.size
            rest[path] = tidy(np.round(shaped.region.inner_point(*parts), 6))
            moved.append(item.title(old))
    shapes = {key: shaped.given().get(key) for key in ("outline", "holes")}
    note = f"Moved to stay {place}: {', '.join(moved)}." if moved else ""
    return old.edited(shapes | rest), note


def replaced_outline(old: Any, changes: Changes) -> tuple[Scene, str]:
    """As `reshaped`, for a scene of any kind with no window to name its markers."""
    keys = ("pins", "masses", "fingers", "strikes", "loads", "probes", "pickups")
    markers = [Layer(k, k.capitalize()[:-1], "", "point", True) for k in keys if hasattr(old, k)]
    markers += [Layer("drive", "Drive", "", "point")] * bool(getattr(old, "drive", None))
    return reshaped(old, changes, tuple(markers), "within the outline")


def drawn_shape(old: Any, layer: Layer, shape: Changes) -> tuple[Changes, Item]:
    """A new outline has the old one's condition, if that was alike all round, and keeps the holes
    that fit in it."""
    if layer is not OUTLINE:
        return addition(old, layer, shape)
    held = {edge.condition for edge in old.outline.split(is_hole=False)}
    shape = shape | ({"edges": held.pop()} if len(held) == 1 else {})
    try:
        inside = old.from_data({"kind": old.kind, "outline": shape}).region.polygon
    except SceneError:  # the edit itself will report it
        return addition(old, layer, shape)
    fitting = [hole for hole in old.holes if inside.contains_properly(hole.loop.polygon)]
    return {"outline": shape, "holes": fitting or None}, Item(layer)
