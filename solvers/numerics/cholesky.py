"""A sparse Cholesky factor as dense fronts, ordered by nested dissection (Liu 1992).

SuperLU substitutes one column at a time. Here a block of columns is a few matrix products.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

_LEAF = 160
_CUTS = (0.3, 0.4, 0.5, 0.6, 0.7)


@dataclass(frozen=True, eq=False)
class _Front:
    """Of the unknowns `own`: the inverse of their block of L, and the block below it."""

    own: np.ndarray
    below: np.ndarray
    inverse: np.ndarray
    block: np.ndarray


class Cholesky:
    """L Lᵀ = A, for a matrix whose unknowns lie at complex `places`.

    Raises LinAlgError if it is not positive definite.
    """

    def __init__(self, matrix: sparse.csr_array, places: np.ndarray) -> None:
        self._scale = 1 / np.sqrt(matrix.diagonal())[:, None]
        self._matrix, self._fronts = matrix, list[_Front]()
        x, y = np.real(places), np.imag(places)
        self._at = np.array([x, y, x + y, x - y])
        starts = matrix.indptr[:-1]
        self._lowest = np.array([np.minimum.reduceat(x[matrix.indices], starts) for x in self._at])
        self._is_done, self._slot = np.zeros(len(places), bool), np.zeros(len(places), int)
        self._factor(np.arange(len(places)))
        del self._matrix

    def _parted(self, nodes: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
        """A separator, and the parts that it leaves."""
        if len(nodes) <= _LEAF:
            return nodes, []
        at, lowest = self._at[:, None, nodes], self._lowest[:, None, nodes]
        cuts = np.quantile(at[:, 0], _CUTS, axis=1).T[..., None]
        first, second = (
            (at < cuts).reshape(-1, len(nodes)),
            (lowest >= cuts).reshape(-1, len(nodes)),
        )
        a, b = first.sum(axis=1), second.sum(axis=1)
        k = np.argmax(a * b / (len(nodes) - a - b + 1))
        if not a[k] * b[k]:
            return nodes, []
        return nodes[~first[k] & ~second[k]], [nodes[first[k]], nodes[second[k]]]

    def _factor(self, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Returns the unknowns outside these that they reach, and what to add to their block."""
        own, parts = self._parted(nodes)
        updates = [self._factor(part) for part in parts]
        rows = self._matrix[own].tocoo()
        is_left = ~self._is_done[rows.col]
        row, column = rows.row[is_left], rows.col[is_left]
        self._is_done[own] = True
        reached = np.zeros(len(self._slot), bool)
        for each in (column, *(outside for outside, _ in updates)):
            reached[each] = True
        below, count, scale = np.flatnonzero(reached & ~self._is_done), len(own), self._scale[:, 0]
        self._slot[own], self._slot[below] = np.arange(count), count + np.arange(len(below))
        front = np.zeros((count + len(below),) * 2)
        front[row, self._slot[column]] = rows.data[is_left] * scale[own[row]] * scale[column]
        for outside, update in updates:
            front[np.ix_(self._slot[outside], self._slot[outside])] += update
        lower = np.linalg.cholesky(front[:count, :count])
        inverse, block = np.hsplit(
            _solved(lower, np.hstack([np.eye(count), front[:count, count:]])), [count]
        )
        self._fronts.append(_Front(own, below, inverse, block))
        return below, front[count:, count:] - block.T @ block

    def forward(self, columns: np.ndarray) -> np.ndarray:
        """L⁻¹ times an array of shape (n, k)."""
        y = columns * self._scale
        for front in self._fronts:
            y[front.own] = part = front.inverse @ y[front.own]
            y[front.below] -= front.block.T @ part
        return y

    def backward(self, columns: np.ndarray) -> np.ndarray:
        """L⁻ᵀ times it."""
        x = np.array(columns, order="C")
        for front in reversed(self._fronts):
            x[front.own] = front.inverse.T @ (x[front.own] - front.block @ x[front.below])
        return x * self._scale

    def solve(self, column: np.ndarray) -> np.ndarray:
        return self.backward(self.forward(column[:, None]))[:, 0]


def _solved(lower: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """L⁻¹ times them, in place. SciPy's own would wake a second pool of BLAS threads, which then
    fights NumPy's."""
    half = len(lower) // 2
    if half < 16:
        columns[:] = np.linalg.solve(lower, columns)
    else:
        columns[half:] -= lower[half:, :half] @ _solved(lower[:half, :half], columns[:half])
        _solved(lower[half:, half:], columns[half:])
    return columns
