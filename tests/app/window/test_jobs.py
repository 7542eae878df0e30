"""Each job in the real window, from its menu to its files."""

import numpy as np
import pytest
import soundfile
from plate_studio.app.window.jobs import dialog as job_dialog
from plate_studio.app.window.kinds.plate import fit_dialog
from plate_studio.solvers import find_modes, load_scene
from plate_studio.solvers.scene.materials import personal_file, personal_library
from PySide6.QtTest import QTest
from scenes import ROOT, modal
from studio import LEFT
from taps import taps


def job(studio, name):
    jobs = studio.commands.jobs
    (found,) = (each for each in jobs.actions if each.name == name)
    jobs.actions[found].trigger()
    return jobs.dialogs[found]


def press(studio, dialog, button):
    assert button.isEnabled(), dialog.report.toPlainText()
    QTest.mouseClick(button, LEFT)
    studio.until(lambda: not dialog.errand.is_busy)
    return dialog.report.toPlainText()


def test_a_material_is_measured_from_a_recording(opened, answers, monkeypatch, tmp_path):
    studio = opened(scene := modal(edges="supported"))
    file = taps(tmp_path / "taps.wav", [*(1.2 * find_modes(scene, 2).frequencies_hz), 1500])
    monkeypatch.setattr(fit_dialog, "choose_sound", lambda *_: file)
    dialog = job(studio, "Measure the material")
    assert "Tones: there are 0" in press(studio, dialog, dialog.start_button)
    assert "Taps found: 3" in press(studio, dialog, dialog.recording)
    dialog.plot.clicked_at(np.log10(1510))
    studio.until(lambda: dialog.pictures)
    studio.pick(dialog.table.itemWidget(dialog.table.topLevelItem(1), 1), dialog.pictures[1][0])
    assert dialog.tones.text().count(",") == dialog.tones.text().count("2=") == 1
    press(studio, dialog, dialog.start_button)
    press(studio, dialog, dialog.use)
    stiffness = studio.scene.plate.solid.youngs_modulus
    assert stiffness == pytest.approx(1.44 * scene.plate.solid.youngs_modulus, 0.005)
    QTest.keyClicks(dialog.name, "<b>hard")
    press(studio, dialog, dialog.save)
    assert personal_library()["<b>hard"].youngs_modulus == stiffness
    personal_file().unlink()
    answers.append(tmp_path / "fit.png")
    assert "Wrote" in press(studio, dialog, dialog.sheet)
    assert not dialog.outdated.isVisible()
    studio.editor.edit("Thicken", {"plate.thickness": "2 mm"})
    studio.until(dialog.outdated.isVisible)
    QTest.keyClicks(dialog.mass, "1")
    assert not dialog.use.isEnabled()


def test_a_plate_is_tuned_and_its_cut_list_written(opened, monkeypatch, tmp_path):
    studio = opened(before := modal(edges="supported"))
    monkeypatch.setattr(job_dialog, "choose_folder", lambda *_: tmp_path)
    dialog = job(studio, "Tune")
    dialog.notes.setText("A2")
    studio.pick(dialog.vary, "thickness")
    press(studio, dialog, dialog.start_button)
    press(studio, dialog, dialog.use)
    assert find_modes(studio.scene, 1).frequencies_hz[0] == pytest.approx(110, 1e-4)
    press(studio, dialog, dialog.files)
    assert {file.suffix for file in tmp_path.iterdir()} == {".csv", ".toml", ".svg", ".dxf"}
    studio.commands.undo.trigger()
    assert studio.scene == before
    studio.editor.edit("Thin", {"plate.material": "brass"})
    assert not dialog.use.isEnabled()  # it would take that edit away


def test_a_reverb_is_made_heard_and_written(opened, answers, played, monkeypatch, tmp_path):
    studio = opened(load_scene(ROOT / "tests/data/every-reverb-key.toml"))
    monkeypatch.setattr(fit_dialog, "choose_sound", lambda *_: taps(tmp_path / "a.wav", [440]))
    dialog = job(studio, "Make a reverb")
    QTest.mouseClick(dialog.start_button, LEFT)
    assert press(studio, dialog, dialog.start_button) == "Stopped."
    press(studio, dialog, dialog.start_button)
    press(studio, dialog, dialog.sound)
    answers += [tmp_path / "response.wav", tmp_path / "wet.wav"]
    press(studio, dialog, dialog.response)
    press(studio, dialog, dialog.wet)
    response, wet = (soundfile.read(tmp_path / f"{name}.wav")[0] for name in ("response", "wet"))
    assert (response.shape[1], wet.shape) == (4, (32000 + len(response) - 1, 2))
    assert played[0].samples == pytest.approx(wet, abs=1e-6)


def test_a_scene_is_swept(opened, tmp_path):
    studio = opened(modal(edges="supported"))
    dialog = job(studio, "Sweep")
    dialog.folder.setText(str(tmp_path))
    studio.pick(dialog.axes[0][0], "plate.thickness")
    assert "has no values" in press(studio, dialog, dialog.start_button)
    QTest.keyClicks(dialog.axes[0][1], "2 mm")
    assert "Wrote" in press(studio, dialog, dialog.start_button)
    assert float(dialog.table.rows[0][1]) == pytest.approx(
        2 * find_modes(studio.scene, 1).frequencies_hz[0], 1e-5
    )
    assert (tmp_path / "sweep.png").exists()
