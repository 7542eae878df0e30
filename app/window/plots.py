"""The trace and the spectrum."""

from html import escape
from itertools import cycle
from typing import Any

import numpy as np
import pyqtgraph as pg

from ...solvers.result import Traces
from ...solvers.spectrum import Peak, Spectrum
from .theme import Theme

MOST_CURVES = 8
LABELLED_PEAKS = 8
SPECTRUM_POINTS = 3000
FLOOR_DB = -90


class Plot(pg.PlotWidget):
    def __init__(self, theme: Theme) -> None:
        super().__init__(background=theme.canvas)
        self.theme = theme
        self.chart: Any = self.getPlotItem()
        self.chart.setContentsMargins(6, 10, 16, 4)
        self.chart.setMenuEnabled(False)
        self.chart.showGrid(x=True, y=True, alpha=0.12)
        for side in ("left", "bottom"):
            axis = self.chart.getAxis(side)
            axis.setPen(theme.muted)
            axis.setTextPen(theme.muted)
            axis.setStyle(maxTickLevel=1)
        self.chart.getAxis("left").setWidth(58)
        self.setMinimumSize(280, 170)


class TracePlot(Plot):
    """The first quantity of each probe; with no probe, the microphones."""

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.chart.setLabel("bottom", "Time", units="s")
        self.chart.setDownsampling(auto=True, mode="peak")
        self.chart.addLegend(
            offset=(-4, 4), labelTextColor=theme.text, colCount=4, brush=theme.canvas
        )
        self.curves: dict[str, Any] = {}

    def show_traces(self, traces: Traces | None) -> None:
        signals, label, unit = {}, "Pressure", "Pa"
        if traces and traces.probes:
            quantity = next(iter(next(iter(traces.probes.values()))))
            label, unit = quantity.split("_", 1)
            signals = {name: probe[quantity] for name, probe in traces.probes.items()}
        elif traces:
            signals = traces.microphones
        names = list(signals)[:MOST_CURVES]
        if names != list(self.curves):
            self.chart.clear()
            if names:
                self.chart.setLabel("left", label.capitalize(), units=unit)
            self.chart.enableAutoRange()
            self.curves = {
                name: self.chart.plot(name=escape(name), pen=colour)
                for name, colour in zip(names, cycle(self.theme.curves))
            }
        for name, curve in self.curves.items():
            curve.setData(traces and traces.time, signals[name])
        self.chart.getAxis("left").resizeEvent()  # pyqtgraph leaves a changed label off centre


class SpectrumPlot(Plot):
    """The sound's spectrum on a logarithmic axis, with its strongest peaks named."""

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.chart.setLabel("bottom", "Frequency (Hz)")
        self.chart.setLabel("left", "Level (dB)")
        ticks = [(np.log10(n * 10.0**power), n, power) for power in range(-1, 6) for n in (1, 2, 5)]
        names = [f"{n * 10.0 ** (p - 3):g}k" if p >= 3 else f"{n * 10.0**p:g}" for _, n, p in ticks]
        self.chart.getAxis("bottom").setTicks(
            [[(t[0], name) for t, name in zip(ticks, names, strict=True)]]
        )
        self.chart.getAxis("left").setTicks(
            [[(level, str(level)) for level in range(0, -201, -20)]]
        )
        self.curve = self.chart.plot(pen=theme.accent)
        self.labels: list[Any] = []
        self._peaks: list[Peak] = []
        self.chart.vb.sigResized.connect(self._label_peaks)
        self.chart.vb.sigRangeChanged.connect(self._label_peaks)
        self.show_spectrum(None)

    def show_spectrum(self, spectrum: Spectrum | None) -> None:
        self._peaks = sorted(spectrum.peaks, key=lambda peak: -peak.level_db) if spectrum else []
        low, high = 50.0, 20_000.0
        if spectrum:
            frequencies, levels = spectrum.frequencies_hz, spectrum.levels_db
            # Each point is the highest of its bins, so that no narrow peak is lost.
            starts = np.unique(np.geomspace(1, len(levels) - 1, SPECTRUM_POINTS).astype(int))
            self.curve.setData(np.log10(frequencies[starts]), np.maximum.reduceat(levels, starts))
            high = min(high, frequencies[-1])
            low = min([low, high / 100, *(peak.frequency_hz / 2 for peak in self._peaks)])
        else:
            self.curve.clear()
        self.chart.setRange(xRange=np.log10([low, high]), yRange=(FLOOR_DB, 28), padding=0)
        self._label_peaks()

    def _label_peaks(self) -> None:
        """Name the strongest peaks whose labels do not run into one another."""
        while self.labels:
            self.chart.removeItem(self.labels.pop())
        (low, high), pixels = self.chart.vb.viewRange()[0], max(1, self.chart.vb.width())
        room = self.fontMetrics().horizontalAdvance("G#4 +50¢ ") * (high - low) / pixels
        for peak in self._peaks:
            x = np.log10(peak.frequency_hz)
            crowded = any(abs(x - label.x()) < room for label in self.labels)
            if (
                low + room / 2 < x < high - room / 2
                and not crowded
                and len(self.labels) < LABELLED_PEAKS
            ):
                digits = 0 if peak.frequency_hz >= 100 else 1
                text = f"{peak.frequency_hz:.{digits}f} Hz<br>{peak.note}"
                style = f"color: {self.theme.text}; font-size: 8pt"
                html = f'<div align="center" style="{style}">{text}</div>'
                label = pg.TextItem(html=html, anchor=(0.5, 1))
                label.setTextWidth(self.fontMetrics().horizontalAdvance("G#4 +50¢") + 12)
                label.setPos(x, self._clear_level(x, room, peak))
                self.chart.addItem(label, ignoreBounds=True)
                self.labels.append(label)

    def _clear_level(self, x: float, room: float, peak: Peak) -> float:
        """The level above which a label this wide is clear of the curve."""
        under = abs(self.curve.xData - x) < room / 2
        return self.curve.yData[under].max(initial=peak.level_db)
