"""Hit testing: finds the shape, the edge or the point to snap to at a position in a scene."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from ...solvers import Scene
from .conditions import fraction_at, point_at
from .items import Item, Layer, scene_items


@dataclass(frozen=True, eq=False)
class EdgeHit:
    """A point that was picked on the boundary of a shape."""

    item: Item
    #: How far round the boundary the point lies, from 0 to 1.
    fraction: float
    #: The point, in metres.
    at: np.ndarray


class Picker:
    """Hit tests for one scene. Later shapes lie on top of earlier ones. Distances are in metres."""

    def __init__(self, scene: Scene, layers: tuple[Layer, ...]) -> None:
        self.scene = scene
        #: The items that are shapes, from back to front.
        self.shapes = list(scene_items(scene, layers, "shape"))
        #: The items that are markers at a point.
        self.points = list(scene_items(scene, layers, "point"))

    @cached_property
    def _boundary_tree(self) -> shapely.STRtree:
        """A spatial index of the shapes' boundaries, in the order of the shapes."""
        return shapely.STRtree(
            [item.table_in(self.scene).loop.polygon.exterior for item in self.shapes]
        )

    def edge_at(
        self, point: np.ndarray, radius: float, with_overlays: bool = True
    ) -> EdgeHit | None:
        """Return the nearest point within `radius` on a boundary that no later shape hides."""
        target = shapely.Point(point)
        candidates = self._boundary_tree.query(target, "dwithin", radius)
        distances = shapely.distance(self._boundary_tree.geometries[candidates], target)
        for index in candidates[np.lexsort((-candidates, distances))]:  # nearest, then topmost
            item = self.shapes[index]
            if item.layer.is_overlay and not with_overlays:
                continue
            loop = item.table_in(self.scene).loop
            fraction = fraction_at(loop, point)
            nearest = point_at(loop, fraction)
            top = self.shape_at(nearest)
            is_hidden = top and not top.layer.is_overlay and self.shapes.index(top) > index
            if not is_hidden:
                return EdgeHit(item, fraction, nearest)
        return None

    def shape_at(self, point: np.ndarray) -> Item | None:
        """Return the topmost shape that contains a point, or None if none does."""
        for index in sorted(self._boundary_tree.query(shapely.Point(point)), reverse=True):
            item = self.shapes[index]
            if shapely.contains_xy(item.table_in(self.scene).loop.polygon, *point):
                return item
        return None

    @cached_property
    def _snap_points(self) -> dict[Item, np.ndarray]:
        """The position of each marker, and the centre and corners of each shape: (n, 2) each."""
        points = {item: np.array([item.table_in(self.scene).at[:2]]) for item in self.points}
        for item in self.shapes:
            shape = item.table_in(self.scene)
            points[item] = np.array([shape.center, *(corner.at for corner in shape.loop.corners)])
        return points

    def snap_point(
        self, point: np.ndarray, radius: float, excluded: set[Item]
    ) -> np.ndarray | None:
        """Return the nearest corner, centre or marker within `radius`, of an item not excluded."""
        groups = [points for item, points in self._snap_points.items() if item not in excluded]
        candidates = np.vstack([np.empty((0, 2)), *groups])
        distances = np.hypot(*(candidates - point).T)
        return candidates[distances.argmin()] if distances.min(initial=np.inf) <= radius else None
