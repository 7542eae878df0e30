"""The shapes that serve as outlines and holes."""

from dataclasses import dataclass
from functools import cache, cached_property
from math import dist, pi
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, create_model, model_validator

from ..core.errors import SceneError
from ..core.units import ANGLE, LENGTH, NUMBER, show_point
from ..geometry.curves import Arc, Bezier, Curve, LameQuarter, Line, Point, Rosette
from ..geometry.loop import Loop
from ..geometry.region import self_crossing
from .schema import Choice, Measure, Position, Reader, Size, Table, folded_table

MAX_SIDES = 100_000


class Shape(Table):
    """A closed curve, drawn about the origin, then turned and moved."""

    side_names: ClassVar[tuple[str, ...]] = ()

    shape: str = Field(description="One of the shapes below, whose keys go in the same table")
    center: Position = Field((0.0, 0.0), description="Where the shape's own origin lies")
    rotation: Annotated[float, Measure(ANGLE, -3600, 3600, usual=(-180, 180))] = Field(
        0.0, description="Anticlockwise, about `center`"
    )

    def sides(self) -> list[list[Curve]]:
        """The curves of each side, in order. A side of no length has none."""
        raise NotImplementedError

    @cached_property
    def loop(self) -> Loop:
        numbered = [(curve, n) for n, side in enumerate(self.sides()) for curve in side]
        if not numbered:
            raise SceneError("has no size. Move its points apart.")
        curves, sides = zip(*numbered, strict=True)
        return Loop(curves, sides, self.center, self.rotation)

    @model_validator(mode="after")
    def _encloses_an_area(self) -> Self:
        if len(self.loop.points) < 4:
            raise SceneError("encloses no area. Give at least three different points.")
        if at := self_crossing(self.loop):
            raise SceneError(
                f"crosses or touches itself at {show_point(at)}. "
                "Move its points apart, or put them in order round the shape."
            )
        return self


def _line(start: Point, end: Point) -> list[Curve]:
    return [] if dist(start, end) < 1e-12 else [Line(start, end)]


class Rectangle(Shape):
    """Its sides are bottom, right, top and left; each takes half of a rounded corner."""

    side_names = ("bottom", "right", "top", "left")

    width: Size = Field(description="Along x")
    height: Size = Field(description="Along y")
    corner_radius: Annotated[float, Measure(LENGTH, 0, 1e4, usual=(0, 0.1))] = Field(
        0.0, description="Rounds all four corners"
    )

    def sides(self) -> list[list[Curve]]:
        r, most = self.corner_radius, min(self.width, self.height) / 2
        if r > most * (1 + 1e-12):
            raise SceneError(
                f"{LENGTH.show(r)} does not fit. Use at most {LENGTH.show(most)}.", "corner_radius"
            )
        x, y = self.width / 2 - r, self.height / 2 - r
        centers = [(-x, -y), (x, -y), (x, y), (-x, y), (-x, -y)]
        sides: list[list[Curve]] = []
        for n, (dx, dy) in enumerate([(0, -r), (r, 0), (0, r), (-r, 0)]):
            a, b, normal = centers[n], centers[n + 1], (n - 1) * pi / 2
            side = _line((a[0] + dx, a[1] + dy), (b[0] + dx, b[1] + dy))
            if r:
                side = [
                    Arc(a, (r, r), normal - pi / 4, pi / 4),
                    *side,
                    Arc(b, (r, r), normal, pi / 4),
                ]
            sides.append(side)
        return sides


class Circle(Shape):
    """One side, anticlockwise from +x."""

    radius: Size = Field(description="Half the diameter")

    def sides(self) -> list[list[Curve]]:
        return [[Arc((0, 0), (self.radius, self.radius))]]


class Ellipse(Shape):
    """One side, anticlockwise from +x."""

    width: Size = Field(description="The full axis along x")
    height: Size = Field(description="The full axis along y")

    def sides(self) -> list[list[Curve]]:
        return [[Arc((0, 0), (self.width / 2, self.height / 2))]]


class Star(Shape):
    """r = radius (1 + depth cos(lobes θ)). One side, anticlockwise from +x."""

    radius: Size = Field(description="The mean radius")
    depth: Annotated[float, Measure(NUMBER, -0.99, 0.99, usual=(-0.9, 0.9))] = Field(
        description="Of the lobes"
    )
    lobes: Annotated[int, Measure(NUMBER, 1, 200, whole=True, usual=(1, 24))] = Field(
        description="How many"
    )

    def sides(self) -> list[list[Curve]]:
        return [[Rosette(self.radius, self.depth, self.lobes)]]


class Superellipse(Shape):
    """|2x / width|^power + |2y / height|^power = 1. One side, anticlockwise from +x."""

    width: Size = Field(description="The full axis along x")
    height: Size = Field(description="The full axis along y")
    power: Annotated[float, Measure(NUMBER, 0.5, 100, usual=(1, 20))] = Field(
        description="1 is a diamond, 2 an ellipse; more is squarer"
    )

    def sides(self) -> list[list[Curve]]:
        return [[LameQuarter((self.width / 2, self.height / 2), self.power, n) for n in range(4)]]


class Polygon(Shape):
    """Side i runs from point i to the next."""

    points: tuple[Position, ...] = Field(
        min_length=3, max_length=MAX_SIDES, description="The corners, in either direction"
    )

    def sides(self) -> list[list[Curve]]:
        ends = (*self.points[1:], self.points[0])
        sides = [_line(a, b) for a, b in zip(self.points, ends, strict=True)]
        return sides if sides[-1] else sides[:-1]


class Segment(Table):
    """A line; with `via`, a circular arc; with `controls`, a Bézier curve."""

    to: Position = Field(description="Where the segment ends")
    via: Position | None = Field(None, description="A point on the arc")
    controls: tuple[Position, ...] = Field(
        (), max_length=2, description="One control point (quadratic) or two (cubic)"
    )

    def curves(self, start: Point, field: str) -> list[Curve]:
        if self.via is None:
            bent = self.controls and len({start, *self.controls, self.to}) > 1
            return [Bezier((start, *self.controls, self.to))] if bent else _line(start, self.to)
        if self.controls:
            raise SceneError("has both via (an arc) and controls (a Bézier). Keep one.", field)
        if arc := Arc.through(start, self.via, self.to):
            return [arc]
        raise SceneError(
            f"{show_point(self.via)} is in line with the arc's ends. "
            "Move it aside, or leave it out for a straight line.",
            f"{field}.via",
        )


class Path(Shape):
    """Each segment is a side. If the last does not end at `start`, a line closes the path."""

    start: Position = Field(description="Where the first segment begins")
    segments: tuple[Segment, ...] = Field(
        min_length=1, max_length=MAX_SIDES, description="Lines, arcs and Béziers, in order"
    )

    def sides(self) -> list[list[Curve]]:
        starts = [self.start, *(segment.to for segment in self.segments)]
        sides = [s.curves(starts[n], f"segments[{n}]") for n, s in enumerate(self.segments)]
        closing = _line(starts[-1], self.start)
        return [*sides, closing] if closing else sides


SHAPES: dict[str, type[Shape]] = {
    kind.__name__.lower(): kind
    for kind in (Rectangle, Circle, Ellipse, Polygon, Star, Superellipse, Path)
}


@dataclass(frozen=True)
class AnyShape(Reader):
    """A table that holds the keys of the shape it names, and those of `role` beside them."""

    role: type[Shape]

    def read(self, value: Any) -> Shape:
        if isinstance(value, self.role):
            return value
        table = folded_table(value)
        if "shape" not in table:
            raise SceneError(f"is missing. Use one of: {', '.join(SHAPES)}.", "shape")
        try:
            table["shape"] = Choice(tuple(SHAPES)).read(table["shape"])
        except ValueError as error:
            raise SceneError(str(error), "shape") from None
        return _combined(SHAPES[table["shape"]], self.role).model_validate(table)

    def describe(self) -> str:
        return "a shape"


@cache
def _combined(shape: type[Shape], role: type[Shape]) -> type[Shape]:
    return create_model(shape.__name__, __base__=(role, shape))
