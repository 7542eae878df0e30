"""What lies at a point of a scene."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from ...solvers import Scene
from .conditions import place_of, points_along
from .items import Item, Layer, items


@dataclass(frozen=True, eq=False)
class EdgeHit:
    """`place` is how far round the item's boundary the point `at` lies, from 0 to 1."""

    item: Item
    place: float
    at: np.ndarray


class Picker:
    def __init__(self, scene: Scene, layers: tuple[Layer, ...]) -> None:
        self.scene, self.shapes = scene, list(items(scene, layers, "shape"))
        self.points = list(items(scene, layers, "point"))

    @cached_property
    def _rings(self) -> shapely.STRtree:
        return shapely.STRtree([i.of(self.scene).loop.polygon.exterior for i in self.shapes])

    def edge(self, point: np.ndarray, reach: float, with_overlays: bool = True) -> EdgeHit | None:
        """The nearest boundary within `reach` that no later shape covers."""
        found = self._rings.query(shapely.Point(point), "dwithin", reach)
        away = shapely.distance(self._rings.geometries[found], shapely.Point(point))
        for n in found[np.lexsort((-found, away))]:
            if self.shapes[n].layer.is_overlay and not with_overlays:
                continue
            loop = self.shapes[n].of(self.scene).loop
            place = place_of(loop, point)
            at = points_along(loop, place, place)[0]
            if (
                (top := self.shape(at)) is None
                or top.layer.is_overlay
                or self.shapes.index(top) <= n
            ):
                return EdgeHit(self.shapes[n], place, at)
        return None

    def shape(self, point: np.ndarray) -> Item | None:
        """The last of the shapes that hold a point."""
        for n in sorted(self._rings.query(shapely.Point(point)), reverse=True):
            if shapely.contains_xy(self.shapes[n].of(self.scene).loop.polygon, *point):
                return self.shapes[n]
        return None

    @cached_property
    def _features(self) -> dict[Item, np.ndarray]:
        found = {item: np.array([item.of(self.scene).at[:2]]) for item in self.points}
        for item in self.shapes:
            shape = item.of(self.scene)
            found[item] = np.array([shape.center, *(corner.at for corner in shape.loop.corners)])
        return found

    def feature(self, point: np.ndarray, reach: float, without: set[Item]) -> np.ndarray | None:
        """The nearest corner, centre or marker within `reach`, but for those of some items."""
        others = [points for item, points in self._features.items() if item not in without]
        points = np.vstack([np.empty((0, 2)), *others])
        away = np.hypot(*(points - point).T)
        return points[away.argmin()] if away.min(initial=np.inf) <= reach else None
