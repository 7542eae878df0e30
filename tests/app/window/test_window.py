"""The real window, driven by mouse clicks."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from plate_studio.app.media import playback
from plate_studio.app.media.sound import Sound
from plate_studio.app.window.document import Document
from plate_studio.app.window.main_window import MainWindow
from plate_studio.solvers import load_scene, save_scene, simulate
from PySide6.QtCore import Qt
from scenes import plate, recording_device

PATIENCE = 60_000


@pytest.fixture
def played(monkeypatch):
    sounds = []
    monkeypatch.setattr(playback, "play", sounds.append)
    return sounds


@pytest.fixture
def opened(qtbot, gpu, played):
    def open_window(scene, device="cpu"):
        window = MainWindow(gpu, device)
        qtbot.addWidget(window)
        window.show()
        window.open_document(Document(scene, Path("test.toml")))
        qtbot.waitUntil(window.run_action.isEnabled, timeout=PATIENCE)
        return window

    return open_window


def click(qtbot, window, action):
    qtbot.mouseClick(window.toolbar.widgetForAction(action), Qt.MouseButton.LeftButton)


def wait_for_motion(qtbot, window, time=2e-4):
    qtbot.waitUntil(
        lambda: bool(window.canvas.field and window.canvas.field.time > time), timeout=PATIENCE
    )


@pytest.mark.parametrize("device", ["cpu", "gpu"])
def test_it_opens_moving_with_a_colour_bar_and_pauses(qtbot, opened, device):
    window = opened(load_scene("steel-plate"), device)
    wait_for_motion(qtbot, window)
    first = window.picture().toImage()
    wait_for_motion(qtbot, window, window.canvas.field.time + 2e-4)
    assert window.picture().toImage() != first
    assert 1e-6 < window.colour_bar.scale[0] < 1e-3

    click(qtbot, window, window.pause_action)
    qtbot.wait(500)
    held = window.canvas.field
    qtbot.wait(200)
    assert window.canvas.field is held


def test_run_plots_the_result_and_plays_it(qtbot, opened, played):
    window = opened(load_scene("steel-plate", {"run.duration": 0.2, "probes.0.name": "<b>x"}))
    with qtbot.waitSignal(window.ran, timeout=PATIENCE):
        click(qtbot, window, window.run_action)
        assert window.progress.isVisible()
    assert not window.progress.isVisible()
    curve = window.trace.curves["<b>x"]
    assert curve.name() == "&lt;b&gt;x"
    assert np.array_equal(curve.yData, window.result.traces.probes["<b>x"]["displacement_m"])
    strongest = max(window.result.traces.spectrum.peaks, key=lambda peak: peak.level_db)
    assert strongest.note in window.spectrum.labels[0].toPlainText()
    assert played[0].samples.shape == (9600, 1)
    click(qtbot, window, window.play_action)
    assert len(played) == 2


def test_cancel_stops_a_long_run_and_nothing_is_played(qtbot, opened, played):
    window = opened(plate(cells=48, duration=30, probes=[]))
    click(qtbot, window, window.run_action)
    qtbot.waitUntil(lambda: window.progress.value() > 0, timeout=PATIENCE)
    qtbot.mouseClick(window.cancel_button, Qt.MouseButton.LeftButton)
    wait_for_motion(qtbot, window, window.canvas.field.time + 5e-4)
    assert (window.result, played, window.run_action.isEnabled()) == (None, [], True)
    assert window.outcome.text() == "Cancelled"


def test_another_example_supersedes_a_run(qtbot, opened, played):
    window = opened(plate(cells=48, duration=30))
    window.run()
    examples = window.sidebar.examples
    where = examples.visualItemRect(examples.item(0)).center()
    qtbot.mouseClick(examples.viewport(), Qt.MouseButton.LeftButton, pos=where)
    qtbot.waitUntil(lambda: window.windowTitle().startswith("bronze-disc"), timeout=PATIENCE)
    wait_for_motion(qtbot, window)
    assert window.canvas.field.layout.region.size == pytest.approx([0.26, 0.26])
    assert not window.progress.isVisible()
    assert not played


def test_faults_are_messages_and_the_window_lives_on(qtbot, opened, tmp_path, monkeypatch):
    window = opened(plate(plate={"thickness": "20 mm"}))
    window.open_document(Document(plate(cells=10_000), Path("huge.toml")))
    qtbot.waitUntil(lambda: "The limit is 4096" in window.notice.text(), timeout=PATIENCE)
    wait_for_motion(qtbot, window, window.canvas.field.time)
    assert window.windowTitle().startswith("test")

    (tmp_path / "bad.toml").write_text("kind = plate")
    window.open_file(tmp_path / "bad.toml")
    assert "line 1" in window.notice.text()
    assert "too thick" in window.notice.text()

    def no_device(sound):
        raise playback.NoSound("No sound device")

    monkeypatch.setattr(playback, "play", no_device)
    with qtbot.waitSignal(window.ran, timeout=PATIENCE):
        window.run()
    assert "No sound device" in window.notice.text()


def test_reload_reads_the_file_again_and_keeps_the_settings(qtbot, opened, tmp_path):
    window, path = opened(plate()), tmp_path / "mine.toml"

    def shown(size):
        return window.canvas.field and window.canvas.field.layout.region.size == pytest.approx(size)

    save_scene(plate(), path)
    window.open_file(path, {"outline.height": 0.25})
    qtbot.waitUntil(lambda: bool(shown([0.3, 0.25])), timeout=PATIENCE)
    save_scene(plate().edited({"outline.width": 0.4}), path)
    click(qtbot, window, window.reload_action)
    qtbot.waitUntil(lambda: bool(shown([0.4, 0.25])), timeout=PATIENCE)


PRESS_RUN = """
from pathlib import Path
import sounddevice
from plate_studio.app.window.launch import application
from plate_studio.app.window.document import Document
from plate_studio.app.window.main_window import MainWindow
from plate_studio.solvers import load_scene
from plate_studio.solvers.gpu.device import shared_gpu
app = application()
window = MainWindow(shared_gpu(), "cpu")
window.open_document(Document(load_scene("steel-plate", {"run.duration": 0.05}), Path("a")))
window.ran.connect(lambda: app.exit(0))
window.run()
app.exec()
sounddevice.wait()
window.close()
"""


def test_the_window_really_plays_the_runs_samples(tmp_path, monkeypatch):
    env, file = recording_device(tmp_path)
    monkeypatch.setenv(*env.popitem())
    subprocess.run([sys.executable, "-c", PRESS_RUN], check=True, timeout=120)
    sound = Sound.of(simulate(load_scene("steel-plate", {"run.duration": 0.05}), "cpu").traces)
    heard = np.trim_zeros(np.fromfile(file, "f4"))
    assert heard == pytest.approx(np.trim_zeros(sound.samples[:, 0]), abs=1e-6)
