"""The curve that a finely sampled polygon stands for.

A supported polygon does not tend to the supported curve as its sides shorten (Babuška's paradox):
every vertex holds the slope. So vertices that turn only slightly are taken as samples of a curve,
and a spline is passed through them, or as near as their rounding deserves.
"""

from itertools import pairwise
from typing import Any

import numpy as np

from .loop import FLATNESS

# A vertex that turns by more, in radians, is a corner. Those of a regular 32-gon are not.
SLIGHT_TURN = 0.2
# A side longer than this part of the size, or than so many of its neighbour, stays straight.
_LONG, _LONGER = 0.11, 6
_STRAIGHT_STEP = 0.02


def turns(z: np.ndarray) -> np.ndarray:
    """At each vertex of a closed polyline whose last point repeats the first."""
    sides = np.diff(z)
    return np.angle(sides * np.roll(sides, 1).conj())


def faired(z: np.ndarray, size: float) -> tuple[np.ndarray, np.ndarray]:
    """A closed polyline on the curve, and the old side that each of its sides belongs to."""
    turn, lengths, count = abs(turns(z)), abs(np.diff(z)), len(z) - 1
    sag = turn * np.minimum(lengths, np.roll(lengths, 1)) / 8
    is_rough = (turn <= SLIGHT_TURN) & (sag > 4 * FLATNESS * size)
    if not is_rough.any():
        return z, np.arange(count)
    corners = np.flatnonzero(turn > SLIGHT_TURN).tolist()
    points, sides = [], []
    for first, last in pairwise([*corners, corners[0] + count] if corners else [0, count]):
        own = np.arange(first, last + 1) % count
        run, along = z[own], np.arange(len(own), dtype=float)
        if is_rough[own].any():
            run, along = _splined(run, size, is_closed=not corners)
        points.append(run[:-1])
        sides.append(own[along[:-1].astype(int)])
    return np.concatenate([*points, points[0][:1]]), np.concatenate(sides)


def _filled(z: np.ndarray, size: float) -> np.ndarray:
    """Places by vertex number, with more along the sides that are to stay straight."""
    lengths, places = abs(np.diff(z)), [np.arange(len(z), dtype=float)]
    before, after = np.roll(lengths, 1), np.roll(lengths, -1)
    is_long = (lengths > _LONG * size) | (lengths > _LONGER * np.minimum(before, after))
    for k in np.flatnonzero(is_long):
        for end, way, beside in ((k, 1, before[k]), (k + 1, -1, after[k])):
            steps = np.minimum(beside * 2.0 ** np.arange(80), _STRAIGHT_STEP * size)
            reached = np.cumsum(steps)
            places.append(end + way * reached[reached + steps / 3 < lengths[k] / 2] / lengths[k])
    return np.unique(np.concatenate(places))


def _noise(z: np.ndarray) -> float:
    """The scatter of points about a smooth curve, from their sixth differences."""
    if len(z) < 12:
        return 0.0
    sides = np.diff(z)
    spans = (abs(sides[1:]) + abs(sides[:-1])) / 2
    sixth = np.diff(np.angle(sides[1:] * sides[:-1].conj()) / spans, 4) * spans[2:-2] ** 2
    return float(np.quantile(abs(sixth), 0.7) / np.sqrt(924))


def _splined(z: np.ndarray, size: float, is_closed: bool) -> tuple[np.ndarray, np.ndarray]:
    """Points on the spline, and their places by vertex number."""
    from scipy.interpolate import splev, splprep  # slow to import, and seldom needed

    places, numbers = _filled(z, size), np.arange(len(z))
    given = (np.interp(places, numbers, z) - z[0]) / size
    s = np.append(0, np.cumsum(abs(np.diff(given))))
    weights = np.ones(len(s))
    weights[[0, -1]] = 1 if is_closed else 100
    slack = len(s) * (1.5 * (_noise(z) / size) ** 2 + (FLATNESS / 10) ** 2)
    fit: Any = splprep(
        [given.real, given.imag], weights, s, k=min(5, len(s) - 1), s=slack, per=is_closed,
        full_output=True,
    )  # fmt: skip

    def at(where: np.ndarray) -> np.ndarray:
        x, y = np.asarray(splev(np.interp(where, places, s), fit[0][0]))
        return z[0] + size * (x + 1j * y)

    ends = at(places)
    sags = abs(at((places[:-1] + places[1:]) / 2) - (ends[:-1] + ends[1:]) / 2)
    counts = np.ceil(np.sqrt(sags / (FLATNESS * size)).clip(1, 100)).astype(int)
    along = np.interp(np.arange(counts.sum() + 1), np.append(0, np.cumsum(counts)), places)
    points = at(along)
    points[0] = points[0] if is_closed else z[0]
    return points, along
