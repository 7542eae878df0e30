"""The `plate-studio` command. Commands import what they need late, so that --help is quick."""

import os
import sys
import tempfile
from difflib import get_close_matches
from io import TextIOWrapper
from pathlib import Path

import typer

from . import (
    desktop,
    doctor,
    drawings,
    examples,
    fit,
    inspect,
    modes,
    reverb,
    run,
    sweep,
    tune,
    window,
)
from .reporting import reported

COMMANDS = {
    "open": window.open_window,
    "run": run.run,
    "modes": modes.modes,
    "inspect": inspect.inspect,
    "import": drawings.import_drawing,
    "export": drawings.export_drawing,
    "fit": fit.fit,
    "tune": tune.tune,
    "reverb": reverb.reverb,
    "sweep": sweep.sweep,
    "examples": examples.examples,
    "doctor": doctor.doctor,
    "desktop": desktop.desktop,
}

app = typer.Typer(
    help="Strike a plate, watch it and hear it. With no command, opens the window: "
    "plate-studio SCENE is plate-studio open SCENE.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _name, _command in COMMANDS.items():
    app.command(_name)(reported(_command))


def _with_command(arguments: list[str]) -> list[str]:
    first = arguments[0] if arguments else ""
    if first in ("-h", "--help") or first in COMMANDS:
        return arguments
    mistyped = not first.startswith("-") and get_close_matches(first, COMMANDS, cutoff=0.65)
    return arguments if mistyped and not Path(first).exists() else ["open", *arguments]


def main() -> None:
    if sys.argv[1:] == ["--version"]:
        from importlib.metadata import version

        return print(f"plate-studio {version('plate-studio')}")
    if isinstance(sys.stdout, TextIOWrapper):  # a pipe on Windows is otherwise in a code page
        sys.stdout.reconfigure(encoding="utf-8")
    if sys.platform == "linux":  # Mesa complains on standard error without it
        os.environ.setdefault("XDG_RUNTIME_DIR", tempfile.gettempdir())
    app(_with_command(sys.argv[1:]), prog_name="plate-studio")
