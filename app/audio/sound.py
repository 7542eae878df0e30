"""A run's sound, at a level for files and speakers."""

from dataclasses import dataclass

import numpy as np

from ...solvers.results.result import Traces

PEAK = 0.89  # −1 dB


@dataclass(frozen=True, eq=False)
class Sound:
    """`samples` has a column for each channel. Times `scale`, all are in Pa, or for pickups m/s."""

    samples: np.ndarray
    sample_rate: int
    scale: float

    @classmethod
    def of(cls, traces: Traces) -> "Sound | None":
        """None if there is no channel, or nothing reached one."""
        signals = traces.sound
        return (
            cls.loud(signals, traces.sample_rate) if signals is not None and signals.any() else None
        )

    @classmethod
    def loud(cls, signals: np.ndarray, sample_rate: int, most_gain: float = np.inf) -> "Sound":
        """With its peak just under full scale."""
        scale = max(float(abs(signals).max()) / PEAK, 1 / most_gain)
        return cls((signals / scale).astype(np.float32), sample_rate, scale)
