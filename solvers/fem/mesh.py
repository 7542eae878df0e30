"""Square cells, halved towards the plate's features, and cut into pieces by its edges and seams.

A piece is one connected part of a cell that is plate, so the two banks of a slit are never the same
piece. Places here are complex, and in cells of level 0.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import shapely
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ..plate.splines.plate import Body
from .boundary import pairs

# No line that someone has drawn is likely to fall on a grid that is shifted by this.
_SHIFT = 0.0381966011 + 0.0272019649j
_ROW = 2**31


def keys_of(ij: np.ndarray) -> np.ndarray:
    return ij[..., 1] * _ROW + ij[..., 0]


def components(count: int, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """A number for each of `count` things, which is the same for those that a and b join."""
    links = sparse.coo_array((np.ones(a.size, bool), (a.ravel(), b.ravel())), (count, count))
    return connected_components(links, directed=False)[1]


@dataclass(frozen=True, eq=False)
class Grid:
    """`density` is in cells for each unit of the frame. `halved` has, for each level, the sorted
    keys of the cells that are replaced by four."""

    body: Body
    density: float
    halved: tuple[np.ndarray, ...] = ()

    @cached_property
    def _corner(self) -> complex:
        return complex(*self.body.polygon.bounds[:2]) - _SHIFT / self.density

    @property
    def counts(self) -> tuple[int, int]:
        far = self.place(np.array(complex(*self.body.polygon.bounds[2:])))
        return int(np.real(far) + 1), int(np.imag(far) + 1)

    def place(self, z: np.ndarray) -> np.ndarray:
        return (z - self._corner) * self.density

    def in_frame(self, places: np.ndarray) -> np.ndarray:
        return self._corner + places / self.density

    def leaves(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The level and the (i, j) of the cell that holds each place."""
        xy, levels = pairs(places), np.zeros(len(places), int)
        deeper = np.arange(len(places))
        for level, keys in enumerate(self.halved):
            deeper = deeper[np.isin(keys_of(np.floor(xy[deeper] * 2**level).astype(int)), keys)]
            levels[deeper] += 1
        return levels, np.floor(xy * 2.0 ** levels[:, None]).astype(int)

    def lines(self) -> np.ndarray:
        """Shape (n, 2): the ends of each."""
        across, up = self.counts
        lines = [np.arange(across + 1)[:, None] + [0, 1j * up]]
        lines.append(1j * np.arange(up + 1)[:, None] + [0, across])
        for level, keys in enumerate(self.halved):
            i, j = keys % _ROW, keys // _ROW
            lines += [(_runs(i, j) @ (1, 1j)) / 2**level, (_runs(j, i) @ (1j, 1)) / 2**level]
        return np.vstack(lines)


def _runs(i: np.ndarray, j: np.ndarray) -> np.ndarray:
    """One line through the middle of each unbroken row of these cells, shape (n, 2, 2)."""
    i, j = np.array([i, j])[:, np.lexsort((i, j))]
    starts = np.flatnonzero((np.diff(i, prepend=-9) != 1) | (np.diff(j, prepend=-9) != 0))
    first = np.column_stack([i[starts], j[starts] + 0.5])
    return np.stack([first, first + np.outer(np.diff(starts, append=len(i)), (1, 0))], axis=1)


@dataclass(frozen=True, eq=False)
class Sides:
    """Straight sides of the pieces, in order round each, with their `owner` on the left.

    `twin` is the piece on the right, or −1 at an edge of the plate.
    """

    start: np.ndarray
    end: np.ndarray
    owner: np.ndarray
    twin: np.ndarray

    def __getitem__(self, chosen: np.ndarray) -> "Sides":
        return Sides(self.start[chosen], self.end[chosen], self.owner[chosen], self.twin[chosen])


class Mesh:
    """Each piece has a `level` and the `cell` (i, j) at that level; `inner` is a point in it."""

    def __init__(self, grid: Grid) -> None:
        self.grid, self.body = grid, grid.body
        drawn = [ring.z for ring in self.body.rings] + self.body.seams(1 / grid.density)
        lines = [shapely.linestrings(pairs(grid.place(z))) for z in drawn]
        network = shapely.MultiLineString([*lines, *pairs(grid.lines())])
        faces: Any = shapely.get_parts(shapely.polygonize([shapely.union_all(network)]))
        inner = shapely.get_coordinates(shapely.point_on_surface(faces)) @ (1, 1j)
        kept = np.flatnonzero(self.body.contains(grid.in_frame(inner)))
        faces, inner = shapely.orient_polygons(faces[kept]), inner[kept]
        sides = _sides_of(faces)
        joined = sides[sides.twin >= 0]
        group = components(len(faces), joined.owner, joined.twin)
        if group.any():  # a sliver that rounding has cut off
            kept = group == np.bincount(group).argmax()
            faces, inner = faces[kept], inner[kept]
            sides = _sides_of(faces)
        self._faces, self.inner, self.sides = faces, inner, sides
        self.level, self.cell = grid.leaves(inner)
        self.is_whole = shapely.area(faces) * 4.0**self.level > 1 - 1e-9
        self.bounds = shapely.bounds(faces)

    @cached_property
    def is_seam(self) -> np.ndarray:
        """Whether each side parts two pieces of one cell."""
        a, b = self.sides.owner, self.sides.twin
        return (
            (b >= 0) & (self.level[a] == self.level[b]) & (self.cell[a] == self.cell[b]).all(axis=1)
        )

    @cached_property
    def zones(self) -> np.ndarray:
        return self.body.sheet.zones(self.in_scene(self.inner))

    def in_scene(self, places: np.ndarray) -> np.ndarray:
        return self.body.outward(self.grid.in_frame(places))

    def place(self, points: np.ndarray) -> np.ndarray:
        """From points of the scene, shape (..., 2)."""
        return self.grid.place(self.body.inward(np.asarray(points, float)))

    def way(self, vectors: np.ndarray) -> np.ndarray:
        return self.body.way_in(vectors) * self.grid.density

    @cached_property
    def _tree(self) -> shapely.STRtree:
        return shapely.STRtree(self._faces)

    def locate(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The piece nearest to each place, and the place in it that is nearest."""
        points, pieces = np.asarray(shapely.points(pairs(places))), np.full(len(places), -1)
        n, near = self._tree.query(points)
        is_in = self.is_whole[near]
        is_in[~is_in] = shapely.intersects(self._faces[near[~is_in]], points[n[~is_in]])
        pieces[n[is_in]], nearest = near[is_in], places.copy()
        if len(lost := np.flatnonzero(pieces < 0)):
            pieces[lost] = self._tree.query_nearest(points[lost], all_matches=False)[1]
            ways = shapely.shortest_line(self._faces[pieces[lost]], points[lost])
            nearest[lost] = shapely.get_coordinates(ways)[::2] @ (1, 1j)
        return pieces, nearest


def _sides_of(faces: np.ndarray) -> Sides:
    rings, owners = shapely.get_rings(faces, return_index=True)
    xy, ring = shapely.get_coordinates(rings, return_index=True)
    z, first = xy @ (1, 1j), np.flatnonzero(ring[:-1] == ring[1:])
    vertex, owner = np.unique(z, return_inverse=True)[1], owners[ring[first]]
    keys, wanted = (vertex[first + k] * len(z) + vertex[first + 1 - k] for k in (0, 1))
    order = np.argsort(keys)
    match = order[np.searchsorted(keys, wanted, sorter=order) % len(keys)]
    return Sides(z[first], z[first + 1], owner, np.where(keys[match] == wanted, owner[match], -1))
