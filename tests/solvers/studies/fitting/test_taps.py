"""Picking tones from a recording of taps."""

import numpy as np
import pytest
from plate_studio.solvers import SceneError
from plate_studio.solvers.formats.sound_files import read_sound
from plate_studio.solvers.studies.fitting.taps import analyse_taps
from taps import taps


def test_the_tones_are_picked_and_the_hum_is_not(tmp_path):
    hertz = [36.3, 67.2, 101.5, 117.2, 640.0]
    spectrum = analyse_taps(*read_sound(taps(tmp_path / "taps.flac", hertz)))
    assert spectrum.tap_count == 3
    assert spectrum.lowest_tones(9) == pytest.approx(hertz, 4e-3)


def test_soft_taps_are_found_under_hiss(tmp_path):
    hertz = [67.2, 117.2]
    spectrum = analyse_taps(*read_sound(taps(tmp_path / "taps.flac", hertz, hiss=0.004, click=0)))
    assert (spectrum.tap_count, spectrum.hum_warnings(2)) == (3, [])
    assert spectrum.lowest_tones(2) == pytest.approx(hertz, 1.7e-3)


def test_hum_gets_a_warning_if_there_is_no_quiet_before_the_taps(tmp_path):
    samples, rate = read_sound(taps(tmp_path / "taps.flac", [140.0]))
    assert "may be mains hum" in analyse_taps(samples[rate:], rate).hum_warnings(2)[0]


def test_silence_is_refused():
    with pytest.raises(SceneError, match="silent"):
        analyse_taps(np.zeros((8000, 1)), 8000)
