"""Edits a scene that has an outline and holes, and keeps its markers within them."""

from typing import Any

from ...solvers import Scene, SceneError
from ...solvers.scene.markers import MarkerRef, keep_markers_inside
from .items import Changes, Item, Layer, add_item, scene_items

OUTLINE = Layer("outline", "Outline", "vector-square", "shape")
HOLES = Layer("holes", "Hole", "circle-double", "shape", is_list=True)


def edit_keeping_markers_inside(
    scene: Any, changes: Changes, marker_layers: tuple[Layer, ...], where: str
) -> tuple[Scene, str]:
    """Edit a scene, and move back inside any marker that a change of shape would leave outside.

    Returns the new scene, and a note for the user of what was moved, or "" if nothing was.
    `marker_layers` give the markers their titles in it, and `where` completes its opening,
    "Moved to stay", as "on the plate" does.
    """
    edited, moved = keep_markers_inside(scene, changes)
    titles = [
        item.title(scene)
        for item in scene_items(scene, marker_layers)
        if MarkerRef(item.layer.key, item.index) in moved
    ]
    return edited, f"Moved to stay {where}: {', '.join(titles)}." if titles else ""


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
