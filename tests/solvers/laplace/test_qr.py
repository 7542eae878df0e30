"""The cancellable QR factorisation against SciPy's."""

import numpy as np
import pytest
from plate_studio.solvers import Cancelled
from plate_studio.solvers.core.progress import NO_PROGRESS, Progress
from plate_studio.solvers.laplace import qr
from scipy.linalg import lapack


def random_matrix(rows, columns):
    return np.asfortranarray(np.random.default_rng(0).normal(size=(rows, columns)))


@pytest.mark.parametrize("shape", [(1, 1), (7, 3), (96, 96), (97, 97), (500, 300)])
@pytest.mark.parametrize("entries_per_update", [1, 10**9])
def test_the_factors_are_those_of_dgeqrt(shape, entries_per_update, monkeypatch):
    monkeypatch.setattr(qr, "_ENTRIES_PER_UPDATE", entries_per_update)
    matrix = random_matrix(*shape)
    factors, blocks, _ = lapack.dgeqrt(min(96, shape[1]), matrix)
    # A BLAS may round differently when the columns are updated in several calls.
    assert qr.factorise_qr(matrix, NO_PROGRESS) == pytest.approx(blocks, abs=1e-13)
    assert matrix == pytest.approx(factors, abs=1e-13)


def test_it_stops_part_way_when_it_is_cancelled():
    fractions = []
    progress = Progress(fractions.append, lambda: bool(fractions))
    with pytest.raises(Cancelled):
        qr.factorise_qr(random_matrix(500, 480), progress)
    assert fractions == pytest.approx([0.36])  # after the first of five panels


@pytest.mark.parametrize("matrix", [np.ones((3, 2)), np.ones((3, 2), "f4", "F"), np.ones((3, 2)).T])
def test_a_matrix_that_lapack_would_misread_is_refused(matrix):
    with pytest.raises(ValueError, match="Fortran order"):
        qr.factorise_qr(matrix, NO_PROGRESS)
