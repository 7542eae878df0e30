"""Edits a scene that has an outline and holes, and keeps its markers within them."""

from contextlib import suppress
from typing import Any

import numpy as np

from ...solvers import Scene, SceneError
from .contour import round_point
from .items import Changes, Item, Layer, add_item, is_within, scene_items

OUTLINE = Layer("outline", "Outline", "vector-square", "shape")
HOLES = Layer("holes", "Hole", "circle-double", "shape", is_list=True)
# The lists of markers that a scene with an outline may have, with the title of one item of each.
_MARKER_TITLES = {
    "pins": "Pin",
    "masses": "Mass",
    "fingers": "Finger",
    "strikes": "Strike",
    "loads": "Load",
    "probes": "Probe",
    "pickups": "Pickup",
}
# A marker that is moved back inside is placed to this many decimals of a metre: a micrometre.
_MARKER_DECIMALS = 6


def edit_keeping_markers_inside(
    scene: Any, changes: Changes, marker_layers: tuple[Layer, ...], where: str
) -> tuple[Scene, str]:
    """Edit a scene, and move back inside any marker that a change of shape would leave outside.

    Returns the new scene, and a note for the user of what was moved, or "" if nothing was.
    `where` completes that note's opening, "Moved to stay", as "on the plate" does.
    """
    shape_changes = {
        path: value
        for path, value in changes.items()
        if is_within(path, OUTLINE.key) or is_within(path, HOLES.key)
    }
    if not shape_changes:
        return scene.edited(changes), ""
    with suppress(SceneError):  # usually no marker is left outside, and one validation is enough
        return scene.edited(changes), ""

    no_markers = {layer.key: () if layer.is_list else None for layer in marker_layers}
    reshaped = scene.edited(shape_changes | no_markers)
    other_changes = {path: value for path, value in changes.items() if path not in shape_changes}
    moved_titles = []
    for item in scene_items(scene, marker_layers):
        path = f"{item.path}.at"
        at = other_changes.get(path, item.table_in(scene).at)
        # A default marker is placed afresh by the scene itself.
        is_explicit = item.layer.key in scene.model_fields_set or path in other_changes
        if is_explicit and not reshaped.region.covers(at):
            fractions = (at - scene.region.lower) / scene.region.size
            inside = reshaped.region.inner_point(*fractions)
            other_changes[path] = round_point(np.round(inside, _MARKER_DECIMALS))
            moved_titles.append(item.title(scene))
    shapes = {key: reshaped.given().get(key) for key in (OUTLINE.key, HOLES.key)}
    note = f"Moved to stay {where}: {', '.join(moved_titles)}." if moved_titles else ""
    return scene.edited(shapes | other_changes), note


def replace_outline(scene: Any, changes: Changes) -> tuple[Scene, str]:
    """Edit the shape of a scene of any kind, and keep all its markers inside.

    Returns the new scene, and a note for the user of what was moved, or "" if nothing was.
    """
    layers = [
        Layer(key, title, icon="", item_type="point", is_list=True)
        for key, title in _MARKER_TITLES.items()
        if hasattr(scene, key)
    ]
    if getattr(scene, "drive", None):
        layers.append(Layer("drive", "Drive", icon="", item_type="point"))
    return edit_keeping_markers_inside(scene, changes, tuple(layers), "within the outline")


def add_drawn_shape(scene: Any, layer: Layer, shape: Changes) -> tuple[Changes, Item]:
    """Return the changes that put a newly drawn shape into a layer, and the item that it becomes.

    A new outline takes the old one's boundary condition, if that was the same all round, and keeps
    only the holes that fit inside it.
    """
    if layer is not OUTLINE:
        return add_item(scene, layer, shape)
    conditions = {edge.condition for edge in scene.outline.split(is_hole=False)}
    if len(conditions) == 1:
        shape = shape | {"edges": conditions.pop()}
    try:
        interior = scene.from_data({"kind": scene.kind, "outline": shape}).region.polygon
    except SceneError:  # the edit itself will report it
        return add_item(scene, layer, shape)
    holes = [hole for hole in scene.holes if interior.contains_properly(hole.loop.polygon)]
    return {OUTLINE.key: shape, HOLES.key: holes or None}, Item(layer)
