"""Spectra of struck sounds, and the names of their peaks."""

from dataclasses import dataclass

import numpy as np
from scipy import fft, ndimage

_NOTES = ("C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B")
# A peak is the highest point within this many bins of the unpadded transform, and stands
# `_PROMINENCE` dB above the lowest on either side within its own tenth of an octave or so.
_ISOLATION = 4
_PROMINENCE = 3.0
_RANGE = 60.0
_PADDING = 4


def note_name(frequency: float) -> str:
    """The nearest equal-tempered note at A4 = 440 Hz, and the cents from it: `A4 +12¢`."""
    pitch = 69 + 12 * np.log2(frequency / 440)
    note = round(pitch)
    return f"{_NOTES[note % 12]}{note // 12 - 1} {round(100 * (pitch - note)):+d}¢"


@dataclass(frozen=True)
class Peak:
    frequency_hz: float
    level_db: float
    note: str


@dataclass(frozen=True, eq=False)
class Spectrum:
    """Levels in dB below the strongest, and the strongest peaks in order of frequency."""

    frequencies_hz: np.ndarray
    levels_db: np.ndarray
    peaks: list[Peak]


def spectrum(signal: np.ndarray, sample_rate: float, peaks: int = 12) -> Spectrum:
    """The spectrum of a signal that starts from rest: only its end is faded, to keep the attack."""
    fade = np.cos(np.linspace(0, np.pi / 2, len(signal))) ** 2
    padding = _PADDING if len(signal) < 2**20 else 1
    length = fft.next_fast_len(max(16, padding * len(signal)), real=True) or 16
    size = np.abs(np.asarray(fft.rfft(signal * fade, length)))
    levels = 20 * np.log10(np.maximum(size / max(size.max(), 1e-300), 1e-10))
    step, reach = sample_rate / length, _ISOLATION * padding
    tops = np.flatnonzero(
        (levels == ndimage.maximum_filter1d(levels, 2 * reach + 1)) & (levels > -_RANGE)
    )
    tops = tops[(tops > reach // 2) & (tops < len(levels) - 1)]
    found = []
    for top in tops[np.argsort(-levels[tops])]:
        wide = max(reach, top // 14)
        floor = max(levels[max(0, top - wide) : top].min(), levels[top : top + wide].min())
        if levels[top] - floor >= _PROMINENCE:
            before, at, after = levels[top - 1 : top + 2]
            frequency = float(step * (top + (before - after) / (2 * (before - 2 * at + after))))
            found.append(Peak(frequency, float(at), note_name(frequency)))
        if len(found) == peaks:
            break
    return Spectrum(
        step * np.arange(len(levels)), levels, sorted(found, key=lambda p: p.frequency_hz)
    )
