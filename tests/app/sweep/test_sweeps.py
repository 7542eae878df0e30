import csv

import numpy as np
import pytest
from plate_studio.app.sweep.charting import chart_of
from plate_studio.app.sweep.measuring import Task
from plate_studio.app.sweep.pools import pool_for
from plate_studio.app.sweep.sweeping import Sweep
from plate_studio.solvers import Cancelled, SceneError, load_scene
from plate_studio.solvers.scene.materials import named_material, personal_file, save_material
from plate_studio.solvers.studies.sweep_cases import cases_of, parse_axis, plain
from scenes import modal

SCENE = modal(edges="supported")
TASK = Task.of(SCENE, None, 1, False, "cpu")


def thicknesses(text):
    return cases_of(SCENE, [parse_axis(SCENE, "plate.thickness", text)])


def here(task, cases):
    yield from ((n, task(case)) for n, case in cases.items())


@pytest.mark.parametrize("text", ["1..2mm:3", "1, 1.5, 2 mm", "1mm; 1,5mm; 2mm"])
def test_values_are_read_as_they_are_typed(text):
    found = [SCENE.edited(case).plate.thickness for case in thicknesses(text)]
    assert found == pytest.approx([0.001, 0.0015, 0.002])


@pytest.mark.parametrize(
    ("text", "reason"),
    [("", "no values"), ("1..2mm:999999", "2 to 100,000")]
    + [(text, "ambiguous") for text in ("1,5mm,2mm", "1,5,2,5mm", "0,5,1,1,5 mm", "1,05mm")],
)
def test_bad_values_are_refused(text, reason):
    with pytest.raises(SceneError, match=reason):
        thicknesses(text)


@pytest.mark.parametrize(("text", "last"), [("0V..1kV:3", 1000), ("20..80 °C:3", 80)])
def test_a_potential_is_swept_in_its_own_units(text, last):
    axis = parse_axis(load_scene("disk-easy"), "outline.edges", text)
    assert (len(cases_of(load_scene("disk-easy"), [axis])), plain(axis.values[2])) == (3, last)


@pytest.mark.parametrize("spacing", ["", ":log"])
def test_the_plot_is_spaced_as_the_values_are(spacing):
    values = {n: {"f": n} for n in range(4)}
    chart = chart_of(thicknesses(f"0.1..10mm:4{spacing}"), values, ["f"])
    is_dot = (np.array(chart.render((900, 600))) == (0x1F, 0x77, 0xD0)).all(axis=2)
    y, x = np.nonzero(is_dot)
    assert np.corrcoef(x, y)[0, 1] < -0.999


def test_a_case_is_solved_again_when_its_own_material_has_changed():
    keys, case = [], {"plate.material": "Mine"}
    for name in ("steel", "brass"):
        save_material("mine", named_material(name))
        task = Task.of(SCENE, None, 1, False, "cpu")
        personal_file().unlink()
        keys.append(task.key(case))
    assert keys[0] != keys[1]
    assert task(case).values == task({"plate.material": "brass"}).values != {}


def test_a_stopped_sweep_goes_on_and_outlives_a_failed_case(tmp_path):
    def stop(done, _):
        if done == 2:
            raise Cancelled("")

    cases = thicknesses("1, 2, -1, 3 mm")
    with pytest.raises(Cancelled):
        Sweep(TASK, cases, tmp_path, []).run(here, stop)
    with (tmp_path / "sweep.jsonl").open("a") as journal:
        journal.write('\n["cut sh')
    (sweep := Sweep(TASK, cases, tmp_path, [])).run(here, lambda *_: None)
    rows = list(csv.DictReader((tmp_path / "sweep.csv").read_text().splitlines()))
    assert (sweep.resumed, [bool(row["error"]) for row in rows]) == (2, [False, False, True, False])
    assert float(rows[3]["f1_hz"]) == pytest.approx(3 * float(rows[0]["f1_hz"]), 1e-6)
    assert Sweep(TASK, cases, tmp_path, []).resumed == 3
    other = Task.of(SCENE.edited({"outline.width": 0.4}), None, 1, False, "cpu")
    assert Sweep(other, cases, tmp_path, []).resumed == 0


def test_a_local_process_that_dies_costs_only_its_own_case():
    ended = dict(filter(None, pool_for(1, None)(eval, {0: "__import__('os')._exit(1)", 1: "7"})))
    assert ("died" in ended[0].error, ended[1]) == (True, 7)
