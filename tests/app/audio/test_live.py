"""The live-sound process. Each test starts a real one, on a sound device of its own."""

import sys
import time
from contextlib import closing
from queue import SimpleQueue

import numpy as np
import psutil
import pytest
from plate_studio.app.audio import mixer_process
from plate_studio.app.audio.live import LiveSound
from plate_studio.app.audio.mixer import MIXER_SAMPLE_RATE, Note
from scenes import no_sound_device, recording_device

POLE = -7 + 2j * np.pi * 440
NOTE = Note(np.zeros((0, 2)), np.array([POLE]), np.full((2, 1), -0.4j))
# The longest wait for the process, in seconds. Only a test that fails waits so long.
TIMEOUT = 60


@pytest.fixture
def failures():
    return SimpleQueue()


@pytest.fixture
def live(failures):
    with closing(LiveSound(failures.put)) as live:
        yield live


@pytest.fixture
def recording(tmp_path, monkeypatch):
    """The file in which the default device records what it plays."""
    environment, file = recording_device(tmp_path)
    monkeypatch.setenv(*environment.popitem())
    return file


@pytest.fixture
def no_device(tmp_path, monkeypatch):
    monkeypatch.setenv(*no_sound_device(tmp_path).popitem())


def wait_for(condition):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def wait_for_sound(recording):
    """Return the left channel of the start of a recording."""
    wait_for(lambda: recording.exists() and recording.stat().st_size > 10**5)
    return np.fromfile(recording, "f4", 25_000)[::2]


def mixer_processes():
    """Return the mixers that this test's own process has started."""
    return [
        child for child in psutil.Process().children() if mixer_process.__name__ in child.cmdline()
    ]


def test_a_note_reaches_the_device_at_the_chosen_volume(recording, live, failures):
    live.volume = 0.5
    live.play_note(NOTE)
    heard = wait_for_sound(recording)
    live.close()
    heard = heard[heard.nonzero()[0][0] - 1 :][:2048]
    expected = 0.25 * 0.4 * np.exp(POLE * np.arange(2048) / MIXER_SAMPLE_RATE).imag
    assert abs(heard - expected).max() < 1.2e-8  # the rounding of float32
    assert failures.empty()
    assert mixer_processes() == []


def test_a_tone_reaches_the_device(recording, live):
    live.set_tone(600)
    heard = wait_for_sound(recording)
    assert abs(np.fft.rfft(heard, MIXER_SAMPLE_RATE)).argmax() == 600


def test_silence_starts_no_process(live, monkeypatch):
    monkeypatch.setattr("plate_studio.app.audio.live._MixerConnection", pytest.fail)
    live.silence()
    live.set_tone(0)


def test_a_module_in_the_working_folder_is_not_run(
    no_device, live, failures, tmp_path, monkeypatch
):
    for name in ("platform", "numpy", "pickle"):
        (tmp_path / f"{name}.py").write_text("open('was-run', 'w').close()")
    monkeypatch.chdir(tmp_path)
    live.set_tone(440)
    message = failures.get(timeout=TIMEOUT)
    assert not (tmp_path / "was-run").exists()
    # It has imported everything, and got as far as looking for a device.
    assert message.startswith(("No sound device can be used", "The PortAudio library is missing"))


def test_the_death_of_the_process_is_reported_and_the_next_note_starts_another(
    recording, live, failures
):
    live.start()
    wait_for(mixer_processes)
    (process,) = mixer_processes()
    process.kill()
    assert "killed by signal 9" in failures.get(timeout=TIMEOUT)
    live.play_note(NOTE)
    assert abs(wait_for_sound(recording)).max() == pytest.approx(0.4, abs=0.005)
    assert failures.empty()


def test_a_process_that_cannot_start_is_reported(live, failures, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "gone"))
    live.play_note(NOTE)
    assert "could not start" in failures.get(timeout=TIMEOUT)
