"""The plot of the sound's spectrum, with its strongest peaks labelled."""

from typing import Any

import numpy as np
import pyqtgraph as pg

from ....solvers.dsp.spectra import Peak, Spectrum
from ....solvers.results.result import Traces
from ...render.scale import nice_step
from ..common.theme import Theme
from .plot import PlotPanel, Ticks, decibel_ticks, frequency_ticks

# The most peaks that are labelled.
_MAX_PEAK_LABELS = 8
# The most points of a curve: about one for each pixel of a wide plot.
_MAX_POINTS = 1600
# The ends of the level axis, in dB. The room above the highest peak, at 0 dB, is for its label.
_LEVEL_RANGE_DB = (-90, 34)
# The frequency axis starts here, in Hz, unless the spectrum has lower peaks or is ultrasonic.
_DEFAULT_LOW_HZ = 30.0
# The upper limit of hearing, in Hz.
_MAX_AUDIBLE_HZ = 20_000.0
# Growing traces have their peaks labelled once they are this many seconds long. Shorter ones do
# not resolve the notes.
_MIN_LABELLED_SECONDS = 0.15
# A text that is as wide as the widest label of a peak.
_WIDEST_LABEL = "G#4 +50¢"


class SpectrumPlot(PlotPanel):
    """Plots level against log frequency.

    The last complete run stays faintly behind the curve, to show what an edit has changed.
    """

    title = "Spectrum"

    def __init__(self) -> None:
        super().__init__()
        self.chart.setLabel("bottom", "Frequency (Hz)")
        self.chart.setLabel("left", "Level (dB)")
        self.chart.getAxis("left").setWidth(46)
        self.chart.getAxis("bottom").setTicks(frequency_ticks())
        self.chart.getAxis("left").setTicks(decibel_ticks(-200))
        self.chart.setMouseEnabled(y=False)
        self.previous_curve = self.chart.plot()
        self.curve = self.chart.plot()
        self._legend = self.chart.addLegend(offset=(2, -2))
        self._labels = [pg.TextItem(anchor=(0.5, 1)) for _ in range(_MAX_PEAK_LABELS)]
        for label in self._labels:
            self.chart.addItem(label, ignoreBounds=True)
        self._hint = self.add_hint("The first moments only. Press Run for the notes.")

        self._spectrum: Spectrum | None = None
        self._previous: Spectrum | None = None
        self._is_complete = False
        self._resolves_peaks = False
        self.chart.vb.sigResized.connect(self._redraw)
        self.chart.vb.sigXRangeChanged.connect(self._redraw)
        self.fit_view()

    @property
    def peak_labels(self) -> list[str]:
        """The texts of the labels that are shown, from the strongest peak down."""
        return [label.toPlainText() for label in self._labels if label.isVisible()]

    def set_theme(self, theme: Theme) -> None:
        """Colour the plot, its curves and its labels."""
        super().set_theme(theme)
        self.curve.setPen(theme.accent)
        self.previous_curve.setPen(theme.with_opacity(theme.muted, 0.45))
        self._hint.setColor(theme.muted)
        self._legend.setLabelTextColor(theme.muted)
        self._legend.clear()
        self._legend.addItem(self.previous_curve, "last run")
        self._redraw()

    def show_data(self, data: object, is_complete: bool) -> None:
        """Plot the spectrum of `Traces`. Anything else empties the plot, the last run included."""
        if isinstance(data, Traces):
            if self._is_complete and data.spectrum is not self._spectrum:
                self._previous = self._spectrum
            self._spectrum = data.spectrum
            is_long = data.samples > _MIN_LABELLED_SECONDS * data.sample_rate
            self._resolves_peaks = is_complete or is_long
        else:
            self._spectrum = self._previous = None
            self._resolves_peaks = is_complete
        self._is_complete = is_complete
        if self._previous is self._spectrum:
            self._previous = None
        if not self.is_zoomed:
            self.fit_view()
        self._redraw()

    def fit_view(self) -> None:
        """Show the audible range, moved or widened to hold the peaks of both spectra."""
        low = _DEFAULT_LOW_HZ
        high = _MAX_AUDIBLE_HZ
        for spectrum in (self._previous, self._spectrum):
            if not spectrum:
                continue
            frequencies = spectrum.frequencies_hz
            loudest = frequencies[max(1, spectrum.levels_db.argmax())]  # never the bin at 0 Hz
            high = min(max(high, 4 * loudest), frequencies[-1])
            low = max(low, loudest / 100) if loudest > _MAX_AUDIBLE_HZ else min(low, loudest / 2)
            low = min([low, high / 100, *(peak.frequency_hz / 2 for peak in spectrum.peaks)])
        self.chart.setRange(xRange=np.log10([low, high]), yRange=_LEVEL_RANGE_DB, padding=0)

    def _redraw(self) -> None:
        low, high = 10 ** np.clip(self.chart.vb.viewRange()[0], -6, 9)
        self.chart.getAxis("bottom").setTicks(_choose_ticks(low, high))
        self._legend.setVisible(bool(self._previous))
        _draw_spectrum(self.curve, self._spectrum, low, high)
        _draw_spectrum(self.previous_curve, self._previous, low, high)
        self._label_peaks(self._spectrum.peaks if self._spectrum and self._resolves_peaks else [])
        self._hint.setVisible(not self._resolves_peaks)

    def _label_peaks(self, peaks: list[Peak]) -> None:
        """Label the strongest peaks whose labels do not run into one another."""
        left, right = self.chart.vb.viewRange()[0]
        label_pixels = self.fontMetrics().horizontalAdvance(_WIDEST_LABEL)
        label_decades = (label_pixels + 2) * (right - left) / max(1, self.chart.vb.width())
        labelled: dict[float, Peak] = {}  # by log10 frequency
        for peak in sorted(peaks, key=lambda peak: -peak.level_db):
            x = np.log10(peak.frequency_hz)
            is_in_view = left + label_decades / 2 < x < right - label_decades / 2
            if is_in_view and all(abs(x - other) >= label_decades for other in labelled):
                labelled[x] = peak
        for n, label in enumerate(self._labels):
            label.setVisible(n < len(labelled))
        for label, (x, peak) in zip(self._labels, labelled.items(), strict=False):
            decimals = 0 if peak.frequency_hz >= 100 else 1
            text = f"{peak.frequency_hz:.{decimals}f} Hz<br>{peak.note}"
            style = f"color: {self.theme.text}; font-size: 8pt"
            label.setHtml(f'<div align="center" style="{style}">{text}</div>')
            label.setTextWidth(label_pixels + 12)
            is_under_label = abs(self.curve.xData - x) < label_decades / 2
            label.setPos(x, self.curve.yData[is_under_label].max(initial=peak.level_db))


def _draw_spectrum(curve: Any, spectrum: Spectrum | None, low: float, high: float) -> None:
    """Give a curve the part of a spectrum between two frequencies in Hz, or with None empty it."""
    if not spectrum:
        curve.setData([], [])
        return
    frequencies = spectrum.frequencies_hz
    first, last = np.searchsorted(frequencies, [low, high])
    first, last = np.clip([first - 1, last + 1], 1, len(frequencies) - 1)
    # Each point is the highest of its bins, so that no narrow peak is lost.
    starts = np.unique(np.geomspace(first, last, _MAX_POINTS).round().astype(int))
    levels = np.maximum.reduceat(spectrum.levels_db[: starts[-1] + 1], starts)
    curve.setData(np.log10(frequencies[starts]), levels, antialias=True)


def _choose_ticks(low: float, high: float) -> Ticks:
    """Return ticks for a log axis between two frequencies in Hz. A narrow one gets even steps."""
    if high > 12 * low:
        return frequency_ticks()
    if high > 3 * low:
        return frequency_ticks(tuple(range(1, 10)))
    step = nice_step((high - low) / 6)
    frequencies = step * np.arange(np.ceil(low / step), high / step)
    return [[(np.log10(frequency), f"{frequency:.8g}") for frequency in frequencies]]
