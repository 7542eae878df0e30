"""The tools that play a plate."""

from PySide6.QtCore import Qt

from ...viewport.tool import Pointer, Tool


class Mallet(Tool):
    hint = "Click the plate to play it. Modes has the mallet's hardness."
    cursor = Qt.CursorShape.PointingHandCursor

    def press(self, pointer: Pointer) -> None:
        x, y = pointer.at.tolist()
        if self.editor.kind.region(self.editor.scene).covers((x, y)):
            self.editor.played.emit((x, y))

    def double_click(self, pointer: Pointer) -> None:
        self.press(pointer)


class Beater(Mallet):
    hint = "Click the gong. The strike moves there, and it sounds once it has been run."
