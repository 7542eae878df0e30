"""What can act on a plate in place of strikes: steady loads, or a shaker."""

from typing import Annotated

from pydantic import Field

from ...core.units import FORCE, FREQUENCY, LENGTH, NUMBER, PRESSURE
from ..schema import Measure, Position, Table

MAX_GRAINS = 1_000_000
Force = Annotated[float, Measure(FORCE, -1e7, 1e7, usual=(0.1, 1e3))]
Pitch = Annotated[float, Measure(FREQUENCY, 0.01, 1e5, usual=(20, 5e3))]


class Static(Table):
    """Steady loads over the whole plate."""

    pressure: Annotated[float, Measure(PRESSURE, -1e10, 1e10, usual=(10, 1e5))] = Field(
        0.0, description="It pushes towards +z"
    )
    gravity: Annotated[float, Measure(NUMBER, -1e6, 1e6, usual=(-2, 2))] = Field(
        0.0, description="In g: at 1, the plate and all on it are pulled to −z by their weight"
    )


class Load(Table):
    """A steady force towards +z, over a raised-cosine footprint."""

    at: Position = Field(description="On the plate")
    force: Force = Field(10.0, description="In all")
    radius: Annotated[float, Measure(LENGTH, 0, 1e4, usual=(1e-3, 5e-2))] = Field(
        0.0, description="Of the footprint. Under a point the stress is infinite"
    )


class Drive(Table):
    """Shakes one point with a sine, while sand gathers where the plate is still."""

    at: Position = Field((0.0, 0.0), description="On the plate; if left out, its middle")
    force: Force = Field(0.2, description="Its amplitude")
    frequency: Pitch | None = Field(None, description="By default that of a strong resonance")
    end_frequency: Pitch | None = Field(
        None, description="Sweeps to this over the run, evenly in pitch; by default it is steady"
    )
    grains: Annotated[int, Measure(NUMBER, 0, MAX_GRAINS, True, (1e3, 2e5))] = Field(
        40_000, description="Of sand"
    )
