"""A scalar on a grid: on the GPU for drawing, or on the host for keeping."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

import numpy as np
from scipy import sparse
from shapely.geometry.base import BaseGeometry

from ..geometry.region import Edge, Region

if TYPE_CHECKING:
    import wgpu

    from ..gpu.device import Gpu

DECIBELS = "dB"


@dataclass(frozen=True, eq=False)
class Mark:
    """Something drawn over a field: areas, lines or points. `role` chooses its colours."""

    role: str
    geometry: BaseGeometry


@dataclass(frozen=True, eq=False)
class Layout:
    """Where a field's values lie: value [j, i] is at origin + (i, j) × spacing, in metres.

    A solver holds nothing at the `ghosts`, the nodes just outside the region. `ghost_rows` finds
    their values from the others, so that the field can be interpolated right up to the boundary.
    """

    quantity: str
    unit: str
    region: Region
    edges: list[Edge[str]]
    origin: tuple[float, float]
    spacing: tuple[float, float]
    shape: tuple[int, int]
    ghosts: np.ndarray
    ghost_rows: sparse.csr_array
    marks: tuple[Mark, ...] = ()

    @property
    def nodes(self) -> int:
        return self.shape[0] * self.shape[1]


class Derivation(Protocol):
    """Makes a quantity from a plane whose ghosts are filled in, on the GPU."""

    def fill(self) -> tuple[np.ndarray, sparse.csr_array]:
        """The nodes that `record` leaves at zero, and rows that find them from the others."""
        ...

    def record(
        self,
        gpu: "Gpu",
        encoder: "wgpu.GPUCommandEncoder",
        plane: "wgpu.GPUBuffer",
        out: "wgpu.GPUBuffer",
    ) -> None: ...


@dataclass(frozen=True, eq=False)
class Quantity:
    """Something to show of a field: `gain` times one of its planes, or what is derived from it.

    With the unit DECIBELS its values are ratios of power, and are shown as levels.
    """

    name: str
    unit: str
    signed: bool
    plane: int
    gain: float = 1.0
    derivation: Derivation | None = None
    #: The range of its colours, if that is known beforehand.
    limits: tuple[float, float] | None = None


@dataclass(frozen=True)
class Grid:
    """Node [j, i] is at origin + (i, j) × spacing, in metres."""

    origin: tuple[float, float]
    spacing: float
    shape: tuple[int, int]


class Exact(Protocol):
    """A field that is known everywhere, and not only at its layout's nodes."""

    def paint(self, gpu: "Gpu", quantity: Quantity, grid: Grid, out: "wgpu.GPUBuffer") -> None:
        """Fill a buffer with f32 values at the nodes."""
        ...

    def at(self, quantity: Quantity, points: np.ndarray) -> np.ndarray: ...


@dataclass(frozen=True)
class Grains:
    """So many words of a field's buffer: each a place in the layout, as two fractions of 16
    bits."""

    first: int
    count: int


@dataclass(frozen=True, eq=False)
class Field:
    """A solver's state at `time` seconds: planes of f32 over the layout, from index `first` on.

    It never changes. The first of its `quantities` is the one that the layout names.
    """

    layout: Layout
    time: float
    buffer: "wgpu.GPUBuffer"
    first: int
    quantities: tuple[Quantity, ...]
    exact: Exact | None = None
    grains: Grains | None = None

    def quantity(self, name: str) -> Quantity:
        """The quantity of this name, or else the first."""
        return next((each for each in self.quantities if each.name == name), self.quantities[0])


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A field on the host at `time` seconds. `values[j, i]` lies at (x[i], y[j]).

    Values run on smoothly for a few nodes beyond the boundary, and mean nothing farther out.
    """

    layout: Layout
    time: float
    values: np.ndarray
    #: Of a steady field: what it is, with the range of its colours.
    steady: Quantity | None = None

    @classmethod
    def of(cls, layout: Layout, time: float, held: np.ndarray) -> "Snapshot":
        """From the flat values that a solver holds."""
        values = held.astype(float)
        values[layout.ghosts] = layout.ghost_rows @ values
        return cls(layout, time, values.reshape(layout.shape))

    @property
    def x(self) -> np.ndarray:
        return self.layout.origin[0] + self.layout.spacing[0] * np.arange(self.layout.shape[1])

    @property
    def y(self) -> np.ndarray:
        return self.layout.origin[1] + self.layout.spacing[1] * np.arange(self.layout.shape[0])
