"""The set-up as shaders/waves/step.wgsl reads it: by blocks of 4 x 4 nodes, and in tiles."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from ..gpu.device import Gpu
from ..gpu.tiling import Tiling, largest_tile, overlaps
from ..numerics.lattice import BLOCK
from .lattice import Lattice
from .setup import Setup

# What a dispatch costs beyond its tiles, and a tile beyond its steps, in steps of one tile.
_LAUNCH, _LOADING = 2.0, 5.0
# Workgroup memory for each block.
_EDGE_BYTES = 128


def tilings(gpu: Gpu, lattice: Lattice, order: int) -> list[Tiling]:
    """Those that this device can run, the fastest first. A step spoils order / 2 nodes."""
    found = [
        replace(each, steps=2 * BLOCK * each.halo // order or each.steps)
        for each in overlaps(lattice.shape, largest_tile(gpu, _EDGE_BYTES))
    ]
    return sorted(found, key=lambda each: each.cost(gpu, _LAUNCH, _LOADING))


def _blocked(values: np.ndarray) -> np.ndarray:
    """A view [block row, block column, y, x]."""
    ny, nx = values.shape
    return values.reshape(ny // BLOCK, BLOCK, nx // BLOCK, BLOCK).swapaxes(1, 2)


def link_records(links: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """The two Links of each of these blocks, shape (blocks, 10, 4), from a plane for each axis."""
    x, y = map(_blocked, links)
    after_x = x[rows, (columns + 1) % x.shape[1], :, 0]
    after_y = y[(rows + 1) % y.shape[0], columns, 0]
    parts = x[rows, columns].swapaxes(1, 2), after_x[:, None], y[rows, columns], after_y[:, None]
    return np.concatenate(parts, axis=1)


def link_planes(
    records: np.ndarray, rows: np.ndarray, columns: np.ndarray, planes: np.ndarray
) -> None:
    """Write records back into their planes."""
    _blocked(planes[0])[rows, columns] = records[:, :4].swapaxes(1, 2)
    _blocked(planes[1])[rows, columns] = records[:, 5:9]


@dataclass(frozen=True, eq=False)
class Tables:
    """`layer` is the rows and columns of the blocks that have a memory, in their order.

    A probe has a reading for each block that it touches, and `sums` adds those up. No block has
    more than `most_entries`.
    """

    blocks: np.ndarray
    tables: np.ndarray
    layer: tuple[np.ndarray, np.ndarray]
    sums: sparse.csr_array
    most_entries: int

    @classmethod
    def of(cls, setup: Setup) -> "Tables":
        across, up = (_records(each.nodes, each.links) for each in setup.damping)
        blocks = np.zeros((len(up), len(across), 4), np.int32)
        which, records = _coefficients(setup)
        ducts = [_records(row[1:], row) for each in setup.damping for row in each.matched]
        parts = [np.concatenate([across, up, *ducts]), records]
        blocks[..., 0] = parts[0].size // 4 + which * records.shape[1]
        layer = np.nonzero(np.add.outer(up.sum(axis=(1, 2)), across.sum(axis=(1, 2))))
        blocks[..., 1] = -1
        blocks[*layer, 1] = np.arange(len(layer[0]))
        most, owners = 0, np.empty(0, int)
        for column, rows in ((2, setup.loads.rows), (3, setup.probes)):
            block, owners, entries = _entries(rows, setup.plan.lattice.shape[1])
            entries[:, 4, 0] = owners if column == 2 else np.arange(len(owners))
            holders, firsts, counts = np.unique(block, return_index=True, return_counts=True)
            blocks.reshape(-1, 4)[holders, column] = sum(p.size for p in parts) // 4 + 5 * firsts
            parts.append(entries)
            most += int(counts.max(initial=0))
        where, shape = (owners, np.arange(len(owners))), (len(setup.scene.probes), len(owners))
        sums = sparse.csr_array((np.ones(len(owners), np.float32), where), shape)
        tables = np.concatenate([part.ravel() for part in parts], dtype=np.float32)
        return cls(blocks, tables, (layer[0], layer[1]), sums, most)


def _records(nodes: np.ndarray, links: np.ndarray) -> np.ndarray:
    """A Damping of the shader for each block along an axis."""
    last = np.repeat(links[BLOCK::BLOCK], BLOCK)
    return np.stack([v.reshape(-1, BLOCK) for v in (nodes, links[:-1], last)], 1)


def _coefficients(setup: Setup) -> tuple[np.ndarray, np.ndarray]:
    """The number of each block's record, and the records. A block that is like the one to its left
    shares its record, so a uniform medium takes almost no memory."""
    operator = setup.operator
    values = [np.where(operator.bend > 0, operator.gain, -operator.gain)]
    values += [] if operator.friction is None else [operator.friction]
    x, y = operator.links
    differs = np.zeros(operator.gain.shape, bool)
    for plane in (*values, x, y, np.roll(x, -1, 1), np.roll(y, -1, 0)):
        differs[:, BLOCK:] |= plane[:, BLOCK:] != plane[:, :-BLOCK]
    is_new = np.asarray(_blocked(differs).any(axis=(2, 3)))
    is_new[:, 0] = True
    rows, columns = np.nonzero(is_new)
    own = [_blocked(plane)[rows, columns] for plane in values]
    records = np.concatenate([link_records(operator.links, rows, columns), *own], axis=1)
    return np.cumsum(is_new).reshape(is_new.shape) - 1, records


def _entries(rows: sparse.csr_array, nx: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Sparse rows cut into blocks, in order of block: each one's block, row and entry."""
    found, count = rows.tocoo(), max(1, len(rows.indptr) - 1)
    j, i = np.divmod(found.coords[1].astype(np.int64), nx)
    block = j // BLOCK * (nx // BLOCK) + i // BLOCK
    keys, entry = np.unique(block * count + found.coords[0], return_inverse=True)
    entries = np.zeros((len(keys), 5, BLOCK), np.float32)
    np.add.at(entries, (entry, j % BLOCK, i % BLOCK), found.data)
    entries[:-1, 4, 1] = np.diff(keys // count) == 0
    return keys // count, keys % count, entries
