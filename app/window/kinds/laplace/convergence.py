"""The error and the time of each round, against its number of charges."""

from typing import Any

import numpy as np
import pyqtgraph as pg

from .....solvers.laplace.postprocess import Findings
from .....solvers.results.result import Traces
from ...common.theme import Theme
from ...panels.plot import Panel, decade_ticks


def _span(values: np.ndarray) -> tuple[float, float]:
    """Whole decades round these logarithms."""
    return float(np.floor(values.min() - 0.05)), float(np.ceil(values.max() + 0.05))


def _plain_ticks(low: float, high: float, factor: float = 1) -> list[list[tuple[float, str]]]:
    leads = (1, 1.5, 2, 3, 5, 7) if high - low < 0.9 else (1, 2, 5) if high - low < 1.9 else (1,)
    values = [n * 10.0**power for power in range(int(low) - 1, int(high) + 2) for n in leads]
    return [[(np.log10(value), f"{value * factor:g}") for value in values]]


class ConvergencePlot(Panel):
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
        self._times: Any = pg.ViewBox(enableMouse=False, enableMenu=False)
        self.chart.scene().addItem(self._times)
        self.chart.getAxis("right").linkToView(self._times)
        self.chart.vb.sigResized.connect(self._follow)
        self.errors, self.seconds = self.chart.plot(antialias=True), pg.PlotDataItem(antialias=True)
        self._times.addItem(self.seconds)

    def _follow(self) -> None:
        self._times.setGeometry(self.chart.vb.sceneBoundingRect())

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        for curve, colour, side, label, symbol in (
            (self.errors, theme.curves[0], "left", "Boundary error", "o"),
            (self.seconds, theme.curves[1], "right", "Time (ms)", "s"),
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

    def show_traces(self, traces: Traces | None, is_whole: bool) -> None:
        if not isinstance(traces, Findings):
            return
        rounds = sorted((each.charges, each.boundary_error, each.seconds) for each in traces.rounds)
        counts, errors, seconds = np.log10(np.clip(rounds, 1e-17, None)).T
        self.errors.setData(counts, errors)
        self.seconds.setData(counts, seconds)
        across = counts[0] - 0.15, counts[-1] + 0.15
        for view, values in ((self.chart.vb, errors), (self._times, seconds)):
            view.setRange(xRange=across, yRange=_span(values), padding=0.04)
        self.chart.getAxis("bottom").setTicks(_plain_ticks(*across))
        self.chart.getAxis("left").setTicks(decade_ticks(*_span(errors)))
        self.chart.getAxis("right").setTicks(_plain_ticks(*_span(seconds), 1000))

    def forget(self) -> None:
        for curve in (self.errors, self.seconds):
            curve.setData([], [])
