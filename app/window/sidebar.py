"""The open scene in a few lines, and the examples."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QFormLayout,
    QLabel,
    QListWidget,
    QListWidgetItem,
    QVBoxLayout,
    QWidget,
)

from ...solvers import example_names


def plain_label(text: str = "", role: str = "", wraps: bool = False) -> QLabel:
    """A label that shows a user's text as it is, never as markup."""
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wraps)
    label.setProperty("role", role)
    return label


class Sidebar(QWidget):
    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setFixedWidth(220)
        self._title, self._facts = plain_label(wraps=True), QFormLayout()
        self.examples = QListWidget()
        self.examples.addItems(example_names())
        self.examples.setMinimumHeight(40)
        self.examples.itemClicked.connect(self._choose)
        self.examples.itemActivated.connect(self._choose)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(12, 10, 12, 6)
        layout.addWidget(plain_label("Scene", "heading"))
        layout.addWidget(self._title)
        layout.addLayout(self._facts)
        layout.addSpacing(10)
        layout.addWidget(plain_label("Examples", "heading"))
        layout.addWidget(self.examples, 1)

    def _choose(self, item: QListWidgetItem) -> None:
        self.chosen.emit(item.text())

    def describe(self, name: str, title: str, facts: dict[str, str]) -> None:
        self._title.setText(title or name)
        while self._facts.rowCount():
            self._facts.removeRow(0)
        for key, value in facts.items():
            self._facts.addRow(plain_label(key, "muted"), plain_label(value))
        names = example_names()
        self.examples.setCurrentRow(names.index(name) if name in names else -1)
