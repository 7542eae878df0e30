"""A plate's stiffness and loss on a grid: one stencil inside, and sparse rows in a thin band.

With κ² = D / (ρ H), the plate obeys w_tt = −κ² A w − 2 σ0 w_t − 2 σ1 G w_t − T w_t + loads. A
stands for ∇⁴ − τ ∇², G for −∇² and T for the fingers. All are symmetric once their rows are
multiplied by the nodes' masses. Wood, or a thickness that varies, puts every node in the band.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy import sparse

from ...numerics.lattice import Lattice

# What a node is. STILL and MIRROR nodes stay at zero; the moment at a MIRROR node, which lies on a
# clamped side, is doubled by the even reflection beyond it. The shaders use the same numbers.
STILL, REGULAR, MIRROR, BAND = range(4)
MOMENT_GAIN = np.array([0.0, 1.0, 2.0, 1.0])

Extension = Callable[[np.ndarray], sparse.csr_array]


def compose(rows: sparse.csr_array, inner: Extension) -> sparse.csr_array:
    """rows @ M, where inner(nodes) gives those rows of M: only the ones needed are built."""
    used, columns = np.unique(rows.indices, return_inverse=True)
    narrow = sparse.csr_array(
        (rows.data, columns, rows.indptr), shape=(len(rows.indptr) - 1, len(used))
    )
    return sparse.csr_array(narrow @ inner(used))


def scaled(rows: sparse.csr_array, factors: np.ndarray) -> sparse.csr_array:
    """Each row times its own factor."""
    return sparse.csr_array(sparse.diags_array(factors) @ rows)


@dataclass(frozen=True, eq=False)
class Operator:
    """All arrays and columns run over the lattice's nodes.

    `extend(nodes)` gives rows that find the value at any nodes near the plate, ghosts included,
    from the moving ones. `top` bounds the eigenvalues of A.
    """

    lattice: Lattice
    kinds: np.ndarray
    areas: np.ndarray
    #: As the areas of plain plate that weigh as much.
    masses: np.ndarray
    band_stiffness: sparse.csr_array
    band_loss: sparse.csr_array
    band_touch: sparse.csr_array
    extend: Extension
    top: float
    #: τ, the tension over D, in 1/m².
    stretch: float

    @cached_property
    def moves(self) -> np.ndarray:
        return (self.kinds == REGULAR) | (self.kinds == BAND)

    @cached_property
    def moving(self) -> np.ndarray:
        """The nodes that are unknowns."""
        return np.flatnonzero(self.moves)

    @cached_property
    def band(self) -> np.ndarray:
        """The nodes with rows of their own, in the order of those rows."""
        return np.flatnonzero(self.kinds == BAND)

    def stiffness(self, nodes: np.ndarray) -> sparse.csr_array:
        """The rows of A at moving `nodes`, in 1/m⁴."""
        regular = partial(regular_stiffness, stretch=self.stretch)
        return self._merged(nodes, regular, self.band_stiffness)

    def loss(self, nodes: np.ndarray) -> sparse.csr_array:
        """The rows of G at moving `nodes`, in 1/m²."""
        return self._merged(nodes, regular_loss, self.band_loss)

    def touch(self, nodes: np.ndarray) -> sparse.csr_array:
        """The rows of T at moving `nodes`, in 1/s."""
        return self._merged(nodes, _no_rows, self.band_touch)

    def _merged(
        self, nodes: np.ndarray, regular: Callable, band: sparse.csr_array
    ) -> sparse.csr_array:
        special = self.kinds[nodes] == BAND
        rows = sparse.vstack(
            [
                regular(self.lattice, self.kinds, nodes[~special]),
                band[np.searchsorted(self.band, nodes[special])],
            ]
        )
        return sparse.csr_array(rows)[np.argsort(np.argsort(special, kind="stable"))]


def _no_rows(lattice: Lattice, _: np.ndarray, nodes: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array((len(nodes), lattice.size))


def regular_loss(lattice: Lattice, kinds: np.ndarray, nodes: np.ndarray) -> sparse.csr_array:
    """−∇² as the steppers apply it, with zero at the nodes that do not move."""
    rows = -lattice.laplacian(nodes)
    rows.data *= np.isin(kinds[rows.indices], (REGULAR, BAND))
    rows.eliminate_zeros()
    return rows


def regular_stiffness(
    lattice: Lattice, kinds: np.ndarray, nodes: np.ndarray, stretch: float
) -> sparse.csr_array:
    """A as the steppers apply it: two five-point passes."""
    bending = compose(
        lattice.laplacian(nodes),
        lambda at: scaled(regular_loss(lattice, kinds, at), -MOMENT_GAIN[kinds[at]]),
    )
    return bending + stretch * regular_loss(lattice, kinds, nodes) if stretch else bending
