"""The largest eigenpairs of a symmetric operator, by block Lanczos with full orthogonalisation.

A block of b columns finds up to b equal eigenvalues. If it finds that many, it is doubled.
"""

from collections.abc import Callable

import numpy as np

_RESIDUAL, _EQUAL = 1e-5, 1e-6

Operator = Callable[[np.ndarray], np.ndarray]


def largest(
    operator: Operator, known: np.ndarray, count: int, block: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """In descending order, with vectors as columns. Those `known`, shape (n, k), are left out."""
    (size, skipped), block = known.shape, block or int(np.clip(count // 8, 8, 48))
    basis, random = np.empty((0, size)), np.random.default_rng(0)
    start = random.standard_normal((size, block))
    fresh = np.linalg.qr(np.hstack([known, start]))[0].T
    steps: list[np.ndarray] = []
    filled, wanted = 0, 2 * count + 5 * block
    while True:
        wanted = min(wanted, size - skipped - block)
        basis = np.vstack([basis[:filled], np.empty((skipped + wanted + 2 * block - filled, size))])
        while True:
            basis[filled : filled + len(fresh)], filled = fresh, filled + len(fresh)
            image = operator(basis[filled - block : filled].T).T
            fresh, shares, link = _orthogonal(image, basis[:filled])
            steps.append(shares[:, skipped:])
            if filled - skipped >= wanted:
                break
        if filled + block > size:
            return _dense(operator, known, count)
        projected = np.zeros((filled - skipped,) * 2)
        for n, shares in enumerate(steps):
            projected[n * block : (n + 1) * block, : shares.shape[1]] = shares
        values, vectors = (part[..., ::-1][..., :count] for part in np.linalg.eigh(projected))
        unsettled = np.linalg.norm(link @ vectors[-block:], axis=0) > _RESIDUAL * values
        if not unsettled.any():
            break
        wanted = filled - skipped + max(2 * block, int(2.5 * unsettled.sum()))
    if (values[: -block + 1] < values[block - 1 :] * (1 + _EQUAL)).any():
        return largest(operator, known, count, 2 * block)
    return values, basis[skipped:filled].T @ vectors


def _orthogonal(rows: np.ndarray, basis: np.ndarray) -> tuple[np.ndarray, ...]:
    """Orthonormal rows for what is new in these; their shares of the basis; and their size."""
    shares, recent = np.zeros((len(rows), len(basis))), slice(-2 * len(rows), None)
    shares[:, recent] = rows @ basis[recent].T
    fresh, link = np.linalg.qr((rows - shares[:, recent] @ basis[recent]).T)
    rest = fresh.T @ basis.T
    fresh = fresh.T - rest @ basis
    lower = np.linalg.cholesky(fresh @ fresh.T)
    return np.linalg.inv(lower) @ fresh, shares + link.T @ rest, lower.T @ link


def _dense(operator: Operator, known: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    others = np.linalg.qr(known, mode="complete")[0][:, known.shape[1] :]
    values, vectors = np.linalg.eigh(others.T @ operator(others))
    return values[::-1][:count], others @ vectors[:, ::-1][:, :count]
