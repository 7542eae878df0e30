"""The exact part of each grid cell that lies inside a boundary, as a font rasteriser finds it."""

from collections.abc import Iterable

import numpy as np


def split_at_grid_lines(points: np.ndarray) -> np.ndarray:
    """A polyline with a point added wherever x or y is a whole number."""
    marks = [np.arange(len(points), dtype=float)]
    for values in points.T:
        start, end = values[:-1], values[1:]
        first = np.floor(np.minimum(start, end)) + 1
        counts = np.maximum(np.ceil(np.maximum(start, end)) - first, 0).astype(int)
        segment = np.repeat(np.arange(len(counts)), counts)
        line = first[segment] + np.arange(len(segment)) - (np.cumsum(counts) - counts)[segment]
        marks.append(segment + (line - start[segment]) / (end - start)[segment])
    t = np.sort(np.concatenate(marks))
    return np.column_stack([np.interp(t, marks[0], values) for values in points.T])


def coverage(boundary: Iterable[np.ndarray], shape: tuple[int, int]) -> np.ndarray:
    """The part of each cell [i, i + 1] x [j, j + 1] that is inside, as an array [j, i].

    The polylines of `boundary` together close, and have the inside on their left. By Green's
    theorem a piece that falls by Δy covers that much of every cell to its right.
    """
    change = np.zeros((shape[0], shape[1] + 1))
    for polyline in boundary:
        points = split_at_grid_lines(polyline)
        x, y = (points[:-1] + points[1:]).T / 2
        i, j, fall = x.astype(int), y.astype(int), -np.diff(points[:, 1])
        np.add.at(change, (j, i), fall * (i + 1 - x))
        np.add.at(change, (j, i + 1), fall * (x - i))
    return np.cumsum(change[:, :-1], axis=1).round(9).clip(0, 1)
