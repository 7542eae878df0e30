"""A scalar on a grid: on the GPU for drawing, or on the host for keeping."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from .geometry.region import Edge, Region

if TYPE_CHECKING:
    import wgpu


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


@dataclass(frozen=True, eq=False)
class Field:
    """The f32 values that start at index `first` of a solver's own buffer, at `time` seconds.

    It is no copy: once the solver has stepped on, the buffer holds a later field. Kept frames stay.
    """

    layout: Layout
    time: float
    buffer: "wgpu.GPUBuffer"
    first: int


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A field on the host at `time` seconds. `values[j, i]` lies at (x[i], y[j]).

    Values run on smoothly for a few nodes beyond the boundary, and are zero farther out.
    """

    layout: Layout
    time: float
    values: np.ndarray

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
