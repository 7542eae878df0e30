"""Drawing rectangles, ellipses and circles."""

import numpy as np

from ...editing.contour import round_point
from ...editing.items import Changes, Layer
from ...editing.transforms import preview_outline
from ..viewport.overlay import Overlay
from ..viewport.scene_view import Pointer, SceneView
from ..viewport.tool import Tool


class DrawTool(Tool):
    """Shows a shape as it is drawn, and puts it in the scene when it is done."""

    def __init__(self, layer: Layer, canvas: SceneView) -> None:
        super().__init__(canvas)
        self.layer = layer
        self.shape: Changes | None = None

    def finish(self, shape: Changes) -> bool:
        changes, item = self.editor.rules.add_shape(self.editor.scene, self.layer, shape)
        if is_done := self.editor.edit(f"Draw {self.layer.title.lower()}", changes, item):
            self.canvas.tool_finished.emit()
        return is_done

    def drop(self, start: Pointer, pointer: Pointer) -> None:
        shape, self.shape = self.shape, None
        if shape:
            self.finish(shape)

    def cancel(self) -> bool:
        shape, self.shape = self.shape, None
        return bool(shape)

    def paint(self, overlay: Overlay) -> None:
        if self.shape and (points := preview_outline(self.shape)) is not None:
            overlay.draw_outline(points, overlay.theme.accent, filled=True)
            overlay.draw_size_label(self.shape)


class BoxTool(DrawTool):
    def __init__(self, layer: Layer, name: str, canvas: SceneView) -> None:
        super().__init__(layer, canvas)
        self._name = name
        self.hint = (
            f"Drag to draw the {layer.title.lower()}. Shift makes its sides equal, "
            "and Alt draws from the middle."
        )

    def drag(self, start: Pointer, pointer: Pointer) -> None:
        corner = self.canvas.snap(start.at, pointer)
        reach = self.canvas.snap(pointer.at, pointer) - corner
        if pointer.shift:
            reach = np.copysign(abs(reach).max(), reach)
        center = round_point(corner if pointer.alt else corner + reach / 2)
        width, height = round_point(abs(reach) * (1 + pointer.alt))
        self.shape = {"shape": self._name, "width": width, "height": height, "center": center}
        if self._name == "ellipse" and pointer.shift:
            self.shape = {"shape": "circle", "radius": width / 2, "center": center}
        if not (width and height):
            self.shape = None


class CircleTool(DrawTool):
    hint = "Drag from the centre, or click for a small one."

    def _circle(self, center: Pointer, radius: float, pointer: Pointer) -> Changes:
        step = self.canvas.step(pointer)
        at = round_point(self.canvas.snap(center.at, pointer))
        return {
            "shape": "circle",
            "radius": round(max(1, round(radius / step)) * step, 9),
            "center": at,
        }

    def click(self, pointer: Pointer) -> None:
        self.finish(self._circle(pointer, 16 / self.canvas.camera.scale, pointer))

    def drag(self, start: Pointer, pointer: Pointer) -> None:
        self.shape = self._circle(start, float(np.hypot(*(pointer.at - start.at))), pointer)
