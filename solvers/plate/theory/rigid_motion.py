"""The ways in which a plate can move without bending."""

import numpy as np
import shapely
from scipy.linalg import null_space

from ...geometry.curves import Point
from ...scene.edges import CLAMPED, FREE, SUPPORTED
from ...scene.plate.schema import PlateScene


def held_edges(scene: PlateScene, *conditions: str) -> shapely.MultiLineString:
    """Return the edges that have these conditions; by default, all but the free ones."""
    wanted = conditions or (SUPPORTED, CLAMPED)
    return shapely.MultiLineString(
        [edge.points for edge in scene.edges if edge.condition in wanted]
    )


def effective_pins(scene: PlateScene) -> list[Point]:
    """Return where the pins are, without those on an edge that holds the point still already."""
    held = held_edges(scene)
    return [p.at for p in scene.pins if not held.dwithin(shapely.Point(p.at), scene.region.slack)]


def rigid_planes(scene: PlateScene) -> np.ndarray:
    """Return a row (a, b, c) for each plane w = a + b x + c y that the edges and pins allow.

    There are three for a free plate, two on one pin, one on a hinge, and otherwise none. x and y
    are measured from the bottom left of the bounding box.
    """
    if any(edge.condition == CLAMPED for edge in scene.edges):
        return np.empty((0, 3))
    region = scene.region
    size = region.size.max()
    held_points = np.vstack(
        [np.reshape(effective_pins(scene), (-1, 2))]
        + [edge.points for edge in scene.edges if edge.condition != FREE]
        + [edge.points for edge in scene.springs if edge.condition.stiffness]
    )
    constraints = [
        np.column_stack([np.ones(len(held_points)), (held_points - region.lower) / size])
    ]
    for edge in scene.springs:
        if edge.condition.rotational_stiffness:
            normals = np.diff(edge.points, axis=0) @ [[0, 0, 1], [0, -1, 0]]
            constraints.append(normals / np.linalg.norm(normals, axis=1)[:, None])
    if scene.plate.tension:  # which resists any tilt
        constraints.append(np.eye(3)[1:])
    matrix = np.vstack(constraints)
    return null_space(matrix.T @ matrix, rcond=1e-10).T / (1, size, size)
