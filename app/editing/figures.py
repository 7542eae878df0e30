"""Moving, turning, resizing and redrawing shapes. Each function gives the keys that change."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...solvers.scene.schema import Table
from ...solvers.scene.shapes import SHAPES, Path, Polygon, Segment, Shape
from .conditions import per_side
from .contour import Contour, tidy
from .items import Changes


def is_freeform(shape: Shape) -> bool:
    return isinstance(shape, Polygon | Path)


def is_round(shape: Shape) -> bool:
    """Whether one radius is its whole size."""
    return "radius" in type(shape).model_fields


def _turned(points: ArrayLike, degrees: float) -> np.ndarray:
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.asarray(points) @ np.array([[cos, sin], [-sin, cos]])


def to_local(shape: Shape, points: ArrayLike) -> np.ndarray:
    """Scene coordinates as the shape's own."""
    return _turned(np.subtract(points, shape.center), -shape.rotation)


def local_box(shape: Any) -> np.ndarray:
    """The lowest and the highest corner, in the shape's own coordinates."""
    if hasattr(shape, "width"):
        return np.outer([-0.5, 0.5], [shape.width, shape.height])
    points = to_local(shape, shape.loop.points)
    if is_round(shape):
        return np.outer([-1, 1], [np.hypot(*points.T).max()] * 2)
    return np.array([points.min(axis=0), points.max(axis=0)])


def middle(shape: Shape) -> np.ndarray:
    return shape.loop.place(local_box(shape).mean(axis=0))


def carried(table: Any, shift: ArrayLike, degrees: float = 0, pivot: ArrayLike = (0, 0)) -> Changes:
    """A shape or a point, turned about `pivot` and then moved."""

    def placed(point: ArrayLike) -> tuple[float, float]:
        return tidy(_turned(np.subtract(point, pivot), degrees) + np.add(pivot, shift))

    turn = {}
    if degrees and hasattr(table, "rotation"):
        turn = {"rotation": round(180 - (180 - table.rotation - degrees) % 360, 9)}
    if not isinstance(table, Shape):
        return turn | {"at": (*placed(table.at[:2]), *table.at[2:])}
    center = placed(table.center)
    return turn | ({"center": center} if center != table.center else {})


def line_keys(start: np.ndarray, end: np.ndarray) -> Changes:
    """Of a marker that stands for the line between two points."""
    reach = complex(*(end - start))
    turn = round(float(np.angle(reach, deg=True)), 9)
    return {"at": tidy((start + end) / 2), "length": round(abs(reach), 9), "rotation": turn}


def scaled(shape: Any, factors: ArrayLike, anchor: ArrayLike) -> Changes:
    """Stretched along its own axes, about a point in its own coordinates."""
    factors, anchor = np.asarray(factors, float), np.asarray(anchor, float)
    if is_freeform(shape):
        return redrawn(shape, Contour.of(shape).scaled(factors, anchor))
    center = tidy(shape.loop.place(anchor * (1 - factors)))
    keys: Changes = {"center": center} if center != shape.center else {}
    if is_round(shape):
        return keys | {"radius": round(shape.radius * float(factors[0]), 9)}
    width, height = tidy(factors * (shape.width, shape.height))
    if getattr(shape, "corner_radius", 0) > min(width, height) / 2:
        keys["corner_radius"] = min(width, height) / 2
    return keys | {"width": width, "height": height}


def _replaced(shape: Shape, keys: Changes, origins: list[int]) -> Changes:
    """The whole table with another geometry, whose sides take after the sides `origins`."""
    geometry = SHAPES[shape.shape].model_fields.keys() - Shape.model_fields.keys()
    kept = {key: value for key, value in shape.given().items() if key not in geometry}
    return {"": kept | per_side(shape, origins) | keys}


def redrawn(shape: Shape, contour: Contour) -> Changes:
    origins = [side.origin for side in contour.sides]
    return _replaced(shape, contour.keys(as_path=isinstance(shape, Path)), origins)


def converted(shape: Shape, name: str) -> Changes:
    """Another sort of shape, in the same place and of the same size."""
    contour = Contour.of(shape)
    if name == "path":
        return _replaced(shape, contour.keys(as_path=True), [s.origin for s in contour.sides])
    if name == "polygon":
        for n in reversed(range(len(contour.sides))):  # a curved side becomes four chords
            if contour.sides[n].form != "line":
                contour = contour.split(n, 0.5).split(n + 1, 0.5).split(n, 0.5)
        keys = {"shape": name, "points": [side.start for side in contour.sides]}
        return _replaced(shape, keys, [side.origin for side in contour.sides])
    width, height = tidy(np.diff(local_box(shape), axis=0)[0])
    box, radius = {"width": width, "height": height}, min(width, height) / 2
    keys = {
        "circle": {"radius": radius},
        "star": {"radius": radius / 1.25, "depth": 0.25, "lobes": 5},
        "superellipse": box | {"power": 4},
    }.get(name, box)
    center = tidy(middle(shape))
    return _replaced(
        shape,
        {"shape": name} | keys | ({"center": center} if any(center) or any(shape.center) else {}),
        [],
    )


def rough_outline(table: Any) -> np.ndarray | None:
    """Points round the shape that a table would be, even one that crosses itself."""
    try:
        keys = table.given() if isinstance(table, Table) else dict(table)
        if "segments" in keys:
            keys["segments"] = [Segment.model_validate(each) for each in keys["segments"]]
        return SHAPES[keys["shape"]].model_construct(**keys).loop.points
    except (ValueError, TypeError, KeyError, AttributeError):
        return None
