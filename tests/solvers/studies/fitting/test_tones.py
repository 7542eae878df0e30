"""Reading measured tones."""

import numpy as np
import pytest
from plate_studio.solvers.studies.fitting.tones import MeasuredTone, format_tones, read_tones


@pytest.mark.parametrize(
    "typed",
    ["52.5,98", "52,5; 98", " 52.5 Hz, 0.098 kHz", "52.5 98", [52.5, "98"], np.array([52.5, 98])],
)
def test_frequencies_are_read_in_every_form(typed):
    assert read_tones(typed) == [MeasuredTone(52.5), MeasuredTone(98)]


@pytest.mark.parametrize("typed", ["Twist=36.3, 4=117", "flc=36,3; 4=117", {"twist": 36.3, 4: 117}])
def test_modes_are_read_and_written_back(typed):
    tones = read_tones(typed)
    assert tones == [MeasuredTone(36.3, "twist"), MeasuredTone(117, 4)]
    assert read_tones(format_tones(tones)) == tones


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "0 tones"),
        ("52,5,98,2", "ambiguous"),
        ("1=5,1=6", "both"),
        ("lng=5", '"long"'),
        ("31=5", "no mode 31"),
    ],
)
def test_bad_tones_are_refused(text, reason):
    with pytest.raises(ValueError, match=reason):
        read_tones(text)
