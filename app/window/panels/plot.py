"""What the plots under the canvas share."""

from enum import Enum, auto
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from ....solvers.results.result import Traces
from ...render.scale import choose_si_prefix, nice_step
from ..common.theme import Theme
from ..viewport.scene_view import SceneView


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


class PanelSource(Enum):
    """What a panel shows, and so which result's being out of date dims it."""

    FIELD = auto()
    PLOT_DATA = auto()


class Page:
    """What any widget under the canvas is told. `corner` is a control to show beside its tab."""

    sought = Signal(float)
    wanted = Signal()  # it has something new to show, and its tab should come forward
    spared = Signal()  # it has nothing to show of this scene, and its tab should give way
    title = ""
    #: None for a panel that knows for itself when it is out of date.
    source: PanelSource | None = PanelSource.PLOT_DATA
    corner: QWidget | None = None
    #: Of the scene's run, in seconds.
    duration = 1.0

    def set_theme(self, theme: Theme) -> None: ...

    def show_data(self, data: object, is_whole: bool) -> None:
        """Show a simulation's `plot_data`, or None. It `is_whole` if it is of a finished run."""

    def show_field(self, canvas: SceneView) -> None:
        """The canvas has taken a new field, or another look."""

    def catch_up(self) -> None:
        """Draw now whatever it has put off."""

    def show_time(self, time: float) -> None:
        """Of the field on the canvas."""

    def show_playing(self, time: float | None) -> None:
        """Of the sound, while it plays."""

    def forget(self) -> None:
        """Another document has been opened."""


class Panel(Page, pg.PlotWidget):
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

    def forget(self) -> None:
        self.is_zoomed = False

    def fit(self) -> None:
        """Show all of the data."""

    def clicked_at(self, x: float) -> None: ...

    def _on_zoomed(self) -> None:
        self.is_zoomed = True

    def _on_clicked(self, event: Any) -> None:
        if event.double():
            self.is_zoomed = False
            self.fit()
        elif event.button() == Qt.MouseButton.LeftButton:
            self.clicked_at(self.chart.vb.mapSceneToView(event.scenePos()).x())


class Cursor(QWidget):
    """A line over a plot. It is a widget of its own, so that little is redrawn as it moves."""

    def __init__(self, panel: Panel) -> None:
        super().__init__(panel)
        self._panel, self.time, self.colour = panel, None, "white"
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        panel.chart.vb.sigTransformChanged.connect(self._place)
        self.hide()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(self.colour))

    def set_time(self, time: float | None) -> None:
        self.time = time
        self._place()

    def _place(self) -> None:
        view = self._panel.chart.vb
        (low, high), box = view.viewRange()[0], view.sceneBoundingRect()
        is_seen = bool(self.time is not None and low <= self.time <= high)
        if is_seen and self.time is not None:
            x = box.left() + box.width() * (self.time - low) / (high - low)
            self.setGeometry(round(x), round(box.top()), 1, round(box.height()))
        self.setVisible(is_seen)


class TimePanel(Panel):
    """A plot against time, with a cursor for the canvas and another for the sound."""

    def __init__(self) -> None:
        super().__init__()
        self.chart.setLabel("bottom", "Time", units="s")
        self.setToolTip(f"Click to go to a moment. {self.toolTip()}")
        self.time_cursor, self.sound_cursor = Cursor(self), Cursor(self)

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        self.time_cursor.colour, self.sound_cursor.colour = theme.text, theme.error

    def show_time(self, time: float) -> None:
        self.time_cursor.set_time(time)

    def show_playing(self, time: float | None) -> None:
        self.sound_cursor.set_time(time)

    def clicked_at(self, x: float) -> None:
        self.sought.emit(x)

    def fit_time(self, traces: Traces, is_whole: bool) -> None:
        """Traces that are still growing get room ahead, so that the axis seldom moves."""
        end = max(traces.samples, 1) / traces.sample_rate
        ahead = min(self.duration, nice_step(max(1.15 * end, 200 / traces.sample_rate)))
        self.chart.setXRange(0, end if is_whole else max(end, ahead), padding=0.025)
