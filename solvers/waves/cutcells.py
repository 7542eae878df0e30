"""What rigid walls leave open of each cell and each face, exactly.

face     the side that two cells share; a link crosses it. Faces are numbered as the `links` array
chain    a stretch of wall within one cell, from where it enters to where it leaves
arc      the open stretch of the cell's rim from a chain's exit to the next entry, anticlockwise
piece    a connected part of a cell's fluid, bounded by chains and arcs

A thin wall splits a cell into pieces, and the cell has only one pressure. The largest piece keeps
it. A lesser piece closes its faces, so that the wall seals, and hands its area and its openings to
the cells beside it, so that a wave along the wall keeps its speed.
"""

from dataclasses import dataclass

import numpy as np
import shapely
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from shapely.geometry.base import BaseGeometry

from ..geometry.coverage import coverage, split_at_grid_lines
from .cover import rings

# Cells round the tank, for the walls that overhang it.
_MARGIN = 3
# Moves corners off the grid lines, where they would belong to two cells at once.
_NUDGE = np.array([3.1e-5, 1.7e-5])
# For the bottom, right, top and left faces: the axis of the link, the step in x and y to the node
# that it is stored at, and the step to the cell beyond.
_AXIS = np.array([1, 0, 1, 0])
_STORED = np.array([(0, 0), (1, 0), (0, 1), (0, 0)])
_BEYOND = np.array([(0, -1), (1, 0), (0, 1), (-1, 0)])


@dataclass(frozen=True, eq=False)
class Cuts:
    """Over the tank's cells. `faces` are the open parts, across x (ny, nx + 1) and across y.

    The wall is in short `segments` (n, 2, 2) with the fluid on their left, each with the cell
    (i, j) that feels it in `owners`. `anchors[k]` is a place in the fluid of the cut cell
    `anchored[k]`, which is j nx + i.
    """

    area: np.ndarray
    faces: tuple[np.ndarray, np.ndarray]
    segments: np.ndarray
    owners: np.ndarray
    anchored: np.ndarray
    anchors: np.ndarray


@dataclass(frozen=True, eq=False)
class _Gaps:
    """The open stretches of faces, from `low` to `high` along x or y, as each piece sees them."""

    piece: np.ndarray
    side: np.ndarray
    low: np.ndarray
    high: np.ndarray

    @property
    def width(self) -> np.ndarray:
        return self.high - self.low


def cut_cells(solid: BaseGeometry, cells: tuple[int, int]) -> Cuts:
    nx, ny = cells
    shape = ny + 2 * _MARGIN, nx + 2 * _MARGIN
    outlines = rings(shapely.transform(solid, lambda xy: xy + _MARGIN + _NUDGE))
    area = np.ones(shape, np.float32)
    if outlines:
        area -= coverage(outlines, shape) > 0.5
    links = np.stack([area * np.roll(area, 1, axis=1), area * np.roll(area, 1, axis=0)])
    segments, chain, following = _chains(outlines)
    owners, anchored, anchors = np.empty((0, 2), int), np.empty((0, 2), int), np.empty((0, 2))
    if len(segments):
        piece, cell, sizes, gaps = _pieces(segments, chain, following)
        owner, is_main = _share_out(cell, sizes, gaps, area, links)
        owners = owner[piece]
        anchored, anchors = cell[is_main], _anchors(cell, gaps)[is_main]
    rows, columns = slice(_MARGIN, _MARGIN + ny), slice(_MARGIN, _MARGIN + nx)
    faces = (
        links[0, rows, _MARGIN : _MARGIN + nx + 1],
        links[1, _MARGIN : _MARGIN + ny + 1, columns],
    )
    is_felt, is_inside = (
        ((ij >= _MARGIN) & (ij < np.add(cells, _MARGIN))).all(axis=1) for ij in (owners, anchored)
    )
    order = np.argsort(numbers := (anchored[is_inside] - _MARGIN) @ (1, nx))
    return Cuts(
        area[rows, columns], faces, segments[is_felt] - _MARGIN, owners[is_felt] - _MARGIN,
        numbers[order], anchors[is_inside][order] - _MARGIN,
    )  # fmt: skip


def _cells_of(segments: np.ndarray) -> np.ndarray:
    return np.floor(segments.mean(axis=1)).astype(int)


def _chains(outlines: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The segments in order, the chain of each, and the first segment of each chain.

    A ring that lies within one cell is too small to be seen, and is left out.
    """
    segments, begins = [np.empty((0, 2, 2))], [np.empty(0, bool)]
    for outline in outlines:
        points = split_at_grid_lines(outline[::-1])
        own = np.stack([points[:-1], points[1:]], axis=1)
        own = own[np.hypot(*np.diff(points, axis=0).T) > 1e-10]
        cell = _cells_of(own)
        if (enters := (cell != np.roll(cell, 1, axis=0)).any(axis=1)).any():
            segments.append(np.roll(own, -enters.argmax(), axis=0))
            begins.append(np.roll(enters, -enters.argmax()))
    is_first = np.concatenate(begins)
    return np.concatenate(segments), np.cumsum(is_first) - 1, np.flatnonzero(is_first)


def _round_the_rim(local: np.ndarray) -> np.ndarray:
    """How far anticlockwise from the lower left corner points on a cell's rim lie: 0 to 4."""
    x, y = local.clip(0, 1).T
    return np.choose(np.argmin([y, 1 - x, 1 - y, x], axis=0), [x, 1 + y, 3 - x, 4 - y])


def _pieces(
    segments: np.ndarray, chain: np.ndarray, firsts: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, _Gaps]:
    """The piece of each segment; the cell and the area of each piece; and their gaps."""
    cell, count = _cells_of(segments[firsts]), len(firsts)
    lasts = np.append(firsts[1:], len(segments)) - 1
    entries = _round_the_rim(segments[firsts, 0] - cell)
    exits = _round_the_rim(segments[lasts, 1] - cell)
    # Each entry is listed twice, the second time a turn later, so that every exit finds a next.
    base = 16.0 * np.unique(cell @ (1, 2**20), return_inverse=True)[1]
    listed = np.concatenate([base + entries, base + entries + 4])
    order = np.argsort(listed)
    found = order[np.searchsorted(listed[order], base + exits).clip(max=2 * count - 1)]
    following, ends = found % count, entries[found % count] + 4 * (found >= count)
    joins = sparse.coo_array((np.ones(count), (np.arange(count), following)), (count, count))
    pieces, piece = connected_components(joins, directed=False)

    low, high = ((along[:, None] - np.arange(8)).clip(0, 1) for along in (exits, ends))
    arc, turn = np.nonzero(high > low)
    side, low, high = turn % 4, low[arc, turn], high[arc, turn]
    backwards = side >= 2
    gaps = _Gaps(
        piece[arc], side, np.where(backwards, 1 - high, low), np.where(backwards, 1 - low, high)
    )
    # The area is ∮ x dy, and of the rim only the right face adds to that.
    x = segments[:, :, 0].mean(axis=1) - cell[chain, 0]
    sizes = np.bincount(piece[chain], x * (segments[:, 1, 1] - segments[:, 0, 1]), pieces)
    sizes += np.bincount(gaps.piece, gaps.width * (side == 1), pieces)
    homes = np.empty((pieces, 2), int)
    homes[piece] = cell
    return piece[chain], homes, sizes.clip(0, 1), gaps


def _leaders(groups: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The index of the largest of each group, in order of group."""
    order = np.lexsort([-sizes, groups])
    return order[np.diff(groups[order], prepend=-1) > 0]


def _share_out(
    cell: np.ndarray, sizes: np.ndarray, gaps: _Gaps, area: np.ndarray, links: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Write the cut cells into `area` and `links`. Returns the cell that each piece has gone to,
    which is off the grid for one that is lost, and whether it is its own cell's main piece."""
    is_main = np.zeros(len(cell), bool)
    is_main[_leaders(cell @ (1, 2**20), sizes)] = True
    i, j = (cell[gaps.piece] + _STORED[gaps.side]).T
    face = np.ravel_multi_index((_AXIS[gaps.side], j, i), links.shape)
    # Both cells of a face see the same gap.
    _, once, gap = np.unique(
        face * 2**24 + np.rint(gaps.low * 1e7).astype(int), return_index=True, return_inverse=True
    )
    lessers = np.bincount(gap, ~is_main[gaps.piece])

    owner = np.where(is_main[:, None], cell, -1)
    outlets = np.flatnonzero(~is_main[gaps.piece] & (lessers[gap] == 1))
    widest = outlets[_leaders(gaps.piece[outlets], gaps.width[outlets])]
    owner[gaps.piece[widest]] = cell[gaps.piece[widest]] + _BEYOND[gaps.side[widest]]
    area[cell[:, 1], cell[:, 0]] = 0
    np.add.at(area, (owner[:, 1], owner[:, 0]), sizes)

    for axis, (di, dj) in zip(_AXIS, _STORED, strict=True):
        links[axis, cell[:, 1] + dj, cell[:, 0] + di] = 0
    flat, kept, closed = links.reshape(-1), once[lessers == 0], once[lessers > 0]
    np.add.at(flat, face[kept], gaps.width[kept])
    # A closed gap that starts at a corner widens the face that runs on beyond that corner.
    way = (gaps.high[closed] == 1).astype(int) - (gaps.low[closed] == 0)
    onward = face[closed] + way * np.where(_AXIS[gaps.side[closed]] == 0, links.shape[2], 1)
    np.add.at(flat, onward, gaps.width[closed] * (way != 0) * (flat[onward] > 0))
    return owner, is_main


def _anchors(cell: np.ndarray, gaps: _Gaps) -> np.ndarray:
    """For each piece, the middle of its widest gap."""
    widest = _leaders(gaps.piece, gaps.width)
    side, along = gaps.side[widest], (gaps.low + gaps.high)[widest] / 2
    anchors = cell + 0.5
    anchors[gaps.piece[widest]] += _STORED[side] + along[:, None] * np.eye(2)[1 - _AXIS[side]] - 0.5
    return anchors - _NUDGE
