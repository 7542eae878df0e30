"""Strikes as the steppers apply them."""

from dataclasses import dataclass

import numpy as np

from ...scene.plate.schema import PlateScene, Strike
from ..theory.kirchhoff import strike_impulse, surface_density
from .discretise import GridPlate
from .sampling import footprint

# What one newton adds to d in a step, at node (i, j): a + b i + c j with (a, b, c) = `plane`, which
# takes out the rigid motion, and within `box` = (i, j, width, height) the values from `first` on.
LOAD = np.dtype([("box", "i4", 4), ("plane", "f4", 3), ("first", "i4")])


@dataclass(frozen=True, eq=False)
class Loads:
    """A LOAD for each strike. `largest_step` bounds |d| at any node, from the energy put in."""

    strikes: tuple[Strike, ...]
    dt: float
    table: np.ndarray
    values: np.ndarray
    largest_step: float

    @classmethod
    def of(cls, scene: PlateScene, plate: GridPlate, dt: float) -> "Loads":
        operator = plate.operator
        scale = dt**2 / surface_density(scene.plate)
        placed: dict[tuple, tuple] = {}
        boxes: list[np.ndarray] = [np.zeros(1)]
        first = 1
        for at, radius in dict.fromkeys((strike.at, strike.radius) for strike in scene.blows):
            row = footprint(operator, scene.region, at, radius)
            row.data *= scale / operator.masses[row.indices]
            row = plate.pins.allowed(row)
            ij, shares = (
                operator.lattice.indices(row.indices),
                row.data * operator.masses[row.indices],
            )
            plane = -(plate.planes @ [shares.sum(), *(shares @ ij)]) @ plate.planes
            corner = ij.min(axis=0) if len(ij) else np.zeros(2, int)
            width, height = (ij - corner).max(axis=0, initial=0) + 1
            boxes.append(np.bincount((ij - corner) @ (1, width), row.data, width * height))
            placed[at, radius] = (
                ((*corner, width, height), plane, first),
                np.sqrt(shares @ row.data),
            )
            first += width * height
        loads = [placed[strike.at, strike.radius] for strike in scene.blows]
        pushes = sum(
            abs(strike.force) * strike.duration / (2 * dt) * norm
            for strike, (_, norm) in zip(scene.blows, loads, strict=True)
        )
        largest = float(pushes / np.sqrt(operator.masses[operator.moving].min()))
        table = np.array([load for load, _ in loads], LOAD)
        return cls(scene.blows, dt, table, np.concatenate(boxes).astype(np.float32), largest)

    def active(self, start: int, stop: int) -> list[int]:
        """The strikes that push during steps `start` to `stop`."""
        first, last = (start - 0.5) * self.dt, (stop - 0.5) * self.dt
        return [
            n for n, s in enumerate(self.strikes) if s.time < last and s.time + s.duration > first
        ]

    def forces(self, strikes: list[int], start: int, stop: int) -> np.ndarray:
        """The mean force in each step, shape (steps, strikes), so that no impulse is lost."""
        forces = np.empty((stop - start, len(strikes)), np.float32)
        for column, n in enumerate(strikes):
            times = (np.arange(start, stop + 1) - 0.5) * self.dt
            forces[:, column] = np.diff(strike_impulse(self.strikes[n], times)) / self.dt
        return forces
