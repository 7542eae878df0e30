"""Rectangles held on every side: nodes on the edges, and the field mirrored across them.

The reflection is odd at a supported side and even at a clamped one. Second order, with no matrix.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ...numerics.lattice import MARGIN, Lattice
from ...scene.edges import CLAMPED, FREE
from ...scene.plate.schema import PlateScene
from .operator import MIRROR, REGULAR, STILL, Operator
from .section_properties import is_plain


def clamped_sides(scene: PlateScene) -> np.ndarray | None:
    """Which of [[left, right], [bottom, top]] are clamped; None if mirroring does not apply."""
    if not (scene.region.is_box and is_plain(scene)):
        return None
    found: list[set[str]] = [set(), set(), set(), set()]
    for edge in scene.edges:
        dx, dy = np.diff(edge.points, axis=0).T
        for side in np.unique(np.where(abs(dy) > abs(dx), dy > 0, 2 + (dx < 0))):
            found[side].add(edge.condition)
    if any(len(side) != 1 or FREE in side for side in found):
        return None
    return np.array([CLAMPED in side for side in found]).reshape(2, 2)


@dataclass(frozen=True, eq=False)
class MirroredGhosts:
    """Ghost values that are the mirror images of the unknowns in a rectangle's sides."""

    lattice: Lattice
    moves: np.ndarray
    clamped: np.ndarray

    def extend(self, nodes: np.ndarray) -> sparse.csr_array:
        """Return rows that give the value at each of `nodes` from the unknowns."""
        lattice, clamped = self.lattice, self.clamped
        ij = lattice.indices(nodes)
        image: np.ndarray = 2 * ij.clip(MARGIN, MARGIN + np.array(lattice.cells)) - ij
        flipped = ((image > ij) & ~clamped[:, 0]) | ((image < ij) & ~clamped[:, 1])
        sources = image[:, 0] + lattice.nx * image[:, 1]
        signs = (-1.0) ** flipped.sum(axis=1) * self.moves[sources]
        return lattice.stencil(sources, [0], signs[:, None])


def mirrored_operator(lattice: Lattice, clamped: np.ndarray, stretch: float) -> Operator:
    right, top = (MARGIN + cells for cells in lattice.cells)
    columns, rows = slice(MARGIN + 1, right), slice(MARGIN + 1, top)
    kinds = np.full(lattice.shape, STILL, np.uint8)
    kinds[rows, columns] = REGULAR
    for end, (i, j) in enumerate([(MARGIN, MARGIN), (right, top)]):
        kinds[rows, i] = MIRROR if clamped[0, end] else STILL
        kinds[j, columns] = MIRROR if clamped[1, end] else STILL
    moves = kinds.ravel() == REGULAR
    extend = MirroredGhosts(lattice, moves, clamped).extend
    no_rows = sparse.csr_array((0, lattice.size))
    areas = moves * lattice.cell_area
    limit = lattice.max_wavenumber_squared * (lattice.max_wavenumber_squared + stretch)
    bands = no_rows, no_rows, no_rows
    return Operator(lattice, kinds.ravel(), areas, areas, *bands, extend, limit, stretch)
