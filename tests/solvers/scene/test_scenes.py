import math
import pickle
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from plate_studio.solvers import SceneError, example_names, load_scene, save_scene, simulate
from plate_studio.solvers.scene.materials import library, named_material
from scenes import DISC, RECTANGLE, ROOT, plate, thorough

EVERY_KEY = ROOT / "tests/data/every-key.toml"
TEXT = EVERY_KEY.read_text("utf-8")
BOW_TIE = {"shape": "polygon", "points": [[0, 0], [0.2, 0.2], [0.2, 0], [0, 0.2]]}


def test_a_scene_with_every_key_opens_in_si_and_runs():
    scene = load_scene(EVERY_KEY)
    assert (scene.outline.width, scene.outline.edges.left) == (0.6, "clamped")
    assert scene.plate.thickness == pytest.approx(0.0015875)
    assert scene.plate.decay == ((100, 6), (5000, 1.5))
    assert scene.holes[5].segments[1].via == (0.14, -0.08)
    assert simulate(scene, "cpu").traces.sound.any()


@pytest.mark.parametrize(
    "source", [*sorted(EVERY_KEY.parent.glob("*.toml")), *example_names()], ids=str
)
def test_a_scene_survives_saving_and_pickling(source, tmp_path):
    scene = load_scene(source)
    save_scene(scene, tmp_path / "é scene.toml")
    assert load_scene(tmp_path / "é scene.toml") == scene
    assert pickle.loads(pickle.dumps(scene)) == scene
    assert hash(scene) == hash(load_scene(source))


@pytest.mark.parametrize(
    "name",
    [
        thorough(name) if name in ("guitar-top", "tongue-drum") else name
        for name in example_names()
        if load_scene(name).kind == "plate"
    ],
)
@pytest.mark.sampled(2)
def test_every_plate_example_sounds_with_no_warning(name):
    scene = load_scene(name)
    short = {"run.duration": 0.01, "strikes": [scene.strikes[0]]}
    result = simulate(scene.edited(short), "cpu")
    assert (result.traces.sound.any(), result.warnings) == (True, ())


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "  \n\n\t"),
        lambda text: re.sub(r"(?m)^(\[*\w+)", lambda key: key[0].upper(), text),
        lambda text: re.sub(
            r'"(clamped|circle|plate|grid|none)"', lambda name: name[0].title(), text
        ),
        lambda text: text.replace('"1.5 s"', '"1,5 s"').replace("= 0.3,", '= "0,3",'),
        lambda text: text.replace("corner_radius", "corner-radius").replace('"600 mm"', '"0.6 m"'),
    ],
    ids=["byte-order mark", "CRLF", "blank lines", "keys", "names", "commas", "spelling"],
)
def test_a_file_as_people_save_it_is_the_same_scene(retype, tmp_path):
    (tmp_path / "a.toml").write_bytes(retype(TEXT).encode())
    assert load_scene(tmp_path / "a.toml") == load_scene(EVERY_KEY)


@pytest.mark.parametrize(
    ("changes", "field", "message"),
    [
        ({"plate.thicknes": 1}, "plate.thicknes", 'Did you mean "thickness"?'),
        ({"strike": []}, "strike", 'Did you mean "strikes"?'),
        ({"outline.radius": 1}, "outline.radius", "no such key"),
        ({"outline.shape": "rectangel"}, "outline.shape", 'Did you mean "rectangle"?'),
        ({"outline": {"shape": "circle"}}, "outline.radius", "is missing"),
        ({"outline.edges": "clampd"}, "outline.edges", 'Did you mean "clamped"?'),
        ({"outline.edges": {"lft": "free"}}, "outline.edges.lft", 'Did you mean "left"?'),
        ({"outline.edges": ["free", "glued"]}, "outline.edges[1]", "free, supported, clamped"),
        ({"outline.edges": ["free"] * 3}, "outline.edges", "gives 3 conditions"),
        ({"outline": DISC | {"edges": {"left": "free"}}}, "outline.edges", "use stretches"),
        ({"outline.corner_radius": 0.2}, "outline.corner_radius", "at most 100 mm"),
        ({"outline": BOW_TIE}, "outline", "crosses or touches itself at (100, 100) mm"),
        ({"outline": BOW_TIE | {"points": [[0, 0]] * 3}}, "outline", "has no size"),
        ({"outline.width": math.nan}, "outline.width", "nan is not a finite number"),
        ({"outline.width": "-3 mm"}, "outline.width", '"-3 mm" is out of range. Use 1 μm to'),
        ({"plate.thickness": 2}, "plate.thickness", "a bare number is in m"),
        ({"plate.thickness": "2 Hz"}, "plate.thickness", '"2 Hz" is in a unit of frequency'),
        ({"plate.material": "stell"}, "plate.material", 'Did you mean "steel"?'),
        (
            {"plate.material": {"density": 7.85, "youngs_modulus": 2e11}},
            "plate.material.density",
            "kg/m3",
        ),
        ({"plate.decay": [[100, 1], [1000, 2]]}, "plate.decay", "T60 rises"),
        ({"plate.decay": 3}, "plate.decay", "is not a decay"),
        ({"strikes.0.at": [0.2, 0]}, "strikes[0].at", "nearest point is (150, 0) mm"),
        (
            {"holes": [DISC | {"radius": 0.02}], "pins": [{"at": [0, 0]}]},
            "pins[0].at",
            "off the plate",
        ),
        ({"strikes.0.at": [0, 1, 0, 2]}, "strikes[0].at", "decimal comma"),
        ({"strikes": {"at": [0, 0]}}, "strikes", "[[strikes]]"),
        ({"holes": [DISC | {"center": [0.1, 0]}]}, "holes[0]", "not wholly inside"),
        ({"holes": [DISC | {"radius": 0.02}] * 2}, "holes[1]", "meets holes[0]"),
        ({"probes": [{"name": "a", "at": [0, 0]}] * 2}, "probes[1].name", "already the name"),
        ({"probes": [{"at": [0, 0]}] * 257}, "probes", "more than the 256"),
        ({"microphones.0.at": [0, 0, 0]}, "microphones[0].at", "in the plate's plane"),
        ({"run.cells": 64.5}, "run.cells", "not whole"),
        ({"strikes.3.force": 1}, "strikes.3.force", "Count its entries from 0"),
        ({"outline.width.x": 1}, "outline.width.x", "not a table"),
    ],
)
def test_a_fault_names_its_field_and_the_remedy(changes, field, message):
    with pytest.raises(SceneError) as caught:
        plate().edited(changes)
    assert caught.value.field == field
    assert message in caught.value.reason


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'kind = "plate"\n[outline]\nwidth = 300 mm\n', 'line 3, "width = 300 mm".*Put quotes'),
        (b'kind = "plate"\nkind = "plate"\n', "line 2.*once"),
        (b'kind = "plate', "line 1"),
        ("kind = “plate”".encode(), "straight quotes"),
        ('kind = "plate"'.encode("utf-16"), "Save the scene as UTF-8"),
        ("format =\xa01".encode(), "no-break space"),
        (b"", "kind: is missing"),
        (b'kind = "plait"', 'Did you mean "plate"'),
        (b'format = 2\nkind = "other"', "Update plate-studio"),
        (b"a = " + b"[" * 100_000, "nested"),
        (b"a." * 100_000 + b"a = 1", "nested"),
        (b"#" * (2**24 + 1), "larger than the 16 MB"),
    ],
    ids=range(12),
)
def test_a_broken_file_gets_its_line_and_the_remedy(content, message, tmp_path):
    (tmp_path / "a.toml").write_bytes(content)
    with pytest.raises(SceneError, match=message):
        load_scene(tmp_path / "a.toml")


def test_a_mistyped_example_gets_a_suggestion():
    with pytest.raises(SceneError, match='Did you mean "steel-plate"'):
        load_scene("steelplat")


def test_defaults_land_on_the_plate_and_follow_an_edit():
    ring = plate(DISC, holes=[DISC | {"radius": 0.08}])
    assert 0.08 < math.hypot(*ring.strikes[0].at) < 0.1
    moved = plate().edited({"outline": RECTANGLE | {"center": [5, 5]}})
    assert moved.region.covers(moved.probes[0].at)
    assert plate().edited({"strikes[0].force": "3 N"}).strikes[0].force == 3


@pytest.mark.parametrize("name", library())
def test_each_material_has_a_source_and_a_plausible_speed_of_sound(name):
    material = named_material(name)
    assert library()[name]["source"]
    assert 1200 < math.sqrt(material.youngs_modulus / material.density) < 5600


def paths(node, prefix=""):
    items = (
        node.items()
        if isinstance(node, dict)
        else enumerate(node)
        if isinstance(node, list)
        else ()
    )
    for key, value in items:
        yield f"{prefix}{key}"
        yield from paths(value, f"{prefix}{key}.")


DATA = load_scene(EVERY_KEY).to_data()
ODD = [0, -1, 1e-12, 1e300, math.inf, True, "", "x", "1 mm", [], [[]], [0, 0], {}, {"a": 1}, None]


@given(st.sampled_from(list(paths(DATA))), st.sampled_from(ODD))
def test_any_odd_value_gives_a_scene_or_a_message_about_a_field(path, value):
    try:
        assert load_scene(DATA, {path: value}).region.area > 0
    except SceneError as error:
        assert error.field
