"""Impulse responses, of shape (samples, channels): measuring them, and playing sound through."""

from fractions import Fraction

import numpy as np
from scipy import fft, signal

OCTAVES = 1000 * 2.0 ** np.arange(-4, 5)


def _bands(response: np.ndarray, rate: int, hertz: np.ndarray) -> list[np.ndarray]:
    """The power in each octave at each sample, over all the channels."""
    powers = []
    for centre in hertz:
        edges = centre / np.sqrt(2), min(centre * np.sqrt(2), 0.49 * rate)
        band = signal.sosfilt(signal.butter(4, edges, "band", fs=rate, output="sos"), response, 0)
        powers.append((np.asarray(band) ** 2).sum(axis=1))
    return powers


def octave_t60s(response: np.ndarray, rate: int, hertz: np.ndarray) -> np.ndarray:
    """From the line through the energy that is still to come, between −5 and −35 dB (T30)."""
    found = []
    for power in _bands(response, rate, hertz):
        left = power[::-1].cumsum()[::-1] + 1e-300
        (span,) = np.nonzero(abs((level := 10 * np.log10(left / left[0])) + 20) < 15)
        found.append(-60 / np.polyfit(span / rate, level[span], 1)[0] if len(span) > 2 else np.nan)
    return np.array(found)


def octave_levels(response: np.ndarray, rate: int, hertz: np.ndarray) -> np.ndarray:
    """The mean gain within each octave, in dB below the greatest."""
    power = (abs(np.asarray(fft.rfft(response, axis=0))) ** 2).sum(axis=1)
    bins = np.arange(len(power)) * rate / len(response)
    tops = np.minimum(hertz * np.sqrt(2), min(20_000, 0.42 * rate)).clip(hertz)
    means = [
        power[(bins > f / np.sqrt(2)) & (bins < top)].mean()
        for f, top in zip(hertz, tops, strict=True)
    ]
    return 10 * np.log10(np.divide(means, max(means)).clip(1e-20))


def reverberated(
    sound: np.ndarray, rate: int, response: np.ndarray, response_rate: int, mix: float
) -> np.ndarray:
    """At the sound's rate, with all of the tail. The wet sound is given the energy of the dry,
    and is `mix` of the whole. A response of four channels keeps left and right apart."""
    ratio = Fraction(rate, response_rate).limit_denominator(2000)
    response = signal.resample_poly(response, ratio.numerator, ratio.denominator).astype("f4")
    mono, outputs = sound.mean(axis=1, keepdims=True), min(2, response.shape[1])
    sound = sound if sound.shape[1] == 2 else mono
    inputs = np.broadcast_to(sound, (len(sound), 2)) if response.shape[1] == 4 else mono
    wet = np.zeros((len(sound) + len(response) - 1, max(outputs, sound.shape[1])), "f4")
    for n, channel in enumerate(response.T):
        own = slice(n % 2, n % 2 + 1) if outputs == 2 else slice(None)
        wet[:, own] += signal.oaconvolve(inputs[:, n // 2], channel)[:, None]
    dry_energy, wet_energy = (
        np.square(each).sum(dtype=float) / each.shape[1] for each in (sound, wet)
    )
    wet *= mix * np.sqrt(dry_energy / (wet_energy or 1))
    wet[: len(sound)] += (1 - mix) * sound
    return wet
