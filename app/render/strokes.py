"""The lines and dots that are drawn over a field."""

from collections.abc import Iterator

import numpy as np
import shapely

from ...solvers.results.field import FieldLayout
from .style import DOT, DOTS, FILLS, OUTLINE, edge_style


def strokes_of(
    layout: FieldLayout, hidden: frozenset[str]
) -> Iterator[tuple[np.ndarray, str, float]]:
    """Arrays of lines or of points, each with its colour and width, from back to front."""
    by_role: dict[str, list] = {}
    for mark in layout.marks:
        if mark.role not in hidden:
            by_role.setdefault(mark.role, []).append(mark.geometry)

    def marks(are_under: bool) -> Iterator[tuple[np.ndarray, str, float]]:
        for role in (role for role in by_role if (role in (*FILLS, "field line")) == are_under):
            parts, (colour, width) = shapely.get_parts(by_role[role]), edge_style(role)
            if role in FILLS:
                yield shapely.get_rings(parts), colour, OUTLINE
            else:
                is_point = shapely.get_type_id(parts) == 0
                yield parts[~is_point], colour, width
                yield parts[is_point], colour, DOTS.get(role, DOT)

    yield from marks(are_under=True)
    for condition in sorted(
        {edge.condition for edge in layout.edges}, key=lambda c: edge_style(c)[::-1]
    ):
        lines = [shapely.LineString(e.points) for e in layout.edges if e.condition == condition]
        yield np.array(lines), *edge_style(condition)
    yield from marks(are_under=False)
