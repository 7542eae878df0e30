"""Joining loose segments end to end, into closed loops and the open chains that are left over.

The segments are the edges of a planar graph, whose nodes are ends that coincide or are bridged
across a small gap. Segment n has two half-edges: 2 n runs along it, and 2 n + 1 runs back, so
h ^ 1 is the twin of h. An array `nodes` of shape (n, 2) gives the node at each segment's start and
end, and so `nodes.flat[h]` is the node that half-edge h leaves. A closed loop is found as the outer
boundary of a connected piece of the graph, by walking round its faces.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from ..core.progress import NO_PROGRESS, Progress
from .segments import ARC, CUBIC, LINE, NO_LOOP, SegmentArray

# Ends within this fraction of the drawing's size are one point.
_COINCIDENCE_TOLERANCE = 1e-6
# An arc that turns through less than this, in radians, is a line.
_MIN_ARC_SWEEP = 1e-6
# The nearest ends that are tried for each loose end.
_BRIDGE_CANDIDATES = 5
# Two lines are extended to their intersection if that is within this many widths of their gap.
_MAX_EXTENSION = 3


@dataclass(frozen=True, eq=False)
class JoinedSegments:
    """The closed loops and the open chains of a drawing. Each runs end to end, in order."""

    loops: list[SegmentArray] = field(default_factory=list)
    chains: list[SegmentArray] = field(default_factory=list)
    #: The middle and the width of each gap that was closed in a loop. Complex, shape (n, 2).
    gaps: np.ndarray = field(default_factory=lambda: np.empty((0, 2), complex))
    #: Whether lines that divide a loop's interior were left out.
    has_dividing_lines: bool = False


def join_segments(
    segments: SegmentArray, max_gap: float, progress: Progress = NO_PROGRESS
) -> JoinedSegments:
    """Link segments into loops and chains, across gaps of up to `max_gap`.

    A loop that the file itself closes is taken as it is, and is joined to nothing else.
    """
    tolerance = _COINCIDENCE_TOLERANCE * segments.extent
    segments = _remove_degenerate(segments, tolerance / 10)
    closed = segments[segments.loops != NO_LOOP]
    bounds = np.flatnonzero(np.diff(closed.loops, prepend=NO_LOOP, append=NO_LOOP))
    drawn_loops = []
    for start, stop in pairwise(bounds.tolist()):
        progress.check()
        drawn_loops.append(_weld(closed[start:stop]))
    loose = segments[segments.loops == NO_LOOP]
    joined = _join_loose(loose, tolerance, max_gap, progress) if len(loose) else JoinedSegments()
    progress.update(1.0)
    return replace(joined, loops=drawn_loops + joined.loops)


def _join_loose(
    segments: SegmentArray, tolerance: float, max_gap: float, progress: Progress
) -> JoinedSegments:
    """Find the loops and the chains among segments that the file does not close."""
    nodes = _cluster_points(segments.endpoints, tolerance)
    progress.update(0.2)
    kept = _distinct_segments(segments, nodes, tolerance)
    segments, nodes = segments[kept], nodes[kept]
    progress.update(0.4)
    ends = segments.endpoints.ravel()
    bridges = _find_bridges(ends, nodes, max_gap, progress)
    nodes = _label_components(nodes.max(initial=0) + 1, nodes.ravel()[bridges])[nodes]
    progress.update(0.6)

    # A segment with the same face on both its sides is part of no cycle.
    _, faces = _trace_faces(segments, nodes)
    is_open = faces[::2] == faces[1::2]
    cycle_count = 0
    loops = []
    for cycle in _face_cycles(segments[~is_open], nodes[~is_open]):
        progress.check()
        cycle_count += 1
        if cycle.signed_area < 0:  # only an outer boundary runs clockwise
            loops.append(_weld(cycle[::-1].flip(np.ones(len(cycle), bool))))
    chains = []
    for chain in _open_chains(segments[is_open], nodes[is_open]):
        progress.check()
        chains.append(chain)

    a, b = ends[bridges[~is_open[bridges // 2].any(axis=1)]].T
    gaps = np.column_stack([(a + b) / 2, abs(a - b)])
    # An undivided loop bounds just two faces: its inside and its outside.
    return JoinedSegments(loops, chains, gaps, has_dividing_lines=cycle_count > 2 * len(loops))


def _to_xy(z: np.ndarray) -> np.ndarray:
    return np.column_stack([np.real(z).ravel(), np.imag(z).ravel()])


def _label_components(count: int, pairs: np.ndarray) -> np.ndarray:
    """Return the connected component of each of `count` items that are linked in these pairs."""
    links = sparse.coo_array((np.ones(len(pairs)), tuple(pairs.T)), (count, count))
    return connected_components(links, directed=False)[1]


def _cluster_points(z: np.ndarray, tolerance: float) -> np.ndarray:
    """Return a label for each point, which points within about `tolerance` of each other share."""
    cells, cell_of_point = np.unique(np.round(z.ravel() / tolerance), return_inverse=True)
    adjacent_cells = KDTree(_to_xy(cells)).query_pairs(1.5, output_type="ndarray")
    return _label_components(len(cells), adjacent_cells)[cell_of_point].reshape(z.shape)


def _remove_degenerate(segments: SegmentArray, min_size: float) -> SegmentArray:
    """Return the segments without those of no size, and with each flat arc made a line."""
    is_flat_arc = (segments.kinds == ARC) & (abs(segments.sweeps) < _MIN_ARC_SWEEP)
    segments = replace(segments, kinds=np.where(is_flat_arc, LINE, segments.kinds))
    return segments[abs(segments.z - segments.z[:, :1]).max(axis=1) > min_size]


def _distinct_segments(segments: SegmentArray, nodes: np.ndarray, tolerance: float) -> np.ndarray:
    """Return the indices of the segments that neither repeat another nor lie within a node."""
    a, b, c, d = segments.z.T
    middles = np.select(
        [segments.kinds == ARC, segments.kinds == CUBIC],
        [b, (a + d + 3 * (b + c)) / 8],
        (a + d) / 2,
    )
    keys = np.column_stack([np.sort(nodes, axis=1), _cluster_points(middles, 10 * tolerance)])
    first = np.sort(np.unique(keys, axis=0, return_index=True)[1])
    links_two_nodes = nodes[first, 0] != nodes[first, 1]
    has_size = abs(np.diff(segments.z[first])).max(axis=1) > 9 * tolerance
    return first[links_two_nodes | has_size]


def _find_bridges(
    ends: np.ndarray, nodes: np.ndarray, max_gap: float, progress: Progress
) -> np.ndarray:
    """Return the pairs of ends to join across gaps, as indices into `ends`, shape (n, 2).

    The narrowest gaps are taken first. Each loose end goes to another loose one if it can, and
    otherwise to any node, but never to a node of its own segment.
    """
    node_of_end = nodes.ravel()
    degree = np.bincount(node_of_end)[node_of_end]
    loose = np.flatnonzero(degree == 1)
    is_bridged = np.zeros(len(ends), bool)
    bridges = []
    for targets in (loose, np.flatnonzero(degree > 1)):
        for a, b in _nearby_pairs(ends, loose, targets, max_gap):
            progress.check()
            if is_bridged[a] or is_bridged[b]:
                continue
            if node_of_end[b] not in (node_of_end[a], node_of_end[a ^ 1]):
                is_bridged[a] = True
                is_bridged[b] = degree[b] == 1  # a junction may take any number of bridges
                bridges.append((a, b))
    return np.array(bridges, int).reshape(-1, 2)


def _nearby_pairs(
    points: np.ndarray, sources: np.ndarray, targets: np.ndarray, max_distance: float
) -> list[list[int]]:
    """Return index pairs of a source point and a target near it, the closest pair first."""
    if not (len(sources) and len(targets)):
        return []
    distances, nearest = KDTree(_to_xy(points[targets])).query(
        _to_xy(points[sources]), _BRIDGE_CANDIDATES, distance_upper_bound=max_distance
    )
    rows, columns = np.nonzero(np.isfinite(distances))
    order = np.argsort(np.asarray(distances)[rows, columns], kind="stable")
    pairs = np.column_stack([sources[rows], targets[np.asarray(nearest)[rows, columns]]])
    return pairs[order].tolist()


def _gather_half_edges(segments: SegmentArray, half_edges: np.ndarray | list[int]) -> SegmentArray:
    """Return a segment for each half-edge, running in the direction of that half-edge."""
    indices = np.asarray(half_edges)
    return segments[indices // 2].flip(indices % 2 == 1)


def _trace_faces(segments: SegmentArray, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each half-edge's successor round the face on its left, and that face's label."""
    half_edges = np.arange(2 * len(segments))
    outgoing = _gather_half_edges(segments, half_edges)
    # The direction to a point a little way along, which also orders curves that share a tangent.
    t = 1e-3
    a, b, c, d = outgoing.z.T
    chords = np.where(outgoing.kinds == CUBIC, b - a + t * (c - b) + t * t * (d - c), d - a)
    angles = np.angle(chords * np.exp(-0.5j * (1 - t) * outgoing.sweeps))

    # Sort the half-edges by node, and then anticlockwise round each node.
    order = np.lexsort([angles, nodes.ravel()])
    sorted_nodes = nodes.ravel()[order]
    first = np.searchsorted(sorted_nodes, sorted_nodes, "left")
    degree = np.searchsorted(sorted_nodes, sorted_nodes, "right") - first
    clockwise_neighbour = np.empty(len(order), int)
    clockwise_neighbour[order] = order[first + (np.arange(len(order)) - first - 1) % degree]
    successors = clockwise_neighbour[half_edges ^ 1]
    return successors, _label_components(len(order), np.column_stack([half_edges, successors]))


def _face_cycles(segments: SegmentArray, nodes: np.ndarray) -> Iterator[SegmentArray]:
    """Yield the boundary of each face as simple cycles: it is split wherever it revisits a node."""
    successor_array, faces = _trace_faces(segments, nodes)
    successors = successor_array.tolist()
    origins = nodes.ravel().tolist()
    for first in np.unique(faces, return_index=True)[1].tolist():
        walk: list[int] = []
        position_of_node: dict[int, int] = {}
        half_edge = first
        while True:
            position_of_node[origins[half_edge]] = len(walk)
            walk.append(half_edge)
            half_edge = successors[half_edge]
            cycle_start = position_of_node.get(origins[half_edge])
            if cycle_start is not None:
                yield _gather_half_edges(segments, walk[cycle_start:])
                for visited in walk[cycle_start:]:
                    del position_of_node[origins[visited]]
                del walk[cycle_start:]
            if half_edge == first:
                break


def _open_chains(segments: SegmentArray, nodes: np.ndarray) -> Iterator[SegmentArray]:
    """Yield the chains of a graph that has no cycle, each from one end or junction to the next."""
    origins = nodes.ravel()
    is_mid_chain = np.bincount(origins)[origins] == 2
    by_node = np.argsort(origins, kind="stable")
    pairs = by_node[is_mid_chain[by_node]].reshape(-1, 2)
    partner_array = np.full(len(origins), -1)  # the other half-edge that leaves the same node
    partner_array[pairs] = pairs[:, ::-1]
    partners = partner_array.tolist()
    is_visited = [False] * len(segments)
    for half_edge in np.flatnonzero(~is_mid_chain).tolist():
        walk = []
        while half_edge >= 0 and not is_visited[half_edge // 2]:
            walk.append(half_edge)
            is_visited[half_edge // 2] = True
            half_edge = partners[half_edge ^ 1]
        if walk:
            yield _gather_half_edges(segments, walk)


def _weld(loop: SegmentArray) -> SegmentArray:
    """Close the gaps of a loop, by moving the ends on both sides of each gap to one point.

    Two lines meet where they cross, if that is near, and a line goes to a curve's end. Other ends
    meet half way. A Bézier's controls move with its ends, so that it keeps its directions.
    """
    z = loop.z
    end, next_start = z[:, 3], np.roll(z[:, 0], -1)
    gap = next_start - end
    is_line = loop.kinds == LINE
    is_next_line = np.roll(is_line, -1)
    chord = end - z[:, 0]
    next_chord = np.roll(chord, -1)
    # The lines cross at end + chord × (gap ∧ next_chord) / (chord ∧ next_chord).
    numerator = np.imag(gap.conj() * next_chord)
    denominator = np.imag(chord.conj() * next_chord)
    crosses_nearby = abs(numerator * chord) < _MAX_EXTENSION * abs(denominator * gap)
    is_extended = is_line & is_next_line & crosses_nearby
    end_shift = np.where(
        is_extended,
        chord * numerator / np.where(is_extended, denominator, 1),
        gap * (0.5 + 0.5 * is_line - 0.5 * is_next_line),
    )
    start_shift = np.roll(end + end_shift - next_start, 1)
    shifts = np.column_stack([start_shift, start_shift, end_shift, end_shift])
    shifts[loop.kinds == ARC, 1:3] = 0  # an arc keeps its middle
    return loop.with_points(z + shifts)
