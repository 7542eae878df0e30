"""The bar under the canvas: pause, step, scrub, and the rate of the slow motion."""

from math import sqrt

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QAction, QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QToolButton, QWidget

from ....solvers.core.units import TIME
from ...render.scale import nice_step
from ...render.style import format_slow_motion
from ..common.preferences import Preferences
from ..common.widgets import plain_label, slider
from ..model.slow_motion import Frame

_INSET = 10
# A scrub settles on a kept frame that is within this many pixels.
_SLACK = 3


class TimeSlider(QWidget):
    """Time runs as the square of the distance along it, which gives the attack more room."""

    seek_requested = Signal(float, float)  # a time, and how far off a kept frame may be

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self._preferences = preferences
        self.duration, self.time, self.cached_until = 1.0, 0.0, 0.0
        self._drawn: object = None
        self.setMinimumSize(120, 32)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setToolTip("Drag to go to any moment. The frames under the bright part are kept.")

    def show_times(self, time: float, cached_until: float) -> None:
        self.time, self.cached_until = time, cached_until
        drawn = round(self.time_to_x(time)), round(self.time_to_x(cached_until)), self.duration
        if drawn != self._drawn:
            self._drawn = drawn
            self.update()

    def time_to_x(self, time: float) -> float:
        return _INSET + (self.width() - 2 * _INSET) * sqrt(min(1, time / self.duration))

    def _time_at(self, x: float) -> float:
        return self.duration * min(max((x - _INSET) / (self.width() - 2 * _INSET), 0), 1) ** 2

    def mousePressEvent(self, event: QMouseEvent) -> None:
        time = self._time_at(x := event.position().x())
        self.seek_requested.emit(time, (self._time_at(x + _SLACK) - self._time_at(x - _SLACK)) / 2)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self._preferences.theme
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_ticks(painter)
            painter.setPen(Qt.PenStyle.NoPen)
            for time, colour in (
                (self.duration, QColor(theme.line)),
                (self.cached_until, theme.with_opacity(theme.accent, 0.55)),
            ):
                painter.setBrush(colour)
                painter.drawRoundedRect(QRectF(_INSET, 8, self.time_to_x(time) - _INSET, 4), 2, 2)
            painter.setBrush(QColor(theme.accent))
            painter.drawEllipse(QPointF(self.time_to_x(self.time), 10), 6, 6)

    def _paint_ticks(self, painter: QPainter) -> None:
        font = painter.font()
        font.setPointSizeF(0.82 * font.pointSizeF())
        painter.setFont(font)
        painter.setPen(QColor(self._preferences.theme.muted))
        times, time, free = [self.duration], self.duration / 2000, float(self.width()) + 12
        while (time := nice_step(time * 1.01)) < self.duration:
            times.insert(1, time)
        for time in times:
            text, x = TIME.show(time, 3), self.time_to_x(time)
            width = painter.fontMetrics().horizontalAdvance(text)
            left = min(x - width / 2, self.width() - width)
            if left >= 0 and left + width + 12 <= free:
                painter.drawLine(QPointF(x, 13), QPointF(x, 16))
                painter.drawText(QRectF(left, 17, width + 2, 15), text)
                free = left


class Timeline(QWidget):
    pace_changed = Signal(float)  # how many times faster than usual

    def __init__(self, preferences: Preferences, actions: list[QAction]) -> None:
        super().__init__()
        self.time_slider, self.time_label, self.slow_motion_label = (
            TimeSlider(preferences),
            plain_label(),
            plain_label(role="muted"),
        )
        self.pace_slider = slider(-10, 16, 0, "Slower or faster")
        self.pace_slider.setFixedWidth(80)
        self.pace_slider.valueChanged.connect(
            lambda notch: self.pace_changed.emit(2 ** (notch / 2))
        )
        self.time_label.setFixedWidth(self.fontMetrics().horizontalAdvance("888.88 ms") + 6)
        self.time_label.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.slow_motion_label.setMinimumWidth(
            self.fontMetrics().horizontalAdvance("88,888× slower")
        )
        row = QHBoxLayout(self)
        row.setContentsMargins(6, 2, 4, 1)
        row.setSpacing(2)
        self.buttons = {action: QToolButton() for action in actions}
        for action, button in self.buttons.items():
            button.setDefaultAction(action)
            row.addWidget(button)
        row.addWidget(self.time_label)
        row.addWidget(self.time_slider, 1)
        row.addSpacing(10)
        row.addWidget(self.pace_slider)
        row.addSpacing(4)
        row.addWidget(self.slow_motion_label)

    def show_frame(self, frame: Frame | None) -> None:
        time, cached_until = (frame.field.time, frame.cached_until) if frame else (0.0, 0.0)
        self.time_slider.show_times(time, cached_until)
        unit = TIME.unit_for(max(time, 1e-3 * self.time_slider.duration))
        self.time_label.setText(f"{time / TIME.units[unit]:.{4 if unit == 's' else 2}f} {unit}")
        self.slow_motion_label.setText(format_slow_motion(frame.slowdown) if frame else "")
