"""Values just outside the unknowns, from a local fit that obeys the nearest edge.

A ghost is φᵏ P, where φ is the signed distance to the true edge and P is a polynomial fitted to
the nearest unknowns: clamped k = 2 and supported k = 1 with P linear; free k = 0 with P quadratic.
Higher degrees shrink the stable step, and lower ones lose an order. Lengths here are in cells.
"""

from itertools import pairwise

import numpy as np
import shapely
from scipy import sparse

from ...geometry.region import Edge
from ...numerics.lattice import Lattice
from ...scene.edges import CLAMPED, FREE, SUPPORTED

POWER = {FREE: 0, SUPPORTED: 1, CLAMPED: 2}
# How far an unknown lies from a held edge, at least, by k. A clamped edge is two conditions, and
# the second acts through the curvature at the first ghost: at 0.5 its cell could hold no plate.
CLEARANCE = {1: 0.5, 2: 0.75}
NEIGHBOURS = 16
REACH = 5
RIDGE = 1e-3
# A ghost obeys a held edge that is less than this much farther away than its nearest edge.
HELD_BIAS = 1.5
# A held edge that turns by more than this, in radians, is two edges with a φ each.
SHARP_TURN = 0.5

_STEPS = np.arange(-REACH, REACH + 1)
DX, DY = (axis.ravel() for axis in np.meshgrid(_STEPS, _STEPS))
DISTANCE2 = DX**2 + DY**2


class Polylines:
    """Finds the nearest of several polylines."""

    def __init__(self, lines: list[np.ndarray]) -> None:
        self.segments = np.vstack([np.stack([line[:-1], line[1:]], axis=1) for line in lines])
        self.owners = np.repeat(np.arange(len(lines)), [len(line) - 1 for line in lines])
        self._tree = shapely.STRtree(np.asarray(shapely.linestrings(self.segments)))

    def nearest(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each point, the nearest segment and the distance to it."""
        (_, segment), distance = self._tree.query_nearest(
            shapely.points(points), return_distance=True, all_matches=False
        )
        return segment, distance

    def signed_distance(self, points: np.ndarray) -> np.ndarray:
        """The distance to the left of the nearest segment's line, which runs on past its ends."""
        start, end = self.segments[self.nearest(points)[0]].transpose(1, 0, 2)
        (tx, ty), (x, y) = (end - start).T, (points - start).T
        return (tx * y - ty * x) / np.hypot(tx, ty)


def _smooth_pieces(points: np.ndarray) -> list[np.ndarray]:
    heading = np.diff(points @ np.array([1, 1j]))
    sharp = np.flatnonzero(abs(np.angle(heading[1:] * heading[:-1].conj())) > SHARP_TURN) + 1
    return [points[a : b + 1] for a, b in pairwise([0, *sharp, len(points) - 1])]


class Boundary:
    """A plate's edges, in the lattice's own coordinates."""

    def __init__(self, lattice: Lattice, edges: list[Edge[str]]) -> None:
        self.lines = [lattice.locate(edge.points) for edge in edges]
        self.held = [
            (piece, POWER[edge.condition])
            for edge, line in zip(edges, self.lines, strict=True)
            if edge.condition != FREE
            for piece in _smooth_pieces(line)
        ]
        self._all = Polylines(self.lines) if self.held else None
        self._held = Polylines([piece for piece, _ in self.held]) if self.held else None

    def clear_of_held(self, points: np.ndarray) -> np.ndarray:
        """Whether each point is far enough from the held edges to be an unknown."""
        if not self._held:
            return np.ones(len(points), bool)
        segment, distance = self._held.nearest(points)
        needed = np.array([CLEARANCE[power] for _, power in self.held])
        return distance > needed[self._held.owners[segment]] - 1e-6

    def holder(self, points: np.ndarray) -> np.ndarray:
        """Which of `held` each point obeys, or -1 where it is free."""
        if not (self._held and self._all):
            return np.full(len(points), -1)
        segment, distance = self._held.nearest(points)
        close = distance < self._all.nearest(points)[1] + HELD_BIAS
        return np.where(close, self._held.owners[segment], -1)


class Ghosts:
    """Fits for any nodes near a plate whose unknowns are `moves`."""

    def __init__(self, lattice: Lattice, boundary: Boundary, moves: np.ndarray) -> None:
        self.lattice, self.boundary, self.moves = lattice, boundary, moves
        self._padded = np.pad(moves.reshape(lattice.shape), REACH)

    def extend(self, nodes: np.ndarray) -> sparse.csr_array:
        """Rows that give the value at each of `nodes` from the unknowns."""
        if not (ghost := ~self.moves[nodes]).any():
            return self.lattice.select(nodes)
        rows = sparse.vstack([self.lattice.select(nodes[~ghost]), self._fit(nodes[ghost])])
        return sparse.csr_array(rows)[np.argsort(np.argsort(ghost, kind="stable"))]

    def nearest(self, ghosts: np.ndarray) -> sparse.csr_array:
        """Rows that share each ghost equally between the unknowns nearest to it."""
        distance2 = np.where(self.connected(ghosts), DISTANCE2, np.inf)
        nearest = np.isfinite(distance2) & (distance2 == distance2.min(axis=1, keepdims=True))
        shares = nearest / np.maximum(nearest.sum(axis=1, keepdims=True), 1)
        return self._rows(ghosts, np.arange(len(DX)), shares)

    def connected(self, ghosts: np.ndarray) -> np.ndarray:
        """The unknowns round each ghost that are joined to its nearest one: not across a slot."""
        i, j = self.lattice.indices(ghosts).T
        side = len(_STEPS)
        window = np.lib.stride_tricks.sliding_window_view(self._padded, (side, side))[j, i]
        first = np.where(window.reshape(-1, side**2), DISTANCE2, np.inf).argmin(axis=1)
        reached = window & (np.arange(side**2) == first[:, None]).reshape(window.shape)
        for _ in range(2 * REACH):
            wider = reached.copy()
            wider[:, 1:] |= reached[:, :-1]
            wider[:, :-1] |= reached[:, 1:]
            wider[:, :, 1:] |= reached[:, :, :-1]
            wider[:, :, :-1] |= reached[:, :, 1:]
            if np.array_equal(reached, wider := wider & window):
                break
            reached = wider
        return reached.reshape(-1, side**2)

    def _fit(self, ghosts: np.ndarray) -> sparse.csr_array:
        distance2 = np.where(self.connected(ghosts), DISTANCE2, np.inf)
        order = np.argsort(distance2, axis=1, kind="stable")[:, : NEIGHBOURS + 1]
        distance2 = np.take_along_axis(distance2, order, axis=1)
        # Equally distant neighbours are all in or all out, so a symmetric plate stays symmetric.
        weight = (distance2[:, :-1] < distance2[:, -1:]) / (1 + distance2[:, :-1]) ** 2
        weight /= np.maximum(weight[:, :1], 1e-30)
        order = order[:, :-1]
        x, y = DX[order], DY[order]
        own, theirs, held = self._edge_factors(self.lattice.indices(ghosts), np.stack([x, y], 2))
        terms = np.stack([x**0, x, y, x * x, x * y, y * y], axis=2) * (weight * theirs)[..., None]
        terms[held, :, 3:] = 0
        ridge = np.where(
            held[:, None], [1e-9, RIDGE, RIDGE, 1, 1, 1], [1e-9, 1e-6, 1e-6, *[RIDGE] * 3]
        )
        q, r = np.linalg.qr(np.concatenate([terms, ridge[:, :, None] * np.eye(6)], axis=1))
        constant = np.einsum("gk,gnk->gn", np.linalg.inv(r)[:, 0], q[:, :NEIGHBOURS])
        return self._rows(ghosts, order, own[:, None] * constant * weight)

    def _edge_factors(self, at: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, ...]:
        """φᵏ at each ghost and at its neighbours, and whether the ghost is held."""
        points = np.concatenate([at[:, None], at[:, None] + offsets], axis=1)
        factors = np.ones(points.shape[:2])
        holders = self.boundary.holder(at)
        for holder in np.unique(holders[holders >= 0]):
            piece, power = self.boundary.held[holder]
            mine = holders == holder
            places, back = np.unique(points[mine] @ np.array([1, 1j]), return_inverse=True)
            phi = Polylines([piece]).signed_distance(
                np.column_stack([np.real(places), np.imag(places)])
            )
            factors[mine] = phi[back].reshape(-1, NEIGHBOURS + 1) ** power
        return factors[:, 0], factors[:, 1:], holders >= 0

    def _rows(self, ghosts: np.ndarray, places: np.ndarray, values: np.ndarray) -> sparse.csr_array:
        columns = ghosts[:, None] + DX[places] + DY[places] * self.lattice.nx
        used = values != 0
        return sparse.csr_array(
            (values[used], (np.nonzero(used)[0], columns[used])),
            shape=(len(ghosts), self.lattice.size),
        )
