"""A recording of taps on a plate, for the tests of fitting and of reverbs."""

import numpy as np
import soundfile

# The sample rate, in Hz.
RATE = 8000


def taps(file, hertz, hiss=3e-4, click=0.3):
    """Write a second of quiet and three taps, over noise and 50 Hz hum, and return the file.

    Each tap rings the tones with amplitudes of its own.
    """
    random = np.random.default_rng(0)
    t = np.arange(RATE) / RATE
    tones = np.sin(2 * np.pi * np.outer(t, hertz)) * np.exp(-5 * t)[:, None]
    each_tap = [tones @ random.uniform(0.03, 0.1, len(hertz)) for _ in range(3)]
    sound = np.concatenate([np.zeros(RATE), *each_tap])
    sound[RATE::RATE] += click
    sound += 0.004 * np.sin(2 * np.pi * 50 * np.arange(len(sound)) / RATE)
    soundfile.write(file, sound + random.normal(0, hiss, len(sound)), RATE)
    return file
