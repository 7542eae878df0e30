"""The view of a problem in which nothing moves: it only gets better, a round at a time."""

from time import perf_counter

from ....solvers.gpu import Gpu
from ....solvers.results.field import Field
from ....solvers.results.simulation import Simulation
from .slow_motion import Frame

# Rounds that end within this many seconds of one another are shown as one.
_FRAME_WORK = 0.04


class Steady:
    """It answers to the same orders as a SlowMotion, and most mean nothing to it."""

    def __init__(self, simulation: Simulation, gpu: Gpu) -> None:
        self.simulation, self._gpu, self._frame = simulation, gpu, None

    @property
    def goal(self) -> float | None:
        """None once there is nothing left to show."""
        return None if self._frame and self.simulation.progress == 1 else 0.0

    def keep(self, field: Field) -> None: ...

    def seek(self, time: float, slack: float = 0.0) -> None: ...

    def step(self, seconds: float) -> None: ...

    def frame(self, seconds: float) -> Frame:
        """The first is shown at once, so that the field keeps up with a drag."""
        deadline = perf_counter() + _FRAME_WORK * bool(self._frame)
        while self.simulation.progress < 1 and perf_counter() < deadline:
            self.simulation.advance()
        field = self.simulation.field(self._gpu)
        if not self._frame or self._frame.field is not field:
            self._frame = Frame(field, object(), 1.0, 0.0)
        return self._frame
