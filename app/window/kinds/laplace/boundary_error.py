"""The error along the boundary, and where each point of the plot lies on the canvas."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, Qt

from .....solvers.laplace.postprocess import Findings
from .....solvers.results.result import Traces
from ...common.theme import Theme, plain_label
from ...panels.plot import Cursor, Panel, decade_ticks
from ...viewport.overlay import GRIP

if TYPE_CHECKING:
    from ...viewport.canvas import Canvas

# The plot spans this many decades below the largest error, and marks no more rims than this.
_DECADES, _MOST_RIMS = 4, 40


class BoundaryErrorPlot(Panel):
    title = "Boundary error"

    def __init__(self) -> None:
        super().__init__()
        self.corner = self.verdict = plain_label()
        self.verdict.setContentsMargins(0, 4, 10, 4)
        self.setToolTip(f"Point at the curve to see the place. {self.toolTip()}")
        self.chart.setLabel("bottom", "Along the outline, then each hole", units="m")
        self.chart.setLabel("left", "Relative error")
        self.chart.setMouseEnabled(y=False)
        self.chart.disableAutoRange()
        self.curve, self._partings = self.chart.plot(), self.chart.plot(connect="pairs")
        self._tolerance = pg.InfiniteLine(angle=0)
        self.chart.addItem(self._tolerance)
        self.place = Cursor(self)
        self.findings: Findings | None = None
        self._canvas: Canvas | None = None
        self.chart.scene().sigMouseMoved.connect(self._on_pointed)

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        self.curve.setPen(theme.curves[0])
        self._partings.setPen(theme.muted)
        self._tolerance.setPen(theme.warning, style=Qt.PenStyle.DashLine)
        self.place.colour = theme.text

    def show_field(self, canvas: "Canvas") -> None:
        if not self._canvas:
            self._canvas = canvas
            canvas.hovered.connect(self._on_hovered)

    def show_traces(self, traces: Traces | None, is_whole: bool) -> None:
        if not isinstance(found := traces, Findings):
            return
        self.findings, error = found, found.boundary_error
        top = np.ceil(np.log10(max(error, found.tolerance)) + 0.05)
        bottom = min(np.floor(np.log10(max(error, 1e-17))) - _DECADES + 2, top - _DECADES)
        bottom = min(bottom, np.floor(np.log10(found.tolerance)) - 1)
        self.curve.setData(found.distances, np.log10(found.solution.errors.clip(10**bottom)))
        starts = found.rim_starts[1:-1][:_MOST_RIMS]
        self._partings.setData(np.repeat(starts, 2), np.tile([bottom, top], len(starts)))
        self._tolerance.setValue(np.log10(found.tolerance))
        self.chart.setYRange(bottom, top, padding=0.04)
        self.chart.getAxis("left").setTicks(decade_ticks(bottom, top))
        is_missed = found.is_final and error > found.tolerance
        state = "misses" if is_missed else "is within" if error <= found.tolerance else "→"
        self.verdict.setText(f"{error:.1e} {state} {found.tolerance:.2g}")
        self.verdict.setToolTip("The largest error, and the tolerance")
        self.verdict.setProperty("role", "warning" if is_missed else "muted")
        self.verdict.style().polish(self.verdict)
        if not self.is_zoomed:
            self.fit()

    def forget(self) -> None:
        super().forget()
        self.findings = None
        self.verdict.clear()
        for curve in (self.curve, self._partings):
            curve.setData([], [])

    def fit(self) -> None:
        if self.findings:
            self.chart.setXRange(0, self.findings.rim_starts[-1], padding=0.02)

    def _mark(self, check: int | None, on_canvas: bool) -> None:
        found = self.findings if check is not None else None
        self.place.set_time(found and float(found.distances[check]))
        if self._canvas and on_canvas:
            self._canvas.point_out([found.points[check][None]] if found else [])

    def _on_pointed(self, position: QPointF) -> None:
        if self.findings:
            along = self.chart.vb.mapSceneToView(position).x()
            self._mark(int(np.argmin(abs(self.findings.distances - along))), on_canvas=True)

    def leaveEvent(self, ev: QEvent) -> None:
        super().leaveEvent(ev)
        self._mark(None, on_canvas=True)

    def _on_hovered(self, at: Any) -> None:
        check = None
        if self.findings and self._canvas and at is not None:
            away = np.hypot(*(self.findings.points - at).T)
            check = (
                int(away.argmin()) if away.min() * self._canvas.camera.scale < 3 * GRIP else None
            )
        self._mark(check, on_canvas=False)
