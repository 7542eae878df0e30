"""What commands print, and the status that they exit with."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import TYPE_CHECKING, Any

import typer

if TYPE_CHECKING:
    from ..audio.sound import Sound

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print(f"Warning: {warning}", file=sys.stderr)


def print_json(data: dict[str, Any]) -> None:
    print(json.dumps(data, indent=2))


def print_table(rows: list[list[str]], align: str) -> None:
    """Plain columns; `align` has a < or a > for each."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map("{:{}{}}".format, row, align, widths)).rstrip())


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """Yield a function that takes the part done. Only a terminal shows the bar."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(label, total=1)
        yield lambda done: bar.update(task, completed=done)


def play_sound(sound: "Sound | None") -> None:
    """To its end. A machine that cannot play it gives only a warning."""
    from ..audio import playback

    try:
        if sound:
            playback.play(sound, wait=True)
        else:
            warn(["There is nothing to play: no sound reached a microphone."])
    except playback.NoSound as error:
        warn([str(error)])


def reported(command: Callable[..., None]) -> Callable[..., None]:
    """Make a command end in a message and an exit status, never in a traceback."""

    @wraps(command)
    def guarded(**options: Any) -> None:
        try:
            return command(**options)
        except (typer.Exit, BrokenPipeError):
            raise
        except KeyboardInterrupt:
            status, report = INTERRUPTED, {"error": "Interrupted."}
        except Exception as error:
            if os.environ.get("PLATE_STUDIO_TRACEBACK"):
                raise
            status, report = _explained(error)
        print(f"Error: {report['error']}", file=sys.stderr)
        if options.get("as_json"):
            print_json(report)
        raise typer.Exit(status)

    return guarded


def _explained(error: Exception) -> tuple[int, dict[str, Any]]:
    from ...solvers import RunError, SceneError
    from ...solvers.core.errors import COARSEN_ADVICE

    match error:
        case SceneError():
            return BAD_INPUT, {"error": str(error), "field": error.field}
        case RunError():
            message = str(error)
        case MemoryError():
            message = f"The memory ran out. {COARSEN_ADVICE}, or shorten run.duration."
        case OSError():
            message = f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}."
        case _:
            message = (
                f"An internal fault: {type(error).__name__}: {error}. "
                "Set PLATE_STUDIO_TRACEBACK=1 to see where."
            )
    return FAILED, {"error": message}
