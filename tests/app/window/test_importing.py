"""Drawings in the real window."""

import pytest
from drawings import HOLE, PEN, PLATE, dxf, facts, loose_plate, svg
from plate_studio.app.window.files.drawings import import_drawing
from plate_studio.app.window.files.import_dialog import ImportDialog
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from studio import LEFT, PLAIN


def test_a_drawing_is_previewed_chosen_from_imported_undone_and_exported(opened, answers, tmp_path):
    studio = opened()
    before = studio.scene
    import_drawing(studio.window, dxf(tmp_path, loose_plate, units=6))
    dialog = studio.window.findChild(ImportDialog)
    assert "Is it really" in dialog.report.toPlainText()
    assert not dialog.import_button.isEnabled()
    studio.pick(dialog.unit, "mm")
    assert "300 mm × 200 mm. Holes: 1." in dialog.report.toPlainText()
    dialog.reject()

    import_drawing(
        studio.window, svg(tmp_path, f'{PLATE}{HOLE}<circle cx="170" cy="130" r="20" {PEN}/>')
    )
    dialog = studio.window.findChildren(ImportDialog)[-1]
    QTest.mouseClick(dialog.picture, LEFT, PLAIN, QPoint(280, 210))  # the hole in the middle
    QTest.keyClicks(dialog.lengths["width"], "150")
    QTest.keyClick(dialog.lengths["width"], Qt.Key.Key_Tab)
    dialog.lengths["width"].editingFinished.emit()
    QTest.mouseClick(dialog.import_button, LEFT)
    assert studio.scene.region.size == pytest.approx([0.15, 0.1])
    assert [hole.radius for hole in studio.scene.holes] == pytest.approx([0.0125])
    studio.settle()

    answers.append(file := tmp_path / "out.dxf")
    studio.commands.export_drawing.trigger()
    studio.until(file.exists)
    assert facts(file)["area_m2"] == pytest.approx(studio.scene.region.area, 1e-5)
    studio.commands.undo.trigger()
    assert studio.scene == before
