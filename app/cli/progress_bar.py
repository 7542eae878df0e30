"""The progress bar of a command's long call, and the way in which Ctrl-C stops that call."""

import signal
import sys
import threading
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING, Any, NoReturn, Self

if TYPE_CHECKING:
    from ...solvers.core.progress import Progress


class TerminalProgress:
    """A block of work with a bar on the terminal, which Ctrl-C ends with `KeyboardInterrupt`.

    Give the work `progress`, or for a function of the Python API, `callbacks`. Since it can then be
    cancelled, it runs whatever cannot be interrupted on another thread, and the main thread stays
    free to take the signal. The bar pulses until the work first reports.
    """

    def __init__(self, label: str) -> None:
        self._label = label
        self._bar: Any = None
        self._is_interrupted = False
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        if sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import Progress as RichProgress

            self._bar = RichProgress(console=Console(stderr=True), transient=True)
            self._task = self._bar.add_task(self._label, total=None)
            self._cleanup.enter_context(self._bar)
        is_main = threading.current_thread() is threading.main_thread()
        if is_main and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            signal.signal(signal.SIGINT, self._interrupt)
            self._cleanup.callback(signal.signal, signal.SIGINT, signal.default_int_handler)
        return self

    def __exit__(self, *exception: object) -> None:
        self._cleanup.close()
        if self._is_interrupted:
            raise KeyboardInterrupt

    @property
    def callbacks(self) -> dict[str, Any]:
        """The keyword arguments `progress` and `cancelled`, for a function of the Python API."""
        return {"progress": self.report, "cancelled": lambda: self._is_interrupted}

    @cached_property
    def progress(self) -> "Progress":
        """The same two callbacks as one `Progress`."""
        from ...solvers.core.progress import Progress

        return Progress(self.report, lambda: self._is_interrupted)

    def report(self, fraction: float) -> None:
        """Show that this fraction of the work is done."""
        if self._bar:
            self._bar.update(self._task, completed=fraction, total=1)

    def set_label(self, label: str) -> None:
        """Change the words beside the bar."""
        if self._bar:
            self._bar.update(self._task, description=label)

    def _interrupt(self, *signal_and_frame: object) -> NoReturn:
        # Python drops an exception that is raised within a finaliser or a callback from C. The flag
        # then cancels the work at its next check.
        self._is_interrupted = True
        raise KeyboardInterrupt
