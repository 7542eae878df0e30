"""Spectra, their peaks and spectrograms, of tones whose frequencies and levels are known."""

import pickle

import numpy as np
import pytest
from plate_studio.solvers.dsp.notes import note_name
from plate_studio.solvers.dsp.spectra import Peak, spectrogram, spectrum

RATE = 48_000


def decaying_tones(amplitudes):
    """Return a second of sine waves that decay alike, from their amplitudes by frequency."""
    t = np.arange(RATE) / RATE
    return np.exp(-3 * t) * sum(a * np.sin(2 * np.pi * f * t) for f, a in amplitudes.items())


def test_peaks_are_found_and_named():
    tones = {440.0: 1.0, 1001.3: 0.1, 5274.0: 0.01}
    peaks = spectrum(decaying_tones(tones), RATE).peaks
    assert [peak.frequency_hz for peak in peaks] == pytest.approx(list(tones), abs=0.025)
    assert [peak.level_db for peak in peaks] == pytest.approx([0, -20, -40], abs=0.05)
    assert [peak.note for peak in peaks] == ["A4 +0¢", "B5 +24¢", "E8 +0¢"]


def test_a_flat_note_is_named_by_the_nearest_one_above():
    assert note_name(254.2) == "C4 -50¢"


def test_a_crowd_of_strong_partials_does_not_hide_the_fundamental():
    tones = {60: 0.1} | dict.fromkeys(range(2000, 4000, 100), 1)
    assert round(spectrum(decaying_tones(tones), RATE).peaks[0].frequency_hz) == 60


@pytest.mark.parametrize("length", [1, 2, 5, 40])
def test_a_very_short_signal_has_a_finite_spectrum(length):
    levels = spectrum(np.ones(length), RATE).levels_db
    assert np.isfinite(levels).all()
    assert levels[0] == pytest.approx(0, abs=1e-12)


def test_a_spectrogram_follows_a_glide_and_a_decay():
    t = np.arange(2 * RATE) / RATE
    result = spectrogram(np.sin(2 * np.pi * (300 * t + 100 * t**2)) * 10 ** (-t), RATE)
    whole_windows = slice(10, None)
    times = result.step * np.arange(len(result.levels_db))[whole_windows]
    levels = result.levels_db[whole_windows]
    pitch = result.frequencies_hz[levels.argmax(axis=1)]
    assert pitch == pytest.approx(300 + 200 * times, rel=0.025)
    assert np.polyfit(times, levels.max(axis=1), 1)[0] == pytest.approx(-20, abs=0.5)


@pytest.mark.parametrize("length", [1, 2, 17])
def test_a_very_short_signal_has_a_finite_spectrogram(length):
    levels = spectrogram(np.ones(length), 10).levels_db
    assert levels.shape[1] == 400
    assert np.isfinite(levels).all()


def test_results_have_short_reprs():
    signal = decaying_tones({440: 1, 880: 0.1})
    assert repr(Peak(440.00012, -1e-9, "A4 +0¢")) == "<Peak: 440 Hz, 0.0 dB, A4 +0¢>"
    assert repr(spectrum(signal, RATE)) == "<Spectrum: 96,001 frequencies to 24000 Hz, 2 peaks>"
    assert repr(spectrogram(signal, RATE)) == (
        "<Spectrogram: 288 times 0.00333 s apart, 400 frequencies>"
    )


@pytest.mark.parametrize("analyse", [spectrum, spectrogram])
def test_results_can_be_pickled(analyse):
    result = analyse(decaying_tones({440: 1}), RATE)
    np.testing.assert_equal(vars(pickle.loads(pickle.dumps(result))), vars(result))
