"""Work on a thread of its own, of which only the latest is wanted."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from PySide6.QtCore import QObject, Signal

from ....solvers import Cancelled
from ....solvers.gpu.device import device_faults

# Work calls this often, with the part done if it knows. It raises once the work is not wanted.
Report = Callable[..., None]


class Errand(QObject):
    progressed = Signal(float)
    failed = Signal(Exception)
    busied = Signal()
    _told = Signal(object, object, object)  # the thread, what to call in the GUI's, and with what

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._wanted: threading.Thread | None = None
        self._threads: list[threading.Thread] = []
        self._told.connect(self._hear)

    @property
    def is_busy(self) -> bool:
        return self._wanted is not None

    def begin(self, work: Callable[[Report], Any], then: Callable[[Any], object]) -> None:
        shown = -1

        def report(done: float | None = None) -> None:
            nonlocal shown
            if self._wanted is not thread:
                raise Cancelled("It was stopped.")
            if done is not None and shown != (shown := round(200 * done)):
                self._told.emit(thread, self.progressed.emit, done)

        def run() -> None:
            try:
                with device_faults():
                    ending = then, work(report)
            except Exception as error:  # whatever it is, the dialog must say so and live on
                ending = self.failed.emit, error
            with suppress(RuntimeError):  # the window may have gone
                self._told.emit(thread, self._end, ending)

        self._wanted = thread = threading.Thread(target=run, name="job", daemon=True)
        self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]
        thread.start()
        self.busied.emit()

    def _hear(self, thread: threading.Thread, slot: Callable[[Any], object], value: Any) -> None:
        if thread is self._wanted:
            slot(value)

    def _end(self, ending: tuple[Callable[[Any], object], Any]) -> None:
        self.stop()
        ending[0](ending[1])

    def stop(self, patience: float = 0.0) -> None:
        """It waits up to `patience` seconds for the work to tidy up."""
        self._wanted = None
        for thread in self._threads:
            thread.join(patience)
        self.busied.emit()
