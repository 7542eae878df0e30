"""Walls that hold the pressure at zero, to second order (after Gibou et al. 2002).

Every node within half a cell of the wall is held still, so no link can cross the wall, however
thin it is. A link to a still node is weighted to put the zero where the wall really is.
"""

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

_REACH = 0.505


def held_still(soft: BaseGeometry, cells: tuple[int, int]) -> np.ndarray:
    """For each of the tank's cells."""
    still = np.zeros(cells[::-1], bool)
    for part in shapely.get_parts(soft.buffer(_REACH)) if not soft.is_empty else ():
        x0, y0, x1, y1 = np.clip(part.bounds, 0, cells * 2).round().astype(int)
        shapely.prepare(part)
        j, i = np.ogrid[y0:y1, x0:x1]
        still[y0:y1, x0:x1] |= shapely.contains_xy(part, i + 0.5, j + 0.5)
    return still


def reweigh(faces: tuple[np.ndarray, np.ndarray], still: np.ndarray, soft: BaseGeometry) -> None:
    """Change the links between moving and still nodes, in place.

    Near the wall the pressure goes as the distance φ from it, so the still node stands for
    p φ_still / φ_moving, and the link's weight is 1 − φ_still / φ_moving.
    """
    tree = shapely.STRtree(shapely.get_parts(soft))
    for axis, (low, high) in enumerate(((still[:, :-1], still[:, 1:]), (still[:-1], still[1:]))):
        j, i = np.nonzero(low != high)
        along = np.eye(2, dtype=int)[axis]
        way = np.where(high[j, i], 1, -1)[:, None] * along
        # A quarter of the way along the link is surely on the moving node's side.
        near = np.column_stack([i, j]) + 0.5 + along / 2 - way / 4
        points = shapely.points(near)
        lines = shapely.shortest_line(points, tree.geometries[tree.nearest(points)])
        to_wall = np.diff(shapely.get_coordinates(lines).reshape(-1, 2, 2), axis=1)[:, 0]
        distance = np.hypot(*to_wall.T).clip(1e-9)
        closing = (to_wall * way).sum(axis=1) / distance
        weight = closing / (distance + closing / 4).clip(1e-9)
        faces[axis][j + along[1], i + along[0]] *= weight.clip(0, 2)
