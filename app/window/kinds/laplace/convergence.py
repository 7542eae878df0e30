"""A log-log plot of the error and the time of each round, against its number of charges."""

from typing import Any

import numpy as np
import pyqtgraph as pg

from .....solvers.laplace.postprocess import LaplaceReport
from ...common.theme import Theme
from ...panels.plot import PlotPanel, decade_ticks

# An error of zero is plotted as this, which is below the round-off of double precision.
_MIN_ERROR = 1e-17
# Decades left clear on each side of the numbers of charges.
_X_MARGIN = 0.15


def _enclosing_decades(logarithms: np.ndarray) -> tuple[float, float]:
    """Return the whole powers of ten just below and just above these base-10 logarithms."""
    return float(np.floor(logarithms.min() - 0.05)), float(np.ceil(logarithms.max() + 0.05))


def _log_ticks(low: float, high: float, unit_factor: float = 1) -> list[list[tuple[float, str]]]:
    """Return ticks at round numbers for a log10 axis, with labels scaled by `unit_factor`."""
    if high - low < 0.9:
        mantissas = (1, 1.5, 2, 3, 5, 7)
    elif high - low < 1.9:
        mantissas = (1, 2, 5)
    else:
        mantissas = (1,)
    powers = range(int(low) - 1, int(high) + 2)
    values = [mantissa * 10.0**power for power in powers for mantissa in mantissas]
    return [[(np.log10(value), f"{value * unit_factor:g}") for value in values]]


class ConvergencePlot(PlotPanel):
    """Plots each round's boundary error on the left axis, and its time on the right."""

    title = "Convergence"

    def __init__(self) -> None:
        super().__init__()
        self.setToolTip(
            "Give Charges under Solver to watch the classical method converge and fail."
        )
        self.chart.setLabel("bottom", "Charges")
        self.chart.setMouseEnabled(x=False, y=False)
        self.chart.disableAutoRange()
        self.chart.showAxis("right")
        self.chart.getAxis("right").setGrid(False)
        self._error_curve = self.chart.plot(antialias=True)

        # A second vertical scale needs a view of its own, laid over the chart's.
        self._time_view: Any = pg.ViewBox(enableMouse=False, enableMenu=False)
        self._time_curve = pg.PlotDataItem(antialias=True)
        self._time_view.addItem(self._time_curve)
        self.chart.scene().addItem(self._time_view)
        self.chart.getAxis("right").linkToView(self._time_view)
        self.chart.vb.sigResized.connect(self._align_time_view)

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        for curve, colour, side, label, symbol in (
            (self._error_curve, theme.curves[0], "left", "Boundary error", "o"),
            (self._time_curve, theme.curves[1], "right", "Time (ms)", "s"),
        ):
            curve.setPen(colour)
            curve.opts |= {
                "symbol": symbol,
                "symbolSize": 6,
                "symbolBrush": colour,
                "symbolPen": None,
            }
            curve.updateItems(styleUpdate=True)
            self.chart.getAxis(side).setPen(theme.muted)
            self.chart.getAxis(side).setTextPen(colour)
            self.chart.setLabel(side, label)

    def show_data(self, data: object, is_complete: bool) -> None:
        """Plot the rounds of a `LaplaceReport`. Anything else empties the plot."""
        if not isinstance(data, LaplaceReport):
            self._error_curve.setData([], [])
            self._time_curve.setData([], [])
            return
        rounds = sorted((each.charges, each.boundary_error, each.seconds) for each in data.rounds)
        log_charges, log_errors, log_seconds = np.log10(np.clip(rounds, _MIN_ERROR, None)).T
        self._error_curve.setData(log_charges, log_errors)
        self._time_curve.setData(log_charges, log_seconds)

        charge_range = log_charges[0] - _X_MARGIN, log_charges[-1] + _X_MARGIN
        error_range = _enclosing_decades(log_errors)
        time_range = _enclosing_decades(log_seconds)
        self.chart.vb.setRange(xRange=charge_range, yRange=error_range, padding=0.04)
        self._time_view.setRange(xRange=charge_range, yRange=time_range, padding=0.04)
        self.chart.getAxis("bottom").setTicks(_log_ticks(*charge_range))
        self.chart.getAxis("left").setTicks(decade_ticks(*error_range))
        self.chart.getAxis("right").setTicks(_log_ticks(*time_range, unit_factor=1000))

    def _align_time_view(self) -> None:
        self._time_view.setGeometry(self.chart.vb.sceneBoundingRect())
