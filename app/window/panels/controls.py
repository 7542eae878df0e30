"""The widgets that stand for the inspector's cells."""

from collections.abc import Callable
from math import log
from typing import Any, Protocol

from PySide6.QtCore import QEvent, QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QFocusEvent, QKeyEvent, QKeySequence, QWheelEvent
from PySide6.QtWidgets import (
    QComboBox,
    QFileDialog,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QSlider,
    QSpinBox,
    QToolButton,
    QWidget,
)

from ...editing.items import Changes
from ...editing.rows import Cell, ChoiceCell, FileCell, NumberCell, PagerCell, TextCell
from ...editing.units import display_unit

_NOTCHES = 200


class Form(Protocol):
    """What a control tells of the user's doings."""

    @property
    def length_unit(self) -> str: ...

    def submit(self, cell: Cell, changes: Callable[[], Changes], is_final: bool = True) -> bool:
        """Returns whether the edit was possible. `changes` may raise ValueError."""
        ...

    def turn_to(self, cell: PagerCell, page: int) -> None: ...


class CellLineEdit(QLineEdit):
    """Text that is submitted on Enter or on leaving. If it is refused it stays, marked."""

    def __init__(self, form: Form) -> None:
        super().__init__()
        self._form, self._shown, self._unit, self._is_typed = form, "", "", False
        self.cell = Cell("", None)
        self.setMinimumWidth(44)
        self.editingFinished.connect(self.finish)

    def show_cell(self, cell: Cell, is_wrong: bool) -> None:
        self.cell, self._shown = cell, cell.value or ""
        if isinstance(cell, NumberCell):
            self._unit = display_unit(cell.value or 0, cell.dimension, self._form.length_unit)
            if cell.value is not None:
                self._shown = cell.dimension.write(
                    cell.value, self._unit, 9 if cell.is_integer else 5
                )
            self.setPlaceholderText(cell.placeholder if cell.is_optional else "")
        self._is_typed &= is_wrong
        if not (self._is_typed or self.isModified()) and self.text() != self._shown:
            self.setText(self._shown)
            self.setCursorPosition(0)
        if self.property("wrong") != is_wrong:
            self.setProperty("wrong", is_wrong)
            self.style().polish(self)

    def finish(self) -> None:
        """Submit what has been typed, if anything has."""
        if self.isModified():
            self.setModified(False)
            self._is_typed = True
            cell, text = self.cell, self.text()
            if isinstance(cell, NumberCell):
                self._form.submit(cell, lambda: cell.parse(text, self._unit))
            else:
                self._form.submit(cell, lambda: cell.changes(text))

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if isinstance(self.cell, NumberCell):  # after the click has placed the caret
            QTimer.singleShot(0, self, self.selectAll)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            keys = QKeySequence.StandardKey
            if not self.isModified() and (event.matches(keys.Undo) or event.matches(keys.Redo)):
                return False  # it is the scene's last edit that is meant
            if self.isModified() and event.key() == Qt.Key.Key_Escape:
                self.setText(self._shown)
                event.accept()
                return True
        return super().event(event)


class Slider(QSlider):
    """Spans a number's usual values: by ratios, if they are all above zero."""

    def __init__(self, form: Form) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setRange(0, _NOTCHES)
        self._form, self.cell = form, NumberCell("", 0)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setSingleStep(2)
        self.setMinimumWidth(50)
        self.valueChanged.connect(self._submit)
        self.sliderReleased.connect(self._release)
        self._has_moved = False

    def show_cell(self, cell: Any, is_wrong: bool) -> None:
        self.cell, (low, high) = cell, cell.slider_range
        value = min(max(cell.value or 0, low), high)
        part = log(value / low) / log(high / low) if low > 0 else (value - low) / (high - low)
        if not self.isSliderDown():
            with QSignalBlocker(self):
                self.setValue(round(_NOTCHES * part))

    def _release(self) -> None:
        if self._has_moved:
            self._submit()

    def _submit(self) -> None:
        cell, part = self.cell, self.value() / _NOTCHES
        low, high = cell.slider_range or (0, 1)
        value = low * (high / low) ** part if low > 0 else low + part * (high - low)
        unit = display_unit(value, cell.dimension, self._form.length_unit)
        text = cell.dimension.write(round(value) if cell.is_integer else value, unit, 3)
        self._has_moved = self.isSliderDown()
        self._form.submit(cell, lambda: cell.parse(text, unit), is_final=not self.isSliderDown())

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # the wheel scrolls the inspector, and changes no value on its way


class CellComboBox(QComboBox):
    def __init__(self, form: Form) -> None:
        super().__init__()
        self.cell = ChoiceCell("", "")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMaxVisibleItems(20)
        self.textActivated.connect(self._submit)
        self._form = form

    def show_cell(self, cell: Any, is_wrong: bool) -> None:
        if cell.names != self.cell.names:
            self.clear()
            self.addItems(cell.names)
        self.cell = cell
        if cell.is_narrow:
            self.setFixedWidth(max(map(self.fontMetrics().horizontalAdvance, cell.names)) + 36)
        self.setPlaceholderText(cell.value)
        self.setCurrentIndex(self.findText(cell.value))

    def _submit(self, name: str) -> None:
        if name != self.cell.value:
            self._form.submit(self.cell, lambda: self.cell.changes(name))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Pages(QWidget):
    def __init__(self, form: Form) -> None:
        super().__init__()
        self._form, self.cell = form, PagerCell("", 0)
        self.number, self.add, self.remove = QSpinBox(), QToolButton(), QToolButton()
        self.number.setKeyboardTracking(False)
        self.number.setWrapping(True)
        self.number.valueChanged.connect(lambda n: form.turn_to(self.cell, n - 1))
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(2)
        row.addWidget(self.number, 1)
        for button, text, tip in (
            (self.add, "+", "Add one"),
            (self.remove, "−", "Delete this one"),
        ):
            button.setText(text)
            button.setToolTip(tip)
            button.setFixedWidth(24)
            row.addWidget(button)
        self.add.clicked.connect(self._add)
        self.remove.clicked.connect(lambda: form.submit(self.cell, self.cell.remove or dict))

    def _add(self) -> None:
        page = self.cell.value + bool(self.cell.count)
        if self._form.submit(self.cell, self.cell.add or dict):
            self._form.turn_to(self.cell, page)

    def show_cell(self, cell: Any, is_wrong: bool) -> None:
        self.cell = cell
        with QSignalBlocker(self.number):
            self.number.setRange(min(1, cell.count), cell.count)
            self.number.setValue(cell.value + 1)
            self.number.setSuffix(f" of {cell.count}")
            self.number.setSpecialValueText("" if cell.count else "none")
        self.number.setEnabled(cell.count > 0)
        self.add.setVisible(bool(cell.add))
        self.remove.setVisible(bool(cell.remove))
        self.remove.setEnabled(cell.count > 0)


class Browse(QPushButton):
    def __init__(self, form: Form) -> None:
        super().__init__("…")
        self._form, self.cell = form, Cell("", "")
        self.setFixedWidth(28)
        self.clicked.connect(self._choose)

    def show_cell(self, cell: Cell, is_wrong: bool) -> None:
        self.cell = cell

    def _choose(self) -> None:
        cell, sorts = self.cell, "Sounds (*.wav *.flac *.ogg *.mp3 *.aif *.aiff);;All (*)"
        if path := QFileDialog.getOpenFileName(self.window(), "Choose a file", cell.value, sorts)[
            0
        ]:
            self._form.submit(cell, lambda: cell.changes(path))


Control = CellLineEdit | Slider | CellComboBox | Pages | Browse


def controls_for(cell: Cell, form: Form) -> list[Control]:
    match cell:
        case NumberCell(slider_range=usual):
            return [CellLineEdit(form), Slider(form)] if usual else [CellLineEdit(form)]
        case FileCell():
            return [CellLineEdit(form), Browse(form)]
        case TextCell():
            return [CellLineEdit(form)]
    return [Pages(form) if isinstance(cell, PagerCell) else CellComboBox(form)]
