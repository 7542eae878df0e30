"""Tuning a simply supported rectangle, whose frequencies are known exactly (Navier)."""

import numpy as np
import pytest
from plate_studio.solvers import SceneError, tune
from plate_studio.solvers.plate.theory.kirchhoff import stiffness_parameter
from scenes import modal, plate, thorough

SUPPORTED = modal(edges="supported")


def exact_hertz(scene, m, n):
    half_waves_squared = (m / scene.outline.width) ** 2 + (n / scene.outline.height) ** 2
    return np.pi / 2 * stiffness_parameter(scene.plate) * half_waves_squared


@pytest.mark.parametrize("vary", ["width", thorough("scale"), thorough("thickness")])
def test_a_mode_is_tracked_by_its_shape_to_the_exact_pitch(vary):
    """Narrowing the plate takes the (2, 1) mode past the (1, 2). The search stops at 0.05 cent."""
    tuned = tune(SUPPORTED, "G#4", mode=2, vary=vary, a4=442).plates["G#4"]
    assert 1200 * np.log2(exact_hertz(tuned.scene, 2, 1) / 442) == pytest.approx(-100, abs=0.06)
    assert tuned.mode == (3 if vary == "width" else 2)
    assert tuned.modes.frequencies_hz[tuned.mode - 1] == tuned.frequency_hz


def test_an_unreachable_note_is_reported_beside_the_others():
    """No length takes a supported plate below the pitch of an endless strip."""
    tuning = tune(SUPPORTED, ["C1", 100])
    assert (list(tuning.plates), list(tuning.unreachable)) == (["100Hz"], ["C1"])
    assert "The nearest is 60." in tuning.unreachable["C1"]
    with pytest.raises(SceneError, match=r"notes: C1 .* cannot be reached"):
        tune(SUPPORTED, "C1")


def test_a_scene_on_the_grid_is_moved_to_the_modal_engine():
    tuning = tune(plate(edges="supported"), 100, vary="thickness")
    assert tuning.scene.run.engine == "modal"
    assert "the grid is some cents out" in tuning.warnings[0]


@pytest.mark.parametrize(
    "argument",
    [{"notes": "H4"}, {"notes": []}, {"mode": 0}, {"mode": 1.5}, {"vary": "colour"}, {"a4": 44}],
    ids=str,
)
def test_a_bad_argument_is_named(argument):
    with pytest.raises(SceneError) as refusal:
        tune(SUPPORTED, **{"notes": "A4"} | argument)
    assert [refusal.value.field] == list(argument)
