"""The field, drawn by wgpu, with markers and captions painted over it."""

from dataclasses import dataclass
from typing import Any

import qtawesome
from PySide6.QtCore import QPointF, QRect, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from rendercanvas.qt import QRenderWidget

from ...solvers.field import Field
from ...solvers.gpu.device import Gpu
from ...solvers.scene.units import LENGTH, TIME
from ..render.renderer import FORMAT, FieldRenderer
from ..render.style import EDGES, Camera, round_limit
from .theme import Theme

MARGIN = 44
# With each frame the colour range forgets this much of its past peak.
FORGETTING = 0.004


@dataclass(frozen=True)
class Marker:
    icon: str
    at: tuple[float, float]
    label: str = ""


class Canvas(QRenderWidget):
    scaled = Signal(float, str, str)  # the colour range's limit, its unit and its quantity

    def __init__(self, gpu: Gpu, theme: Theme) -> None:
        super().__init__(present_method="bitmap", update_mode="ondemand", max_fps=60)
        self.setMinimumSize(360, 240)
        self._theme, self._renderer = theme, FieldRenderer(gpu)
        self._context = self.get_wgpu_context()
        self._context.configure(device=gpu.device, format=FORMAT)
        self.field: Field | None = None
        self._taken: Field | None = None
        self._markers: list[Marker] = []
        self._caption, self._peak = "", 0.0
        self.request_draw(self._draw)

    def begin(self, markers: list[Marker]) -> None:
        """Clear the canvas for another scene."""
        self.field, self._markers, self._caption, self._peak = None, markers, "", 0.0
        self.request_draw()

    def show_field(self, field: Field, slowing: float) -> None:
        if self.field and field.time < self.field.time:
            self._peak = 0.0
        self.field = field
        self._caption = f"{float(f'{slowing:.2g}'):,.12g}× slower   ·   {TIME.show(field.time, 3)}"
        self.request_draw()

    def camera(self) -> Camera | None:
        size = (self.width(), self.height())
        return self.field and Camera.fitting(self.field.layout.region, size, MARGIN)

    def _draw(self) -> None:
        if (field := self.field) and field is not self._taken:
            self._peak = max(self._renderer.take(field), (1 - FORGETTING) * self._peak)
            self._taken = field
            self.scaled.emit(round_limit(self._peak), field.layout.unit, field.layout.quantity)
        target: Any = self._context.get_current_texture()
        self._renderer.draw(target, self.camera(), round_limit(self._peak), self._theme.canvas)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(self._theme.muted))
            frame, align = self.rect().adjusted(14, 10, -14, -10), Qt.AlignmentFlag
            painter.drawText(frame, align.AlignTop | align.AlignLeft, self._caption)
            if self.field and (camera := self.camera()):
                size = " × ".join(map(LENGTH.show, self.field.layout.region.size))
                painter.drawText(frame, align.AlignBottom | align.AlignRight, size)
                self._paint_legend(painter, {edge.condition for edge in self.field.layout.edges})
                for marker in self._markers:
                    self._paint_marker(
                        painter, marker, *camera.to_pixels(marker.at).round().astype(int)
                    )

    def _paint_legend(self, painter: QPainter, conditions: set[str]) -> None:
        x, y = 16, self.height() - 10 - painter.fontMetrics().descent()
        for condition, (colour, width) in EDGES.items():
            if condition in conditions:
                painter.setPen(QPen(QColor(colour), width, c=Qt.PenCapStyle.RoundCap))
                painter.drawLine(QPointF(x, y - 4), QPointF(x + 18, y - 4))
                painter.setPen(QColor(self._theme.muted))
                painter.drawText(x + 27, y, condition)
                x += 48 + painter.fontMetrics().horizontalAdvance(condition)

    def _paint_marker(self, painter: QPainter, marker: Marker, x: int, y: int) -> None:
        """A pill whose icon sits on the point, readable on any colour of the field."""
        metrics = painter.fontMetrics()
        label = metrics.elidedText(marker.label, Qt.TextElideMode.ElideRight, 120)
        extra = metrics.horizontalAdvance(label) + 10 if label else 0
        pill = QRect(x - 11, y - 11, 22 + extra, 22)
        if flipped := pill.right() >= self.width():
            pill.translate(-extra, 0)
        ground = QColor(self._theme.window)
        ground.setAlpha(225)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(ground)
        painter.drawRoundedRect(pill, 11, 11)
        qtawesome.icon(marker.icon, color=self._theme.text).paint(painter, x - 8, y - 8, 16, 16)
        painter.setPen(QColor(self._theme.text))
        painter.drawText(
            pill.adjusted(9 if flipped else 23, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, label
        )
