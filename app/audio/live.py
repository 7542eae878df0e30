"""Sending notes to the mixer's process."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue

from .mixer import Note, main


class LiveSound:
    """No call waits. `on_failure` is told, on another thread, why nothing can be heard."""

    def __init__(self, on_failure: Callable[[str], object]) -> None:
        self.volume, self.device, self._on_failure = 1.0, "", on_failure
        self._orders: SimpleQueue[tuple | None] = SimpleQueue()
        self._thread: threading.Thread | None = None

    def wake(self) -> None:
        """Start the process now, so that the first note need not wait for it."""
        if not (self._thread and self._thread.is_alive()):
            self._thread = threading.Thread(target=self._serve, name="live sound", daemon=True)
            self._thread.start()

    def send(self, order: Note | float | None) -> None:
        """A note, the frequency of a tone (0 for none), or None to still everything."""
        if order:
            self.wake()
        if self._thread:
            self._orders.put((self.volume, self.device, order))

    def close(self) -> None:
        if self._thread:
            self._orders.put(None)
            self._thread.join(timeout=2)
        self._thread = None

    def _serve(self) -> None:
        command = [sys.executable, "-c", f"from {main.__module__} import main; main()"]
        pipe, quiet = subprocess.PIPE, os.environ | {"OPENBLAS_NUM_THREADS": "1"}
        with (
            suppress(BrokenPipeError),
            subprocess.Popen(command, stdin=pipe, stdout=pipe, env=quiet) as process,
        ):
            assert process.stdin
            threading.Thread(target=self._listen, args=[process], daemon=True).start()
            for order in iter(self._orders.get, None):
                pickle.dump(order, process.stdin)
                process.stdin.flush()

    def _listen(self, process: subprocess.Popen) -> None:
        with suppress(ValueError):  # the pipe is closed along with the process
            for line in process.stdout or ():
                self._on_failure(line.decode(errors="replace").strip())
