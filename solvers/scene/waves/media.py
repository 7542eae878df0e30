"""What sound travels in."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Annotated, Any

from pydantic import Field

from .... import resources
from ...core.units import DENSITY, LENGTH, NUMBER, SPEED
from ..schema import Choice, Measure, Reader, Table

RIGID, SOFT, ABSORBING = WALLS = ("rigid", "soft", "absorbing")
# A random medium's speed is cut off at this many standard deviations.
MOST_DEVIATIONS = 3

Speed = Annotated[float, Measure(SPEED, 0.01, 2e4, usual=(100, 2000))]
Density = Annotated[float, Measure(DENSITY, 1e-3, 3e4, usual=(0.1, 2000))]


class Medium(Table):
    """A fluid. It may be graded from one speed and density to another, and be random."""

    speed: Speed = Field(description="Of sound")
    density: Density | None = Field(None, description="By default the tank's; for a tank, air's")
    grading: Annotated[str, Choice(("x", "y", "radial"))] = Field(
        "x",
        description="The way to the end values, in the shape's own frame. Along x or y the speed "
        "is linear; `radial` runs from the middle to the rim, with 1 / speed² linear in r²",
    )
    end_speed: Speed | None = Field(None, description="At the far side, or the rim")
    end_density: Density | None = Field(None, description="At the far side, or the rim")
    variation: Annotated[float, Measure(NUMBER, 0, 0.3, usual=(0, 0.3))] = Field(
        0.0, description="The speed's random part: a standard deviation, as a part of the speed"
    )
    correlation: Annotated[float, Measure(LENGTH, 1e-6, 1e4, usual=(0.01, 1))] | None = Field(
        None,
        description="The distance at which the random part's correlation is 1 / e; by default a "
        "twentieth of the shape",
    )
    seed: Annotated[int, Measure(NUMBER, 0, 2**32 - 1, whole=True)] = Field(
        0, description="The same seed gives the same medium, at any spacing"
    )

    @property
    def is_graded(self) -> bool:
        return bool(self.end_speed or self.end_density)

    @property
    def is_uniform(self) -> bool:
        return not (self.is_graded or self.variation)

    @property
    def speeds(self) -> tuple[float, float]:
        """The least and the greatest that it may have."""
        ends, spread = (self.speed, self.end_speed or self.speed), MOST_DEVIATIONS * self.variation
        return min(ends) * (1 - spread), max(ends) * (1 + spread)


@cache
def library() -> dict[str, dict[str, Any]]:
    """The shipped media by name: `speed`, `density` and their `source`."""
    return tomllib.loads((files(resources) / "media.toml").read_text("utf-8"))


def spelled_out(medium: str | Medium) -> Medium:
    if isinstance(medium, Medium):
        return medium
    return Medium.model_validate({key: library()[medium][key] for key in ("speed", "density")})


@dataclass(frozen=True)
class AnyMedium(Reader):
    """A name from the library, one of the `walls`, or a table."""

    walls: tuple[str, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.walls, *library())

    def read(self, value: Any) -> str | Medium:
        if isinstance(value, dict | Medium):
            return Medium.model_validate(value)
        aliases = (("aluminum", "aluminium"), ("co2", "carbon dioxide"))
        return Choice(self.names, aliases).read(value)

    def describe(self) -> str:
        walls = "".join(f"`{name}`, " for name in self.walls)
        return f"{walls}a name from the library, or a table"
