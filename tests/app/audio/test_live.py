"""Live sound: the mixer's samples, and its process."""

import time
from queue import SimpleQueue

import numpy as np
import pytest
from plate_studio.app.audio.live import LiveSound
from plate_studio.app.audio.mixer import MIXER_BLOCK_SIZE, MIXER_SAMPLE_RATE, Mixer
from plate_studio.app.window.kinds.plate.voices import Voice, mallet, mode_note
from plate_studio.solvers import simulate
from plate_studio.solvers.plate import mode_solver as store
from scenes import modal, no_sound_device, recording_device, worst

SCENE = modal(duration=0.05, plate={"thickness": "3 mm"})
AT = 0.1, 0.06


def blocks(mixer, count):
    return np.vstack([mixer.render_block() for _ in range(count)])[:, 0]


def played(note, count=8, rate=MIXER_SAMPLE_RATE):
    (mixer := Mixer(rate)).play_note(note)
    return blocks(mixer, count)


@pytest.fixture(scope="module")
def voice():
    return Voice(SCENE, store.heard(SCENE))


def test_a_played_note_is_the_sound_of_a_run_without_its_delay(voice):
    strike = mallet(SCENE, AT, 0.6)
    live = played(voice.note(strike))
    run = simulate(SCENE.edited({"strikes": [strike]}), "cpu").traces.sound[:, 0]
    run = run[np.correlate(run, live).argmax() :][: len(live)]
    assert worst(live / abs(live).max(), run / abs(run).max()) < 1e-4  # it drops silent poles
    assert abs(live[:MIXER_BLOCK_SIZE]).max() > 0.05


def test_strikes_overlap(voice):
    first, second = (voice.note(mallet(SCENE, at, 0.1)) for at in (AT, (0.01, 0.02)))
    (mixer := Mixer()).play_note(first)
    start = blocks(mixer, 3)
    mixer.play_note(second)
    apart = played(first) + np.pad(played(second, 5), (3 * MIXER_BLOCK_SIZE, 0))
    below_the_knee = abs(apart) < 0.8
    assert np.append(start, blocks(mixer, 5))[below_the_knee] == pytest.approx(
        apart[below_the_knee], abs=1e-4
    )
    mixer.silence()
    mixer.render_block()
    assert mixer.is_silent


def test_a_harder_mallet_is_brighter_and_about_as_loud(voice):
    sounds = [played(voice.note(mallet(SCENE, AT, hardness)), 20) for hardness in (0, 0.5, 1)]
    brightness = [np.linalg.norm(np.diff(each)) / np.linalg.norm(each) for each in sounds]
    assert 4 * brightness[0] < 2 * brightness[1] < brightness[2]
    assert all(0.1 < abs(each).max() < 0.9 for each in sounds)


@pytest.mark.parametrize("rate", [44100, 48000])
def test_a_mode_and_a_tone_keep_their_pitch_at_any_devices_rate(rate):
    (mixer := Mixer(rate)).tone = 440
    for sound in (played(mode_note(440, 4), 200, rate), blocks(mixer, 200)):
        assert abs(np.fft.rfft(sound, 4 * rate)).argmax() / 4 == 440


def test_the_process_plays_a_note_to_the_device(tmp_path, monkeypatch):
    environment, raw = recording_device(tmp_path)
    monkeypatch.setenv(*environment.popitem())
    live, deadline = LiveSound(pytest.fail), time.monotonic() + 30
    live.play_note(note := mode_note(440, 1))
    while not (raw.exists() and raw.stat().st_size > 10**5) and time.monotonic() < deadline:
        time.sleep(0.01)
    live.close()
    heard = np.fromfile(raw, "f4", 20_000)[::2]
    assert heard[heard.nonzero()[0][0] - 1 :][: 8 * MIXER_BLOCK_SIZE] == pytest.approx(
        played(note), abs=1e-4
    )


def test_a_missing_device_is_reported(tmp_path, monkeypatch):
    monkeypatch.setenv(*no_sound_device(tmp_path).popitem())
    live = LiveSound((said := SimpleQueue()).put)
    live.play_note(440.0)
    assert "sound" in said.get(timeout=30)
    live.close()
