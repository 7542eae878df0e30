"""Scenes of kind "laplace"."""

from functools import cached_property
from typing import Annotated, Self

from pydantic import Field, model_validator

from ...core.errors import SceneError, quote
from ...core.units import LENGTH, NUMBER, show_point
from ...geometry.region import Edge, Region
from ..base import Scene
from ..edges import check_holes
from ..schema import Choice, Measure, Position, Table
from ..shapes import AnyShape
from .boundary_conditions import UNITS, Datum, Hole, Outline

MAX_CHARGES = 8192
MAX_SIDES = 20_000


class Medium(Table):
    """What the potential stands for. It names the results, and does not change the field."""

    physics: Annotated[str, Choice(("auto", "plain", "heat", "electric", "flow"))] = Field(
        "auto", description="`auto` goes by the units of the values, or else is `plain`"
    )
    conductivity: Annotated[float, Measure(NUMBER, 1e-6, 1e6, usual=(0.02, 400))] = Field(
        1.0, description="For heat, in W/(m K)"
    )
    permittivity: Annotated[float, Measure(NUMBER, 1e-3, 1e6, usual=(1, 80))] = Field(
        1.0, description="For an electric field: relative to that of vacuum"
    )


class Probe(Table):
    """Reads the potential and its gradient."""

    name: str = Field("", max_length=100, description="By default probe1, probe2 and so on")
    at: Position = Field(description="In the region")


class Run(Table):
    """How closely to solve. A number of charges selects the classical method."""

    precision: Annotated[str, Choice(("single", "double"))] = Field(
        "single", description="`single` runs on the GPU, and `double` on the host"
    )
    tolerance: Annotated[float, Measure(NUMBER, 1e-16, 0.5)] | None = Field(
        None, description="For the boundary error; by default what the precision can reach"
    )
    max_charges: Annotated[int, Measure(NUMBER, 16, MAX_CHARGES, whole=True)] = Field(
        4000, description="The most that are placed to meet the tolerance"
    )
    charges: Annotated[int, Measure(NUMBER, 3, MAX_CHARGES, True, (4, 1024))] | None = Field(
        None, description="Exactly this many, evenly spaced; by default they are placed adaptively"
    )
    offset: Annotated[float, Measure(LENGTH, 1e-9, 1e5)] | None = Field(
        None, description="Of those charges from the boundary; by default 0.15 of its size"
    )


class LaplaceScene(Scene):
    """A region, the data on its boundary, and where the potential is read."""

    outline: Annotated[Outline, AnyShape(Outline)] = Field(description="Its shape and its data")
    holes: tuple[Annotated[Hole, AnyShape(Hole)], ...] = Field(
        (), max_length=400, description="Inside the outline"
    )
    medium: Medium = Field(default_factory=lambda: Medium.model_validate({}), description="Names")
    probes: tuple[Probe, ...] = Field((), max_length=4096, description="By default none")
    run: Run = Field(default_factory=lambda: Run.model_validate({}), description="The computing")

    @property
    def shapes(self) -> dict[str, Hole]:
        """The outline and the holes, by path."""
        return {"outline": self.outline} | {f"holes[{n}]": h for n, h in enumerate(self.holes)}

    @cached_property
    def region(self) -> Region:
        return Region(self.outline.loop, tuple(hole.loop for hole in self.holes))

    @cached_property
    def edges(self) -> list[Edge[Datum]]:
        """The whole boundary, in stretches of one datum each."""
        shapes = self.shapes.values()
        return [edge for shape in shapes for edge in shape.split(shape is not self.outline)]

    @cached_property
    def physics(self) -> str:
        chosen = self.medium.physics
        for path, shape in self.shapes.items():
            for datum in dict.fromkeys(shape.conditions()):
                if datum.unit and chosen == "auto":
                    chosen = UNITS[datum.unit][0]
                if datum.unit and chosen != UNITS[datum.unit][0]:
                    raise SceneError(
                        f'{quote(datum.typed)} does not suit the physics "{chosen}". '
                        "Change its unit, or medium.physics.",
                        f"{path}.edges",
                    )
        return "plain" if chosen == "auto" else chosen

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if (sides := sum(len(shape.loop.curves) for shape in self.shapes.values())) > MAX_SIDES:
            reason = f"and its holes have {sides:,} sides. Simplify them to {MAX_SIDES:,} or fewer."
            raise SceneError(reason, "outline")
        check_holes(self.outline, self.holes)
        _ = self.physics
        for n, probe in enumerate(self.probes):
            if not self.region.covers(probe.at):
                raise SceneError(
                    f"{show_point(probe.at)} is outside the region. Move it in: the nearest "
                    f"point is {show_point(self.region.nearest(probe.at))}.",
                    f"probes[{n}].at",
                )
        self._name("probes", "probe")
        return self
