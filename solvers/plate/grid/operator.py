"""A plate's stiffness and loss on a grid: one stencil inside, and sparse rows in a thin band.

With κ² = D / (ρ H), the plate obeys w_tt = −κ² A w − 2 σ0 w_t − 2 σ1 G w_t − T w_t + loads. A
stands for ∇⁴ − τ ∇², G for −∇², and T for the fingers, which are point dampers. All are symmetric
once their rows are multiplied by the nodes' masses. Wood, or a thickness that varies, puts every
node in the band.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Protocol

import numpy as np
from scipy import sparse

from ...numerics.lattice import Lattice

# The kinds of node. The shaders use the same numbers.
FIXED = 0  # stays at zero
REGULAR = 1  # an unknown that takes the stencil
MIRROR = 2  # lies on a clamped side and stays at zero; the even reflection doubles its moment
BAND = 3  # an unknown that has a sparse row of its own
# The factor on the bending moment at each kind of node.
MOMENT_GAIN = np.array([0.0, 1.0, 2.0, 1.0])

# Builds the rows of some matrix at the given nodes.
RowBuilder = Callable[[np.ndarray], sparse.csr_array]


class GhostExtension(Protocol):
    """Extends a field from the unknowns to the ghost nodes, by the boundary conditions."""

    @property
    def lattice(self) -> Lattice:
        """The lattice that the nodes are on."""
        ...

    @property
    def is_unknown(self) -> np.ndarray:
        """Whether each node of the lattice is an unknown."""
        ...

    def extend(self, nodes: np.ndarray) -> sparse.csr_array:
        """Return rows that give the value at any nodes near the plate from the unknowns."""
        ...


@dataclass(frozen=True, eq=False)
class GridOperator:
    """The matrices A, G and T of one plate. All arrays and columns run over the lattice's nodes."""

    ghosts: GhostExtension
    #: FIXED, REGULAR, MIRROR or BAND for each node.
    kinds: np.ndarray
    #: The area of plate that each node stands for, in m².
    areas: np.ndarray
    #: Each node's lumped mass over the plate's nominal ρ H, in m².
    masses: np.ndarray
    #: The rows of A, G and T at the nodes of `band`.
    band_stiffness: sparse.csr_array
    band_loss: sparse.csr_array
    band_dampers: sparse.csr_array
    #: An upper bound on the eigenvalues of A, in 1/m⁴.
    max_eigenvalue: float
    #: τ, the tension over D, in 1/m².
    tension_ratio: float

    @property
    def lattice(self) -> Lattice:
        """The lattice that the nodes are on."""
        return self.ghosts.lattice

    @property
    def is_unknown(self) -> np.ndarray:
        """Whether each node of the lattice is an unknown."""
        return self.ghosts.is_unknown

    @cached_property
    def unknowns(self) -> np.ndarray:
        """The indices of the nodes that are unknowns, in ascending order."""
        return np.flatnonzero(self.is_unknown)

    @cached_property
    def band(self) -> np.ndarray:
        """The indices of the nodes that have rows of their own, in the order of those rows."""
        return np.flatnonzero(self.kinds == BAND)

    def stiffness(self, nodes: np.ndarray) -> sparse.csr_array:
        """Return the rows of A at some unknowns, in 1/m⁴."""
        stencil = partial(stiffness_stencil, self.lattice, self.kinds, self.tension_ratio)
        return self._gather_rows(nodes, stencil, self.band_stiffness)

    def loss(self, nodes: np.ndarray) -> sparse.csr_array:
        """Return the rows of G at some unknowns, in 1/m²."""
        stencil = partial(loss_stencil, self.lattice, self.kinds)
        return self._gather_rows(nodes, stencil, self.band_loss)

    def dampers(self, nodes: np.ndarray) -> sparse.csr_array:
        """Return the rows of T at some unknowns, in 1/s."""
        return self._gather_rows(nodes, self._empty_rows, self.band_dampers)

    def _empty_rows(self, nodes: np.ndarray) -> sparse.csr_array:
        return sparse.csr_array((len(nodes), self.lattice.size))

    def _gather_rows(
        self, nodes: np.ndarray, stencil: RowBuilder, band_rows: sparse.csr_array
    ) -> sparse.csr_array:
        """Return a row for each node: its own if it is in the band, and otherwise the stencil's."""
        in_band = self.kinds[nodes] == BAND
        special = band_rows[np.searchsorted(self.band, nodes[in_band])]
        return interleave_rows(in_band, special, stencil(nodes[~in_band]))


def loss_stencil(lattice: Lattice, kinds: np.ndarray, nodes: np.ndarray) -> sparse.csr_array:
    """Return the rows of −∇² as the steppers apply it, with zero at all but the unknowns."""
    rows = -lattice.laplacian(nodes)
    rows.data[~np.isin(kinds[rows.indices], (REGULAR, BAND))] = 0
    rows.eliminate_zeros()
    return rows


def stiffness_stencil(
    lattice: Lattice, kinds: np.ndarray, tension_ratio: float, nodes: np.ndarray
) -> sparse.csr_array:
    """Return the rows of A as the steppers apply it: two passes of the five-point Laplacian."""

    def moments(at: np.ndarray) -> sparse.csr_array:
        return scale_rows(loss_stencil(lattice, kinds, at), -MOMENT_GAIN[kinds[at]])

    bending = compose(lattice.laplacian(nodes), moments)
    if not tension_ratio:
        return bending
    return bending + tension_ratio * loss_stencil(lattice, kinds, nodes)


def compose(rows: sparse.csr_array, build_rows: RowBuilder) -> sparse.csr_array:
    """Return rows @ M, where `build_rows` gives rows of M. Only those that are needed are built."""
    needed, columns = np.unique(rows.indices, return_inverse=True)
    shape = len(rows.indptr) - 1, len(needed)
    compact = sparse.csr_array((rows.data, columns, rows.indptr), shape=shape)
    return sparse.csr_array(compact @ build_rows(needed))


def scale_rows(rows: sparse.csr_array, factors: np.ndarray) -> sparse.csr_array:
    """Return a matrix with each row multiplied by its own factor."""
    return sparse.csr_array(sparse.diags_array(factors) @ rows)


def interleave_rows(
    mask: np.ndarray, if_true: sparse.csr_array, if_false: sparse.csr_array
) -> sparse.csr_array:
    """Return a row for each entry of a mask: the next of `if_true`, or the next of `if_false`."""
    stacked = sparse.csr_array(sparse.vstack([if_false, if_true]))
    return stacked[np.argsort(np.argsort(mask, kind="stable"))]
