"""The files of a run. They appear together and whole, or not at all."""

import csv
import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from ...solvers import Result, save_scene
from ...solvers.core.files import staged_folder
from ...solvers.dsp.spectra import Spectrum
from ...solvers.results.result import ResultTable, Traces
from ..audio.sound import Sound
from ..render.picture import picture

_ROWS_AT_ONCE = 20_000
_OUTPUT = re.compile(r"\w+\.(csv|png|wav)")


def write_results(
    result: Result, folder: Path, extra: dict[str, Any], with_scene: bool
) -> dict[str, Any]:
    """Write the files, and return the summary with `extra` added to it."""
    summary, sound = result.summary() | extra, Sound.of(result.traces)
    with staged_folder(folder) as scratch:
        if with_scene:
            save_scene(result.scene, scratch / "scene.toml")
        for name, table in (tables := result.tables()).items():
            write_table(table, scratch / f"{name}.csv")
        if "probes" not in tables:
            write_probes(result.traces, scratch / "probes.csv")
        if result.field:
            picture(result.field).save(scratch / "field.png")
        if result.profiles:
            write_profiles(result.profiles, scratch / "profiles.csv")
        if sound:
            write_sound(sound, scratch / "sound.wav")
            unit = "pascals" if result.traces.microphones else "metres_per_second"
            summary[f"{unit}_per_unit"] = sound.scale
            summary["channels"] = list(result.traces.channels)
        summary["files"] = sorted([file.name for file in scratch.iterdir()] + ["summary.json"])
        (scratch / "summary.json").write_text(json.dumps(summary, indent=2) + "\n", "utf-8")
        stale = set(filter(_OUTPUT.fullmatch, earlier_files(folder))) - set(summary["files"])
    for name in stale:  # they would pass for this run's
        (folder / name).unlink(missing_ok=True)
    return summary


def earlier_files(folder: Path) -> set[str]:
    """The files that an earlier run says it wrote here."""
    try:
        return set(map(str, json.loads((folder / "summary.json").read_text("utf-8"))["files"]))
    except (OSError, ValueError, KeyError, TypeError):
        return set()


def write_sound(sound: Sound, path: Path, subtype: str = "PCM_24") -> None:
    with path.open("wb") as file:
        soundfile.write(file, sound.samples, sound.sample_rate, subtype, format="WAV")


def write_spectrum(spectrum: Spectrum, path: Path) -> None:
    table = np.column_stack([spectrum.frequencies_hz, spectrum.levels_db])
    np.savetxt(path, table, ["%.9g", "%.2f"], ",", header="frequency_hz,level_db", comments="")


def write_probes(traces: Traces, path: Path) -> None:
    columns = {"time_s": traces.time} | {
        f"{_as_text(name)}.{quantity}": values
        for name, quantities in traces.probes.items()
        for quantity, values in quantities.items()
    }
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerow(columns)
        for first in range(0, traces.samples, _ROWS_AT_ONCE):
            block = np.column_stack([v[first : first + _ROWS_AT_ONCE] for v in columns.values()])
            np.savetxt(file, block, ["%.12g"] + ["%.7g"] * (len(columns) - 1), delimiter=",")


def write_profiles(profiles: dict[str, dict[str, np.ndarray]], path: Path) -> None:
    """One below another. Inside a wall the values are left empty."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["profile", *next(iter(profiles.values()))])
        for name, columns in profiles.items():
            for row in np.column_stack(list(columns.values())):
                writer.writerow([_as_text(name), *("" if np.isnan(v) else f"{v:.7g}" for v in row)])


def write_table(table: ResultTable, path: Path) -> None:
    """With every digit. A value that does not exist is left empty."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(_as_text, table.columns))
        for row in table.rows:
            writer.writerow(map(_cell, row))


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return _as_text(value)
    return value if value is None or isinstance(value, int) else float(value)


def _as_text(name: str) -> str:
    """A name that a spreadsheet will not take for a formula."""
    return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name
