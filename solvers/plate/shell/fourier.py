"""Fourier series in the angle θ."""

import numpy as np


def angular_factors(orders: np.ndarray, theta: np.ndarray) -> np.ndarray:
    """Return the Fourier functions of these orders m at these angles, shape (2, 2, m, angles).

    Entry [0] is (cos mθ, sin mθ), the factors of w. Entry [1] is (−sin mθ, cos mθ), those of its
    twist. They are scaled to be orthonormal over a full turn.
    """
    waves = np.exp(1j * np.outer(orders, theta)) / np.sqrt(np.pi * (1 + (orders == 0)))[:, None]
    return np.array([[waves.real, waves.imag], [-waves.imag, waves.real]])
