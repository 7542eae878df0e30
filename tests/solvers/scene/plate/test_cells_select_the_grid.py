"""A change of `run.cells` asks for the grid, whatever its value. A saved default does not."""

import json
import pickle

import pytest
from plate_studio.solvers import inspect_scene, load_scene, save_scene
from scenes import DISC, command

# A plate with so few audible modes that "auto" takes the modal engine.
THICK_DISC = {"kind": "plate", "outline": DISC, "plate": {"thickness": "8 mm"}}


def engine(scene):
    return inspect_scene(scene)["engine"]


@pytest.mark.parametrize("cells", [48, 96, 192])
def test_any_number_of_cells_selects_the_grid(cells):
    scene = load_scene(THICK_DISC)
    assert engine(scene) == "modal"
    assert engine(scene.edited({"run.cells": cells})) == "grid"
    assert engine(load_scene(THICK_DISC, {"run.cells": cells})) == "grid"


@pytest.mark.parametrize("changes", [{"Run.Cells": "96"}, {"run": {"cells": 96}}], ids=str)
def test_the_change_may_be_spelled_in_any_way_and_it_lasts(changes):
    scene = load_scene(THICK_DISC, changes)
    assert scene.run.engine == "grid"
    assert pickle.loads(pickle.dumps(scene)).edited({"title": "a"}).run.engine == "grid"


def test_a_saved_scene_keeps_its_engine_until_its_cells_are_set(tmp_path):
    file = tmp_path / "saved.toml"
    save_scene(load_scene(THICK_DISC), file)
    assert "cells = 96" in file.read_text("utf-8")
    assert engine(load_scene(file)) == "modal"
    assert engine(load_scene(file, {"run.duration": 1})) == "modal"
    assert engine(load_scene(THICK_DISC | {"run": {"cells": 96}})) == "modal"
    done = command("inspect", file, "--set", "run.cells=96", "--json")
    assert json.loads(done.stdout)["engine"] == "grid"


@pytest.mark.parametrize(
    "changes",
    [
        {"run.cells": None},
        {"run.cells": 96, "run.engine": "auto"},
        {"run": {"cells": 96, "engine": "auto"}},
        {"run.cells": 96, "static.pressure": 100},
        {"run.cells": 96, "drive.force": 1},
        {"run.cells": 96, "plate.dome_height": "5 mm"},
    ],
    ids=str,
)
def test_the_engine_stays_automatic_where_the_grid_is_not_meant(changes):
    assert load_scene(THICK_DISC, changes).run.engine == "auto"


def test_a_chosen_engine_stays():
    scene = load_scene(THICK_DISC, {"run.engine": "modal"})
    assert scene.edited({"run.cells": 96}).run.engine == "modal"
