import pytest
from plate_studio.app.audio import live, playback
from plate_studio.app.editing.document import Document
from plate_studio.app.window.files import prompts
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
    """Each note that is sent to the live sound, and each frequency that its tone is set to."""
    sent = []
    monkeypatch.setattr(live.LiveSound, "wake", lambda self: None)
    monkeypatch.setattr(live.LiveSound, "play_note", lambda self, note: sent.append(note))
    monkeypatch.setattr(live.LiveSound, "set_tone", lambda self, hertz: sent.append(hertz))
    return sent


@pytest.fixture
def answers(monkeypatch):
    """What the user will say to each question or file dialog, in turn."""
    waiting = []
    monkeypatch.setattr(prompts, "ask", lambda *_: waiting.pop(0))
    monkeypatch.setattr(prompts, "choose_target", lambda *_: waiting.pop(0))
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
        window.workspace.session.set_paused(not moving)  # which spares the processor
        return studio

    yield open_window
    for window in windows:
        window.shut_down(keeps_work=False)
        window.close()
        window.deleteLater()
