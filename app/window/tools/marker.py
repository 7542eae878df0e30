"""The tool that places markers."""

from ...editing.items import Layer, add_item
from ..viewport.scene_view import Pointer, SceneView
from ..viewport.tool import Tool


class MarkerTool(Tool):
    """Adds a marker of one layer, such as a probe or a strike, where the canvas is clicked."""

    def __init__(self, layer: Layer, canvas: SceneView) -> None:
        super().__init__(canvas)
        self._layer = layer
        self.hint = f"Click to place a {layer.title.lower()}. Hold Shift to place several."

    def click(self, pointer: Pointer) -> None:
        scene = self.editor.scene
        rules = self.editor.rules
        at = rules.confine(scene, self._layer, self.canvas.snap(pointer.at, pointer))
        changes, item = add_item(scene, self._layer, rules.new_point(scene, self._layer, at))
        is_valid = self.editor.edit(f"Add {self._layer.title.lower()}", changes, item)
        if is_valid and not pointer.shift:
            self.canvas.tool_finished.emit()

    def drop(self, start: Pointer, pointer: Pointer) -> None:
        self.click(pointer)
