"""The tables for the forces on a plate: strikes, static loads and a shaker."""

from typing import Annotated, Self

from pydantic import Field

from ...core.units import FORCE, FREQUENCY, LENGTH, NUMBER, PRESSURE, TIME
from ..schema import Position, QuantityParser, Table

# The most blows in a scene, with every blow of a roll counted.
MAX_BLOWS = 1024
# The most grains of sand in a Chladni experiment.
_MAX_GRAINS = 1_000_000

_Force = Annotated[float, QuantityParser(FORCE, -1e7, 1e7, slider_range=(0.1, 1e3))]
_FootprintRadius = Annotated[float, QuantityParser(LENGTH, 0, 1e4, slider_range=(1e-3, 5e-2))]
_DriveFrequency = Annotated[float, QuantityParser(FREQUENCY, 0.01, 1e5, slider_range=(20, 5e3))]


class Strike(Table):
    """A push of force × sin²(π t / duration) towards +z, over a raised-cosine footprint."""

    at: Position = Field(description="Its position on the plate")
    force: _Force = Field(10.0, description="The peak force")
    duration: Annotated[float, QuantityParser(TIME, 1e-7, 600, slider_range=(5e-5, 1e-2))] = Field(
        0.5e-3, description="The contact time. Shorter is harder and brighter"
    )
    radius: _FootprintRadius = Field(
        5e-3,
        description="The footprint's radius. All the force lands on the plate, even at an edge",
    )
    time: Annotated[float, QuantityParser(TIME, 0, 600, slider_range=(0, 2))] = Field(
        0.0, description="When it begins"
    )
    count: Annotated[
        int, QuantityParser(NUMBER, 1, MAX_BLOWS, whole=True, slider_range=(1, 60))
    ] = Field(1, description="The number of blows. More than one makes a roll")
    interval: Annotated[float, QuantityParser(TIME, 1e-6, 600, slider_range=(0.02, 1))] = Field(
        0.08, description="The time from one blow of a roll to the next"
    )
    end_force: _Force | None = Field(
        None, description="The force of a roll's last blow; by default the same as its first"
    )

    def blows(self) -> list[Self]:
        """Return a single strike for each blow of the roll, with the force changing linearly."""
        force_change = 0 if self.end_force is None else self.end_force - self.force
        force_step = force_change / max(1, self.count - 1)
        return [
            self.model_copy(
                update={
                    "count": 1,
                    "time": self.time + n * self.interval,
                    "force": self.force + n * force_step,
                }
            )
            for n in range(self.count)
        ]


class DistributedLoad(Table):
    """Static loads over the whole plate."""

    pressure: Annotated[float, QuantityParser(PRESSURE, -1e10, 1e10, slider_range=(10, 1e5))] = (
        Field(0.0, description="A uniform pressure towards +z")
    )
    gravity: Annotated[float, QuantityParser(NUMBER, -1e6, 1e6, slider_range=(-2, 2))] = Field(
        0.0,
        description="Gravity in g: at 1, the plate and all on it are pulled to −z by their weight",
    )


class PointLoad(Table):
    """A static force towards +z, over a raised-cosine footprint."""

    at: Position = Field(description="Its position on the plate")
    force: _Force = Field(10.0, description="The total force")
    radius: _FootprintRadius = Field(
        0.0, description="The footprint's radius. Under a point the stress is infinite"
    )


class Drive(Table):
    """A shaker. It drives one point with a sine, while sand gathers where the plate is still."""

    at: Position = Field((0.0, 0.0), description="Its position; if left out, the plate's middle")
    force: _Force = Field(0.2, description="The amplitude of the force")
    frequency: _DriveFrequency | None = Field(
        None, description="The driving frequency; by default that of a strong resonance"
    )
    end_frequency: _DriveFrequency | None = Field(
        None, description="Sweeps to this over the run, evenly in pitch; by default it is steady"
    )
    grains: Annotated[
        int, QuantityParser(NUMBER, 0, _MAX_GRAINS, whole=True, slider_range=(1e3, 2e5))
    ] = Field(40_000, description="The number of grains of sand")
