"""An outline with holes, and the stretches of its boundary."""

from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

import numpy as np
import shapely
from scipy import ndimage

from .curves import Point
from .loop import Corner, Loop

Condition = TypeVar("Condition")


@dataclass(frozen=True, eq=False)
class Edge(Generic[Condition]):
    """A stretch of boundary with one condition: a polyline with the region on its left."""

    points: np.ndarray
    condition: Condition

    @property
    def length(self) -> float:
        return float(np.hypot(*np.diff(self.points, axis=0).T).sum())


@dataclass(frozen=True)
class Region:
    """What lies inside `outline` and outside every hole."""

    outline: Loop
    holes: tuple[Loop, ...] = ()

    @cached_property
    def polygon(self) -> shapely.Polygon:
        polygon = shapely.Polygon(self.outline.points, [hole.points for hole in self.holes])
        shapely.prepare(polygon)
        return polygon

    @cached_property
    def _box(self) -> np.ndarray:
        return np.reshape(self.outline.polygon.bounds, (2, 2))

    @property
    def lower(self) -> np.ndarray:
        """The bottom left of the bounding box."""
        return self._box[0].copy()

    @property
    def size(self) -> np.ndarray:
        """The width and height of the bounding box."""
        return self._box[1] - self._box[0]

    @property
    def area(self) -> float:
        return self.polygon.area

    @property
    def corners(self) -> list[Corner]:
        """All real corners. A negative turn is re-entrant: the region wraps round it."""
        inner = [Corner(c.at, -c.turn) for hole in self.holes for c in hole.corners]
        return [*self.outline.corners, *inner]

    @property
    def is_box(self) -> bool:
        """Whether the region fills its bounding box."""
        return bool(not self.holes and self.area >= (1 - 1e-9) * self.size.prod())

    @cached_property
    def slack(self) -> float:
        """A point this near the boundary is on it, as nearly as people type."""
        return 1e-4 * float(self.size.max())

    def covers(self, point: Point) -> bool:
        return bool(shapely.dwithin(self.polygon, shapely.Point(point), self.slack))

    def contains(self, points: np.ndarray) -> np.ndarray:
        """Of shape (n, 2). Any thread may ask: a prepared polygon cannot be shared, so it has a
        copy."""
        shapely.prepare(own := copy(self.polygon))
        return shapely.contains_xy(own, points)

    def nearest(self, point: Point) -> Point:
        """The point of the region that is nearest to `point`."""
        x, y = shapely.shortest_line(self.polygon, shapely.Point(point)).coords[0]
        return x, y

    def inner_point(self, across: float, up: float) -> Point:
        """A point well inside, as near as can be to these fractions of the bounding box."""
        fractions = np.stack(np.meshgrid(*[np.linspace(-0.01, 1.01, 103)] * 2), axis=2)
        points = self.lower + self.size * fractions
        inside = shapely.contains_xy(self.polygon, points[..., 0], points[..., 1])
        if not inside.any():
            x, y = self.polygon.representative_point().coords[0]
            return x, y
        depth = np.asarray(ndimage.distance_transform_edt(inside, self.size[::-1]))
        deep = depth >= 0.3 * depth.max()
        x, y = points[deep][np.hypot(*(fractions[deep] - (across, up)).T).argmin()].tolist()
        return x, y


def self_crossing(loop: Loop) -> Point | None:
    """Where a loop crosses or touches itself, if it does."""
    if loop.sampling.is_simple or (ring := loop.polygon).is_valid:
        loop.sampling.is_simple = True
        return None
    x, y = shapely.is_valid_reason(ring).partition("[")[2].rstrip("]").split()
    return float(x), float(y)
