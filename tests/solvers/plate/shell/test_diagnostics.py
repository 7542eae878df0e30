"""What the shell engine refuses and warns of, and the warnings that point to it."""

import pytest
from plate_studio.solvers import SceneError, simulate, start
from scenes import DISC, RECTANGLE, gong, modal, plate


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"outline": RECTANGLE}, "outline: .*a circle"),
        ({"outline": {"shape": "ellipse", "width": 0.4, "height": 0.39}}, "a circle"),
        ({"holes": [DISC | {"radius": 0.01}]}, "no holes"),
        ({"pins": [{"at": [0, 0]}]}, "no pins"),
        ({"plate.material": "spruce"}, "wood"),
        ({"plate.end_thickness": "2 mm"}, "uniform"),
        ({"outline.edges": "supported"}, "free all round or clamped"),
        ({"static.pressure": 1}, "only strikes"),
        ({"plate.dome_height": "3 mm", "run.engine": "grid"}, "only the shell engine does a dome"),
        ({"plate.dome_height": 0.15}, "domed by up to 99 mm"),
        ({"run.band": "90 kHz"}, "run.band.*Use up to 52 kHz"),
        ({"run.nonlinear": "maybe"}, "true or false"),
        ({"strikes.0.count": 1000, "strikes.1": {"at": [0, 0], "count": 99}}, "1,099 blows"),
    ],
)
def test_what_it_cannot_do_is_refused_with_the_reason(changes, message):
    with pytest.raises(SceneError, match=message):
        start(gong(changes), "cpu")


def test_a_cascade_that_reaches_the_top_of_the_default_band_is_warned_of():
    hit = {"strikes.0.force": 1000, "strikes.0.duration": "3 ms", "run.duration": 0.3}
    (warning,) = simulate(gong(hit | {"outline.radius": 0.4, "run.band": None}), "cpu").warnings
    assert "the shimmer reaches" in warning


@pytest.mark.parametrize("make_scene", [plate, modal])
def test_the_linear_engines_warn_as_the_deflection_nears_the_thickness(make_scene):
    strike = {"at": [0.07, 0], "duration": "2 ms"}
    scene = make_scene(DISC, run={"sample_rate": 4000}, strikes=[strike])
    assert not start(scene, "cpu").warnings
    (warning,) = start(scene.edited({"strikes.0.force": 200}), "cpu").warnings
    assert 'run.engine to "shell"' in warning


def test_a_roll_that_builds_up_or_outlasts_the_run_is_warned_of():
    resonant_roll = {
        "at": [0, 0],
        "force": 15,
        "duration": "1 ms",
        "count": 30,
        "interval": 1 / 218.9,
    }
    scene = modal(DISC, duration=0.2, strikes=[resonant_roll], run={"sample_rate": 4000})
    assert "bends by" in start(scene, "cpu").warnings[0]
    assert "last blow" in start(scene.edited({"run.duration": 0.005}), "cpu").warnings[0]
