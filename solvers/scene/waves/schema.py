"""Scenes of kind "waves"."""

from functools import cached_property
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from ...core.errors import SceneError, quote
from ...core.units import FREQUENCY, LENGTH, NUMBER, TIME, show_point
from ...geometry.curves import line_ends
from ...geometry.region import Edge, Region
from ..base import Scene
from ..schema import Choice, Fraction, Measure, Position, Reader, Rotation, Size, Table, as_list
from ..shapes import AnyShape, Rectangle, Shape
from .media import RIGID, SOFT, WALLS, AnyMedium, Medium, library, spelled_out
from .sources import Source

OPEN = "open"
SIDE_CONDITIONS = (OPEN, RIGID, SOFT)
MOST_EMITTERS = 4096
_CONDITION = Choice(SIDE_CONDITIONS, (("absorbing", OPEN), ("hard", RIGID)))
Condition = Annotated[str, _CONDITION]


class TankSides(Table):
    """A condition for each side of the tank."""

    left: Condition = OPEN
    right: Condition = OPEN
    bottom: Condition = OPEN
    top: Condition = OPEN


class PerTankSide(Reader):
    def read(self, value: Any) -> str | TankSides:
        if (values := as_list(value)) is not None:
            if len(values) != 4:
                raise ValueError(f"gives {len(values)} conditions. Give four, or a table by side.")
            value = dict(zip(Rectangle.side_names, values, strict=True))
        is_table = isinstance(value, dict | TankSides)
        return TankSides.model_validate(value) if is_table else _CONDITION.read(value)

    def describe(self) -> str:
        return f"{_CONDITION.describe()}, or a table by side"


class Tank(Table):
    """A rectangle centred on the origin. Sound leaves through an open side."""

    width: Annotated[float, Measure(LENGTH, 1e-5, 1e6, usual=(0.5, 20))] = Field(
        description="Along x. The absorbing layer of an open side lies outside it"
    )
    height: Annotated[float, Measure(LENGTH, 1e-5, 1e6, usual=(0.5, 20))] = Field(
        description="Along y"
    )
    spacing: Annotated[float, Measure(LENGTH, 1e-9, 1e5)] | None = Field(
        None,
        description="Of the grid, made to fit each side a whole number of times. By default it "
        "suits the sources",
    )
    order: Annotated[int, Measure(NUMBER, 2, 4, whole=True)] = Field(
        4, description="Of the stencil: 2 or 4. The fourth needs half the cells each way, or fewer"
    )
    edges: Annotated[str | TankSides, PerTankSide()] = Field(
        OPEN, description="One condition, or a table of `left`, `right`, `bottom` and `top`"
    )
    medium: Annotated[str | Medium, AnyMedium()] = Field("air", description="What fills it")

    @model_validator(mode="after")
    def _has_a_stencil(self) -> Self:
        if self.order == 3:
            raise SceneError("there is no stencil of order 3. Use 2 or 4.", "order")
        return self

    @property
    def size(self) -> np.ndarray:
        return np.array([self.width, self.height])

    @property
    def sides(self) -> dict[str, str]:
        """The condition of each side, by name."""
        edges, names = self.edges, TankSides.keys()
        return {name: edges if isinstance(edges, str) else getattr(edges, name) for name in names}

    @cached_property
    def fluid(self) -> Medium:
        return spelled_out(self.medium)

    @property
    def density(self) -> float:
        return self.fluid.density or library()["air"]["density"]

    @cached_property
    def outline(self) -> Rectangle:
        return Rectangle.model_construct(shape="rectangle", width=self.width, height=self.height)


class Patch(Shape):
    """A shape in the tank: a wall, or another medium."""

    name: str = Field("", max_length=100, description="For the window's list")
    medium: Annotated[str | Medium, AnyMedium(WALLS)] = Field(
        RIGID, description="A soft wall holds the pressure at zero"
    )
    absorption: Fraction = Field(
        1.0, description="Of an absorbing wall: the part of the energy that it takes, head on"
    )

    @cached_property
    def fluid(self) -> Medium | None:
        """None for a wall."""
        return None if self.medium in WALLS else spelled_out(self.medium)


class Probe(Table):
    """A microphone: it records the pressure, and is one channel of the sound."""

    name: str = Field("", max_length=100, description="By default probe1, probe2 and so on")
    at: Position = Field(description="In the tank")


class Profile(Table):
    """A line along which the field is plotted."""

    name: str = Field("", max_length=100, description="By default profile1, profile2 and so on")
    at: Position = Field(description="Its middle, in the tank")
    length: Size = Field(description="What lies outside the tank is left out")
    rotation: Rotation = Field(0.0, description="Anticlockwise from x")

    def ends(self, tank_size: np.ndarray) -> np.ndarray:
        return line_ends(self.at, self.length, self.rotation)


class Run(Table):
    """How long to compute, and what to record."""

    duration: Annotated[float, Measure(TIME, 1e-9, 600)] | None = Field(
        None, description="By default until the signals have ended and crossed the tank twice"
    )
    sample_rate: Annotated[int, Measure(FREQUENCY, 10, 1e9, whole=True)] | None = Field(
        None, description="Of the sound and the probes; by default 48 kHz, or more for ultrasound"
    )
    averaging: Annotated[float, Measure(TIME, 1e-9, 600)] | None = Field(
        None, description="The time constant of the running RMS; by default three cycles"
    )
    time_step: Annotated[float, Measure(TIME, 1e-13, 100)] | None = Field(
        None, description="The longest step to take; by default a stable one is chosen"
    )


class WaveScene(Scene):
    """A tank, the walls and media in it, its sources, and what is recorded."""

    tank: Tank = Field(description="Its size, grid and sides")
    regions: tuple[Annotated[Patch, AnyShape(Patch)], ...] = Field(
        (), max_length=2000, description="Clipped by the tank. Later ones cover earlier ones"
    )
    sources: tuple[Source, ...] = Field((), max_length=256, description="By default one")
    probes: tuple[Probe, ...] = Field((), max_length=256, description="By default one")
    profiles: tuple[Profile, ...] = Field((), max_length=16, description="Lines to plot along")
    run: Run = Field(default_factory=lambda: Run.model_validate({}), description="The computing")

    @cached_property
    def region(self) -> Region:
        return Region(self.tank.outline.loop)

    @cached_property
    def edges(self) -> list[Edge[str]]:
        corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]) * self.tank.size / 2
        sides = enumerate(Rectangle.side_names)
        return [Edge(corners[n : n + 2], self.tank.sides[name]) for n, name in sides]

    def reaches_in(self, patch: Patch) -> bool:
        return self.region.polygon.intersects(patch.loop.polygon)

    @cached_property
    def fluids(self) -> list[Medium]:
        """The tank's medium, and those of the regions that reach into it."""
        return [self.tank.fluid, *(p.fluid for p in self.regions if p.fluid and self.reaches_in(p))]

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        self._add_defaults()
        half = self.tank.size / 2
        for key in ("sources", "probes", "profiles"):
            for n, item in enumerate(getattr(self, key)):
                if (np.abs(item.at) > half * (1 + 1e-9)).any():
                    raise SceneError(
                        f"{show_point(item.at)} is outside the tank. Move it in: the tank runs "
                        f"from {show_point(tuple(-half))} to {show_point(tuple(half))}.",
                        f"{key}[{n}].at",
                    )
        if (count := sum(len(source.points()) for source in self.sources)) > MOST_EMITTERS:
            reason = f"have {quote(count)} elements in all. Use at most {MOST_EMITTERS}."
            raise SceneError(reason, "sources")
        self._name("probes", "probe")
        self._name("profiles", "profile")
        return self

    def _add_defaults(self) -> None:
        """Give a scene that leaves them out a pulse that its grid carries well, and a probe."""
        tank, given = self.tank, self.model_fields_set
        if "sources" not in given:
            wavelength = max(tank.size.max() / 8, 120 / tank.order * (tank.spacing or 0))
            frequency = np.clip(float(f"{tank.fluid.speed / wavelength:.2g}"), 0.01, 1e8)
            source = {"at": tank.size * (-0.25, 0.1), "frequency": frequency}
            self._fill("sources", [Source.model_validate(source)])
        if "probes" not in given:
            self._fill("probes", [Probe.model_validate({"at": tank.size * (0.3, -0.15)})])
