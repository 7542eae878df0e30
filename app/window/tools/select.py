"""The tool that selects, moves and reshapes, and taps the field."""

import numpy as np
import shapely
from PySide6.QtCore import Qt

from ...editing import conditions, transforms
from ...editing.contour import Contour, round_point
from ...editing.handles import Handle, drag_handle, shape_handles
from ...editing.items import Item
from ...editing.picking import EdgeHit
from ..viewport.overlay import HIT_RADIUS, Overlay
from ..viewport.scene_view import Pointer, SceneView
from ..viewport.tool import Tool

_NUDGES = {
    Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, 1), Qt.Key.Key_Down: (0, -1),
}  # fmt: skip
_LABELS = {
    "resize": "Resize",
    "rotate": "Rotate",
    "vertex": "Move vertex",
    "control": "Bend",
    "end": "Move end",
}
# Turns snap to this many degrees.
_TURN_STEP = 5


class SelectTool(Tool):
    cursor = Qt.CursorShape.ArrowCursor

    def __init__(self, canvas: SceneView) -> None:
        super().__init__(canvas)
        self.hint = f"{self.editor.rules.click_hint} Click an edge to reshape it.".strip()
        self._over: Handle | Item | EdgeHit | None = None
        self._is_dragging = False
        self._held: tuple[object, list[Handle]] = None, []

    def handles(self) -> list[Handle]:
        item, camera = self.editor.selection, self.canvas.camera
        if not item or item.layer.item_type != "shape":
            ends = self.editor.rules.line_ends(self.editor.scene, item) if item else None
            return [
                Handle("end", (n, 0), at, at) for n, at in enumerate([] if ends is None else ends)
            ]
        if self._held[0] != (key := (shape := item.table_in(self.editor.scene), camera)):
            seen = camera.to_scene(np.multiply([(0, 0), (1, 0), (0, 1), (1, 1)], camera.size))
            view = np.array([seen.min(axis=0), seen.max(axis=0)])
            self._held = key, shape_handles(shape, 1 / camera.scale, view)
        return self._held[1]

    def find(self, pointer: Pointer) -> Handle | Item | EdgeHit | None:
        """A handle, a marker, an edge, or a shape that a drag would move."""
        editor, camera = self.editor, self.canvas.camera
        near = [
            (handle, camera.to_pixels(handle.drawn_at), HIT_RADIUS) for handle in self.handles()
        ]
        near += [(item, pixel, HIT_RADIUS + 4) for item, pixel in self.canvas.markers()]
        away = [np.hypot(*(pixel - pointer.pixel)) / grip for _, pixel, grip in near]
        if min(away, default=1) < 1:
            return near[len(away) - 1 - int(np.argmin(away[::-1]))][0]
        for item in editor.picker.points:
            ends = editor.rules.line_ends(editor.base_scene, item)
            line = None if ends is None else shapely.LineString(ends)
            if shapely.dwithin(line, shapely.Point(pointer.at), HIT_RADIUS / 2 / camera.scale):
                return item
        if edge := editor.picker.edge_at(pointer.at, HIT_RADIUS / camera.scale):
            return edge
        shape = editor.picker.shape_at(pointer.at)
        return (
            shape
            if shape and (shape.layer.is_list or (shape == editor.selection and not camera.orbit))
            else None
        )

    def hover(self, pointer: Pointer | None) -> None:
        self._over = over = pointer and self.find(pointer)
        is_ground = over is None or (isinstance(over, Item) and not over.layer.is_list)
        shapes = Qt.CursorShape
        self.canvas.setCursor(self.cursor if is_ground else shapes.SizeAllCursor)

    def press(self, pointer: Pointer) -> None:
        self._over = over = self.find(pointer)
        if isinstance(over, Handle):
            self.editor.select(
                self.editor.selection, over.key[0] if over.role == "vertex" else None
            )
        elif over:
            self.editor.select(over.item if isinstance(over, EdgeHit) else over)

    def click(self, pointer: Pointer) -> None:
        editor, over = self.editor, self._over
        if over is None or (isinstance(over, Item) and not over.layer.is_list):
            at = self.canvas.on_grid(pointer.at, self.canvas.fine_step)
            if tap := editor.rules.click_field(editor.scene, editor.selection, at):
                if editor.edit(editor.rules.click_label, tap.changes):
                    editor.field_clicked.emit(tap.item.table_in(editor.scene))
                if tap.time is not None:
                    editor.seek_requested.emit(tap.time)
            else:
                editor.select(None)

    def double_click(self, pointer: Pointer) -> None:
        """On an edge it adds a vertex, and on a vertex it deletes it."""
        over = self.find(pointer)
        if isinstance(over, Handle) and over.role == "vertex":
            self.editor.select(self.editor.selection, over.key[0])
            self.editor.delete()
        elif edge := self.editor.picker.edge_at(pointer.at, HIT_RADIUS / self.canvas.camera.scale):
            self.add_vertex(edge)
        else:
            self.press(pointer)
            self.click(pointer)
        self._over = None

    def add_vertex(self, edge: EdgeHit) -> None:
        shape = edge.item.table_in(self.editor.scene)
        contour = Contour.from_shape(shape)
        side, t = contour.nearest(transforms.to_local(shape, edge.at))
        keys = transforms.set_contour(shape, contour.split(side, t))
        if self.editor.edit("Add vertex", edge.item.to_scene_changes(keys), edge.item):
            self.editor.select(edge.item, side + 1)

    def drag(self, start: Pointer, pointer: Pointer) -> None:
        editor, item, over = self.editor, self.editor.selection, self._over
        if over is None or item is None:
            return self.canvas.navigate(start, pointer)
        self._is_dragging, table, shift = (
            True,
            item.table_in(editor.base_scene),
            pointer.at - start.at,
        )
        moving = {item, *editor.rules.attached_items(editor.base_scene, item)}
        if isinstance(over, Handle) and over.role == "rotate":
            editor.preview(editor.move_changes(item, (0, 0), self._turn(item, start, pointer)))
        elif (
            isinstance(over, Handle)
            and (ends := editor.rules.line_ends(editor.base_scene, item)) is not None
        ):
            to = self.canvas.snap(over.at + shift, pointer, without={item})
            ends[over.key[0]] = editor.rules.confine(editor.base_scene, item.layer, to)
            editor.preview(item.to_scene_changes(transforms.line_keys(*ends)))
        elif isinstance(over, Handle):
            to = self.canvas.snap(over.at + shift, pointer, without={item})
            editor.preview(
                item.to_scene_changes(drag_handle(table, over, to, pointer.shift, pointer.alt))
            )
        elif item.layer.item_type == "point":
            # A marker that is out of sight is shown at the rim, and comes to the pointer.
            pixel = self.canvas.camera.to_pixels(table.at[:2])
            is_far = np.hypot(*(pixel - pixel.clip(*self.canvas.marker_bounds))) > 2 * HIT_RADIUS
            wanted = pointer.at if is_far and not self.canvas.camera.orbit else table.at[:2] + shift
            to = editor.rules.confine(
                editor.base_scene, item.layer, self.canvas.snap(wanted, pointer, moving)
            )
            editor.preview(editor.move_changes(item, to - table.at[:2]))
        else:
            if pointer.shift:
                shift = shift * (abs(shift) == abs(shift).max())
            to = self.canvas.snap(table.center + shift, pointer, moving)
            editor.preview(editor.move_changes(item, to - table.center))

    def _turn(self, item: Item, start: Pointer, pointer: Pointer) -> float:
        shape = item.table_in(self.editor.base_scene)
        pivot = transforms.box_center(shape)
        turn = np.angle(
            complex(*(pointer.at - pivot)) * complex(*(start.at - pivot)).conjugate(), deg=True
        )
        step = 15 if pointer.shift else _TURN_STEP if self.canvas.snaps(pointer) else 0.1
        return round((shape.rotation + turn) / step) * step - shape.rotation

    def drop(self, start: Pointer, pointer: Pointer) -> None:
        if self._is_dragging:
            self.editor.commit(
                _LABELS[self._over.role] if isinstance(self._over, Handle) else "Move"
            )
        self._is_dragging, self._over = False, None

    def cancel(self) -> bool:
        was_dragging, self._is_dragging, self._over = self._is_dragging, False, None
        return was_dragging

    def key_press(self, key: int) -> bool:
        editor, item = self.editor, self.editor.selection
        if key not in _NUDGES or not item or item.layer.item_type == "table" or self._is_dragging:
            return False
        shift, table = (
            self.canvas.step(None) * np.array(_NUDGES[Qt.Key(key)]),
            item.table_in(editor.scene),
        )
        vertices = [
            h for h in self.handles() if (h.role, h.key[0]) == ("vertex", editor.selected_vertex)
        ]
        if vertices:
            changes = item.to_scene_changes(
                drag_handle(table, vertices[0], vertices[0].at + shift, False, False)
            )
        elif item.layer.item_type == "point":
            to = editor.rules.confine(editor.scene, item.layer, table.at[:2] + shift)
            changes = editor.move_changes(item, np.subtract(round_point(to), table.at[:2]))
        else:
            changes = editor.move_changes(item, shift)
        editor.edit("Move", changes)
        return True

    def paint(self, overlay: Overlay) -> None:
        editor, over = self.editor, self._over
        if (
            isinstance(over, EdgeHit)
            and not self._is_dragging
            and over.item.exists_in(editor.scene)
        ):
            shape = over.item.table_in(editor.scene)
            span, label = (0.0, 1.0), over.item.title(editor.scene)
            if editor.rules.conditions and not over.item.layer.is_overlay:
                span = conditions.span_at(shape, over.fraction)
                label = str(conditions.condition_at(shape, over.fraction))
            overlay.draw_highlight(conditions.points_along(shape.loop, *span), overlay.theme.accent)
            overlay.draw_pointer_label(label)
        if not (item := editor.selection):
            return
        shape = item.table_in(editor.scene)
        if item.layer.item_type == "shape" and not editor.solver_error:
            overlay.draw_outline(shape.loop.points, overlay.theme.accent, width=1.2)
        for handle in self.handles():
            is_chosen = handle.role == "vertex" and handle.key[0] == editor.selected_vertex
            overlay.draw_handle(handle.drawn_at, handle.role, handle.guide_points, is_chosen)
        if self._is_dragging and isinstance(over, Handle) and over.role == "rotate":
            overlay.draw_pointer_label(f"{shape.rotation:g}°".replace("-", "−"))
        elif self._is_dragging and isinstance(over, Handle) and over.role == "resize":
            width, height = np.diff(transforms.local_box(shape), axis=0)[0]
            overlay.draw_size_label({"width": width, "height": height} | shape.given())
