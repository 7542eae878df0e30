"""A message that floats over the canvas, so that the picture never jumps to make room."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QToolButton, QWidget

from ..common.widgets import plain_label

MOST_LETTERS = 900
BRIEF_MS = 7000
_MARGIN, _WIDEST = 30, 720


class Notice(QFrame):
    def __init__(self, over: QWidget) -> None:
        super().__init__(over)
        self._over, self._label, self.topic = over, plain_label(wraps=True), ""
        self.setProperty("role", "card")
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.buttons = [QPushButton(), QPushButton()]
        self._choices: list[Callable[[], object]] = []
        close = QToolButton()
        close.setText("✕")
        close.setToolTip("Put this away")
        close.clicked.connect(self.hide)
        row = QHBoxLayout(self)
        row.setContentsMargins(10, 5, 4, 5)
        row.addWidget(self._label, 1)
        for n, button in enumerate(self.buttons):
            button.clicked.connect(lambda _, n=n: self._choose(n))
            row.addWidget(button)
        row.addWidget(close)
        self._timer = QTimer(self, singleShot=True, interval=BRIEF_MS)
        self._timer.timeout.connect(self.hide)
        over.installEventFilter(self)
        self.hide()

    def text(self) -> str:
        """Empty while nothing is shown."""
        return "" if self.isHidden() else self._label.text()

    def show_message(
        self,
        text: str,
        role: str = "error",
        topic: str = "",
        choices: Mapping[str, Callable[[], object]] | None = None,
        auto_hide: bool = False,
    ) -> None:
        """`role` is error, warning or empty. Each of the `choices` gets a button."""
        self.topic, self._choices = topic, list((choices or {}).values())
        self._label.setText(text if len(text) <= MOST_LETTERS else f"{text[:MOST_LETTERS]}…")
        self._label.setProperty("role", role)
        self._label.style().polish(self._label)
        labels: list[str] = [*(choices or {}), "", ""]
        for button, label in zip(self.buttons, labels, strict=False):
            button.setText(label)
            button.setVisible(bool(label))
        self._timer.start() if auto_hide else self._timer.stop()
        self.show()
        self._place()

    def dismiss(self, topic: str) -> None:
        if self.topic == topic:
            self.hide()

    def _choose(self, n: int) -> None:
        self.hide()
        self._choices[n]()

    def _place(self) -> None:
        lines = self._label.text().split("\n")
        wanted = max(map(self.fontMetrics().horizontalAdvance, lines)) + 64
        wanted += sum(b.sizeHint().width() + 6 for b in self.buttons if not b.isHidden())
        width = min(wanted, _WIDEST, self._over.width() - 2 * _MARGIN)
        height = max(self.heightForWidth(width), 34)
        left, top = (
            (self._over.width() - width + _MARGIN // 2) // 2,
            self._over.height() - _MARGIN - height,
        )
        self.setGeometry(left, max(0, top), width, height)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def mousePressEvent(self, event: QEvent) -> None:
        """A click on the card is not one on the canvas beneath it."""
