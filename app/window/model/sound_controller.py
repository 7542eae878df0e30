"""Playing the last run's sound from the window, and live notes."""

from PySide6.QtCore import QObject, QTimer, Signal

from ...audio import playback
from ...audio.live import LiveSound
from ...audio.sound import Sound
from ..common.preferences import Preferences

NOTHING_HEARD = (
    "There is nothing to hear. A plate needs a strike and a microphone, and a tank a source and a "
    "probe."
)


class Listener(QObject):
    moved = Signal(object)  # seconds into the sound; None once it has stopped
    failed = Signal(str)

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self._preferences, self.player = preferences, playback.Player()
        self._said: set[str] = set()
        self.live = LiveSound(self._on_mute)
        self._timer = QTimer(self, interval=50)
        self._timer.timeout.connect(self._follow)
        preferences.changed.connect(self._adjust)
        self._adjust()

    def _adjust(self) -> None:
        self.player.volume = self.live.volume = self._preferences.now.volume
        self.player.device = self.live.device = self._preferences.now.output_device

    def play(self, sound: Sound | None) -> None:
        try:
            if not sound:
                raise playback.NoSound(NOTHING_HEARD)
            self.player.play(sound)
        except playback.NoSound as error:
            return self.failed.emit(str(error))
        self._timer.start()
        self.moved.emit(0.0)

    def stop(self) -> None:
        self.player.stop()
        self._timer.stop()
        self.moved.emit(None)

    def _on_mute(self, reason: str) -> None:
        """Once is enough: every click on a plate would say it again."""
        if reason not in self._said:
            self._said.add(reason)
            self.failed.emit(reason)

    def hush(self) -> None:
        self.stop()
        self.live.send(None)

    def _follow(self) -> None:
        try:
            position = self.player.position
        except playback.NoSound as error:
            self.failed.emit(str(error))
            position = None
        self.stop() if position is None else self.moved.emit(position)

    def devices(self) -> list[str]:
        try:
            return playback.output_names()
        except playback.NoSound:
            return []
