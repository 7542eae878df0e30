"""Reading the field between the nodes. A source is the transpose of a reading at its place."""

import numpy as np
import shapely
from scipy import sparse
from shapely.geometry.base import BaseGeometry

from ..scene.waves.media import SOFT
from .operator import Operator

_OFFSETS = np.arange(-1, 3)
# Beside a wall the fit's higher terms are held back by this much, where few nodes are in sight.
_RIDGE = np.diag([1e-12, 1e-5, 1e-5, 1e-3, 1e-3, 1e-3])


def _cubic(t: np.ndarray) -> np.ndarray:
    """Lagrange weights of the nodes at −1, 0, 1 and 2, along a new last axis."""
    a, b, c, d = (t - offset for offset in _OFFSETS)
    return np.stack([-b * c * d / 6, a * c * d / 2, -a * b * d / 2, a * b * c / 6], axis=-1)


def reading_rows(operator: Operator, points: np.ndarray) -> sparse.csr_array:
    """A row over the nodes for each point: cubic each way, and never across a wall.

    A point inside a wall has an empty row.
    """
    lattice = operator.lattice
    places = lattice.places(np.reshape(points, (-1, 2)))
    base = np.floor(places - 0.5).astype(int)
    cells, signs = [], []
    for axis, count in enumerate(lattice.cells):
        # A closed side is a mirror, and a soft one turns the image over.
        cell, sign = base[:, axis, None] + _OFFSETS, np.ones((len(base), 4))
        (low, high), (low_side, high_side) = lattice.layers(axis), lattice.sides[axis]
        for beyond, edge, side in (
            (cell < -low, 0, low_side),
            (cell >= count + high, count, high_side),
        ):
            cell[beyond], sign[beyond] = 2 * edge - 1 - cell[beyond], -1 if side == SOFT else 1
        cells.append(cell)
        signs.append(sign)
    i, j = np.tile(cells[0], 4), np.repeat(cells[1], 4, axis=1)
    sign = np.tile(signs[0], 4) * np.repeat(signs[1], 4, axis=1)
    nodes = (j + lattice.first[1]) * lattice.shape[1] + i + lattice.first[0]
    across, up = np.moveaxis(_cubic(places - 0.5 - base), 1, 0)
    weights = np.tile(across, 4) * np.repeat(up, 4, axis=1)
    if (near := ~operator.is_regular.ravel()[nodes].all(axis=1)).any():
        seen = _in_sight(operator, places[near], i[near], j[near])
        seen &= operator.moves.ravel()[nodes[near]]
        seen &= ~operator.cover.is_wall(places[near])[:, None]
        weights[near] = _fitted(places[near] - 0.5 - base[near], seen)
        weights[near] *= _nearness(operator.cover.soft, places[near], i[near], j[near])
    starts = 16 * np.arange(len(places) + 1)
    rows = sparse.csr_array(
        ((weights * sign).ravel(), nodes.ravel(), starts), (len(places), lattice.nodes)
    )
    rows.sum_duplicates()
    rows.eliminate_zeros()
    return rows


def _in_sight(operator: Operator, places: np.ndarray, i: np.ndarray, j: np.ndarray) -> np.ndarray:
    """Whether a straight line from each place reaches the fluid of each of its cells."""
    cover, cuts, (nx, ny) = operator.cover, operator.cuts, operator.lattice.cells
    # A cell of a layer is as the one that it carries on.
    i, j, places = i.clip(0, nx - 1), j.clip(0, ny - 1), places.clip(1e-3, (nx - 1e-3, ny - 1e-3))
    targets = np.stack([i, j], axis=2) + 0.5
    if len(cuts.anchored):
        found = np.searchsorted(cuts.anchored, j * nx + i).clip(max=len(cuts.anchored) - 1)
        is_cut = cuts.anchored[found] == j * nx + i
        targets[is_cut] = cuts.anchors[found[is_cut]]
    # Starting a little way along lets a point on a wall's face see out.
    way = targets - places[:, None]
    starts = places[:, None] + way * (0.03 / np.linalg.norm(way, axis=2, keepdims=True).clip(0.06))
    lines = shapely.linestrings(np.stack([starts, targets + 1e-9], axis=2))
    seen = ~(shapely.intersects(cover.solid, lines) | shapely.intersects(cover.soft, lines))
    # Between air and water the slope jumps, so a point keeps to its own side if it can.
    shapely.prepare(interface := cover.heavy.boundary)
    alike = np.asarray(seen & ~shapely.intersects(interface, lines))
    return np.where(alike.any(axis=1, keepdims=True), alike, seen)


def _nearness(soft: BaseGeometry, places: np.ndarray, i: np.ndarray, j: np.ndarray) -> np.ndarray:
    """Beside a soft wall it is p / φ that is smooth, where φ is the distance from the wall."""
    ratios = np.ones(i.shape)
    if (close := shapely.dwithin(soft, shapely.points(places), 2)).any():
        own = shapely.distance(soft, shapely.points(places[close]))
        nodes = shapely.distance(soft, shapely.points(i[close] + 0.5, j[close] + 0.5))
        ratios[close] = np.reshape(own, (-1, 1)) / nodes.clip(0.5)
    return ratios


def _fitted(within: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Weights from a quadratic that is fitted to the nodes in sight, favouring the nearest."""
    x = np.tile(_OFFSETS, 4) - within[:, :1]
    y = np.repeat(_OFFSETS, 4) - within[:, 1:]
    terms = np.stack([np.ones_like(x), x, y, x * x, x * y, y * y], axis=1)
    weighted = terms * (seen * np.exp(-(x**2 + y**2) / 1.5))[:, None]
    return np.linalg.solve(weighted @ terms.transpose(0, 2, 1) + _RIDGE, weighted)[:, 0]
