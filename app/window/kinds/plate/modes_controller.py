"""Ties a plate's modes to the window: the list, the view of one mode, and playing."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtCore import QTimer

from .....solvers.modal.animation import Swing
from .....solvers.plate import mode_solver as store
from .....solvers.plate.dispatch import shape_of
from .....solvers.plate.experiments.strike import DRAFT
from .....solvers.plate.shell.modes import round_modes
from .....solvers.plate.splines.shapes import REMOVAL, mode_view
from .....solvers.results.field import Snapshot
from .....solvers.results.result import ResultTable
from .....solvers.scene.plate.schema import PlateScene, Strike
from ....export.mode_sheet import mode_sheet
from ....export.results import write_table
from ..kind import Companion
from .mode_search import Finder, Listed, Wish
from .modes_panel import ModesPanel
from .response_panel import ResponsePlot
from .voices import Voice, mallet, mode_note

if TYPE_CHECKING:
    from ...main_window import MainWindow


class Desk(Companion):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._editor, self._session, self._live = (
            window.editor,
            window.session,
            window.listener.live,
        )
        self.panel: ModesPanel = window.plots.panels[ModesPanel.title]
        self._response: ResponsePlot | None = window.plots.panels.get(ResponsePlot.title)
        self.finder, self.voice = Finder(), None
        #: The number of the mode that the canvas shows.
        self.shown: int | None = None
        self._is_played, self._tone = False, 0.0
        self._wished: tuple | None = None
        self._had_lines = False
        self._connect()
        self._wish()

    def _connect(self) -> None:
        editor, panel, finder = self._editor, self.panel, self.finder
        self.follow(editor.changed, self._wish)
        self.follow(editor.opened, self._on_opened)
        self.follow(editor.played, self._play)
        self.follow(editor.tapped, self._on_tapped)
        self.follow(self._session.moved, self._replace_draft)
        self.follow(self._session.moved, lambda _: self._wished or self._wish())
        self.follow(self._session.failed, lambda _: self._wish())
        self.follow(panel.needs_changed, self._wish)
        finder.listed.connect(self._on_listed)
        finder.voiced.connect(self._on_voiced)
        finder.failed.connect(self._on_failed)
        panel.chosen.connect(self._choose)
        panel.back.clicked.connect(self.leave)
        panel.removal.clicked.connect(self._show_removal)
        is_gong = bool(self._scene and self._scene.is_shell)
        panel.mallet.setVisible(not (self._response or editor.kind.is_steady or is_gong))
        panel.removal.setVisible(not is_gong)
        panel.export.menu().addAction("The table…", self._export_table)
        panel.export.menu().addAction("A sheet of the shapes…", self._export_sheet)
        if self._response:
            self._response.tuned.connect(self._tune)
            self._response.export.clicked.connect(self._export_curve)
            (timer := QTimer(self, interval=30)).timeout.connect(self._sound_tone)
            timer.start()

    @property
    def _scene(self) -> PlateScene | None:
        return scene if isinstance(scene := self._editor.scene, PlateScene) else None

    def close(self) -> None:
        super().close()
        self.finder.close()
        self._let_go()
        self._response = None
        self._live.send(None)

    def _wish(self) -> None:
        """Moving a strike or a probe asks for nothing new. A scene's first picture comes first."""
        if not (scene := self._scene) or (self._session.is_setting_up and not self._session.frame):
            return
        count = self.panel.count.value() * (self.panel.isVisible() or self.shown is not None)
        sound = scene.plate.decay, scene.fingers, scene.microphones, scene.pickups, scene.run
        if (key := (scene.body, sound, count, self._is_played)) != self._wished:
            self._wished = key
            self.finder.wish(Wish(scene, count, self.panel.picture_size, self._is_played))

    def _on_opened(self) -> None:
        self.voice, self._wished = None, None
        self.finder.wish(None)
        self._let_go()
        self._wish()

    def _is_current(self, scene: PlateScene) -> bool:
        return bool(self._scene and self._scene.body == scene.body)

    def _on_listed(self, listed: Listed) -> None:
        self.panel.show_modes(listed)
        if self.shown is not None and listed.modes.is_final and self._is_current(listed.scene):
            self._view_mode()

    def _on_failed(self, wish: Wish, reason: str) -> None:
        if self._is_current(wish.scene):
            self.panel.forget()
            self.panel.say(reason)

    def _on_voiced(self, voice: Voice) -> None:
        self.voice = voice
        self._live.wake()
        self._replace_draft()

    def _replace_draft(self) -> None:
        session = self._session
        is_draft = bool(session.about and DRAFT in session.about.resolution)
        if is_draft and not session.is_setting_up and self._scene and store.if_heard(self._scene):
            session.review(session.viewer)

    def _choose(self, row: int) -> None:
        if not (listed := self.panel.listed) or row >= len(listed.pictures):
            return
        self._live.send(mode_note(listed.rows.frequencies_hz[row], listed.rows.t60_s[row]))
        if self.shown is None:
            self._had_lines = self.window.commands.nodal.isChecked()
            self._show_lines(True)
        self.shown = row
        self.panel.show_choice(row)
        self.window.set_paused(False)
        self._view_mode()

    def _show_lines(self, on: bool) -> None:
        self.window.commands.nodal.setChecked(on)
        self.window.display.set(nodal_lines=on, limits=None)

    def _view_mode(self) -> None:
        row, count = self.shown or 0, self.panel.count.value()

        def view(scene: Any, *_: object) -> Swing:
            if scene.is_shell:
                return round_modes(scene, count).view(scene, row)
            modes = store.if_listed(scene, count)
            is_drafted = not modes and row < store.DRAFT_MODES
            return mode_view(
                scene, store.draft(scene) if is_drafted else store.lowest(scene, count), row
            )

        self._session.review(view, lasts=True)

    def shape_in_view(self) -> Callable[[], Snapshot] | None:
        if self.shown is None or not self._scene:
            return None
        return partial(shape_of, self._scene, self.shown + 1, self.panel.count.value())

    def _show_removal(self, on: bool) -> None:
        self.window.display.set(quantity=REMOVAL * on, limits=None)

    def _let_go(self) -> None:
        if self.shown is not None:
            self._show_lines(self._had_lines)
        self.shown, self._session.viewer = None, None
        self.panel.show_choice(None)
        if self.window.display.look.quantity == REMOVAL:
            self._show_removal(False)

    def leave(self) -> bool:
        if is_away := self._session.viewer is not None:
            self._let_go()
            self._session.review(None)
        return is_away

    def _sound(self, strike: Strike) -> None:
        if self.voice:
            self._live.send(self.voice.note(strike))
        self._is_played = True
        self._wish()

    def _on_tapped(self, strike: object) -> None:
        self.leave()
        if isinstance(strike, Strike):
            self._sound(strike)

    def _play(self, at: tuple[float, float]) -> None:
        assert self._scene
        if self._scene.is_shell:
            return self._play_gong(at)
        self._sound(strike := mallet(self._scene, at, self.panel.hardness.value() / 100))
        self._let_go()
        preview = self._editor.kind.previewed

        def view(scene: Any, *more: Any) -> Any:
            return preview(scene.edited({"strikes": [strike]}), *more)

        self.window.set_paused(False)
        self._session.review(view, keeps_time=False)

    def _play_gong(self, at: tuple[float, float]) -> None:
        """Its sound has to be stepped, so the strike moves there and the scene is run."""
        self.leave()
        if tap := self._editor.kind.tapped(self._editor.scene, None, np.array(at)):
            self._editor.edit("Strike", tap.changes)
            self.window.run()

    def _tune(self, hertz: float) -> None:
        self.leave()
        self._editor.edit("Tune the drive", {"drive.frequency": hertz, "drive.end_frequency": None})
        self.window.set_paused(False)

    def _sound_tone(self) -> None:
        if plot := self._response:
            tone = plot.hertz * (plot.tone.isChecked() and not self._session.worker.paused)
            if (wanted := (tone, self._live.volume)) != self._tone:
                self._tone = wanted
                self._live.send(tone)

    def _export_table(self) -> None:
        if listed := self.panel.listed:
            write = partial(write_table, listed.rows.table())
            self.window.exports.file("Export the modes", "-modes.csv", "Tables", write)

    def _export_sheet(self) -> None:
        if listed := self.panel.listed:
            title = listed.scene.title or self._editor.document.name
            self.window.exports.file(
                "Export a sheet of the shapes", "-modes.png", "Pictures",
                lambda to: mode_sheet(listed.modes, listed.rows, title).save(to),
            )  # fmt: skip

    def _export_curve(self) -> None:
        if self._response and self._response.shaken:
            table: ResultTable = self._response.shaken.curve.table()
            self.window.exports.file(
                "Export the response", "-response.csv", "Tables", partial(write_table, table)
            )
