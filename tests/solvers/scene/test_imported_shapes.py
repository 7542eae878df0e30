"""Scenes that take their shapes from drawings, with `shape = "file"`."""

import json
from dataclasses import fields
from math import pi

import pytest
from drawings import HOLE, PEN, PLATE, dxf, svg
from plate_studio.solvers import SceneError, find_modes, load_scene
from plate_studio.solvers.drawings.options import DrawingOptions
from plate_studio.solvers.scene.imported_shapes import FileShape
from scenes import DISC, command, modal, plate

SCENE = """
kind = "plate"
outline = { shape = "File", path = "part.svg", edges = "clamped" }
holes = [{ shape = "file", path = "more.svg", edges = "supported" }]
"""
MORE_HOLES = f'<circle cx="200" cy="100" r="10" {PEN}/><circle cx="250" cy="100" r="10"/>'


@pytest.fixture
def scene_file(tmp_path):
    svg(tmp_path, PLATE + HOLE)
    svg(tmp_path, MORE_HOLES, name="more.svg")
    file = tmp_path / "scene.toml"
    file.write_text(SCENE)
    return file


def test_a_scene_takes_its_outline_and_holes_from_files_beside_it(scene_file):
    scene = load_scene(scene_file)
    assert scene.region.area == pytest.approx(0.06 - pi * (25**2 + 2 * 10**2) * 1e-6, rel=1e-5)
    assert [hole.edges for hole in scene.holes] == ["supported", "supported", "free"]


def test_an_outline_is_scaled_and_rotated_with_its_holes(scene_file):
    changes = {"outline.rotation": 90, "outline.width": "600 mm", "holes": None}
    scene = load_scene(scene_file, changes)
    assert scene.region.size == pytest.approx([0.4, 0.6], rel=1e-12)
    (hole,) = scene.holes
    assert hole.loop.polygon.centroid.coords[0] == pytest.approx((-0.4, 0.2), rel=1e-9)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"outline.path": "gone.svg"}, r"outline\.path: Cannot read"),
        ({"outline.part": 9}, r"outline\.part: there is no figure 9"),
        ({"holes.0.layers": "cut"}, r'holes\[0\]\.layers: the drawing has no "cut"'),
    ],
)
def test_an_error_in_a_drawing_names_its_field(scene_file, changes, message):
    with pytest.raises(SceneError, match=message):
        load_scene(scene_file, changes)


def test_an_edit_can_take_an_outline_from_a_file(tmp_path):
    scene = plate().edited({"outline": {"shape": "file", "path": svg(tmp_path, PLATE + HOLE)}})
    assert (scene.outline.shape, scene.holes[0].radius) == ("polygon", 0.025)


def test_the_table_and_the_options_have_the_same_keys_and_defaults(tmp_path):
    assert FileShape.keys() == [field.name for field in fields(DrawingOptions)]
    assert FileShape.parse_options({"path": tmp_path}) == DrawingOptions(str(tmp_path))


def test_an_imported_circle_has_the_modes_of_a_circle(tmp_path):
    def draw(space):
        space.add_lwpolyline([(0, 0, 1), (200, 0, 1)], "xyb", close=True)

    done = command("modes", dxf(tmp_path, draw), "-n", 3, "--json")
    expected = find_modes(modal(DISC), 3).frequencies_hz
    assert json.loads(done.stdout)["frequencies_hz"] == pytest.approx(expected, rel=1e-5)
