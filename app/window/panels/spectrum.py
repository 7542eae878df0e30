"""The sound's spectrum on a logarithmic axis, with its strongest peaks named."""

import numpy as np
import pyqtgraph as pg

from ....solvers.dsp.spectra import Peak, Spectrum
from ....solvers.results.result import Traces
from ...render.scale import nice_step
from ..common.theme import Theme
from .plot import PlotPanel, frequency_ticks

LABELLED_PEAKS = 8
POINTS = 1600
FLOOR_DB = -90
# Traces that are still growing have their peaks named once they are this many seconds long.
NAMED_AFTER = 0.15


class SpectrumPlot(PlotPanel):
    """The last whole run stays behind the curve, faintly, to show what an edit has changed."""

    title = "Spectrum"

    def __init__(self) -> None:
        super().__init__()
        self.chart.setLabel("bottom", "Frequency (Hz)")
        self.chart.setLabel("left", "Level (dB)")
        self.chart.getAxis("left").setWidth(46)
        self.chart.getAxis("bottom").setTicks(frequency_ticks())
        self.chart.getAxis("left").setTicks(
            [[(db, f"{db}".replace("-", "−")) for db in range(0, -201, -20)]]
        )
        self.chart.setMouseEnabled(y=False)
        self.previous_curve, self.curve = self.chart.plot(), self.chart.plot()
        self._legend = self.chart.addLegend(offset=(2, -2))
        self._labels = [pg.TextItem(anchor=(0.5, 1)) for _ in range(LABELLED_PEAKS)]
        for label in self._labels:
            self.chart.addItem(label, ignoreBounds=True)
        self._spectrum: Spectrum | None = None
        self._earlier: Spectrum | None = None
        self._is_whole = self._is_named = False
        self._advice = pg.TextItem("The first moments only. Press Run for the notes.")
        self._advice.setParentItem(self.chart.vb)
        self.chart.vb.sigResized.connect(self._draw)
        self.chart.vb.sigXRangeChanged.connect(self._draw)
        self.fit_view()

    @property
    def peak_labels(self) -> list[str]:
        return [label.toPlainText() for label in self._labels if label.isVisible()]

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        self.curve.setPen(theme.accent)
        self.previous_curve.setPen(theme.with_opacity(theme.muted, 0.45))
        self._legend.setLabelTextColor(theme.muted)
        self._advice.setColor(theme.muted)
        self._legend.clear()
        self._legend.addItem(self.previous_curve, "last run")
        self._draw()

    def reset_state(self) -> None:
        super().reset_state()
        self._spectrum = self._earlier = None

    def show_data(self, data: object, is_complete: bool) -> None:
        traces = data if isinstance(data, Traces) else None
        if self._is_whole and not is_complete:
            self._earlier = self._spectrum
        self._spectrum, self._is_whole = traces and traces.spectrum, is_complete
        self._is_named = is_complete or bool(
            traces and traces.samples > NAMED_AFTER * traces.sample_rate
        )
        if self._earlier is self._spectrum:
            self._earlier = None
        if not self.is_zoomed:
            self.fit_view()
        self._draw()

    def fit_view(self) -> None:
        low, high = 30.0, 20_000.0
        for spectrum in filter(None, (self._earlier, self._spectrum)):
            loudest = max(spectrum.frequencies_hz[[1, spectrum.levels_db.argmax()]])
            high = min(max(high, 4 * loudest), spectrum.frequencies_hz[-1])
            low = max(low, loudest / 100) if loudest > 20_000 else min(low, loudest / 2)
            low = min([low, high / 100, *(peak.frequency_hz / 2 for peak in spectrum.peaks)])
        self.chart.setRange(xRange=np.log10([low, high]), yRange=(FLOOR_DB, 34), padding=0)

    def _draw(self) -> None:
        low, high = 10 ** np.clip(self.chart.vb.viewRange()[0], -6, 9)
        leads = (1, 2, 5) if high > 12 * low else tuple(range(1, 10))
        self.chart.getAxis("bottom").setTicks(
            frequency_ticks(leads) if high > 3 * low else _even_ticks(low, high)
        )
        self._legend.setVisible(bool(self._earlier))
        for curve, spectrum in ((self.curve, self._spectrum), (self.previous_curve, self._earlier)):
            if not spectrum:
                curve.setData([], [])
                continue
            frequencies, levels = spectrum.frequencies_hz, spectrum.levels_db
            first, last = np.clip(
                np.searchsorted(frequencies, [low, high]) + np.array([-1, 1]), 1, len(levels) - 1
            )
            # Each point is the highest of its bins, so that no narrow peak is lost.
            starts = np.unique(np.geomspace(first, last, POINTS).round().astype(int))
            highest = np.maximum.reduceat(levels[: starts[-1] + 1], starts)
            curve.setData(np.log10(frequencies[starts]), highest, antialias=True)
        peaks = self._spectrum.peaks if self._spectrum and self._is_named else []
        self._label_peaks(sorted(peaks, key=lambda peak: -peak.level_db))
        self._advice.setVisible(not self._is_named)

    def _label_peaks(self, peaks: list[Peak]) -> None:
        """Name the strongest peaks whose labels do not run into one another."""
        (low, high), pixels = self.chart.vb.viewRange()[0], max(1, self.chart.vb.width())
        width = self.fontMetrics().horizontalAdvance("G#4 +50¢")
        room, named = (width + 2) * (high - low) / pixels, []
        for peak in peaks:
            x = np.log10(peak.frequency_hz)
            if low + room / 2 < x < high - room / 2 and all(abs(x - at) >= room for at, _ in named):
                named.append((x, peak))
        for n, label in enumerate(self._labels):
            label.setVisible(n < len(named))
        for label, (x, peak) in zip(self._labels, named, strict=False):
            text = f"{peak.frequency_hz:.{0 if peak.frequency_hz >= 100 else 1}f} Hz<br>{peak.note}"
            label.setHtml(
                f'<div align="center" style="color: {self.theme.text}; font-size: 8pt">{text}</div>'
            )
            label.setTextWidth(width + 12)
            under = abs(self.curve.xData - x) < room / 2
            label.setPos(x, self.curve.yData[under].max(initial=peak.level_db))


def _even_ticks(low: float, high: float) -> list[list[tuple[float, str]]]:
    step = nice_step((high - low) / 6)
    return [[(np.log10(f), f"{f:.8g}") for f in step * np.arange(np.ceil(low / step), high / step)]]
