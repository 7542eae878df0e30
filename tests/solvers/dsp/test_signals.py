import numpy as np
import pytest
from plate_studio.solvers.dsp.decimation import Decimator, slope_kernel, value_kernel
from plate_studio.solvers.dsp.notes import note_name
from plate_studio.solvers.dsp.spectra import spectrogram, spectrum


def filtered(kernel, factor, frequency):
    """A unit sine of `frequency` cycles a sample, pushed in uneven batches."""
    signal = np.sin(2 * np.pi * frequency * np.arange(1, 400 * factor) / factor)[None]
    decimator = Decimator(kernel[None], factor)
    output = np.hstack([decimator.push(part) for part in np.hsplit(signal, [3, 4, 100, 333])])[0]
    return output[60:], 2 * np.pi * frequency * np.arange(60, len(output))


@pytest.mark.parametrize("factor", [2, 3, 8])
@pytest.mark.parametrize("frequency", [0.002, 0.03, 0.2, 0.41])
def test_values_and_slopes_are_exact_in_the_pass_band(factor, frequency):
    values, phase = filtered(value_kernel(factor, ahead=0.1), factor, frequency)
    assert values == pytest.approx(np.sin(phase + 0.2 * np.pi * frequency), abs=1e-3)
    slopes, phase = filtered(slope_kernel(factor), factor, frequency)
    assert slopes / (2 * np.pi * frequency) == pytest.approx(np.cos(phase), abs=2e-3)


@pytest.mark.parametrize("frequency", [0.54, 0.7, 0.95])
def test_nothing_above_the_nyquist_frequency_gets_through(frequency):
    assert abs(filtered(value_kernel(2), 2, frequency)[0]).max() < 2e-4


def test_peaks_are_found_and_named():
    t = np.arange(48000) / 48000
    tones = {440.0: 1.0, 1001.3: 0.1, 5274.0: 0.01}
    signal = sum(a * np.exp(-3 * t) * np.sin(2 * np.pi * f * t) for f, a in tones.items())
    peaks = spectrum(signal, 48000).peaks
    assert [peak.frequency_hz for peak in peaks] == pytest.approx(list(tones), abs=0.05)
    assert [peak.level_db for peak in peaks] == pytest.approx([0, -20, -40], abs=0.3)
    assert [peak.note for peak in peaks] == ["A4 +0¢", "B5 +24¢", "E8 +0¢"]
    assert note_name(254.2) == "C4 -50¢"


def test_a_crowd_of_strong_partials_does_not_hide_the_fundamental():
    t = np.arange(48000) / 48000
    tones = {60: 0.1} | dict.fromkeys(range(2000, 4000, 100), 1)
    signal = sum(a * np.exp(-3 * t) * np.sin(2 * np.pi * f * t) for f, a in tones.items())
    assert round(spectrum(signal, 48000).peaks[0].frequency_hz) == 60


@pytest.mark.parametrize("length", [1, 2, 5, 40])
def test_a_very_short_signal_has_a_finite_spectrum(length):
    assert np.isfinite(spectrum(np.ones(length), 48000).levels_db).all()


def test_a_spectrogram_follows_a_glide_and_a_decay():
    t = np.arange(96_000) / 48_000
    found = spectrogram(np.sin(2 * np.pi * (300 * t + 100 * t**2)) * 10 ** (-t), 48_000)
    times = found.step * np.arange(len(found.levels_db))
    pitch = found.frequencies_hz[found.levels_db.argmax(axis=1)]
    assert pitch[10:] == pytest.approx(300 + 200 * times[10:], rel=0.025)
    assert np.polyfit(times[10:], found.levels_db[10:].max(axis=1), 1)[0] == pytest.approx(
        -20, abs=0.5
    )
    assert [spectrogram(np.ones(n), 10).levels_db.shape[1] for n in (1, 2, 17)] == [400] * 3
