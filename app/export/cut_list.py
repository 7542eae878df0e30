"""A set of tuned plates as files: the cut list, and a scene and drawings for each note."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...solvers.core.units import LENGTH, MASS
from ...solvers.formats.drawing_export import write_drawing
from ...solvers.plate.dispatch import shape_of
from ...solvers.results.contours import nodal_lines
from ...solvers.results.result import ResultTable
from ...solvers.studies.tuning.notes import Note
from ...solvers.studies.tuning.tuner import Setting, Tuner, Unreachable
from ..editing.document import text_for
from .results import write_table

TABLE = "cut-list.csv"


def file_names(notes: Iterable[Note]) -> list[str]:
    return [TABLE, *(note.name + end for note in notes for end in (".toml", ".svg", ".dxf"))]


@dataclass(frozen=True, eq=False)
class CutList:
    """Each note is in `settings`, or else in `refusals` with the reason."""

    tuner: Tuner
    settings: dict[Note, Setting]
    refusals: dict[Note, str]

    @classmethod
    def of(cls, tuner: Tuner, notes: list[Note], progress: Callable[[float], object]) -> "CutList":
        made = cls(tuner, {}, {})
        for n, note in enumerate(notes):
            progress(n / len(notes))
            try:
                made.settings[note] = tuner.tuned(note)
            except Unreachable as error:
                made.refusals[note] = str(error)
        return made

    def warnings(self) -> list[str]:
        found = self.settings.items()
        own = [f"{note.name}: {each}" for note, s in found for each in self.tuner.warnings(s)]
        return [*self.tuner.notes, *own]

    def summary(self) -> dict[str, Any]:
        return {
            "varied": self.tuner.knob.name,
            "notes": [self.tuner.row(*each) for each in self.settings.items()],
            "unreachable": {note.name: reason for note, reason in self.refusals.items()},
            "warnings": self.warnings(),
        }

    def shown(self, unit: str = "mm") -> list[list[str]]:
        knob = self.tuner.knob
        rows = [["Note", "Hz", "Cents", "Mode", knob.name.capitalize(), "Size", "Mass"]]
        for row in self.summary()["notes"]:
            sides = (
                LENGTH.write(row[f"{key}_m"], unit, 5) for key in ("width", "height", "thickness")
            )
            value = knob.dimension.show(row["value"], 5)
            value = LENGTH.write(row["value"], unit, 5) if knob.dimension is LENGTH else value
            size = " × ".join(side.split()[0] for side in sides) + f" {unit}"
            rows.append([
                row["note"], f"{row['frequency_hz']:.2f}", f"{row['cents']:+z.2f}",
                str(row["mode"]), value, size, MASS.show(row["mass_kg"], 3),
            ])  # fmt: skip
        return rows

    def write(self, folder: Path, text: str = "", beside: Path | None = None) -> None:
        """Each scene keeps the comments of `text`, and is to lie `beside` that path in the end."""
        rows = self.summary()["notes"]
        write_table(
            ResultTable(tuple(rows[0]), [tuple(row.values()) for row in rows]), folder / TABLE
        )
        for note, setting in self.settings.items():
            scene, count = setting.scene, len(setting.listing.frequencies_hz)
            lines = nodal_lines(shape_of(scene, setting.index + 1, count))
            for ending in (".svg", ".dxf"):
                write_drawing(scene, folder / (note.name + ending), lines)
            titled = scene.edited({"title": f"Tuned to {note.name}"})
            (folder / f"{note.name}.toml").write_bytes(text_for(titled, text, beside).encode())
