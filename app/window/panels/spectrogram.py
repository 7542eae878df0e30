"""The sound's level against time and frequency."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from ....solvers.results.result import Traces
from ...render.style import colour_table
from ..common.theme import Theme
from .plot import TimePlotPanel, frequency_ticks

FLOOR_DB = -80


class SpectrogramPlot(TimePlotPanel):
    title = "Spectrogram"

    def __init__(self) -> None:
        super().__init__()
        self.chart.setLabel("left", "Frequency (Hz)")
        self.chart.getAxis("left").setTicks(frequency_ticks((1, 3)))
        self.chart.getAxis("left").setWidth(46)
        self.chart.getAxis("left").enableAutoSIPrefix(False)
        self._advice = pg.TextItem("Press Run to see how the sound changes.")
        self._advice.setParentItem(self.chart.vb)
        self.chart.showGrid(x=False, y=False)
        self.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self.image = pg.ImageItem()
        self.chart.addItem(self.image)
        colours = pg.ColorMap(None, colour_table("inferno"))
        self._key = pg.ColorBarItem(
            (FLOOR_DB, 0), 10, colours, interactive=False, colorMapMenu=False
        )
        self._key.setImageItem(self.image, insert_in=self.chart)
        self._key.getAxis("right").setLabel("Level (dB)")
        self._key.getAxis("right").setTicks(
            [[(db, f"{db}".replace("-", "−")) for db in range(0, -81, -20)]]
        )
        self._traces: Traces | None = None
        self._is_whole = False
        self.fit_view()

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        self._advice.setColor(theme.muted)
        self._key.getAxis("right").setPen(theme.muted)
        self._key.getAxis("right").setTextPen(theme.muted)

    def show_data(self, data: object, is_complete: bool) -> None:
        traces = data if isinstance(data, Traces) else None
        self._traces, self._is_whole = traces, is_complete
        self._advice.setVisible(not (found := traces and traces.spectrogram))
        if not found:
            self.image.clear()
            return None if self.is_zoomed else self.fit_view()
        low, high = np.log10(found.frequencies_hz[[0, -1]])
        self.image.setImage(found.levels_db, levels=(FLOOR_DB, 0))
        self.image.setRect(
            QRectF(-found.step / 2, low, found.step * len(found.levels_db), high - low)
        )
        if not self.is_zoomed:
            self.fit_view()

    def fit_view(self) -> None:
        if self._traces and (found := self._traces.spectrogram):
            self.fit_time(self._traces, self._is_whole)
            self.chart.setYRange(*np.log10(found.frequencies_hz[[0, -1]]), padding=0)
        else:
            self.chart.setRange(xRange=(0, self.duration), yRange=np.log10([20, 2e4]), padding=0)
