"""The view of a problem in which nothing moves: it only gets better, a round at a time."""

from time import perf_counter

from ....solvers.core.errors import Cancelled
from ....solvers.gpu.device import Gpu
from ....solvers.results.simulation import Simulation
from ....solvers.scene.base import Scene
from .slow_motion import Frame

# Rounds that end within this many seconds of one another are shown as one frame.
_FRAME_WORK_SECONDS = 0.04


class SteadyView:
    """Makes the frames of a steady simulation, as a `SlowMotion` does for one that moves."""

    def __init__(self, scene: Scene, simulation: Simulation, gpu: Gpu) -> None:
        self.simulation = simulation
        self._scene = scene
        self._gpu = gpu
        self._frame: Frame | None = None
        self._is_cancelled = False

    @property
    def has_more(self) -> bool:
        """Whether there is a better frame to come."""
        return not self._is_cancelled and not (self._frame and self.simulation.progress == 1)

    def next_frame(self) -> Frame:
        """Refine for a while, and return the frame. The first comes at once, to follow a drag."""
        deadline = perf_counter() + _FRAME_WORK_SECONDS
        try:
            while self._frame and self.simulation.progress < 1 and perf_counter() < deadline:
                self.simulation.advance()
        except Cancelled:  # by a newer edit
            self._is_cancelled = True
        field = self.simulation.field(self._gpu)
        if not self._frame or self._frame.field is not field:
            self._frame = Frame(self._scene, field, object(), 1.0, 0.0)
        return self._frame
