"""Drawing a path, point by point."""

import numpy as np
from PySide6.QtCore import Qt

from ...editing.contour import Contour, Side, round_point
from ...editing.items import Layer
from ..viewport.overlay import HIT_RADIUS, Overlay
from ..viewport.scene_view import Pointer, SceneView
from .draw import DrawTool

# A point, and the arm from it to the control point that follows. A corner's arm is zero.
Node = tuple[np.ndarray, np.ndarray]


def _contour(nodes: list[Node]) -> Contour:
    sides = []
    for n, ((start, leaving), (end, arriving)) in enumerate(
        zip(nodes, nodes[1:] + nodes[:1], strict=True)
    ):
        controls = round_point(start + leaving), round_point(end - arriving)
        sides.append(
            Side(round_point(start), n, None, controls if leaving.any() or arriving.any() else ())
        )
    return Contour(tuple(sides))


class PenTool(DrawTool):
    hint = (
        "Click for a corner, drag for a curve. Click the first point or press Enter to close; "
        "Backspace takes a point back."
    )

    def __init__(self, layer: Layer, canvas: SceneView) -> None:
        super().__init__(layer, canvas)
        self._nodes: list[Node] = []
        self._next: np.ndarray | None = None
        self._closes = False

    def _is_on(self, n: int, pointer: Pointer) -> bool:
        pixel = self.canvas.camera.to_pixels(self._nodes[n][0])
        return bool(np.hypot(*(pixel - pointer.pixel)) < HIT_RADIUS)

    def hover(self, pointer: Pointer | None) -> None:
        self._next = pointer and self.canvas.snap(pointer.at, pointer)
        if pointer and self._nodes and self._is_on(0, pointer):
            self._next = None

    def press(self, pointer: Pointer) -> None:
        self._closes, self._next = len(self._nodes) > 1 and self._is_on(0, pointer), None
        at = self.canvas.snap(pointer.at, pointer)
        if not (self._closes or (self._nodes and (self._nodes[-1][0] == at).all())):
            self._nodes.append((at, np.zeros(2)))

    def drag(self, start: Pointer, pointer: Pointer) -> None:
        n = 0 if self._closes else -1
        at = self._nodes[n][0]
        self._nodes[n] = at, self.canvas.snap(pointer.at, pointer) - at

    def click(self, pointer: Pointer) -> None:
        if self._closes:
            self._close()

    def drop(self, start: Pointer, pointer: Pointer) -> None:
        self.click(pointer)

    def double_click(self, pointer: Pointer) -> None:
        self._close()

    def _close(self) -> None:
        if len(self._nodes) > 1 and self.finish(_contour(self._nodes).scene_keys(as_path=False)):
            self._nodes = []

    def key_press(self, key: int) -> bool:
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._close()
        elif key in (Qt.Key.Key_Backspace, Qt.Key.Key_Delete) and self._nodes:
            self._nodes.pop()
            self.editor.cancel_drag()
        else:
            return False
        return True

    @property
    def has_points(self) -> bool:
        return bool(self._nodes)

    def cancel(self) -> bool:
        nodes, self._nodes = self._nodes, []
        return bool(nodes)

    def paint(self, overlay: Overlay) -> None:
        nodes = self._nodes + ([] if self._next is None else [(self._next, np.zeros(2))])
        if len(nodes) > 1:
            contour, t = _contour(nodes), np.linspace(0, 1, 48)
            sides = [contour.curve(n).points(t) for n in range(len(nodes))]
            overlay.draw_outline(np.vstack(sides), overlay.theme.accent, filled=True, width=0)
            overlay.draw_outline(np.vstack(sides[:-1]), overlay.theme.accent)
            overlay.draw_outline(sides[-1], overlay.theme.accent, dashed=True)
        for at, arm in self._nodes[-1:]:
            for control in (at + arm, at - arm) if arm.any() else ():
                overlay.draw_handle(control, "control", ties=(at,))
        for n, (at, _) in enumerate(self._nodes):
            overlay.draw_handle(at, "vertex", is_chosen=n == 0)
