"""Pins, as exact constraints C w = 0 at their true positions.

The projection P = I − M⁻¹ Cᵀ (C M⁻¹ Cᵀ)⁺ C removes the motion that the pins forbid, and touches
only the nodes round them. P A P keeps the mass diagonal and cannot shorten the time step. The
forbidden motions get a stiffness of their own, so that rounding cannot make them drift.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from ...geometry.curves import Point
from .operator import BAND, GridOperator, RowBuilder, compose, scale_rows
from .sampling import sample_rows

# Constraints that are independent by less than this relative amount count as one.
_RANK_TOLERANCE = 1e-8


@dataclass(frozen=True, eq=False)
class PinConstraints:
    """The projection of a pinned plate, in the factored form I − P = corrections @ constraints."""

    #: M⁻¹ Cᵀ (C M⁻¹ Cᵀ)⁺, shape (nodes, pins).
    corrections: sparse.csr_array
    #: C, which gives the displacement at each pin, shape (pins, nodes).
    constraints: sparse.csr_array

    @classmethod
    def from_points(cls, operator: GridOperator, points: list[Point]) -> "PinConstraints":
        """Build the constraints that hold these points still. The points are in metres."""
        constraints = sample_rows(operator.ghosts, points)
        per_mass = constraints.copy()
        per_mass.data /= operator.masses[per_mass.indices]
        gram = (constraints @ per_mass.T).toarray()
        inverse = np.linalg.pinv(gram, rcond=_RANK_TOLERANCE, hermitian=True)
        # Rounding must not couple pins that are far apart, or their rows would be long.
        inverse[abs(inverse) < 1e-12 * abs(inverse).max(initial=0)] = 0
        return cls(sparse.csr_array(per_mass.T @ sparse.csr_array(inverse)), constraints)

    def project(self, motions: sparse.csr_array) -> sparse.csr_array:
        """Return each row of `motions` without the part that the pins forbid."""
        return sparse.csr_array(motions - (motions @ self.constraints.T) @ self.corrections.T)

    def constrain(self, operator: GridOperator) -> GridOperator:
        """Return the operator of the pinned plate. The nodes round the pins join its band."""
        pinned_nodes = np.unique(self.constraints.indices)
        if not len(pinned_nodes):
            return operator
        kinds = operator.kinds.copy()
        kinds[np.concatenate([pinned_nodes, operator.stiffness(pinned_nodes).indices])] = BAND
        band = np.flatnonzero(kinds == BAND)
        forbidden = sparse.csr_array(self.corrections[band] @ self.constraints)
        projection = sparse.csr_array(operator.lattice.select(band) - forbidden)

        def project_both_sides(build_rows: RowBuilder) -> sparse.csr_array:
            rows = compose(projection, build_rows)
            return sparse.csr_array(rows - (rows @ self.corrections) @ self.constraints)

        penalty = scale_rows(forbidden, np.full(len(band), operator.max_eigenvalue / 2))
        return replace(
            operator,
            kinds=kinds,
            band_stiffness=sparse.csr_array(project_both_sides(operator.stiffness) + penalty),
            band_loss=project_both_sides(operator.loss),
            band_dampers=project_both_sides(operator.dampers),
        )
