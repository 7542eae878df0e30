"""Scenes that are written as drawings, and read back."""

import json

import ezdxf
import numpy as np
import pytest
from drawings import PLATE, facts, svg
from plate_studio.solvers import load_scene
from plate_studio.solvers.formats.drawing_export import write_drawing
from scenes import command


@pytest.mark.parametrize("suffix", [".svg", ".dxf"])
@pytest.mark.parametrize("name", ["guitar-top", "tongue-drum", "glass-leaf", "star-medium"])
@pytest.mark.sampled(3)
def test_an_export_comes_back_at_true_size(tmp_path, name, suffix):
    scene = load_scene(name)
    file = tmp_path / f"out{suffix}"
    write_drawing(scene, file)
    summary = facts(file)
    measured = [summary[key] for key in ("width_m", "height_m", "area_m2")]
    assert measured == pytest.approx([*scene.region.size, scene.region.area], rel=5e-5)
    assert (summary["holes"], summary["warnings"]) == (len(scene.holes), [])


def test_the_nodal_circle_of_a_free_disc_has_its_exact_radius(tmp_path):
    scene, drawing = tmp_path / "disc.toml", tmp_path / "disc.dxf"
    scene.write_text('kind = "plate"\noutline = { shape = "circle", radius = 0.1 }')
    done = command("export", scene, "-o", drawing, "--mode", 3, "--json")
    assert json.loads(done.stdout)["nodal_lines"] == 1
    (line,) = ezdxf.readfile(drawing).modelspace().query('*[layer=="NODAL LINES"]')
    radii = np.hypot(*np.transpose(line.get_points("xy")))
    assert radii == pytest.approx(68.0, abs=0.15)
    assert facts(drawing)["holes"] == 0


def test_an_export_does_not_overwrite_the_drawing_that_it_reads(tmp_path):
    drawing = svg(tmp_path, PLATE)
    text = drawing.read_text()
    scene = tmp_path / "a.toml"
    scene.write_text('kind = "plate"\noutline = { shape = "file", path = "part.svg" }')
    for source in (drawing, scene):
        assert "is being read" in command("export", source, "-o", drawing).stderr
    assert drawing.read_text() == text
