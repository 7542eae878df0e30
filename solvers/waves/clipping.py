"""Clipping a tank's regions to the tank and to one another, in any unit of length."""

import shapely
from shapely.geometry.base import BaseGeometry

from ..core.progress import Progress
from .long_calls import call_on_shapes


def simplify_and_clip(
    outline: BaseGeometry, tolerance: float, bounds: BaseGeometry, progress: Progress
) -> BaseGeometry:
    """Return the part of a polygon within `bounds`, simplified to within `tolerance`."""

    def clip() -> BaseGeometry:
        # A buffer of zero mends any crossing that the simplification leaves.
        return polygons_only(outline.simplify(tolerance).buffer(0) & bounds)

    return call_on_shapes([outline], progress, clip)


def find_visible_parts(
    shapes: list[BaseGeometry], interior: BaseGeometry, progress: Progress
) -> list[BaseGeometry]:
    """Return the part of each shape that is within `interior` and under no later shape."""

    def subtract_covered(shape: BaseGeometry, later: list[BaseGeometry]) -> BaseGeometry:
        if later:
            shape = shape - shapely.union_all(later)
        return polygons_only(shape & interior)

    tree = shapely.STRtree(shapes)
    visible = []
    for n, shape in enumerate(progress.track(shapes)):
        later = [shapes[k] for k in tree.query(shape, predicate="intersects") if k > n]
        visible.append(call_on_shapes([shape, *later], progress, subtract_covered, shape, later))
    return visible


def polygons_only(geometry: BaseGeometry) -> BaseGeometry:
    """Drop the lines and points that an overlay leaves where shapes only touch."""
    parts = shapely.get_parts(shapely.get_parts(geometry))
    is_polygon = shapely.get_type_id(parts) == shapely.GeometryType.POLYGON
    return shapely.MultiPolygon(list(parts[is_polygon]))
