"""Sound files to give to the jobs."""

import numpy as np
import soundfile

RATE = 8000


def taps(file, hertz, hiss=3e-4, click=0.3):
    """Three taps that each ring the tones differently, over noise and mains hum."""
    random, t = np.random.default_rng(0), np.arange(RATE) / RATE
    rings = np.sin(2 * np.pi * np.outer(t, hertz)) * np.exp(-5 * t)[:, None]
    sound = np.concatenate([0 * t, *(rings @ random.uniform(0.03, 0.1, len(hertz)) for _ in "abc")])
    sound[RATE::RATE] += click
    sound += 0.004 * np.sin(2 * np.pi * 50 * np.arange(len(sound)) / RATE)
    soundfile.write(file, sound + random.normal(0, hiss, len(sound)), RATE)
    return file
