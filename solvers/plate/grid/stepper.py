"""What the WGSL stepper and the Numba stepper have in common. setup.py has their equations."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

import numpy as np

if TYPE_CHECKING:
    import wgpu

    from ...gpu.device import Gpu

# The most forces, as steps × strikes, that one batch holds.
MAX_BATCH_FORCES = 2**18


@dataclass(frozen=True, eq=False)
class GridBatch:
    """The time steps from `start` to `stop`, with the strikes that act during them."""

    start: int
    stop: int
    #: A `LOAD_DTYPE` entry for each of those strikes.
    loads: np.ndarray
    #: Their forces in newtons, shape (steps, strikes).
    forces: np.ndarray
    #: For each step of the batch at which the field is kept, the index of its frame.
    frames: dict[int, int]


class GridStepper(Protocol):
    """Advances the state [w, d], which it holds in f32 over all the lattice's nodes."""

    #: "cpu", or "gpu: " and the adapter's name.
    name: str
    #: The most records that one batch may take.
    max_records: int

    def advance(
        self, batch: GridBatch, host_work: Callable[[], None]
    ) -> tuple[np.ndarray, int | None]:
        """Take a batch's steps, and call `host_work` when the host would otherwise wait.

        Returns the batch's records, shape (records, rows), and the step by which the run blew up,
        or None if it did not.
        """
        ...

    def subtract_rigid_motion(self, planes: np.ndarray) -> None:
        """Subtract a + b i + c j from w and from d. `planes` has a row (a, b, c) for each."""
        ...

    def read(self, frame: int | None = None) -> np.ndarray:
        """Return a copy on the host of [w, d], now or in a kept frame, shape (2, nodes)."""
        ...

    def export(self, gpu: "Gpu", frame: int | None = None) -> "wgpu.GPUBuffer":
        """Return a new buffer of [w, d], followed in a watched run by the peak of |w| so far."""
        ...

    def restore(self, gpu: "Gpu", exported: "wgpu.GPUBuffer", step: int) -> None:
        """Go on from the state that was exported at `step`."""
        ...
