"""Fits of measured plates, and of plates whose answer is known."""

import json
import tomllib

import numpy as np
import pytest
from plate_studio.solvers import SceneError, find_modes, load_scene
from plate_studio.solvers.formats.sound_files import read_sound
from plate_studio.solvers.scene.materials import personal_file
from plate_studio.solvers.studies.fitting.fit import fit_material
from plate_studio.solvers.studies.fitting.taps import analyse
from plate_studio.solvers.studies.fitting.tones import parse_tones, typed_tones
from scenes import command, modal, thorough
from taps import taps

MODULI = "youngs_modulus", "youngs_modulus_across", "shear_modulus"
# From the README of github.com/Nemus-Project/magpie-matlab.
WOODEN_TONES = "52,98,311,337,398,637"


def cantilever(width, height, edge, thickness, **material):
    outline = {"shape": "rectangle", "width": width, "height": height}
    return modal(outline, {edge: "clamped"}, plate={"thickness": thickness, "material": material})


def wooden(*guess):
    moduli = dict(zip(MODULI, guess, strict=True))
    return cantilever(0.223, 0.114, "left", 0.003, density=473.9, poisson_ratio=0.51, **moduli)


@pytest.mark.parametrize("guess", [(3e9, 2e9, 1e8), thorough((4e10, 2e8, 3e9))])
def test_a_measured_wooden_cantilever_is_fitted_from_a_poor_guess(guess):
    found = fit_material(wooden(*guess), parse_tones(WOODEN_TONES))
    assert [found.material[key] for key in MODULI] == pytest.approx([13.078e9, 675e6, 605e6], 0.01)
    assert found.residuals_percent == pytest.approx([-1.1, 0.3, 1.9, -0.6, -0.3, -0.2], abs=0.15)
    assert not found.undetermined


def test_a_measured_copper_cantilever_is_fitted_from_a_poor_guess():
    """From youngcalc.py in github.com/Nemus-Project/magpie-python."""
    scene = cantilever(0.1, 0.08, "bottom", 0.00081, density=8765, youngs_modulus=5e9)
    found = fit_material(scene, parse_tones("73,2; 148; 376; 431; 559; 910"))
    assert found.material["youngs_modulus"] == pytest.approx(97.936e9, 0.01)


@pytest.mark.thorough
def test_what_the_tones_cannot_determine_is_said():
    found = fit_material(wooden(9e9, 9e8, 9e8), parse_tones("52,98"))
    assert found.undetermined == ["youngs_modulus_across"]
    assert "cannot determine youngs_modulus_across" in " ".join(found.warnings())


def test_named_tones_are_matched_by_shape_and_not_by_order():
    """From a recording among the tests of github.com/dwsdolce/guitar_tap."""
    tones = parse_tones("cross=117.22, Twist=36.31, long=67.22")
    found = fit_material(load_scene("spruce-blank"), tones, mass=0.208)
    assert found.material["density"] == pytest.approx(0.208 / (0.5575 * 0.2205 * 0.00485), 1e-4)
    assert find_modes(found.scene, 6).frequencies_hz[found.best.modes] == pytest.approx(
        [117.22, 36.31, 67.22], 2e-3
    )
    assert found.best.modes[0] > 2
    beam = 0.94642 * found.material["density"] * 0.5575**4 * (67.22 / 0.00485) ** 2
    assert found.material["youngs_modulus"] == pytest.approx(beam, 0.02)


def test_tones_are_picked_from_taps_and_the_hum_is_not(tmp_path):
    hertz = [36.3, 67.2, 101.5, 117.2, 640.0]
    found = analyse(*read_sound(taps(tmp_path / "taps.flac", hertz)))
    assert (found.count, found.lowest(9)) == (3, pytest.approx(hertz, 4e-3))
    with pytest.raises(SceneError, match="silent"):
        analyse(np.zeros((8000, 1)), 8000)


def test_soft_taps_are_found_under_hiss_and_hum_with_no_lead_is_questioned(tmp_path):
    samples, rate = read_sound(taps(tmp_path / "taps.flac", hertz := [67.2, 117.2], 0.004, 0))
    found = analyse(samples, rate)
    assert (found.count, found.lowest(2), found.warnings(2)) == (3, pytest.approx(hertz, 4e-3), [])
    samples, rate = read_sound(taps(tmp_path / "taps.flac", [140.0]))
    assert "may be mains hum" in analyse(samples[rate:], rate).warnings(2)[0]


@pytest.mark.thorough
def test_a_fit_that_leaves_most_modes_unheard_is_doubted():
    hertz = find_modes(scene := modal(edges="supported"), 12).frequencies_hz[[0, 5, 11]]
    found = fit_material(scene, parse_tones(" ".join(map(str, hertz))), may_skip=True)
    assert "9 lower modes unheard" in " ".join(found.warnings())


@pytest.mark.parametrize("text", ["52.5,98", "52,5; 98", " 52.5 Hz, 0.098 kHz", "52.5 98"])
def test_tones_are_read_as_they_are_typed(text):
    assert [tone.hertz for tone in parse_tones(text)] == [52.5, 98]
    assert parse_tones(typed_tones(parse_tones(text))) == parse_tones(text)


@pytest.mark.parametrize(
    ("text", "reason"),
    [("", "0 tones"), ("52,5,98,2", "ambiguous"), ("1=5,1=6", "both"), ("lng=5", '"long"')],
)
def test_bad_tones_are_refused(text, reason):
    with pytest.raises(SceneError, match=reason):
        parse_tones(text)


def test_a_scene_with_a_personal_material_opens_without_the_library(tmp_path):
    (file := tmp_path / "a.toml").write_text(command("examples", "cantilever").stdout)
    hertz = find_modes(load_scene(file, {"run.engine": "modal"}), 1).frequencies_hz[0]
    done = command("fit", file, "--frequencies", 2 * hertz, "--save", "Mine", "--json")
    stiffness = json.loads(done.stdout)["material"]["youngs_modulus"]
    assert stiffness == pytest.approx(4 * load_scene(file).plate.solid.youngs_modulus, 2e-3)
    mine = "--set", "plate.material=mine"
    assert command("tune", file, *mine, "--note", 2 * hertz, "-o", file).returncode == 0
    personal_file().unlink()
    assert tomllib.loads(file.read_text())["plate"]["material"]["name"] == "Mine"
    assert load_scene(file).plate.solid.youngs_modulus == stiffness
