"""Closed figures as the shapes of a scene, and shapes as pieces."""

from functools import cached_property
from typing import Any

import numpy as np
import shapely

from ..geometry.curves import Arc, Bezier, Curve, flatten
from ..geometry.loop import Loop
from .segments import ARC, CUBIC, LINE, Drawing, Pieces, Style, elliptical


def _point(z: complex) -> list[float]:
    return [round(z.real, 10) + 0.0, round(z.imag, 10) + 0.0]


class Figure:
    """One closed figure of a drawing, in metres."""

    def __init__(self, pieces: Pieces, style: Style) -> None:
        self.pieces, self.style = pieces, style
        points = pieces.points
        self.polygon = shapely.Polygon(points if len(points) > 3 else None)
        self.room = self.polygon.convex_hull.area
        self.is_simple = bool(self.polygon.is_valid)

    @cached_property
    def size(self) -> np.ndarray:
        return self.pieces.size

    def _circle(self) -> dict[str, Any] | None:
        pieces = self.pieces
        if (pieces.kinds != ARC).any():
            return None
        a, b = pieces.z[:, 0], pieces.z[:, 3]
        centres = (a + b) / 2 + 0.5j * (b - a) / np.tan(pieces.sweeps / 2)
        radius = float(abs(a - centres).mean())
        if abs(centres - centres.mean()).max() > 1e-5 * radius:
            return None
        return {
            "shape": "circle",
            "radius": round(radius, 10),
            "center": _point(complex(centres.mean())),
        }

    def contains(self, x: float, y: float) -> bool:
        return bool(shapely.contains_xy(self.polygon, x, y))

    def shape(self, may_have_centre: bool = True) -> dict[str, Any]:
        """Its table in a scene."""
        kinds, z = self.pieces.kinds.tolist(), self.pieces.z.tolist()
        if not any(kinds):
            return {"shape": "polygon", "points": [_point(row[0]) for row in z]}
        segments: list[dict[str, Any]] = [{"to": _point(row[0])} for row in (*z[1:], z[0])]
        for segment, kind, (_, b, c, _) in zip(segments, kinds, z, strict=True):
            if kind != LINE:
                segment |= (
                    {"via": _point(b)} if kind == ARC else {"controls": [_point(b), _point(c)]}
                )
        return (may_have_centre and self._circle()) or {
            "shape": "path",
            "start": _point(z[0][0]),
            "segments": segments,
        }


def _rows(curve: Curve, tolerance: float) -> list[tuple]:
    if isinstance(curve, Arc):
        return elliptical(
            complex(*curve.center), curve.radii[0], 1j * curve.radii[1], curve.start, curve.sweep
        )
    if isinstance(curve, Bezier):
        a, *inner, b = (complex(*point) for point in curve.controls)
        return [
            (CUBIC, a, *(inner if inner[1:] else [(end + 2 * inner[0]) / 3 for end in (a, b)]), b)
        ]
    return polyline(flatten(curve, tolerance) @ (1, 1j))


def polyline(z: np.ndarray) -> list[tuple]:
    return [(LINE, a, a, b, b) for a, b in zip(z[:-1].tolist(), z[1:].tolist(), strict=True)]


def pieces_of(loop: Loop) -> Pieces:
    drawing, tolerance = Drawing(), 1e-5 * np.ptp(loop.points, axis=0).max()
    drawing.add(
        [row for each in loop.curves for row in _rows(each, tolerance)], Style("", ""), True
    )
    pieces = drawing.pieces
    return pieces.at(pieces.z * np.exp(1j * np.radians(loop.rotation)) + complex(*loop.center))
