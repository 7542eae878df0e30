"""Plays notes and tones as they happen, by sending commands to the mixer's process."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import IO

from . import mixer_process
from .commands import MixerCommand, PlayNoteCommand, SetToneCommand, SilenceCommand
from .mixer import Note

# The longest that closing waits for the process to end, in seconds.
_CLOSE_TIMEOUT_SECONDS = 2


class LiveSound:
    """Plays notes and a tone with little delay. Use it from one thread. Only `close` ever waits.

    The mixer's process starts when it is first needed, and again if it has died. `on_failure` is
    called on another thread, with a message for the user, whenever nothing can be heard.
    """

    def __init__(self, on_failure: Callable[[str], object]) -> None:
        #: From 0 to 1. It takes effect with the next command.
        self.volume = 1.0
        #: The name of the output device, or "" for the default one.
        self.device = ""
        self._on_failure = on_failure
        self._connection: _MixerConnection | None = None

    def start(self) -> None:
        """Start the process if it is not running, so that the first note need not wait for it."""
        if not (self._connection and self._connection.is_open):
            self._connection = _MixerConnection(self._on_failure)

    def play_note(self, note: Note) -> None:
        """Start a note, over whatever is already sounding."""
        self._post(PlayNoteCommand(self.volume, self.device, note))

    def set_tone(self, frequency_hz: float) -> None:
        """Sound a steady sine tone, or change its frequency. Zero turns it off."""
        self._post(SetToneCommand(self.volume, self.device, frequency_hz))

    def silence(self) -> None:
        """Stop all the notes and the tone."""
        self._post(SilenceCommand(self.volume, self.device))

    def close(self) -> None:
        """End the process, and wait briefly for it to go."""
        if self._connection:
            self._connection.close()
        self._connection = None

    def _post(self, command: MixerCommand) -> None:
        if command.makes_sound:
            self.start()
        if self._connection:
            self._connection.post(command)


class _MixerConnection:
    """One run of the mixer's process, with a thread that watches it and one that writes to it."""

    def __init__(self, on_failure: Callable[[str], object]) -> None:
        #: False once the process has ended, or has failed to start.
        self.is_open = True
        self._is_closing = False
        self._on_failure = on_failure
        # None tells the writing thread to close the pipe.
        self._commands: SimpleQueue[MixerCommand | None] = SimpleQueue()
        self._supervisor = threading.Thread(target=self._supervise, name="live sound", daemon=True)
        self._supervisor.start()

    def post(self, command: MixerCommand) -> None:
        """Queue a command for the process. It is dropped if that has ended."""
        if self.is_open:
            self._commands.put(command)

    def close(self) -> None:
        """Ask the process to end, and wait briefly for it to go."""
        self._is_closing = True
        self._commands.put(None)
        self._supervisor.join(_CLOSE_TIMEOUT_SECONDS)

    def _supervise(self) -> None:
        """Run the process to its end, and report that unless it was asked for."""
        try:
            status = self._run_process()
        except OSError as error:
            problem = f"Live sound could not start ({error.strerror})."
        else:
            cause = f"was killed by signal {-status}" if status < 0 else f"ended with code {status}"
            problem = f"Live sound stopped, because its process {cause}."
        # This comes before the report, so that a note played in answer starts a new process.
        self.is_open = False
        if not self._is_closing:
            self._on_failure(f"{problem} Play another note to try again.")

    def _run_process(self) -> int:
        """Start the process, and pass on its messages until it ends. Returns its exit status."""
        # -P keeps the working folder off the module path. A user's own platform.py there would
        # otherwise be run in place of the standard library's.
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", mixer_process.__name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # a block is too small to share out
        )
        assert process.stdin and process.stdout
        writer = threading.Thread(
            target=self._write_commands, args=[process.stdin], name="live commands", daemon=True
        )
        writer.start()
        with process.stdout:
            for line in process.stdout:
                self._on_failure(line.decode(errors="replace").strip())
        self._commands.put(None)
        writer.join()
        return process.wait()

    def _write_commands(self, pipe: IO[bytes]) -> None:
        """Write the queued commands to the process, and then close its input."""
        # A write fails if the process has died, which the supervisor reports.
        with suppress(OSError), pipe:
            for command in iter(self._commands.get, None):
                pickle.dump(command, pipe)
                pipe.flush()
