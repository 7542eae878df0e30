"""A ring with its data, cut into pieces on which both are smooth."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..core.errors import SceneError, quote
from ..core.units import show_point
from ..scene.laplace.boundary_conditions import FLUX, Datum, Hole
from .ring import Frame, Ring, groups

# Cuts closer than this are one.
_SAME = 2e-8
_BLUR, _LARGEST = 1e-6, 1e150
# A formula is searched for narrow features at this many places for each size of the region.
_FINE = 4096
_ZOOM = np.linspace(0, 1, 33)


@dataclass(frozen=True, eq=False)
class Joints:
    """Where pieces meet. `turn` is positive where the region is convex, and `outward` halves the
    angle outside it. The potential is expected to go as the `power` of the distance from there.

    `jump` is the rise of the value across it. One that `is_marked` is more than a slight bend.
    """

    s: np.ndarray
    z: np.ndarray
    outward: np.ndarray
    turn: np.ndarray
    power: np.ndarray
    jump: np.ndarray
    is_marked: np.ndarray


class Rim(Ring):
    """Piece k starts at `starts[k]`, has the datum `data[which[k]]`, and is of the side or the
    stretch `parts[k]`; stretches are numbered after the sides."""

    def __init__(self, shape: Hole, path: str, frame: Frame) -> None:
        super().__init__(shape.loop, path != "outline", frame)
        self.shape, self.path, self.frame = shape, path, frame
        conditions = shape.conditions()
        known = {datum: n for n, datum in enumerate(dict.fromkeys(conditions))}
        self.data, self._datum_of = list(known), np.array([known[each] for each in conditions])
        self._is_flux = np.array([datum.sort == FLUX for datum in self.data])
        self._cut(self.joins)
        marks = [mark for each in shape.stretches for mark in (each.start, each.end)]
        self._add(self.length * np.array(marks))
        self._switched = np.concatenate([self._switches(n) for n in range(len(self.data))])
        self._add(self._switched)
        #: How finely its points can be told apart. Formulas are read in scene coordinates.
        self.grain = frame.grain if len(self._switched) else self.curve_grain

    def _add(self, places: np.ndarray) -> None:
        places, same = np.sort(places % self.length), _SAME + 1e3 * self.frame.grain
        ends = np.append(self.starts, self.length)
        k = np.searchsorted(ends, places, "right")
        is_new = np.minimum(places - ends[k - 1], ends[k] - places) > same
        is_new &= np.diff(places, prepend=-1) > same
        if is_new.any():
            self._cut(np.union1d(self.starts, places[is_new]))

    def _cut(self, starts: np.ndarray) -> None:
        self.starts, self.ends = starts, np.append(starts[1:], self.length)
        middles, stretches = (self.starts + self.ends) / 2, self.shape.stretches
        self.parts = np.array(self.loop.sides)[np.searchsorted(self.joins, middles) - 1]
        for n, stretch in enumerate(stretches, len(self._datum_of) - len(stretches)):
            self.parts[stretch.contains(middles / self.length)] = n
        self.which = self._datum_of[self.parts]

    def piece(self, s: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.starts, s % self.length, "right") - 1

    def _in_scene(self, s: np.ndarray) -> np.ndarray:
        return self.frame.origin + self.frame.size * self.at(s)[0]

    def _switches(self, n: int) -> np.ndarray:
        """The places where a datum's formula may not be smooth."""
        formula = self.data[n].formula
        if formula.is_constant:
            return np.empty(0)
        places = np.union1d(np.linspace(0, self.length, 1001)[:-1], self.stations)
        rows = formula.switches(self._in_scene(places))
        before, after = np.roll(rows, 1, 1), np.roll(rows, -1, 1)
        with np.errstate(invalid="ignore", over="ignore"):
            is_least = (abs(rows) < abs(before)) & (abs(rows) <= abs(after))
            may_touch = abs(rows) <= np.maximum(abs(after - rows), abs(before - rows))
            row, k = np.nonzero((is_least & may_touch) | (rows * after < 0))
        if not len(k):
            return np.empty(0)
        wrapped = np.concatenate([places[-1:] - self.length, places, places[:1] + self.length])
        low, high, each = wrapped[k], wrapped[k + 2], np.arange(len(k))
        found = least = np.empty(0)
        for _ in range(12):
            s = low[:, None] + (high - low)[:, None] * _ZOOM
            sizes = formula.switches(self._in_scene(s.ravel())).reshape(len(rows), *s.shape)
            sizes = np.nan_to_num(abs(sizes[row, each]), nan=np.inf)
            best = sizes.argmin(axis=1)
            found, least = s[each, best], sizes[each, best]
            if (least > 0.9 * sizes.max(axis=1)).all():  # each has levelled off above zero
                return np.empty(0)
            low, high = s[each, (best - 1).clip(0)], s[each, (best + 1).clip(0, len(_ZOOM) - 1)]
        is_zero = least < 1e-6 * np.fmax(abs(before), abs(after))[row, k]
        is_own = [self.which[self.piece(found + way * _SAME)] == n for way in (-1, 1)]
        return found[is_zero & (is_own[0] | is_own[1])] % self.length

    def inside(self, s: np.ndarray, margin: float = 16.0) -> np.ndarray:
        """Places kept off the ends of their pieces by this many times the rounding."""
        s, k = s % self.length, self.piece(s)
        gap = np.minimum(
            margin * self.grain * max(1, self.length / 4), (self.ends - self.starts)[k] / 2
        )
        return s.clip(self.starts[k] + gap, self.ends[k] - gap)

    @cached_property
    def closest(self) -> np.ndarray:
        """The least distance from each joint that a dipole can stand at."""
        return np.full(len(self.starts), 400 * self.grain)

    def readable(self, s: np.ndarray) -> np.ndarray:
        """Places kept far enough from a jump that rounding does not blur the angle seen from it."""
        s, k = s % self.length, self.piece(s)
        gaps, half = _BLUR * (self.joints.jump != 0), (self.ends - self.starts)[k] / 2
        low, high = (np.minimum(half, each[k]) for each in (gaps, np.roll(gaps, -1)))
        return self.inside(s.clip(self.starts[k] + low, self.ends[k] - high))

    def with_ends(self, s: np.ndarray) -> np.ndarray:
        """These places, and the ends and the middle of every piece, in order."""
        ends = self.starts, (self.starts + self.ends) / 2, np.nextafter(self.ends, 0)
        return np.unique(self.readable(np.concatenate([s, *ends])))

    def given(self, s: np.ndarray, z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The data at places with these points, and which are fluxes: those for a unit of z."""
        values, which = np.empty(len(s)), self.which[self.piece(s)]
        for n, own in groups(which):
            values[own] = self.data[n].formula(self.frame.origin + self.frame.size * z[own])
        if len(faults := np.flatnonzero(~(abs(values) < _LARGEST))):
            raise self._not_finite(self.data[which[faults[0]]], z[faults[0]])
        is_flux = self._is_flux[which]
        return np.where(is_flux, values * self.frame.size, values), is_flux

    def _not_finite(self, datum: Datum, z: Any) -> SceneError:
        at = show_point(tuple(self.frame.outward(np.array(z))))
        return SceneError(
            f"the {datum.sort} {quote(datum.typed)} is not finite at {at}, on the boundary, or is "
            f"over {_LARGEST:g} there. Change the formula, or move the boundary away from there.",
            f"{self.path}.edges",
        )

    def _limits(self) -> tuple[np.ndarray, ...]:
        """Just before each joint and just after it, shape (2, joints): the normals, the data,
        whether those are fluxes, and how much they change over a hair's breadth."""
        ends = np.concatenate([np.roll(np.nextafter(self.ends, 0), 1), self.starts])
        middles = (self.starts + self.ends)[self.piece(ends)] / 2
        z, normals = self.at(
            s := np.concatenate([self.inside(ends), self.inside(ends, 1e4), middles])
        )
        (values, beside, usual), (is_flux, _, _) = (v.reshape(3, -1) for v in self.given(s, z))
        drift, largest = abs(values - beside), abs(self.sample[0]).max()
        grows = abs(values) > np.maximum(1.1 * abs(beside), abs(usual))
        if len(k := np.flatnonzero(grows & (drift > 1e-3 * abs(usual).max() + 1e-9 * largest))):
            raise self._not_finite(self.data[self.which[self.piece(s[k[0]])]], z[k[0]])
        return tuple(v[: len(ends)].reshape(2, -1) for v in (normals, values, is_flux, drift))

    @cached_property
    def sample(self) -> tuple[np.ndarray, np.ndarray]:
        """Data from all round the ring, and which are fluxes."""
        s = self.inside(np.concatenate([self.stations, (self.starts + self.ends) / 2]), 1e9)
        return self.given(s, self.at(s)[0])

    @cached_property
    def fine_sample(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Close, even places if any datum varies; the data there, and which are fluxes."""
        varies = not all(datum.formula.is_constant for datum in self.data)
        count = int(np.clip(_FINE * self.length, 64, 16 * _FINE)) * varies
        s = self.inside((np.arange(count) + 0.382) * (self.length / max(count, 1)), 1e9)
        return s, *self.given(s, self.at(s)[0])

    def narrow_features(self, spread: float) -> tuple[np.ndarray, np.ndarray]:
        """The places where the data change within a short length, and that length."""
        (s, data, _), widths = self.fine_sample, np.full(len(self.fine_sample[0]), np.inf)
        pieces = self.piece(s)
        for k in (32, 16, 8, 4, 2, 1) if len(s) else ():
            fourth = sum(c * np.roll(data, n * k) for n, c in enumerate((1, -4, 6, -4, 1), -2))
            is_inside = np.roll(pieces, 3 * k) == np.roll(pieces, -3 * k)
            is_inside &= np.minimum(s - self.starts[pieces], self.ends[pieces] - s) > (
                3 * k * self.length / len(s) * self.joints.is_marked.any()
            )
            widths[is_inside & (abs(fourth) > 0.1 * spread)] = k * self.length / len(s)
        return s[widths < np.inf], widths[widths < np.inf]

    @cached_property
    def rounding(self) -> float:
        """How much of its data may be the rounding of a formula's larger terms."""
        z, normals = self.at(self.stations[:: max(1, len(self.stations) // 8)])
        near = self.frame.origin + self.frame.size * (z - 0.01 * normals)
        sizes = abs(np.concatenate([datum.formula(near) for datum in self.data]))
        return 1e4 * self.frame.grain * float(np.median(np.nan_to_num(sizes, posinf=0)))

    @cached_property
    def joints(self) -> Joints:
        (before, after), (old, new), (was_flux, is_flux), drifts = self._limits()
        turn = self.sign * np.angle(after / before)
        power = (np.pi / (np.pi - turn).clip(0.1) / (1 + (was_flux != is_flux))).clip(0, 2)
        is_switch = np.zeros(len(turn), bool)
        is_switch[self.piece(self._switched + _SAME)] = True
        is_marked = (abs(turn) > 0.3) | (self.which != np.roll(self.which, 1)) | is_switch
        noise = (1e-10 + 1e3 * self.frame.grain) * abs(self.sample[0]).max()
        jump = np.where(was_flux | is_flux | (abs(new - old) <= noise + sum(drifts)), 0, new - old)
        outward = before * np.exp(0.5j * self.sign * turn)
        return Joints(self.starts, self.at(self.starts)[0], outward, turn, power, jump, is_marked)
