"""Any shape as a ring of sides whose vertices can be moved, added and deleted."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...solvers.geometry.curves import Arc, Bezier, Curve, Line, Point
from ...solvers.scene.shapes import Path, Polygon, Shape

SIDE_FORMS = ("line", "arc", "curve")


def tidy(point: ArrayLike) -> Point:
    """Rounded to the nanometre, so that arithmetic leaves no tail of digits in a file."""
    x, y = (np.round(np.asarray(point, float), 9) + 0.0).tolist()
    return x, y


@dataclass(frozen=True)
class Side:
    """From `start` to the start of the next. It came from side `origin` of the shape."""

    start: Point
    origin: int
    via: Point | None = None
    controls: tuple[Point, ...] = ()

    @property
    def form(self) -> str:
        return "arc" if self.via else "curve" if self.controls else "line"


@dataclass(frozen=True)
class Contour:
    """In the shape's own coordinates."""

    sides: tuple[Side, ...]

    @classmethod
    def of(cls, shape: Shape) -> "Contour":
        """Exact for lines, arcs and Béziers. Other curves become Béziers that follow closely."""
        if isinstance(shape, Polygon):
            count = len(shape.sides())
            return cls(tuple(Side(point, n) for n, point in enumerate(shape.points[:count])))
        if isinstance(shape, Path):
            starts = [shape.start, *(segment.to for segment in shape.segments)]
            sides = [Side(starts[n], n, s.via, s.controls) for n, s in enumerate(shape.segments)]
            return cls((*sides, Side(starts[-1], len(sides)))[: len(shape.sides())])
        pairs = zip(shape.loop.curves, shape.loop.sides, strict=True)
        return cls(tuple(side for curve, origin in pairs for side in _traced(curve, origin)))

    def keys(self, as_path: bool) -> dict[str, Any]:
        """The keys of a polygon, if it can be one and no path is asked for; or else of a path."""
        if not as_path and all(side.form == "line" for side in self.sides):
            return {"shape": "polygon", "points": [side.start for side in self.sides]}
        segments = [
            {"to": self.end(n)}
            | ({"via": side.via} if side.via else {})
            | ({"controls": side.controls} if side.controls else {})
            for n, side in enumerate(self.sides)
        ]
        return {"shape": "path", "start": self.sides[0].start, "segments": segments}

    def end(self, n: int) -> Point:
        return self.sides[(n + 1) % len(self.sides)].start

    def curve(self, n: int) -> Curve:
        side, end = self.sides[n], self.end(n)
        if side.controls:
            return Bezier((side.start, *side.controls, end))
        return (side.via and Arc.through(side.start, side.via, end)) or Line(side.start, end)

    def _with(self, n: int, **changes: Any) -> "Contour":
        n %= len(self.sides)
        return Contour((*self.sides[:n], replace(self.sides[n], **changes), *self.sides[n + 1 :]))

    def scaled(self, factors: np.ndarray, anchor: np.ndarray) -> "Contour":
        def moved(point: Point) -> Point:
            return tidy(anchor + (point - anchor) * factors)

        return Contour(
            tuple(
                Side(
                    moved(s.start), s.origin, s.via and moved(s.via), tuple(map(moved, s.controls))
                )
                for s in self.sides
            )
        )

    def with_vertex_at(self, n: int, point: Point) -> "Contour":
        """The control points on either side go with it."""
        shift, contour = np.subtract(point, self.sides[n].start), self._with(n, start=point)
        for side, which in ((n, 0), (n - 1, 1)):
            if len(controls := contour.sides[side].controls) == 2:
                contour = contour._with_control(side, which, tidy(controls[which] + shift))
        return contour

    def with_handle_at(self, n: int, which: int, point: Point, keeps_smooth: bool) -> "Contour":
        """Move an arc's `via`, or a control point. A smooth join may be kept smooth."""
        side = self.sides[n]
        if side.via:
            return self._with(n, via=point)
        contour = self._with_control(n, which, point)
        other = (n + (1 if which else -1)) % len(self.sides)
        if keeps_smooth and len(side.controls) == len(self.sides[other].controls) == 2:
            join = complex(*(self.end(n) if which else side.start))
            was, now = complex(*side.controls[which]) - join, complex(*point) - join
            opposite = complex(*self.sides[other].controls[1 - which]) - join
            if was and now and opposite and abs(np.angle(-opposite / was)) < 0.02:
                to = join - now * abs(opposite / now)
                return contour._with_control(other, 1 - which, tidy((to.real, to.imag)))
        return contour

    def _with_control(self, n: int, which: int, point: Point) -> "Contour":
        controls = self.sides[n].controls
        return self._with(n, controls=(*controls[:which], point, *controls[which + 1 :]))

    def nearest(self, point: ArrayLike) -> tuple[int, float]:
        """The side that is nearest to a point, and how far along it."""
        t = np.linspace(0, 1, 1 + max(4, min(400, 40_000 // len(self.sides))))
        away = [np.hypot(*(self.curve(n).points(t) - point).T) for n in range(len(self.sides))]
        n, step = np.unravel_index(np.argmin(away), np.shape(away))
        return int(n), float(np.clip(t[step], 0.02, 0.98))

    def split(self, n: int, t: float) -> "Contour":
        """With a new vertex n + 1, and the same curve."""
        side, curve = self.sides[n], self.curve(n)
        before, middle, after = map(tidy, curve.points(np.array([t / 2, t, (1 + t) / 2])))
        first, second = side, Side(middle, side.origin)
        if side.via:
            first, second = replace(first, via=before), replace(second, via=after)
        elif side.controls:
            rows = [np.array([side.start, *side.controls, self.end(n)])]
            while len(rows[-1]) > 2:  # de Casteljau
                rows.append((1 - t) * rows[-1][:-1] + t * rows[-1][1:])
            first = replace(first, controls=tuple(tidy(row[0]) for row in rows[1:]))
            second = replace(second, controls=tuple(tidy(row[-1]) for row in rows[:0:-1]))
        return Contour((*self.sides[:n], first, second, *self.sides[n + 1 :]))

    def without_vertex(self, n: int) -> "Contour":
        before, side = self.sides[n - 1], self.sides[n]
        if before.via and side.via:
            joined = self._with(n - 1, via=side.start)
        elif before.controls or side.controls:
            controls = (*before.controls, before.start)[0], (self.end(n), *side.controls)[-1]
            joined = self._with(n - 1, via=None, controls=controls)
        else:
            joined = self._with(n - 1, via=None)
        return Contour(joined.sides[:n] + joined.sides[n + 1 :])

    def with_form(self, n: int, form: str) -> "Contour":
        """A straight side that is bent bulges a little, so that there is something to drag."""
        side, curve = self.sides[n], self.curve(n)
        if form in ("line", side.form):
            return self if form == side.form else self._with(n, via=None, controls=())
        (dx, dy), (middle,) = np.subtract(self.end(n), side.start), curve.points(np.array([0.5]))
        if abs(dx * (middle[1] - side.start[1]) - dy * (middle[0] - side.start[0])) < 1e-6 * (
            dx**2 + dy**2
        ):
            middle = middle + 0.1 * np.array([dy, -dx])
        arc = self._with(n, via=tidy(middle), controls=())
        return (
            arc if form == "arc" else self._with(n, via=None, controls=_fitted(arc.curve(n), 0, 1))
        )


def _traced(curve: Curve, origin: int) -> list[Side]:
    if isinstance(curve, Line):
        return [Side(tidy(curve.start), origin)]
    count = (
        max(1, round(abs(curve.sweep) / (np.pi / 2))) if isinstance(curve, Arc) else curve.pieces
    )
    sides = []
    for a, b in pairwise(np.linspace(0, 1, count + 1).tolist()):
        start, middle = map(tidy, curve.points(np.array([a, (a + b) / 2])))
        is_round = isinstance(curve, Arc) and curve.radii[0] == curve.radii[1]
        sides.append(
            Side(start, origin, middle)
            if is_round
            else Side(start, origin, None, _fitted(curve, a, b))
        )
    return sides


def _fitted(curve: Curve, a: float, b: float) -> tuple[Point, Point]:
    """The controls of a cubic with a curve's directions at `a` and `b`, and near its middle."""
    step = 1e-6 * (b - a)
    start, after, middle, before, end = curve.points(
        np.array([a, a + step, (a + b) / 2, b - step, b])
    )
    leaving, arriving = (after - start) / 3e-6, (end - before) / 3e-6
    bulge, chord = 0.375 * (leaving - arriving), np.hypot(*(end - start))
    is_bent = np.hypot(*bulge) > 0.02 * chord
    stretch = bulge @ (middle - (start + end) / 2) / (bulge @ bulge) if is_bent else 1.0
    arms = [
        arm * min(np.clip(stretch, 0.5, 2), chord / max(np.hypot(*arm), 1e-300))
        for arm in (leaving, arriving)
    ]
    return tidy(start + arms[0]), tidy(end - arms[1])
