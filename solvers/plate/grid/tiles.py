"""The plate's tiles, and its band as shaders/plate/grid/step.wgsl reads it."""

from dataclasses import dataclass, replace
from math import ceil

import numpy as np
from scipy import sparse

from ...gpu.device import Gpu, Unsuitable
from ...gpu.tiling import Tiling, largest_tile, overlaps
from ...numerics.lattice import BLOCK
from .operator import Operator

# The shader takes this many runs of a row at once, so that their loads overlap.
_UNROLL = 4
# The planes that hold the four lines of w, and then those of d.
_LINE_PLANES = np.array([3, 8, 9, 2, 4, 5, 6, 7])
_IS_READ = 0x80
# Workgroup memory for each block, with no band and with one.
_BLOCK_BYTES = 128, 224
# Costs in microseconds, measured on an H100. Only their ratios matter, to choose between plans.
_STEP, _BAND_STEP, _TILE, _DISPATCH = 0.55, 2.2, 1.0, 5.0


def _extents(operator: Operator) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and the highest (i, j) that each row of the band reads or moves."""
    lattice, bands = operator.lattice, (operator.band_loss, operator.band_touch)
    rows = sum(map(abs, bands), abs(operator.band_stiffness) + lattice.select(operator.band))
    read, starts = lattice.indices(rows.indices), rows.indptr[:-1]
    return np.minimum.reduceat(read, starts), np.maximum.reduceat(read, starts)


def _most_steps(tiling: Tiling, axis: int, lowest: np.ndarray, highest: np.ndarray) -> int:
    """After which every core is still right, if a step of nodes i to j reads those from
    `lowest[i]` to `highest[j]`."""
    starts, halo = tiling.starts(axis), BLOCK * tiling.halo
    ends = starts[:-1] + BLOCK * tiling.size[axis] - 1
    low, high = starts[1:] + halo, ends - halo
    for steps in range(tiling.steps if len(low) else 0):
        low, high = lowest[low], highest[high]
        if (low < starts[1:]).any() or (high > ends).any():
            return steps
    return tiling.steps


def plan_tiles(gpu: Gpu, operator: Operator) -> Tiling:
    """The tiling that should be fastest within the adapter's limits."""
    lattice, size = operator.lattice, largest_tile(gpu, _BLOCK_BYTES[len(operator.band) > 0])
    plans = list(overlaps(lattice.shape, size))
    own, (low, high) = lattice.indices(operator.band), _extents(operator)
    for axis, count in enumerate((lattice.nx, lattice.ny)):
        lowest, highest = np.arange(count) - 2, np.arange(count) + 2
        np.minimum.at(lowest, own[:, axis], low[:, axis])
        np.maximum.at(highest, own[:, axis], high[:, axis])
        reads = np.minimum.accumulate(lowest[::-1])[::-1], np.maximum.accumulate(highest)
        plans = [replace(plan, steps=_most_steps(plan, axis, *reads)) for plan in plans]
    if not (plans := [plan for plan in plans if plan.steps]):
        raise Unsuitable(
            f"Pins a few cells apart tie together nodes {(high - own).max()} cells apart, which is "
            f"too far for {gpu.name}. Raise run.cells, use a supported edge instead, or use "
            "--device cpu."
        )
    step = _BAND_STEP if len(own) else _STEP
    return min(plans, key=lambda plan: plan.cost(gpu, _DISPATCH / step, _TILE / step))


@dataclass(frozen=True, eq=False)
class BandTables:
    """`passes` is the most that one invocation makes of the band's loops in a step."""

    kinds: np.ndarray
    indices: np.ndarray
    weights: np.ndarray
    offsets_start: int
    passes: int

    @classmethod
    def of(
        cls, operator: Operator, tiling: Tiling, stiffness: sparse.csr_array,
        loss: sparse.csr_array, sums: np.ndarray,
    ) -> "BandTables":  # fmt: skip
        lattice, blocks = operator.lattice, tiling.size[0] * tiling.size[1]
        # Rows that share a tile should be neighbours in memory.
        order = np.lexsort((lattice.indices(operator.band) // 16).T)
        ij = lattice.indices(operator.band[order])
        rows = sparse.csr_array(sparse.hstack([stiffness, loss], "csr"))
        weights, offsets, counts = _runs(rows[order], ij, operator, tiling)
        places = ij % BLOCK @ (1, BLOCK) + 16 * _LINE_PLANES[ij[:, 1] % BLOCK]
        facts = np.column_stack([places + 256 * counts, sums[order].view(np.int32)])
        lists = _rows_by_tile(tiling, ij, *(each[order] for each in _extents(operator)))
        ends = len(lists) + np.cumsum([0, *map(len, lists)])
        entries = np.vstack(lists)
        indices = [
            np.column_stack([ends[:-1], ends[1:]] * 2),
            np.hstack([entries, facts[entries[:, 0]]]),
            offsets,
        ]
        kinds = operator.kinds.copy()
        kinds[np.append(rows.indices % lattice.size, operator.band)] |= _IS_READ
        passes = ceil(max(map(len, lists)) / blocks) * (len(weights) // _UNROLL + 3)
        return cls(kinds, np.vstack(indices).astype(np.int32), weights, int(ends[-1]), passes)


def _runs(
    rows: sparse.csr_array, ij: np.ndarray, operator: Operator, tiling: Tiling
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The weights by run and row; the places by four runs and row; and each row's count."""
    lattice, (wide, high) = operator.lattice, tiling.size
    rows.sum_duplicates()
    owners = np.repeat(np.arange(len(ij)), np.diff(rows.indptr))
    is_new = (np.diff(rows.indices // BLOCK, prepend=-1) | np.diff(owners, prepend=-1)) != 0
    row, (half, node) = owners[is_new], np.divmod(rows.indices[is_new], lattice.size)
    counts = np.bincount(row, minlength=len(ij))
    run = np.arange(len(row)) - (np.cumsum(counts) - counts)[row]
    weights = np.zeros((_UNROLL * ceil(counts.max(initial=0) / _UNROLL), len(ij), BLOCK), "f4")
    weights[run[np.cumsum(is_new) - 1], owners, rows.indices % BLOCK] = rows.data

    read = lattice.indices(node)
    planes = _LINE_PLANES[BLOCK * half + read[:, 1] % BLOCK] * wide * high
    offsets = np.zeros((len(weights) // _UNROLL, len(ij), _UNROLL), np.int32)
    places = planes + (read // BLOCK - ij[row] // BLOCK) @ (1, wide)
    offsets[run // _UNROLL, row, run % _UNROLL] = 2 * places + 1 - half
    return weights, offsets.reshape(-1, _UNROLL), counts


def _rows_by_tile(
    tiling: Tiling, ij: np.ndarray, low: np.ndarray, high: np.ndarray
) -> list[np.ndarray]:
    """For each tile, the (row, block in the tile) of the rows that read nothing outside it."""
    lists, (wide, tall) = [], BLOCK * np.array(tiling.size)
    for y in tiling.starts(1):
        strip = np.flatnonzero((low[:, 1] >= y) & (high[:, 1] < y + tall))
        for x in tiling.starts(0):
            rows = strip[(low[strip, 0] >= x) & (high[strip, 0] < x + wide)]
            blocks = (ij[rows] - (x, y)) // BLOCK @ (1, tiling.size[0])
            lists.append(np.column_stack([rows, blocks]))
    return lists
