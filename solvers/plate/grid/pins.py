"""Pins, as exact constraints C w = 0 at their true positions.

P = I − M⁻¹ Cᵀ (C M⁻¹ Cᵀ)⁺ C removes the motion that the pins forbid, and touches only the nodes
round them. P A P keeps the mass diagonal and cannot shorten the time step. The forbidden motions
get a stiffness of their own, so that rounding cannot make them drift.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from ...geometry.curves import Point
from .operator import BAND, Extension, Operator, compose, scaled
from .sampling import sample_rows


@dataclass(frozen=True, eq=False)
class Pins:
    """I − P = push @ read, with a row of `read` for each independent constraint."""

    push: sparse.csr_array
    read: sparse.csr_array

    @classmethod
    def at(cls, operator: Operator, points: list[Point]) -> "Pins":
        read = sample_rows(operator, points)
        pushes = read.copy()
        pushes.data /= operator.masses[pushes.indices]
        gram = (read @ pushes.T).toarray()
        inverse = np.linalg.pinv(gram, rcond=1e-8, hermitian=True)
        inverse[abs(inverse) < 1e-12 * abs(inverse).max(initial=0)] = 0
        return cls(sparse.csr_array(pushes.T @ sparse.csr_array(inverse)), read)

    def allowed(self, rows: sparse.csr_array) -> sparse.csr_array:
        """Each row, taken as a motion, without its forbidden part."""
        return sparse.csr_array(rows - (rows @ self.read.T) @ self.push.T)

    def constrain(self, operator: Operator) -> Operator:
        """The operator of the pinned plate."""
        held = np.unique(self.read.indices)
        if not len(held):
            return operator
        kinds = operator.kinds.copy()
        kinds[np.concatenate([held, operator.stiffness(held).indices])] = BAND
        band = np.flatnonzero(kinds == BAND)
        forbidden = sparse.csr_array(self.push[band] @ self.read)
        left = sparse.csr_array(operator.lattice.select(band) - forbidden)

        def between(inner: Extension) -> sparse.csr_array:
            rows = compose(left, inner)
            return sparse.csr_array(rows - (rows @ self.push) @ self.read)

        spring = scaled(forbidden, np.full(len(band), operator.top / 2))
        stiffness = sparse.csr_array(between(operator.stiffness) + spring)
        return replace(
            operator, kinds=kinds, band_stiffness=stiffness, band_loss=between(operator.loss),
            band_touch=between(operator.touch),
        )  # fmt: skip
