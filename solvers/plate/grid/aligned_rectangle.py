"""Shorter rows for a bare uniform rectangle whose sides lie along the grid.

Shorter rows let a GPU's tile take many more steps in a dispatch. A ghost beside a side is fitted
along its own grid line alone. On a free side that would make the twist in the outermost half cells
stiff enough to shorten the step, so their share of the energy goes to the cells within. That is
still second order.
"""

import numpy as np

from ...scene.edges import CLAMPED, FREE, SUPPORTED
from .ghosts import WINDOW_DISTANCE_SQUARED, WINDOW_X, WINDOW_Y, FittedGhosts

# The number of unknowns along its grid line that a ghost is fitted to. One makes an odd reflection.
_FITTED_COUNT = {FREE: 3, SUPPORTED: 1, CLAMPED: 3}


class GridLineGhosts(FittedGhosts):
    """Ghosts that are fitted along one grid line. Those beyond a corner keep the full fit."""

    def eligible_neighbours(self, ghosts: np.ndarray) -> np.ndarray:
        connected = super().eligible_neighbours(ghosts)
        centres = self.lattice.indices(ghosts)
        i, j = centres.T
        is_unknown = self.is_unknown.reshape(self.lattice.shape)
        per_row = is_unknown.sum(axis=1)
        per_column = is_unknown.sum(axis=0)
        row_crosses_plate = per_row[j, None] > per_row.max() / 2
        column_crosses_plate = per_column[i, None] > per_column.max() / 2
        is_beside_a_side = row_crosses_plate != column_crosses_plate

        # A free ghost's piece is −1, which picks the last of these.
        conditions = [*(piece.condition for piece in self.boundary.constrained), FREE]
        counts = np.array([_FITTED_COUNT[condition] for condition in conditions])
        count = counts[self.boundary.governing_piece(centres), None]
        in_line = connected & np.where(row_crosses_plate, WINDOW_Y == 0, WINDOW_X == 0)
        distances = np.where(in_line, np.sqrt(WINDOW_DISTANCE_SQUARED), np.inf)
        in_line &= distances < distances.min(axis=1, keepdims=True) + count
        return np.where(is_beside_a_side, in_line, connected)


def move_twist_inwards(ghosts: FittedGhosts, cell_fractions: np.ndarray) -> np.ndarray:
    """Return the cells' area fractions, with those on a free side added to the next cell in."""
    lattice = ghosts.lattice
    fractions = cell_fractions.copy()
    for stride, axis in ((1, np.array([1, 0])), (lattice.nx, np.array([0, 1]))):
        for inwards in (1, -1):
            cells = np.flatnonzero(fractions)
            outermost = cells[cell_fractions[cells - inwards * stride] == 0]
            outer_sides = lattice.indices(outermost) + 0.5 - inwards * axis / 2
            free = outermost[ghosts.boundary.is_free(outer_sides)]
            fractions[free + inwards * stride] += fractions[free]
            fractions[free] = 0
    return fractions
