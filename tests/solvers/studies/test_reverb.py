import numpy as np
import pytest
from plate_studio.solvers import SceneError, find_modes, load_scene, simulate
from plate_studio.solvers.dsp.reverberation import octave_t60s, reverberated
from plate_studio.solvers.plate.theory.kirchhoff import stiffness_parameter, surface_density
from plate_studio.solvers.studies.reverb import make_reverb
from scenes import ROOT, worst

SMALL = load_scene(ROOT / "tests/data/every-reverb-key.toml")


def exact_hertz(count):
    """Of the supported rectangle under tension: ω² = κ² k⁴ + (T / ρh) k²."""
    m, n = np.mgrid[1:9, 1:9].reshape(2, -1)
    k2 = np.sort((m * np.pi / 0.6) ** 2 + (n * np.pi / 0.4) ** 2)[:count]
    omega2 = (stiffness_parameter(SMALL.plate) * k2) ** 2 + 2000 / surface_density(SMALL.plate) * k2
    return np.sqrt(omega2) / (2 * np.pi)


def test_tension_gives_the_exact_pitches_and_the_grid_converges_on_them():
    def error(changes):
        return abs(find_modes(SMALL.edited(changes), 5).frequencies_hz / exact_hertz(5) - 1).max()

    assert error({"run.engine": "modal"}) < 1e-5
    assert np.log2(error({"run.cells": 24}) / error({"run.cells": 48})) == pytest.approx(2, abs=0.1)


def test_each_stepper_rings_under_tension_as_the_modes_do(device):
    soft = [{"at": [0.1, 0.05], "duration": "8 ms"}]
    scene = SMALL.edited({"strikes": soft, "run.duration": "12 ms", "run.cells": 60})
    exact = simulate(scene.edited({"run.engine": "modal", "run.modes": 60}), "cpu").traces
    assert worst(simulate(scene, device).traces.sound, exact.sound) < 0.02


def test_true_stereo_is_whole_and_holds_the_other_layouts():
    four, one = (make_reverb(SMALL, channels, "cpu") for channels in (4, 1))
    samples = four.samples
    assert (samples.shape[1], abs(samples).max()) == (4, 1)
    assert abs(samples.mean(axis=0)).max() < 1e-12
    assert four.tail_db < -60
    assert "run.sample_rate: the response stops at" in " ".join(four.warnings())
    assert abs(samples[-20:]).max() < 1e-4
    assert samples[:, 0] / abs(samples[:, 0]).max() == pytest.approx(one.samples[:, 0], abs=1e-6)
    assert abs(np.corrcoef(samples.T) - np.eye(4)).max() < 0.5
    for octave in four.octaves()[1:5]:
        assert octave["t60_s"] == pytest.approx(octave["scene_t60_s"], 0.1)


@pytest.mark.thorough
def test_the_example_fills_the_band_and_keeps_to_its_decay():
    made = make_reverb(load_scene("plate-reverb"), 2)
    assert not list(made.warnings())
    for octave in made.octaves():
        assert octave["t60_s"] == pytest.approx(octave["scene_t60_s"], 0.1)
        assert octave["level_db"] > -10


@pytest.mark.parametrize(
    ("changes", "channels", "reason"),
    [
        ({}, 3, "1, 2 or 4"),
        ({"strikes": SMALL.strikes[:1]}, 4, "strikes: 4 channels need 2"),
        ({"plate.decay": "none"}, 1, "plate.decay: the bass would ring"),
    ],
)
def test_an_impossible_reverb_is_refused(changes, channels, reason):
    with pytest.raises(SceneError, match=reason):
        make_reverb(SMALL.edited(changes), channels)


def test_t60_is_measured_truly():
    t = np.arange(16000)[:, None] / 8000
    noise = np.random.default_rng(0).normal(size=(len(t), 16)) * 1000 ** (-t / 0.9)
    assert octave_t60s(noise, 8000, np.array([250, 2000])) == pytest.approx(0.9, 0.03)


def test_each_side_of_a_sound_goes_through_its_own_two_channels():
    response, sound = np.zeros((9, 4)), np.zeros((3, 2), "f4")
    response[[1, 3, 5, 7], range(4)], sound[0, 1] = 1, 1
    wet = reverberated(sound, 8000, response, 8000, mix=1)
    assert (len(wet), np.argwhere(abs(wet) > 1e-4).tolist()) == (11, [[5, 0], [7, 1]])
