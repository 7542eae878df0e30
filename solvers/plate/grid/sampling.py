"""Sparse rows that read a grid at any point, and that spread a load over it."""

from math import factorial

import numpy as np
import shapely
from numpy.typing import ArrayLike
from scipy import sparse

from ...geometry.curves import Point
from ...geometry.region import Region
from ...numerics.interpolation import cubic_weights
from ...scene.plate.schema import PlateScene
from ..theory.rigid_motion import held_edges
from .operator import GhostExtension, GridOperator, compose

# A load whose radius is at least this many cells is sampled at the nodes themselves.
_RESOLVED_RADIUS = 6
# A smaller load is sampled at this many points along its radius.
_RADIAL_SAMPLES = 12
# A probe within this many cells of a constrained edge takes its curvatures from a wide fit.
_NEAR_EDGE = 3
# The radius of that fit, in cells.
_FIT_RADIUS = 9


def sample_rows(
    ghosts: GhostExtension, points: ArrayLike, dx: int = 0, dy: int = 0
) -> sparse.csr_array:
    """Return rows that give w at points in metres, differentiated `dx` times in x and `dy` in y.

    They interpolate bicubically, and read only the unknowns. The shape is (points, nodes).
    """
    lattice = ghosts.lattice
    within_cell, cells = np.modf(lattice.locate(np.reshape(np.asarray(points, float), (-1, 2))))
    x_weights = cubic_weights(within_cell[:, 0], dx) / lattice.spacing[0] ** dx
    y_weights = cubic_weights(within_cell[:, 1], dy) / lattice.spacing[1] ** dy
    offsets = np.arange(-1, 3)
    interpolation = lattice.stencil(
        cells.astype(int) @ (1, lattice.nx),
        (lattice.nx * offsets[:, None] + offsets).ravel(),
        (y_weights[:, :, None] * x_weights[:, None, :]).reshape(-1, 16),
    )
    return compose(interpolation, ghosts.extend)


def curvature_rows(operator: GridOperator, scene: PlateScene, dx: int, dy: int) -> sparse.csr_array:
    """Return rows that give one second derivative of w at each probe and pickup.

    Beside a constrained edge that cuts the cells, the ghosts are too rough to differentiate twice:
    a clamped disc's rim stress would be 23% low at any resolution. A wider fit is within 6%.
    """
    points = np.reshape([probe.at for probe in scene.motion_sensors], (-1, 2))
    interpolated = sample_rows(operator.ghosts, points, dx, dy)
    if operator.lattice.has_nodes_on_edges or not len(points):
        return interpolated
    constrained_edges = held_edges(scene)
    distance = _NEAR_EDGE * min(operator.lattice.spacing)
    rows = []
    for n, point in enumerate(points):
        if constrained_edges.dwithin(shapely.Point(point), distance):
            rows.append(_fit_derivative(operator, point, dx, dy))
        else:
            rows.append(interpolated[[n]])
    return sparse.csr_array(sparse.vstack(rows))


def _fit_derivative(
    operator: GridOperator, point: np.ndarray, dx: int, dy: int
) -> sparse.csr_array:
    """Return a row for a derivative of the cubic that best fits the unknowns round a point."""
    lattice = operator.lattice
    offsets = (lattice.indices(operator.unknowns) - lattice.locate(point)) / _FIT_RADIUS
    weights = 1 - (offsets**2).sum(axis=1)
    is_near = weights > 0
    weights = weights[is_near]
    x, y = offsets[is_near].T
    powers = [(i, j) for i in range(4) for j in range(4 - i)]
    design = np.column_stack([x**i * y**j * weights for i, j in powers])
    coefficient = np.linalg.pinv(design, rcond=1e-6)[powers.index((dx, dy))] * weights
    radii = _FIT_RADIUS * np.array(lattice.spacing)
    scale = factorial(dx) * factorial(dy) / np.prod(radii ** (dx, dy))
    row = sparse.csr_array(scale * coefficient[None])
    return sparse.csr_array(row @ lattice.select(operator.unknowns[is_near]))


def footprint_row(
    operator: GridOperator, region: Region, centre: Point, radius: float
) -> sparse.csr_array:
    """Return one row with each node's share of a unit force that is spread as a raised cosine.

    All the force lands on the plate, even at an edge. `centre` and `radius` are in metres.
    """
    lattice = operator.lattice
    if radius >= _RESOLVED_RADIUS * max(lattice.spacing):
        distances = np.hypot(*(lattice.positions(operator.unknowns) - centre).T)
        is_loaded = distances < radius
        nodes = operator.unknowns[is_loaded]
        shares = operator.areas[nodes] * np.cos(np.pi / 2 * distances[is_loaded] / radius) ** 2
        rows = lattice.select(nodes)
    else:
        steps = np.arange(-_RADIAL_SAMPLES, _RADIAL_SAMPLES + 1) / _RADIAL_SAMPLES
        offsets = np.stack(np.meshgrid(steps, steps), axis=2).reshape(-1, 2)
        distances = np.hypot(*offsets.T)  # in radii
        points = centre + radius * offsets
        is_loaded = (distances < 1) & (region.contains(points) | (distances == 0))
        shares = np.cos(np.pi / 2 * distances[is_loaded]) ** 2
        rows = sample_rows(operator.ghosts, points[is_loaded])
    return sparse.csr_array(sparse.csr_array(shares[None] / shares.sum()) @ rows)
