"""The step of each mode, and the strikes' part in it.

    v += c f − a q − b v + push,     q += v

where v is the last change in q. a and b make a damped mode exact at any step, and they stay exact
in single precision, as 2 cos ωk does not. `push` is the strike's force integrated against the
mode's own response, so a linear run is exact for a pulse of any length.
"""

from math import ceil, floor

import numpy as np
from numpy.polynomial.legendre import leggauss

from ...geometry.curves import Point
from ...scene.plate.schema import Strike
from ..theory.decay import decay_rates
from .gong import Gong

_NODES, _WEIGHTS = leggauss(10)
# A mode that loses more than this many nepers in a step is dead either way.
_DEADEST = 3


def footprint(gong: Gong, at: Point, radius: float) -> np.ndarray:
    """Each slot's share of a unit force, spread as a raised cosine over what is plate."""
    reach = min(radius, 2 * gong.radius)
    count = int(np.clip(gong.resolution.wavenumber * reach / gong.radius, 8, 30)) if radius else 0
    steps = np.arange(-count, count + 1) / max(count, 1)
    offsets = reach * np.stack(np.meshgrid(steps, steps), axis=2).reshape(-1, 2)
    away, (r, t) = np.hypot(*offsets.T) / (radius or 1), gong.polar(at + offsets)
    lands = (away < 1) & ((r <= 1) | (away == 0))
    shares = np.cos(np.pi / 2 * away[lands]) ** 2
    return gong.model.shapes(r[lands].clip(0, 1), t[lands]) @ shares / shares.sum()


class Scheme:
    """With `splits` steps in each of the gong's own."""

    def __init__(self, gong: Gong, splits: int) -> None:
        self._gong, self.splits, self._rate = gong, splits, gong.rate * splits
        self._k, omega = 1 / (self._rate * gong.t0), np.tile(gong.model.omega, gong.model.kinds)
        rates = decay_rates(gong.scene, omega / gong.t0).clip(0, _DEADEST * gong.rate)
        self._g = g = rates / self._rate
        self._theta = np.sqrt((omega * self._k) ** 2 - g**2 + 0j)
        a = np.expm1(-g) ** 2 + 4 * np.exp(-g) * np.real(np.sin(self._theta / 2) ** 2)
        widened = (np.sin(omega * self._k * splits / 2) / np.sin(omega * self._k / 2)) ** 2
        #: a, b and c of each slot; and what turns its change in v into that of the gong's own step.
        self.coefficients = np.array([a, -np.expm1(-2 * g), a / omega**2, widened], np.float32)
        self._footprints: dict[tuple, np.ndarray] = {}

    def energy(self, q: np.ndarray, v: np.ndarray) -> float:
        """What the step conserves: exactly in the modes, and to second order in the stretching."""
        (a, _, c, _), U = self.coefficients.astype(float), self._gong.model.stretching
        energy = float(((v * v + a * q * (q - v)) / c).sum()) / 2
        is_nonlinear = self._gong.scene.run.nonlinear
        return energy + (2 * U(q - v / 2) - (U(q) + U(q - v)) / 2 if is_nonlinear else 0)

    def halved(self, q: np.ndarray, v: np.ndarray) -> np.ndarray:
        """v for a step half as long."""
        cosine, growth = np.real(np.cos(self._theta / 2)), np.exp(self._g / 2)
        return q - (growth * q + (q - v) / growth) / (2 * cosine)

    def doubled(self, q: np.ndarray, v: np.ndarray) -> np.ndarray:
        """v for a step twice as long."""
        a, b, _, _ = self.coefficients
        return v + (v + a * (q - v)) / (1 - b.astype(float)).clip(1e-6)

    def _response(self, steps: np.ndarray) -> np.ndarray:
        """q of each slot, so many steps after a unit impulse."""
        x = steps[:, None]
        return self._k * x * np.exp(-self._g * x) * np.real(np.sinc(self._theta * x / np.pi))

    def pushes(self, first: int, stop: int) -> tuple[int, np.ndarray]:
        """The first of these steps that has any, counted from `first`; and those from there on."""
        spans = [
            (strike, max(first, floor(strike.time * self._rate)), min(stop, ceil(end) + 1))
            for strike in self._gong.scene.blows
            if (end := (strike.time + strike.duration) * self._rate) > first - 1
            and strike.time * self._rate < stop
        ]
        low = min((span[1] for span in spans), default=first)
        high = max((span[2] for span in spans), default=first)
        out = np.zeros((high - low, len(self._g)), np.float32)
        for strike, begin, end in spans:
            out[begin - low : end - low] += self._push(strike, begin, end)
        return low - first, out

    def _push(self, strike: Strike, first: int, stop: int) -> np.ndarray:
        if (place := (strike.at, strike.radius)) not in self._footprints:
            self._footprints[place] = footprint(self._gong, *place)
        start, length = strike.time * self._rate, strike.duration * self._rate
        # The force between two steps pushes both. Only the pulse's ends cut such a gap short.
        gaps = np.arange(first - 1, stop)
        ends = (np.array([start, start + length]) - gaps[:, None]).clip(0, 1)
        cuts, which = np.unique(ends, axis=0, return_inverse=True)
        out = np.zeros((len(gaps) + 1, len(self._g)))
        for n, (low, high) in enumerate(cuts):
            own, x = np.flatnonzero(which == n), low + (high - low) * (_NODES + 1) / 2
            forces = np.sin(np.pi * (gaps[own, None] + x - start) / length) ** 2
            impulses = forces * _WEIGHTS * (high - low) / 2 * self._k
            out[own] += impulses @ self._response(1 - x)
            out[own + 1] -= impulses @ self._response(-x) * np.exp(-2 * self._g)
        return out[1:-1] * (strike.force / self._gong.force * self._footprints[place])
