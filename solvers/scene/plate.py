"""Scenes of kind "plate"."""

from functools import cached_property
from typing import Annotated, Self

from pydantic import Field, model_validator

from ..errors import SceneError
from ..geometry.region import Edge, Region
from .base import Scene
from .edges import Boundary, check_holes
from .materials import Decay, Material, NameOrTable, TwoPoints, named_material
from .model import Choice, Coordinates, Measure, Position, Table
from .shapes import AnyShape
from .units import FORCE, FREQUENCY, LENGTH, NUMBER, TIME, show_point

Outline = Annotated[Boundary, AnyShape(Boundary)]


class Plate(Table):
    """The sheet that the outline is cut from."""

    thickness: Annotated[float, Measure(LENGTH, 1e-7, 1, usual=(2e-4, 2e-2))] = Field(
        1e-3, description="Uniform"
    )
    material: Annotated[str | Material, NameOrTable()] = Field("steel", description="Isotropic")
    decay: Annotated[Decay, TwoPoints()] | None = Field(
        None, description="T60 at two frequencies; by default the material's"
    )

    @cached_property
    def solid(self) -> Material:
        """The material's constants, whether it was named or spelled out."""
        return named_material(self.material) if isinstance(self.material, str) else self.material


class Pin(Table):
    """Holds one point still; the plate may tilt about it."""

    at: Position = Field(description="On the plate")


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


class Probe(Table):
    """Records displacement, velocity and the stresses on the +z face."""

    name: str = Field("", max_length=100, description="By default probe1, probe2 and so on")
    at: Position = Field(description="On the plate")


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
        2.0, description="Of the run"
    )
    sample_rate: Annotated[int, Measure(FREQUENCY, 10, 1e6, whole=True)] = Field(
        48000, description="Of the sound and the probes"
    )
    engine: Annotated[str, Choice(("auto", "grid"))] = Field("auto", description="The method")
    cells: Annotated[int, Measure(NUMBER, 8, 1e9, whole=True, usual=(16, 256))] = Field(
        96, description="Across the longer side; the time taken grows as its fourth power"
    )
    time_step: Annotated[float, Measure(TIME, 1e-12, 1)] | None = Field(
        None, description="The longest step to take; by default a stable one is chosen"
    )


class PlateScene(Scene):
    """A thin plate, how it is held and struck, and what is recorded."""

    outline: Outline = Field(description="The plate's shape and how its edges are held")
    holes: tuple[Outline, ...] = Field((), max_length=2000, description="Inside the outline")
    plate: Plate = Field(default_factory=lambda: Plate.model_validate({}), description="The sheet")
    pins: tuple[Pin, ...] = Field((), max_length=256, description="Points held still")
    strikes: tuple[Strike, ...] = Field((), max_length=1024, description="By default one")
    probes: tuple[Probe, ...] = Field((), max_length=256, description="By default one")
    microphones: tuple[Microphone, ...] = Field((), max_length=32, description="By default one")
    run: Run = Field(default_factory=lambda: Run.model_validate({}), description="The computing")

    @cached_property
    def region(self) -> Region:
        return Region(self.outline.loop, tuple(hole.loop for hole in self.holes))

    @cached_property
    def edges(self) -> list[Edge[str]]:
        """The whole boundary, in stretches of one condition each."""
        holes = [edge for hole in self.holes for edge in hole.split(is_hole=True)]
        return [*self.outline.split(is_hole=False), *holes]

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        check_holes(self.outline, self.holes)
        self._add_defaults()
        for key in ("pins", "strikes", "probes"):
            for n, item in enumerate(getattr(self, key)):
                if not self.region.covers(item.at):
                    raise SceneError(
                        f"{show_point(item.at)} is off the plate. Move it onto it: the nearest "
                        f"point is {show_point(self.region.nearest(item.at))}.",
                        f"{key}[{n}].at",
                    )
        self._name("probes", "probe")
        self._name("microphones", "mic")
        return self

    def _add_defaults(self) -> None:
        """Give a scene that leaves them out a strike, a probe and a microphone, off any axis."""
        region, given, size = self.region, self.model_fields_set, float(self.region.size.max())
        if "strikes" not in given:
            strike = {"at": region.inner_point(0.78, 0.67), "radius": min(5e-3, size / 20)}
            self._fill("strikes", [Strike.model_validate(strike)])
        if "probes" not in given:
            self._fill("probes", [Probe.model_validate({"at": region.inner_point(0.17, 0.29)})])
        if "microphones" not in given:
            at = (*(region.lower + region.size * (0.9, 0.8)), max(0.5, size))
            self._fill("microphones", [Microphone.model_validate({"at": at})])
