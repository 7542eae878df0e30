"""The window: it makes the parts, and tells each what the others have done."""

from functools import partial
from importlib.resources import files
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QIcon, QPixmap
from PySide6.QtWidgets import QApplication, QMainWindow

from ... import resources
from ...solvers import Result, RunError, SceneError
from ...solvers.formats.scene_files import example_file
from ...solvers.gpu import Gpu
from ...solvers.scene.imported_shapes import is_drawing
from ..audio.sound import Sound
from ..editing.document import Document
from ..render.style import Look
from .commands import Commands
from .common.preferences import Preferences
from .common.theme import Theme, icon
from .files.drawings import import_drawing
from .files.export_controller import Exports
from .files.file_controller import Filing, confirm
from .help import help_dialog
from .kinds.kind import Kind
from .kinds.laplace.kind import LaplaceKind
from .kinds.plate.kind import PlateKind
from .kinds.waves.kind import WaveKind
from .model.editor import Editor
from .model.messages import as_listed, fault_text, is_device_fault, refusal_text
from .model.session import Session
from .model.slow_motion import Frame
from .model.sound_controller import Listener
from .model.worker import About
from .panels.display import DisplayPanel
from .panels.gallery import Gallery
from .panels.inspector import Inspector
from .panels.plots import Plots
from .panels.scene_tree import SceneTree
from .panes import Panes
from .status import Status
from .toolbar import Toolbar
from .viewport.canvas import Canvas
from .viewport.colour_bar import ColourBar
from .viewport.notice import Notice
from .viewport.timeline import Timeline

KINDS: dict[str, Kind] = {"plate": PlateKind(), "waves": WaveKind(), "laplace": LaplaceKind()}


class MainWindow(QMainWindow):
    """Preferences and autosaves are kept in the folder `home`; with none, nothing is."""

    def __init__(
        self, gpu: Gpu, document: Document, device: str = "auto", home: Path | None = None
    ) -> None:
        super().__init__()
        self.preferences, self.editor = Preferences(home), Editor(KINDS, document)
        self.preferences.theme.apply()
        self.session, self.listener = Session(self.editor, gpu, device), Listener(self.preferences)
        self.plots = Plots(self)
        self._kind: Kind | None = None
        self._theme: Theme | None = None
        self._is_shut = False
        self._build(gpu)
        self._connect_editing()
        self._connect_solving()
        self.setAcceptDrops(True)
        self.setWindowIcon(QIcon(str(files(resources) / "icon.svg")))
        self.resize(1280, 720)
        self.files.show(document)
        self.panes.restore(self, self.preferences)
        self.canvas.setFocus()

    def _build(self, gpu: Gpu) -> None:
        editor, preferences = self.editor, self.preferences
        self.canvas, self.colour_bar = Canvas(gpu, editor, preferences), ColourBar(preferences)
        self.tree = SceneTree(editor, preferences)
        self.gallery = Gallery({name: kind.noun for name, kind in KINDS.items()})
        self.inspector, self.display = Inspector(editor, preferences), DisplayPanel()
        self.notice, self.status = Notice(self.canvas), Status(self.session)
        self.files = Filing(self, editor, preferences, self.notice)
        self.exports = Exports(self, self.session, self.canvas, self.files)
        self.commands = commands = Commands(self)
        self.toolbar = Toolbar(commands, self.canvas, self.display.quantity, preferences)
        transport = [commands.restart, commands.step_back, commands.pause, commands.step]
        self.timeline = Timeline(preferences, transport)
        pages = {"Inspector": self.inspector, "Display": self.display}
        self.panes = Panes(
            self.tree, self.gallery, self.canvas, self.colour_bar, self.timeline, pages
        )
        commands.offer_panes(self.panes)
        self.canvas.selection_actions = [commands.duplicate, commands.delete]
        self.tree.addActions(self.canvas.selection_actions)
        self.addToolBar(self.toolbar)
        self.addToolBar(self.toolbar.running)
        self.setCentralWidget(self.panes.root)
        self.setStatusBar(self.status)

    def _connect_editing(self) -> None:
        editor = self.editor
        editor.opened.connect(self._on_opened)
        editor.settled.connect(self._on_settled)
        editor.changed.connect(lambda: self.notice.withdraw("failure"))
        self.tree.ways.textActivated.connect(self._turn_to)
        editor.settled.connect(self._enable)
        editor.settled.connect(lambda: self.canvas.renderer or self.reconnect())
        editor.selected.connect(self._enable)
        self.canvas.used.connect(self._enable)
        self.files.about_to_act.connect(self.finish_input)
        editor.refused.connect(self._on_refused)
        editor.noted.connect(self.status.note)
        editor.rewound.connect(lambda: self.set_paused(False))
        self.preferences.changed.connect(self._on_preferences)
        self.toolbar.hinted.connect(self.status.hint)
        self.toolbar.hinted.connect(self._enable)
        self.gallery.chosen.connect(self._open_example)
        self.display.changed.connect(self._on_look)
        self.colour_bar.limited.connect(lambda limits: self.display.set(limits=limits))
        self.status.warnings_wanted.connect(
            lambda text: self.notice.say(as_listed(text, editor), "warning", "warnings")
        )
        self.exports.written.connect(
            lambda path, more: self.notice.say(f"Wrote {path}{more}.", "", is_brief=True)
        )

    def _connect_solving(self) -> None:
        session, canvas = self.session, self.canvas
        session.started.connect(self._on_started)
        session.moved.connect(self._on_moved)
        session.traced.connect(self.plots.show_traces)
        self.plots.sought.connect(self.seek)
        session.busied.connect(self._enable)
        session.failed.connect(self._on_failed)
        canvas.broke.connect(session.failed)
        canvas.measured.connect(self.colour_bar.show_reading)
        canvas.measured.connect(self.display.show_reading)
        canvas.measured.connect(lambda: self.plots.show_field(canvas))
        self.timeline.track.sought.connect(self.seek)
        self.timeline.paced.connect(session.set_pace)
        self.status.cancel_button.clicked.connect(self.cancel)
        self.listener.moved.connect(self._on_playing)
        self.listener.failed.connect(
            lambda reason: self.notice.say(reason, "warning", is_brief=True)
        )

    def run(self) -> None:
        self.listener.stop()
        self.companion.leave()
        self.session.run(self._hear)

    def play(self) -> None:
        self.session.with_result(self._hear)

    def _hear(self, result: Result) -> None:
        if not self.editor.kind.is_steady:
            self.listener.play(Sound.of(result.traces))

    def cancel(self) -> None:
        self.session.cancel()
        self.status.note("Cancelled.")

    def escape(self) -> None:
        """Give up whatever is most under way."""
        if self.canvas.cancel():
            return
        if not self.toolbar.tools["Select"].isChecked():
            self.toolbar.select()
        elif self.companion.leave():
            return
        elif self.session.is_running:  # an export takes the Cancel button
            self.session.stop_run()
        else:
            self.notice.hide()
            self.editor.select(None)

    def finish_input(self) -> None:
        self.inspector.finish_typing()
        self.canvas.finish()
        if self.editor.is_dragging:  # a slider
            self.editor.commit("Change")

    def set_paused(self, is_paused: bool) -> None:
        self.session.worker.paused = is_paused
        self.commands.pause.setText("Go on" if is_paused else "Pause")
        self.commands.set_icon(self.commands.pause, "play" if is_paused else "pause")

    def seek(self, time: float, slack: float = 0.0) -> None:
        self.set_paused(True)
        self.session.seek(time, slack)

    def step(self, frames: int) -> None:
        self.set_paused(True)
        self.session.step(frames)

    def show_help(self) -> None:
        dialog = help_dialog(self, self.findChildren(QAction))
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.show()

    def picture(self) -> QPixmap:
        """The whole window, with the latest field."""
        self.canvas.force_draw()
        self.plots.catch_up()
        QApplication.processEvents()  # lays out labels that have just changed
        self.canvas.force_draw()
        return self.grab()

    def _open_example(self, name: str) -> None:
        self.files.open(example_file(name))
        self._enable()

    def _follow_kind(self) -> None:
        if (kind := self.editor.kind) is self._kind:
            return
        if self._kind:
            self.companion.close()
        self._kind, self._theme = kind, None
        self.toolbar.offer(kind)
        self.commands.offer(kind)
        self.timeline.setVisible(not kind.is_steady)
        self.plots.offer(kind.panels)
        self._on_preferences()
        self.panes.show_panels(list(self.plots.panels.values()))
        self.companion = kind.companion(self)
        self.toolbar.select()

    def _on_settled(self) -> None:
        """An edit may have made the scene one of another variant."""
        if self.editor.kind is not self._kind:
            self.companion.leave()
            self._follow_kind()
            self.display.set(quantity="", limits=None)
            self.set_paused(False)
            if self.editor.item and self.editor.item.layer not in self.editor.kind.layers:
                self.editor.select(None)

    def _turn_to(self, way: str) -> None:
        self.finish_input()
        self.editor.edit(
            "Change the experiment", self.editor.kind.turned_to(self.editor.scene, way)
        )

    def _on_opened(self) -> None:
        self._follow_kind()
        self.panes.introduce(self.editor.document.introduction)
        self.plots.forget()
        self.canvas.point_out([])
        self.toolbar.select()
        self.listener.stop()
        self.display.set(quantity="", limits=None)
        self.set_paused(False)
        if self.notice.topic != "device":
            self.notice.hide()

    def _on_preferences(self) -> None:
        for name, pane in self.panes.optional.items():
            is_shown = name not in self.preferences.now.hidden
            self.commands.panes[name].setChecked(is_shown)
            pane.setHidden(not is_shown)
        if (theme := self.preferences.theme) is not self._theme:
            self._theme = theme
            theme.apply()
            self.setStyleSheet(theme.style_sheet)
            for action, name in self.commands.icons.items():
                action.setIcon(icon(name, theme))
            self.plots.set_theme(theme)

    def _enable(self) -> None:
        commands, document, session = self.commands, self.editor.document, self.session
        self.setWindowTitle(f"{document.name.replace('[*]', '[*][*]')}[*] - plate-studio")
        self.setWindowModified(document.is_modified)
        self.gallery.mark(None if document.path else document.name)
        for action, verb, label in (
            (commands.undo, "Undo", document.undo_label),
            (commands.redo, "Redo", document.redo_label),
        ):
            action.setText(f"{verb} {(label or '').lower()}".strip())
            action.setEnabled(label is not None)
        is_listed = bool(self.editor.item and self.editor.item.layer.is_list)
        has_points = self.canvas.tool.has_points
        commands.undo.setEnabled(commands.undo.isEnabled() or has_points)
        commands.duplicate.setEnabled(is_listed)
        commands.delete.setEnabled(is_listed or self.editor.vertex is not None or has_points)
        commands.export_profiles.setVisible(bool(self.editor.kind.profiles(self.editor.scene)))
        commands.reload.setEnabled(document.path is not None)
        commands.run.setEnabled(not session.is_running)
        commands.cancel.setEnabled(bool(session.jobs))

    def _on_refused(self) -> None:
        if self.editor.refusal:
            self.notice.say(refusal_text(self.editor), topic="refusal")
        else:
            self.notice.withdraw("refusal")

    def _on_look(self, look: Look) -> None:
        self.canvas.set_look(look)
        self.colour_bar.is_automatic = look.limits is None

    def _on_started(self, about: About) -> None:
        self.notice.withdraw("warnings")
        if about.duration:
            self.timeline.track.duration = about.duration
            self.plots.set_duration(about.duration)

    def _on_moved(self, frame: Frame | None) -> None:
        self.canvas.show_frame(frame)
        self.timeline.show_frame(frame)
        for action in (self.commands.export_picture, self.commands.record):
            action.setEnabled(frame is not None)
        if not frame:
            return self.colour_bar.show_reading(None)
        self.display.offer(frame.field.quantities)
        self.commands.nodal.setEnabled(frame.field.quantity(self.display.look.quantity).signed)
        self.plots.show_time(frame.field.time)

    def _on_playing(self, time: float | None) -> None:
        self.plots.show_playing(time)

    def _on_failed(self, error: Exception) -> None:
        if is_device_fault(error):
            self._offer_reconnection(error)
        elif not isinstance(error, SceneError):  # which is marked as a refusal
            self.notice.say(fault_text(error), topic="failure")

    def _offer_reconnection(self, error: Exception) -> None:
        self.notice.say(fault_text(error), topic="device", choices={"Try again": self.reconnect})

    def reconnect(self) -> None:
        """Open the graphics device afresh."""
        try:
            gpu = Gpu()
            self.canvas.attach(gpu)
        except RunError as error:
            return self._offer_reconnection(error)
        self.notice.withdraw("device")
        self.session.attach(gpu)
        self.canvas.force_draw()  # a frame that was lost on its way would hold up all others

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        event.acceptProposedAction()
        # Later, or the program that the file came from would hang while a question is asked.
        take = partial(import_drawing, self) if is_drawing(paths[0]) else self.files.open
        QTimer.singleShot(0, self, lambda: take(paths[0]))

    def closeEvent(self, event: QCloseEvent) -> None:
        is_busy = self.session.is_exporting or self.commands.jobs.is_busy
        is_held = is_busy and not confirm(self, "A job or an export is under way. Give it up?")
        if self._is_shut or (not is_held and self.files.may_leave()):
            self.shut_down(keeps_work=False)
        else:
            event.ignore()

    def shut_down(self, keeps_work: bool = True) -> None:
        """Stop everything, asking nothing. With `keeps_work`, the next start restores any edits."""
        if not self._is_shut:
            self._is_shut = True
            self.files.close(keeps_work)
            self.panes.remember(self, self.preferences)
            self.commands.jobs.close()
            self.session.close()
            self.companion.close()
            self.listener.stop()
            self.listener.live.close()
            self.canvas.close()
