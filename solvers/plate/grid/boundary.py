"""A plate's edges in the coordinates of a lattice, and which boundary condition a point obeys.

Lengths here are in cells.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely

from ...core.progress import NO_PROGRESS, Progress
from ...geometry.region import Edge
from ...numerics.lattice import Lattice
from ...scene.edges import CLAMPED, FREE, SUPPORTED

# The power k at which the displacement vanishes towards an edge: w goes as the distance to the k.
_VANISHING_ORDER = {SUPPORTED: 1, CLAMPED: 2}
# The least distance in cells from an unknown to a constrained edge. A clamped edge is two
# conditions, and the second acts through the curvature at the first ghost: at 0.5 that ghost's cell
# could hold no plate.
_CLEARANCE = {SUPPORTED: 0.5, CLAMPED: 0.75}
# A point obeys a constrained edge that is less than this many cells farther than its nearest edge.
_CONSTRAINT_BIAS = 1.5
# A constrained edge that turns by more than this many radians is split there, so that each piece
# has a smooth distance function.
_SHARP_TURN = 0.5
# Shapely holds the interpreter while it makes segments, so it is given this many at a time.
_BATCH_SEGMENTS = 20_000


class NearestSegmentIndex:
    """A spatial index over the segments of several polylines."""

    def __init__(self, polylines: list[np.ndarray], progress: Progress = NO_PROGRESS) -> None:
        self._segments = np.vstack([np.stack([line[:-1], line[1:]], axis=1) for line in polylines])
        counts = [len(line) - 1 for line in polylines]
        self._polyline_of_segment = np.repeat(np.arange(len(polylines)), counts)
        batches = np.array_split(self._segments, 1 + len(self._segments) // _BATCH_SEGMENTS)
        lines = [np.asarray(shapely.linestrings(batch)) for batch in progress.track(batches)]
        self._tree = shapely.STRtree(np.concatenate(lines))

    def nearest_polyline(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the index of the polyline that is nearest to each point, and its distance."""
        segments, distances = self._nearest_segment(points)
        return self._polyline_of_segment[segments], distances

    def signed_distance(self, points: np.ndarray) -> np.ndarray:
        """Return each point's distance to the left of the infinite line of its nearest segment."""
        start, end = self._segments[self._nearest_segment(points)[0]].transpose(1, 0, 2)
        tx, ty = (end - start).T
        x, y = (points - start).T
        return (tx * y - ty * x) / np.hypot(tx, ty)

    def _nearest_segment(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        (_, segments), distances = self._tree.query_nearest(
            shapely.points(points), return_distance=True, all_matches=False
        )
        return segments, distances


class ConstrainedPiece(NamedTuple):
    """A polyline with no sharp corner, along which the plate is simply supported or clamped."""

    points: np.ndarray
    condition: str

    @property
    def vanishing_order(self) -> int:
        """The power of the distance at which the displacement vanishes towards this piece."""
        return _VANISHING_ORDER[self.condition]


class GridBoundary:
    """A plate's edges, with their points as fractional node indices (i, j)."""

    def __init__(self, lattice: Lattice, edges: list[Edge[str]], progress: Progress) -> None:
        self.polylines = [lattice.locate(edge.points) for edge in edges]
        self.constrained = [
            ConstrainedPiece(points, edge.condition)
            for edge, polyline in zip(edges, self.polylines, strict=True)
            if edge.condition != FREE
            for points in _split_at_corners(polyline)
        ]
        if self.constrained:
            self._edge_index = NearestSegmentIndex(self.polylines, progress)
            self._constrained_index = NearestSegmentIndex([p.points for p in self.constrained])

    def is_clear_of_constraints(self, points: np.ndarray) -> np.ndarray:
        """Return whether each point is far enough from the constrained edges to be an unknown."""
        if not self.constrained:
            return np.ones(len(points), bool)
        pieces, distances = self._constrained_index.nearest_polyline(points)
        clearances = np.array([_CLEARANCE[piece.condition] for piece in self.constrained])
        return distances > clearances[pieces] - 1e-6

    def governing_piece(self, points: np.ndarray) -> np.ndarray:
        """Return the index in `constrained` of the piece that each point obeys, or −1 if none."""
        if not self.constrained:
            return np.full(len(points), -1)
        pieces, distances = self._constrained_index.nearest_polyline(points)
        to_any_edge = self._edge_index.nearest_polyline(points)[1]
        return np.where(distances < to_any_edge + _CONSTRAINT_BIAS, pieces, -1)

    def is_free(self, points: np.ndarray) -> np.ndarray:
        """Return whether each point obeys the boundary condition of a free edge."""
        return self.governing_piece(points) < 0


def _split_at_corners(points: np.ndarray) -> list[np.ndarray]:
    """Split a polyline wherever it turns sharply. Neighbouring pieces share the corner."""
    headings = np.diff(points @ np.array([1, 1j]))
    turns = np.angle(headings[1:] * headings[:-1].conj())
    corners = np.flatnonzero(abs(turns) > _SHARP_TURN) + 1
    return [points[first : last + 1] for first, last in pairwise([0, *corners, len(points) - 1])]
