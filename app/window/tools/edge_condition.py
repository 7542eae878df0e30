"""Giving edges their conditions."""

from typing import Any

import numpy as np
from PySide6.QtCore import Qt

from ...editing import conditions
from ...editing.picking import EdgeHit
from ...render.style import edge_style
from ..viewport.overlay import HIT_RADIUS, Overlay
from ..viewport.scene_view import Pointer, SceneView
from ..viewport.tool import Tool


class EdgeConditionTool(Tool):
    cursor = Qt.CursorShape.PointingHandCursor

    def __init__(self, name: str, canvas: SceneView) -> None:
        super().__init__(canvas)
        self._name = name
        self.hint = (
            f"Click an edge to make it {name}, or drag along a stretch of it. "
            "Shift and click does the whole boundary."
        )
        self._hit: EdgeHit | None = None
        self._span: tuple[float, float] | None = None
        # How far round the drag has gone, forwards or back, and where it is now.
        self._travel = self._place = 0.0

    @property
    def _condition(self) -> Any:
        return self.editor.rules.condition(self.editor.base_scene, self._name)

    def hover(self, pointer: Pointer | None) -> None:
        hit = self._hit = pointer and self.editor.picker.edge_at(
            pointer.at, 2 * HIT_RADIUS / self.canvas.camera.scale, with_overlays=False
        )
        self._span = hit and conditions.span_at(
            hit.item.table_in(self.editor.base_scene), hit.fraction
        )

    def press(self, pointer: Pointer) -> None:
        self.hover(pointer)
        self._travel, self._place = 0.0, self._hit.fraction if self._hit else 0.0

    def click(self, pointer: Pointer) -> None:
        if hit := self._hit:
            shape = hit.item.table_in(self.editor.scene)
            if pointer.shift:
                keys = conditions.set_all_conditions(shape, self._condition)
            else:
                keys = conditions.set_condition_at(shape, hit.fraction, self._condition)
            self.editor.edit(f"Make {self._name}", hit.item.to_scene_changes(keys))
        self._hit = None

    def drag(self, start: Pointer, pointer: Pointer) -> None:
        if not (hit := self._hit):
            return
        shape = hit.item.table_in(self.editor.base_scene)
        place = conditions.fraction_at(shape.loop, pointer.at)
        self._travel += (place - self._place + 0.5) % 1 - 0.5
        self._place, self._span = place, None
        first, last = sorted(
            self._to_corner(hit, hit.fraction + each) for each in (0, self._travel)
        )
        if last - first > 1e-4:
            keys = conditions.add_stretch(shape, first, last - first, self._condition)
            self.editor.preview(hit.item.to_scene_changes(keys))

    def _to_corner(self, hit: EdgeHit, place: float) -> float:
        """The place of a corner that is close by; or else the place itself, rounded."""
        loop = hit.item.table_in(self.editor.base_scene).loop
        side = conditions.side_span(loop, conditions.side_at(loop, place % 1))
        nearest = min(side, key=lambda end: abs(end - place % 1))
        length = np.hypot(*np.diff(loop.points, axis=0).T).sum() * self.canvas.camera.scale
        is_close = loop.corners and abs(nearest - place % 1) * length < HIT_RADIUS
        return place // 1 + nearest if is_close else round(place, 3)

    def drop(self, start: Pointer, pointer: Pointer) -> None:
        self._hit = None
        self.editor.commit(f"Make {self._name}")

    def paint(self, overlay: Overlay) -> None:
        if (hit := self._hit) and self._span and hit.item.exists_in(self.editor.base_scene):
            shape = hit.item.table_in(self.editor.base_scene)
            points = conditions.points_along(shape.loop, *self._span)
            overlay.draw_highlight(points, edge_style(self._name)[0])
            now = conditions.condition_at(shape, hit.fraction)
            overlay.draw_pointer_label(
                f"{now}" + f" → {self._condition}" * (now != self._condition)
            )
