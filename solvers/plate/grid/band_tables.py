"""The band's sparse rows, packed as shaders/plate/grid/step.wgsl reads them.

That shader defines the terms *line*, *layer* and *segment*, and describes each table.
"""

from dataclasses import dataclass
from math import ceil

import numpy as np
from scipy import sparse

from ...gpu.tiling import Tiling
from ...numerics.lattice import BLOCK, Lattice
from .operator import GridOperator
from .setup import BandRows
from .tiles import band_row_extents

# The shader takes this many segments of a row at once, so that their loads from memory overlap.
_SEGMENTS_PER_GROUP = 4
# The layers of workgroup memory that hold the four lines of w, and then those of d.
_LINE_LAYERS = np.array([3, 8, 9, 2, 4, 5, 6, 7])
# The bit that is set in a node's kind if a row of the band reads it.
_IS_READ = 0x80
# Rows are sorted by squares of this many nodes a side, so that a tile's are neighbours in memory.
_SORTING_SQUARE = 16
# A generous count of the loop passes for one row, apart from those for its groups of segments.
_ROW_LOOP_PASSES = 3


@dataclass(frozen=True, eq=False)
class BandTables:
    """The contents of the shader's `kinds`, `band_indices` and `band_weights`."""

    kinds: np.ndarray
    #: Shape (entries, 4), in i32.
    indices: np.ndarray
    #: Shape (segments, rows, 4), in f32.
    weights: np.ndarray
    #: The entry of `indices` at which the segments' addresses start.
    addresses_start: int
    #: The most passes that one invocation makes of the band's loops in a step.
    loop_passes: int

    @classmethod
    def from_rows(cls, operator: GridOperator, tiling: Tiling, rows: BandRows) -> "BandTables":
        """Pack a band's rows for a tiling."""
        lattice = operator.lattice
        order = np.lexsort((lattice.indices(operator.band) // _SORTING_SQUARE).T)
        ij = lattice.indices(operator.band[order])
        over_state = sparse.csr_array(sparse.hstack([rows.over_w, rows.over_d], "csr"))
        weights, addresses, segment_counts = _pack_segments(over_state[order], ij, lattice, tiling)

        node_in_block = ij % BLOCK @ (1, BLOCK)
        bit_fields = node_in_block + (_LINE_LAYERS[ij[:, 1] % BLOCK] << 4) + (segment_counts << 8)
        row_details = np.column_stack([bit_fields, rows.row_sums[order].view(np.int32)])
        low, high = band_row_extents(operator)
        tile_lists = _list_rows_by_tile(tiling, ij, low[order], high[order])
        list_bounds = len(tile_lists) + np.cumsum([0, *map(len, tile_lists)])
        entries = np.vstack(tile_lists)
        indices = [
            np.column_stack([list_bounds[:-1], list_bounds[1:]] * 2),  # twice, to fill a vec4
            np.hstack([entries, row_details[entries[:, 0]]]),
            addresses,
        ]

        kinds = operator.kinds.copy()
        kinds[np.append(over_state.indices % lattice.size, operator.band)] |= _IS_READ
        rows_per_invocation = ceil(max(map(len, tile_lists)) / (tiling.size[0] * tiling.size[1]))
        return cls(
            kinds=kinds,
            indices=np.vstack(indices).astype(np.int32),
            weights=weights,
            addresses_start=int(list_bounds[-1]),
            loop_passes=rows_per_invocation
            * (len(weights) // _SEGMENTS_PER_GROUP + _ROW_LOOP_PASSES),
        )


def _pack_segments(
    rows: sparse.csr_array, ij: np.ndarray, lattice: Lattice, tiling: Tiling
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Cut rows over [w, d] into segments. `ij` has the node of each row.

    Returns the weights, shape (segments, rows, 4); the addresses, shape (groups × rows, 4); and the
    number of segments in each row.
    """
    rows.sum_duplicates()
    row_count = len(ij)
    entry_rows = np.repeat(np.arange(row_count), np.diff(rows.indptr))
    starts_line = np.diff(rows.indices // BLOCK, prepend=-1) != 0
    starts_segment = starts_line | (np.diff(entry_rows, prepend=-1) != 0)
    segment_rows = entry_rows[starts_segment]
    counts = np.bincount(segment_rows, minlength=row_count)
    rank_in_row = np.arange(len(segment_rows)) - (np.cumsum(counts) - counts)[segment_rows]

    groups = ceil(counts.max(initial=0) / _SEGMENTS_PER_GROUP)
    weights = np.zeros((_SEGMENTS_PER_GROUP * groups, row_count, BLOCK), np.float32)
    weights[rank_in_row[np.cumsum(starts_segment) - 1], entry_rows, rows.indices % BLOCK] = (
        rows.data
    )

    halves, nodes = np.divmod(rows.indices[starts_segment], lattice.size)  # 0 for w, and 1 for d
    source_ij = lattice.indices(nodes)
    wide, high = tiling.size
    layers = _LINE_LAYERS[BLOCK * halves + source_ij[:, 1] % BLOCK]
    offsets = layers * wide * high + (source_ij // BLOCK - ij[segment_rows] // BLOCK) @ (1, wide)
    addresses = np.zeros((groups, row_count, _SEGMENTS_PER_GROUP), np.int32)
    group, rank_in_group = np.divmod(rank_in_row, _SEGMENTS_PER_GROUP)
    addresses[group, segment_rows, rank_in_group] = 2 * offsets + 1 - halves
    return weights, addresses.reshape(-1, _SEGMENTS_PER_GROUP), counts


def _list_rows_by_tile(
    tiling: Tiling, ij: np.ndarray, low: np.ndarray, high: np.ndarray
) -> list[np.ndarray]:
    """Return, for each tile, the (row, block in the tile) of the rows that read nothing outside it.

    Each row is at node `ij`, and reads the nodes from `low` to `high`.
    """
    width, height = BLOCK * np.array(tiling.size)
    tile_lists = []
    for y in tiling.starts(1):
        in_strip = np.flatnonzero((low[:, 1] >= y) & (high[:, 1] < y + height))
        for x in tiling.starts(0):
            rows = in_strip[(low[in_strip, 0] >= x) & (high[in_strip, 0] < x + width)]
            blocks = (ij[rows] - (x, y)) // BLOCK @ (1, tiling.size[0])
            tile_lists.append(np.column_stack([rows, blocks]))
    return tile_lists
