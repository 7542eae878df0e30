"""Filtering oversampled signals down to their sample rate, a batch at a time."""

from math import comb

import numpy as np
from scipy.special import i0

# A Kaiser-windowed sinc, this many output samples to each side: flat to 0.42 of the sample rate,
# and 80 dB down from 0.53.
_WINDOW = 24
_CUTOFF = 0.475
_BETA = 8.0
# Slopes come from a central difference over this many input samples to each side, which is exact
# at low frequencies, where the slope of a windowed sinc is 0.3% out.
_DIFFERENCE = 8
# Room for both, at a factor of two or more.
HALF_WIDTH = _WINDOW + _DIFFERENCE // 2


def value_kernel(factor: int, ahead: float = 0.0) -> np.ndarray:
    """Weights that give a signal's value, `ahead` output samples later."""
    t = np.arange(-HALF_WIDTH * factor, HALF_WIDTH * factor + 1) / factor - ahead
    window = (abs(t) <= _WINDOW) * i0(_BETA * np.sqrt(np.maximum(0, 1 - (t / _WINDOW) ** 2)))
    kernel = np.sinc(2 * _CUTOFF * t) * window
    return kernel / kernel.sum()


def slope_kernel(factor: int) -> np.ndarray:
    """Weights that give a signal's change per output sample."""
    n = _DIFFERENCE
    difference = [k and -((-1) ** k) * comb(2 * n, n + k) / k for k in range(-n, n + 1)]
    return np.convolve(value_kernel(factor), difference, "same") * factor / comb(2 * n, n)


class Decimator:
    """Applies a kernel to each channel, and keeps every `factor`th sample."""

    def __init__(self, kernels: np.ndarray, factor: int) -> None:
        self._kernels, self._factor = kernels, factor
        # What came before t = 0, and the sample at t = 0 itself.
        self._pending = np.zeros((len(kernels), HALF_WIDTH * factor + 1))

    def push(self, samples: np.ndarray) -> np.ndarray:
        """Take more input, shape (channels, n), and return the output that it completes."""
        self._pending = np.hstack([self._pending, samples])
        taps = self._kernels.shape[1]
        if self._pending.shape[1] < taps:
            return samples[:, :0]
        windows = np.lib.stride_tricks.sliding_window_view(self._pending, taps, axis=1)
        output = np.einsum("cnt,ct->cn", windows[:, :: self._factor], self._kernels)
        self._pending = self._pending[:, output.shape[1] * self._factor :]
        return output
