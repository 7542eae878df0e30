"""The thread that finds a plate's modes while it is edited: a draft first, and then better ones."""

import threading
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QObject, Signal

from .....solvers import Cancelled
from .....solvers.modal.mac import planes_of
from .....solvers.plate import mode_solver as store
from .....solvers.plate.engine_choice import chosen_engine, has_too_many_holes
from .....solvers.plate.experiments.diagnostics import listing
from .....solvers.plate.modes import Modes
from .....solvers.plate.shell.modes import RoundModes, round_modes
from .....solvers.plate.splines.eigensolver import ModeSet
from .....solvers.scene.plate.schema import STRIKE, PlateScene
from ....render.thumbnails import thumbnails
from .voices import Voice

# Anything more than a draft for the list waits until the edits have paused for this many seconds.
_PAUSE = 0.3
# A plate that the grid runs is played with at most this many modes.
_MOST_PLAYED = 500


@dataclass(frozen=True, eq=False)
class Wish:
    """`count` modes are to be listed, with pictures of this `size`; none if the list is not in
    view. A plate that `is_played` is worth all its audible modes."""

    scene: PlateScene
    count: int
    size: tuple[int, int]
    is_played: bool


@dataclass(frozen=True, eq=False)
class Listed:
    scene: PlateScene
    modes: ModeSet | RoundModes
    rows: Modes
    pictures: np.ndarray


class Finder(QObject):
    listed = Signal(Listed)
    voiced = Signal(Voice)
    failed = Signal(Wish, str)

    def __init__(self) -> None:
        super().__init__()
        self._wish: Wish | None = None
        self._wished, self._is_closed = threading.Event(), False
        self._thread = threading.Thread(target=self._loop, name="modes", daemon=True)
        self._thread.start()

    def wish(self, wish: Wish | None) -> None:
        """In place of any earlier one."""
        self._wish = wish
        self._wished.set()

    def close(self) -> None:
        self._is_closed = True
        self.blockSignals(True)
        self.wish(None)
        self._thread.join(timeout=3)

    def _loop(self) -> None:
        while self._wished.wait() and not self._is_closed:
            self._wished.clear()
            if wish := self._wish:
                try:
                    with suppress(Cancelled):
                        self._grant(wish)
                except Exception as error:  # whatever it is, the list must say so and live on
                    self.failed.emit(wish, str(error))

    def _poll(self, seconds: float = 0.0) -> None:
        if self._wished.wait(seconds):
            raise Cancelled("A newer edit has come.")

    def _grant(self, wish: Wish) -> None:
        scene = wish.scene
        if scene.is_shell:  # no sum of modes sounds like a gong, so it has no voice
            chosen_engine(scene, for_sound=False)
            return self._list(wish, round_modes(scene, wish.count)) if wish.count else None
        if has_too_many_holes(scene) and scene.run.engine != "modal":
            raise ValueError(
                'This plate has too many holes to list its modes. Set the engine to "modal".'
            )
        known = store.if_listed(scene, wish.count)
        if wish.count:
            self._list(wish, known or store.draft(scene))
        if known or store.if_heard(scene):
            self._voice(scene, store.if_heard(scene) or known)
        self._poll(_PAUSE)
        if not (known or store.if_heard(scene)):
            self._voice(scene, store.draft(scene))
        if wish.count and not known:
            self._list(wish, store.lowest(scene, wish.count, self._poll))
        if scene.experiment == STRIKE and not store.if_heard(scene):
            if chosen_engine(scene)[0] == "modal":
                self._voice(scene, store.heard(scene, self._poll))
            elif wish.is_played:
                self._voice(scene, store.heard(scene, self._poll, _MOST_PLAYED))

    def _voice(self, scene: PlateScene, modes: ModeSet | None) -> None:
        if modes and scene.experiment == STRIKE:
            self.voiced.emit(Voice(scene, modes))

    def _list(self, wish: Wish, modes: ModeSet | RoundModes) -> None:
        scene, pictures = wish.scene, thumbnails(*planes_of(modes, wish.count), wish.size)
        is_round = isinstance(modes, RoundModes)
        rows = modes.listing(scene) if is_round else listing(scene, modes, wish.count)
        self.listed.emit(Listed(scene, modes, rows, pictures))
