"""Reading the notes to tune to."""

import numpy as np
import pytest
from plate_studio.solvers.studies.tuning.notes import read_notes


def test_notes_are_read_as_they_are_typed():
    notes = read_notes("a4 B♭3, F#4+50c; 1,5 kHz; C5..D5")
    semitones = 12 * np.log2([note.hertz / 440 for note in notes])
    assert semitones == pytest.approx([0, -11, -2.5, 12 * np.log2(1500 / 440), 3, 4, 5])
    assert [note.name for note in notes] == ["A4", "Bb3", "F#4+50c", "1500Hz", "C5", "C#5", "D5"]


@pytest.mark.parametrize("typed", ["440,220Hz", [440, "A3"], np.array([440, 220, 440])])
def test_a_list_may_hold_frequencies_and_repeats(typed):
    assert [note.hertz for note in read_notes(typed)] == [440, 220]


@pytest.mark.parametrize(
    ("text", "reason"),
    [("H4", "not a note"), ("261,63Hz", "ambiguous"), ("C4..440", "not a range")],
)
def test_bad_notes_are_refused(text, reason):
    with pytest.raises(ValueError, match=reason):
        read_notes(text)
