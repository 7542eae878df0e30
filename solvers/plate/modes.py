"""A list of a plate's modes, from either engine."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..dsp.notes import note_name
from ..modal.damping import LOG_60_DB
from ..results.result import ResultTable


@dataclass(frozen=True, eq=False)
class Modes:
    """The lowest modes in ascending order, equal ones repeated and rigid motion left out.

    `errors_percent` estimates each frequency's error from a coarser solution; it is NaN where that
    is too coarse to tell. `t60_s` is infinite for a lossless plate.
    """

    frequencies_hz: np.ndarray
    errors_percent: np.ndarray
    t60_s: np.ndarray
    rigid_modes: int
    cells: tuple[int, int]
    warnings: tuple[str, ...]
    engine: str = "grid"

    def summary(self) -> dict[str, Any]:
        """As plain data, with None for what is not finite."""
        return {
            "engine": self.engine,
            "device": "cpu",
            "cells": list(self.cells),
            "frequencies_hz": self.frequencies_hz.tolist(),
            "notes": [note_name(frequency) for frequency in self.frequencies_hz],
            "errors_percent": [e if np.isfinite(e) else None for e in self.errors_percent.tolist()],
            "t60_s": [t if np.isfinite(t) else None for t in self.t60_s.tolist()],
            "rigid_modes": self.rigid_modes,
            "warnings": list(self.warnings),
        }

    def table(self) -> ResultTable:
        said = self.summary()
        hertz, others = said["frequencies_hz"], (said[k] for k in ("errors_percent", "t60_s"))
        numbers, ratios = map(str, range(1, len(hertz) + 1)), [f / hertz[0] for f in hertz]
        columns = "mode", "frequency_hz", "note", "ratio", "error_percent", "t60_s"
        return ResultTable(
            columns, list(zip(numbers, hertz, said["notes"], ratios, *others, strict=True))
        )


def t60_of(rates: np.ndarray) -> np.ndarray:
    return np.divide(LOG_60_DB, rates, out=np.full(len(rates), np.inf), where=rates > 0)
