"""Integrating over pieces and along their sides, with no triangulation.

A piece has weights on the Gauss grid of its bounding box. By Green's theorem the weight of node
(a, b) is ∮ (∫ l_a dx) l_b dy, with l the Lagrange polynomials. They may be negative, but they are
exact for polynomials, so what they make of an energy is not.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.polynomial import legendre

from .boundary import pairs
from .mesh import Mesh, Sides

# A side shorter than this part of its piece's box needs only a few points.
_SHORT, _FEW = 0.04, 4
_POINTS_A_RUN = 6
# Sides that turn by less, in radians, are integrated along as one.
_SMOOTH = 0.05

gauss = cache(legendre.leggauss)


def area_rule(mesh: Mesh, pieces: slice, count: int) -> tuple[np.ndarray, ...]:
    """The nodes' x and y, shape (pieces, count), and the weights [piece, x, y], in cells."""
    t, weights = gauss(count)
    low, high = mesh.bounds[pieces, :2], mesh.bounds[pieces, 2:]
    middle, half = (low + high) / 2, ((high - low) / 2).clip(1e-30)
    moments = np.zeros((len(low), count, count))
    moments[mesh.is_whole[pieces], 0, 0] = 4
    owner = mesh.sides.owner
    sides = mesh.sides[(owner >= pieces.start) & (owner < pieces.stop) & ~mesh.is_whole[owner]]
    owner = sides.owner - pieces.start
    start, end = ((pairs(z) - middle[owner]) / half[owner] for z in (sides.start, sides.end))
    rise, is_short = (end - start)[:, 1], abs(end - start).max(axis=1, initial=0) < 2 * _SHORT
    integrals = legendre.legint(np.eye(count), lbnd=-1)
    for own, points in ((is_short, _FEW), (~is_short, count)):
        (own,), (s, shares) = np.nonzero(own & (rise != 0)), gauss(points)
        x, y = np.moveaxis(start[own, None] + (end - start)[own, None] * (s[:, None] + 1) / 2, 2, 0)
        inner = legendre.legvander(x, count) @ integrals * (rise[own, None] * shares / 2)[..., None]
        numbers, firsts = np.unique(owner[own], return_index=True)
        moments[numbers] += np.add.reduceat(inner.mT @ legendre.legvander(y, count - 1), firsts)
    lagrange = weights[:, None] * legendre.legvander(t, count - 1) * (np.arange(count) + 0.5)
    x, y = np.moveaxis(middle[:, :, None] + half[:, :, None] * t, 1, 0)
    return x, y, lagrange @ moments @ lagrange.T * half.prod(axis=1)[:, None, None]


@dataclass(frozen=True, eq=False)
class LineRule:
    """Points along sides: each with the length that it stands for as a vector, and its side."""

    places: np.ndarray
    steps: np.ndarray
    side: np.ndarray

    @classmethod
    def along(cls, sides: Sides, labels: np.ndarray) -> "LineRule":
        """The many chords of a curve share a few points, if they have one label."""
        chords, (t, weights) = sides.end - sides.start, gauss(_POINTS_A_RUN)
        is_first = (sides.start != np.roll(sides.end, 1)) | (np.arange(len(chords)) == 0)
        is_first |= abs(np.angle(chords * np.roll(chords, 1).conj())) > _SMOOTH
        for values in (sides.owner, sides.twin, labels):
            is_first |= values != np.roll(values, 1)
        firsts = np.append(np.flatnonzero(is_first), len(chords))
        reached = np.append(0, np.cumsum(abs(chords)))
        lengths = np.diff(reached[firsts])[:, None]
        s = reached[firsts[:-1], None] + lengths * (t + 1) / 2
        side = (np.searchsorted(reached, s) - 1).clip(firsts[:-1, None], firsts[1:, None] - 1)
        ways = np.sign(chords[side])
        places = sides.start[side] + (s - reached[side]) * ways
        return cls(places.ravel(), (ways * lengths * weights / 2).ravel(), side.ravel())
