"""Forms that are no plate's, assembled on a cut and refined mesh, against exact answers."""

import numpy as np
import pytest
from plate_studio.solvers.core.progress import NO_PROGRESS
from plate_studio.solvers.fem.assembly import (
    AreaTerm,
    BilinearForm,
    DerivativeProduct,
    PointTerm,
    assemble,
)
from plate_studio.solvers.fem.basis import SplineBasis
from plate_studio.solvers.fem.grid import HierarchicalGrid, cell_keys
from plate_studio.solvers.fem.mesh import CutMesh
from plate_studio.solvers.plate.splines.plate import ThinPlate
from scenes import DISC, modal
from scipy import sparse
from scipy.linalg import eigh
from scipy.special import jnp_zeros

PLATE = ThinPlate(modal(DISC))


def unit(points, elements):
    return np.ones(points.shape[:-1])


def membrane_matrices(grid):
    """Return the matrices of ∫ |∇u|² and ∫ u², in the grid's coordinates."""
    basis = SplineBasis(CutMesh(grid))
    nothing = [PointTerm(sparse.csr_array((0, basis.function_count)), np.empty(0))]
    gradient = DerivativeProduct(1, (1, 0), (1, 0)), DerivativeProduct(1, (0, 1), (0, 1))
    value = (DerivativeProduct(1, (0, 0), (0, 0)),)
    forms = [BilinearForm([AreaTerm(each, unit, 1e-12)], nothing) for each in (gradient, value)]
    return assemble(basis, forms, 11, NO_PROGRESS)


@pytest.mark.parametrize("subdivided", [(), (cell_keys(np.mgrid[0:7, 0:7].reshape(2, -1).T),)])
def test_a_free_membrane_has_the_zeros_of_bessels_derivatives(subdivided):
    grid = HierarchicalGrid(PLATE.domain, 8, tuple(map(np.sort, subdivided)))
    K, M = (matrix.toarray() for matrix in membrane_matrices(grid))
    assert M.sum() == pytest.approx(64, rel=4e-6)
    inverses = eigh(M, K + M, eigvals_only=True)[::-1]
    wavenumbers = np.sqrt(1 / inverses[[1, 3, 5]] - 1) * DISC["radius"] / grid.cell_size
    exact = [jnp_zeros(order, 1)[0] for order in (1, 2, 0)]
    assert wavenumbers == pytest.approx(exact, rel=3e-6)
