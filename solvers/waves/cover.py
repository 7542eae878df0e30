"""What is left in view of each region, once the later ones have covered it."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ..scene.waves.media import ABSORBING, RIGID, SOFT, Medium
from ..scene.waves.schema import Patch, Tank
from .lattice import Lattice

# Lengths here are in cells. Curves are followed to within this.
_FLATNESS = 2e-3
# Walls grow by this much, so that those which touch leave no crack between them.
SEAL = 3e-4
# Shapes are kept this far beyond the tank, for the cells that are cut by its sides.
OVERHANG = 1.5
# Media whose densities span more than this factor are parted into light and heavy ones.
_CONTRAST = 10


def _usual_density(medium: Medium, tank: Tank) -> float:
    first = medium.density or tank.density
    return (first * (medium.end_density or first)) ** 0.5


def is_denser(medium: Medium | None, tank: Tank, parting: float) -> bool:
    return medium is not None and _usual_density(medium, tank) > parting


def _parting(tank: Tank, patches: tuple[Patch, ...]) -> float:
    """A density in the widest gap between those of the media."""
    media = [tank.fluid, *(patch.fluid for patch in patches if patch.fluid)]
    levels = np.sort([_usual_density(medium, tank) for medium in media])
    if levels[-1] <= _CONTRAST * levels[0]:
        return np.inf
    n = int(np.argmax(levels[1:] / levels[:-1]))
    return float(np.sqrt(levels[n] * levels[n + 1]))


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

    `solid` is all the rigid and absorbing walls, and `soft` all the soft ones. If the media
    differ greatly in density, `heavy` is where those above the density `parting` lie.
    """

    patches: tuple[Patch, ...]
    visible: list[BaseGeometry]
    solid: BaseGeometry
    soft: BaseGeometry
    heavy: BaseGeometry
    parting: float

    @classmethod
    def of(cls, tank: Tank, patches: tuple[Patch, ...], lattice: Lattice) -> "Cover":
        box = shapely.box(0, 0, *lattice.cells)
        near = box.buffer(OVERHANG, join_style="mitre")
        shapes = [polygons(_flattened(patch, lattice) & near) for patch in patches]
        tree, visible = shapely.STRtree(shapes), []
        for n, shape in enumerate(shapes):
            later = [shapes[k] for k in tree.query(shape, predicate="intersects") if k > n]
            visible.append(polygons((shape - shapely.union_all(later) if later else shape) & box))
        shapes = [
            shape if not (shape & box).is_empty else shapely.MultiPolygon() for shape in shapes
        ]
        none, parting = shapely.MultiPolygon(), _parting(tank, patches)
        solid = _stacked(none, shapes, [patch.medium in (RIGID, ABSORBING) for patch in patches])
        soft = polygons(_stacked(none, shapes, [patch.medium == SOFT for patch in patches]) & box)
        heavy = _stacked(
            near if is_denser(tank.fluid, tank, parting) else none,
            shapes,
            [is_denser(patch.fluid, tank, parting) for patch in patches],
        )
        solid, heavy = (polygons(area.buffer(SEAL, join_style="mitre")) for area in (solid, heavy))
        shapely.prepare([solid, soft])
        return cls(patches, visible, solid, soft, heavy, parting)

    def is_wall(self, places: np.ndarray) -> np.ndarray:
        """Whether each place is inside a wall, and not merely on its face."""
        found = shapely.contains_xy(self.solid, places) | shapely.contains_xy(self.soft, places)
        if found.any():
            faces = self.solid.boundary | self.soft.boundary
            found[found] = ~shapely.dwithin(faces, shapely.points(places[found]), 10 * _FLATNESS)
        return found

    def topmost(self, place: np.ndarray) -> int:
        """The number of the region that is seen at a place, or nearest to it."""
        return int(np.nanargmin(shapely.distance(self.visible, shapely.Point(place))))


def _flattened(patch: Patch, lattice: Lattice) -> BaseGeometry:
    return lattice.in_cells(patch.loop.polygon).simplify(_FLATNESS).buffer(0)


def _stacked(area: BaseGeometry, shapes: list[BaseGeometry], adds: list[bool]) -> BaseGeometry:
    """An area after each shape in turn has been added to it or taken from it."""
    for is_added, run in groupby(zip(adds, shapes, strict=True), lambda pair: pair[0]):
        if is_added or not area.is_empty:
            joined = shapely.union_all([shape for _, shape in run])
            area = area | joined if is_added else area - joined
    return area
