"""The status bar: what is solving, the tool's hint, progress, and the scene's warnings."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QLabel,
    QProgressBar,
    QPushButton,
    QSizePolicy,
    QStatusBar,
    QToolButton,
)

from ...solvers import Result
from .common.theme import plain_label
from .model.session import Session
from .model.worker import About

NOTE_MS = 6000
BUSY_MS = 400


class Elided(QLabel):
    """Plain text that gives up its end when there is no room."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, event: QPaintEvent) -> None:
        box = self.rect().adjusted(8, 0, -8, 0)
        with QPainter(self) as painter:
            text = self.fontMetrics().elidedText(
                self.text(), Qt.TextElideMode.ElideRight, box.width()
            )
            painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, text)


class Status(QStatusBar):
    warnings_wanted = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session = session
        self.message, self.engine, self.outcome = Elided(), plain_label(role="muted"), plain_label()
        self.progress, self.cancel_button = QProgressBar(maximum=1000), QPushButton("Cancel")
        self.warnings_button = QToolButton()
        self.warnings_button.setProperty("role", "warning")
        self.warnings_button.clicked.connect(
            lambda: self.warnings_wanted.emit("\n\n".join(self.warnings))
        )
        self.warnings: tuple[str, ...] = ()
        self._hint = ""
        self._timer = QTimer(self, singleShot=True, interval=NOTE_MS)
        self._timer.timeout.connect(lambda: self.note(""))
        self.progress.setFixedSize(150, 18)
        self.setFixedHeight(self.cancel_button.sizeHint().height() + 6)
        self.addWidget(self.message, 1)
        for widget in (
            self.warnings_button,
            self.outcome,
            self.progress,
            self.cancel_button,
            self.engine,
        ):
            widget.setContentsMargins(6, 0, 6, 0)
            self.addPermanentWidget(widget)
        self.warnings_button.hide()
        self._show_jobs()
        session.started.connect(self._show_about)
        session.moved.connect(lambda frame: frame or self._forget_about())
        session.busied.connect(self._show_jobs)
        session.progressed.connect(self._show_jobs)
        session.traced.connect(lambda: self._show_result(session.result))
        self._was_setting_up = False
        (watch := QTimer(self, interval=BUSY_MS)).timeout.connect(self._watch_set_up)
        watch.start()

    def _watch_set_up(self) -> None:
        """Only a set-up that is seen twice running is worth a sign."""
        is_waiting = any(not job.done for job in self._session.jobs.values())
        is_slow = self._was_setting_up and (self._session.is_setting_up or is_waiting)
        self._was_setting_up = self._session.is_setting_up or is_waiting
        if is_slow != (self.progress.maximum() == 0):
            self.progress.setMaximum(0 if is_slow else 1000)
            said = "Setting up the run." if is_waiting else "Setting up. An edit takes its place."
            self.note(said * is_slow)
            self._show_jobs()

    def hint(self, text: str) -> None:
        self._hint = text
        if not self._timer.isActive():
            self.message.setText(text)

    def note(self, text: str) -> None:
        """Show this in place of the hint, for a while."""
        self.message.setText(text or self._hint)
        self._timer.start() if text else self._timer.stop()

    def _forget_about(self) -> None:
        self.engine.clear()
        self.warnings_button.hide()

    def _show_about(self, about: About) -> None:
        adapter = self._session.worker.gpu.name
        place = "CPU" if about.device == "cpu" else "GPU"
        parts = (
            adapter.partition(" (")[0],
            f"{about.engine} engine on the {place}",
            about.resolution,
        )
        self.engine.setText("  ·  ".join(parts))
        self.engine.setToolTip(adapter)
        self.warnings, count = about.warnings, len(about.warnings)
        self.warnings_button.setText(f"⚠ {count} warning{'s' * (count > 1)}")
        self.warnings_button.setVisible(count > 0)

    def _show_jobs(self) -> None:
        jobs = list(self._session.jobs.values())
        self.progress.setVisible(bool(jobs) or self.progress.maximum() == 0)
        self.cancel_button.setVisible(bool(jobs))
        self.outcome.setVisible(not jobs)
        if jobs:
            self.progress.setFormat(f"{jobs[-1].label} %p%")
            self.progress.setValue(round(1000 * jobs[-1].done))

    def _show_result(self, result: Result | None) -> None:
        if not result:
            return self.outcome.clear()
        self.outcome.setText(result.describe_timing())
        self.outcome.setToolTip("\n".join(result.evidence["notes"]))
