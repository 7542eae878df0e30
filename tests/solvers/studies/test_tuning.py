import csv

import numpy as np
import pytest
from drawings import facts
from plate_studio.solvers import SceneError, find_modes, load_scene
from plate_studio.solvers.plate.theory.kirchhoff import stiffness_parameter
from plate_studio.solvers.studies.tuning.notes import parse_notes
from plate_studio.solvers.studies.tuning.tuner import Tuner, Unreachable
from scenes import command, modal, thorough


def navier(scene, m, n):
    wave = (m / scene.outline.width) ** 2 + (n / scene.outline.height) ** 2
    return np.pi / 2 * stiffness_parameter(scene.plate) * wave


@pytest.mark.parametrize("vary", ["width", thorough("scale"), thorough("thickness")])
def test_a_mode_is_followed_by_its_shape_to_the_exact_pitch(vary):
    """Narrowing the plate takes the (2, 1) mode past the (1, 2)."""
    (note,) = parse_notes("G#4", a4=442)
    setting = Tuner(modal(edges="supported"), 2, vary).tuned(note)
    assert 1200 * np.log2(navier(setting.scene, 2, 1) / 442) == pytest.approx(-100, abs=0.1)
    assert setting.index == (2 if vary == "width" else 1)


def test_an_unreachable_note_is_said_to_be_so():
    """No length takes a supported plate below the pitch of an endless strip."""
    with pytest.raises(Unreachable, match=r"C1 .* cannot be reached .* nearest is 60\.\d+ Hz"):
        Tuner(modal(edges="supported")).tuned(parse_notes("C1")[0])


def test_a_list_of_notes_gives_a_cut_list_with_scenes_and_drawings(tmp_path):
    done = command("tune", "glockenspiel-bar", "--notes", "C6,D6", "-o", tmp_path)
    assert done.returncode == 0, done.stderr
    rows = list(csv.DictReader((tmp_path / "cut-list.csv").read_text().splitlines()))
    for row, hertz in zip(rows, (1046.502, 1174.659), strict=True):
        solved = find_modes(load_scene(tmp_path / f"{row['note']}.toml"), 3).frequencies_hz[0]
        assert abs(1200 * np.log2(solved / hertz)) < 0.5
        width = facts(tmp_path / f"{row['note']}.dxf")["width_m"]
        assert width == pytest.approx(float(row["width_m"]), 1e-6)
    assert "--replace" in command("tune", "glockenspiel-bar", "--note", "C6", "-o", tmp_path).stderr


def test_notes_are_read_as_they_are_typed():
    found = parse_notes("a4 B♭3, F#4+50c; 1,5 kHz; C5..D5")
    semitones = 12 * np.log2([note.hertz / 440 for note in found])
    assert semitones == pytest.approx([0, -11, -2.5, 12 * np.log2(1500 / 440), 3, 4, 5])
    with pytest.raises(SceneError, match="not a note"):
        parse_notes("H4")
    with pytest.raises(SceneError, match="ambiguous"):
        parse_notes("261,63Hz")
    assert [note.hertz for note in parse_notes("440,220Hz")] == [440, 220]
