"""A shaken plate's response against frequency, and the controls of its drive."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QWidget

from .....solvers.plate.experiments.chladni import HarmonicResponse
from ...common.theme import Theme, plain_label
from ...common.widgets import text_button
from ...panels.plot import Cursor, Panel, decade_ticks, frequency_ticks

# A click within this many pixels of a peak goes to the peak.
_SNAP = 7
_DECADES = 5


class ResponsePlot(Panel):
    title = "Response"
    tuned = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self.setToolTip(f"Click to drive it at that frequency. {self.toolTip()}")
        self.chart.setLabel("bottom", "Frequency (Hz)")
        self.chart.setLabel("left", "RMS velocity (m/s)")
        self.chart.getAxis("bottom").setTicks(frequency_ticks())
        self.chart.setMouseEnabled(y=False)
        self.chart.disableAutoRange()
        self.curve, self.now = self.chart.plot(), Cursor(self)
        self.response: HarmonicResponse | None = None
        #: Of the drive at the moment shown.
        self.hertz, self._time = 0.0, 0.0
        self.below = text_button("◀", "The next peak below")
        self.above = text_button("▶", "The next peak above")
        self.tone = text_button("Tone", "Hear the drive", is_switch=True)
        self.export = text_button("Export", "The curve, as a table")
        self.reading, self.corner = plain_label(), QWidget()
        self.reading.setMinimumWidth(self.fontMetrics().horizontalAdvance("8888.88 Hz"))
        row = QHBoxLayout(self.corner)
        row.setContentsMargins(0, 0, 6, 0)
        row.setSpacing(2)
        for widget in (self.reading, self.below, self.above, self.tone, self.export):
            row.addWidget(widget)
        self.below.clicked.connect(lambda: self._jump(-1))
        self.above.clicked.connect(lambda: self._jump(1))

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        self.curve.setPen(theme.curves[0])
        self.now.colour = theme.warning

    def show_data(self, data: object, is_whole: bool) -> None:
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
                self.fit()
        self.show_time(self._time)

    def show_time(self, time: float) -> None:
        self._time = time
        if self.response:
            self.hertz = float(self.response.sweep.hertz(time))
            self.now.set_time(float(np.log10(self.hertz)))
            self.reading.setText(f"{self.hertz:.6g} Hz")

    def forget(self) -> None:
        super().forget()
        self.response, self.hertz = None, 0.0
        self.curve.setData([], [])
        self.tone.setChecked(False)

    def fit(self) -> None:
        if self.response:
            self.chart.setXRange(*np.log10(self.response.curve.hertz[[0, -1]]), padding=0.01)

    @property
    def _peaks(self) -> np.ndarray:
        return (
            self.response.curve.hertz[self.response.curve.peaks] if self.response else np.empty(0)
        )

    def _tune(self, hertz: float) -> None:
        self.hertz = float(f"{hertz:.7g}")
        self.tuned.emit(self.hertz)

    def _jump(self, direction: int) -> None:
        if len(beyond := self._peaks[direction * (self._peaks / max(self.hertz, 1e-9) - 1) > 1e-5]):
            self._tune(beyond[0 if direction > 0 else -1])

    def clicked_at(self, x: float) -> None:
        away = abs(np.log10(self._peaks) - x) / self.chart.vb.viewPixelSize()[0]
        if self.response:
            is_near = away.min(initial=np.inf) < _SNAP
            self._tune(float(self._peaks[away.argmin()]) if is_near else float(f"{10**x:.4g}"))
