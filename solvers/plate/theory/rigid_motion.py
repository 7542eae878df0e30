"""The ways in which a plate can move without bending."""

import numpy as np
import shapely
from scipy.linalg import null_space

from ...geometry.curves import Point
from ...scene.edges import CLAMPED, FREE, SUPPORTED
from ...scene.plate.schema import PlateScene


def held_edges(scene: PlateScene, *conditions: str) -> shapely.MultiLineString:
    """The edges with these conditions; by default, all but the free ones."""
    wanted = conditions or (SUPPORTED, CLAMPED)
    return shapely.MultiLineString(
        [edge.points for edge in scene.edges if edge.condition in wanted]
    )


def working_pins(scene: PlateScene) -> list[Point]:
    """Where the pins are, but for those on an edge that holds the point still already."""
    held = held_edges(scene)
    return [p.at for p in scene.pins if not held.dwithin(shapely.Point(p.at), scene.region.slack)]


def rigid_planes(scene: PlateScene) -> np.ndarray:
    """Rows (a, b, c) of the planes w = a + b x + c y that the edges and pins allow.

    There are three for a free plate, two on one pin, one on a hinge, and otherwise none. x and y
    are measured from the bottom left of the bounding box.
    """
    if any(edge.condition == CLAMPED for edge in scene.edges):
        return np.empty((0, 3))
    region, size = scene.region, scene.region.size.max()
    still = np.vstack(
        [np.reshape(working_pins(scene), (-1, 2))]
        + [edge.points for edge in scene.edges if edge.condition != FREE]
        + [edge.points for edge in scene.springs if edge.condition.stiffness]
    )
    conditions = np.column_stack([np.ones(len(still)), (still - region.lower) / size])
    for edge in (edge for edge in scene.springs if edge.condition.rotational_stiffness):
        normals = np.diff(edge.points, axis=0) @ [[0, 0, 1], [0, -1, 0]]
        conditions = np.vstack([conditions, normals / np.linalg.norm(normals, axis=1)[:, None]])
    if scene.plate.tension:  # which resists any tilt
        conditions = np.vstack([conditions, np.eye(3)[1:]])
    return null_space(conditions.T @ conditions, rcond=1e-10).T / (1, size, size)
