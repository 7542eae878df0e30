"""Picking a plate's tones from a recording of taps on it.

Each tap has a spectrum of its own, and their powers are added: one transform of them all would have
a comb in it. What sounds as loudly just before a tap as after it, such as hum, is left out.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import fft, ndimage, signal

from ...core.errors import SceneError

# In seconds: a block of the envelope, the least between taps, and the most that is taken of one.
_BLOCK, _APART, _LONGEST = 0.005, 0.25, 3.0
_MOST_TAPS, _LOWEST = 20, 15.0
# The spectrum is smoothed over this part of each frequency, and has this many points in that part.
_WIDTH, _POINTS = 0.003, 4
# In dB: a tone stands this far above its surroundings, and at most this far below the strongest.
_PROMINENCE, _RANGE = 9.0, 70.0
_MAINS = np.outer([50, 60], [1, 2, 3])


@dataclass(frozen=True, eq=False)
class Taps:
    """A spectrum in dB below its strongest, and the frequencies of its tones in rising order."""

    count: int
    frequencies_hz: np.ndarray
    levels_db: np.ndarray
    tones_hz: np.ndarray
    #: Whether there was enough quiet before the first tap to tell hum by.
    has_lead: bool

    def warnings(self, count: int) -> list[str]:
        """About the lowest tones."""
        return [
            f"The tone at {hertz:.4g} Hz may be mains hum. Record again with half a second of "
            "quiet before the first tap, or leave that tone out."
            for hertz in self.tones_hz[: count * (not self.has_lead)]
            if abs(hertz / _MAINS - 1).min() < 0.006
        ]

    def lowest(self, count: int) -> list[float]:
        return [float(f"{hertz:.5g}") for hertz in self.tones_hz[:count]]


def _leaps(sound: np.ndarray, block: int) -> np.ndarray:
    """The blocks that are loud, and much louder than those just before them."""
    level = np.maximum.reduceat(abs(sound), np.arange(0, len(sound), block))
    before = ndimage.maximum_filter1d(np.pad(level, (2, 0)), 9, origin=4, mode="constant")[:-2]
    before = before.clip(np.percentile(level, 10))  # or the noise would leap at the very start
    return np.flatnonzero((level > 2.5 * before) & (level > level.max() / 8))


def _onsets(sound: np.ndarray, rate: int) -> list[int]:
    block = max(1, int(_BLOCK * rate))
    # The slope shows a tap over rumble, and the low tones show one over hiss.
    band = signal.butter(2, [_LOWEST, min(1000, rate / 4)], "band", fs=rate, output="sos")
    views = np.diff(sound, prepend=sound[0]), np.asarray(signal.sosfilt(band, sound - sound[0]))
    found: list[int] = []
    for start in block * (np.union1d(*(_leaps(view, block) for view in views)) - 1):
        if not found or start > found[-1] + _APART * rate:
            found.append(max(0, int(start)))
    return found or [0]


def _power(part: np.ndarray, window: np.ndarray, length: int) -> np.ndarray:
    return abs(np.asarray(fft.rfft((part - part.mean()) * window / window.sum(), length))) ** 2


def analyse(samples: np.ndarray, rate: int) -> Taps:
    """Of the loudest column: a sum of two microphones could cancel a tone."""
    sound = samples[:, samples.std(axis=0).argmax()].astype(float)
    if len(sound) < _APART * rate / 2 or not np.ptp(sound):
        raise SceneError("it is silent, or too short to hold a tap.")
    starts, longest = _onsets(sound, rate), int(_LONGEST * rate)
    length = fft.next_fast_len(4 * longest, real=True) or longest
    power, steady = np.zeros((2, length // 2 + 1))
    for start, stop in list(pairwise([*starts, len(sound)]))[:_MOST_TAPS]:
        part = sound[start:stop][:longest]
        power += _power(part, np.cos(np.linspace(0, np.pi / 2, len(part))) ** 2, length)
    if len(quiet := sound[: starts[0]][-longest:]) > _APART * rate / 2:
        steady = _power(quiet, np.hanning(len(quiet)), length) * min(len(starts), _MOST_TAPS)

    bins = np.arange(len(power)) * rate / length
    hertz = np.exp(np.arange(np.log(_LOWEST), np.log(0.45 * rate), _WIDTH / _POINTS))
    levels, floor = (_smoothed(each, bins, hertz) for each in (power, steady))
    tops = signal.find_peaks(
        levels, levels.max() - _RANGE, prominence=_PROMINENCE, wlen=int(0.5 * _POINTS / _WIDTH)
    )[0]
    # At the lowest frequencies, noise is hardly smoothed: it has deep dips, but no high peaks.
    around = ndimage.percentile_filter(levels, 30, int(0.7 * _POINTS / _WIDTH), mode="nearest")
    tops = tops[
        (levels[tops] > around[tops] + 1.5 * _PROMINENCE) & (levels[tops] > floor[tops] + 2)
    ]
    if not len(tops):
        raise SceneError("no ringing tone is in it. Tap the plate nearer to the microphone.")
    a, b, c = levels[tops - 1], levels[tops], levels[tops + 1]
    tones = hertz[tops] * np.exp(_WIDTH / _POINTS * (a - c) / (2 * (a - 2 * b + c)))
    return Taps(len(starts), hertz, levels - levels.max(), tones, bool(steady.any()))


def _smoothed(power: np.ndarray, bins: np.ndarray, hertz: np.ndarray) -> np.ndarray:
    """In dB."""
    edges = np.append(hertz, hertz[-1] ** 2 / hertz[-2]) * np.sqrt(hertz[0] / hertz[1])
    means = np.diff(np.interp(edges, bins + bins[1] / 2, power.cumsum())) / np.diff(edges)
    return 10 * np.log10(ndimage.gaussian_filter1d(means, _POINTS / 2).clip(1e-30))
