"""What is left in view of each region, once the later ones have covered it."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ..scene.media import ABSORBING, RIGID, SOFT
from ..scene.waves import Patch
from .lattice import Lattice

# Lengths here are in cells. Curves are followed to within this.
_FLATNESS = 2e-3
# Walls grow by this much, so that those which touch leave no crack between them.
SEAL = 3e-4
# Shapes are kept this far beyond the tank, for the cells that are cut by its sides.
OVERHANG = 1.5


def polygons(geometry: BaseGeometry) -> BaseGeometry:
    """Its areas alone, without the lines and points that are left where shapes only touch."""
    parts = shapely.get_parts(shapely.get_parts(geometry))
    return shapely.MultiPolygon(list(parts[shapely.get_type_id(parts) == 3]))


def rings(area: BaseGeometry) -> list[np.ndarray]:
    """Closed polylines with the area on their left."""
    found = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(area)))
    return [shapely.get_coordinates(ring) for ring in found]


@dataclass(frozen=True, eq=False)
class Cover:
    """Geometry in cells. `visible` has a part for each region, clipped by the tank.

    `solid` is all the rigid and absorbing walls, and `soft` all the soft ones.
    """

    patches: tuple[Patch, ...]
    visible: list[BaseGeometry]
    solid: BaseGeometry
    soft: BaseGeometry

    @classmethod
    def of(cls, patches: tuple[Patch, ...], lattice: Lattice) -> "Cover":
        tank = shapely.box(0, 0, *lattice.cells)
        near = tank.buffer(OVERHANG, join_style="mitre")
        shapes = [polygons(_flattened(patch, lattice) & near) for patch in patches]
        tree, visible = shapely.STRtree(shapes), []
        for n, shape in enumerate(shapes):
            later = [shapes[k] for k in tree.query(shape, predicate="intersects") if k > n]
            visible.append(polygons((shape - shapely.union_all(later) if later else shape) & tank))
        shapes = [
            shape if not (shape & tank).is_empty else shapely.MultiPolygon() for shape in shapes
        ]
        solid = _stacked(patches, shapes, (RIGID, ABSORBING))
        solid = polygons(solid.buffer(SEAL, join_style="mitre"))
        soft = polygons(_stacked(patches, shapes, (SOFT,)) & tank)
        shapely.prepare([solid, soft])
        return cls(patches, visible, solid, soft)

    def is_wall(self, places: np.ndarray) -> np.ndarray:
        """Whether each place is inside a wall, and not merely on its face."""
        found = shapely.contains_xy(self.solid, places) | shapely.contains_xy(self.soft, places)
        points = shapely.points(places[found])
        faces = (
            shapely.union_all([self.solid.boundary, self.soft.boundary]) if len(points) else None
        )
        found[found] = ~shapely.dwithin(faces, points, 10 * _FLATNESS)
        return found

    def topmost(self, place: np.ndarray) -> int:
        """The number of the region that is seen at a place, or nearest to it."""
        return int(np.nanargmin(shapely.distance(self.visible, shapely.Point(place))))


def _flattened(patch: Patch, lattice: Lattice) -> BaseGeometry:
    return lattice.in_cells(patch.loop.polygon).simplify(_FLATNESS).buffer(0)


def _stacked(
    patches: tuple[Patch, ...], shapes: list[BaseGeometry], media: tuple[str, ...]
) -> BaseGeometry:
    """Where the topmost region is of one of these media."""
    area: BaseGeometry = shapely.MultiPolygon()
    for adds, run in groupby(range(len(shapes)), lambda n: patches[n].medium in media):
        if adds or not area.is_empty:
            joined = shapely.union_all([shapes[n] for n in run])
            area = area | joined if adds else area - joined
    return area
