"""Placing markers."""

from ...editing.items import Layer, add_item
from ..viewport.scene_view import Pointer, SceneView
from ..viewport.tool import Tool


class MarkerTool(Tool):
    def __init__(self, layer: Layer, canvas: SceneView) -> None:
        super().__init__(canvas)
        self._layer = layer
        self.hint = f"Click to place a {layer.title.lower()}. Hold Shift to place several."

    def click(self, pointer: Pointer) -> None:
        editor, layer = self.editor, self._layer
        at = editor.rules.confine(editor.scene, layer, self.canvas.snap(pointer.at, pointer))
        changes, item = add_item(
            editor.scene, layer, editor.rules.new_point(editor.scene, layer, at)
        )
        if editor.edit(f"Add {layer.title.lower()}", changes, item) and not pointer.shift:
            self.canvas.tool_finished.emit()

    def drop(self, start: Pointer, pointer: Pointer) -> None:
        self.click(pointer)
