"""How a plate is held along an outline or a hole."""

from itertools import pairwise
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, TypeAdapter, model_validator

from ..errors import SceneError
from ..geometry.region import Edge
from .model import Choice, Fraction, Reader, Table, as_list
from .shapes import Shape

FREE, SUPPORTED, CLAMPED = CONDITIONS = ("free", "supported", "clamped")
_CONDITION = Choice(
    CONDITIONS, aliases=(("simply_supported", SUPPORTED), ("hinged", SUPPORTED), ("fixed", CLAMPED))
)
Condition = Annotated[str, _CONDITION]


class Sides(Table):
    """A condition for each side of a rectangle, named before its rotation."""

    left: Condition = FREE
    right: Condition = FREE
    bottom: Condition = FREE
    top: Condition = FREE


class PerSide(Reader):
    def read(self, value: Any) -> str | tuple[str, ...] | Sides:
        if isinstance(value, dict | Sides):
            return Sides.model_validate(value)
        if (values := as_list(value)) is not None:
            return TypeAdapter(tuple[Condition, ...]).validate_python(values)
        return _CONDITION.read(value)

    def describe(self) -> str:
        return f"{_CONDITION.describe()}; a list of these; or a table by side"


class Stretch(Table):
    """Part of a boundary, measured along it from where side 0 starts. It may wrap past 1."""

    start: Fraction = Field(alias="from", description="As a part of the whole length")
    end: Fraction = Field(alias="to", description="As a part of the whole length")
    condition: Condition = Field(description="Overrides `edges` and earlier stretches")

    @model_validator(mode="after")
    def _has_a_length(self) -> Self:
        if self.start == self.end or (self.start, self.end) == (1, 0):
            raise SceneError(f"{self.end:g} leaves no length. To hold one point, use a pin.", "to")
        return self

    def contains(self, fractions: np.ndarray) -> np.ndarray:
        after, before = fractions > self.start, fractions < self.end
        return after & before if self.start < self.end else after | before


class Boundary(Shape):
    """A shape with the conditions along it."""

    edges: Annotated[str | tuple[str, ...] | Sides, PerSide()] = Field(
        FREE,
        description="One condition, one for each side in order, or for a rectangle a table of "
        "`left`, `right`, `bottom` and `top`",
    )
    stretches: tuple[Stretch, ...] = Field(
        (), max_length=1000, description="Parts of the boundary with a condition of their own"
    )

    @model_validator(mode="after")
    def _one_condition_a_side(self) -> Self:
        self.side_conditions()
        return self

    def side_conditions(self) -> list[str]:
        """The condition of each side, where no stretch covers it."""
        if isinstance(self.edges, str):
            return [self.edges] * (self.loop.sides[-1] + 1)
        count = len(self.sides())
        if isinstance(self.edges, Sides) and self.side_names:
            return [getattr(self.edges, name) for name in self.side_names]
        if isinstance(self.edges, tuple) and len(self.edges) == count:
            return list(self.edges)
        given = "named sides" if isinstance(self.edges, Sides) else f"{len(self.edges)} conditions"
        raise SceneError(
            f"gives {given}, but this {self.shape} has {count} "
            f"side{'s' * (count > 1)}. Give one condition, a list of {count}, "
            "or use stretches for parts of a curve.",
            "edges",
        )

    def split(self, is_hole: bool) -> list[Edge[str]]:
        """The boundary, cut wherever its condition changes, with the plate on the left."""
        marks = [mark for stretch in self.stretches for mark in (stretch.start, stretch.end)]
        points, sides, middles = self.loop.cut(marks)
        conditions = np.array(self.side_conditions(), dtype=object)[sides]
        for stretch in self.stretches:
            conditions[stretch.contains(middles)] = stretch.condition
        changes = np.flatnonzero(conditions != np.roll(conditions, 1)).tolist() or [0]
        twice_round = np.vstack([points[:-1], points])
        direction = 1 if self.loop.anticlockwise != is_hole else -1
        return [
            Edge(twice_round[start : end + 1][::direction], conditions[start])
            for start, end in pairwise([*changes, changes[0] + len(conditions)])
        ]
