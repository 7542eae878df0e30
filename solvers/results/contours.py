"""The lines where a field is zero, by marching squares."""

import numpy as np
import shapely

from .field import Snapshot


def nodal_lines(field: Snapshot) -> list[np.ndarray]:
    """Polylines of complex points, clipped to the region, less those that run along its edges."""
    w, z = field.values, field.x + 1j * field.y[:, None]
    corners = (np.s_[:-1, :-1], np.s_[:-1, 1:], np.s_[1:, 1:], np.s_[1:, :-1])
    values, places = (np.stack([each[at].ravel() for at in corners], axis=1) for each in (w, z))
    # A side is taken the same way from both its cells, so that their lines meet exactly.
    a, b = [0, 1, 3, 0], [1, 2, 2, 3]
    is_crossed = ((values[:, a] > 0) != (values[:, b] > 0)) & np.all(values, axis=1, keepdims=True)
    first, second = values[:, a][is_crossed], values[:, b][is_crossed]
    start, end = places[:, a][is_crossed], places[:, b][is_crossed]
    points = (start + (end - start) * first / (first - second)).view(float).reshape(-1, 2, 2)
    cell, region = max(field.layout.spacing), field.layout.region.polygon
    inner = region.buffer(-cell / 2)
    lines = shapely.get_parts(
        shapely.line_merge(shapely.MultiLineString([*points])).intersection(region)
    )
    kept = (line for line in lines if line.intersection(inner).length > cell)
    return [shapely.get_coordinates(line.simplify(cell / 100)) @ (1, 1j) for line in kept]
