"""A job's dialog that offers the plate's modes as pictures."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QSignalBlocker, QSize
from PySide6.QtGui import QIcon, QShowEvent
from PySide6.QtWidgets import QComboBox

from .....solvers.api import as_plate
from .....solvers.core.units import FREQUENCY
from .....solvers.modal.mac import planes_of
from .....solvers.plate.dispatch import listed_modes
from .....solvers.plate.shell.modes import RoundModes
from .....solvers.plate.splines.eigensolver import ModeSet
from .....solvers.scene.plate.schema import PlateScene
from ....render.thumbnails import thumbnails
from ...common.tasks import Errand, Report
from ...jobs.dialog import JobDialog
from .modes_panel import picture_icon

if TYPE_CHECKING:
    from ...main_window import MainWindow

PICTURE, COUNT = QSize(72, 44), 20


class PicturedDialog(JobDialog):
    """`pictures` has a caption and an icon for each of the lowest modes, once they are found."""

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self.pictures: list[tuple[str, QIcon]] = []
        self._pictured, self._finding = None, Errand(self)
        self._finding.failed.connect(self.complain)
        self.editor.settled.connect(self._find)

    @property
    def plate(self) -> PlateScene:
        return as_plate(self.editor.scene)

    def showEvent(self, arg__1: QShowEvent) -> None:
        super().showEvent(arg__1)
        self._pictured = None
        self._find()

    def _find(self) -> None:
        scene = self.editor.scene
        if self.isVisible() and isinstance(scene, PlateScene) and scene is not self._pictured:
            self._pictured = scene

            def work(report: Report) -> tuple:
                modes, listing = listed_modes(scene, COUNT, report)
                return self.drawn(modes, COUNT), listing.frequencies_hz

            self._finding.begin(work, lambda found: self._take(*found))

    def drawn(self, modes: ModeSet | RoundModes, count: int) -> list:
        """Twice as fine as they are shown. Any thread may call this."""
        return [*thumbnails(*planes_of(modes, count), (2 * PICTURE.width(), 2 * PICTURE.height()))]

    def _take(self, pictures: list, hertz: list[float]) -> None:
        self.pictures = [
            (f"{n}:  {FREQUENCY.show(own)}", picture_icon(pixels, 2))
            for n, (pixels, own) in enumerate(zip(pictures, hertz, strict=False), 1)
        ]
        self.show_pictures()

    def show_pictures(self) -> None:
        raise NotImplementedError

    def fill(self, box: QComboBox, chosen: int, *first: str) -> None:
        with QSignalBlocker(box):
            box.clear()
            box.setIconSize(PICTURE)
            box.setMaxVisibleItems(12)
            box.addItems(first)
            for caption, picture in self.pictures:
                box.addItem(picture, caption)
            box.setCurrentIndex(chosen)
