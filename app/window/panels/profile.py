"""The field that the canvas shows, along each of the scene's lines."""

from contextlib import suppress
from html import escape
from itertools import cycle
from typing import Any

import numpy as np
import pyqtgraph as pg
import shapely
from PySide6.QtCore import QTimer

from ....solvers import RunError
from ....solvers.gpu.device import device_faults
from ....solvers.results.field import DECIBELS, FieldLayout
from ...render.scale import AutoLimit, level_limits, to_decibels
from ...render.style import FILL_OPACITIES, sentence_case
from ..common.theme import Theme
from ..viewport.scene_view import SceneView
from .panel import PanelSource
from .plot import PlotPanel

POINTS = 400
_INTERVAL_MS = 60


def _is_seen(layout: FieldLayout, points: np.ndarray) -> np.ndarray:
    """Whether each point is in the field, and not in a wall."""
    seen = shapely.dwithin(layout.region.polygon, shapely.points(points), layout.region.slack)
    for mark in layout.marks:
        if FILL_OPACITIES.get(mark.role) == 1:
            seen &= ~shapely.contains_xy(mark.geometry, points)
    return np.asarray(seen)


class ProfilePlot(PlotPanel):
    title = "Profile"
    source = PanelSource.FIELD

    def __init__(self) -> None:
        super().__init__()
        self.chart.setLabel("bottom", "Distance", units="m")
        self.chart.setMouseEnabled(y=False)
        self.chart.disableAutoRange()
        self._legend = self.chart.addLegend(offset=(-4, 2))
        self._advice = pg.TextItem("Draw a profile across the tank to plot the field along it.")
        self._advice.setParentItem(self.chart.vb)
        self.curves: dict[str, Any] = {}
        self._canvas: SceneView | None = None
        self._limit, self._length, self._is_new = AutoLimit(), 1.0, False
        self._count, self._shown = 0, None
        # By layout and ends: the distances along a line, its points, and which of them are seen.
        self._lines: dict[tuple, tuple[np.ndarray, np.ndarray, np.ndarray]] = {}
        self._timer = QTimer(self, singleShot=True, interval=_INTERVAL_MS)
        self._timer.timeout.connect(self.flush)

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        self._advice.setColor(theme.muted)
        self._legend.setLabelTextColor(theme.muted)
        self._name_curves(list(self.curves))

    def reset_state(self) -> None:
        super().reset_state()
        self._is_new = True
        self._count, self._shown = 0, None

    def show_field(self, canvas: SceneView) -> None:
        self._canvas, count = canvas, len(canvas.editor.rules.profiles(canvas.editor.scene))
        if count > self._count:
            self.raise_requested.emit()
        elif self._is_new and not count and self.isVisible():
            self.lower_requested.emit()
        self._is_new = False
        self._count = count
        if self.isVisible() and not self._timer.isActive():
            self._timer.start()

    def showEvent(self, event: Any) -> None:
        super().showEvent(event)
        self._timer.start()

    def _name_curves(self, names: list[str]) -> None:
        self.chart.clear()
        self.curves = {
            name: self.chart.plot(pen=colour, name=escape(name) if len(names) > 1 else None)
            for name, colour in zip(names, cycle(self.theme.curves))
        }
        self._timer.start()

    def flush(self) -> None:
        canvas = self._canvas
        if not (canvas and canvas.frame and canvas.renderer and canvas.renderer.colour_bar):
            return
        lines, layout = canvas.editor.rules.profiles(canvas.editor.scene), canvas.frame.field.layout
        if list(lines) != list(self.curves):
            self._name_curves(list(lines))
        self._advice.setVisible(not lines)
        quantity, known, self._lines = canvas.renderer.colour_bar.quantity, self._lines, {}
        is_level, top = quantity.unit == DECIBELS, 0.0
        for name, ends in lines.items():
            if (key := (layout, *ends.flat)) not in known:
                points = np.linspace(ends[0], ends[1], POINTS)
                known[key] = np.hypot(*(points - ends[0]).T), points, _is_seen(layout, points)
            self._lines[key] = distances, points, seen = known[key]
            with suppress(RunError), device_faults():  # the canvas reports a lost device
                values = canvas.renderer.sample(points)[0]
                top = max(top, abs(values[seen]).max(initial=0))
                values = np.where(seen, to_decibels(values) if is_level else values, np.nan)
                self.curves[name].setData(distances, values, connect="finite", antialias=True)
        length = max((distances[-1] for distances, _, _ in self._lines.values()), default=1.0)
        if (shown := (quantity.name, length)) != self._shown:
            self._shown, self._length = shown, length
            self._limit.reset()
            axis = self.chart.getAxis("left")
            axis.setLabel(
                sentence_case(quantity.name),
                quantity.unit,
                siPrefixEnableRanges=() if is_level else None,
            )
            if not self.is_zoomed:
                self.fit_view()
        top = self._limit.update(top)
        usual = to_decibels(level_limits(top)) if is_level else (-top * quantity.signed, top)
        self.chart.setYRange(*(quantity.limits or usual), padding=0.06)
        self.chart.getAxis("left").resizeEvent()  # pyqtgraph leaves a changed label off centre

    def fit_view(self) -> None:
        self.chart.setXRange(0, self._length, padding=0.02)
