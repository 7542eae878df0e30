"""Drawings in scenes, on the command line and back again; and damaged ones."""

import json
import re
from math import pi

import ezdxf
import numpy as np
import pytest
from drawings import HOLE, PEN, PLATE, dxf, facts, loose_plate, svg
from plate_studio.solvers import SceneError, find_modes, load_scene
from plate_studio.solvers.formats.drawing_export import write_drawing
from plate_studio.solvers.formats.scene_files import example_file
from scenes import DISC, ROOT, command, modal


def test_a_scene_takes_its_outline_and_holes_from_files_beside_it(tmp_path):
    svg(tmp_path, PLATE + HOLE)
    svg(
        tmp_path,
        f'<circle cx="200" cy="100" r="10" {PEN}/><circle cx="250" cy="100" r="10"/>',
        name="more.svg",
    )
    (file := tmp_path / "scene.toml").write_text(
        'kind = "plate"\noutline = { shape = "File", path = "part.svg", edges = "clamped" }\n'
        'holes = [{ shape = "file", path = "more.svg", edges = "supported" }]'
    )
    scene = load_scene(file)
    assert scene.region.area == pytest.approx(0.06 - pi * (625 + 200) * 1e-6, 1e-5)
    assert [hole.edges for hole in scene.holes] == ["supported", "supported", "free"]
    turned = load_scene(file, {"outline.rotation": 90, "outline.width": "600 mm", "holes": None})
    assert (*turned.region.size, len(turned.holes)) == pytest.approx((0.4, 0.6, 1))
    with pytest.raises(SceneError, match=r"outline\.path: Cannot read"):
        load_scene(file, {"outline.path": "gone.svg"})


@pytest.mark.parametrize("ending", [".svg", ".dxf"])
@pytest.mark.parametrize("name", ["guitar-top", "tongue-drum", "glass-leaf", "star-medium"])
@pytest.mark.sampled(3)
def test_an_export_comes_back_at_true_size(tmp_path, name, ending):
    write_drawing(scene := load_scene(name), file := tmp_path / f"out{ending}")
    found, region = facts(file), scene.region
    assert [found[key] for key in ("width_m", "height_m", "area_m2", "holes")] == pytest.approx(
        [*region.size, region.area, len(region.holes)], 5e-5
    )
    assert found["warnings"] == []


def test_the_nodal_circle_of_a_disc_is_exported_where_bessel_has_it(tmp_path):
    (scene := tmp_path / "disc.toml").write_text(
        'kind = "plate"\noutline = { shape = "circle", radius = 0.1 }'
    )
    done = command("export", scene, "-o", tmp_path / "a.dxf", "--mode", 3, "--json")
    (line,) = ezdxf.readfile(tmp_path / "a.dxf").modelspace().query('*[layer=="NODAL LINES"]')
    assert np.hypot(*np.transpose(line.get_points("xy"))) == pytest.approx(68.0, abs=0.15)
    assert json.loads(done.stdout)["nodal_lines"] == 1
    assert facts(tmp_path / "a.dxf")["holes"] == 0


def test_an_imported_circle_rings_as_a_circle(tmp_path):
    file = dxf(
        tmp_path, lambda space: space.add_lwpolyline([(0, 0, 1), (200, 0, 1)], "xyb", close=True)
    )
    found = json.loads(command("modes", file, "-n", 3, "--json").stdout)["frequencies_hz"]
    assert found == pytest.approx(find_modes(modal(DISC), 3).frequencies_hz, 1e-5)


def test_the_commands_of_the_manual(tmp_path):
    dxf(tmp_path, loose_plate, units=6, name="top.dxf")
    svg(tmp_path, PLATE + HOLE, name="room.svg")
    lines = re.findall(
        r"(?m)^plate-studio (.*?)(?: +#.*)?$", (ROOT / "docs/drawings.md").read_text("utf-8")
    )
    for line in lines:
        done = command(*line.split(), cwd=tmp_path)
        assert done.returncode == 0, (line, done.stderr)
    assert load_scene(tmp_path / "top.toml").region.size == pytest.approx([0.3, 0.2], abs=5e-4)
    assert [each.medium for each in load_scene(tmp_path / "room.toml").regions] == ["rigid", "air"]
    assert facts(tmp_path / "top.svg")["holes"] == 1
    assert "exists" in command("import", "room.svg", "-o", "top.toml", cwd=tmp_path).stderr


def test_importing_into_a_scene_keeps_its_text_and_brings_its_markers_aboard(tmp_path):
    (scene := tmp_path / "mine.toml").write_text(text := example_file("steel-plate").read_text())
    assert command("import", svg(tmp_path, PLATE), "--into", scene, "-o", scene).returncode == 0
    assert scene.read_text().splitlines()[0] == text.splitlines()[0]
    assert load_scene(scene).region.lower == pytest.approx([0.02, 0.07])
    holes = svg(tmp_path, HOLE.replace('"100"', '"900"'), name="far.svg")
    done = command("import", holes, "--as", "holes", "--into", scene, "-o", scene)
    assert load_scene(scene).holes[0].center == pytest.approx((0.17, 0.17)), done.stderr


@pytest.mark.parametrize("ending", [".svg", ".dxf", ".toml"])
def test_a_damaged_file_ends_in_a_result_or_a_message(tmp_path, ending):
    shapes = (
        f'<g transform="rotate(5)">{PLATE}{HOLE}'
        f'<path d="M40 40c9 0 9 9 0 9a4 5 0 0 1 0-9z" {PEN}/></g>'
    )
    whole = {
        ".svg": svg(tmp_path, shapes),
        ".dxf": dxf(tmp_path, loose_plate),
        ".toml": ROOT / "tests/data/every-key.toml",
    }
    text, random, outcomes = whole[ending].read_text("utf-8"), np.random.default_rng(1), set()
    first = max(0, text.find("ENTITIES"))
    words = [
        m.span()
        for m in re.finditer(r"-?[\d.]+|[a-zA-Z]+", text[: text.find("OBJECTS")])
        if m.start() > first
    ]
    for n in range(40):
        a, b = words[random.integers(len(words))]
        new = random.choice(["", "0", "-1", "1e308", "nan", "1e-300", "x", "9e9", "1,5", "\0"])
        (file := tmp_path / f"{n}{ending}").write_text(text[:a] + new + text[b:], "utf-8")
        try:
            outcomes.add(
                bool(load_scene(file) if ending == ".toml" else facts(file)["area_m2"] > 0)
            )
        except SceneError as error:
            outcomes.add(len(str(error)) > 15 and "message")
    assert outcomes == {True, "message"}


def test_thousands_of_curves_are_imported_whole(tmp_path):
    turn = 2 * pi / 2500
    z = 100 * np.exp(1j * turn * np.arange(2501))
    lean = 1 + 4j / 3 * np.tan(turn / 4)
    rows = np.column_stack([z[:-1] * lean, z[1:] * lean.conjugate(), z[1:]]).view(float)
    curves = "".join("C" + " ".join(f"{x:.7f}" for x in row) for row in rows)
    file = svg(tmp_path, f'<path d="M100 0{curves}z"/>')
    assert command("import", file, "-o", tmp_path / "a.toml").returncode == 0
    scene = load_scene(tmp_path / "a.toml")
    assert (len(scene.outline.segments), scene.region.area) == pytest.approx((2500, pi / 100), 1e-5)
