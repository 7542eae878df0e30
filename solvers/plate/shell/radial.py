"""Functions of the radius on the unit disc, for one angular wavenumber m.

A function u(r) cos mt has the curvatures A = u_rr, B = u_r / r + u_tt / r² and C = (u_t / r)_r.
Their radial factors are kept: C's goes with −sin mt, or with cos mt if u's goes with sin mt.
"""

from functools import lru_cache

import numpy as np
from numpy.polynomial.legendre import leggauss
from scipy.linalg import eigh
from scipy.special import eval_jacobi


@lru_cache(maxsize=8)
def gauss(count: int) -> tuple[np.ndarray, np.ndarray]:
    """Radii, and weights for ∫ f r dr. They are Gauss points in s = r²."""
    x, weights = leggauss(count)
    return np.sqrt((x + 1) / 2), weights / 4


def basis(m: int, count: int, is_free: bool, r: np.ndarray) -> np.ndarray:
    """u, A, B and C of r^m (1 − s)² P_j^(2, m)(2 s − 1), shape (4, functions, radii).

    A free edge adds r^m and r^m s, less what is only a rigid motion.
    """
    s, j = r**2, np.arange(count)[:, None]
    P, P1, P2 = (
        (j >= d) * gain * eval_jacobi((j - d).clip(0), 2 + d, m + d, 2 * s - 1)
        for d, gain in enumerate((1, j + m + 3, (j + m + 3) * (j + m + 4)))
    )
    t, one = 1 - s, np.ones(len(s))
    g = np.array([t * t * P, t * t * P1 - 2 * t * P, t * t * P2 - 4 * t * P1 + 2 * P])
    if is_free:
        added = np.array([[one, s], [0 * s, one], [0 * s, 0 * s]])
        g = np.concatenate([added[:, int(m < 2) :], g], axis=1)
    (g, g1, g2), low = r**m * g, m * (m - 1) * r ** max(m - 2, 0) * g[0]
    return np.array([g, low + (4 * m + 2) * g1 + 4 * s * g2, 2 * g1 - low, low + 2 * m * g1])


def stiffness(parts: np.ndarray, weights: np.ndarray, nu: float) -> np.ndarray:
    _, A, B, C = parts
    return (
        ((A + nu * B) * weights) @ A.T
        + ((B + nu * A) * weights) @ B.T
        + (2 * (1 - nu) * (C * weights) @ C.T)
    )


def bending_modes(
    m: int, wavenumber: float, nu: float, is_free: bool, r: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """ω² of a flat plate's modes up to a wavenumber, and their parts as `basis` gives them."""
    count = int(np.sqrt(max(wavenumber**2 - m**2, 0)) / 2) + 12
    nodes, weights = gauss(8 * ((count + m // 2) // 8 + 2))
    parts = basis(m, count, is_free, nodes)
    # Each function gives up its share of the rigid motion r^m, if there is one.
    shares = parts[0] @ (weights * nodes**m) * (2 * m + 2) * (is_free and m < 2)
    parts[0] -= np.outer(shares, nodes**m)
    inverses, vectors = eigh(parts[0] * weights @ parts[0].T, stiffness(parts, weights, nu))
    kept = np.flatnonzero(inverses > wavenumber**-4)[::-1]
    wanted = basis(m, count, is_free, r)
    wanted[0] -= np.outer(shares, r**m)
    return 1 / inverses[kept], (vectors[:, kept] / np.sqrt(inverses[kept])).T @ wanted


def stress_functions(m: int, radii: int, nu: float, is_fixed: bool, r: np.ndarray) -> np.ndarray:
    """Airy functions of unit complementary energy, to the degree that so many radii integrate.

    They are clamped at a rim that bears no force in its plane, and free at one that cannot move.
    """
    count, (nodes, weights) = radii - 2 - (m + 1) // 2, gauss(radii + 2)
    energy = stiffness(basis(m, count, is_fixed, nodes), weights, -nu)
    return np.linalg.solve(np.linalg.cholesky(energy), basis(m, count, is_fixed, r))


def chebyshev(count: int) -> np.ndarray:
    return np.sin(np.linspace(0, np.pi / 2, count)) ** 2


def interpolation(count: int, r: np.ndarray) -> np.ndarray:
    """From values at `chebyshev(count)` to those at radii up to 1, shape (count, radii)."""
    weights = (-1.0) ** np.arange(count)
    weights[[0, -1]] /= 2
    gaps = r - chebyshev(count)[:, None]
    shares = weights[:, None] / np.where(gaps, gaps, 1e-30)
    return shares / shares.sum(axis=0)
