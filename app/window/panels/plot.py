"""What the plots under the canvas share."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from ....solvers.results.result import Traces
from ...render.scale import choose_si_prefix, nice_step
from ..common.theme import Theme
from .panel import Panel


def frequency_ticks(leads: tuple[int, ...] = (1, 2, 5)) -> list[list[tuple[float, str]]]:
    """For an axis of log10 hertz."""
    values = [n * 10.0**power for power in range(-2, 9) for n in leads]
    prefixes = [choose_si_prefix(max(f, 1), "") for f in values]
    return [
        [
            (np.log10(f), f"{f / size:g}{symbol}")
            for f, (size, symbol) in zip(values, prefixes, strict=True)
        ]
    ]


def decade_ticks(low: float, high: float) -> list[list[tuple[float, str]]]:
    """For an axis of log10 error."""
    step = max(1, round((high - low) / 4))
    return [[(n, f"1e{n}".replace("-", "−")) for n in range(int(high), int(low) - 1, -step)]]


class PlotPanel(Panel, pg.PlotWidget):
    """A page that is one plot."""

    def __init__(self) -> None:
        super().__init__()
        self.chart: Any = self.getPlotItem()
        self.chart.setContentsMargins(4, 8, 14, 2)
        self.chart.setMenuEnabled(False)
        self.chart.hideButtons()
        self.chart.showGrid(x=True, y=True, alpha=0.12)
        for side in ("left", "bottom"):
            self.chart.getAxis(side).setStyle(maxTickLevel=1, hideOverlappingLabels=side == "left")
        self.chart.getAxis("left").setWidth(54)
        self.setMinimumSize(240, 130)
        self.setToolTip("Drag to pan and scroll to zoom. Double-click to see it all.")
        #: Whether the user has zoomed or panned, so that new data must leave the view alone.
        self.is_zoomed = False
        self.chart.vb.sigRangeChangedManually.connect(self._on_zoomed)
        self.chart.scene().sigMouseClicked.connect(self._on_clicked)

    def set_theme(self, theme: Theme) -> None:
        self.theme = theme
        self.setBackground(theme.canvas)
        for side in ("left", "bottom"):
            self.chart.getAxis(side).setPen(theme.muted)
            self.chart.getAxis(side).setTextPen(theme.muted)

    def reset_state(self) -> None:
        self.is_zoomed = False

    def fit_view(self) -> None:
        """Show all of the data."""

    def handle_click(self, x: float) -> None: ...

    def _on_zoomed(self) -> None:
        self.is_zoomed = True

    def _on_clicked(self, event: Any) -> None:
        if event.double():
            self.is_zoomed = False
            self.fit_view()
        elif event.button() == Qt.MouseButton.LeftButton:
            self.handle_click(self.chart.vb.mapSceneToView(event.scenePos()).x())


class PlotCursor(QWidget):
    """A line over a plot. It is a widget of its own, so that little is redrawn as it moves."""

    def __init__(self, panel: PlotPanel) -> None:
        super().__init__(panel)
        self._panel, self.position, self.colour = panel, None, "white"
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        panel.chart.vb.sigTransformChanged.connect(self._place)
        self.hide()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(self.colour))

    def set_position(self, time: float | None) -> None:
        self.position = time
        self._place()

    def _place(self) -> None:
        view = self._panel.chart.vb
        (low, high), box = view.viewRange()[0], view.sceneBoundingRect()
        is_seen = bool(self.position is not None and low <= self.position <= high)
        if is_seen and self.position is not None:
            x = box.left() + box.width() * (self.position - low) / (high - low)
            self.setGeometry(round(x), round(box.top()), 1, round(box.height()))
        self.setVisible(is_seen)


class TimePlotPanel(PlotPanel):
    """A plot against time, with a cursor for the canvas and another for the sound."""

    def __init__(self) -> None:
        super().__init__()
        self.chart.setLabel("bottom", "Time", units="s")
        self.setToolTip(f"Click to go to a moment. {self.toolTip()}")
        self.time_cursor, self.sound_cursor = PlotCursor(self), PlotCursor(self)

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        self.time_cursor.colour, self.sound_cursor.colour = theme.text, theme.error

    def show_time(self, time: float) -> None:
        self.time_cursor.set_position(time)

    def show_playback_time(self, time: float | None) -> None:
        self.sound_cursor.set_position(time)

    def handle_click(self, x: float) -> None:
        self.seek_requested.emit(x)

    def fit_time(self, traces: Traces, is_complete: bool) -> None:
        """Traces that are still growing get room ahead, so that the axis seldom moves."""
        end = max(traces.samples, 1) / traces.sample_rate
        ahead = min(self.duration, nice_step(max(1.15 * end, 200 / traces.sample_rate)))
        self.chart.setXRange(0, end if is_complete else max(end, ahead), padding=0.025)
