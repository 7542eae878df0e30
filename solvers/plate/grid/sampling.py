"""Reading a grid at any point, and spreading a load on it."""

from math import factorial

import numpy as np
import shapely
from scipy import sparse

from ...geometry.curves import Point
from ...geometry.region import Region
from ...numerics.interpolation import cubic_weights
from ...scene.plate.schema import PlateScene
from ..theory.rigid_motion import held_edges
from .ghosts import Ghosts
from .operator import Operator, compose

# Samples across a footprint's radius.
_SAMPLES = 6
# In cells.
_FIT_RADIUS = 9


def sample_rows(
    operator: Operator | Ghosts, points: object, dx: int = 0, dy: int = 0
) -> sparse.csr_array:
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


def curvature_rows(operator: Operator, scene: PlateScene, dx: int, dy: int) -> sparse.csr_array:
    """Rows that give a second derivative at each probe.

    Beside a held edge that cuts the cells, the ghosts are too rough to differentiate twice: a
    clamped disc's rim stress came out 23% low at any resolution. A wider fit is within 6%.
    """
    points = np.reshape([probe.at for probe in scene.contacts], (-1, 2))
    rows = sample_rows(operator, points, dx, dy)
    if operator.lattice.has_nodes_on_edges or not len(points):
        return rows
    held, near = held_edges(scene), 3 * min(operator.lattice.spacing)
    beside = [held.dwithin(shapely.Point(at), near) for at in points]
    each = [
        _fitted(operator, at, dx, dy) if beside[n] else rows[[n]] for n, at in enumerate(points)
    ]
    return sparse.csr_array(sparse.vstack(each))


def _fitted(operator: Operator, at: np.ndarray, dx: int, dy: int) -> sparse.csr_array:
    """A derivative of the cubic that best fits the unknowns round a point."""
    lattice = operator.lattice
    offsets = (lattice.indices(operator.moving) - lattice.locate(at)) / _FIT_RADIUS
    weights = 1 - (offsets**2).sum(axis=1)
    (x, y), near = offsets[weights > 0].T, weights > 0
    powers = [(i, j) for i in range(4) for j in range(4 - i)]
    terms = np.column_stack([x**i * y**j * weights[near] for i, j in powers])
    row = np.linalg.pinv(terms, rcond=1e-6)[powers.index((dx, dy))] * weights[near]
    scale = (
        factorial(dx)
        * factorial(dy)
        / np.prod((_FIT_RADIUS * np.array(lattice.spacing)) ** (dx, dy))
    )
    return sparse.csr_array(
        sparse.csr_array(scale * row[None]) @ lattice.select(operator.moving[near])
    )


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
        lands = (distance < 1) & (region.contains(points) | (distance == 0))
        shares = np.cos(np.pi / 2 * distance[lands]) ** 2
        rows = sample_rows(operator, points[lands])
    return sparse.csr_array(sparse.csr_array(shares[None] / shares.sum()) @ rows)
