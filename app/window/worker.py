"""The thread that solves, so that the GUI thread never does.

One batch of about 12 ms is in flight at a time. That must stay true: while a batch runs, the
canvas's own calls to the shared device wait for it.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from time import perf_counter

from PySide6.QtCore import QObject, Signal

from ...solvers import start
from ...solvers.gpu.device import Gpu
from ...solvers.result import Traces
from ...solvers.simulation import Simulation
from .document import Document

FRAME_SECONDS = 1 / 30
# A software adapter draws with the cores that a run needs, so the picture gives way to it.
BUSY_FRAME_SECONDS = 1 / 8
PLOT_SECONDS = 0.25
# On the clock, for one period of the slowest motion.
SLOW_PERIOD_SECONDS = 4.0


@dataclass(frozen=True, eq=False)
class Ticket:
    """One request. Every signal carries its ticket, so that news of an older one can be ignored."""

    document: Document


class Worker(QObject):
    """Keeps a slow-motion view going, and runs a scene at full speed beside it when asked."""

    started = Signal(Ticket, object)  # the view's Simulation, to be read for its labels alone
    moved = Signal(Ticket, object, float)  # the view's Field, and how many times slowed it is
    traced = Signal(Ticket, object)  # Traces so far
    progressed = Signal(Ticket, float)
    finished = Signal(Ticket, object)  # Result
    failed = Signal(Ticket, object)  # Exception

    def __init__(self, gpu: Gpu, device: str) -> None:
        super().__init__()
        self._gpu, self._device = gpu, device
        self._orders: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._view: tuple[Ticket, Simulation] | None = None
        self._run: tuple[Ticket, Simulation] | None = None
        self._shown_time = self._frame_clock = self._plot_clock = 0.0
        # The latest requests: an order that has been superseded is not even set up.
        self._next_view: Ticket | None = None
        self._next_run: Ticket | None = None
        self.paused = False
        self._thread = threading.Thread(target=self._loop, name="solver", daemon=True)
        self._thread.start()

    def view(self, ticket: Ticket) -> None:
        """Show a scene from its beginning. The old view goes on if this one cannot be set up."""
        self._next_view = ticket
        self._orders.put(lambda: self._guarded(ticket, self._start_view))

    def run(self, ticket: Ticket) -> None:
        self._next_run = ticket
        self._orders.put(lambda: self._guarded(ticket, self._start_run))

    def cancel(self) -> None:
        self._next_run = None
        self._orders.put(lambda: setattr(self, "_run", None))

    def close(self) -> None:
        """Stop. A long set-up cannot be interrupted, and is left to end with the process."""
        self._next_view = self._next_run = None
        self.blockSignals(True)
        self._orders.put(None)
        self._thread.join(timeout=1)

    def _loop(self) -> None:
        while True:
            due = self._frame_clock + self._frame_seconds - perf_counter()
            try:
                order = self._orders.get(timeout=0 if self._run else max(0.002, due))
            except Empty:
                self._work(frame_is_due=due <= 0 or not self._run)
                continue
            if order is None:
                return
            order()

    @property
    def _frame_seconds(self) -> float:
        return BUSY_FRAME_SECONDS if self._run and self._gpu.is_software else FRAME_SECONDS

    def _work(self, frame_is_due: bool) -> None:
        if frame_is_due:
            self._frame_clock = perf_counter()
            if self._view and not self.paused:
                self._guarded(self._view[0], self._advance_view)
        if self._run:
            self._guarded(self._run[0], self._advance_run)

    def _guarded(self, ticket: Ticket, action: Callable[[Ticket], None]) -> None:
        try:
            action(ticket)
        except Exception as error:  # whatever it is, the window must hear of it and live on
            if self._view and self._view[0] is ticket:
                self._view = None
            if self._run and self._run[0] is ticket:
                self._run = None
            self.failed.emit(ticket, error)

    def _start(self, ticket: Ticket) -> Simulation:
        return start(ticket.document.scene, self._device, gpu=self._gpu)

    def _start_view(self, ticket: Ticket) -> None:
        if ticket is not self._next_view:
            return
        simulation = self._start(ticket)
        if ticket is self._next_view:
            self._view, self._shown_time = (ticket, simulation), simulation.onset
            self.started.emit(ticket, simulation)
            self._advance_view(ticket)

    def _start_run(self, ticket: Ticket) -> None:
        if ticket is self._next_run:
            self._run = ticket, self._start(ticket)

    def _advance_view(self, ticket: Ticket) -> None:
        assert self._view
        if self._view[1].progress == 1:
            self._view = ticket, self._start(ticket)
        simulation = self._view[1]
        slowing = SLOW_PERIOD_SECONDS / simulation.period
        # A view that cannot keep up is not left with a debt of time.
        reached = max(simulation.onset, min(self._shown_time, simulation.time))
        self._shown_time = reached + self._frame_seconds / slowing
        simulation.advance(until=self._shown_time)
        self.moved.emit(ticket, simulation.field(self._gpu), slowing)
        if not self._run:
            self._plot(ticket, simulation)

    def _advance_run(self, ticket: Ticket) -> None:
        assert self._run
        simulation = self._run[1]
        simulation.advance()
        self.progressed.emit(ticket, simulation.progress)
        if simulation.progress < 1:
            return self._plot(ticket, simulation)
        result = simulation.finish()
        self._run = None
        _analysed(result.traces)
        self.finished.emit(ticket, result)

    def _plot(self, ticket: Ticket, simulation: Simulation) -> None:
        if (began := perf_counter()) > self._plot_clock:
            self.traced.emit(ticket, _analysed(simulation.traces()))
            # Long traces are plotted less often, so that plotting stays a small part of the work.
            self._plot_clock = began + max(PLOT_SECONDS, 30 * (perf_counter() - began))


def _analysed(traces: Traces) -> Traces:
    """The traces, with their spectrum worked out here and not on the GUI thread."""
    _ = traces.spectrum
    return traces
