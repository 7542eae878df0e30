"""Rational resampling, against exact sine waves and against SciPy."""

import numpy as np
import pytest
from plate_studio.solvers.dsp.resampling import REACH, resample, resampled_length
from scipy import signal

each_ratio = pytest.mark.parametrize(("up", "down"), [(4, 5), (1, 23), (9, 7), (17, 4)])
NOISE = np.random.default_rng(0).uniform(-1, 1, 3000)


@each_ratio
def test_it_agrees_with_scipy(up, down):
    """SciPy normalises the whole filter rather than each phase, which is all the difference."""
    ratio = max(up, down)
    taps = signal.firwin(2 * REACH * ratio + 1, 1 / ratio, window=("kaiser", 10.0))
    expected = signal.resample_poly(NOISE, up, down, window=taps)
    count = resampled_length(len(NOISE), up, down)
    assert 0.85 * len(expected) < count < len(expected)
    assert resample(NOISE, up, down) == pytest.approx(expected[:count], abs=7e-6)


@each_ratio
def test_samples_stay_the_same_when_the_signal_grows(up, down):
    early = resample(NOISE[:1001], up, down)
    assert len(early) > 20
    assert early == pytest.approx(resample(NOISE, up, down)[: len(early)], abs=1e-15)


def test_the_stop_band_is_100_db_down():
    aliases = resample(np.sin(2 * np.pi * 0.61 / 23 * np.arange(9000)), 1, 23)[REACH:]
    assert abs(aliases).max() < 1e-5


@pytest.mark.parametrize("length", [0, 1, REACH])
def test_a_signal_shorter_than_the_filter_gives_no_samples(length):
    assert resample(NOISE[:length], 9, 7).shape == (0,)
