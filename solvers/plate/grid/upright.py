"""Shorter rows for a plain upright rectangle, so that a GPU's tile can take many more steps.

A ghost beside a side is fitted along its own grid line alone. On a free side that would make the
twist in the outermost half cells stiff enough to shorten the step, so their share of the energy
goes to the cells within. That is still second order.
"""

import numpy as np

from .ghosts import DISTANCE2, DX, DY, Ghosts

# The unknowns that a ghost is fitted to, by the power of its edge. One makes an odd mirror.
_IN_LINE = np.array([3, 1, 3])


class InLineGhosts(Ghosts):
    def connected(self, ghosts: np.ndarray) -> np.ndarray:
        found, moves = super().connected(ghosts), self.moves.reshape(self.lattice.shape)
        i, j = (places := self.lattice.indices(ghosts)).T
        rows, columns = moves.sum(axis=1), moves.sum(axis=0)
        in_row, in_column = rows[j, None] > rows.max() / 2, columns[i, None] > columns.max() / 2
        powers = np.array([*(power for _, power in self.boundary.held), 0])
        counts = _IN_LINE[powers[self.boundary.holder(places)], None]
        is_beside = in_row != in_column
        line = found & np.where(in_row, DY == 0, DX == 0)
        distance = np.where(line, np.sqrt(DISTANCE2), np.inf)
        line &= distance < distance.min(axis=1, keepdims=True) + counts
        return np.where(is_beside, line, found)


def twist_parts(ghosts: Ghosts, cell_parts: np.ndarray) -> np.ndarray:
    """The part of each cell that is plate, with those across a free side moved inwards."""
    lattice, parts = ghosts.lattice, cell_parts.copy()
    for step in (1, lattice.nx):
        way = lattice.indices(np.array([step]))[0]
        for sign in (1, -1):
            cells = np.flatnonzero(parts)
            cells = cells[cell_parts[cells - sign * step] == 0]
            is_free = ghosts.boundary.holder(lattice.indices(cells) + 0.5 - sign * way / 2) < 0
            parts[cells[is_free] + sign * step] += parts[cells[is_free]]
            parts[cells[is_free]] = 0
    return parts
