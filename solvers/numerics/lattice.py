"""The grid of nodes that covers a plate."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..geometry.region import Region
from ..gpu.tiling import BLOCK

# Spare nodes all round, so that no stencil or interpolation leaves the array.
MARGIN = 4
# A long, narrow plate still gets this many cells across.
FEWEST_CELLS = 8


@dataclass(frozen=True)
class Lattice:
    """Node (i, j) lies at origin + (i, j) × spacing, in metres, and has the index j nx + i."""

    origin: tuple[float, float]
    spacing: tuple[float, float]
    cells: tuple[int, int]
    nx: int
    ny: int
    has_nodes_on_edges: bool

    @classmethod
    def over(cls, region: Region, cells: int, nodes_on_edges: bool) -> "Lattice":
        """Nearly square cells that fill the bounding box, with nodes at corners or centres."""
        counts = np.maximum(np.round(cells * region.size / region.size.max()), FEWEST_CELLS)
        spacing = region.size / counts
        hx, hy = spacing.tolist()
        x, y = (region.lower - spacing * (MARGIN if nodes_on_edges else MARGIN - 0.5)).tolist()
        across, up = map(int, counts)
        nx, ny = (-(-(n + 2 * MARGIN + nodes_on_edges) // BLOCK) * BLOCK for n in (across, up))
        return cls((x, y), (hx, hy), (across, up), nx, ny, nodes_on_edges)

    @property
    def shape(self) -> tuple[int, int]:
        return self.ny, self.nx

    @property
    def size(self) -> int:
        return self.nx * self.ny

    @property
    def cell_area(self) -> float:
        return self.spacing[0] * self.spacing[1]

    @property
    def top_wavenumber2(self) -> float:
        """The largest eigenvalue of the five-point −∇², in 1/m²."""
        return 4 / self.spacing[0] ** 2 + 4 / self.spacing[1] ** 2

    def indices(self, nodes: np.ndarray) -> np.ndarray:
        """The (i, j) of each node, shape (n, 2)."""
        return np.column_stack([nodes % self.nx, nodes // self.nx])

    def positions(self, nodes: np.ndarray) -> np.ndarray:
        return self.indices(nodes) * self.spacing + self.origin

    def locate(self, points: np.ndarray) -> np.ndarray:
        """Points in metres as fractional (i, j)."""
        return (np.asarray(points) - self.origin) / self.spacing

    def stencil(self, nodes: np.ndarray, offsets: object, weights: object) -> sparse.csr_array:
        """One row for each of `nodes`, with `weights` at `offsets` from it."""
        columns = nodes[:, None] + np.asarray(offsets)
        values = np.broadcast_to(np.asarray(weights, dtype=float), columns.shape)
        starts = np.arange(len(nodes) + 1) * columns.shape[1]
        return sparse.csr_array(
            (values.flatten(), columns.ravel(), starts), shape=(len(nodes), self.size)
        )

    def select(self, nodes: np.ndarray) -> sparse.csr_array:
        """The rows of the identity at `nodes`."""
        return self.stencil(nodes, [0], 1)

    def laplacian(self, nodes: np.ndarray) -> sparse.csr_array:
        """The rows of the five-point ∇² at `nodes`."""
        x, y = self.spacing[0] ** -2, self.spacing[1] ** -2
        return self.stencil(nodes, [-self.nx, -1, 0, 1, self.nx], [y, x, -2 * (x + y), x, y])
