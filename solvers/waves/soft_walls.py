"""Soft walls: the boundary condition p = 0, to second order (after Gibou et al. 2002).

Every node within half a cell of the wall is fixed at zero, so no two active nodes are joined across
the wall, however thin it is. The face between an active and a fixed node is weighted to put the
zero where the wall really is. All lengths are in cells.
"""

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ..core.progress import Progress
from .grid import FaceValues
from .long_calls import call_on_arrays, call_on_shapes, split_queries

# Nodes within this many cells of a wall are fixed: a half, and a little for the buffer's chords.
_FIXED_DISTANCE = 0.505
# A face's largest weight, which is that of a wall half a cell from the active node.
_MAX_WEIGHT = 2
# Cells below which a distance is raised, so as not to divide by zero.
_MIN_DISTANCE = 1e-9


def find_fixed_cells(walls: BaseGeometry, cells: tuple[int, int], progress: Progress) -> np.ndarray:
    """Return whether soft walls fix the pressure of each of the tank's cells, shape (ny, nx)."""
    is_fixed = np.zeros(cells[::-1], bool)
    if walls.is_empty:
        return is_fixed
    grown = call_on_shapes([walls], progress, walls.buffer, _FIXED_DISTANCE)
    for part in progress.track(shapely.get_parts(grown)):
        x0, y0, x1, y1 = np.clip(part.bounds, 0, (*cells, *cells)).round().astype(int)
        shapely.prepare(part)
        j, i = np.ogrid[y0:y1, x0:x1]
        window = is_fixed[y0:y1, x0:x1]
        window |= call_on_arrays(window.size, progress, shapely.contains_xy, part, i + 0.5, j + 0.5)
    return is_fixed


def weight_boundary_faces(
    conductance: FaceValues, is_fixed: np.ndarray, walls: BaseGeometry, progress: Progress
) -> None:
    """Scale the conductance of each face between an active and a fixed node, in place."""
    tree = shapely.STRtree(shapely.get_parts(walls))
    neighbours = (is_fixed[:, :-1], is_fixed[:, 1:]), (is_fixed[:-1], is_fixed[1:])
    for axis, part in progress.split((0, 1)):
        before, after = neighbours[axis]
        j, i = np.nonzero(before != after)
        step = np.eye(2, dtype=int)[axis]
        to_fixed = np.where(after[j, i], 1, -1)[:, None] * step
        midpoints = np.column_stack([i, j]) + 0.5 + step / 2
        weights = np.empty(len(midpoints))
        for batch in split_queries(len(midpoints), [walls], part):
            weights[batch] = _find_face_weights(tree, midpoints[batch], to_fixed[batch])
        conductance[axis][j + step[1], i + step[0]] *= weights


def _find_face_weights(
    walls: shapely.STRtree, midpoints: np.ndarray, to_fixed: np.ndarray
) -> np.ndarray:
    """Return the weights of faces, from their midpoints and the directions to their fixed nodes.

    Near the wall the pressure goes as the distance φ from it, so the fixed node stands for
    p φ_fixed / φ_active, and the weight is 1 − φ_fixed / φ_active.
    """
    # A quarter of a cell from the active node is certainly on that node's side of the wall.
    points = shapely.points(midpoints - to_fixed / 4)
    lines = shapely.shortest_line(points, walls.geometries[walls.nearest(points)])
    to_wall = np.diff(shapely.get_coordinates(lines).reshape(-1, 2, 2), axis=1)[:, 0]
    distance = np.hypot(*to_wall.T).clip(_MIN_DISTANCE)
    phi_drop = (to_wall * to_fixed).sum(axis=1) / distance
    phi_active = (distance + phi_drop / 4).clip(_MIN_DISTANCE)
    return (phi_drop / phi_active).clip(0, _MAX_WEIGHT)
