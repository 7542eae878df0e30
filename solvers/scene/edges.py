"""Conditions along an outline or a hole, and those that a plate can have."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

import numpy as np
import shapely
from pydantic import Field, TypeAdapter, model_validator

from ..core.errors import SceneError
from ..core.units import HINGE, SPRING, show_point
from ..geometry.region import Edge
from .schema import Choice, Fraction, Measure, Reader, Table, as_list, fold, folded_table
from .shapes import Shape

FREE, SUPPORTED, CLAMPED = CONDITIONS = ("free", "supported", "clamped")
_CONDITION = Choice(
    CONDITIONS, aliases=(("simply_supported", SUPPORTED), ("hinged", SUPPORTED), ("fixed", CLAMPED))
)
SPRINGY = "springy"


class Spring(Table):
    """A springy edge. Both stiffnesses are for each metre of it."""

    stiffness: Annotated[float, Measure(SPRING, 0, 1e18, usual=(1e3, 1e9))] | None = Field(
        None, description="Against moving; by default it cannot move"
    )
    rotational_stiffness: Annotated[float, Measure(HINGE, 0, 1e15, usual=(1, 1e5))] = Field(
        0.0, description="Against turning about the edge"
    )

    def __str__(self) -> str:
        return SPRINGY

    @property
    def base(self) -> str:
        """The condition that the springs are added to."""
        return SUPPORTED if self.stiffness is None else FREE


class NameOrSpring(Reader):
    def read(self, value: Any) -> str | Spring:
        if isinstance(value, dict | Spring):
            return Spring.model_validate(value)
        if isinstance(value, str) and fold(value) in (SPRINGY, "spring", "elastic"):
            raise ValueError("needs its stiffness. Write it like { rotational_stiffness = 50 }.")
        return _CONDITION.read(value)

    def describe(self) -> str:
        return f"{_CONDITION.describe()}, or a spring's table"


Condition = Annotated[str | Spring, NameOrSpring()]


class BySide(Table):
    """A table with a key for each side of a rectangle, named before its rotation."""


class Sides(BySide):
    """A condition for each side of a rectangle."""

    left: Condition = FREE
    right: Condition = FREE
    bottom: Condition = FREE
    top: Condition = FREE


class PerSide(Reader):
    def read(self, value: Any) -> str | Spring | tuple[str | Spring, ...] | Sides:
        is_by_side = isinstance(value, dict) and not folded_table(value).keys() & Spring.keys()
        if is_by_side or isinstance(value, Sides):
            return Sides.model_validate(value)
        if (values := as_list(value)) is not None:
            return TypeAdapter(tuple[Condition, ...]).validate_python(values)
        return NameOrSpring().read(value)

    def describe(self) -> str:
        return f"{NameOrSpring().describe()}; a list of these; or a table by side"


class Span(Table):
    """Part of a boundary. Each kind of scene adds its `condition`."""

    start: Fraction = Field(alias="from", description="As a part of the whole length")
    end: Fraction = Field(alias="to", description="As a part of the whole length")

    @model_validator(mode="after")
    def _has_a_length(self) -> Self:
        if self.start == self.end or (self.start, self.end) == (1, 0):
            raise SceneError(f"{self.end:g} leaves no length. Move it along.", "to")
        return self

    def contains(self, fractions: np.ndarray) -> np.ndarray:
        after, before = fractions > self.start, fractions < self.end
        return after & before if self.start < self.end else after | before


class Bounded(Shape):
    """A shape with conditions along it. Each kind of scene adds its `edges` and `stretches`."""

    #: The condition of a side that a table of sides leaves out.
    left_out: ClassVar[Any]

    if TYPE_CHECKING:
        edges: Any
        stretches: Any

    @model_validator(mode="after")
    def _one_condition_a_side(self) -> Self:
        self.side_conditions()
        return self

    def side_conditions(self) -> list[Any]:
        """The condition of each side, where no stretch covers it."""
        if not isinstance(self.edges, tuple | BySide):
            return [self.edges] * (self.loop.sides[-1] + 1)
        count = len(self.sides())
        if isinstance(self.edges, BySide) and self.side_names:
            return [getattr(self.edges, name) for name in self.side_names]
        if isinstance(self.edges, tuple) and len(self.edges) == count:
            return list(self.edges)
        given = "named sides" if isinstance(self.edges, BySide) else f"{len(self.edges)} conditions"
        raise SceneError(
            f"gives {given}, but this {self.shape} has {count} "
            f"side{'s' * (count > 1)}. Give one condition, a list of {count}, "
            "or use stretches for parts of a curve.",
            "edges",
        )

    def conditions(self) -> list[Any]:
        """Of the sides, and then of the stretches."""
        return [*self.side_conditions(), *(stretch.condition for stretch in self.stretches)]

    def split(self, is_hole: bool) -> list[Edge[Any]]:
        """The boundary, cut wherever its condition changes, with the region on the left."""
        marks = [mark for stretch in self.stretches for mark in (stretch.start, stretch.end)]
        points, sides, middles = self.loop.cut(marks)
        known = {condition: n for n, condition in enumerate(dict.fromkeys(self.conditions()))}
        conditions = np.array([known[each] for each in self.side_conditions()])[sides]
        for stretch in self.stretches:
            conditions[stretch.contains(middles)] = known[stretch.condition]
        changes = np.flatnonzero(conditions != np.roll(conditions, 1)).tolist() or [0]
        twice_round = np.vstack([points[:-1], points])
        direction = 1 if self.loop.anticlockwise != is_hole else -1
        listed = list(known)
        return [
            Edge(twice_round[start : end + 1][::direction], listed[conditions[start]])
            for start, end in pairwise([*changes, changes[0] + len(conditions)])
        ]


class Stretch(Span):
    """Part of a boundary, measured along it from where side 0 starts. It may wrap past 1."""

    condition: Condition = Field(description="Overrides `edges` and earlier stretches")


class Boundary(Bounded):
    """A shape with the conditions along it."""

    left_out = FREE

    edges: Annotated[str | Spring | tuple[str | Spring, ...] | Sides, PerSide()] = Field(
        FREE,
        description="One condition, one for each side in order, or for a rectangle a table of "
        "`left`, `right`, `bottom` and `top`",
    )
    stretches: tuple[Stretch, ...] = Field(
        (), max_length=1000, description="Parts of the boundary with a condition of their own"
    )


def check_holes(outline: Shape, holes: Sequence[Shape]) -> None:
    """Refuse a hole that meets the outline or another."""
    shapely.prepare(outer := outline.loop.polygon)
    areas = [hole.loop.polygon for hole in holes]
    tree = shapely.STRtree(areas)
    for n, hole in enumerate(areas):
        if not outer.contains_properly(hole):
            raise SceneError(
                f"{_hole_at(hole)} is not wholly inside the outline. Move it or make it "
                "smaller; draw a notch as part of the outline.",
                f"holes[{n}]",
            )
        earlier = (k for k in sorted(tree.query(hole)) if k < n)
        if (other := next((k for k in earlier if hole.intersects(areas[k])), n)) < n:
            raise SceneError(
                f"{_hole_at(hole)} meets holes[{other}]. "
                "Move them apart, or draw both as one path.",
                f"holes[{n}]",
            )


def _hole_at(hole: shapely.Polygon) -> str:
    return f"the hole at {show_point(hole.centroid.coords[0])}"
