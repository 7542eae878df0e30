"""Selective mass scaling, so that the time step never depends on where a wall lies.

A sliver of a cell, or one at a jump in density, would need a shorter step than the rest.
Gershgorin's bound on each row of the operator gives the mass that makes it stable. A cell with less
borrows from its neighbours, which keeps the total, and is then given what they cannot spare.
"""

import numpy as np

from ..core.progress import Progress
from .grid import at_next, at_previous
from .long_calls import call_on_arrays

# The step's largest eigenvalue may be this fraction of the 4 at which leapfrog becomes unstable.
_STABILITY_MARGIN = 0.98
# Rounds of borrowing. A second lets a cell turn to other neighbours when one has run out.
_BORROWING_ROUNDS = 2
# Neighbours that can spare less mass than this in all are not asked, so as not to divide by zero.
_MIN_SPARE_MASS = 1e-20


def find_min_mass(
    is_active: np.ndarray,
    conductance: np.ndarray,
    correction_weight: np.ndarray,
    aspect: float,
    courant: float,
) -> np.ndarray:
    """Return the least mass at each node for which the step is stable. See operator.py."""

    def absolute_row_sums(values: np.ndarray, axis: int) -> np.ndarray:
        """Apply Dx or Dy with each of its entries made positive."""
        diagonal = conductance[axis] + at_next(conductance[axis], axis)
        return diagonal * values + _sum_neighbours_along(conductance, values, axis)

    ones = is_active.astype(np.float32)
    x, y = (
        absolute_row_sums(ones + correction_weight * absolute_row_sums(ones, axis), axis)
        for axis in (0, 1)
    )
    return (x + np.float32(aspect) * y) * np.float32(courant**2 / (4 * _STABILITY_MARGIN)) * ones


def redistribute_mass(
    mass: np.ndarray, min_mass: np.ndarray, conductance: np.ndarray, progress: Progress
) -> np.ndarray:
    """Return masses of at least `min_mass`, taken from neighbours as far as they can spare it."""
    for _ in progress.track(range(_BORROWING_ROUNDS)):
        if not (mass < min_mass).any():
            break
        mass = call_on_arrays(mass.size, progress, _borrow_mass, mass, min_mass, conductance)
    return np.maximum(mass, min_mass)


def _borrow_mass(mass: np.ndarray, min_mass: np.ndarray, conductance: np.ndarray) -> np.ndarray:
    """Return the masses after one round. A neighbour lends as its conductance × its spare mass."""

    def sum_neighbours(values: np.ndarray) -> np.ndarray:
        along_x = _sum_neighbours_along(conductance, values, 0)
        return along_x + _sum_neighbours_along(conductance, values, 1)

    deficit = (min_mass - mass).clip(0)
    spare = (mass - min_mass).clip(0)
    available = sum_neighbours(spare)
    requested = np.divide(
        deficit, available, out=np.zeros_like(deficit), where=available > _MIN_SPARE_MASS
    )
    demand = sum_neighbours(requested)
    offered = spare / np.maximum(demand, 1)
    return mass + (requested * sum_neighbours(offered) - offered * demand)


def _sum_neighbours_along(conductance: np.ndarray, values: np.ndarray, axis: int) -> np.ndarray:
    """Sum the values at each node's two neighbours along an axis, weighted by conductance."""
    g = conductance[axis]
    return g * at_previous(values, axis) + at_next(g * values, axis)
