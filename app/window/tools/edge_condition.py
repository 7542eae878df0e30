"""The tool that gives edges a boundary condition."""

from typing import Any

import numpy as np
from PySide6.QtCore import Qt

from ....solvers.geometry.loop import Loop
from ...editing import conditions
from ...editing.picking import EdgeHit
from ...render.style import edge_style
from ..viewport.overlay import HIT_RADIUS, Overlay
from ..viewport.scene_view import Pointer, SceneView
from ..viewport.tool import Tool

# The shortest stretch that a drag makes, as a fraction of the boundary.
_MIN_STRETCH = 1e-4
# The decimals to which the fractions at the ends of a stretch are rounded.
_FRACTION_DECIMALS = 3


class EdgeConditionTool(Tool):
    """Gives one boundary condition to the side that is clicked, or the stretch that is dragged.

    A position on a boundary is a fraction of the way round it, from 0 to 1.
    """

    cursor = Qt.CursorShape.PointingHandCursor

    def __init__(self, condition_name: str, canvas: SceneView) -> None:
        super().__init__(canvas)
        self._condition_name = condition_name
        self.hint = (
            f"Click an edge to make it {condition_name}, or drag along a stretch of it. "
            "Shift and click does the whole boundary."
        )
        # The edge under the pointer, or during a drag the one where it began.
        self._hit: EdgeHit | None = None
        # The fractions at the ends of the side or stretch that a click would change.
        self._hovered_span: tuple[float, float] | None = None
        # The fraction that the drag has reached.
        self._last_fraction = 0.0
        # How far round the drag has gone, which is negative if it has gone backwards.
        self._travel = 0.0

    @property
    def _condition(self) -> Any:
        return self.editor.rules.condition(self.editor.base_scene, self._condition_name)

    def hover(self, pointer: Pointer | None) -> None:
        self._hit = None
        self._hovered_span = None
        if pointer:
            radius = 2 * HIT_RADIUS / self.canvas.camera.scale
            self._hit = self.editor.picker.edge_at(pointer.at, radius, with_overlays=False)
        if self._hit:
            shape = self._hit.item.table_in(self.editor.base_scene)
            self._hovered_span = conditions.span_at(shape, self._hit.fraction)

    def press(self, pointer: Pointer) -> None:
        self.hover(pointer)
        self._last_fraction = self._hit.fraction if self._hit else 0.0
        self._travel = 0.0

    def click(self, pointer: Pointer) -> None:
        hit = self._hit
        if not hit:
            return
        shape = hit.item.table_in(self.editor.scene)
        if pointer.shift:
            keys = conditions.set_all_conditions(shape, self._condition)
        else:
            keys = conditions.set_condition_at(shape, hit.fraction, self._condition)
        self.editor.edit(f"Make {self._condition_name}", hit.item.to_scene_changes(keys))
        self._hit = None

    def drag(self, start: Pointer, pointer: Pointer) -> None:
        hit = self._hit
        if not hit:
            return
        shape = hit.item.table_in(self.editor.base_scene)
        fraction = conditions.fraction_at(shape.loop, pointer.at)
        self._travel += (fraction - self._last_fraction + 0.5) % 1 - 0.5  # the shorter way round
        self._last_fraction = fraction
        self._hovered_span = None
        ends = (hit.fraction, hit.fraction + self._travel)
        first, last = sorted(self._snap_to_corner(shape.loop, end) for end in ends)
        if last - first > _MIN_STRETCH:
            keys = conditions.add_stretch(shape, first, last - first, self._condition)
            self.editor.preview(hit.item.to_scene_changes(keys))

    def _snap_to_corner(self, loop: Loop, position: float) -> float:
        """Return the position of a corner that is close, or else this position, rounded.

        Positions are fractions that may run below 0 or above 1, onto another lap.
        """
        lap, fraction = divmod(position, 1)
        side_ends = conditions.side_span(loop, conditions.side_at(loop, fraction))
        nearest_end = min(side_ends, key=lambda end: abs(end - fraction))
        perimeter = np.hypot(*np.diff(loop.points, axis=0).T).sum()
        distance_pixels = abs(nearest_end - fraction) * perimeter * self.canvas.camera.scale
        if loop.corners and distance_pixels < HIT_RADIUS:
            return lap + nearest_end
        return round(position, _FRACTION_DECIMALS)

    def drop(self, start: Pointer, pointer: Pointer) -> None:
        self._hit = None
        self.editor.commit(f"Make {self._condition_name}")

    def paint(self, overlay: Overlay) -> None:
        hit = self._hit
        if not (hit and self._hovered_span and hit.item.exists_in(self.editor.base_scene)):
            return
        shape = hit.item.table_in(self.editor.base_scene)
        colour, _ = edge_style(self._condition_name)
        overlay.draw_highlight(conditions.points_along(shape.loop, *self._hovered_span), colour)
        current = conditions.condition_at(shape, hit.fraction)
        if current == self._condition:
            overlay.draw_pointer_label(f"{current}")
        else:
            overlay.draw_pointer_label(f"{current} → {self._condition}")
