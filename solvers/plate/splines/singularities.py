"""Where splines of one size do badly, and how far to halve the cells there.

Near a corner of angle θ the displacement goes as r^μ (Williams 1952), and cells of size h there
leave a relative error in frequency of about C h^α, with α = 2 (μ − 1). A bend that is tight beside
h counts as a corner of all that it turns. Each C was fitted to much finer runs.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
import shapely

from ...fem.boundary import Ring, pairs
from ...fem.mesh import Grid, keys_of
from ...scene.edges import CLAMPED, FREE, SUPPORTED, Spring
from ..theory.braces import total_mass
from .plate import Body

LEVELS = 22
_F, _S, _C, _SEAM = range(4)
# Cells finer than these lose the stiffness in rounding: where the plate is free, supported and
# clamped, and at a seam, whose penalty is large.
_FINEST = np.array([3e-5, 3e-8, 3e-8, 1e-4])
# A curve is sampled each time that it has turned by this, in radians.
_TURN_STEP = 0.1


@dataclass(frozen=True, eq=False)
class Demands:
    """For each place and level: the error left by stopping there, and within how many cells to
    halve. `weight` shares an error between places that are neighbours."""

    z: np.ndarray
    finest: np.ndarray
    errors: np.ndarray
    radii: np.ndarray
    weights: np.ndarray


def _sort(condition: str | Spring, rigidity: float, size: float) -> int:
    """A stiff spring acts as a support until the cells are very small."""
    if isinstance(condition, Spring):
        is_held = condition.stiffness is None or condition.stiffness * size**3 > 1e3 * rigidity
        return (_S + (condition.rotational_stiffness * size > 30 * rigidity)) * is_held
    return (FREE, SUPPORTED, CLAMPED).index(condition)


def corner_law(before: np.ndarray, after: np.ndarray, turn: np.ndarray) -> tuple[np.ndarray, ...]:
    """C and α, between edges of two sorts that turn towards the plate by this."""
    theta, low = np.pi - turn.clip(-np.pi, 3), np.minimum(before, after)
    is_mixed, is_notch, bend = before != after, turn < 0, np.minimum(1, abs(turn) / (np.pi / 2))
    alike = np.where(is_notch, 1 + (2 - theta / np.pi) ** (2 + (low == _C)), 2 * np.pi / theta)
    hinged = (
        2 * np.where(is_notch, np.minimum(2 * np.pi / theta, 2 - np.pi / theta), np.pi / theta) - 2
    )
    openness = np.minimum(1, abs(np.cos(theta)) + (theta > np.pi))
    cases = {
        "mixed": (is_mixed, 0.6 * openness**2 + 0.01 * (abs(before - after) == 2), np.pi / theta),
        "seam": (low == _SEAM, 0.1 * bend**2, 1.5),
        "hinged": (low == _S, np.where(is_notch, 0.5 * bend, 0.04 * openness**2), hinged),
        "clamped": (
            low == _C,
            np.where(is_notch, 1.8, 0.15) * np.minimum(1, 2 * bend) ** 1.5,
            alike,
        ),
        "free": (low == _F, np.where(is_notch, 0.15 * turn**2, 0.005 * bend), alike),
    }
    tests, strengths, powers = zip(*cases.values(), strict=True)
    return np.select(tests, strengths), np.select(tests, powers).clip(0.1, 6)


class Outline:
    """The places along a closed polyline that may need finer cells."""

    def __init__(self, ring: Ring, sorts: np.ndarray) -> None:
        self._ring, self._length = ring, ring.s[-1]
        z, turn, s, labels = ring.z, ring.turns, ring.s, ring.held
        is_sharp = ring.is_sharp
        steps = np.cumsum(abs(turn)) // _TURN_STEP
        lengths = np.diff(s)
        is_join = abs(np.log(lengths / np.roll(lengths, 1))) > 2
        k = np.flatnonzero(is_sharp | is_join | (np.diff(steps, prepend=-1) > 0))
        self.z, self.s, self.turn, self.is_sharp = z[k], s[k], turn[k] * is_sharp[k], is_sharp[k]
        self.before, self.after = sorts[k - 1], sorts[k]
        self.is_junction = (labels != np.roll(labels, 1))[k]
        # An unresolved free hole costs no more than its own share of the plate.
        is_free = ((sorts == _F) | (sorts == _SEAM)).all()
        self._most = 1.5 * ring.size**2 if is_free else np.inf

    def demands(self, h: np.ndarray) -> Demands:
        s, before, after, own = (v[:, None] for v in (self.s, self.before, self.after, self.turn))
        reach = np.minimum(h, self._length / 2)
        ends = [self._ring.turned(s + n * reach) for n in (-1, 1)]
        turn = ends[1] - ends[0]
        strength, power = corner_law(before, after, own)
        strength = strength + 0.01 * (self.is_junction[:, None] & (before == after))
        sharp = self.is_sharp[:, None] * strength * h**power
        strength, power = corner_law(before, after, turn)
        is_hinged = (before == _S) & (after == _S)
        middling = self._ring.turned(s + reach / 4) - self._ring.turned(s - reach / 4)
        crowding = (2.5 * abs(middling) / abs(turn).clip(0.05) - 1.2).clip(0, 1)
        tightness = np.minimum(1, (abs(turn) / 1.1) ** 8) * np.where(
            is_hinged & (turn > 0), 0.02, 1
        )
        tightness = np.maximum(tightness, crowding) * (abs(turn - own) > 0.05)
        tight = tightness * strength * h**power
        # A penalty locks a supported edge where its curvature jumps.
        middle = self._ring.turned(s + 1e-12) - own / 2
        skew = (
            abs(ends[1] + ends[0] - 2 * middle) * (abs(turn - own) > 0.01) * ~self.is_sharp[:, None]
        )
        errors = np.maximum.reduce([sharp, tight, is_hinged * 1e-3 * np.minimum(skew, 1) ** 2])
        for level in range(1, len(h)):
            decay = np.where(self.is_sharp, 2.0 ** -power[:, level], 2.0**-8)
            errors[:, level] = np.maximum(errors[:, level], errors[:, level - 1] * decay)
        radii = np.where((turn < 0) | (before != after), 4, 3)
        around = np.concatenate([self.s - self._length, self.s, self.s + self._length])
        crowd = np.searchsorted(around, s + reach) - np.searchsorted(around, s - reach)
        finest = _FINEST[np.where(self.before == _SEAM, _SEAM, np.maximum(self.before, self.after))]
        return Demands(self.z, finest, np.minimum(errors, self._most), radii, 1 / crowd.clip(1))


class Features:
    """`loaded` are points of the scene where a force acts, with the radius of each."""

    def __init__(self, body: Body, loaded: np.ndarray | None = None) -> None:
        self.body, self._loaded = body, np.empty((0, 3)) if loaded is None else loaded
        self._floor = self._finest = 0.0
        Q, H = body.stiffness, body.scene.plate.thickness
        self._rigidity = rigidity = np.sqrt(Q[0, 0] * Q[1, 1]) * H**3 / 12
        sorts = np.array([_sort(each, rigidity, body.size) for each in body.conditions])
        self.rims = [Outline(ring, sorts[ring.held]) for ring in body.rings]
        self._steps = [
            Outline(Ring(z, seam := np.full(len(z) - 1, _SEAM)), seam)
            for z in (
                body.inward(shapely.get_coordinates(a.exterior)) for a in body.sheet.patch_polygons
            )
        ]

    @cached_property
    def _points(self) -> list[tuple[np.ndarray, np.ndarray | float, float, int]]:
        """Places, with their C, their α and their sort."""
        body, scene = self.body, self.body.scene
        ends = body.inward(np.reshape([[b.start, b.end] for b in body.beams], (-1, 2)))
        onward = np.sign(ends - ends.reshape(-1, 2)[:, ::-1].ravel())
        is_inner = self._is_on_plate(ends + 3e-3 * onward)
        steps = shapely.MultiLineString([pairs(z) for z in body.steps])
        crossings = shapely.get_coordinates(steps.intersection(body.polygon.boundary))
        EI = np.reshape(
            [b.section(b.length * np.array([0, 0.5, 1]))[0] for b in body.beams], (-1, 3)
        )
        blunt = np.minimum(0.8, 0.2 * np.sqrt(EI[:, 1:2] / (self._rigidity * body.size)))
        blunt = (blunt * np.sqrt(EI[:, ::2] / EI[:, 1:2]).clip(0.35, 1)).ravel()
        shares = np.minimum(
            1, 3 * np.array([m.mass for m in scene.masses]) / total_mass(body.sheet)
        )
        return [
            (body.pins, 0.3, 2, _S),
            (body.inward(np.reshape([m.at for m in scene.masses], (-1, 2))), shares, 2, _F),
            (ends[is_inner], blunt[is_inner], 1, _SEAM),
            (ends[~is_inner], 0.03, 1.5, _SEAM),
            (_meetings(ends.reshape(-1, 2)), 0.03, 1, _SEAM),
            (crossings @ (1, 1j), 0.005, 1.6, _SEAM),
        ]

    def _is_on_plate(self, z: np.ndarray) -> np.ndarray:
        return np.asarray(shapely.dwithin(self.body.polygon, shapely.points(pairs(z)), 1e-4))

    def singular(self) -> list[tuple[np.ndarray, str]]:
        """The places where the curvature is infinite, by cause."""
        corners = []
        for rim in (*self.rims, *self._steps):
            strength, power = corner_law(rim.before, rim.after, rim.turn)
            corners.append(rim.z[rim.is_sharp & (power < 1.95) & (strength > 1e-3)])
        z = np.concatenate(corners)
        z = z[self._is_on_plate(z)]
        pins, _, ends = (each[0] for each in self._points[:3])
        return [(z, "a corner or a change of edge"), (pins, "a pin"), (ends, "the end of a brace")]

    def _at_points(self, h: np.ndarray) -> list[Demands]:
        found, body = [], self.body
        loads = body.inward(self._loaded[:, :2])
        for z, strength, power, sort in [*self._points, (loads, 1.0, 2, _F)]:
            errors = np.outer(strength * np.ones(len(z)), h**power)
            if z is body.pins and len(z) > 1:  # two within a cell act as a clamp
                gaps = np.sort(abs(z[:, None] - z), axis=1)[:, 1:2]
                errors += 0.05 * np.minimum(1, h / gaps.clip(1e-4)) ** 4 * h**0.5
            if z is loads:
                errors *= np.minimum(1, 2 * h * body.size / self._loaded[:, 2:].clip(1e-30)) ** 4
            radii, weights = np.full(errors.shape, 3), np.ones(errors.shape)
            found.append(Demands(z, np.full(len(z), _FINEST[sort]), errors, radii, weights))
        return found

    def _at_hollows(self, h: np.ndarray) -> Iterator[Demands]:
        """The curvature peaks at the bottom of a deep dish or arch."""
        for points, reach in self.body.sheet.valleys():
            z = self.body.inward(points)
            if len(z := z[self._is_on_plate(z)]):
                errors = np.tile(
                    np.minimum(0.3, 0.01 * (h * self.body.size / reach) ** 6), (len(z), 1)
                )
                finest, radii = np.full(len(z), _FINEST[_SEAM]), np.full(errors.shape, 4)
                yield Demands(z, finest, errors, radii, np.full(errors.shape, 1 / len(z)))

    def _demands(self, h: np.ndarray) -> Demands:
        parts = [each.demands(h) for each in (*self.rims, *self._steps)] + self._at_points(h)
        parts += self._at_hollows(h)
        z, finest, errors, radii, weights = (
            np.concatenate([getattr(part, field.name) for part in parts])
            for field in fields(Demands)
        )
        if len(self._steps):
            errors[~self._is_on_plate(z)] = 0
        errors = np.maximum.accumulate(errors[:, ::-1], axis=1)[:, ::-1]
        return Demands(z, finest, errors, radii, weights)

    def number(self, density: float) -> float:
        """Of the features that share the error, once the cells are an eighth as large."""
        found = self._demands(2.0 ** -np.arange(4) / density)
        errors, weights = found.errors[:, 3], found.weights[:, 3]
        return float((errors @ weights) ** 2 / max(errors**2 @ weights, 1e-300))

    def coarsen(self, times: float) -> None:
        """From now on, where the plate can move, stop at so many times the last plan's finest."""
        self._floor = max(self._floor, times * self._finest)

    def plan(self, density: float, tolerance: float) -> tuple[Grid, float]:
        """The grid that should leave this error at the features, and what it does leave."""
        h = 2.0 ** -np.arange(LEVELS) / density
        z, finest, errors, radii, weights = vars(self._demands(h)).values()
        can_move = finest >= _FINEST[_F]
        finest = np.maximum(finest, self._floor * can_move)
        deepest, each = (h[1:] >= finest[:, None]).sum(axis=1), np.arange(len(z))
        left, depths = 0.0, deepest
        for share in 2.0 ** -np.arange(0, 12, 0.5):
            depths = np.minimum((errors > share * tolerance).sum(axis=1), deepest)
            shares = (errors * weights)[each, depths]
            if (left := float(shares.sum())) - shares[depths == deepest].sum() <= tolerance:
                break
        self._finest = float(h[depths[can_move].max(initial=0)])
        grid, halved = Grid(self.body, density), []
        for level in range(depths.max(initial=0)):
            own = depths > level
            keys = _around(grid.place(z[own]) * 2**level, radii[own, level])
            i, j = keys % 2**31, keys // 2**31
            if level:
                keys = keys[np.isin(keys_of(np.column_stack([i, j]) // 2), halved[-1])]
            else:
                keys = keys[(i < grid.counts[0]) & (j < grid.counts[1])]
            halved.append(keys)
        return Grid(self.body, density, tuple(halved)), left


def _meetings(ends: np.ndarray) -> np.ndarray:
    """Where lines with these ends cross."""
    lines = np.asarray(shapely.linestrings(pairs(ends)))
    a, b = np.triu_indices(len(lines), 1)
    return shapely.get_coordinates(shapely.intersection(lines[a], lines[b])) @ (1, 1j)


def _around(places: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """The keys of the cells whose middles are within these radii of the places, either way."""
    found = []
    for radius in np.unique(radii):
        nodes = np.unique(np.rint(pairs(places[radii == radius])).astype(int), axis=0)
        steps = np.arange(-radius, radius)
        cells = (nodes[:, None] + np.stack(np.meshgrid(steps, steps), 2).reshape(-1, 2)).reshape(
            -1, 2
        )
        found.append(keys_of(cells[(cells >= 0).all(axis=1)]))
    return np.unique(np.concatenate(found))
