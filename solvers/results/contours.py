"""The nodal lines of a field: its contours at zero, found by marching squares."""

import numpy as np
import shapely

from .field import Snapshot

# The corners of every cell, as slices of the lattice: anticlockwise from the bottom left.
_CORNERS = (np.s_[:-1, :-1], np.s_[:-1, 1:], np.s_[1:, 1:], np.s_[1:, :-1])
# The corners at which each side of a cell starts and ends. A side runs in the same direction in
# both of its cells, so that their line segments meet exactly.
_SIDE_STARTS = [0, 1, 3, 0]
_SIDE_ENDS = [1, 2, 2, 3]


def nodal_lines(field: Snapshot) -> list[np.ndarray]:
    """Return the lines on which a field is zero, as polylines of points x + i y in metres.

    They are clipped to the region. Those that only run along its edges are left out.
    """
    cell_size = max(field.layout.spacing)
    region = field.layout.region.polygon
    interior = region.buffer(-cell_size / 2)
    merged = shapely.line_merge(shapely.MultiLineString([*_zero_segments(field)]))
    return [
        shapely.get_coordinates(line.simplify(cell_size / 100)) @ (1, 1j)
        for line in shapely.get_parts(merged.intersection(region))
        if line.intersection(interior).length > cell_size
    ]


def _zero_segments(field: Snapshot) -> np.ndarray:
    """Return the line segments on which the field is zero within each cell, shape (n, 2, 2).

    A cell with a corner that is exactly zero is skipped, as are those far outside the region.
    """
    nodes = field.x + 1j * field.y[:, None]
    values = np.stack([field.values[corner].ravel() for corner in _CORNERS], axis=1)
    points = np.stack([nodes[corner].ravel() for corner in _CORNERS], axis=1)
    changes_sign = (values[:, _SIDE_STARTS] > 0) != (values[:, _SIDE_ENDS] > 0)
    is_crossed = changes_sign & np.all(values, axis=1, keepdims=True)
    w0, w1 = values[:, _SIDE_STARTS][is_crossed], values[:, _SIDE_ENDS][is_crossed]
    z0, z1 = points[:, _SIDE_STARTS][is_crossed], points[:, _SIDE_ENDS][is_crossed]
    crossings = z0 + (z1 - z0) * w0 / (w0 - w1)
    return crossings.view(float).reshape(-1, 2, 2)
