"""A multifrontal sparse Cholesky factorisation, ordered by nested dissection (Liu 1992).

SuperLU substitutes one column at a time. Here a block of columns takes a few matrix products.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..core.cache import array_bytes
from ..core.progress import NO_PROGRESS, Progress

# A set of no more unknowns than this is not dissected further.
_LEAF_SIZE = 160
# The quantiles, along each of four directions, at which a separator is tried.
_CUT_QUANTILES = (0.3, 0.4, 0.5, 0.6, 0.7)
# A front with more rows than this takes long enough to hold up a cancellation.
_LARGE_FRONT = 1500


@dataclass(frozen=True, eq=False)
class _Front:
    """The columns of L for the unknowns `pivots`.

    `inverse` is the inverse of their diagonal block, and `block` is the transpose of the part below
    it, whose rows are the unknowns `remaining`.
    """

    pivots: np.ndarray
    remaining: np.ndarray
    inverse: np.ndarray
    block: np.ndarray


class Cholesky:
    """The factor L of a symmetric positive definite matrix A = L Lᵀ.

    `positions` gives each unknown's place in the plane as a complex number, for the dissection.
    Raises `LinAlgError` if the matrix is not positive definite.
    """

    def __init__(
        self, matrix: sparse.csr_array, positions: np.ndarray, progress: Progress = NO_PROGRESS
    ) -> None:
        self._scale = 1 / np.sqrt(matrix.diagonal())[:, None]
        factoriser = _Factoriser(matrix, self._scale[:, 0], positions, progress)
        factoriser.eliminate(np.arange(len(positions)))
        self._fronts = factoriser.fronts

    @property
    def nbytes(self) -> int:
        """The memory that the factor holds."""
        return array_bytes(*self._fronts)

    def forward(self, columns: np.ndarray) -> np.ndarray:
        """Return L⁻¹ times an array of shape (n, k)."""
        y = columns * self._scale
        for front in self._fronts:
            solved = front.inverse @ y[front.pivots]
            y[front.pivots] = solved
            y[front.remaining] -= front.block.T @ solved
        return y

    def backward(self, columns: np.ndarray) -> np.ndarray:
        """Return L⁻ᵀ times an array of shape (n, k)."""
        x = np.array(columns, order="C")
        for front in reversed(self._fronts):
            x[front.pivots] = front.inverse.T @ (x[front.pivots] - front.block @ x[front.remaining])
        return x * self._scale

    def solve(self, vector: np.ndarray) -> np.ndarray:
        """Return A⁻¹ times a vector."""
        return self.backward(self.forward(vector[:, None]))[:, 0]


class _Factoriser:
    """The working state of one factorisation, of the matrix scaled to a unit diagonal."""

    def __init__(
        self, matrix: sparse.csr_array, scale: np.ndarray, positions: np.ndarray, progress: Progress
    ) -> None:
        self._matrix = matrix
        self._scale = scale
        self._progress = progress
        x, y = np.real(positions), np.imag(positions)
        self._coordinates = np.array([x, y, x + y, x - y])
        # Along each direction, the least coordinate among each unknown's neighbours.
        self._lowest_neighbour = np.array(
            [np.minimum.reduceat(c[matrix.indices], matrix.indptr[:-1]) for c in self._coordinates]
        )
        self._is_eliminated = np.zeros(len(positions), bool)
        self._row_in_front = np.zeros(len(positions), int)
        self.fronts: list[_Front] = []

    def _dissect(self, unknowns: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
        """Return a separator of these unknowns, and the unconnected parts that it leaves."""
        if len(unknowns) <= _LEAF_SIZE:
            return unknowns, []
        coordinates = self._coordinates[:, None, unknowns]
        cuts = np.quantile(coordinates[:, 0], _CUT_QUANTILES, axis=1).T[..., None]
        before = (coordinates < cuts).reshape(-1, len(unknowns))
        beyond = (self._lowest_neighbour[:, None, unknowns] >= cuts).reshape(-1, len(unknowns))
        a, b = before.sum(axis=1), beyond.sum(axis=1)
        best = np.argmax(a * b / (len(unknowns) - a - b + 1))
        if not a[best] * b[best]:
            return unknowns, []
        separator = unknowns[~before[best] & ~beyond[best]]
        return separator, [unknowns[before[best]], unknowns[beyond[best]]]

    def eliminate(self, unknowns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Eliminate these unknowns. Returns those that they couple to, and the update matrix."""
        pivots, parts = self._dissect(unknowns)
        updates = [self.eliminate(part) for part in parts]
        self._progress.update(float(self._is_eliminated.mean()))
        remaining, front = self._assemble_front(pivots, updates)
        if len(front) > _LARGE_FRONT:
            inverse, block, update = self._progress.call(_factor_front, front, len(pivots))
        else:
            inverse, block, update = _factor_front(front, len(pivots))
        self.fronts.append(_Front(pivots, remaining, inverse, block))
        return remaining, update

    def _assemble_front(
        self, pivots: np.ndarray, updates: list[tuple[np.ndarray, np.ndarray]]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the unknowns below the pivots, and the dense frontal matrix over both."""
        entries = self._matrix[pivots].tocoo()
        is_live = ~self._is_eliminated[entries.col]
        rows, columns = entries.row[is_live], entries.col[is_live]
        self._is_eliminated[pivots] = True
        is_coupled = np.zeros(len(self._is_eliminated), bool)
        for coupled in (columns, *(unknowns for unknowns, _ in updates)):
            is_coupled[coupled] = True
        remaining = np.flatnonzero(is_coupled & ~self._is_eliminated)

        index, scale = self._row_in_front, self._scale
        index[pivots] = np.arange(len(pivots))
        index[remaining] = len(pivots) + np.arange(len(remaining))
        front = np.zeros((len(pivots) + len(remaining),) * 2)
        front[rows, index[columns]] = entries.data[is_live] * scale[pivots[rows]] * scale[columns]
        for unknowns, update in updates:
            front[np.ix_(index[unknowns], index[unknowns])] += update
        return remaining, front


def _factor_front(front: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Eliminate a front's first `count` rows. Returns L₁₁⁻¹, L₂₁ᵀ and the Schur complement."""
    lower = np.linalg.cholesky(front[:count, :count])
    solved = _solve_triangular(lower, np.hstack([np.eye(count), front[:count, count:]]))
    inverse, block = np.hsplit(solved, [count])
    return inverse, block, front[count:, count:] - block.T @ block


def _solve_triangular(lower: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Replace `columns` by `lower`⁻¹ times them, and return them.

    SciPy's own routine would wake a second pool of BLAS threads, which then fights NumPy's.
    """
    half = len(lower) // 2
    if half < 16:
        columns[:] = np.linalg.solve(lower, columns)
    else:
        top = _solve_triangular(lower[:half, :half], columns[:half])
        columns[half:] -= lower[half:, :half] @ top
        _solve_triangular(lower[half:, half:], columns[half:])
    return columns
