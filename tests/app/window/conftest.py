import pytest
from plate_studio.app.audio import live, playback
from plate_studio.app.editing.document import Document
from plate_studio.app.window.files import file_controller as filing
from plate_studio.app.window.main_window import MainWindow
from scenes import plate
from studio import Studio


@pytest.fixture
def played(monkeypatch):
    sounds = []
    monkeypatch.setattr(playback.Player, "play", lambda self, sound: sounds.append(sound))
    return sounds


@pytest.fixture
def notes(monkeypatch):
    """All that is sent to the live sound."""
    orders = []
    monkeypatch.setattr(live.LiveSound, "wake", lambda self: None)
    monkeypatch.setattr(live.LiveSound, "send", lambda self, order: orders.append(order))
    return orders


@pytest.fixture
def answers(monkeypatch):
    """What the user will say to each question or file dialog, in turn."""
    waiting = []
    monkeypatch.setattr(filing, "ask", lambda *_: waiting.pop(0))
    monkeypatch.setattr(filing, "choose_target", lambda *_: waiting.pop(0))
    yield waiting
    assert not waiting


@pytest.fixture
def opened(qtbot, gpu, played, notes, answers):
    """Opens a window on a scene or a file; by default on a free 300 by 200 mm plate."""
    windows = []

    def open_window(source=None, device="cpu", home=None, gpu=gpu, moving=False):
        source = source or plate(duration=0.05)
        document = Document(source) if hasattr(source, "kind") else Document.read(source)
        windows.append(window := MainWindow(gpu, document, device, home))
        with qtbot.waitActive(window):
            window.show()
        (studio := Studio(window, qtbot.waitUntil)).settle()
        window.set_paused(not moving)  # which spares the processor
        return studio

    yield open_window
    for window in windows:
        window.shut_down(keeps_work=False)
        window.close()
        window.deleteLater()
