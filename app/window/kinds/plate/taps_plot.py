"""The spectrum of some taps, whose peaks can be clicked."""

import numpy as np
from PySide6.QtCore import Signal

from .....solvers.studies.fitting.taps import Taps
from ...panels.plot import Panel, frequency_ticks

# In decades: how far from a peak a click may fall.
_REACH = 0.015


class TapsPlot(Panel):
    toggled = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self.chart.setLabel("bottom", "Frequency (Hz)")
        self.chart.setLabel("left", "Level (dB)")
        self.chart.getAxis("bottom").setTicks(frequency_ticks())
        self.chart.setMouseEnabled(y=False)
        self._taps: Taps | None = None
        self._curve, self._marks = self.chart.plot(), self.chart.plot(pen=None, symbol="t")

    def show_taps(self, taps: Taps) -> None:
        self._taps = taps
        self._curve.setData(np.log10(taps.frequencies_hz), taps.levels_db, pen=self.theme.accent)
        self._marks.setSymbolBrush(self.theme.warning)
        self.fit()
        self.show()

    def fit(self) -> None:
        if self._taps:
            low, high = np.log10(self._taps.tones_hz[:12][[0, -1]])
            self.chart.setRange(xRange=(low - 0.3, high + 0.2), yRange=(-80, 8), padding=0)

    def mark(self, hertz: list[float]) -> None:
        if taps := self._taps:
            levels = np.interp(hertz, taps.frequencies_hz, taps.levels_db)
            self._marks.setData(np.log10(hertz), levels + 4)

    def clicked_at(self, x: float) -> None:
        """The nearest tone, or else the highest point nearby."""
        if not (taps := self._taps):
            return
        apart = abs(np.log10(taps.tones_hz) - x)
        near = np.flatnonzero(abs(np.log10(taps.frequencies_hz) - x) < _REACH)
        if apart.min() < _REACH:
            self.toggled.emit(taps.tones_hz[apart.argmin()])
        elif len(near):
            self.toggled.emit(taps.frequencies_hz[near[taps.levels_db[near].argmax()]])
