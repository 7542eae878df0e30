"""Damped modes as complex poles.

The modes obey q_tt + C q_t + ω² q = f. With z_t = s z + B f for each pole s, they are q = Re(V z).
The decay gives C a diagonal of 2σ, with σ linear in frequency. A finger adds c φ φᵀ, which couples
the modes: of two equal ones, it stills the mixture that moves under it and leaves the other.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..plate.splines.eigensolver import ModeSet
from ..plate.theory.decay import decay_rates
from ..scene.plate.schema import PlateScene

# Fingers couple this many of the lowest modes. Each higher one just decays faster.
_COUPLED = 400


@dataclass(frozen=True, eq=False)
class Poles:
    """`outward` is V and `inward` is B. `rates` are the decays of the modes that they are most
    like."""

    s: np.ndarray
    outward: sparse.csr_array
    inward: sparse.csr_array
    rates: np.ndarray

    @classmethod
    def of(cls, scene: PlateScene, modes: ModeSet) -> "Poles":
        omega, rates = modes.omega, decay_rates(scene, modes.omega).clip(0)
        fingers = [finger for finger in scene.fingers if finger.damping]
        rows = modes.pencil.space.at([finger.at for finger in fingers])
        rows = sparse.diags_array(np.sqrt([finger.damping for finger in fingers])) @ rows
        touch = rows @ modes.shapes
        total = rates + (touch**2).sum(axis=0) / 2
        is_heavy = total > 0.9 * omega
        count = max(_COUPLED * bool(fingers), np.flatnonzero(is_heavy).max(initial=-1) + 1)
        count = min(count, len(omega))
        touch = np.hstack([touch[:, :count], rows @ modes.pencil.rigid])
        damping = touch.T @ touch
        damping[:count, :count] += np.diag(2 * rates[:count])
        s, V, B = _coupled(omega[:count], damping)
        if count:
            total[:count] = -np.real(s)[_likest(V, B)]
        turning = np.sqrt(omega[count:] ** 2 - total[count:] ** 2)
        outward = sparse.block_diag([V, sparse.eye_array(len(turning))], "csr")
        inward = sparse.block_diag([B, sparse.diags_array(-1j / turning)], "csr")
        s = np.concatenate([s, -total[count:] + 1j * turning])
        return cls(s, sparse.csr_array(outward), sparse.csr_array(inward), total)


def _coupled(omega: np.ndarray, damping: np.ndarray) -> tuple[np.ndarray, ...]:
    """Beyond the modes, `damping` has the rigid motions, which a finger sets going too."""
    count, size = len(omega), len(omega) + len(damping)
    if not count:
        return np.empty(0, complex), np.empty((0, 0)), np.empty((0, 0))
    system = np.zeros((size, size))
    system[:count, count : 2 * count] = np.diag(omega)
    system[count : 2 * count, :count] = -np.diag(omega)
    system[count:, count:] = -damping
    s, vectors = (np.asarray(part, complex) for part in np.linalg.eig(system))
    kept = (np.imag(s) >= 0) & (abs(s) > 1e-9 * omega[0])
    V = vectors[:count, kept] * (1 + (np.imag(s)[kept] > 0)) / omega[:, None]
    s -= np.real(s).clip(0)
    return s[kept], V, np.linalg.inv(vectors)[kept, count : 2 * count]


def _likest(V: np.ndarray, B: np.ndarray) -> np.ndarray:
    from scipy.optimize import linear_sum_assignment  # slow to import, and seldom needed

    return linear_sum_assignment(abs(V * B.T) / abs(V * B.T).max(axis=1)[:, None], True)[1]
