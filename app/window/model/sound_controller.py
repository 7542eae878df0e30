"""Playing the sound of a scene's run, and live notes."""

from PySide6.QtCore import QObject, QTimer, Signal

from ....solvers.results.result import Result, SteadyResult
from ...audio import playback
from ...audio.live import LiveSound
from ...audio.sound import Sound
from ..common.preferences import Preferences
from .session import Session

NOTHING_HEARD = (
    "There is nothing to hear. A plate needs a strike and a microphone, and a tank a source and a "
    "probe."
)
# The playback position is reported at this interval, in milliseconds.
_POSITION_MS = 50


class SoundController(QObject):
    """Plays the sound of the scene's run, and owns the process that plays live notes."""

    position_changed = Signal(object)  # seconds into the sound; None once it has stopped
    failed = Signal(str)
    _live_failed = Signal(str)  # from the thread that watches the live sound's process

    def __init__(self, session: Session, preferences: Preferences) -> None:
        super().__init__()
        self._session = session
        self._preferences = preferences
        self._reported_failures: set[str] = set()
        self.player = playback.Player()
        self.live = LiveSound(self._live_failed.emit)
        self._live_failed.connect(self._on_live_failed)
        self._timer = QTimer(self, interval=_POSITION_MS)
        self._timer.timeout.connect(self._report_position)
        preferences.changed.connect(self._apply_preferences)
        self._apply_preferences()

    def _apply_preferences(self) -> None:
        self.player.volume = self.live.volume = self._preferences.values.volume
        self.player.device = self.live.device = self._preferences.values.output_device

    def run_and_play(self) -> None:
        """Run the scene afresh, and then play its sound."""
        self.stop()
        self._session.runner.run(self._play_result)

    def play_run(self) -> None:
        """Play the scene's sound, running it first if it has changed since the last run."""
        self._session.runner.with_result(self._play_result)

    def _play_result(self, result: Result) -> None:
        if not isinstance(result, SteadyResult):
            self.play(Sound.from_traces(result.traces))

    def play(self, sound: Sound | None) -> None:
        """Play a sound, or say why it cannot be played."""
        if not sound:
            self.failed.emit(NOTHING_HEARD)
            return
        try:
            self.player.play(sound)
        except playback.PlaybackError as error:
            self.failed.emit(str(error))
            return
        self._timer.start()
        self.position_changed.emit(0.0)

    def stop(self) -> None:
        """Stop the sound that `play` started."""
        self.player.stop()
        self._timer.stop()
        self.position_changed.emit(None)

    def stop_all(self) -> None:
        """Stop that sound, and the live notes too."""
        self.stop()
        self.live.silence()

    def device_names(self) -> list[str]:
        """Return the names of the output devices. There are none without a sound system."""
        try:
            return playback.output_device_names()
        except playback.PlaybackError:
            return []

    def _on_live_failed(self, reason: str) -> None:
        """Report each reason once, or every click on a plate would say it again."""
        if reason not in self._reported_failures:
            self._reported_failures.add(reason)
            self.failed.emit(reason)

    def _report_position(self) -> None:
        try:
            position = self.player.position
        except playback.PlaybackError as error:
            self.failed.emit(str(error))
            position = None
        if position is None:
            self.stop()
        else:
            self.position_changed.emit(position)
