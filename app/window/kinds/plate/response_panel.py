"""A shaken plate's response against frequency, and the controls of its drive."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QWidget

from .....solvers.plate.experiments.chladni import HarmonicResponse
from ...common.theme import Theme
from ...common.widgets import plain_label, text_button
from ...panels.plot import PlotCursor, PlotPanel, decade_ticks, frequency_ticks

# A click within this many pixels of a peak goes to the peak.
_SNAP = 7
_DECADES = 5


class ResponsePlot(PlotPanel):
    title = "Response"
    frequency_chosen = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self.setToolTip(f"Click to drive it at that frequency. {self.toolTip()}")
        self.chart.setLabel("bottom", "Frequency (Hz)")
        self.chart.setLabel("left", "RMS velocity (m/s)")
        self.chart.getAxis("bottom").setTicks(frequency_ticks())
        self.chart.setMouseEnabled(y=False)
        self.chart.disableAutoRange()
        self.curve, self.now = self.chart.plot(), PlotCursor(self)
        self.response: HarmonicResponse | None = None
        #: Of the drive at the moment shown.
        self.frequency_hz, self._time = 0.0, 0.0
        self.below = text_button("◀", "The next peak below")
        self.next_peak_button = text_button("▶", "The next peak above")
        self.tone_button = text_button("Tone", "Hear the drive", is_switch=True)
        self.export_button = text_button("Export", "The curve, as a table")
        self.reading, self.corner_widget = plain_label(), QWidget()
        self.reading.setMinimumWidth(self.fontMetrics().horizontalAdvance("8888.88 Hz"))
        row = QHBoxLayout(self.corner_widget)
        row.setContentsMargins(0, 0, 6, 0)
        row.setSpacing(2)
        for widget in (
            self.reading,
            self.below,
            self.next_peak_button,
            self.tone_button,
            self.export_button,
        ):
            row.addWidget(widget)
        self.below.clicked.connect(lambda: self._jump(-1))
        self.next_peak_button.clicked.connect(lambda: self._jump(1))

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        self.curve.setPen(theme.curves[0])
        self.now.colour = theme.warning

    def show_data(self, data: object, is_complete: bool) -> None:
        if not isinstance(data, HarmonicResponse):
            return
        is_new = not self.response or self.response.curve is not data.curve
        self.response, levels = data, np.log10(data.curve.velocity)
        if is_new:
            top = np.ceil(levels.max())
            bottom = max(np.floor(levels.min()), top - _DECADES - 1)
            self.curve.setData(np.log10(data.curve.hertz), levels.clip(bottom))
            self.chart.setYRange(bottom, top, padding=0.03)
            self.chart.getAxis("left").setTicks(decade_ticks(bottom, top))
            if not self.is_zoomed:
                self.fit_view()
        self.show_time(self._time)

    def show_time(self, time: float) -> None:
        self._time = time
        if self.response:
            self.frequency_hz = float(self.response.sweep.hertz(time))
            self.now.set_position(float(np.log10(self.frequency_hz)))
            self.reading.setText(f"{self.frequency_hz:.6g} Hz")

    def reset_state(self) -> None:
        super().reset_state()
        self.response, self.frequency_hz = None, 0.0
        self.curve.setData([], [])
        self.tone_button.setChecked(False)

    def fit_view(self) -> None:
        if self.response:
            self.chart.setXRange(*np.log10(self.response.curve.hertz[[0, -1]]), padding=0.01)

    @property
    def _peaks(self) -> np.ndarray:
        return (
            self.response.curve.hertz[self.response.curve.peaks] if self.response else np.empty(0)
        )

    def _tune(self, hertz: float) -> None:
        self.frequency_hz = float(f"{hertz:.7g}")
        self.frequency_chosen.emit(self.frequency_hz)

    def _jump(self, direction: int) -> None:
        if len(
            beyond := self._peaks[
                direction * (self._peaks / max(self.frequency_hz, 1e-9) - 1) > 1e-5
            ]
        ):
            self._tune(beyond[0 if direction > 0 else -1])

    def handle_click(self, x: float) -> None:
        away = abs(np.log10(self._peaks) - x) / self.chart.vb.viewPixelSize()[0]
        if self.response:
            is_near = away.min(initial=np.inf) < _SNAP
            self._tune(float(self._peaks[away.argmin()]) if is_near else float(f"{10**x:.4g}"))
