"""A kind's plots together, and what they are all told."""

from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QTimer, Signal

from ....solvers.results.result import Traces
from ..common.theme import Theme
from .plot import Page

if TYPE_CHECKING:
    from ..viewport.canvas import Canvas

# New traces reach one plot at a time, this far apart: all at once would stall the window.
_TURN_MS = 40


class Plots(QObject):
    sought = Signal(float)

    def __init__(self, window: QObject) -> None:
        super().__init__(window)  # so that its timer ends with the plots
        #: By title.
        self.panels: dict[str, Any] = {}
        self._due: list[Page] = []
        self._latest: tuple[Traces | None, bool] = None, False
        self._timer = QTimer(self, singleShot=True, interval=_TURN_MS)
        self._timer.timeout.connect(self._take_turn)

    def offer(self, sorts: tuple[type[Page], ...]) -> None:
        self.panels, self._due = {sort.title: sort() for sort in sorts}, []
        for panel in self.panels.values():
            panel.sought.connect(self.sought)

    def forget(self) -> None:
        self._latest, self._due = (None, False), []
        for panel in self.panels.values():
            panel.forget()
            panel.show_traces(None, False)

    def show_traces(self, traces: Traces | None, is_whole: bool) -> None:
        if self._latest[1]:  # a whole run is never skipped: the spectrum keeps it to compare
            self.catch_up()
        self._latest = traces, is_whole
        self._due += [panel for panel in self.panels.values() if panel not in self._due]
        if not self._timer.isActive():
            self._timer.start()

    def _take_turn(self) -> None:
        if self._due:
            self._due.pop(0).show_traces(*self._latest)
            self._timer.start()

    def catch_up(self) -> None:
        while self._due:
            self._take_turn()
        for panel in self.panels.values():
            panel.catch_up()

    def show_field(self, canvas: "Canvas") -> None:
        for panel in self.panels.values():
            panel.show_field(canvas)

    def set_theme(self, theme: Theme) -> None:
        for panel in self.panels.values():
            panel.set_theme(theme)

    def set_duration(self, duration: float) -> None:
        for panel in self.panels.values():
            panel.duration = duration

    def show_time(self, time: float) -> None:
        for panel in self.panels.values():
            panel.show_time(time)

    def show_playing(self, time: float | None) -> None:
        for panel in self.panels.values():
            panel.show_playing(time)
