"""Giving `run.cells` selects the grid, whatever its value. A saved scene keeps its engine."""

import json
import pickle

import pytest
from plate_studio.app.editing.document import Document
from plate_studio.solvers import inspect_scene, load_scene, save_scene
from plate_studio.solvers.formats.scene_files import format_compact_toml
from plate_studio.solvers.plate.engine_choice import choose_mode_engine
from scenes import DISC, ROOT, command

# A plate with so few audible modes that "auto" takes the modal engine.
THICK_DISC = {"kind": "plate", "outline": DISC, "plate": {"thickness": "8 mm"}}
# The first release's `save_scene` wrote these files, and its window then edited one of them.
STORED = ROOT / "tests/data/release-1"


def engines(scene):
    """Return the engine that runs a scene, and the one that lists its modes."""
    return inspect_scene(scene)["engine"], choose_mode_engine(scene).engine


@pytest.mark.parametrize("cells", [48, 96, 192])
def test_any_number_of_cells_selects_the_grid(cells):
    scene = load_scene(THICK_DISC)
    assert engines(scene) == ("modal", "modal")
    assert engines(scene.edited({"run.cells": cells})) == ("grid", "grid")
    assert engines(load_scene(THICK_DISC, {"run.cells": cells})) == ("grid", "grid")
    assert engines(load_scene(THICK_DISC | {"run": {"cells": cells}})) == ("grid", "grid")


@pytest.mark.parametrize(
    ("name", "released_engines"),
    [
        ("saved-scene", ("modal", "modal")),
        ("saved-scene-edited-in-window", ("modal", "modal")),
        ("saved-large-sheet", ("grid", "modal")),
        ("saved-scene-of-48-cells", ("grid", "grid")),
    ],
)
def test_a_scene_that_the_release_saved_keeps_its_engine_until_its_cells_are_set(
    name, released_engines
):
    file = STORED / f"{name}.toml"
    assert engines(load_scene(file)) == released_engines
    assert engines(load_scene(file, {"run.duration": 1})) == released_engines
    for changes in ({"run.cells": 96}, {"Run.Cells": "96"}, {"run": {"cells": 96}}):
        assert engines(load_scene(file, changes)) == ("grid", "grid")
        assert engines(load_scene(file).edited(changes).edited({"title": "a"})) == ("grid", "grid")


def test_the_command_line_selects_the_grid_for_a_saved_scene():
    done = command("inspect", STORED / "saved-scene.toml", "--set", "run.cells=96", "--json")
    assert json.loads(done.stdout)["engine"] == "grid"


def stored_copies(scene, folder):
    """Yield a scene as it comes back from each way of storing it."""
    file = folder / "scene.toml"
    save_scene(scene, file)
    yield load_scene(file)
    file.write_text(format_compact_toml(scene), "utf-8")
    yield load_scene(file)
    for template in ("", (STORED / "saved-scene.toml").read_text("utf-8")):
        document = Document(scene, text=template)
        assert document.save(file) is None
        yield load_scene(file)
        yield Document.from_json(document.to_json()).scene
    yield load_scene(scene.to_data())
    yield pickle.loads(pickle.dumps(scene))


@pytest.mark.parametrize("source", [THICK_DISC, STORED / "saved-scene.toml"], ids=["new", "saved"])
@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, ("modal", "modal")),
        ({"run.cells": 96}, ("grid", "grid")),
        ({"run.cells": 48}, ("grid", "grid")),
        ({"run.cells": None}, ("modal", "modal")),
        ({"run.cells": 96, "run.engine": "auto"}, ("modal", "modal")),
        ({"run.cells": 96, "run.engine": "modal"}, ("modal", "modal")),
        ({"run.cells": 96, "static.pressure": 100}, ("modal", "grid")),  # as with 48 cells
    ],
    ids=str,
)
def test_a_scene_that_is_saved_now_reopens_with_the_same_engine(
    source, changes, expected, tmp_path
):
    scene = load_scene(source, changes)
    assert engines(scene) == expected
    for copy in stored_copies(scene, tmp_path):
        assert engines(copy) == expected


def test_scenes_that_select_different_engines_are_not_equal():
    scene = load_scene(THICK_DISC)
    assert scene != scene.edited({"run.cells": 96})
    spelled_out = scene.edited({"run.cells": 96, "run.engine": "auto"})
    assert (scene, hash(scene.run)) == (spelled_out, hash(spelled_out.run))


def test_a_chosen_engine_stays():
    scene = load_scene(THICK_DISC, {"run.engine": "modal"})
    assert scene.edited({"run.cells": 96}).run.engine == "modal"
