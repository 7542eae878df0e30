"""Running a sweep, stopping it, and going on with it."""

import csv

import pytest
from plate_studio.app.sweep.settings import SweepMeasure, SweepSettings
from plate_studio.app.sweep.sweep import ParameterSweep
from plate_studio.solvers import Cancelled, find_modes, inspect_scene
from plate_studio.solvers.core.progress import NO_PROGRESS, Progress
from plate_studio.solvers.plate.mode_solver import ModeSolver
from plate_studio.solvers.scene.materials import named_material, personal_file, save_material
from scenes import modal

SCENE = modal(edges="supported")
AUTO = SCENE.edited({"run.engine": None, "run.cells": None})


class InProcessPool:
    """A `WorkerPool` that solves each case in the test's own process."""

    def solve(self, evaluate, cases, progress):
        for index, case in cases.items():
            progress.check()
            yield index, evaluate(case)


def plan(folder, path, values, scene=SCENE, **settings):
    cases = [{path: value} for value in values]
    settings = SweepSettings(**{"mode_count": 1, "device": "cpu"} | settings)
    return ParameterSweep(scene, cases, folder, settings, ModeSolver(), NO_PROGRESS)


def column(sweep, name="f1_hz"):
    """Run a sweep, and return one of its values for each case."""
    outcomes = sweep.run(InProcessPool(), NO_PROGRESS).outcomes
    return [outcomes[index].values.get(name) for index in sorted(outcomes)]


def test_a_stopped_sweep_goes_on_and_outlives_a_failed_case(tmp_path):
    thicknesses = "plate.thickness", ["1 mm", "2 mm", "-1 mm", "3 mm"]
    first = plan(tmp_path, *thicknesses)
    with pytest.raises(Cancelled):
        first.run(InProcessPool(), Progress(cancelled=lambda: len(first.results.outcomes) == 2))
    assert "Not run yet" in (tmp_path / "sweep.csv").read_text()
    with (tmp_path / "sweep.jsonl").open("a") as journal:
        journal.write('\n["cut sh')

    results = plan(tmp_path, *thicknesses).run(InProcessPool(), NO_PROGRESS)
    rows = list(csv.DictReader((tmp_path / "sweep.csv").read_text().splitlines()))
    assert results.resumed == 2
    assert [bool(row["error"]) for row in rows] == [False, False, True, False]
    assert float(rows[3]["f1_hz"]) == pytest.approx(3 * float(rows[0]["f1_hz"]), 1e-6)
    assert plan(tmp_path, *thicknesses).results.resumed == 3
    assert plan(tmp_path, *thicknesses, SCENE.edited({"outline.width": 0.4})).results.resumed == 0


def test_a_sweep_of_the_cells_stays_on_the_grid_through_their_default(tmp_path):
    sweep = plan(tmp_path, "run.cells", [48, 96, 120], AUTO)
    hertz = column(sweep)
    assert sweep.results.engine == "grid"
    assert hertz[0] < hertz[1] < hertz[2] < find_modes(SCENE, 1).frequencies_hz[0]


def test_every_run_keeps_the_engine_of_the_scene_as_given(tmp_path):
    """By itself, the thinner plate has too many audible modes for the modal engine."""
    thick = AUTO.edited({"plate.thickness": "10 mm", "run.modes": 40})
    assert inspect_scene(thick.edited({"plate.thickness": "1 mm"}))["engine"] == "grid"
    sweep = plan(tmp_path, "plate.thickness", ["10 mm", "1 mm"], thick, measure=SweepMeasure.RUN)
    assert sweep.results.engine == "modal"
    assert None not in column(sweep, "modes")  # which only the modal engine counts


def test_a_case_is_solved_again_when_its_personal_material_has_changed(tmp_path):
    for name in ("steel", "brass"):
        save_material("mine", named_material(name))
        sweep = plan(tmp_path, "plate.material", ["Mine", "brass"])
        personal_file().unlink()  # as on a cluster's worker
        assert 0 not in sweep.results.outcomes
        mine, brass = column(sweep)
        assert (mine == brass) is (name == "brass")


def test_a_case_whose_kept_files_are_gone_is_solved_again(tmp_path):
    arguments = tmp_path, "plate.thickness", ["1 mm", "2 mm"]
    results = plan(*arguments, keeps_files=True).run(InProcessPool(), NO_PROGRESS)
    folder = tmp_path / results.case_folders[0]
    assert sorted(file.name for file in folder.iterdir()) == ["modes.csv", "scene.toml"]
    folder.rename(tmp_path / "moved")
    assert list(plan(*arguments, keeps_files=True).results.outcomes) == [1]
