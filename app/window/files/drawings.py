"""Bringing a drawing into the window's scene, and writing one of it."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from ....solvers import SceneError

if TYPE_CHECKING:
    from ..main_window import MainWindow


def import_drawing(window: "MainWindow", file: Path | None = None) -> None:
    from .import_dialog import FILTER, ImportDialog

    folder = str(window.files.usual_path("").parent)
    if not (
        chosen := file or QFileDialog.getOpenFileName(window, "Import a drawing", folder, FILTER)[0]
    ):
        return
    try:
        dialog = ImportDialog(
            window, window.editor, Path(chosen), window.preferences.now.length_unit
        )
    except SceneError as error:
        return window.notice.say(str(error))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.accepted.connect(window.canvas.fit)
    dialog.open()


def export_drawing(window: "MainWindow") -> None:
    """With the nodal lines of the mode in view, if there is one."""
    from ....solvers.formats.drawing_export import write_drawing
    from ....solvers.results.contours import nodal_lines

    scene, shape = window.editor.scene, window.companion.shape_in_view()

    def write(to: Path) -> None:
        write_drawing(scene, to, nodal_lines(shape()) if shape else ())

    window.exports.file("Export a drawing, as .svg or .dxf", ".svg", "Drawings", write, ".dxf")
