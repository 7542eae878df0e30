"""Reading a grid at any point, and spreading a load on it."""

import numpy as np
import shapely
from scipy import sparse

from ...geometry.curves import Point
from ...geometry.region import Region
from .operator import Operator, compose

# Row k holds the t^k coefficients of the four cubic Lagrange polynomials on −1, 0, 1, 2.
_LAGRANGE = np.linalg.inv(np.vander(np.arange(-1.0, 3.0), increasing=True))
# Samples across a footprint's radius.
_SAMPLES = 6


def cubic_weights(t: np.ndarray, derivative: int = 0) -> np.ndarray:
    """The weights of samples at −1, 0, 1, 2 for a value or derivative at each t, shape (n, 4)."""
    coefficients = np.polynomial.polynomial.polyder(_LAGRANGE, derivative)
    return np.polynomial.polynomial.polyval(t, coefficients).T


def sample_rows(operator: Operator, points: object, dx: int = 0, dy: int = 0) -> sparse.csr_array:
    """Rows that give w, differentiated dx times in x and dy in y, at points in metres."""
    lattice = operator.lattice
    fraction, whole = np.modf(lattice.locate(np.reshape(np.asarray(points, float), (-1, 2))))
    wx = cubic_weights(fraction[:, 0], dx) / lattice.spacing[0] ** dx
    wy = cubic_weights(fraction[:, 1], dy) / lattice.spacing[1] ** dy
    steps = np.arange(-1, 3)
    patch = lattice.stencil(
        whole.astype(int) @ (1, lattice.nx),
        (lattice.nx * steps[:, None] + steps).ravel(),
        (wy[:, :, None] * wx[:, None, :]).reshape(-1, 16),
    )
    return compose(patch, operator.extend)


def footprint(operator: Operator, region: Region, at: Point, radius: float) -> sparse.csr_array:
    """One row with each node's share of a unit force, spread as a raised cosine."""
    lattice = operator.lattice
    if radius >= _SAMPLES * max(lattice.spacing):
        distance = np.hypot(*(lattice.positions(operator.moving) - at).T)
        nodes = operator.moving[distance < radius]
        shares = (
            operator.areas[nodes] * np.cos(np.pi / 2 * distance[distance < radius] / radius) ** 2
        )
        rows = lattice.select(nodes)
    else:
        steps = np.arange(-2 * _SAMPLES, 2 * _SAMPLES + 1) / (2 * _SAMPLES)
        offsets = np.stack(np.meshgrid(steps, steps), axis=2).reshape(-1, 2)
        distance, points = np.hypot(*offsets.T), at + radius * offsets
        lands = (distance < 1) & (shapely.contains_xy(region.polygon, points) | (distance == 0))
        shares = np.cos(np.pi / 2 * distance[lands]) ** 2
        rows = sample_rows(operator, points[lands])
    return sparse.csr_array(sparse.csr_array(shares[None] / shares.sum()) @ rows)
