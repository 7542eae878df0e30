"""Reverberation times, and convolution with an impulse response."""

import numpy as np
import pytest
from plate_studio.solvers.dsp.reverberation import apply_reverb, octave_t60s


def test_the_t60_of_decaying_noise_is_measured():
    t = np.arange(16000)[:, None] / 8000
    noise = np.random.default_rng(0).normal(size=(len(t), 16)) * 1000 ** (-t / 0.9)
    assert octave_t60s(noise, 8000, np.array([250, 2000])) == pytest.approx(0.9, 0.03)


def test_each_side_of_a_sound_goes_through_its_own_two_channels():
    response = np.zeros((9, 4))
    response[[1, 3, 5, 7], range(4)] = 1
    click_on_right = np.array([[0, 1], [0, 0], [0, 0]], np.float32)
    wet = apply_reverb(click_on_right, 8000, response, 8000, mix=1)
    assert (len(wet), np.argwhere(abs(wet) > 1e-4).tolist()) == (11, [[5, 0], [7, 1]])
