"""Which value gets which colour, and how a colour bar is numbered."""

from collections import deque
from dataclasses import dataclass
from statistics import median

import numpy as np
from numpy.typing import ArrayLike

from ...solvers.results.field import DECIBELS

# A logarithmic scale spans this many times its least step.
_LOG_RANGE = 1000.0
_SYMMETRIC_LOG_RANGE = 100.0
# With each frame an automatic limit forgets this much of its past.
_FORGETTING = 0.004
_QUIETEST = 1e-15
# A scale of levels spans this many decibels, up to a multiple of the step.
_LEVELS, _LEVEL_STEP = 40, 5
_UNPREFIXED = ("", "°C", "per m", "m²/s")
_PREFIXES = dict(enumerate(("f", "p", "n", "µ", "m", "", "k", "M", "G"), -5))


def round_limit(value: float) -> float:
    """The next round number at or above `value`, for the ends of a colour bar."""
    if not 0 < value < np.inf:
        return 1e-6
    decade = 10 ** np.floor(np.log10(value))
    return float(
        decade
        * next(n for n in (1, 1.5, 2, 3, 4, 5, 6, 8, 10.0) if n * decade >= value * (1 - 1e-12))
    )


def round_step(least: float) -> float:
    """The next 1, 2 or 5 times a power of ten, at or above `least`."""
    decade = 10 ** np.floor(np.log10(least))
    return float(decade * next(n for n in (1, 2, 5, 10) if n * decade >= least * (1 - 1e-9)))


def prefixed(size: float, unit: str) -> tuple[float, str]:
    """The multiple of an SI unit that suits values of this size, and its symbol."""
    power = int(np.clip(np.floor(np.log10(size) / 3 + 1e-9), -5, 3)) if 0 < size < np.inf else 0
    return 1000.0**power, _PREFIXES[power] + unit


def _scaled(size: float, unit: str) -> tuple[float, str]:
    return (1.0, unit) if unit in _UNPREFIXED else prefixed(size, unit)


def figure(value: float, digits: int = 3) -> str:
    """With a real minus sign."""
    return f"{float(f'{value:.{digits}g}') + 0.0:.{max(6, digits)}g}".replace("-", "−")


def level(ratio: ArrayLike) -> np.ndarray:
    """A ratio of powers in decibels."""
    return 10 * np.log10(np.maximum(ratio, _QUIETEST))


def with_unit(value: float, unit: str, digits: int = 3) -> str:
    if unit == DECIBELS:
        return f"{level(value):.1f} dB".replace("-", "−") if value > _QUIETEST else "silence"
    factor, symbol = _scaled(abs(value), unit)
    return f"{figure(value / factor, digits)} {symbol}".strip()


def level_limits(top: float) -> tuple[float, float]:
    """The ratios at the ends of a scale of levels that reaches `top`."""
    high = _LEVEL_STEP * np.ceil(max(float(level(top)), -100) / _LEVEL_STEP - 1e-9)
    return float(10 ** ((high - _LEVELS) / 10)), float(10 ** (high / 10))


@dataclass(frozen=True)
class Scale:
    """Takes values from `low` to `high` onto 0 to 1, as shaders/arrays/curves.wgsl does."""

    low: float
    high: float
    curve: str = "linear"
    parameter: float = 1.0

    @classmethod
    def between(cls, low: float, high: float, logarithmic: bool) -> "Scale":
        if not logarithmic:
            return cls(low, high)
        if low < 0:
            return cls(low, high, "symlog", max(-low, high) / _SYMMETRIC_LOG_RANGE)
        return cls(low or high / _LOG_RANGE, high, "log")

    def _bent(self, values: ArrayLike) -> np.ndarray:
        x = np.asarray(values, float)
        if self.curve == "log":
            return np.log(np.maximum(x, 1e-300))
        return np.sign(x) * np.log1p(abs(x) / self.parameter) if self.curve == "symlog" else x

    def part(self, values: ArrayLike) -> np.ndarray:
        """Not clamped."""
        low, high = self._bent([self.low, self.high])
        return (self._bent(values) - low) / (high - low)

    def value(self, parts: ArrayLike) -> np.ndarray:
        low, high = self._bent([self.low, self.high])
        x = low + np.asarray(parts) * (high - low)
        if self.curve == "log":
            return np.exp(x)
        return np.sign(x) * np.expm1(abs(x)) * self.parameter if self.curve == "symlog" else x

    def ticks(self, unit: str, most: int = 7) -> tuple[list[tuple[float, str]], str]:
        """The height (0 to 1) and the text of each tick, and the unit that they are in."""
        if unit == DECIBELS:
            return Scale(*level([self.low, self.high]).tolist()).ticks("", most)[0], unit
        top = max(-self.low, self.high)
        factor, symbol = _scaled(top, unit)
        step = round_step((self.high - self.low) / (most - 1))
        first, last = np.ceil(self.low / step - 1e-9), np.floor(self.high / step + 1e-9)
        values = step * np.arange(first, last + 1)
        if self.curve == "symlog" or (self.curve == "log" and self.high > 30 * self.low):
            decades = 10.0 ** (np.floor(np.log10(top) + 1e-9) - np.arange(8))
            decades = decades[decades >= self.parameter] if self.curve == "symlog" else decades
            values = np.concatenate([-decades, [0], decades[::-1]])
        parts = self.part(values)
        shown = abs(parts - 0.5) < 0.5 + 1e-9
        texts = [f"{float(f'{v / factor:.6g}') + 0.0:g}".replace("-", "−") for v in values[shown]]
        return list(zip(parts[shown].tolist(), texts, strict=True)), symbol


class SteadyLimit:
    """A round limit that rises at once, sinks slowly and ignores a single wild frame."""

    def __init__(self) -> None:
        self._recent: deque[float] = deque(maxlen=3)
        self.level, self.limit = 0.0, round_limit(0)

    def forget(self) -> None:
        """The next frame does not follow from the last."""
        self._recent.clear()
        self.level = 0.0

    def follow(self, wanted: float) -> float:
        if 0 < wanted < np.inf:
            self._recent.append(wanted)
            settled = median(self._recent) if len(self._recent) == 3 else wanted
            self.level = max(settled, (1 - _FORGETTING) * self.level)
            if not 0.55 * self.limit < self.level <= self.limit:
                self.limit = round_limit(self.level)
        return self.limit
