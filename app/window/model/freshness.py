"""Whether something on the screen is so far behind the scene that it should be marked as stale."""

from PySide6.QtCore import QObject, QTimer, Signal


class Freshness(QObject):
    """The state of one shown result, such as the field or the plots.

    A result that is about to be replaced is given a little time, or quick edits would flicker.
    """

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.is_stale = False
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(lambda: self._set_stale(True))

    def expire(self, delay: float) -> None:
        """Note that the scene has changed. It is stale unless it is renewed in `delay` seconds."""
        if not delay:
            self._timer.stop()
            self._set_stale(True)
        elif not (self.is_stale or self._timer.isActive()):
            self._timer.start(round(1000 * delay))

    def renew(self) -> None:
        """Note that what is shown is of the scene as it stands, or that nothing is shown."""
        self._timer.stop()
        self._set_stale(False)

    def _set_stale(self, is_stale: bool) -> None:
        if is_stale != self.is_stale:
            self.is_stale = is_stale
            self.changed.emit()
