"""The largest eigenpairs of a symmetric operator, by block Lanczos with full orthogonalisation.

A block of b vectors finds up to b equal eigenvalues. If it finds that many, it is doubled.
"""

from collections.abc import Callable

import numpy as np

from ..core.progress import NO_PROGRESS, Progress

# An eigenpair has converged when its residual is this fraction of its eigenvalue.
_RESIDUAL = 1e-5
# Eigenvalues whose relative difference is less than this count as equal.
_EQUAL = 1e-6
# The fraction of the progress that goes to the first pass of iterations, which as a rule is enough.
_FIRST_PASS = 0.8

# Multiplies an array of shape (n, k) by a symmetric matrix.
SymmetricOperator = Callable[[np.ndarray], np.ndarray]


def largest_eigenpairs(
    operator: SymmetricOperator,
    deflated: np.ndarray,
    count: int,
    progress: Progress = NO_PROGRESS,
    block: int = 0,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the `count` largest eigenvalues in descending order, and their vectors as columns.

    `deflated`, shape (n, k), has eigenvectors that are known already, and are left out.
    """
    size, skipped = deflated.shape
    block = block or int(np.clip(count // 8, 8, 48))
    start = np.random.default_rng(0).standard_normal((size, block))
    new_rows = np.linalg.qr(np.hstack([deflated, start]))[0].T
    basis = np.empty((0, size))  # its rows are the deflated vectors, and then the Lanczos vectors
    projections: list[np.ndarray] = []
    filled = 0
    wanted = planned = 2 * count + 5 * block
    while True:
        wanted = min(wanted, size - skipped - block)
        basis = np.vstack([basis[:filled], np.empty((skipped + wanted + 2 * block - filled, size))])
        while True:
            progress.update(_FIRST_PASS * min(1, filled / planned))
            basis[filled : filled + len(new_rows)] = new_rows
            filled += len(new_rows)
            image = operator(basis[filled - block : filled].T).T
            new_rows, projection, coupling = _orthogonalise(image, basis[:filled])
            projections.append(projection[:, skipped:])
            if filled - skipped >= wanted:
                break
        if filled + block > size:
            return progress.call(_dense_eigenpairs, operator, deflated, count)
        values, vectors = progress.call(_ritz_pairs, projections, count)
        unconverged = np.linalg.norm(coupling @ vectors[-block:], axis=0) > _RESIDUAL * values
        if not unconverged.any():
            break
        wanted = filled - skipped + max(2 * block, int(2.5 * unconverged.sum()))
    if (values[: -block + 1] < values[block - 1 :] * (1 + _EQUAL)).any():
        return largest_eigenpairs(operator, deflated, count, progress, 2 * block)
    return values, progress.call(np.matmul, basis[skipped:filled].T, vectors)


def _orthogonalise(rows: np.ndarray, basis: np.ndarray) -> tuple[np.ndarray, ...]:
    """Split `rows` into P basis + Rᵀ new, where the new rows extend the orthonormal basis.

    Returns the new rows, P and R.
    """
    projection = np.zeros((len(rows), len(basis)))
    recent = slice(-2 * len(rows), None)
    projection[:, recent] = rows @ basis[recent].T
    columns, coupling = np.linalg.qr((rows - projection[:, recent] @ basis[recent]).T)
    correction = columns.T @ basis.T
    new_rows = columns.T - correction @ basis
    lower = np.linalg.cholesky(new_rows @ new_rows.T)
    return np.linalg.inv(lower) @ new_rows, projection + coupling.T @ correction, lower.T @ coupling


def _ritz_pairs(projections: list[np.ndarray], count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the largest eigenpairs of the projected matrix, given its lower triangle."""
    block, size = projections[-1].shape
    projected = np.zeros((size, size))
    for n, rows in enumerate(projections):
        projected[n * block : (n + 1) * block, : rows.shape[1]] = rows
    values, vectors = np.linalg.eigh(projected)
    return values[::-1][:count], vectors[:, ::-1][:, :count]


def _dense_eigenpairs(
    operator: SymmetricOperator, deflated: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Solve the whole problem directly, where it is too small for the iteration."""
    complement = np.linalg.qr(deflated, mode="complete")[0][:, deflated.shape[1] :]
    values, vectors = np.linalg.eigh(complement.T @ operator(complement))
    return values[::-1][:count], complement @ vectors[:, ::-1][:, :count]
