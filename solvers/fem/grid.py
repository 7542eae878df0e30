"""The background grid: square cells over a domain, some of them subdivided again and again."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .domain import Domain
from .frame import as_pairs

# In cells. No line that someone has drawn is likely to fall on a grid that is shifted by this.
_SHIFT = 0.0381966011 + 0.0272019649j
# A cell's key is j × this + i.
_KEY_STRIDE = 2**31


def cell_keys(ij: np.ndarray) -> np.ndarray:
    """Pack cell indices, shape (..., 2), into one integer each."""
    return ij[..., 1] * _KEY_STRIDE + ij[..., 0]


def cell_indices(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Unpack the keys of cells into their i and their j."""
    return keys % _KEY_STRIDE, keys // _KEY_STRIDE


@dataclass(frozen=True, eq=False)
class HierarchicalGrid:
    """A quadtree of cells. Those of level 0 are the largest, and each level halves the last."""

    domain: Domain
    #: The cells of level 0 in one unit of the frame.
    density: float
    #: For each level, the sorted keys of the cells that are replaced by four.
    subdivided: tuple[np.ndarray, ...] = ()

    @cached_property
    def _corner(self) -> complex:
        return complex(*self.domain.polygon.bounds[:2]) - _SHIFT / self.density

    @property
    def counts(self) -> tuple[int, int]:
        """The number of cells of level 0 along each axis."""
        far_corner = self.to_grid(np.array(complex(*self.domain.polygon.bounds[2:])))
        return int(np.real(far_corner) + 1), int(np.imag(far_corner) + 1)

    @property
    def cell_size(self) -> float:
        """The size of a cell of level 0 in metres, before the frame's stretch."""
        return self.domain.frame.size / self.density

    def to_grid(self, z: np.ndarray) -> np.ndarray:
        """Convert z in the frame to positions on the grid."""
        return (z - self._corner) * self.density

    def to_frame(self, positions: np.ndarray) -> np.ndarray:
        """Convert positions on the grid to z in the frame."""
        return self._corner + positions / self.density

    def leaves(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the level, and the (i, j) at that level, of the cell that holds each position."""
        xy = as_pairs(positions)
        levels = np.zeros(len(positions), int)
        deeper = np.arange(len(positions))
        for level, keys in enumerate(self.subdivided):
            deeper = deeper[np.isin(cell_keys(np.floor(xy[deeper] * 2**level).astype(int)), keys)]
            levels[deeper] += 1
        return levels, np.floor(xy * 2.0 ** levels[:, None]).astype(int)

    def lines(self) -> np.ndarray:
        """Return the positions of the two ends of every grid line, shape (n, 2)."""
        across, up = self.counts
        lines = [
            np.arange(across + 1)[:, None] + [0, 1j * up],
            1j * np.arange(up + 1)[:, None] + [0, across],
        ]
        for level, keys in enumerate(self.subdivided):
            i, j = cell_indices(keys)
            lines.append(_midlines(i, j) @ (1, 1j) / 2**level)
            lines.append(_midlines(j, i) @ (1j, 1) / 2**level)
        return np.vstack(lines)

    def estimate_unknowns(self) -> int:
        """Estimate the number of unknowns without building the mesh."""
        N = self.density
        # The rows of extra functions that lie along a boundary, and along both sides of a seam.
        lines = [(3, ring.z) for ring in self.domain.rings]
        lines += [(6, z) for z in self.domain.seams(1 / N)]
        along_lines = sum(rows * abs(np.diff(z)).sum() for rows, z in lines)
        return int(N**2 + along_lines * N + 25 + 2.4 * sum(map(len, self.subdivided)))


def _midlines(i: np.ndarray, j: np.ndarray) -> np.ndarray:
    """Return one line through the middle of each unbroken row of these cells, shape (n, 2, 2)."""
    i, j = np.array([i, j])[:, np.lexsort((i, j))]
    starts = np.flatnonzero((np.diff(i, prepend=-9) != 1) | (np.diff(j, prepend=-9) != 0))
    first = np.column_stack([i[starts], j[starts] + 0.5])
    return np.stack([first, first + np.outer(np.diff(starts, append=len(i)), (1, 0))], axis=1)
