"""One case of a sweep, as a worker solves it. Its files travel back as bytes, because a cluster's
workers need share no disk."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from ...solvers import Result, RunError, Scene, SceneError, find_modes, save_scene, simulate
from ...solvers.api import as_plate
from ...solvers.plate.limits import check_mode_count
from ...solvers.scene.materials import Material, personal_library
from ...solvers.scene.plate.schema import STRIKE, PlateScene
from ...solvers.scene.schema import fold
from ...solvers.studies.sweep_cases import Case

MODES, RUN = "modes", "run"
_HEARING = ("strikes", "probes", "pickups", "microphones")
_FIRST = "peak_deflection_m", "shape_factor"


@dataclass(frozen=True)
class Outcome:
    values: dict[str, float] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    error: str = ""
    files: dict[str, bytes] = field(default_factory=dict)


@dataclass(frozen=True)
class Task:
    """What is done with each case. `count` is of modes."""

    scene: Scene
    measure: str
    count: int
    keeps_files: bool
    device: str
    #: The user's own, by folded name: a cluster's workers do not have the library.
    materials: dict[str, Material]

    @classmethod
    def of(
        cls, scene: Scene, measure: str | None, count: int, keeps_files: bool, device: str
    ) -> "Task":
        is_struck = isinstance(scene, PlateScene) and scene.experiment == STRIKE
        measure = str(measure or (MODES if is_struck else RUN))
        if measure == MODES:
            as_plate(scene)
            check_mode_count(count)
        own = personal_library() if isinstance(scene, PlateScene) else {}
        materials = {fold(name): solid for name, solid in own.items()}
        return cls(scene, measure, count * (measure == MODES), keeps_files, device, materials)

    def _spelled_out(self, case: Case) -> Case:
        return {
            path: self.materials.get(fold(str(value)), value)
            if path.endswith("material")
            else value
            for path, value in case.items()
        }

    @cached_property
    def _digest(self) -> str:
        what = version("plate-studio"), self.measure, self.count, self.keeps_files
        return hashlib.sha256(json.dumps([what, self.scene.to_data()]).encode()).hexdigest()

    def key(self, case: Case) -> str:
        """The same wherever the answer would be."""
        return hashlib.sha256(f"{self._digest}{self._spelled_out(case)}".encode()).hexdigest()[:24]

    def __call__(self, case: Case) -> Outcome:
        try:
            with TemporaryDirectory() as folder:
                solve = self._modes if self.measure == MODES else self._run
                made = solve(self._spelled_out(case), Path(folder))
                return replace(made, files={f.name: f.read_bytes() for f in Path(folder).iterdir()})
        except (SceneError, RunError) as error:
            return Outcome(error=str(error))
        except Exception as error:  # whatever it is, the other cases go on
            return Outcome(error=f"{type(error).__name__}: {error}")

    def _modes(self, case: Case, folder: Path) -> Outcome:
        """A strike or a probe that a change leaves off the plate is no reason to fail."""
        try:
            scene = self.scene.edited(case)
        except SceneError:
            scene = self.scene.edited(case | dict.fromkeys(_HEARING))
        found = find_modes(scene, self.count)
        if self.keeps_files:
            from ..export.results import write_table

            save_scene(scene, folder / "scene.toml")
            write_table(found.table(), folder / "modes.csv")
        hertz = {f"f{n}_hz": each for n, each in enumerate(found.frequencies_hz.tolist(), 1)}
        return Outcome(hertz, list(found.warnings))

    def _run(self, case: Case, folder: Path) -> Outcome:
        result = simulate(self.scene.edited(case), self.device)
        if self.keeps_files:
            from ..export.results import write_results

            write_results(result, folder, {}, with_scene=True)
        return Outcome(_figures(result), list(result.warnings))


def _numbers(table: dict[str, Any], prefix: str = "") -> dict[str, float]:
    return {
        prefix + k: v
        for k, v in table.items()
        if type(v) in (int, float, np.float64) and np.isfinite(v)
    }


def _figures(result: Result) -> dict[str, float]:
    """The most telling first: it is the one that is plotted."""
    summary, traces = result.summary(), result.traces
    found = {key: summary.get(key) for key in _FIRST}
    for probe in summary.get("probes", []):
        found |= _numbers(probe, f"{probe['name']}.")
    microphones = {name: {"pressure_pa": own} for name, own in traces.microphones.items()}
    for name, quantities in [*microphones.items(), *traces.probes.items()] * bool(traces.samples):
        for quantity, values in quantities.items():
            if not quantity.startswith("stress_"):
                found[f"{name}.peak_{quantity}"] = float(abs(values).max())
                found[f"{name}.rms_{quantity}"] = float(np.sqrt((values**2).mean()))
    if peaks := summary.get("peaks"):
        found["strongest_hz"] = max(peaks, key=lambda peak: peak["level_db"])["frequency_hz"]
    return _numbers(found | summary)
