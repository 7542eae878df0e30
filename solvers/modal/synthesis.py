"""Strikes as sums of exponentials, exact at every sample.

A pulse is Re Σ c_j exp(i ν_j t), with c = (½, −½) F and ν = (0, 2π / T). While it lasts, a pole
follows it. At its start the pole also begins to ring with an amplitude of −u g, where u = B f and
g = −ν² F / (2 s (s² + ν²)); at its end, with +u g.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil

import numpy as np

from .sensors import Pickup
from .state_space import Poles

_BLOCK = 256
# Rows × poles of one matrix product.
_ENTRIES = 2**19
# A pulse of fewer samples would alias. It is lengthened, and each pole is given what it lacks.
_SHORTEST = 3
# What is smaller than this, beside the rest, is taken as zero: denormal numbers are very slow.
_NOTHING = 1e-40


@dataclass(frozen=True, eq=False)
class Pulse:
    """`inputs` is u F for each pole."""

    time: float
    duration: float
    inputs: np.ndarray

    def rate(self, s: np.ndarray) -> float:
        """ν, moved by a hair if an undamped pole lies right on it."""
        nu = 2 * np.pi / self.duration
        return nu * (1 + 3e-8 * (abs(s - 1j * nu).min() < 1e-8 * nu))

    def jump(self, s: np.ndarray) -> np.ndarray:
        nu = self.rate(s)
        return -self.inputs * nu**2 / (2 * s * (s - 1j * nu) * (s + 1j * nu))

    def following(self, s: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The three exponents iν, and each pole's share of each, shape (poles, 3)."""
        exponents = 1j * self.rate(s) * np.array([0, 1, -1])
        return exponents, self.inputs[:, None] * [0.5, -0.25, -0.25] / (exponents - s[:, None])

    def state(self, s: np.ndarray, time: float) -> tuple[np.ndarray, np.ndarray]:
        """z and its rate of change."""
        age = max(time - self.time, 0)
        if not age:
            return 0 * s, 0 * s
        if age >= self.duration:
            z = -self.jump(s) * np.exp(s * (age - self.duration)) * np.expm1(s * self.duration)
            return z, s * z
        (exponents, shares), free = self.following(s), -self.jump(s) * np.exp(s * age)
        turned = np.exp(exponents * age)
        return free + shares @ turned, s * free + shares @ (exponents * turned)

    def sampled(self, s: np.ndarray, sample_rate: float) -> "Pulse":
        """One that leaves the same ringing, and can be sampled."""
        if self.duration * sample_rate >= _SHORTEST:
            return self
        unit = np.ones(len(s))
        short, long = (Pulse(0, T, unit) for T in (self.duration, _SHORTEST / sample_rate))
        is_kept = abs(s) < np.pi * sample_rate
        own = np.where(is_kept, s, -1.0)
        left = [each.jump(own) * np.expm1(-own * each.duration) for each in (short, long)]
        ratios = np.where(is_kept, left[0] / left[1], self.duration / long.duration)
        return Pulse(self.time, long.duration, self.inputs * ratios)


class Ringing:
    """What a pickup reads. A pole above half the sample rate only follows the force."""

    def __init__(self, poles: Poles, pickup: Pickup, sample_rate: float) -> None:
        self._s, self._rate, self._delays = poles.s, sample_rate, pickup.delays
        channels, delays, modes = pickup.gains.shape
        gains = (pickup.gains.reshape(-1, modes) @ poles.outward).reshape(
            channels, delays, len(poles.s)
        )
        self._gains, self._orders = gains, pickup.orders[:, None, None]
        # What each pole gives by the time of each delay, through it and through the shorter ones.
        self._sums = gains * poles.s**self._orders * (np.imag(poles.s) < np.pi * sample_rate)
        for n, step in enumerate(np.diff(pickup.delays), 1):
            self._sums[:, n] += self._sums[:, n - 1] * np.exp(poles.s * step)

    @cached_property
    def _powers(self) -> np.ndarray:
        """Real and imaginary parts in turn, such that a row of amplitudes times it is a block."""
        powers = _flushed(np.exp(np.outer(np.arange(_BLOCK) / self._rate, self._s)))
        return powers.conj().view(float).T

    def _first_sample(self, time: float) -> int:
        return ceil(time * self._rate)

    @property
    def onset(self) -> int:
        """The first sample that hears what happens at time zero."""
        return self._first_sample(self._delays[0])

    def tail(self, pulse: Pulse) -> tuple[int, np.ndarray]:
        """The first sample from which a pulse only rings, and each channel's amplitudes then."""
        pulse, last = pulse.sampled(self._s, self._rate), self._delays[-1]
        first = self._first_sample(pulse.time + pulse.duration + last)
        return first, self._sums[:, -1] * pulse.state(self._s, first / self._rate - last + 1e-15)[0]

    def render(self, pulses: Sequence[Pulse], first: int, stop: int) -> np.ndarray:
        """Shape (channels, stop − first)."""
        s, last, out = self._s, self._delays[-1], np.zeros((len(self._gains), stop - first))
        events = []
        for pulse in pulses:
            if (pulse.time + self._delays[0]) * self._rate < stop and len(out):
                pulse = pulse.sampled(s, self._rate)
                self._follow(pulse, first, out)
                events += [
                    (pulse.time, -pulse.jump(s)),
                    (pulse.time + pulse.duration, pulse.jump(s)),
                ]
        z, done = np.zeros(len(s), complex), first
        for time, jump in sorted(events, key=lambda event: event[0]):
            self._arrive(time, jump, first, out)
            if (begins := max(first, self._first_sample(time + last))) < stop:
                z = self._ring(z, out[:, done - first : begins - first])
                z, done = z + jump * np.exp(s * (begins / self._rate - time - last)), begins
        self._ring(z, out[:, done - first :])
        return out

    def _ring(self, z: np.ndarray, out: np.ndarray) -> np.ndarray:
        """Add the free motion from a state, and return the state after it."""
        (channels, count), s = out.shape, self._s / self._rate
        if not (count and z.any()):
            return z
        scale = abs(z).max()
        lot = _BLOCK * max(1, _ENTRIES // (channels * len(s)))
        for start in range(0, count, lot):
            part = out[:, start : start + lot]
            states = (
                z / scale * np.exp(np.outer(np.arange(start, start + part.shape[1], _BLOCK), s))
            )
            amplitudes = self._sums[:, -1, None] * _flushed(states)
            blocks = amplitudes.view(float).reshape(-1, 2 * len(s)) @ self._powers[:, :count]
            part += scale * blocks.reshape(channels, -1)[:, : part.shape[1]]
        return z * np.exp(s * count)

    def _ages(self, time: float, span: tuple[float, float], first: int, out: np.ndarray) -> tuple:
        """The part of `out` within a span after a time, and how long after it each sample is."""
        low, high = np.clip(
            [self._first_sample(time + each) for each in span], first, first + out.shape[1]
        )
        return out[:, low - first : high - first], np.arange(low, high) / self._rate - time

    def _arrive(self, time: float, jump: np.ndarray, first: int, out: np.ndarray) -> None:
        """Add a ringing while it is heard through only some of the delays."""
        part, ages = self._ages(time, (self._delays[0], self._delays[-1]), first, out)
        through = (np.searchsorted(self._delays, ages, "right") - 1).clip(0)
        states = jump * np.exp(np.outer(ages - self._delays[through], self._s))
        part += np.real(self._sums[:, through] * states).sum(axis=2)

    def _follow(self, pulse: Pulse, first: int, out: np.ndarray) -> None:
        """Add the motion that follows a pulse."""
        delays, (exponents, shares) = self._delays, pulse.following(self._s)
        part, ages = self._ages(pulse.time, (delays[0], delays[-1] + pulse.duration), first, out)
        if not len(ages):
            return
        each = self._gains @ shares * exponents**self._orders * np.exp(-np.outer(delays, exponents))
        sums = np.pad(each.cumsum(axis=1), ((0, 0), (1, 0), (0, 0)))
        begun = np.searchsorted(delays, ages, "right").clip(1)
        ended = np.searchsorted(delays, ages - pulse.duration, "right").clip(0, len(delays) - 1)
        turned = (sums[:, begun] - sums[:, ended]) * np.exp(np.outer(ages, exponents))
        part += np.real(turned).sum(axis=2)


def _flushed(values: np.ndarray) -> np.ndarray:
    return np.where(abs(values) < _NOTHING, 0, values)
