"""How the grid is cut into overlapping tiles, so that one dispatch can take many steps.

A workgroup steps a square tile in its own memory. Each step spoils a ring as wide as the rows
reach, so after several only the tile's core is still right, and only that is written back. The
cores fill the grid. A side of a tile that lies on the grid's own border spoils nothing.
"""

from dataclasses import dataclass
from math import ceil

import numpy as np
from scipy import sparse

from ...gpu.device import Gpu, Unsuitable
from .operator import Operator
from .runs import Runs

# Each invocation keeps this many nodes of one column in a vec4; band rows come in runs as long.
LANES = 4
# The shader takes this many runs of a row at once, so that their loads overlap.
UNROLL = 4
SMALLEST_CORE = 8
MOST_STEPS = 512
# Costs in microseconds, measured on an H200. Only their ratios matter, to choose between plans.
STEP_COST, BAND_STEP_COST, TILE_COST, DISPATCH_COST = 1.3, 5.2, 2.0, 4.0


@dataclass(frozen=True)
class Tiling:
    """Tile (a, b) starts at node (a, b) × core, and its core `halo` nodes further in."""

    side: int
    steps: int
    reach: int
    counts: tuple[int, int]

    @property
    def halo(self) -> int:
        return 0 if self.counts == (1, 1) else self.steps * self.reach

    @property
    def core(self) -> int:
        return self.side - 2 * self.halo


def reach_of(operator: Operator) -> int:
    """How many nodes away, in x or y, any row reads."""
    rows = (abs(operator.band_stiffness) + abs(operator.band_loss)).tocoo()
    lattice = operator.lattice
    offsets = lattice.indices(rows.col) - lattice.indices(operator.band[rows.row])
    return int(abs(offsets).max(initial=2))


def plan_tiles(gpu: Gpu, operator: Operator) -> Tiling:
    """The tiling that should be fastest within the adapter's limits."""
    large = (
        gpu.limits["max-compute-invocations-per-workgroup"] >= 64 * 64 // LANES
        and gpu.limits["max-compute-workgroup-storage-size"] >= 64 * 64 * 8
    )
    side, reach, lattice = 64 if large else 32, reach_of(operator), operator.lattice
    if max(lattice.shape) <= side:
        return Tiling(side, MOST_STEPS, reach, (1, 1))
    plans = []
    for steps in range(1, (side - SMALLEST_CORE) // (2 * reach) + 1):
        spoiled = 2 * steps * reach
        across, up = (
            max(1, ceil((n - spoiled) / (side - spoiled))) for n in (lattice.nx, lattice.ny)
        )
        plans.append(Tiling(side, steps, reach, (across, up)))
    if not plans:
        raise Unsuitable(
            f"Pins a few cells apart tie together nodes {reach} cells apart, which is too far for "
            f"{gpu.name}. Raise run.cells, use a supported edge instead, or use --device cpu."
        )

    def cost(plan: Tiling) -> float:
        waves = ceil(plan.counts[0] * plan.counts[1] / gpu.parallel_workgroups)
        step = BAND_STEP_COST if len(operator.band) else STEP_COST
        return (waves * (plan.steps * step + TILE_COST) + DISPATCH_COST) / plan.steps

    return min(plans, key=cost)


@dataclass(frozen=True, eq=False)
class BandTables:
    """The band's rows, laid out as step.wgsl describes."""

    indices: np.ndarray
    weights: np.ndarray
    rows: int
    offsets_start: int
    #: The most passes of the band's loops that one invocation makes in a step.
    passes: int


def band_tables(
    operator: Operator,
    tiling: Tiling,
    stiffness: sparse.csr_array,
    loss: sparse.csr_array,
    sums: np.ndarray,
) -> BandTables:
    lattice, side = operator.lattice, tiling.side
    # Rows that share a tile should be neighbours in memory.
    ij = lattice.indices(operator.band)
    order = np.lexsort((ij // 16).T)
    ij, runs = ij[order], Runs.of(sparse.csr_array(sparse.hstack([stiffness, loss]))[order], LANES)
    counts = np.diff(runs.bounds)
    row = np.repeat(np.arange(len(ij)), counts)
    place = np.arange(len(row)) - runs.bounds[row] + 1
    half, start = np.divmod(runs.starts, lattice.size)

    weights = np.zeros(
        (UNROLL * ceil(counts.max(initial=0) / UNROLL) + 1, len(ij), LANES), np.float32
    )
    offsets = np.zeros(weights.shape[:2], np.int32)
    weights[0, :, 0], offsets[0] = sums[order], counts
    weights[place, row] = runs.weights
    offsets[place, row] = half * side**2 + (lattice.indices(start) - ij[row]) @ (1, side)

    lists = _rows_by_tile(tiling, ij)
    bounds = len(lists) + 1 + np.cumsum([0, *(entries.size for entries in lists)])
    indices = np.concatenate([bounds, *(entries.ravel() for entries in lists), offsets.ravel()])
    rounds = ceil(max(map(len, lists)) / (side**2 // LANES))
    return BandTables(
        indices.astype(np.int32), weights, len(ij), int(bounds[-1]), rounds * (len(weights) + 3)
    )


def _rows_by_tile(tiling: Tiling, ij: np.ndarray) -> list[np.ndarray]:
    """For each tile, the (row, place in the tile) of the rows that read nothing outside it."""

    def within(positions: np.ndarray, tile: int, count: int) -> np.ndarray:
        local = positions - tile * tiling.core
        low, high = tiling.reach * (tile > 0), tiling.side - tiling.reach * (tile < count - 1)
        return (local >= low) & (local < high)

    lists, (across, up) = [], tiling.counts
    for b in range(up):
        strip = np.flatnonzero(within(ij[:, 1], b, up))
        for a in range(across):
            rows = strip[within(ij[strip, 0], a, across)]
            places = (ij[rows] - np.array([a, b]) * tiling.core) @ (1, tiling.side)
            lists.append(np.column_stack([rows, places]))
    return lists
