"""A run's sound, at a level for files and speakers."""

from dataclasses import dataclass

import numpy as np

from ...solvers.result import Traces

PEAK = 0.89  # −1 dB


@dataclass(frozen=True, eq=False)
class Sound:
    """`samples` has a column for each microphone, all with one gain."""

    samples: np.ndarray
    sample_rate: int
    pascals_per_unit: float

    @classmethod
    def of(cls, traces: Traces) -> "Sound | None":
        """None if there is no microphone, or nothing reached one."""
        pressure = traces.sound
        if pressure is None or not pressure.any():
            return None
        scale = float(abs(pressure).max()) / PEAK
        return cls((pressure / scale).astype(np.float32), traces.sample_rate, scale)
