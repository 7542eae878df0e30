"""Tuning a plate in the window, from its menu to its files."""

import pytest
from job_dialogs import open_job, press
from plate_studio.app.window.files import prompts
from plate_studio.solvers import find_modes
from scenes import modal


def test_a_plate_is_tuned_and_its_cut_list_written(open_studio, monkeypatch, tmp_path):
    studio = open_studio(before := modal(edges="supported"))
    monkeypatch.setattr(prompts, "choose_folder", lambda *_: tmp_path)
    dialog = open_job(studio, "Tune")
    dialog.notes.setText("A2")
    studio.pick(dialog.variable, "thickness")
    press(studio, dialog, dialog.start_button)
    press(studio, dialog, dialog.use_button)
    assert find_modes(studio.scene, 1).frequencies_hz[0] == pytest.approx(110, 1e-4)
    press(studio, dialog, dialog.export_button)
    assert {file.suffix for file in tmp_path.iterdir()} == {".csv", ".toml", ".svg", ".dxf"}
    studio.commands.undo.trigger()
    assert studio.scene == before
    studio.editor.edit("Thin", {"plate.material": "brass"})
    assert not dialog.use_button.isEnabled()  # it would take that edit away
