"""The one protocol that progress, cancelling and the window are written against."""

from collections.abc import Callable, Sequence
from math import ceil
from typing import TYPE_CHECKING, Protocol

import numpy as np

from ..core.errors import Cancelled
from .field import Field, Snapshot
from .result import Result, Traces

if TYPE_CHECKING:
    from ..gpu.device import Gpu

# Short enough that a window sharing the device stays smooth.
LIVE_BATCH = 0.012
# Long enough that waiting for the GPU once a batch costs little.
HEADLESS_BATCH = 0.05
FRAME_BUDGET = 120 * 2**20  # bytes


class Simulation(Protocol):
    """A run in progress. Use it from one thread at a time."""

    engine: str
    #: Seconds in which the field's slowest motion goes round about once: a pace for slow motion.
    period: float
    #: When the field first moves, in seconds.
    onset: float
    #: The simulated seconds that were asked for; zero for a steady problem.
    duration: float

    @property
    def device(self) -> str: ...

    @property
    def resolution(self) -> str: ...

    @property
    def warnings(self) -> tuple[str, ...]: ...

    @property
    def time(self) -> float:
        """Simulated seconds so far."""
        ...

    @property
    def progress(self) -> float:
        """From 0 to exactly 1, when there is nothing left to compute."""
        ...

    @property
    def frame_times(self) -> list[float]:
        """Of the frames kept so far."""
        ...

    def advance(self, until: float | None = None, seconds: float = LIVE_BATCH) -> None:
        """Compute one batch of about `seconds` on the clock, stopping at simulated time `until`."""
        ...

    def field(self, gpu: "Gpu", frame: int | None = None) -> Field:
        """The field now, or a kept frame, on the GPU."""
        ...

    def resume(self, gpu: "Gpu", field: Field) -> None:
        """Go on from a field of this scene, earlier or later. The traces never skip: they grow
        only when the run comes to where they end."""
        ...

    def take_over(self, earlier: "Simulation") -> bool:
        """Go on from where a run of the scene before an edit has got to, if this engine can.

        Resuming from a field before that moment makes it a run of this scene alone again.
        """
        ...

    def snapshot(self, frame: int | None = None) -> Snapshot:
        """The field now, or a kept frame, copied to the host."""
        ...

    def traces(self) -> Traces:
        """The signals so far."""
        ...

    def finish(self) -> Result:
        """The result so far."""
        ...


class Stationary:
    """The part of a Simulation that is the same wherever nothing moves. Each batch refines it."""

    period, onset, duration, time = 1.0, 0.0, 0.0, 0.0

    @property
    def frame_times(self) -> list[float]:
        return []

    def resume(self, gpu: "Gpu", field: Field) -> None:
        """There is no other moment to go to."""

    def take_over(self, earlier: Simulation) -> bool:
        return False


def reached(simulation: Simulation, time: float) -> bool:
    """Whether `advance(until=time)` has nothing left to do."""
    return simulation.progress == 1 or simulation.time >= time * (1 - 1e-12)


def run_to_end(
    simulation: Simulation,
    progress: Callable[[float], object] | None = None,
    cancelled: Callable[[], bool] | None = None,
) -> Result:
    """Advance to the end, reporting progress and asking whether to stop between batches."""
    while simulation.progress < 1:
        if cancelled and cancelled():
            raise Cancelled("The run was cancelled.", simulation.finish())
        simulation.advance(seconds=HEADLESS_BATCH)
        if progress:
            progress(simulation.progress)
    return simulation.finish()


def frame_steps(times: Sequence[float], dt: float, stride: int, steps: int, size: int) -> list[int]:
    """The multiples of `stride` nearest to the times, thinned evenly so that frames of `size`
    bytes fit the budget."""
    strides = np.rint(np.asarray(times, float) / (dt * stride)).clip(1, steps // stride)
    chosen = np.unique(strides).astype(int) * stride
    return chosen[:: max(1, ceil(len(chosen) / max(1, FRAME_BUDGET // size)))].tolist()


class Pacer:
    """Learns how many steps fit in a given time."""

    def __init__(self) -> None:
        self._most, self._rate = 4, 1e9

    def steps(self, seconds: float) -> int:
        return max(1, min(self._most, int(self._rate * seconds)))

    def took(self, steps: int, seconds: float) -> None:
        rate = steps / max(seconds, 1e-9)
        # A short batch is mostly overhead: it may show that the rate is higher, never lower.
        if rate > self._rate or seconds > LIVE_BATCH / 2 or self._most == 4:
            self._rate = rate
        self._most = max(self._most, 8 * steps)
