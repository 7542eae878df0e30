"""The names of a plot's curves, in a line beside its tab, where they hide no data."""

from html import escape

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

_WIDEST_NAME, _SWATCH = 70, 22


class Legend(QWidget):
    """Names that do not fit in `room` pixels are counted, and listed in the tooltip."""

    def __init__(self) -> None:
        super().__init__()
        self.colours: dict[str, str] = {}
        self._shown: list[tuple[str, str, int]] = []

    def set_entries(self, colours: dict[str, str], room: int) -> None:
        self.colours, self._shown, metrics = colours, [], self.fontMetrics()
        for n, (name, colour) in enumerate(colours.items()):
            text = metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, _WIDEST_NAME)
            width = metrics.horizontalAdvance(text) + _SWATCH
            if (room := room - width) < 30 * (n < len(colours) - 1):
                self._shown.append((f"+{len(colours) - n}", "", 30))
                break
            self._shown.append((text, colour, width))
        lines = (f'<span style="color: {c}">━</span> {escape(n)}' for n, c in colours.items())
        self.setToolTip("<br>".join(lines))
        self.setFixedSize(QSize(sum(width for *_, width in self._shown), metrics.height()))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            x = 0
            for text, colour, width in self._shown:
                if colour:
                    painter.fillRect(QRectF(x, self.height() / 2 - 1, 10, 3), QColor(colour))
                box = QRectF(x + 14 * bool(colour), 0, width, self.height())
                painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, text)
                x += width
