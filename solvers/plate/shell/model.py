"""Von Kármán's equations for a shallow cap, as modes that are coupled on a polar grid.

Lengths are in radii, w in thicknesses, and time in a² / κ. With ε = 12 (1 − ν²),

    w_tt + ∇⁴w = L(F, w + w₀),     ∇⁴F = −ε K,     K = A B − C² + curvature × (A + B)

The force is the exact gradient of the stretching energy −½ K̂ᵀ G K̂, where K̂ is K summed against
each cos mt and sin mt. The modes are those of the cap, so the force's linear part, −Λ q, is given
back to them and only what is nonlinear is stepped explicitly.

A *kind* is cosine or sine; a plate that stays symmetric about t = 0 has only the first. A *class*
is 2 × kind + the parity of m, and m = 2 h + parity. Each class is summed over one quadrant alone,
and a Hadamard matrix turns the four sums into the values at t, π + t, −t and π − t. That is a
quarter of the work of a whole transform.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import ceil

import numpy as np
from scipy.linalg import hadamard

from ...core.progress import NO_PROGRESS, Progress
from . import radial

FREE, SLIDING, FIXED = "free", "sliding", "fixed"
_HADAMARD = hadamard(4)


def fours(count: float) -> int:
    return 4 * ceil(count / 4)


@dataclass(frozen=True)
class Resolution:
    """The modes go up to a wavenumber and to m = `order`. `radii` is a multiple of four."""

    wavenumber: float
    order: int
    radii: int

    @classmethod
    def complete(cls, wavenumber: float) -> "Resolution":
        """Every mode has m < k."""
        return cls(wavenumber, int(wavenumber), fours(0.55 * wavenumber + 5.5))


class Model:
    """A state has a *slot* for each kind of each radial mode n. The sine of m = 0 stays at zero."""

    def __init__(
        self,
        resolution: Resolution,
        nu: float,
        rim: str,
        curvature: float,
        kinds: int,
        progress: Progress = NO_PROGRESS,
    ) -> None:
        self.resolution, self.nu, self.curvature, self.kinds = resolution, nu, curvature, kinds
        self.radii, self._nodes = resolution.radii, int(1.1 * resolution.wavenumber) + 24
        blocks = [self._block(m, rim) for m in progress.track(range(resolution.order + 1))]
        while not len(blocks[-1][0]):
            blocks.pop()
        omega, parts, given_back, airy, G = zip(*blocks, strict=True)
        self.angles = fours(3 * len(blocks) - 2)  # more than 3 m, so that products do not alias
        self.quadrant, step = fours(self.angles / 4), 2 * np.pi / self.angles
        counts = [len(each) for each in omega]
        self.halves, self.depth = fours(len(counts) / 2), max(counts)
        #: The modes of m are from starts[m] to starts[m + 1].
        self.starts = np.cumsum([0, *counts, *[0] * (2 * self.halves - len(counts))])
        self.orders, self.omega = np.repeat(range(len(counts)), counts), np.concatenate(omega)
        self.count, self.slots = len(self.omega), kinds * len(self.omega)
        joined = np.concatenate(parts, axis=1)
        #: A, B and C of each mode at the grid's radii.
        self.pages, self.chebyshev_values = joined[1:, :, : self.radii], joined[..., self.radii :]
        self.G, self._airy = step**2 * np.array(G), step * np.stack(airy, axis=1)
        #: Λ: the row of each mode, against the modes of its own m.
        self.dome = np.vstack([np.pad(x, ((0, 0), (0, self.depth - len(x)))) for x in given_back])

    def _block(self, m: int, rim: str) -> tuple[np.ndarray, ...]:
        """The ω, parts and Λ of one m's modes; its Airy functions with their rows; and its G."""
        (r, weights), grid = radial.gauss(self.radii), np.s_[: self.radii]
        r, epsilon = np.append(r, radial.chebyshev(self._nodes)), 12 * (1 - self.nu**2)
        bending, parts = radial.bending_modes(
            m, self.resolution.wavenumber, self.nu, rim == FREE, r
        )
        airy = radial.stress_functions(m, self.radii, self.nu, rim == FIXED, r)
        Y = airy[0, :, grid] * weights
        stretch = self.curvature * (parts[1] + parts[2])[:, grid] @ Y.T
        dome = epsilon * stretch @ stretch.T
        squares, turn = np.linalg.eigh(np.diag(bending) + dome)
        stresses = -epsilon * Y.T @ airy[1:, :, self.radii :]
        G = -epsilon * Y.T @ Y
        return np.sqrt(squares), turn.T @ parts, turn.T @ dome @ turn, stresses, G

    @cached_property
    def waves(self) -> np.ndarray:
        """The angular factors of w, and those of C, shape (2, classes, quadrant, halves)."""
        t = (np.arange(self.quadrant) + 0.5) * 2 * np.pi / self.angles
        both = np.array(self.angular(np.arange(2 * self.halves), t)) * (t < np.pi / 2)
        both[:, :, len(self.G) :] = 0
        both = both.reshape(2, self.kinds, self.halves, 2, -1).transpose(0, 1, 3, 4, 2)
        return both.reshape(2, 2 * self.kinds, self.quadrant, self.halves)

    def angular(self, m: np.ndarray, t: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The same at any angles, each of shape (kinds, m, angles)."""
        turn = np.exp(1j * np.outer(m, t)) / np.sqrt(np.pi * (1 + (m == 0)))[:, None]
        plain, twisted = np.array([[turn.real, turn.imag], [-turn.imag, turn.real]])
        return plain[: self.kinds], twisted[: self.kinds]

    def profiles(self, r: np.ndarray, parts: slice = np.s_[:]) -> np.ndarray:
        """u, A, B and C of each mode, shape (4, modes, radii)."""
        return self.chebyshev_values[parts] @ radial.interpolation(self._nodes, r)

    def stress_profiles(self, r: np.ndarray) -> np.ndarray:
        """A, B and C of the Airy function for each entry of K̂, shape (3, m, grid radii, radii)."""
        return self._airy @ radial.interpolation(self._nodes, r)

    def shapes(self, r: np.ndarray, t: np.ndarray) -> np.ndarray:
        """w of each slot at points, shape (slots, points)."""
        waves = self.angular(np.arange(len(self.G)), t)[0][:, self.orders]
        return (waves * self.profiles(r, np.s_[:1])).reshape(self.slots, -1)

    def by_order(self, values: np.ndarray, axis: int = -1) -> np.ndarray:
        """With the axis of the modes made two, of m and of the place within it, padded by zeros."""
        places = self.starts[:-1, None] + np.arange(self.depth)
        padded = np.insert(values, self.count, 0, axis)
        return padded.take(np.where(places < self.starts[1:, None], places, self.count), axis)

    @cached_property
    def _padded(self) -> tuple[np.ndarray, np.ndarray]:
        return self.by_order(self.pages, 1), self.by_order(self.dome, 0)

    def in_classes(self, spectra: np.ndarray) -> np.ndarray:
        """From shape (..., kinds, m, radii) to (..., classes, halves, radii)."""
        *others, _, count, radii = spectra.shape
        whole = np.zeros((*others, self.kinds, 2 * self.halves, radii))
        whole[..., :count, :] = spectra
        whole = whole.reshape(*others, self.kinds, self.halves, 2, radii).swapaxes(-2, -3)
        return whole.reshape(*others, 2 * self.kinds, self.halves, radii)

    def in_orders(self, spectra: np.ndarray) -> np.ndarray:
        """The reverse, for one field."""
        pairs = spectra.reshape(self.kinds, 2, self.halves, -1).swapaxes(1, 2)
        return pairs.reshape(self.kinds, 2 * self.halves, -1)[:, : len(self.G)]

    def stretching(self, q: np.ndarray) -> float:
        """The energy of stretching that the modes do not have already."""
        (pages, dome), classes = self._padded, 2 * self.kinds
        blocks = self.by_order(q.reshape(self.kinds, -1)).swapaxes(0, 1)
        sums = self.waves[[0, 0, 1]] @ self.in_classes((blocks @ pages).swapaxes(1, 2))
        A, B, C = _HADAMARD[:, :classes] @ sums.reshape(3, classes, -1)
        K = _HADAMARD[:classes] @ (A * B - C * C + self.curvature * (A + B))
        source = self.in_orders(self.waves[0].mT @ K.reshape(sums.shape[1:])).swapaxes(0, 1)
        return -float((source @ self.G * source).sum() + (blocks @ dome * blocks).sum()) / 2


model_of = lru_cache(maxsize=3)(Model)
