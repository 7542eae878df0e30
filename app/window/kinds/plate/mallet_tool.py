"""The tools that play a plate."""

from PySide6.QtCore import Qt

from ...viewport.scene_view import Pointer
from ...viewport.tool import Tool


class MalletTool(Tool):
    """Strikes the plate where it is clicked, without editing the scene."""

    hint = "Click the plate to play it. Modes has the mallet's hardness."
    cursor = Qt.CursorShape.PointingHandCursor

    def press(self, pointer: Pointer) -> None:
        x, y = pointer.at.tolist()
        if self.editor.rules.region(self.editor.scene).covers((x, y)):
            self.editor.strike_played.emit((x, y))

    def double_click(self, pointer: Pointer) -> None:
        self.press(pointer)


class GongMalletTool(MalletTool):
    """Strikes a gong, which has to be run before it can be heard."""

    hint = "Click the gong. The strike moves there, and it sounds once it has been run."
