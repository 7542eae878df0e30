"""The list of a plate's modes."""

import numpy as np
from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QHideEvent, QIcon, QImage, QPixmap, QShowEvent
from PySide6.QtWidgets import (
    QHBoxLayout,
    QListWidget,
    QMenu,
    QSpinBox,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from ....export.mode_sheet import MOST_ON_A_SHEET, captions
from ...common.theme import plain_label, slider
from ...panels.plot import Page
from ...status import Elided
from .mode_search import Listed

_PICTURE = QSize(108, 76)
_CENTS_A_PERCENT = 17.3


def text_button(text: str, tip: str, is_switch: bool = False) -> QToolButton:
    button = QToolButton()
    button.setText(text)
    button.setToolTip(tip)
    button.setCheckable(is_switch)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return button


class ModesPanel(Page, QWidget):
    title = "Modes"
    chosen = Signal(int)
    needs_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.listed: Listed | None = None
        self.list = self._made_list()
        self.count = QSpinBox(minimum=1, maximum=MOST_ON_A_SHEET, value=20, suffix=" modes")
        self.count.setKeyboardTracking(False)
        self.count.valueChanged.connect(self.needs_changed)
        self.back = text_button("Back", "Leave the mode, and watch the plate again (Esc)")
        self.removal = text_button(
            "Removal map",
            "Where taking material away raises the chosen mode, and where it lowers it",
            True,
        )
        self.hardness = slider(0, 100, 60, "The mallet of the Play tool, from soft to hard")
        self.hardness.setFixedWidth(70)
        self.mallet = QWidget()
        self.export = text_button("Export", "The table, or a sheet of the shapes")
        self.export.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.export.setMenu(QMenu(self.export))
        self.state = Elided()
        self.state.setProperty("role", "muted")
        self._lay_out()
        self.show_choice(None)

    def _made_list(self) -> QListWidget:
        made, height = QListWidget(), _PICTURE.height() + 3 * self.fontMetrics().height() + 14
        made.setViewMode(QListWidget.ViewMode.IconMode)
        made.setMovement(QListWidget.Movement.Static)
        made.setResizeMode(QListWidget.ResizeMode.Adjust)
        made.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        made.setIconSize(_PICTURE)
        made.setGridSize(QSize(_PICTURE.width() + 6, height))
        made.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        made.setTextElideMode(Qt.TextElideMode.ElideNone)
        made.keyboardSearch = lambda search: None  # letters are the tools' shortcuts
        made.itemPressed.connect(lambda: self._choose(made.currentRow(), again=True))
        made.currentRowChanged.connect(self._choose)
        return made

    def _choose(self, row: int, again: bool = False) -> None:
        """A press changes the row first and is then told too; one note will do."""
        is_repeat, self._moved = again and self._moved, not again
        if row >= 0 and not is_repeat:
            self.chosen.emit(row)

    def _lay_out(self) -> None:
        self._moved = False
        mallet, bar, column = QHBoxLayout(self.mallet), QHBoxLayout(), QVBoxLayout(self)
        mallet.setContentsMargins(6, 0, 6, 0)
        for widget in (plain_label("Mallet", "muted"), self.hardness):
            mallet.addWidget(widget)
        for widget in (self.count, self.back, self.removal, self.state, self.mallet, self.export):
            bar.addWidget(widget, int(widget is self.state))
        bar.setSpacing(4)
        column.setContentsMargins(6, 3, 4, 0)
        column.setSpacing(2)
        column.addLayout(bar)
        column.addWidget(self.list)
        self.setMinimumWidth(2 * _PICTURE.width())

    @property
    def picture_size(self) -> tuple[int, int]:
        size = _PICTURE * self.devicePixelRatioF()
        return size.width(), size.height()

    def showEvent(self, event: QShowEvent) -> None:
        self.needs_changed.emit()

    def hideEvent(self, event: QHideEvent) -> None:
        self.needs_changed.emit()

    def show_choice(self, row: int | None) -> None:
        self.back.setVisible(row is not None)
        self.removal.setEnabled(row is not None)
        if row is None:
            self.removal.setChecked(False)
            with QSignalBlocker(self.list):
                self.list.setCurrentRow(-1)

    def say(self, text: str) -> None:
        self.state.setText(text)
        self.state.setToolTip(text)

    def show_modes(self, listed: Listed) -> None:
        self.listed, errors = listed, _CENTS_A_PERCENT * listed.rows.errors_percent
        worst = errors.max()
        said = f"within {_cents(worst)}" if worst < 5 else f"⚠ may be {_cents(worst)} out"
        self.say(said if listed.modes.is_final else "a draft: refining…")
        self.export.setEnabled(listed.modes.is_final)
        with QSignalBlocker(self.list):
            while self.list.count() > len(errors):
                self.list.takeItem(self.list.count() - 1)
            self.list.addItems([""] * (len(errors) - self.list.count()))
        for n, (texts, pixels) in enumerate(
            zip(captions(listed.rows), listed.pictures, strict=True)
        ):
            item = self.list.item(n)
            item.setText("{}\n{}\n{}   {}".format(*texts))
            item.setIcon(picture_icon(pixels, self.devicePixelRatioF()))
            doubt = f", within {_cents(errors[n])}" if np.isfinite(errors[n]) else ""
            item.setToolTip(f"{texts[0]}{doubt}\n{texts[2][2:]} times the first\nT60 {texts[3]}")

    def forget(self) -> None:
        self.listed = None
        self.export.setEnabled(False)
        self.say("")
        with QSignalBlocker(self.list):
            self.list.clear()


def _cents(error: float) -> str:
    return f"{float(f'{max(error, 0.01):.2g}'):g}¢"


def picture_icon(pixels: np.ndarray, ratio: float) -> QIcon:
    height, width, _ = pixels.shape
    picture = QPixmap.fromImage(
        QImage(pixels.tobytes(), width, height, QImage.Format.Format_RGBA8888)
    )
    picture.setDevicePixelRatio(ratio)
    made = QIcon(picture)
    made.addPixmap(picture, QIcon.Mode.Selected)  # untinted
    return made
