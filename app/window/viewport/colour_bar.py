"""The key to the canvas's colours, with a histogram of the field and limits to drag."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPolygonF
from PySide6.QtWidgets import QWidget

from ...render.renderer import ColourBarState
from ...render.scale import ColourScale
from ...render.style import sentence_case
from ..common.preferences import Preferences

_HISTOGRAM, _BAR, _MARGIN = 30, 13, 30
# The limits stay at least this part of the bar apart.
_LEAST = 0.02
# The histogram alone is redrawn no more often than this.
_HISTOGRAM_MS = 120


def _key(reading: ColourBarState) -> tuple:
    return reading.scale, reading.axis_scale, reading.quantity.name, id(reading.colours)


class ColourBar(QWidget):
    limits_changed = Signal(object)  # (low, high); None to go back to automatic limits

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self._preferences = preferences
        self.state: ColourBarState | None = None
        self.histogram = np.zeros(1)
        self.is_automatic = True
        # Whether it is the upper limit that is held, and the span when it was taken hold of.
        self._held: tuple[bool, ColourScale] | None = None
        self._timer = QTimer(self, singleShot=True, interval=_HISTOGRAM_MS)
        self._timer.timeout.connect(self.update)
        self.setFixedWidth(122)
        self.setCursor(Qt.CursorShape.SizeVerCursor)
        self.setToolTip("Drag a limit to set it. Double-click for automatic limits.")

    def set_state(self, reading: ColourBarState | None, counts: np.ndarray | None = None) -> None:
        old, self.state = self.state, reading
        self.histogram = np.zeros(1) if counts is None else counts
        if old and reading and _key(old) == _key(reading):
            if not self._timer.isActive():
                self._timer.start()
        else:
            self.update()

    @property
    def bar(self) -> QRectF:
        return QRectF(_HISTOGRAM + 10, _MARGIN, _BAR, self.height() - 2 * _MARGIN)

    def _y(self, part: float) -> float:
        return self.bar.bottom() - part * self.bar.height()

    def _limit_heights(self, reading: ColourBarState) -> list[float]:
        parts = reading.axis_scale.to_fraction([reading.scale.low, reading.scale.high])
        return [self._y(part) for part in parts.clip(0, 1).tolist()]

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.state:
            low, high = self._limit_heights(self.state)
            self._held = event.position().y() < (low + high) / 2, self.state.axis_scale

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not (self._held and self.state):
            return
        (is_upper, span), scale = self._held, self.state.scale
        part = (self.bar.bottom() - event.position().y()) / self.bar.height()
        low, high = span.to_fraction([scale.low, scale.high]).tolist()

        def value(at: float) -> float:
            return float(f"{float(span.to_value(at)):.{3 + 2 * (span.low > 0)}g}")

        if self.state.quantity.signed:  # the middle colour stays on zero
            top = value(max(part if is_upper else 1 - part, 0.5 + _LEAST / 2))
            return self.limits_changed.emit((-top, top))
        bottom = scale.low if is_upper else value(min(max(part, 0), high - _LEAST))
        top = value(max(part, low + _LEAST)) if is_upper else scale.high
        if bottom < top:
            self.limits_changed.emit((max(min(0.0, span.low), bottom), top))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._held = None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.limits_changed.emit(None)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(self._preferences.theme.canvas))
            if self.state:
                self._paint_bar(painter, self.state)
                self._paint_numbers(painter, self.state)

    def _paint_bar(self, painter: QPainter, reading: ColourBarState) -> None:
        bar, theme = self.bar, self._preferences.theme
        parts = reading.scale.to_fraction(reading.axis_scale.to_value(np.linspace(1, 0, 512)))
        strip = reading.colours[(256 * parts).clip(0, 255).astype(int)].tobytes()
        painter.drawImage(bar, QImage(strip, 1, 512, 4, QImage.Format.Format_RGBA8888))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        # A square root, so that the few nodes at the extremes can still be seen.
        widths = _HISTOGRAM * np.sqrt(self.histogram / max(1, self.histogram.max()))
        x, count = bar.left() - 2, len(widths)
        profile = [
            QPointF(x - w, self._y((n + 0.5) / count)) for n, w in enumerate(widths.tolist())
        ]
        painter.setBrush(theme.with_opacity(theme.muted, 0.45))
        painter.drawPolygon(QPolygonF([QPointF(x, bar.bottom()), *profile, QPointF(x, bar.top())]))
        painter.setBrush(QColor(theme.muted if self.is_automatic else theme.accent))
        for y in self._limit_heights(reading):
            painter.drawPolygon(
                QPolygonF([QPointF(x - 9, y - 5), QPointF(x + 1, y), QPointF(x - 9, y + 5)])
            )
            painter.drawRect(QRectF(x, y - 0.75, _BAR + 4, 1.5))

    def _paint_numbers(self, painter: QPainter, reading: ColourBarState) -> None:
        bar, theme, align = self.bar, self._preferences.theme, Qt.AlignmentFlag
        ticks, unit = reading.axis_scale.ticks(
            reading.quantity.unit, int(np.clip(bar.height() / 34, 3, 11))
        )
        painter.setPen(QColor(theme.text))
        for part, text in ticks:
            y = round(self._y(part))
            painter.fillRect(QRectF(bar.right(), y - 0.5, 3, 1), QColor(theme.muted))
            painter.drawText(QRectF(bar.right() + 6, y - 10, 50, 20), align.AlignVCenter, text)
        painter.setPen(QColor(theme.muted))
        painter.translate(self.width() - 24, self.height())
        painter.rotate(-90)
        label = sentence_case(reading.quantity.name) + f" ({unit})" * bool(unit)
        painter.drawText(QRectF(0, 0, self.height(), 20), align.AlignCenter, label)
