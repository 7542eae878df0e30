"""Solving one case of a sweep, as a worker does.

A case's files travel back as bytes, because a cluster's workers need share no disk.
"""

import hashlib
import json
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import numpy as np

from ...solvers import Result, RunError, Scene, SceneError, save_scene
from ...solvers.core.progress import Progress
from ...solvers.dispatch import as_plate, run_scene
from ...solvers.plate.limits import check_mode_count
from ...solvers.plate.mode_request import ModeRequest, Purpose
from ...solvers.plate.mode_solver import ModeSolver
from ...solvers.results.simulation import RunOptions
from ...solvers.scene.materials import Material, personal_library
from ...solvers.scene.plate.schema import STRIKE, PlateScene
from ...solvers.scene.schema import normalise_name
from ...solvers.studies.sweep.cases import Case
from ...solvers.studies.sweep.engine import choose_sweep_engine
from .settings import SweepMeasure, SweepSettings

# The lists of a plate's scene that its modes do not depend on.
_EXCITERS_AND_SENSORS = "strikes", "probes", "pickups", "microphones"
# The summary's values that come first where a run has them, since the first column is plotted.
_HEADLINE_KEYS = "peak_deflection_m", "shape_factor"


@dataclass(frozen=True)
class CaseOutcome:
    """What one case gave: its numbers by column, or else the reason why it failed."""

    values: dict[str, float] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    error: str = ""
    #: The contents of the case's result files, by name.
    files: dict[str, bytes] = field(default_factory=dict)


@dataclass(frozen=True)
class CaseEvaluator:
    """A function from a case to its outcome, which can be pickled and sent to a worker."""

    scene: Scene
    measure: SweepMeasure
    #: The number of modes to list. It is 0 for a run.
    mode_count: int
    keeps_files: bool
    device: str
    #: The engine that solves every case, or None if the sweep varies `run.engine`.
    engine: str | None
    #: The user's own materials by folded name, since a cluster's workers lack the library.
    personal_materials: dict[str, Material]

    @classmethod
    def for_sweep(
        cls,
        scene: Scene,
        cases: list[Case],
        settings: SweepSettings,
        solver: ModeSolver,
        progress: Progress,
    ) -> Self:
        """Check a sweep's settings, fill in their defaults, and choose its engine."""
        is_struck = isinstance(scene, PlateScene) and scene.experiment == STRIKE
        measure = settings.measure or (SweepMeasure.MODES if is_struck else SweepMeasure.RUN)
        is_run = measure == SweepMeasure.RUN
        if not is_run:
            as_plate(scene)
            check_mode_count(settings.mode_count)
        engine, materials = scene.kind, {}  # each other kind has one engine, of its own name
        if isinstance(scene, PlateScene):
            engine = choose_sweep_engine(scene, cases, is_run, solver, progress)
            materials = {
                normalise_name(name): material for name, material in personal_library().items()
            }
        mode_count = 0 if is_run else settings.mode_count
        return cls(
            scene, measure, mode_count, settings.keeps_files, settings.device, engine, materials
        )

    def key(self, case: Case) -> str:
        """Return the hash of all that a case's outcome depends on, apart from the engine.

        Journals and the names of folders hold these keys, so the way they are made must not change.
        """
        text = f"{self._settings_hash}{self._expand_materials(case)}"
        return hashlib.sha256(text.encode()).hexdigest()[:24]

    def __call__(self, case: Case) -> CaseOutcome:
        """Solve a case. Any failure is returned as the outcome's `error`."""
        changes = self._expand_materials(case)
        if self.engine and isinstance(self.scene, PlateScene):
            changes["run.engine"] = self.engine
        evaluate = self._list_modes if self.measure == SweepMeasure.MODES else self._run
        try:
            with TemporaryDirectory() as folder:
                outcome = evaluate(changes, Path(folder))
                files = {file.name: file.read_bytes() for file in Path(folder).iterdir()}
                return replace(outcome, files=files)
        except (SceneError, RunError) as error:
            return CaseOutcome(error=str(error))
        except Exception as error:  # whatever it is, the other cases go on
            return CaseOutcome(error=f"{type(error).__name__}: {error}")

    @cached_property
    def _settings_hash(self) -> str:
        settings = version("plate-studio"), self.measure, self.mode_count, self.keeps_files
        return hashlib.sha256(json.dumps([settings, self.scene.to_data()]).encode()).hexdigest()

    def _expand_materials(self, case: Case) -> Case:
        """Return a copy of a case in which each personal material has its constants."""
        expanded = dict(case)
        for path, value in case.items():
            if path.endswith("material"):
                expanded[path] = self.personal_materials.get(normalise_name(str(value)), value)
        return expanded

    def _list_modes(self, changes: Case, folder: Path) -> CaseOutcome:
        try:
            scene = self.scene.edited(changes)
        except SceneError:  # a strike or a probe that is left off the plate is no reason to fail
            scene = self.scene.edited(changes | dict.fromkeys(_EXCITERS_AND_SENSORS))
        request = ModeRequest(Purpose.LIST, self.mode_count)
        model = _solver_for(scene).solve(as_plate(scene), request)
        if self.keeps_files:
            from ..export.results import write_table

            save_scene(scene, folder / "scene.toml")
            write_table(model.table(), folder / "modes.csv")
        values = {f"f{n}_hz": hertz for n, hertz in enumerate(model.frequencies_hz.tolist(), 1)}
        return CaseOutcome(values, list(model.warnings))

    def _run(self, changes: Case, folder: Path) -> CaseOutcome:
        scene = self.scene.edited(changes)
        result = run_scene(scene, RunOptions(self.device), _solver_for(scene))
        if self.keeps_files:
            from ..export.results import write_results

            write_results(result, folder, {}, with_scene=True)
        return CaseOutcome(_run_values(result), list(result.warnings))


def _solver_for(scene: Scene) -> ModeSolver:
    """Return a solver whose cache holds nothing of any other plate.

    Cases in a row that have the same modes, as when only a strike moves, share one. Otherwise a
    worker would fill its memory with models that no later case can use.
    """
    if not isinstance(scene, PlateScene) or scene.run.engine != "modal":
        return ModeSolver()
    return _latest_solver(
        (scene.structure_key, scene.run.tolerance, scene.run.modes, scene.run.sample_rate)
    )


@lru_cache(maxsize=1)
def _latest_solver(eigenproblem: Hashable) -> ModeSolver:
    return ModeSolver()


def _run_values(result: Result) -> dict[str, float]:
    """Return the numbers of a run by column, with the most telling first."""
    summary, traces = result.summary(), result.traces
    values = {key: summary.get(key) for key in _HEADLINE_KEYS}
    for probe in summary.get("probes", []):
        values |= {f"{probe['name']}.{key}": v for key, v in _finite_numbers(probe).items()}
    if traces.samples:
        microphones = [(name, {"pressure_pa": p}) for name, p in traces.microphones.items()]
        for name, signals in [*microphones, *traces.probes.items()]:
            for quantity, signal in signals.items():
                if not quantity.startswith("stress_"):  # von Mises stands for the components
                    values[f"{name}.peak_{quantity}"] = float(abs(signal).max())
                    values[f"{name}.rms_{quantity}"] = float(np.sqrt((signal**2).mean()))
    if summary.get("peaks"):
        strongest = max(summary["peaks"], key=lambda peak: peak["level_db"])
        values["strongest_hz"] = strongest["frequency_hz"]
    return _finite_numbers(values | summary)


def _finite_numbers(table: dict[str, Any]) -> dict[str, float]:
    """Return the entries that are finite numbers. A boolean is not one."""
    return {
        key: value
        for key, value in table.items()
        if type(value) in (int, float, np.float64) and np.isfinite(value)
    }
