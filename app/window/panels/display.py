"""The choices of how the field is shown."""

from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QIcon, QImage, QPixmap
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QWidget,
)

from ....solvers.results.field import Quantity
from ...render.renderer import ColourBarState
from ...render.scale import format_value
from ...render.style import (
    DIVERGING_MAPS,
    SEQUENTIAL_MAPS,
    DisplayOptions,
    colour_table,
    sentence_case,
)
from ..common.widgets import plain_label, slider

_FIGURES = {"median": "Median", "percentile_95": "95th percentile", "peak": "Peak"}


def _swatch(name: str) -> QIcon:
    row = colour_table(name).tobytes()
    return QIcon(
        QPixmap.fromImage(QImage(row, 256, 1, QImage.Format.Format_RGBA8888).scaled(96, 24))
    )


class DisplayPanel(QWidget):
    """It holds the look. `quantity` is a control of its own, for the toolbar."""

    options_changed = Signal(DisplayOptions)

    def __init__(self) -> None:
        super().__init__()
        self.options, self.is_signed = DisplayOptions(), True
        self._reading: ColourBarState | None = None
        self.quantity_box, self.colours = QComboBox(), QComboBox(iconSize=QSize(48, 12))
        self.quantity_box.setToolTip("What the colours show")
        self.quantity_box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.quantity_box.setMinimumContentsLength(14)
        self.quantity_box.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.colours.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.logarithmic, self.automatic = QCheckBox("Logarithmic"), QCheckBox("Automatic limits")
        self.percentile = QDoubleSpinBox(
            minimum=50, maximum=100, decimals=1, singleStep=0.5, suffix=" %"
        )
        self.percentile.setToolTip(
            "The automatic limit covers this part of the field, so a spike cannot wreck it"
        )
        self.percentile.setKeyboardTracking(False)
        self.relief = slider(0, 30, 10, "How much the 3-D view exaggerates the motion")
        self.limits = plain_label()
        self.figures = {key: plain_label() for key in _FIGURES}
        self._lay_out()
        self._offer_colours()
        self._show_look()
        self.quantity_box.activated.connect(
            lambda: self.update_options(quantity=self.quantity_box.currentData(), limits=None)
        )
        self.colours.textActivated.connect(
            lambda name: self.update_options(
                **{"diverging" if self.is_signed else "sequential": name}
            )
        )
        self.logarithmic.clicked.connect(lambda on: self.update_options(logarithmic=on))
        self.automatic.clicked.connect(self._set_automatic)
        self.percentile.valueChanged.connect(lambda value: self.update_options(percentile=value))
        self.relief.valueChanged.connect(lambda notch: self.update_options(exaggeration=notch / 10))

    def _lay_out(self) -> None:
        form = QFormLayout(self)
        form.setContentsMargins(12, 10, 10, 10)
        form.addRow(plain_label("Colours", "title"))
        form.addRow("Map", self.colours)
        form.addRow("", self.logarithmic)
        form.addRow("", self.automatic)
        form.addRow("Percentile", self.percentile)
        form.addRow("Limits", self.limits)
        form.addRow("3-D relief", self.relief)
        form.addRow(plain_label())
        form.addRow(plain_label("Magnitude in this frame", "title"))
        for key, label in self.figures.items():
            form.addRow(_FIGURES[key], label)

    def update_options(self, **choices: Any) -> None:
        self.options = replace(self.options, **choices)
        self._show_look()
        self.options_changed.emit(self.options)

    def _set_automatic(self, is_automatic: bool) -> None:
        scale = self._reading and self._reading.scale
        self.update_options(limits=None if is_automatic or not scale else (scale.low, scale.high))

    def _show_look(self) -> None:
        self.logarithmic.setChecked(self.options.logarithmic)
        self.automatic.setChecked(self.options.limits is None)
        self.percentile.setEnabled(self.options.limits is None)
        with QSignalBlocker(self.percentile):
            self.percentile.setValue(self.options.percentile)

    def _offer_colours(self) -> None:
        self.colours.clear()
        for name in DIVERGING_MAPS if self.is_signed else SEQUENTIAL_MAPS:
            self.colours.addItem(_swatch(name), name)
        self.colours.setCurrentText(
            self.options.diverging if self.is_signed else self.options.sequential
        )

    def set_quantities(self, quantities: tuple[Quantity, ...]) -> None:
        names = [quantity.name for quantity in quantities]
        if names != [self.quantity_box.itemData(n) for n in range(self.quantity_box.count())]:
            self.quantity_box.clear()
            for name in names:
                self.quantity_box.addItem(sentence_case(name), name)
        self.quantity_box.setCurrentIndex(max(0, self.quantity_box.findData(self.options.quantity)))

    def show_colour_bar(self, reading: ColourBarState, counts: np.ndarray | None = None) -> None:
        self._reading, unit = reading, reading.quantity.unit
        if reading.quantity.signed != self.is_signed:
            self.is_signed = reading.quantity.signed
            self._offer_colours()
        if self.isVisible():
            self.limits.setText(
                " to ".join(format_value(x, unit) for x in (reading.scale.low, reading.scale.high))
            )
            for key, label in self.figures.items():
                label.setText(format_value(getattr(reading.statistics, key), unit))

    def showEvent(self, event: object) -> None:
        if self._reading:
            self.show_colour_bar(self._reading)
