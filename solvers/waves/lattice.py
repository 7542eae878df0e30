"""The grid: a node in the middle of each of the tank's cells, and a margin round them."""

from dataclasses import dataclass

import numpy as np
import shapely
from numpy.typing import ArrayLike
from shapely.geometry.base import BaseGeometry

from ..numerics.lattice import BLOCK
from ..scene.waves.schema import OPEN, Tank

# The cells of the absorbing layer beyond an open side; and where the tank is a channel between two
# closed sides, whose ends need a longer one (see layer.py).
_LAYER, _CHANNEL_LAYER = 14, 46
# Still nodes beyond that, or beyond a closed side.
RIM = 2


@dataclass(frozen=True)
class Lattice:
    """Pairs are for x and y; arrays are [y, x]. `sides` has the low and the high side of each.

    A `place` is a position in cells from the tank's lower left corner.
    """

    size: tuple[float, float]
    cells: tuple[int, int]
    sides: tuple[tuple[str, str], tuple[str, str]]

    @classmethod
    def of(cls, tank: Tank, spacing: float) -> "Lattice":
        across, up = (max(4, round(side / spacing)) for side in (tank.width, tank.height))
        left, right, bottom, top = tank.sides.values()
        return cls((tank.width, tank.height), (across, up), ((left, right), (bottom, top)))

    @property
    def spacing(self) -> np.ndarray:
        return np.divide(self.size, self.cells)

    @property
    def aspect(self) -> float:
        """The weight of a second difference along y, beside one along x."""
        return float(self.spacing[0] / self.spacing[1]) ** 2

    def layers(self, axis: int) -> tuple[int, int]:
        """The cells of absorbing layer below and above the tank."""
        low, high = self.sides[axis]
        cells = _LAYER if OPEN in self.sides[1 - axis] else _CHANNEL_LAYER
        return cells * (low == OPEN), cells * (high == OPEN)

    def margins(self, axis: int) -> tuple[int, int]:
        """All the nodes below and above the tank."""
        low, high = (layer + RIM for layer in self.layers(axis))
        return low, high + -(low + self.cells[axis] + high) % BLOCK

    @property
    def first(self) -> np.ndarray:
        """The node of the tank's lower left cell."""
        return np.array([self.margins(axis)[0] for axis in (0, 1)])

    @property
    def shape(self) -> tuple[int, int]:
        return self.cells[1] + sum(self.margins(1)), self.cells[0] + sum(self.margins(0))

    @property
    def nodes(self) -> int:
        return self.shape[0] * self.shape[1]

    @property
    def origin(self) -> np.ndarray:
        """Where node (0, 0) lies."""
        return (0.5 - self.first) * self.spacing - np.divide(self.size, 2)

    def span(self, axis: int, with_layers: bool = False) -> slice:
        """The tank's nodes along an axis."""
        (low, high), first = self.layers(axis) if with_layers else (0, 0), int(self.first[axis])
        return slice(first - low, first + self.cells[axis] + high)

    @property
    def tank(self) -> tuple[slice, slice]:
        return self.span(1), self.span(0)

    def places(self, points: ArrayLike) -> np.ndarray:
        return (np.asarray(points) + np.divide(self.size, 2)) / self.spacing

    def in_cells(self, geometry: BaseGeometry) -> BaseGeometry:
        return shapely.transform(geometry, self.places)

    def positions(self, places: ArrayLike) -> np.ndarray:
        return np.asarray(places) * self.spacing - np.divide(self.size, 2)
