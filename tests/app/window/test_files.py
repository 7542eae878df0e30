"""Opening, saving, recovering and exporting from the window."""

import csv
import errno
import os

import pytest
import soundfile
from PIL import Image
from plate_studio.app.editing.document import Document
from plate_studio.solvers import example_names, load_scene, save_scene
from plate_studio.solvers.formats.scene_files import example_file
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox
from scenes import plate
from studio import LEFT, PLAIN

SAY = QMessageBox.StandardButton


@pytest.fixture
def file(tmp_path):
    save_scene(plate(duration=0.02), path := tmp_path / "mine & ünï.toml")
    return path


def test_unsaved_work_is_asked_about(opened, answers, file):
    studio = opened(file)
    studio.type("plate.thickness", "2")
    answers.append(SAY.Cancel)
    assert not studio.window.close()
    answers.append(SAY.Save)
    studio.keys("Ctrl+N")
    assert load_scene(file).plate.thickness == 0.002
    assert studio.editor.document.name == "untitled"

    studio.type("plate.thickness", "3")
    answers += [SAY.Save, None]  # and then thinks better of it
    assert not studio.window.close()
    answers.append(SAY.Discard)
    assert studio.window.close()


def test_a_value_that_is_still_being_typed_is_saved(opened, file):
    studio = opened(file)
    (entry := studio.control("plate.thickness")).setFocus()
    entry.selectAll()
    QTest.keyClicks(entry, "4")
    studio.keys("Ctrl+S")
    assert load_scene(file).plate.thickness == 0.004


def test_a_failed_save_leaves_the_file_and_the_work(opened, answers, file, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    studio, text = opened(file), file.read_text()
    studio.type("plate.thickness", "2")
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        studio.keys("Ctrl+S")
    assert "No space left" in studio.window.notice.text()
    assert (file.read_text(), list(file.parent.iterdir())) == (text, [file])
    assert studio.window.isWindowModified()

    file.write_text(f"# Edited elsewhere.\n{text}")
    answers.append(SAY.Cancel)
    studio.keys("Ctrl+S")
    assert file.read_text().startswith("# Edited")
    answers.append(SAY.Discard)
    studio.keys("F5")
    assert studio.editor.document.text.startswith("# Edited")


def test_the_gallery_opens_an_example_that_is_never_saved_over(opened, answers, tmp_path):
    studio = opened(plate(cells=48, duration=30))
    gallery = studio.window.gallery
    assert all(not gallery.item(n).icon().pixmap(80).isNull() for n in range(len(example_names())))
    studio.press(studio.commands.run)
    (disc,) = gallery.findItems("bronze", Qt.MatchFlag.MatchContains)
    gallery.scrollToItem(disc)
    QTest.mouseClick(gallery.viewport(), LEFT, PLAIN, gallery.visualItemRect(disc).center())
    studio.settle()
    assert studio.canvas.frame.field.layout.region.size == pytest.approx([0.26, 0.26])
    assert not studio.session.jobs
    answers.append(copy := tmp_path / "copy.toml")
    studio.keys("Ctrl+S")
    assert copy.read_text() == example_file("bronze-disc").read_text()


def drop(window, path):
    (data := QMimeData()).setUrls([QUrl.fromLocalFile(path)])
    rest = (Qt.DropAction.CopyAction, data, LEFT, PLAIN)
    QApplication.sendEvent(window, QDragEnterEvent(QPointF(400, 300), *rest))
    QApplication.sendEvent(window, QDropEvent(QPointF(400, 300), *rest))


def test_a_dropped_file_opens_or_says_why_not(opened, file):
    studio = opened()
    (bad := file.with_name("bad.toml")).write_text("kind = plate")
    drop(studio.window, bad)
    studio.until(lambda: "line 1" in studio.window.notice.text())
    drop(studio.window, file)
    studio.until(lambda: studio.editor.document.path == file)


@pytest.mark.thorough
def test_a_scene_that_cannot_run_opens_to_be_mended(opened):
    studio = opened()
    studio.window.files.show(Document(plate(cells=9000)))
    studio.until(lambda: "The limit is 4096" in studio.window.notice.text())
    assert not studio.window.picture().isNull()
    studio.choose("Run")
    studio.type("run.cells", "20")
    studio.settle()
    assert studio.session.about.resolution == "20 × 13 cells"


def test_the_layout_the_choices_and_recent_files_are_remembered(opened, file, tmp_path):
    studio = opened(file, home=(home := tmp_path / "home"))
    studio.menu(studio.commands.units, "Inches")
    studio.commands.panes["Scene and examples"].trigger()
    studio.window.panes.tabs["other plots"].setCurrentIndex(1)
    studio.window.panes.root.moveSplitter(studio.window.width() - 258, 1)
    width = studio.window.inspector.width()
    studio.window.close()

    studio = opened(home=home)
    assert studio.control("plate.thickness").text().endswith(" in")
    assert not studio.window.tree.isVisible()
    assert studio.window.plots.panels["Spectrogram"].isVisible()
    assert studio.window.inspector.width() == pytest.approx(width, abs=2)
    studio.menu(studio.commands.recent, str(file).replace("&", "&&"))
    assert studio.editor.document.path == file

    (home / "preferences.json").write_text('{"volume": "loud"')
    assert opened(home=home).window.preferences.values.volume == 0.8


def test_autosaved_work_is_offered_but_never_taken_from_a_living_window(opened, file, tmp_path):
    first = opened(file, home=(home := tmp_path / "home"))
    first.type("plate.thickness", "2")
    first.until(lambda: list(home.glob("autosave/*.json")))
    second = opened(home=home)
    second.window.files.recover(is_scene_chosen=True)
    assert not second.window.notice.text()

    first.window.shut_down(keeps_work=True)
    second.window.files.recover(is_scene_chosen=True)
    QTest.mouseClick(second.window.notice.buttons[0], LEFT)
    assert (second.scene.plate.thickness, second.editor.document.path) == (0.002, file)
    assert second.window.isWindowModified()
    second.press(second.commands.undo)
    second.until(lambda: not list(home.glob("autosave/*.json")))


def test_exports_run_the_scene_if_need_be(opened, answers, played, tmp_path):
    studio = opened(plate(duration=0.02))
    files = {
        name: tmp_path / name for name in ("sound.wav", "traces.csv", "spectrum.csv", "picture.png")
    }
    for file in files.values():
        answers.append(file)
        getattr(studio.commands, f"export_{file.stem}").trigger()
        studio.until(lambda file=file: file.name in studio.window.notice.text())
    assert soundfile.info(files["sound.wav"]).frames == 960
    with files["traces.csv"].open() as table:
        column = [float(row["probe1.displacement_m"]) for row in csv.DictReader(table)]
    assert column == pytest.approx(studio.session.result.traces.probes["probe1"]["displacement_m"])
    assert files["spectrum.csv"].read_text().startswith("frequency_hz,level_db\n0,")
    with Image.open(files["picture.png"]) as picture:
        assert picture.size == (1920, 1080)
    assert not played

    answers.append(files["sound.wav"] / "under a file.wav")
    studio.commands.export_sound.trigger()
    studio.until(lambda: "Nothing was written" in studio.window.notice.text())


@pytest.mark.parametrize("closes", [False, True], ids=["cancel", "close"])
@pytest.mark.thorough
def test_giving_up_a_recording_leaves_no_file(opened, answers, tmp_path, closes):
    studio = opened(plate(duration=0.05))
    studio.press(studio.commands.record)
    answers.append(tmp_path / "long.mp4")
    QTest.mouseClick(studio.window.exports.dialog.record_button, LEFT)
    studio.until(lambda: list(tmp_path.glob("*/long.mp4")))
    studio.keys("Esc")
    assert studio.session.jobs
    answers += [SAY.Yes] * closes
    studio.window.close() if closes else QTest.mouseClick(studio.window.status.cancel_button, LEFT)
    studio.until(lambda: not list(tmp_path.iterdir()))


@pytest.mark.thorough
def test_an_export_is_of_the_scene_as_it_stood_whatever_happens_next(opened, answers, tmp_path):
    studio = opened(plate(duration=0.5))
    answers += [tmp_path / "a.mp3", path := tmp_path / "a.wav"]
    studio.commands.export_sound.trigger()
    assert "End its name in .wav" in studio.window.notice.text()
    studio.commands.export_sound.trigger()
    studio.keys("Ctrl+N")
    studio.until(lambda: not studio.session.jobs)
    assert (soundfile.info(path).duration, studio.session.result) == (0.5, None)


def test_frames_are_not_replaced_unasked(opened, answers, tmp_path):
    (old := tmp_path / "f-00000.png").write_text("mine")
    studio = opened()
    studio.press(studio.commands.record)
    answers += [tmp_path / "f.png", SAY.Cancel]
    QTest.mouseClick(studio.window.exports.dialog.record_button, LEFT)
    assert (old.read_text(), studio.session.jobs) == ("mine", {})
