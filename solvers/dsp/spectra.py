"""Spectra of struck sounds, and the names of their peaks."""

from dataclasses import dataclass

import numpy as np
from scipy import fft, ndimage

from .notes import note_name

# A peak is the highest point within this many bins of the unpadded transform, and stands
# `_PROMINENCE` dB above the lowest on either side within its own tenth of an octave or so.
_ISOLATION = 4
_PROMINENCE = 3.0
_RANGE = 45.0
_PADDING = 4
# A tone that goes round fewer times than this has no pitch worth naming.
_FEWEST_CYCLES = 10
_PEAKS = 12
_LOUD = -30.0
_COLUMNS, _ROWS = 300, 400


@dataclass(frozen=True)
class Peak:
    frequency_hz: float
    level_db: float
    note: str


@dataclass(frozen=True, eq=False)
class Spectrum:
    """Levels in dB below the strongest, and the main peaks in order of frequency."""

    frequencies_hz: np.ndarray
    levels_db: np.ndarray
    peaks: list[Peak]


def spectrum(signal: np.ndarray, sample_rate: float, highest: float = np.inf) -> Spectrum:
    """The spectrum of a signal that starts from rest: only its end is faded, to keep the attack.

    Peaks are looked for below `highest` hertz.
    """
    fade = np.cos(np.linspace(0, np.pi / 2, len(signal))) ** 2
    padding = _PADDING if len(signal) < 2**20 else 1
    length = fft.next_fast_len(max(16, padding * len(signal)), real=True) or 16
    size = np.abs(np.asarray(fft.rfft(signal * fade, length)))
    levels = 20 * np.log10(np.maximum(size / max(size.max(), 1e-300), 1e-10))
    step = sample_rate / length
    peaks = []
    tops = _tops(levels[: int(min(len(levels), highest / step + 2))], padding)
    for top in sorted(_chosen(tops, levels)):
        before, at, after = levels[top - 1 : top + 2]
        frequency = float(step * (top + (before - after) / (2 * (before - 2 * at + after))))
        peaks.append(Peak(frequency, float(at), note_name(frequency)))
    return Spectrum(step * np.arange(len(levels)), levels, peaks)


@dataclass(frozen=True, eq=False)
class Spectrogram:
    """`levels_db[n, k]`, below the strongest, is at time n × `step` and at `frequencies_hz[k]`.

    The frequencies rise by equal ratios.
    """

    step: float
    frequencies_hz: np.ndarray
    levels_db: np.ndarray


def spectrogram(signal: np.ndarray, sample_rate: float) -> Spectrogram:
    """Hann windows of an eighth of the signal, up to 85 ms, at a few hundred times."""
    width = int(np.clip(len(signal) // 8, 16, max(16, 0.085 * sample_rate)))
    hop = max(1, len(signal) // _COLUMNS)
    padded = np.pad(signal.astype(np.float32), (width // 2, max(0, width - len(signal))))
    windows = np.lib.stride_tricks.sliding_window_view(padded, width)[::hop]
    length = fft.next_fast_len(2 * width, real=True) or width
    sizes = np.abs(np.asarray(fft.rfft(windows * np.hanning(width).astype(np.float32), length)))
    bins = np.geomspace(max(2.0, 20 * length / max(sample_rate, 400)), length // 2, _ROWS)
    # A row is the highest of its bins where it has several, and lies between two where it has none.
    whole, part = np.minimum(bins.astype(int), length // 2 - 1), bins % 1
    between = sizes[:, whole] * (1 - part) + sizes[:, whole + 1] * part
    highest = np.maximum.reduceat(sizes, whole, axis=1)
    rows = np.where(np.diff(whole, append=length) > 1, highest, between)
    levels = 20 * np.log10(np.maximum(rows / max(rows.max(), 1e-300), 1e-10))
    return Spectrogram(hop / sample_rate, bins * sample_rate / length, levels.astype(np.float32))


def _tops(levels: np.ndarray, padding: int) -> list[int]:
    """The bins of the peaks, strongest first."""
    reach = _ISOLATION * padding
    highest = levels == ndimage.maximum_filter1d(levels, 2 * reach + 1)
    tops = np.flatnonzero(highest & (levels > -_RANGE))
    tops = tops[(tops >= _FEWEST_CYCLES * padding) & (tops < len(levels) - 1)]

    def stands_out(top: int) -> bool:
        wide = max(reach, top // 14)
        floor = max(levels[max(0, top - wide) : top].min(), levels[top : top + wide].min())
        return levels[top] - floor >= _PROMINENCE

    ranked = tops[np.argsort(-levels[tops])][:400].tolist()
    return [top for top in ranked if stands_out(top)] or ranked[:1]


def _chosen(tops: list[int], levels: np.ndarray) -> list[int]:
    """The loud peaks that lead their octave, so that a crowd of high partials cannot hide the
    fundamental, and then the strongest of the rest."""
    leaders: list[int] = []
    for top in tops:
        if levels[top] > _LOUD and all(abs(np.log2(top / n)) > 0.6 for n in leaders):
            leaders.append(top)
    return list(dict.fromkeys(leaders + tops))[:_PEAKS]
