"""Placing the terms, and placing more where the boundary error is large.

Charges stand on a curve a distance d outside the boundary, `density` of them to each length d. That
one field sets both their distance and their spacing. It starts from the room that there is and the
curvature, and is cut down wherever the error stays high.

A joint, where the potential is singular, gets pairs of dipoles on the line that halves the angle φ
outside it, as in the lightning method (Gopal and Trefethen 2019). In log ρ that line lies φ / 2
from the boundary, so a step h leaves an error of exp(−π φ / h) times the singular part, which goes
as ρ^λ. Asking for exp(−D) everywhere gives h = π φ / (D + λ log ρ), from ρ = 1 inwards. Each joint
has its own D.
"""

from dataclasses import dataclass, replace

import numpy as np

from .boundary_data import Rim
from .expansion import CHARGE, DIPOLE, Terms
from .problem import FARTHEST, Places, Problem, System

# d is at most this part of the room outside, and changes by at most this much for each length.
_ROOM, _GRADE = 0.9, 0.4
_FIRST_DIGITS = 8.0
# Rows of the matrix for each charge, and for each unit of log ρ beside a joint.
_OVERSAMPLING, _ROWS_A_FOLD = 2.0, 2.0
_MOST_NODES = 60_000


@dataclass(frozen=True, eq=False)
class Sizes:
    """On one rim: d at the nodes s, which have points and normals; and D at each joint."""

    s: np.ndarray
    z: np.ndarray
    normals: np.ndarray
    d: np.ndarray
    digits: np.ndarray

    def offset_at(self, s: np.ndarray) -> np.ndarray:
        return np.interp(s, self.s, self.d)


def _graded(s: np.ndarray, d: np.ndarray, length: float) -> np.ndarray:
    ramp, values = _GRADE * np.concatenate([s - length, s, s + length]), np.tile(d, 3)
    forward = np.minimum.accumulate(values - ramp) + ramp
    backward = np.minimum.accumulate((values + ramp)[::-1])[::-1] - ramp
    return np.minimum(np.minimum(forward, backward)[len(s) : 2 * len(s)], d).clip(1e-12)


def _middles(s: np.ndarray, d: np.ndarray) -> np.ndarray:
    """More nodes, wherever these are too far apart to follow d."""
    gaps, low, high = np.diff(s), np.minimum(d[:-1], d[1:]), np.maximum(d[:-1], d[1:])
    wide = np.flatnonzero(gaps > 0.6 * low) if len(s) < _MOST_NODES else np.empty(0, int)
    # Where d is steep they go nearer its low end.
    part = (low / high)[wide].clip(0.25) / 2
    return s[wide] + gaps[wide] * np.where(d[wide] <= d[wide + 1], part, 1 - part)


def _bends(rim: Rim, sizes: Sizes) -> np.ndarray:
    """How far the normal turns from each node to the next, and from the last round to the first."""
    return rim.sign * np.angle(np.roll(sizes.normals, -1) / sizes.normals)


class Placer:
    """`density` is in charges for each length d."""

    def __init__(self, problem: Problem, density: float) -> None:
        self._problem, self.density = problem, density

    def first(self) -> list[Sizes]:
        return [self._first(n, rim) for n, rim in enumerate(self._problem.rims)]

    def _first(self, n: int, rim: Rim) -> Sizes:
        joints = rim.joints
        ends = np.concatenate([rim.starts, np.nextafter(rim.ends, 0)])
        narrow, widths = rim.narrow_features(self._problem.spread)
        s = np.unique(rim.inside(np.concatenate([rim.stations, ends, narrow])))
        digits = _FIRST_DIGITS * joints.is_marked
        sizes = Sizes(s, *rim.at(s), np.empty(0), digits)
        d = self._room(n, s, sizes.z, sizes.normals)
        # Where a curve is convex, the potential seldom goes on smoothly far beyond its radius.
        bends, is_one = _bends(rim, sizes)[:-1], np.diff(rim.piece(s)) == 0
        radii = np.where(is_one & (bends > 1e-3), np.diff(s) / bends.clip(1e-3), np.inf)
        d = np.minimum(d, 2 * np.append(radii, np.inf).clip(1e-4))
        np.minimum.at(d, np.searchsorted(s, narrow).clip(0, len(s) - 1), 2 * widths)
        return self._resolved(n, replace(sizes, d=d))

    def without_dipoles(self, all_sizes: list[Sizes]) -> list[Sizes]:
        return [replace(sizes, digits=0 * sizes.digits) for sizes in all_sizes]

    def tightest(self, all_sizes: list[Sizes]) -> str:
        """Where the charges crowd most."""
        sizes = min(all_sizes, key=lambda sizes: sizes.d.min())
        return self._problem.show(sizes.z[sizes.d.argmin()])

    def _room(self, n: int, s: np.ndarray, z: np.ndarray, normals: np.ndarray) -> np.ndarray:
        problem, rim = self._problem, self._problem.rims[n]
        room = problem.clearance.radii(z, normals, FARTHEST / _ROOM)
        turns, reaches, sines = rim.joints.turn, problem.reaches[n], problem.sines[n]
        for k in (piece := rim.piece(s), (piece + 1) % len(turns)):
            away = rim.apart(s, rim.starts[k])
            # The narrow end of a wedge is left to its dipoles.
            in_wedge = (turns[k] < 0) & (away < 0.6 * reaches[k] * -np.sin(turns[k] / 2) + 1e-9)
            room = np.where(in_wedge, np.maximum(room, 0.6 * reaches[k] * sines[k]), room)
            room = np.where(
                (turns[k] > 0.3) & (away < 1e-9), np.minimum(room, 0.7 * reaches[k]), room
            )
        return np.minimum(_ROOM * room, FARTHEST)

    def _resolved(self, n: int, sizes: Sizes) -> Sizes:
        """Graded, and with nodes enough."""
        rim, s, z, normals = self._problem.rims[n], sizes.s, sizes.z, sizes.normals
        d = _graded(s, sizes.d, rim.length)
        while len(more := _middles(s, d)):
            points, ways = rim.at(more)
            offsets = np.minimum(np.interp(more, s, d), self._room(n, more, points, ways))
            order = np.argsort(s := np.append(s, more))
            s, z, normals = s[order], np.append(z, points)[order], np.append(normals, ways)[order]
            d = _graded(s, np.append(d, offsets)[order], rim.length)
        return Sizes(s, z, normals, d, sizes.digits)

    def _efforts(self, rim: Rim, sizes: Sizes) -> np.ndarray:
        """∫ ds / d up to each node and round to the first, with the turning of a convex rim."""
        gaps = np.diff(sizes.s, append=sizes.s[0] + rim.length)
        mean = (sizes.d + np.roll(sizes.d, -1)) / 2
        return np.append(0, np.cumsum(gaps / mean + _bends(rim, sizes).clip(0)))

    def _tips(self, n: int, sizes: Sizes) -> np.ndarray:
        """How far out the dipoles of each joint begin."""
        rim, problem = self._problem.rims[n], self._problem
        pieces = rim.ends - rim.starts
        to_charges = sizes.offset_at(rim.starts) / problem.sines[n]
        beside = np.where(rim.joints.is_marked, np.inf, 2 * np.maximum(pieces, np.roll(pieces, 1)))
        return np.minimum.reduce([problem.reaches[n], to_charges, beside])

    def _ladders(self, n: int, sizes: Sizes) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each pair of dipoles: its joint, its distance ρ, and the step h to the next."""
        joints, tips, digits = self._problem.joints[n], self._tips(n, sizes), sizes.digits
        power, width = joints.power, np.pi * (np.pi + joints.turn).clip(0.02, 1.2 * np.pi)
        # With x = −log ρ, there are (D x − λ x² / 2) / (π φ) pairs before x.
        depth = np.minimum(digits / power, np.log(tips / self._problem.rims[n].closest).clip(0))
        counts = np.ceil((digits * depth - power * depth**2 / 2) / width * 1.2).astype(int)
        k = np.repeat(np.arange(len(counts)), counts)
        rung = np.arange(len(k)) - (np.cumsum(counts) - counts)[k]
        total = (digits * depth - power * depth**2 / 2)[k]

        def folds(rung: np.ndarray) -> np.ndarray:
            left = digits[k] ** 2 - 2 * power[k] * total * rung / counts[k]
            return (digits[k] - np.sqrt(left.clip(0))) / power[k]

        return k, tips[k] * np.exp(-folds(rung + 0.5)), folds(rung + 1) - folds(rung)

    def count(self, all_sizes: list[Sizes]) -> int:
        """The most terms that these would lay out."""
        return sum(
            self._charge_count(self._efforts(self._problem.rims[n], sizes)[-1])
            + 2 * len(self._ladders(n, sizes)[0])
            for n, sizes in enumerate(all_sizes)
        )

    def _charge_count(self, effort: float) -> int:
        return max(3, int(np.ceil(self.density * effort)))

    def layout(self, all_sizes: list[Sizes]) -> System:
        terms, rows, checks = [], [], []
        for n, sizes in enumerate(all_sizes):
            rim, ladders = self._problem.rims[n], self._ladders(n, sizes)
            terms += [self._charges(rim, sizes), self._dipoles(n, *ladders[:2])]
            own = self._rows(n, sizes, *ladders)
            between = (own + np.append(own[1:], own[0] + rim.length)) / 2
            tried = rim.with_ends(np.concatenate([own, between]))
            for places, s in ((rows, own), (checks, tried)):
                places.append((s, self._weights(rim, sizes, s, *ladders[:2])))
        places = self._problem.places
        return System(Terms.joined(terms), places(rows, True), places(checks, True))

    def _charges(self, rim: Rim, sizes: Sizes) -> Terms:
        efforts, problem = self._efforts(rim, sizes), self._problem
        count = self._charge_count(efforts[-1])
        wanted = (np.arange(count) + 0.5) * (efforts[-1] / count)
        angles = np.angle(sizes.normals[0]) + rim.sign * np.append(0, np.cumsum(_bends(rim, sizes)))
        s = np.interp(wanted, efforts, np.append(sizes.s, sizes.s[0] + rim.length))
        d = sizes.offset_at(s)
        at = rim.at(s)[0] + d * np.exp(1j * np.interp(wanted, efforts, angles))
        is_clear = problem.clearance.distances(at) > 0.6 * d - 1e-6
        is_clear &= ~problem.contains(at)
        return Terms.of(CHARGE, at[is_clear])

    def _dipoles(self, n: int, k: np.ndarray, distances: np.ndarray) -> Terms:
        joints = self._problem.joints[n]
        arms = joints.outward[k] * distances
        scaled = np.outer(arms * self._problem.sines[n][k], [1, 1j]).ravel()
        return Terms.of(DIPOLE, np.repeat(joints.z[k] + arms, 2), scaled)

    def _rows(
        self, n: int, sizes: Sizes, k: np.ndarray, distances: np.ndarray, steps: np.ndarray
    ) -> np.ndarray:
        rim, efforts = self._problem.rims[n], self._efforts(self._problem.rims[n], sizes)
        count = round(_OVERSAMPLING * self._charge_count(efforts[-1]))
        wanted = (np.arange(count) + 0.25) * (efforts[-1] / count)
        even = np.interp(wanted, efforts, np.append(sizes.s, sizes.s[0] + rim.length))
        is_last = np.diff(k, append=-1) != 0
        spans = steps + 2 * is_last
        each = np.ceil(np.maximum(_ROWS_A_FOLD * spans, _OVERSAMPLING)).astype(int)
        pair = np.repeat(np.arange(len(k)), each)
        part = (np.arange(len(pair)) - (np.cumsum(each) - each)[pair] + 0.5) / each[pair]
        away = distances[pair] * np.exp(steps[pair] / 2 - part * spans[pair])
        starts, tips = rim.starts[k[pair]], rim.starts[k[is_last]]
        near = (starts + away, starts - away, tips, np.nextafter((tips - 1e-300) % rim.length, 0))
        return np.unique(rim.readable(np.concatenate([even, *near])))

    def _weights(
        self, rim: Rim, sizes: Sizes, s: np.ndarray, k: np.ndarray, distances: np.ndarray
    ) -> np.ndarray:
        """The scale on which the terms vary: d, or less beside a joint."""
        finest, weights = np.full(len(rim.starts), np.inf), sizes.offset_at(s)
        np.minimum.at(finest, k, distances)
        for joint in (piece := rim.piece(s), (piece + 1) % len(finest)):
            weights = np.minimum(weights, rim.apart(s, rim.starts[joint]) + finest[joint])
        return weights

    def refined(self, all_sizes: list[Sizes], checks: Places, excess: np.ndarray) -> list[Sizes]:
        """With more terms wherever the error at a check is too large, by the factor `excess`."""
        found = []
        for n, sizes in enumerate(all_sizes):
            own = (checks.rim == n) & (excess > 1)
            found.append(
                self._refined(n, sizes, checks.s[own], excess[own]) if own.any() else sizes
            )
        return found

    def _refined(self, n: int, sizes: Sizes, s: np.ndarray, excess: np.ndarray) -> Sizes:
        rim, joints, tips = self._problem.rims[n], self._problem.joints[n], self._tips(n, sizes)
        piece, offsets = rim.piece(s), sizes.offset_at(s)
        k = np.where(s - rim.starts[piece] < rim.ends[piece] - s, piece, (piece + 1) % len(tips))
        depth = rim.apart(s, rim.starts[k]) / tips[k]
        can_bend = len(tips) > 1 or joints.is_marked[0] or abs(joints.turn[0]) > 1e-9
        is_near, wanted = (depth < 1) & can_bend, np.zeros(len(tips))
        np.maximum.at(wanted, k[is_near], np.minimum(np.log(excess[is_near]) + 1, 12))
        digits = np.minimum(sizes.digits + wanted + 2 * (wanted > 0) * (sizes.digits == 0), 45)
        is_sharp = (joints.is_marked | (abs(joints.turn) > 1e-6))[k]
        is_far = ~(is_near & is_sharp & (depth < 0.5))
        s, offsets = s[is_far], offsets[is_far]
        lowered = offsets * np.where(excess[is_far] > 1e3, 0.35, 0.55)
        # Each lowers the nodes within its own d.
        first, last = (np.searchsorted(sizes.s, s + way * offsets / 2) for way in (-1, 1))
        d, counts = sizes.d.copy(), last - first
        node = np.arange(counts.sum()) + np.repeat(first - (np.cumsum(counts) - counts), counts)
        np.minimum.at(d, node, np.repeat(lowered, counts))
        return self._resolved(n, replace(sizes, d=d, digits=digits))
