"""Taking signals from one rate to another that is a simple fraction of it."""

from functools import lru_cache

import numpy as np
from scipy.special import i0

# A Kaiser-windowed sinc, this many samples of the slower rate to each side: flat to 0.4 of that
# rate, and 100 dB down from 0.6.
REACH = 16
_BETA = 10.0


@lru_cache(maxsize=2)
def _bank(up: int, down: int) -> tuple[np.ndarray, int]:
    """The weights [output, input] of one round of `up` outputs, and the inputs before it."""
    slower = max(up, down)
    before = -(-REACH * slower // up)
    t = (np.arange(-before, down + before + 1) * up - np.arange(up)[:, None] * down) / slower
    window = (abs(t) < REACH) * i0(_BETA * np.sqrt(np.maximum(0, 1 - (t / REACH) ** 2)))
    weights = np.sinc(t) * window
    return weights / weights.sum(axis=1, keepdims=True), before


def resampled_length(length: int, up: int, down: int) -> int:
    """The outputs whose filter lies wholly within so many inputs."""
    return max(0, ((length - 1) * up - REACH * max(up, down)) // down)


def resampled(signal: np.ndarray, up: int, down: int) -> np.ndarray:
    """At up / down times the rate, as far as can be told. The signal is zero before it starts."""
    weights, before = _bank(up, down)
    count = resampled_length(len(signal), up, down)
    padded = np.pad(signal.astype(float), (before, down + before + 1))
    windows = np.lib.stride_tricks.sliding_window_view(padded, weights.shape[1])[::down]
    return np.einsum("rt,ot->ro", windows[: -(-count // up)], weights).ravel()[:count]
