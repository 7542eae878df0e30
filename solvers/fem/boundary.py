"""The plate's boundary as polylines of complex points, with the plate on their left."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from ..geometry.fairing import SLIGHT_TURN, turns
from ..geometry.loop import FLATNESS

# An edge that turns back by this much within a cell or two is the tip of a slit.
_TIP = 2.2


def pairs(z: np.ndarray) -> np.ndarray:
    """Shape (..., 2)."""
    return np.stack([np.real(z), np.imag(z)], axis=-1)


@dataclass(frozen=True, eq=False)
class Ring:
    """The last point repeats the first. `held` numbers each side's condition."""

    z: np.ndarray
    held: np.ndarray

    @cached_property
    def turns(self) -> np.ndarray:
        """At the start of each side: positive where the plate is convex."""
        return turns(self.z)

    @cached_property
    def is_sharp(self) -> np.ndarray:
        """Whether each side starts at a corner, or at a change of condition."""
        return (abs(self.turns) > SLIGHT_TURN) | (self.held != np.roll(self.held, 1))

    @cached_property
    def s(self) -> np.ndarray:
        """The length up to each point."""
        return np.append(0, np.cumsum(abs(np.diff(self.z))))

    @cached_property
    def size(self) -> float:
        return float(np.hypot(np.ptp(np.real(self.z)), np.ptp(np.imag(self.z))))

    @cached_property
    def _turned(self) -> np.ndarray:
        return np.append(0, np.cumsum(self.turns))

    def turned(self, s: np.ndarray) -> np.ndarray:
        """How far it has turned by these lengths, which may go round more than once."""
        laps, rest = np.divmod(s, self.s[-1])
        return laps * self._turned[-1] + self._turned[np.searchsorted(self.s[:-1], rest, "right")]

    def at(self, s: np.ndarray) -> np.ndarray:
        return np.interp(s % self.s[-1], self.s, self.z)

    def tips(self, cell: float) -> list[tuple[complex, complex]]:
        """The end of each slit that is narrower than about a cell, and the way on from it."""
        s, length, reach = self.s[:-1], self.s[-1], min(cell, self.s[-1] / 5)
        turn = self.turned(s + reach) - self.turned(s - reach)
        found: list[float] = []
        for k in np.flatnonzero((turn < -_TIP) & (self.turns < 0)):
            if all(
                abs((s[k] - other + length / 2) % length - length / 2) > 2 * reach
                for other in found
            ):
                away = (s - s[k] + length / 2) % length - length / 2
                weights = (abs(away) < reach) * -self.turns.clip(None, 0)
                found.append(s[k] + float(away @ weights / weights.sum()))
        ends = [self.at(each + reach * np.array([-1, 0, 1])) for each in found]
        return [
            (z[1], np.sign(2 * z[1] - z[0] - z[2])) for z in ends if abs(z[0] - z[2]) < 0.9 * reach
        ]

    @cached_property
    def curvatures(self) -> np.ndarray:
        """Of the curve that each side is a chord of."""
        lengths = np.diff(self.s)
        spans = np.where(abs(self.turns) > SLIGHT_TURN, np.inf, lengths + np.roll(lengths, 1))
        k = np.arange(len(spans)) + (np.roll(spans, -1) < spans)
        found = (2 * self.turns / spans)[k % len(spans)]
        return found * (abs(found) * lengths**2 / 8 < 3 * FLATNESS * self.size)


class Chords:
    """Finds the side of any ring that a point lies on."""

    def __init__(self, rings: list[Ring]) -> None:
        self._rings = rings
        self._ends = np.vstack([np.column_stack([ring.z[:-1], ring.z[1:]]) for ring in rings])
        self._tree = shapely.STRtree(np.asarray(shapely.linestrings(pairs(self._ends))))

    def _nearest(self, z: np.ndarray) -> np.ndarray:
        return self._tree.query_nearest(shapely.points(pairs(z)), all_matches=False)[1]

    def held_at(self, z: np.ndarray) -> np.ndarray:
        return np.concatenate([ring.held for ring in self._rings])[self._nearest(z)]

    def on_curve(self, z: np.ndarray) -> np.ndarray:
        """Points of the chords, moved out to the curves."""
        k = self._nearest(z)
        curvatures, (a, b) = np.concatenate([r.curvatures for r in self._rings])[k], self._ends[k].T
        return z - 0.5j * np.sign(b - a) * curvatures * abs(z - a) * abs(z - b)
