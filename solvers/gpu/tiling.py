"""How a grid is cut into overlapping tiles, so that one dispatch can take many steps.

A workgroup steps a tile in its own memory. Each step spoils a ring of it, so after several only its
core is still right, and only that is written back. The cores fill the grid. shaders/blocks.wgsl has
the other half of this.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil
from typing import TYPE_CHECKING

import numpy as np

from ..numerics.lattice import BLOCK

if TYPE_CHECKING:
    from .device import Gpu

# Of a grid that is all one tile.
MOST_STEPS = 512
_WIDEST, _SPARE_BYTES = 16, 16


@dataclass(frozen=True)
class Tiling:
    """Tiles of `size` blocks overlap by twice the `halo`, and take `steps` a dispatch."""

    size: tuple[int, int]
    halo: int
    steps: int
    counts: tuple[int, int]

    def starts(self, axis: int) -> np.ndarray:
        """The first node of each tile along x or y."""
        return BLOCK * (self.size[axis] - 2 * self.halo) * np.arange(self.counts[axis])

    def cost(self, gpu: "Gpu", launch: float, loading: float) -> float:
        """Of a step. A dispatch and a tile cost so much beyond their steps, in a tile's steps."""
        rounds = ceil(self.counts[0] * self.counts[1] / gpu.parallel_workgroups)
        return (launch + rounds * (loading + self.steps)) / self.steps


def largest_tile(gpu: "Gpu", block_bytes: int) -> tuple[int, int]:
    """In blocks, as nearly square as the adapter's workgroup memory allows."""
    room = (gpu.limits["max-compute-workgroup-storage-size"] - _SPARE_BYTES) // block_bytes
    across = min(_WIDEST, ceil(room**0.5))
    return across, min(_WIDEST, room // across)


def overlaps(shape: tuple[int, int], size: tuple[int, int]) -> Iterator[Tiling]:
    """One for each halo, over a grid of this shape, with as yet no limit to its steps."""
    blocks = np.flip(shape) // BLOCK
    for halo in [0] if (blocks <= size).all() else range(1, (min(size) + 1) // 2):
        across, up = np.ceil((blocks - 2 * halo) / np.subtract(size, 2 * halo)).clip(1).tolist()
        yield Tiling(size, halo, MOST_STEPS, (int(across), int(up)))
