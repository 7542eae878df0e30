"""Placing markers."""

from typing import TYPE_CHECKING

from ...editing.items import Layer, addition
from ..viewport.tool import Pointer, Tool

if TYPE_CHECKING:
    from ..viewport.canvas import Canvas


class Place(Tool):
    def __init__(self, layer: Layer, canvas: "Canvas") -> None:
        super().__init__(canvas)
        self._layer = layer
        self.hint = f"Click to place a {layer.title.lower()}. Hold Shift to place several."

    def click(self, pointer: Pointer) -> None:
        editor, layer = self.editor, self._layer
        at = editor.kind.confined(editor.scene, layer, self.canvas.snapped(pointer.at, pointer))
        changes, item = addition(
            editor.scene, layer, editor.kind.new_point(editor.scene, layer, at)
        )
        if editor.edit(f"Add {layer.title.lower()}", changes, item) and not pointer.shift:
            self.canvas.tool_finished.emit()

    def drop(self, start: Pointer, pointer: Pointer) -> None:
        self.click(pointer)
