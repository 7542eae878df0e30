"""The window's actions, and the menus that hold them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu

from ...solvers.formats.scene_files import example_file
from ..editing.units import LENGTH_UNITS
from ..render.style import sentence
from .common.theme import THEMES, icon
from .files.drawings import export_drawing, import_drawing
from .jobs.menu import Jobs

if TYPE_CHECKING:
    from .kinds.kind import Kind
    from .main_window import MainWindow
    from .panes import Panes


# Any other command first ends a drag, or takes what is being typed.
_DURING_GESTURES = ("Esc", "Space", "G")


def _literal(text: str) -> str:
    """A name as a menu shows it, where & would mark a shortcut."""
    return text.replace("&", "&&")


class Commands:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window
        self.icons: dict[QAction, str] = {}
        self._file_menu(window.menuBar().addMenu("&File"))
        self._edit_menu(window.menuBar().addMenu("&Edit"))
        self._view_menu(window.menuBar().addMenu("&View"))
        self._run_menu(window.menuBar().addMenu("&Run"))
        self.tools_menu = window.menuBar().addMenu("&Tools")
        (jobs_menu := window.menuBar().addMenu("&Jobs")).addAction(self.import_drawing)
        self.jobs = Jobs(window, self, jobs_menu)
        self.action(
            window.menuBar().addMenu("&Help"),
            "Mouse and keys",
            "help-circle-outline",
            "F1",
            window.show_help,
        )
        self.escape = self.action(None, "Cancel", "", "Esc", window.escape)

    def action(
        self, menu: QMenu | None, text: str, picture: str, keys: str, slot: Callable[..., object],
        tip: str = "", is_switch: bool = False,
    ) -> QAction:  # fmt: skip
        """A switch's slot is told whether it is on. Spaces separate several `keys`."""
        action = QAction(text, self._window, checkable=is_switch)
        shortcuts = [QKeySequence(each) for each in keys.split()]
        action.setShortcuts(shortcuts)
        shown = (
            f" ({shortcuts[0].toString(QKeySequence.SequenceFormat.NativeText)})" if keys else ""
        )
        action.setToolTip((tip or text.rstrip("…")) + shown)

        def act() -> None:
            if keys not in _DURING_GESTURES:
                self._window.finish_input()
            slot(action.isChecked()) if is_switch else slot()

        action.triggered.connect(act)
        action.setIconVisibleInMenu(not is_switch)
        if picture:
            self.set_icon(action, picture)
        (menu or self._window).addAction(action)
        return action

    def set_icon(self, action: QAction, name: str) -> None:
        self.icons[action] = name
        action.setIcon(icon(name, self._window.preferences.theme))

    def _choices(self, menu: QMenu, key: str, names: Callable[[], dict[str, str]]) -> None:
        """A menu that sets one preference. It is filled as it opens."""
        preferences, group = self._window.preferences, QActionGroup(menu)

        def fill() -> None:
            menu.clear()
            for value, name in names().items():
                action = menu.addAction(
                    _literal(name), lambda value=value: preferences.set(**{key: value})
                )
                action.setCheckable(True)
                action.setChecked(value == getattr(preferences.now, key))
                group.addAction(action)

        menu.aboutToShow.connect(fill)

    def _file_menu(self, menu: QMenu) -> None:
        window, new = self._window, self.action
        files, exports = window.files, window.exports
        self.new = new(menu, "New", "file-outline", "Ctrl+N", files.new)
        self.blanks = {
            name: new(menu, f"New {kind.noun}", "", "", partial(files.new, kind))
            for name, kind in window.editor.kinds.items()
        }
        self.open = new(menu, "Open…", "folder-open-outline", "Ctrl+O", files.choose)
        self.recent = menu.addMenu("Open recent")
        self.recent.aboutToShow.connect(self._list_recent)
        examples = menu.addMenu("Open example")
        for kind, names in window.gallery.by_kind.items():
            group = examples.addMenu(f"{sentence(window.editor.kinds[kind].noun)}s")
            for name in names:
                group.addAction(name, lambda name=name: files.open(example_file(name)))
        self.reload = new(menu, "Reload", "refresh", "F5", files.reload)
        self.import_drawing = new(
            menu,
            "Import drawing…",
            "file-import-outline",
            "Ctrl+I",
            partial(import_drawing, window),
        )
        menu.addSeparator()
        self.save = new(menu, "Save", "content-save-outline", "Ctrl+S", files.save)
        self.save_as = new(menu, "Save as…", "", "Ctrl+Shift+S", files.save_as)
        menu.addSeparator()
        self.export_picture = new(
            menu, "Export picture…", "image-outline", "Ctrl+E", exports.picture
        )
        self.export_drawing = new(
            menu, "Export drawing…", "vector-square", "", partial(export_drawing, window)
        )
        self.export_traces = new(menu, "Export traces…", "table", "", exports.traces)
        self.export_spectrum = new(
            menu, "Export spectrum…", "chart-bell-curve", "", exports.spectrum
        )
        self.export_profiles = new(menu, "Export profiles…", "table", "", exports.profiles)
        self.export_tables = new(menu, "Export tables…", "table", "", exports.tables)
        self.export_sound = new(menu, "Export sound…", "file-music-outline", "", exports.sound)
        self.record = new(
            menu, "Record…", "video-outline", "Ctrl+Shift+R", exports.video, "Record a video"
        )
        menu.addSeparator()
        new(menu, "Quit", "exit-to-app", "Ctrl+Q", window.close)

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in self._window.preferences.now.recent:
            self.recent.addAction(
                _literal(path), lambda path=path: self._window.files.open(Path(path))
            )
        if self.recent.isEmpty():
            self.recent.addAction("None yet").setEnabled(False)

    def _edit_menu(self, menu: QMenu) -> None:
        window, new = self._window, self.action
        editor, canvas, preferences = window.editor, window.canvas, window.preferences

        def take_back(otherwise: Callable[[], None]) -> None:
            canvas.tool.key(Qt.Key.Key_Delete) if canvas.tool.has_points else otherwise()
            canvas.repaint_overlay()
            canvas.used.emit()

        self.undo = new(menu, "Undo", "undo", "Ctrl+Z", partial(take_back, editor.undo))
        self.redo = new(menu, "Redo", "redo", "Ctrl+Shift+Z Ctrl+Y", editor.redo)
        menu.addSeparator()
        self.duplicate = new(
            menu,
            "Duplicate",
            "content-duplicate",
            "Ctrl+D",
            lambda: editor.duplicate(2 * canvas.step(None)),
        )
        self.delete = new(
            menu, "Delete", "delete-outline", "Del Backspace", partial(take_back, editor.delete)
        )
        menu.addSeparator()
        self.snap = new(
            menu, "Snap", "magnet", "G", lambda on: preferences.set(snaps=on),
            "Snap to round lengths, corners and centres", is_switch=True,
        )  # fmt: skip
        self.snap.setChecked(preferences.now.snaps)
        self.units = menu.addMenu("Units")
        self._choices(self.units, "length_unit", lambda: LENGTH_UNITS)

    def _view_menu(self, menu: QMenu) -> None:
        window, new = self._window, self.action
        canvas, display = window.canvas, window.display

        def mark_peak(on: bool) -> None:
            canvas.marks_peak = on
            canvas.repaint_overlay()

        def show(role: str, on: bool) -> None:
            hidden = display.look.hidden
            display.set(hidden=hidden - {role} if on else hidden | {role})

        self.surface = new(
            menu, "3-D surface", "cube-outline", "3", canvas.set_raised, is_switch=True
        )
        self.contours = new(
            menu,
            "Contour lines",
            "bullseye",
            "L",
            lambda on: display.set(contours=on),
            is_switch=True,
        )
        self.nodal = new(
            menu, "Nodal lines", "sine-wave", "N", lambda on: display.set(nodal_lines=on),
            "Nodal lines, where the field is zero", is_switch=True,
        )  # fmt: skip
        self.switches = {
            each: new(
                menu, each.name, each.icon, each.keys, partial(show, each.role), is_switch=True
            )
            for kind in window.editor.kinds.values()
            for each in kind.switches
        }
        self.peak = new(menu, "Peak marker", "", "", mark_peak, is_switch=True)
        menu.addSeparator()
        new(menu, "Zoom in", "magnify-plus-outline", "Ctrl++ Ctrl+=", lambda: canvas.zoom(1.4))
        new(menu, "Zoom out", "magnify-minus-outline", "Ctrl+-", lambda: canvas.zoom(1 / 1.4))
        self.fit = new(menu, "Fit in view", "fit-to-screen-outline", "Ctrl+0", canvas.fit)
        menu.addSeparator()
        self.panes: dict[str, QAction] = {}
        self._pane_menu = menu.addMenu("Panels")
        self.themes = menu.addMenu("Theme")
        self._choices(self.themes, "theme", lambda: {name: name.capitalize() for name in THEMES})
        new(
            menu,
            "Full screen",
            "fullscreen",
            "F11",
            lambda: window.setWindowState(window.windowState() ^ Qt.WindowState.WindowFullScreen),
        )

    def offer(self, kind: "Kind") -> None:
        """Leave in sight only what a kind has a use for, and begin with its usual view."""
        timed = (
            self.export_traces, self.export_spectrum, self.export_sound, self.record, self.play,
            self.stop, self.devices.menuAction(), self.restart, self.step_back, self.pause,
            self.step, self.peak,
        )  # fmt: skip
        for action in timed:
            action.setVisible(not kind.is_steady)
        self.export_tables.setVisible(kind.is_steady)
        self.jobs.offer(kind.jobs)
        self.run.setToolTip(
            f"{'Solve it afresh' if kind.is_steady else 'Compute it all, then play it'} (Ctrl+R)"
        )
        for switch, action in self.switches.items():
            action.setVisible(switch in kind.switches)
            action.setChecked(switch.is_on)
        self.peak.setChecked(kind.marks_peak)
        self.contours.setChecked(kind.is_steady)
        self._window.canvas.marks_peak = kind.marks_peak
        hidden = frozenset(switch.role for switch in self.switches if not switch.is_on)
        self._window.display.set(contours=kind.is_steady, hidden=hidden)

    def offer_panes(self, panes: "Panes") -> None:
        preferences = self._window.preferences

        def show(name: str, on: bool) -> None:
            preferences.set(
                hidden=[each for each in preferences.now.hidden if each != name] + [name] * (not on)
            )

        def reset() -> None:
            preferences.set(hidden=[])
            panes.reset()

        for name in panes.optional:
            self.panes[name] = self.action(
                self._pane_menu, name, "", "", partial(show, name), is_switch=True
            )
        self._pane_menu.addSeparator()
        self.action(self._pane_menu, "Reset the layout", "", "", reset)

    def _run_menu(self, menu: QMenu) -> None:
        window, new = self._window, self.action
        session, listener = window.session, window.listener
        self.run = new(
            menu, "Run", "play-circle", "Ctrl+R", window.run, "Compute it all, then play it"
        )
        self.cancel = new(menu, "Cancel", "close", "", window.cancel)
        menu.addSeparator()
        self.play = new(menu, "Play", "volume-high", "Ctrl+P", window.play, "Hear it")
        self.stop = new(menu, "Stop", "stop", "Ctrl+.", listener.hush, "Stop the sound")
        self.devices = menu.addMenu("Output device")
        self._choices(
            self.devices,
            "output_device",
            lambda: {"": "The system's"} | {name: name for name in listener.devices()},
        )
        menu.addSeparator()
        self.restart = new(
            menu, "Restart", "skip-backward", "Home", session.restart, "Watch from the beginning"
        )
        self.step_back = new(menu, "Step back", "step-backward", ",", lambda: window.step(-1))
        self.pause = new(
            menu,
            "Pause",
            "pause",
            "Space",
            lambda: window.set_paused(not session.worker.paused),
            "Pause the slow motion, or go on",
        )
        self.step = new(menu, "Step", "step-forward", ".", lambda: window.step(1), "Step forward")
