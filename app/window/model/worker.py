"""The thread that solves, so that the GUI thread never does.

One batch of about 12 ms is in flight at a time. That must stay true: while a batch runs, the
canvas's own calls to the shared device wait for it.
"""

import threading
from collections.abc import Callable, Generator
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from queue import Empty, SimpleQueue
from time import perf_counter
from typing import Any

from PySide6.QtCore import QObject, Signal

from ....solvers import Result, Scene, start
from ....solvers.gpu import Gpu
from ....solvers.gpu.device import device_faults
from ....solvers.results.simulation import Simulation, has_reached
from .set_ups import SetUps, awaited
from .slow_motion import SlowMotion, run_marks
from .steady_view import Steady

FRAME_SECONDS = 1 / 30
# A software adapter draws with the cores that a job needs, so the picture gives way to it.
BUSY_FRAME_SECONDS = 1 / 5
PLOT_SECONDS = 0.25
BUSY_PLOT_SECONDS = 0.7

# Work that is done a little at a time. It yields the part done, and returns what it has made.
Steps = Generator[float, None, Any]
# From a scene, the name of a device, and the GPU.
Viewer = Callable[[Scene, str, Gpu], Simulation]


@dataclass(eq=False)
class Ticket:
    """One request. Every signal carries its ticket, so that news of an older one can be ignored."""

    scene: Scene
    #: What makes the simulation of a view, and whether that is of the scene's own run.
    viewer: Viewer | None = None
    is_plain: bool = True
    is_wanted: bool = True


@dataclass(frozen=True)
class About:
    """What the window says of a simulation."""

    engine: str
    device: str
    resolution: str
    warnings: tuple[str, ...]
    duration: float

    @classmethod
    def of(cls, run: Simulation) -> "About":
        return cls(run.engine, run.device, run.resolution, run.warnings, run.duration)


class Worker(QObject):
    """Keeps a slow-motion view going, with runs and exports beside it."""

    started = Signal(Ticket, About)
    moved = Signal(Ticket, object)  # Frame
    traced = Signal(Ticket, object)  # Traces so far
    progressed = Signal(Ticket, float)
    finished = Signal(Ticket, object)  # what a job has made
    failed = Signal(Ticket, object)  # Exception

    def __init__(self, gpu: Gpu, device: str) -> None:
        super().__init__()
        self.gpu, self._device = gpu, device
        self.paused, self.pace = False, 1.0
        self._orders: SimpleQueue[tuple[Ticket | None, Callable[[], None]] | None] = SimpleQueue()
        self._view: tuple[Ticket, SlowMotion | Steady] | None = None
        self._set_ups = SetUps[tuple[Ticket, bool]](lambda asked: self._viewed(asked[0]))
        self._jobs: dict[Ticket, Steps] = {}
        self._frame_clock = self._plot_clock = 0.0
        self._plotted_until = -1.0
        self._thread = threading.Thread(target=self._loop, name="solver", daemon=True)
        self._thread.start()

    def view(self, ticket: Ticket, keeps_time: bool) -> None:
        """Show a scene. The old view goes on if this one cannot be set up."""
        self._orders.put((ticket, lambda: self._tend_set_ups((ticket, keeps_time))))

    def steer(self, action: Callable[[SlowMotion | Steady], None]) -> None:
        """Act on the view, in its turn."""
        self._orders.put((None, lambda: action(self._view[1]) if self._view else None))

    def replot(self) -> None:
        """Send the view's traces again, in place of those of a run that was given up."""
        self._orders.put((None, self._replot))

    def _replot(self) -> None:
        for ticket in [each for each in self._jobs if not each.is_wanted]:
            self._jobs.pop(ticket).close()
        self._plotted_until = -1.0
        if self._view and self._view[0].is_wanted and self.paused:
            self._advance_view()

    def begin(self, ticket: Ticket, steps: Steps) -> None:
        """Take on a job. It is closed as soon as its ticket is no longer wanted."""
        self._orders.put((ticket, lambda: self._jobs.update({ticket: steps})))

    def close(self) -> None:
        """Stop. A set-up that is under way is left to end with the process."""
        self.blockSignals(True)
        self._orders.put(None)
        self._thread.join(timeout=3)

    def simulation(self, scene: Scene) -> Simulation:
        return start(scene, self._device, gpu=self.gpu, watched=True)

    def _viewed(self, ticket: Ticket) -> Simulation:
        assert ticket.viewer
        return ticket.viewer(ticket.scene, self._device, self.gpu)

    def set_up(self, scene: Scene) -> Generator[float, None, Simulation]:
        """As part of a job, which can then be cancelled and leaves the view running."""
        return awaited(lambda: self.simulation(scene))

    def running(self, ticket: Ticket) -> Generator[float, None, Result]:
        """The job of running a scene at full speed. The view of that scene gets its frames."""
        simulation = yield from self.set_up(ticket.scene)
        marks = run_marks(simulation.duration).tolist() if simulation.duration else []
        for mark in [*marks, float("inf")]:
            while not has_reached(simulation, mark):
                simulation.advance(until=mark)
                self._plot(ticket, simulation)
                yield simulation.progress
            view = self._view
            if (
                view
                and view[0].scene is ticket.scene
                and view[0].is_plain
                and simulation.progress < 1
            ):
                view[1].keep(simulation.field(self.gpu))
        result = simulation.finish()
        result.traces.precompute()
        return result

    def _loop(self) -> None:
        while True:
            is_seeking = bool(self._view and self._view[1].goal is not None)
            due = 0 if is_seeking else self._frame_clock + self._frame_seconds - perf_counter()
            try:
                order = self._orders.get(timeout=0 if self._jobs else max(0.002, due))
            except Empty:
                self._work(frame_is_due=due <= 0 or not self._jobs)
                continue
            if order is None:
                break
            ticket = order[0] or (self._view and self._view[0])
            if ticket and (ticket.is_wanted or not order[0]):
                self._guarded(ticket, order[1])
        for steps in self._jobs.values():
            steps.close()
        self._view, self._jobs = None, {}

    @property
    def _frame_seconds(self) -> float:
        return BUSY_FRAME_SECONDS if self._jobs and self.gpu.is_software else FRAME_SECONDS

    def _work(self, frame_is_due: bool) -> None:
        self._tend_set_ups()
        if frame_is_due:
            self._frame_clock = perf_counter()
            is_moving = self._view and not self.paused and self._view[1].simulation.duration
            if self._view and (self._view[1].goal is not None or is_moving):
                self._guarded(self._view[0], self._advance_view)
        for ticket in list(self._jobs):
            self._guarded(ticket, partial(self._advance_job, ticket))

    def _guarded(self, ticket: Ticket, action: Callable[[], None]) -> None:
        try:
            with device_faults():
                action()
        except Exception as error:  # whatever it is, the window must hear of it and live on
            if self._view and self._view[0] is ticket:
                self._view = None
            self._jobs.pop(ticket, None)
            self.failed.emit(ticket, error)

    def _tend_set_ups(self, asked: tuple[Ticket, bool] | None = None) -> None:
        self._set_ups.waiting = asked or self._set_ups.waiting
        for (ticket, keeps_time), made in self._set_ups.finished():
            self._guarded(ticket, partial(self._start_view, ticket, made, keeps_time))

    def _start_view(self, ticket: Ticket, made: Future[Simulation], keeps_time: bool) -> None:
        """It is shown even if a newer edit has come meanwhile: a drag is a stream of them."""
        simulation, old = made.result(), self._view and self._view[1]
        if simulation.duration:
            old = old if keeps_time and isinstance(old, SlowMotion) else None
            motion = SlowMotion(simulation, self.gpu)
            if not (old and motion.join(old)):
                motion.seek(self._first_time(simulation, old))
        else:
            motion = Steady(simulation, self.gpu)
        self._view, self._plotted_until = (ticket, motion), -1.0
        self.started.emit(ticket, About.of(simulation))
        self._advance_view()

    def _first_time(self, simulation: Simulation, old: SlowMotion | None) -> float:
        time = simulation.onset
        if old:
            time = old.simulation.time if old.goal is None else old.goal
            if not self.paused:  # no farther than can be reached at once
                time = max(simulation.onset, min(time, simulation.onset + simulation.period / 8))
        return time if time < simulation.duration else 0

    def _advance_view(self) -> None:
        assert self._view
        ticket, motion = self._view
        if isinstance(motion, Steady):
            self.moved.emit(ticket, motion.frame(0))
            self.started.emit(ticket, About.of(motion.simulation))
            return self.traced.emit(ticket, motion.simulation.traces().precompute())
        motion.pace = self.pace
        self.moved.emit(ticket, motion.frame(0 if self.paused else self._frame_seconds))
        has_traces = ticket.is_plain or motion.simulation.traces().samples
        if has_traces and not self._jobs and motion.simulation.time > self._plotted_until:
            is_last = self.paused and motion.goal is None
            if self._plot(ticket, motion.simulation, at_once=is_last):
                self._plotted_until = motion.simulation.time

    def _advance_job(self, ticket: Ticket) -> None:
        if not ticket.is_wanted:
            return self._jobs.pop(ticket).close()
        try:
            self.progressed.emit(ticket, next(self._jobs[ticket]))
        except StopIteration as end:
            del self._jobs[ticket]
            self.finished.emit(ticket, end.value)
            if self._view and self.paused:  # the timeline may have grown
                self._advance_view()

    def _plot(self, ticket: Ticket, simulation: Simulation, at_once: bool = False) -> bool:
        if (began := perf_counter()) < self._plot_clock and not at_once:
            return False
        self.traced.emit(ticket, simulation.traces().precompute())
        # Long traces are plotted less often, so that plotting stays a small part of the work.
        self._plot_clock = began + max(
            BUSY_PLOT_SECONDS if self._jobs else PLOT_SECONDS, 30 * (perf_counter() - began)
        )
        return True
