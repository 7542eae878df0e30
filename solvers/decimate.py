"""Filtering oversampled signals down to their sample rate, a batch at a time."""

import numpy as np
from scipy.special import i0

# A Kaiser-windowed sinc, this many output samples to each side: flat to 0.42 of the sample rate,
# and 80 dB down from 0.53.
HALF_WIDTH = 24
_CUTOFF = 0.475
_BETA = 8.0


def _sinc(t: np.ndarray) -> np.ndarray:
    window = i0(_BETA * np.sqrt(np.maximum(0, 1 - (t / (HALF_WIDTH + 1)) ** 2)))
    return np.sinc(2 * _CUTOFF * t) * window


def _taps(factor: int) -> np.ndarray:
    return np.arange(-HALF_WIDTH * factor, HALF_WIDTH * factor + 1) / factor


def value_kernel(factor: int, ahead: float = 0.0) -> np.ndarray:
    """Weights that give a signal's value, `ahead` output samples later."""
    kernel = _sinc(_taps(factor) - ahead)
    return kernel / kernel.sum()


def slope_kernel(factor: int) -> np.ndarray:
    """Weights that give a signal's change per output sample."""
    t = _taps(factor)
    kernel = _sinc(t - 1e-4) - _sinc(t + 1e-4)
    # The window's own slope at its ends would otherwise ripple the gain at low frequencies.
    kernel *= np.minimum(1, (HALF_WIDTH - abs(t)) / 4)
    return kernel / (kernel @ t)


class Decimator:
    """Applies one kernel to each channel, keeping every `factor`th sample. Signals start from zero."""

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
