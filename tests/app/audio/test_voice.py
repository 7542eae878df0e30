"""A plate's live notes, as the mixer plays them."""

import numpy as np
import pytest
from plate_studio.app.audio.mixer import MIXER_BLOCK_SIZE, MIXER_SAMPLE_RATE, Mixer
from plate_studio.app.window.kinds.plate.voices import Voice, mallet, mode_note
from plate_studio.solvers import simulate
from plate_studio.solvers.plate.mode_request import ModeRequest, Purpose
from plate_studio.solvers.plate.mode_solver import ModeSolver
from scenes import max_relative_error, modal

SCENE = modal(duration=0.05, plate={"thickness": "3 mm"})
AT = 0.1, 0.06


def play(note, blocks, rate=MIXER_SAMPLE_RATE):
    """Return the left channel of a note's first blocks."""
    mixer = Mixer(rate)
    mixer.play_note(note)
    return np.vstack([mixer.render_block() for _ in range(blocks)])[:, 0]


@pytest.fixture(scope="module")
def voice():
    solver = ModeSolver()
    return Voice(SCENE, solver.solve(SCENE, ModeRequest(Purpose.SOUND)), solver)


def test_a_note_is_the_sound_of_a_run_without_its_delay(voice):
    strike = mallet(SCENE, AT, 0.6)
    live = play(voice.note(strike), 8)
    run = simulate(SCENE.edited({"strikes": [strike]}), "cpu").traces.sound[:, 0]
    run = run[np.correlate(run, live).argmax() :][: len(live)]
    assert (
        max_relative_error(live / abs(live).max(), run / abs(run).max()) < 5e-6
    )  # it drops silent poles
    assert abs(live[:MIXER_BLOCK_SIZE]).max() > 0.05


def test_a_harder_mallet_is_brighter_and_about_as_loud(voice):
    sounds = [play(voice.note(mallet(SCENE, AT, hardness)), 20) for hardness in (0, 0.5, 1)]
    brightness = [np.linalg.norm(np.diff(each)) / np.linalg.norm(each) for each in sounds]
    assert 4 * brightness[0] < 2 * brightness[1] < brightness[2]
    assert all(0.1 < abs(each).max() < 0.9 for each in sounds)


@pytest.mark.parametrize("rate", [44_100, 48_000])
def test_a_single_mode_keeps_its_pitch_at_any_devices_rate(rate):
    sound = play(mode_note(440, 4), 200, rate)
    assert abs(np.fft.rfft(sound, 4 * rate)).argmax() / 4 == 440
