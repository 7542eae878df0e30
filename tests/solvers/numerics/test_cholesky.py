"""The sparse Cholesky factor solves the five-point Laplacian, and can be cancelled."""

import numpy as np
import pytest
from plate_studio.solvers.core.errors import Cancelled
from plate_studio.solvers.core.progress import Progress
from plate_studio.solvers.numerics.cholesky import Cholesky
from scipy import sparse

# Nodes along each side: enough for several levels of dissection.
SIDE = 40
POSITIONS = (np.arange(SIDE) + 1j * np.arange(SIDE)[:, None]).ravel()
SECOND_DIFFERENCE = sparse.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(SIDE, SIDE))
LAPLACIAN = sparse.csr_array(sparse.kronsum(SECOND_DIFFERENCE, SECOND_DIFFERENCE))


def test_it_recovers_a_known_solution():
    exact = np.random.default_rng(0).standard_normal(SIDE**2)
    error = abs(Cholesky(LAPLACIAN, POSITIONS).solve(LAPLACIAN @ exact) - exact).max()
    assert error < 2e-14


def test_an_indefinite_matrix_is_refused():
    with pytest.raises(np.linalg.LinAlgError):
        Cholesky(sparse.csr_array(LAPLACIAN - sparse.eye_array(SIDE**2)), POSITIONS)


def test_it_stops_part_way_when_it_is_cancelled():
    fractions = []
    with pytest.raises(Cancelled):
        Cholesky(LAPLACIAN, POSITIONS, Progress(fractions.append, lambda: len(fractions) > 2))
    assert 0 < fractions[-1] < 0.5
