"""Each probe's signal against time."""

from itertools import cycle
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QWidget

from ....solvers.results.result import Traces
from ...render.scale import nice_limit
from ..common.theme import Theme
from .legend import Legend
from .plot import TimePlotPanel

MOST_CURVES = 16
# The ending of a column's name, and the unit that it stands for.
_UNITS = {"_m_s": "m/s", "_m": "m", "_pa": "Pa"}
_SOUND = "sound_pa"


def _described(column: str) -> tuple[str, str]:
    ending = next((each for each in _UNITS if column.endswith(each)), "")
    name = column.removesuffix(ending).replace("_", " ").capitalize()
    return name.replace("mises", "Mises"), _UNITS.get(ending, "")


def envelope(values: np.ndarray, first: int, last: int, columns: int) -> np.ndarray:
    """The samples to draw between two: all, or the least and greatest under each column."""
    each = (last - first) // columns
    if each < 4:
        return np.arange(first, last)
    starts = np.arange(first, last - each + 1, each)
    blocks = values[first : starts[-1] + each].reshape(-1, each)
    return np.sort(
        [starts + blocks.argmin(axis=1), starts + blocks.argmax(axis=1)], axis=0
    ).T.ravel()


class TracePlot(TimePlotPanel):
    title = "Traces"

    def __init__(self) -> None:
        super().__init__()
        self.quantity_box = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.quantity_box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.quantity_box.setToolTip("What the traces show")
        self.quantity_box.activated.connect(self._choose)
        self.legend, self.corner_widget = Legend(), QWidget()
        row = QHBoxLayout(self.corner_widget)
        row.setContentsMargins(0, 1, 6, 1)
        row.addWidget(self.legend)
        row.addWidget(self.quantity_box)
        self._advice = pg.TextItem("Add a probe to see its trace.")
        self._advice.setParentItem(self.chart.vb)
        self.curves: dict[str, Any] = {}
        self._colours: dict[str, str] = {}
        self.signals: dict[str, np.ndarray] = {}
        self._traces: Traces | None = None
        self._is_whole = False
        self.chart.setMouseEnabled(y=False)
        self.chart.disableAutoRange()
        self.chart.vb.sigXRangeChanged.connect(self._draw)
        self.chart.vb.sigResized.connect(self._draw)

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        self._advice.setColor(theme.muted)
        self._name_curves(list(self.curves))
        self._draw()

    def _choose(self) -> None:
        self.show_data(self._traces, self._is_whole)

    def show_data(self, data: object, is_complete: bool) -> None:
        traces = data if isinstance(data, Traces) else None
        self._traces, self._is_whole, self.signals = traces, is_complete, {}
        if traces:
            columns = list(next(iter(traces.probes.values()), {}))
            has_own_sound = bool(traces.microphones) and "pressure_pa" not in columns
            self._offer(columns + [_SOUND] * has_own_sound)
            column = self.quantity_box.currentData()
            probes = {
                name: probe[column] for name, probe in traces.probes.items() if column in probe
            }
            self.signals = traces.microphones if column == _SOUND else probes
            name, unit = _described(column or "")
            axis = self.chart.getAxis("left")
            if (axis.labelText, axis.labelUnits) != (name, unit):
                self.chart.setLabel("left", name, units=unit)
            if (names := list(self.signals)[:MOST_CURVES]) != list(self.curves):
                self._name_curves(names)
        if not self.is_zoomed:
            self.fit_view()
        self._draw()

    def _offer(self, columns: list[str]) -> None:
        if columns != [self.quantity_box.itemData(n) for n in range(self.quantity_box.count())]:
            chosen = self.quantity_box.currentData()
            self.quantity_box.clear()
            for column in columns:
                self.quantity_box.addItem(_described(column)[0], column)
            self.quantity_box.setCurrentIndex(max(0, self.quantity_box.findData(chosen)))

    def _name_curves(self, names: list[str]) -> None:
        self.chart.clear()
        self._colours = dict(zip(names, cycle(self.theme.curves)))
        self.curves = {name: self.chart.plot(pen=colour) for name, colour in self._colours.items()}

    def fit_view(self) -> None:
        if self._traces:
            self.fit_time(self._traces, self._is_whole)

    def _draw(self) -> None:
        traces, (start, end), low, high = self._traces, self.chart.vb.viewRange()[0], 0.0, 0.0
        columns = max(100, round(self.chart.vb.width() * self.devicePixelRatioF()))
        self.legend.set_entries(
            self._colours, self.width() - self.quantity_box.sizeHint().width() - 90
        )
        self.quantity_box.setVisible(self.quantity_box.count() > 1)
        self._advice.setVisible(bool(traces) and not self.signals)
        for name, curve in self.curves.items():
            if not traces or name not in self.signals:
                curve.setData([], [])
                continue
            values, rate = self.signals[name], traces.sample_rate
            first, last = np.clip([start * rate - 1, end * rate + 2], 0, len(values)).astype(int)
            shown = envelope(values, first, last, columns)
            # Smoothing a curve that fills its plot would be slow, and would not show.
            swings = abs(np.diff(values[shown])).sum() / (abs(values[shown]).max(initial=0) or 1)
            curve.setData(shown / rate, values[shown], antialias=bool(swings < 100))
            low, high = values[shown].min(initial=low), values[shown].max(initial=high)
        if low < high:
            top = nice_limit(max(high, -low))
            self.chart.setYRange(-top * (low < 0), top, padding=0.06)
        else:
            self.chart.setYRange(-1, 1)
        self.chart.getAxis("left").setStyle(showValues=bool(low < high))
        self.chart.getAxis("left").resizeEvent()  # pyqtgraph leaves a changed label off centre
