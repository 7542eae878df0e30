"""The signals s(t) of the sources, each given by its integral Q(t), which is a flow of volume.

A step takes differences of Q, so the pushes add up to exactly Q. Any remainder would fill a sealed
room for ever.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
from scipy import fft, ndimage

from ..core.errors import SceneError
from ..scene.waves.sources import Source

# A Ricker pulse is 30 dB down at this multiple of its frequency.
_RICKER_TOP = 2.5
# A tone or a chirp fades in over this many cycles: a ramp of 2.5 leaves no steady pressure behind.
_RAMP = 2.5
# A sound file is cut off below this many hertz, so that an offset in it cannot fill a room.
_LOWEST = 10.0
# Its top frequency has all but this part of the energy below it.
_SPILL = 0.01
_MOST_SAMPLES = 2**27


@dataclass(frozen=True, eq=False)
class Signal:
    """`flow(t)` is Q at unit amplitude, for t from 0 to `length`; it is zero outside.

    Most of it is near `pitch` hertz, and little is above `top`. The last `tail` seconds are
    only a filter's dying away.
    """

    flow: Callable[[np.ndarray], np.ndarray]
    length: float
    pitch: float
    top: float
    tail: float = 0.0

    def repeated(self, t: np.ndarray, interval: float | None) -> np.ndarray:
        """Q at any times, if it starts again at each `interval`."""
        if not interval or self.length == np.inf:
            return self._once(t)
        latest = np.floor(t / interval)
        copies = range(int(np.ceil(self.length / interval)))
        return np.sum([self._once(t - (latest - n) * interval) * (latest >= n) for n in copies], 0)

    def _once(self, t: np.ndarray) -> np.ndarray:
        flow, sounds = np.zeros(t.shape), (t > 0) & (t < self.length)
        flow[sounds] = self.flow(t[sounds])
        return flow


def _fade(cycles: np.ndarray) -> np.ndarray:
    return np.sin(np.pi / 2 * np.minimum(cycles / _RAMP, 1)) ** 2


def _ricker(f: float, t: np.ndarray) -> np.ndarray:
    return (t - 1.5 / f) * np.exp(-((np.pi * (f * t - 1.5)) ** 2))


def _tone(f: float, t: np.ndarray) -> np.ndarray:
    return -_fade(f * t) * np.cos(2 * np.pi * f * t) / (2 * np.pi * f)


def _burst(f: float, cycles: float, t: np.ndarray) -> np.ndarray:
    """Odd about its middle, so that it leaves no volume behind."""
    window = np.sin(np.pi * f * t / cycles) ** 2
    return window * np.sin(np.pi * (2 * f * t - cycles)) / (2 * np.pi * f)


def _chirp(first: float, last: float, length: float, t: np.ndarray) -> np.ndarray:
    """The frequency moves at a steady rate."""
    f = first + (last - first) * t / length
    cycles, total = (first + f) / 2 * t, (first + last) / 2 * length
    return -_fade(cycles) * _fade(total - cycles) * np.cos(2 * np.pi * cycles) / (2 * np.pi * f)


def signal_of(source: Source, field: str, until: float | None, highest: float) -> Signal:
    """A sound file is read up to the time `until`, and is filtered to below `highest` hertz."""
    f = source.frequency
    match source.signal:
        case "ricker":
            return Signal(partial(_ricker, f), 3 / f, f, _RICKER_TOP * f)
        case "tone":
            return Signal(partial(_tone, f), np.inf, f, f)
        case "burst":
            cycles = source.cycles
            return Signal(partial(_burst, f, cycles), cycles / f, f, f * (1 + 1.5 / cycles))
        case "chirp":
            last = source.end_frequency or 2 * f
            length = source.duration or 100 / (f + last)
            return Signal(partial(_chirp, f, last, length), length, (f + last) / 2, max(f, last))
    if not source.file:
        raise SceneError(
            "is missing. Name a sound file, or choose another signal.", f"{field}.file"
        )
    try:
        return _recording(source.file, Path(source.file).stat().st_mtime_ns, until, highest)
    except OSError as error:
        raise SceneError(f"cannot read {source.file}: {error.strerror}.", f"{field}.file") from None
    except ValueError as error:
        raise SceneError(f"{source.file} {error}", f"{field}.file") from None


def _samples(path: str, until: float | None) -> tuple[np.ndarray, int]:
    import soundfile

    if not Path(path).is_file():
        raise ValueError("is not a file. Name a WAV, FLAC, Ogg or MP3 file.")
    try:
        with Path(path).open("rb") as stream, soundfile.SoundFile(stream) as file:
            count = min(file.frames, round(file.samplerate * ((until or 600) + 0.1)))
            if count * file.channels > _MOST_SAMPLES:
                raise ValueError(
                    f"has over {_MOST_SAMPLES:,} samples to read. Shorten it, or run.duration."
                )
            samples = file.read(count, "float32", always_2d=True).mean(axis=1)
    except soundfile.LibsndfileError:
        raise ValueError("is not a sound that can be read. Save it as WAV or FLAC.") from None
    if not (len(samples) and np.isfinite(samples).all()):
        raise ValueError("is empty, or holds values that are not numbers. Export it again.")
    return samples, file.samplerate


@lru_cache(maxsize=4)
def _recording(path: str, changed: int, until: float | None, highest: float) -> Signal:
    samples, rate = _samples(path, until)
    count = fft.next_fast_len(len(samples) + round(4 * rate / _LOWEST), real=True) or 2
    sizes, f = np.asarray(fft.rfft(samples, count)), fft.rfftfreq(count, 1 / rate)
    energy = np.cumsum(abs(sizes) ** 2 * (f > _LOWEST), dtype=float)
    found = f[np.searchsorted(energy, energy[-1] * np.array([0.5, 1 - _SPILL]))].clip(2 * _LOWEST)
    pitch, top = found.tolist()
    f = f[f <= 1.3 * highest]
    s, corner = 2j * np.pi * f, 2 * np.pi * _LOWEST
    # A second-order Butterworth high-pass, over s to integrate, and a raised-cosine low-pass.
    response = s / (s**2 + np.sqrt(2) * corner * s + corner**2)
    response *= np.cos(np.pi / 2 * ((f / highest - 1) / 0.3).clip(0, 1)) ** 2
    points = fft.next_fast_len(6 * len(f), real=True) or 2
    spectrum = (sizes[: len(f)] * response * points / count).astype(np.complex64)
    table = ndimage.spline_filter1d(fft.irfft(spectrum, points), 5)

    def flow(t: np.ndarray) -> np.ndarray:
        return ndimage.map_coordinates(
            table, [t * rate * points / count], float, 5, prefilter=False
        )

    return Signal(flow, count / rate, min(pitch, highest), top, count / rate - len(samples) / rate)
