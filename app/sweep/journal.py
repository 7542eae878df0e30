"""The file in which a sweep records each case as it ends, so that none is solved twice.

Each line is the JSON list `[key, values, warnings, engine]`. The first release wrote no engine, and
let each case choose its own, so for such a line the engine is worked out again.
"""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ...solvers import SceneError
from ...solvers.plate.engine_choice import has_too_many_holes
from ...solvers.scene.plate.schema import PlateScene
from ...solvers.studies.sweep.cases import Case
from .evaluation import CaseEvaluator, CaseOutcome
from .settings import SweepMeasure

# In the first release, any `run.cells` but this one selected the grid.
_FIRST_RELEASE_CELLS = 96
# The paths whose values decided which engine listed a plate's modes in the first release.
_ENGINE_PATHS = "run", "run.cells", "run.time_step", "plate", "plate.dome_height", "holes"


class _JournalEntry(NamedTuple):
    values: dict[str, float]
    warnings: list[str]
    engine: str | None = None


class SweepJournal:
    """The journal of one sweep. Other sweeps may have written in the same file."""

    def __init__(self, file: Path, evaluator: CaseEvaluator) -> None:
        self._file = file
        self._evaluator = evaluator
        self._entries: dict[str, _JournalEntry] = {}
        with suppress(OSError), file.open("rb") as lines:
            for line in lines:
                with suppress(ValueError, TypeError):  # a kill may have cut it short
                    key, *fields = json.loads(line)
                    self._entries[key] = _JournalEntry(*fields)

    def find(self, key: str, case: Case) -> CaseOutcome | None:
        """Return a case's last recorded outcome, unless another engine solved it."""
        entry = self._entries.get(key)
        if entry is None:
            return None
        wanted = self._evaluator.engine
        if wanted and wanted != (entry.engine or self._first_release_engine(case, entry)):
            return None
        return CaseOutcome(entry.values, entry.warnings)

    def record(self, key: str, outcome: CaseOutcome) -> None:
        """Add a case's outcome. It begins with a line end, in case the last line was cut short."""
        entry = _JournalEntry(outcome.values, outcome.warnings, self._evaluator.engine)
        with self._file.open("a", encoding="utf-8") as file:
            file.write("\n" + json.dumps([key, *entry]))

    def _first_release_engine(self, case: Case, entry: _JournalEntry) -> str | None:
        """Return the engine with which the first release solved a case, if that can be told."""
        scene = self._evaluator.scene
        if not isinstance(scene, PlateScene):
            return scene.kind
        if self._evaluator.measure == SweepMeasure.RUN:
            return _infer_run_engine(entry.values)
        changes = {path: value for path, value in case.items() if path in _ENGINE_PATHS}
        # The engine is spelled out, or a change of the cells to 96 would now select the grid.
        engine = "auto" if "run" in changes else scene.run.engine
        try:
            if changes:
                scene = scene.edited(changes | {"run.engine": engine})
            return _first_release_mode_engine(scene)
        except SceneError:
            return None


def _infer_run_engine(values: dict[str, float]) -> str:
    """Return the engine of a plate's run, from the keys that only its summary has."""
    if "complete_below_hz" in values:
        return "shell"
    return "modal" if "modes" in values or "peak_deflection_m" in values else "grid"


def _first_release_mode_engine(scene: PlateScene) -> str:
    """Return the engine that listed a plate's modes in the first release."""
    if scene.run.engine != "auto":
        return scene.run.engine
    if scene.plate.dome_height:
        return "shell"
    has_grid_settings = scene.run.cells != _FIRST_RELEASE_CELLS or scene.run.time_step
    return "grid" if has_grid_settings or has_too_many_holes(scene) else "modal"
