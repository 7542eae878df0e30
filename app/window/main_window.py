"""The window: a scene in slow motion, its plots, and Run."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import qtawesome
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QCloseEvent, QKeySequence, QPixmap
from PySide6.QtWidgets import (
    QApplication,
    QFileDialog,
    QHBoxLayout,
    QMainWindow,
    QProgressBar,
    QPushButton,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

from ...solvers import Result, SceneError
from ...solvers.field import Field
from ...solvers.gpu.device import Gpu
from ...solvers.result import Traces
from ...solvers.scene.storage import example_file
from ...solvers.simulation import Simulation
from ..media import playback
from ..media.sound import Sound
from . import plate
from .canvas import Canvas
from .colour_bar import ColourBar
from .document import Document
from .plots import SpectrumPlot, TracePlot
from .sidebar import Sidebar, plain_label
from .theme import system_theme
from .worker import Ticket, Worker

KINDS = {"plate": plate}


class MainWindow(QMainWindow):
    ran = Signal(object)  # Result
    failed = Signal(object)  # Exception

    def __init__(self, gpu: Gpu, device: str = "auto", plays: bool = True) -> None:
        super().__init__()
        self._gpu, self._plays, self._theme = gpu, plays, system_theme()
        self._theme.apply()
        self.setStyleSheet(self._theme.style_sheet)
        self.setWindowIcon(qtawesome.icon("mdi6.waveform", color=self._theme.accent))
        self.resize(1280, 720)
        self.result: Result | None = None
        self._viewing: Ticket | None = None
        self._running: Ticket | None = None
        self._opening: Ticket | None = None
        self._refused: Document | None = None  # what Reload should try again
        self._warnings: tuple[str, ...] = ()
        self._build_panels()
        self._build_actions()
        self._build_status()
        self._worker = worker = Worker(gpu, device)
        worker.started.connect(self._on_started)
        worker.moved.connect(self._on_moved)
        worker.traced.connect(self._on_traced)
        worker.progressed.connect(self._on_progressed)
        worker.finished.connect(self._on_finished)
        worker.failed.connect(self._on_failed)
        self._set_running(None)

    def _build_panels(self) -> None:
        self.canvas, self.colour_bar = Canvas(self._gpu, self._theme), ColourBar(self._theme)
        self.trace, self.spectrum = TracePlot(self._theme), SpectrumPlot(self._theme)
        self.sidebar, self.notice = Sidebar(), plain_label(role="warning", wraps=True)
        self.canvas.scaled.connect(self.colour_bar.set_scale)
        self.sidebar.chosen.connect(lambda name: self.open_file(example_file(name)))
        self.notice.hide()

        top, plots = QWidget(), QSplitter(childrenCollapsible=False, handleWidth=1)
        row = QHBoxLayout(top)
        row.addWidget(self.sidebar)
        row.addWidget(self.canvas, 1)
        row.addWidget(self.colour_bar)
        plots.addWidget(self.trace)
        plots.addWidget(self.spectrum)
        plots.setSizes([500, 780])
        rows = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
        rows.addWidget(top)
        rows.addWidget(plots)
        rows.setSizes([4000, 2300])
        self.setCentralWidget(central := QWidget())
        column = QVBoxLayout(central)
        column.addWidget(rows, 1)
        column.addWidget(self.notice)
        for layout in (row, column):
            layout.setContentsMargins(0, 0, 0, 0)
            layout.setSpacing(0)

    def _action(
        self, text: str, icon: str, keys: str, tip: str, slot: Callable[[], object]
    ) -> QAction:
        colours = {"color": self._theme.text, "color_disabled": self._theme.muted}
        action = QAction(qtawesome.icon(f"mdi6.{icon}", **colours), text, self)
        action.setShortcut(QKeySequence(keys))
        action.setToolTip(f"{tip} ({keys})")
        action.triggered.connect(lambda: slot())
        return action

    def _build_actions(self) -> None:
        new = self._action
        choose = new(
            "Open…", "folder-open-outline", "Ctrl+O", "Open a scene file", self._choose_file
        )
        self.reload_action = new("Reload", "refresh", "F5", "Read the file again", self._reload)
        leave = new("Quit", "exit-to-app", "Ctrl+Q", "Close the window", self.close)
        again = new("Restart", "skip-previous", "Home", "Watch from the beginning", self._restart)
        self.pause_action = new("Pause", "pause", "Space", "Hold the slow motion", self._pause)
        self.pause_action.setCheckable(True)
        self.run_action = new(
            "Run", "play-circle", "Ctrl+R", "Compute it all, then play it", self.run
        )
        self.cancel_action = new("Cancel", "close", "Esc", "Stop the run", self.cancel)
        self.play_action = new(
            "Play", "volume-high", "Ctrl+P", "Hear the last run again", self.play
        )
        menus = {
            "&File": [choose, self.reload_action, leave],
            "&View": [again, self.pause_action],
            "&Run": [self.run_action, self.cancel_action, self.play_action],
        }
        self.toolbar = self.addToolBar("Main")
        self.toolbar.setMovable(False)
        self.toolbar.toggleViewAction().setVisible(False)
        self.toolbar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        for title, actions in menus.items():
            self.menuBar().addMenu(title).addActions(actions)
            if self.toolbar.actions():
                self.toolbar.addSeparator()
            self.toolbar.addActions([a for a in actions if a not in (leave, self.cancel_action)])

    def _build_status(self) -> None:
        self._engine, self.outcome = plain_label(role="muted"), plain_label()
        self._engine.setMinimumWidth(1)
        self._engine.setContentsMargins(8, 3, 8, 3)
        self.outcome.setContentsMargins(8, 3, 8, 3)
        self.progress, self.cancel_button = QProgressBar(maximum=1000), QPushButton("Cancel")
        self.progress.setFixedWidth(200)
        self.cancel_button.clicked.connect(self.cancel)
        self.statusBar().setSizeGripEnabled(False)
        self.statusBar().setMinimumHeight(self.cancel_button.sizeHint().height() + 6)
        self.statusBar().addWidget(self._engine, 1)
        for widget in (self.outcome, self.progress, self.cancel_button):
            self.statusBar().addPermanentWidget(widget)

    def open_document(self, document: Document) -> None:
        """Set a scene up. Until that has worked, the scene that is open stays."""
        self.cancel()
        self._opening = Ticket(document)
        self.outcome.setText("Setting up…")
        self._worker.view(self._opening)

    def open_file(self, path: Path, changes: dict[str, Any] | None = None) -> None:
        try:
            self.open_document(Document.read(path, changes))
        except SceneError as error:
            self._notify(f"{path.name} was not opened. {error}")

    def run(self) -> None:
        if (latest := self._opening or self._viewing) and not self._running:
            playback.stop()
            self._notify()
            self.outcome.setText("Running")
            self._set_running(ticket := Ticket(latest.document))
            self._worker.run(ticket)

    def cancel(self) -> None:
        if self._running:
            self._worker.cancel()
            self._set_running(None)
            self.outcome.setText("Cancelled")
            self._plot(self.result and self.result.traces)

    def play(self) -> None:
        try:
            if sound := self.result and Sound.of(self.result.traces):
                playback.play(sound)
        except playback.NoSound as error:
            self._notify(str(error))

    def picture(self) -> QPixmap:
        """The whole window, with the latest field."""
        QApplication.processEvents()  # lays out labels that have just changed
        self.canvas.force_draw()
        return self.grab()

    def closeEvent(self, event: QCloseEvent) -> None:
        self._opening = self._viewing = self._running = None
        self._worker.close()
        playback.stop()
        self.canvas.close()
        super().closeEvent(event)

    def _choose_file(self) -> None:
        path, _ = QFileDialog.getOpenFileName(
            self, "Open a scene", filter="Scenes (*.toml);;All (*)"
        )
        if path:
            self.open_file(Path(path))

    def _reload(self) -> None:
        if document := self._refused or (self._viewing and self._viewing.document):
            self.open_file(document.path, document.changes)

    def _restart(self) -> None:
        if self._viewing and not self._opening:
            self._opening = Ticket(self._viewing.document)
            self._worker.view(self._opening)

    def _pause(self) -> None:
        self._worker.paused = self.pause_action.isChecked()

    def _set_running(self, ticket: Ticket | None) -> None:
        self._running, busy = ticket, ticket is not None
        self.progress.setValue(0)
        self.progress.setVisible(busy)
        self.cancel_button.setVisible(busy)
        self.cancel_action.setEnabled(busy)
        self.run_action.setEnabled(not busy and self._viewing is not None)
        self.play_action.setEnabled(bool(self.result and self.result.traces.microphones))

    def _notify(self, *messages: str) -> None:
        """Show these under the plots, with the scene's own warnings."""
        lines = [*messages, *self._warnings]
        self.notice.setText(
            "\n".join(lines[:4] + [f"And {len(lines) - 4} more."] * (len(lines) > 4))
        )
        self.notice.setVisible(bool(lines))

    def _plot(self, traces: Traces | None) -> None:
        self.trace.show_traces(traces)
        self.spectrum.show_spectrum(traces and traces.spectrum)

    def _on_started(self, ticket: Ticket, simulation: Simulation) -> None:
        is_new = not self._viewing or self._viewing.document is not ticket.document
        self._viewing, self._refused = ticket, None
        if ticket is self._opening:
            self._opening = None
        self.pause_action.setChecked(False)
        self._pause()
        if is_new:
            self._present(ticket.document, simulation)

    def _present(self, document: Document, simulation: Simulation) -> None:
        playback.stop()
        scene, name = document.scene, document.path.stem
        kind, self.result, self._warnings = KINDS[scene.kind], None, simulation.warnings
        self.setWindowTitle(f"{name} - plate-studio")
        self.sidebar.describe(name, scene.title, kind.facts(scene))
        self.canvas.begin(kind.markers(scene))
        place = "CPU" if simulation.device == "cpu" else "GPU"
        parts = (
            self._gpu.name,
            f"{simulation.engine} engine on the {place}",
            simulation.resolution,
        )
        self._engine.setText("   ·   ".join(parts))
        self._plot(None)
        self._notify()
        self._set_running(self._running)
        if not self._running:
            self.outcome.setText("Press Run to hear it")

    def _on_moved(self, ticket: Ticket, field: Field, slowing: float) -> None:
        if ticket is self._viewing:
            self.canvas.show_field(field, slowing)

    def _on_traced(self, ticket: Ticket, traces: Traces) -> None:
        if ticket is self._running or (ticket is self._viewing and not self.result):
            self._plot(traces)

    def _on_progressed(self, ticket: Ticket, done: float) -> None:
        if ticket is self._running:
            self.progress.setValue(round(1000 * done))

    def _on_finished(self, ticket: Ticket, result: Result) -> None:
        if ticket is self._running:
            self.result = result
            self._set_running(None)
            self._plot(result.traces)
            seconds = result.evidence["loop_seconds"]
            speed = result.traces.samples / result.traces.sample_rate / seconds
            self.outcome.setText(f"Ran in {seconds:.1f} s   ·   {speed:.2g}× real time")
            self.outcome.setToolTip("\n".join(result.evidence["notes"]))
            if self._plays:
                self.play()
            self.ran.emit(result)

    def _on_failed(self, ticket: Ticket, error: Exception) -> None:
        reason = str(error) or type(error).__name__
        if ticket is self._opening:
            self._opening, self._refused = None, ticket.document
            self.cancel()
            self.outcome.clear()
            reason = f"{ticket.document.path.name} was not opened. {reason}"
        elif ticket is self._running:
            self._set_running(None)
            self.outcome.setText("The run failed")
        elif ticket is not self._viewing:
            return
        self._notify(reason)
        self.failed.emit(error)
