"""The key to the canvas's colours."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from ..render.style import bar_ticks, signed_colours
from .canvas import MARGIN
from .theme import Theme


class ColourBar(QWidget):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self.scale: tuple[float, str, str] | None = None
        self.setFixedWidth(104)

    def set_scale(self, limit: float, unit: str, quantity: str) -> None:
        if self.scale != (limit, unit, quantity):
            self.scale = limit, unit, quantity
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(self._theme.canvas))
            if self.scale:
                self._paint(painter, *self.scale)

    def _paint(self, painter: QPainter, limit: float, unit: str, quantity: str) -> None:
        bar = QRectF(6, MARGIN, 14, self.height() - 2 * MARGIN)
        gradient = QLinearGradient(bar.bottomLeft(), bar.topLeft())
        for n, colour in enumerate(signed_colours().tolist()):
            gradient.setColorAt(n / 255, QColor.fromRgbF(*colour))
        painter.fillRect(bar, gradient)
        ticks, unit = bar_ticks(limit, unit)
        painter.setPen(QColor(self._theme.text))
        for part, text in ticks:
            box = QRectF(bar.right() + 7, bar.bottom() - part * bar.height() - 10, 50, 20)
            painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, text)
        painter.setPen(QColor(self._theme.muted))
        painter.translate(self.width() - 28, self.height())
        painter.rotate(-90)
        label = f"{quantity.capitalize()} ({unit})"
        painter.drawText(QRectF(0, 0, self.height(), 20), Qt.AlignmentFlag.AlignCenter, label)
