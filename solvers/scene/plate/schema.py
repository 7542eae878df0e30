"""Scenes of kind "plate"."""

from functools import cached_property
from typing import Annotated, Self

from pydantic import Field, model_validator

from ...core.errors import SceneError
from ...core.units import FORCE, FREQUENCY, LENGTH, NUMBER, TENSION, TIME, show_point
from ...geometry.region import Edge, Region
from ..base import Scene
from ..edges import Boundary, Spring, check_holes
from ..materials import Decay, Material, NameOrTable, TwoPoints, solid_of
from ..schema import Choice, Coordinates, Measure, Position, Rotation, Switch, Table
from ..shapes import AnyShape
from .attachments import Brace, Finger, Mass, Patch, Pin, Thickness
from .loads import Drive, Load, Static

MAX_MODES, MAX_BLOWS = 3000, 1024
STRIKE, STATIC, CHLADNI = EXPERIMENTS = ("strike", "static", "chladni")
ON_THE_PLATE = "pins", "masses", "fingers", "strikes", "probes", "pickups", "loads"
Outline = Annotated[Boundary, AnyShape(Boundary)]


class Plate(Table):
    """The sheet that the outline is cut from."""

    thickness: Thickness = Field(1e-3, description="Where a taper begins")
    material: Annotated[str | Material, NameOrTable()] = Field("steel", description="The solid")
    grain_angle: Rotation = Field(0.0, description="Of wood, anticlockwise from x")
    end_thickness: Thickness | None = Field(
        None, description="Where a taper ends; by default there is none"
    )
    taper: Annotated[str, Choice(("linear", "radial"))] = Field(
        "linear", description="From side to side; or from the middle, as the distance squared"
    )
    taper_angle: Rotation = Field(0.0, description="The way a linear taper runs, from x")
    dome_height: Annotated[float, Measure(LENGTH, -1e3, 1e3, usual=(0, 0.03))] = Field(
        0.0, description="Of a round plate's middle, towards +z. It needs the shell engine"
    )
    rim: Annotated[str, Choice(("fixed", "sliding"))] = Field(
        "fixed", description="Whether a clamp also holds a gong's edge in its plane"
    )
    tension: Annotated[float, Measure(TENSION, 0, 1e8, usual=(0, 5e3))] = Field(
        0.0, description="For each metre of edge, alike in every direction"
    )
    decay: Annotated[Decay, TwoPoints()] | None = Field(
        None, description="T60 at two frequencies; by default the material's"
    )

    @cached_property
    def solid(self) -> Material:
        """The material's constants, whether it was named or spelled out."""
        return solid_of(self.material)


class Strike(Table):
    """A push of force × sin²(π t / duration) towards +z, over a raised-cosine footprint."""

    at: Position = Field(description="On the plate")
    force: Annotated[float, Measure(FORCE, -1e7, 1e7, usual=(0.1, 1e3))] = Field(
        10.0, description="At its peak"
    )
    duration: Annotated[float, Measure(TIME, 1e-7, 600, usual=(5e-5, 1e-2))] = Field(
        0.5e-3, description="Shorter is harder and brighter"
    )
    radius: Annotated[float, Measure(LENGTH, 0, 1e4, usual=(1e-3, 5e-2))] = Field(
        5e-3, description="Of the footprint. All the force lands on the plate, even at an edge"
    )
    time: Annotated[float, Measure(TIME, 0, 600, usual=(0, 2))] = Field(
        0.0, description="When it begins"
    )
    count: Annotated[int, Measure(NUMBER, 1, MAX_BLOWS, True, (1, 60))] = Field(
        1, description="More than one blow makes a roll"
    )
    interval: Annotated[float, Measure(TIME, 1e-6, 600, usual=(0.02, 1))] = Field(
        0.08, description="From one blow of a roll to the next"
    )
    end_force: Annotated[float, Measure(FORCE, -1e7, 1e7, usual=(0.1, 1e3))] | None = Field(
        None, description="Of a roll's last blow; by default the same as its first"
    )

    def blows(self) -> list[Self]:
        rise = (0 if self.end_force is None else self.end_force - self.force) / max(
            1, self.count - 1
        )
        changes = (
            {"count": 1, "time": self.time + n * self.interval, "force": self.force + n * rise}
            for n in range(self.count)
        )
        return [self.model_copy(update=each) for each in changes]


class Probe(Table):
    """Records displacement, velocity and the stresses on the +z face."""

    name: str = Field("", max_length=100, description="By default probe1, probe2 and so on")
    at: Position = Field(description="On the plate")


class Pickup(Probe):
    """A weightless contact pickup: a probe whose velocity is heard."""

    name: str = Field("", max_length=100, description="By default pickup1, pickup2 and so on")


class Microphone(Table):
    """Records the pressure in the air: one channel of the sound."""

    name: str = Field("", max_length=100, description="By default mic1, mic2 and so on")
    at: Annotated[tuple[float, float, float], Coordinates("xyz")] = Field(
        description="Off the plate's plane"
    )

    @model_validator(mode="after")
    def _in_the_air(self) -> Self:
        if abs(self.at[2]) < 1e-6:
            raise SceneError(
                f"{show_point(self.at)} is in the plate's plane. "
                'Give it a height, such as "0.5 m", or use a probe.',
                "at",
            )
        return self


class Run(Table):
    """How long and how finely to compute."""

    duration: Annotated[float, Measure(TIME, 1e-6, 600, usual=(0.05, 10))] = Field(
        2.0, description="Of the run; with sand, 10 s by default"
    )
    sample_rate: Annotated[int, Measure(FREQUENCY, 10, 1e6, whole=True)] = Field(
        48000, description="Of the sound and the probes"
    )
    experiment: Annotated[str, Choice(("auto", *EXPERIMENTS))] = Field(
        "auto", description="`auto` goes by whether there is a drive, or a static load"
    )
    engine: Annotated[str, Choice(("auto", "grid", "modal", "shell"))] = Field(
        "auto",
        description="`auto` is modal if that is quick enough, and shell for a dome",
    )
    modes: Annotated[int, Measure(NUMBER, 1, MAX_MODES, True, (10, 1000))] = Field(
        1500, description="The most that the modal engine sums"
    )
    tolerance: Annotated[float, Measure(NUMBER, 5e-5, 0.1, usual=(1e-4, 1e-2))] = Field(
        5e-4, description="The relative error in frequency that the modal engine aims under"
    )
    band: Annotated[float, Measure(FREQUENCY, 1, 5e5, usual=(2e3, 2e4))] | None = Field(
        None, description="What the shell engine's modes fill; by default up to 600 of them"
    )
    nonlinear: Annotated[bool, Switch()] = Field(
        True, description="Turn it off to hear the shell engine's plate as a linear one"
    )
    cells: Annotated[int, Measure(NUMBER, 8, 1e9, whole=True, usual=(16, 256))] = Field(
        96, description="Of the grid, across the longer side; the time grows as its fourth power"
    )
    time_step: Annotated[float, Measure(TIME, 1e-12, 1)] | None = Field(
        None, description="The grid's longest step; by default a stable one is chosen"
    )


class PlateScene(Scene):
    """A thin plate, how it is held and struck, and what is recorded."""

    outline: Outline = Field(description="The plate's shape and how its edges are held")
    holes: tuple[Outline, ...] = Field((), max_length=2000, description="Inside the outline")
    plate: Plate = Field(default_factory=lambda: Plate.model_validate({}), description="The sheet")
    pins: tuple[Pin, ...] = Field((), max_length=256, description="Points held still")
    patches: tuple[Annotated[Patch, AnyShape(Patch)], ...] = Field(
        (), max_length=100, description="Parts of another thickness; later ones cover earlier"
    )
    braces: tuple[Brace, ...] = Field((), max_length=100, description="Bars glued on")
    masses: tuple[Mass, ...] = Field((), max_length=256, description="Fixed to the plate")
    fingers: tuple[Finger, ...] = Field((), max_length=16, description="Points that damp")
    strikes: tuple[Strike, ...] = Field((), max_length=1024, description="By default one")
    probes: tuple[Probe, ...] = Field((), max_length=256, description="By default one")
    microphones: tuple[Microphone, ...] = Field((), max_length=32, description="By default one")
    pickups: tuple[Pickup, ...] = Field(
        (), max_length=32, description="They take the place of the default probe and microphone"
    )
    static: Static | None = Field(None, description="Steady loads over the whole plate")
    loads: tuple[Load, ...] = Field((), max_length=256, description="Steady forces")
    drive: Drive | None = Field(None, description="A shaker, for Chladni's figures")
    run: Run = Field(default_factory=lambda: Run.model_validate({}), description="The computing")

    @cached_property
    def region(self) -> Region:
        return Region(self.outline.loop, tuple(hole.loop for hole in self.holes))

    @cached_property
    def rings(self) -> list[list[Edge[str | Spring]]]:
        """The outline and each hole, in stretches of one condition each."""
        return [shape.split(shape is not self.outline) for shape in (self.outline, *self.holes)]

    @cached_property
    def edges(self) -> list[Edge[str]]:
        """The whole boundary, as it would be held without its springs."""
        return [
            Edge(
                edge.points,
                edge.condition if isinstance(edge.condition, str) else edge.condition.base,
            )
            for ring in self.rings
            for edge in ring
        ]

    @cached_property
    def springs(self) -> list[Edge[Spring]]:
        edges = (edge for ring in self.rings for edge in ring)
        return [Edge(e.points, e.condition) for e in edges if isinstance(e.condition, Spring)]

    @cached_property
    def blows(self) -> tuple[Strike, ...]:
        """The strikes, with each roll spelled out."""
        return tuple(blow for strike in self.strikes for blow in strike.blows())

    @property
    def contacts(self) -> tuple[Probe, ...]:
        """All the points whose motion is recorded."""
        return self.probes + self.pickups

    @property
    def is_shell(self) -> bool:
        return self.run.engine == "shell" or bool(self.plate.dome_height)

    @property
    def experiment(self) -> str:
        if self.run.experiment != "auto":
            return self.run.experiment
        return CHLADNI if self.drive else STATIC if self.static or self.loads else STRIKE

    @property
    def body(self) -> tuple:
        """All that the undamped modes depend on, to compare and to hash."""
        sheet = tuple(value for key, value in self.plate if key not in ("decay", "solid"))
        return self.outline, self.holes, sheet, self.pins, self.patches, self.braces, self.masses

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        check_holes(self.outline, self.holes)
        self._add_defaults()
        if (blows := sum(strike.count for strike in self.strikes)) > MAX_BLOWS:
            raise SceneError(
                f"there are {blows:,} blows in all. Use up to {MAX_BLOWS:,}.", "strikes"
            )
        points = {
            f"{k}[{n}]": item.at for k in ON_THE_PLATE for n, item in enumerate(getattr(self, k))
        }
        for path, at in (points | ({"drive": self.drive.at} if self.drive else {})).items():
            if not self.region.covers(at):
                raise SceneError(
                    f"{show_point(at)} is off the plate. Move it onto it: the nearest "
                    f"point is {show_point(self.region.nearest(at))}.",
                    f"{path}.at",
                )
        self._name("probes", "probe")
        self._name("pickups", "pickup", taken=[probe.name for probe in self.probes])
        self._name("microphones", "mic")
        return self

    def _add_defaults(self) -> None:
        """Give a scene that leaves them out a strike, a probe and a microphone, off any axis."""
        region, given, size = self.region, self.model_fields_set, float(self.region.size.max())
        if "strikes" not in given:
            strike = {"at": region.inner_point(0.78, 0.67), "radius": min(5e-3, size / 20)}
            self._fill("strikes", [Strike.model_validate(strike)])
        if self.experiment == STATIC and not self.static:
            vars(self)["static"] = Static.model_validate({})
        if self.experiment == CHLADNI or self.drive:
            drive = self.drive or Drive.model_validate({})
            vars(self)["drive"] = drive.with_default("at", region.inner_point(0.5, 0.5))
        vars(self)["run"] = self.run.with_default(
            "duration", 10.0 if self.experiment == CHLADNI else 2.0
        )
        if "probes" not in given and not self.pickups:
            self._fill("probes", [Probe.model_validate({"at": region.inner_point(0.17, 0.29)})])
        if "microphones" not in given and not self.pickups:
            at = (*(region.lower + region.size * (0.9, 0.8)), max(0.5, size))
            self._fill("microphones", [Microphone.model_validate({"at": at})])
