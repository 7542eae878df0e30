"""Loose pieces joined end to end: into closed figures, and the open chains that are left."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from .segments import ARC, CUBIC, LINE, Pieces

# Ends within this part of the drawing's size are one point.
SAME = 1e-6


@dataclass(frozen=True, eq=False)
class Joined:
    """`gaps` has a row for each that was closed: its middle, and its width. `is_branched` says that
    lines within a figure were left out of it."""

    closed: list[Pieces]
    chains: list[Pieces]
    gaps: np.ndarray
    is_branched: bool


def _xy(z: np.ndarray) -> np.ndarray:
    return np.column_stack([np.real(z).ravel(), np.imag(z).ravel()])


def _groups(count: int, pairs: np.ndarray) -> np.ndarray:
    links = sparse.coo_array((np.ones(len(pairs)), tuple(pairs.T)), (count, count))
    return connected_components(links, directed=False)[1]


def _nodes(z: np.ndarray, reach: float) -> np.ndarray:
    """A number for each point, which is the same for those within reach."""
    cells, which = np.unique(np.round(z.ravel() / reach), return_inverse=True)
    near = KDTree(_xy(cells)).query_pairs(1.5, output_type="ndarray")
    return _groups(len(cells), near)[which].reshape(z.shape)


def cleaned(pieces: Pieces, same: float) -> Pieces:
    """With no piece of no length, and with flat arcs as lines."""
    kinds = np.where((pieces.kinds == ARC) & (abs(pieces.sweeps) < 1e-6), LINE, pieces.kinds)
    pieces = Pieces(kinds, pieces.z, pieces.styles, pieces.loops)
    return pieces[abs(pieces.z - pieces.z[:, :1]).max(axis=1) > same]


def welded(figure: Pieces) -> Pieces:
    """Two lines meet where they cross, if that is near, and a line goes to a curve's end. Other
    ends meet half way. A Bézier keeps its directions."""
    z, is_line = figure.z, figure.kinds == LINE
    end, start, is_next_line = z[:, 3], np.roll(z[:, 0], -1), np.roll(is_line, -1)
    way, onward = end - z[:, 0], np.roll(end - z[:, 0], -1)
    turn, aside = np.imag(way.conj() * onward), np.imag((start - end).conj() * onward)
    crosses = is_line & is_next_line & (abs(aside * way) < 3 * abs(turn * (start - end)))
    shift = np.where(
        crosses,
        way * aside / np.where(crosses, turn, 1),
        (start - end) * (0.5 + 0.5 * is_line - 0.5 * is_next_line),
    )
    moves = np.column_stack([np.roll(end + shift - start, 1), shift]).repeat(2, axis=1)
    moves[figure.kinds == ARC, 1:3] = 0
    return figure.at(z + moves)


def _bridges(ends: np.ndarray, nodes: np.ndarray, gap: float) -> np.ndarray:
    """Pairs of ends to join, as flat indices: each loose end to the nearest loose one, or else to
    the nearest of any, but never to the other end of its own piece if that is straight."""
    flat, degree = ends.ravel(), np.bincount(nodes.ravel())[nodes.ravel()]
    loose, pairs = np.flatnonzero(degree == 1), []
    is_used = np.zeros(len(flat), bool)
    for others in (loose, np.flatnonzero(degree > 1)):
        if len(loose) and len(others):
            away, near = KDTree(_xy(flat[others])).query(
                _xy(flat[loose]), 5, distance_upper_bound=gap
            )
            rows, columns = np.nonzero(np.isfinite(away))
            order = np.argsort(np.asarray(away)[rows, columns], kind="stable")
            for a, b in zip(
                loose[rows[order]], others[np.asarray(near)[rows, columns][order]], strict=True
            ):
                if not (
                    is_used[a] or is_used[b] or nodes.flat[b] in (nodes.flat[a], nodes.flat[a ^ 1])
                ):
                    is_used[a], is_used[b] = True, degree[b] == 1
                    pairs.append((a, b))
    return np.array(pairs, int).reshape(-1, 2)


def _faces(pieces: Pieces, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Half 2 n runs along piece n, and half 2 n + 1 back. For each: the next half round the face on
    its left, and that face's number."""
    both = pieces[np.arange(len(pieces)).repeat(2)].turned(np.tile([False, True], len(pieces)))
    (a, b, c, d), t = both.z.T, 1e-3
    ways = np.where(both.kinds == CUBIC, b - a + t * (c - b) + t * t * (d - c), d - a)
    order = np.lexsort([np.angle(ways * np.exp(-0.5j * (1 - t) * both.sweeps)), nodes.ravel()])
    sorted_nodes = nodes.ravel()[order]
    first, stop = (np.searchsorted(sorted_nodes, sorted_nodes, side) for side in ("left", "right"))
    clockwise = np.empty(len(order), int)
    clockwise[order] = order[first + (np.arange(len(order)) - first - 1) % (stop - first)]
    following = clockwise[np.arange(len(order)) ^ 1]
    return following, _groups(len(order), np.column_stack([np.arange(len(order)), following]))


def _halves(pieces: Pieces, halves: list[int]) -> Pieces:
    return pieces[np.array(halves) // 2].turned(np.array(halves) % 2 == 1)


def _walks(pieces: Pieces, nodes: np.ndarray) -> Iterator[Pieces]:
    """Round each face, parted wherever a walk comes to a node again."""
    following, faces = _faces(pieces, nodes)
    starts, after = nodes.ravel().tolist(), following.tolist()
    for first in np.unique(faces, return_index=True)[1].tolist():
        walk, places, half = [], {}, first
        while True:
            places[starts[half]] = len(walk)
            walk.append(half)
            if (at := places.get(starts[half := after[half]])) is not None:
                yield _halves(pieces, walk[at:])
                for each in walk[at:]:
                    del places[starts[each]]
                del walk[at:]
            if half == first:
                break


def _chains(pieces: Pieces, nodes: np.ndarray) -> Iterator[Pieces]:
    """From each end or fork to the next."""
    flat = nodes.ravel()
    order, is_link = np.argsort(flat, kind="stable"), np.bincount(flat)[flat] == 2
    links, onward = order[is_link[order]].reshape(-1, 2), np.full(len(flat), -1)
    onward[links] = links[:, ::-1]
    after, is_used = onward.tolist(), [False] * len(pieces)
    for half in np.flatnonzero(~is_link).tolist():
        walk = []
        while half >= 0 and not is_used[half // 2]:
            walk.append(half)
            is_used[half // 2], half = True, after[half ^ 1]
        if walk:
            yield _halves(pieces, walk)


def _once(pieces: Pieces, nodes: np.ndarray, same: float) -> np.ndarray:
    """The pieces that are not drawn over an earlier one."""
    a, b, c, d = pieces.z.T
    middles = np.select(
        [pieces.kinds == ARC, pieces.kinds == CUBIC], [b, (a + d + 3 * (b + c)) / 8], (a + d) / 2
    )
    keys = np.column_stack([np.sort(nodes, axis=1), _nodes(middles, 10 * same)])
    return np.sort(np.unique(keys, axis=0, return_index=True)[1])


def joined(pieces: Pieces, gap: float) -> Joined:
    same = SAME * pieces.extent
    pieces = cleaned(pieces, same / 10)
    drawn, loose = pieces[pieces.loops >= 0], pieces[pieces.loops < 0]
    bounds = np.flatnonzero(np.diff(drawn.loops, prepend=-1, append=-1))
    closed = [welded(drawn[bounds[n] : bounds[n + 1]]) for n in range(len(bounds) - 1)]
    if not len(loose):
        return Joined(closed, [], np.empty((0, 2), complex), False)
    nodes = _nodes(loose.z[:, ::3], same)
    kept = _once(loose, nodes, same)
    kept = kept[
        (nodes[kept, 0] != nodes[kept, 1]) | (abs(np.diff(loose.z[kept])).max(axis=1) > 9 * same)
    ]
    loose, nodes = loose[kept], nodes[kept]
    ends = loose.z[:, ::3].ravel()
    pairs = _bridges(ends, nodes, gap)
    nodes = _groups(nodes.max(initial=0) + 1, nodes.ravel()[pairs])[nodes]
    faces = _faces(loose, nodes)[1]
    is_open = faces[::2] == faces[1::2]
    walks = [*_walks(loose[~is_open], nodes[~is_open])]
    outer = [welded(each[::-1].turned(np.ones(len(each), bool))) for each in walks if each.area < 0]
    a, b = ends[pairs[~is_open[pairs // 2].any(axis=1)]].T
    chains = [*_chains(loose[is_open], nodes[is_open])]
    return Joined(
        closed + outer,
        chains,
        np.column_stack([(a + b) / 2, abs(a - b)]),
        len(walks) > 2 * len(outer),
    )
