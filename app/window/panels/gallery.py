"""The examples, each with its picture."""

import tomllib

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon, QKeyEvent, QPixmap
from PySide6.QtWidgets import QComboBox, QListWidget, QListWidgetItem

from ....solvers import example_names
from ....solvers.formats.scene_files import example_file
from ...render.style import sentence_case


class Gallery(QListWidget):
    example_chosen = Signal(str)

    def __init__(self, nouns: dict[str, str]) -> None:
        """`nouns` has what a scene of each kind is called."""
        super().__init__()
        self.setWordWrap(True)
        self.setViewMode(QListWidget.ViewMode.IconMode)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setMovement(QListWidget.Movement.Static)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setIconSize(QSize(80, 54))
        self.setGridSize(QSize(92, 60 + 2 * self.fontMetrics().height()))
        self.setMinimumHeight(self.gridSize().height() + 4)
        files = map(example_file, example_names())
        scenes = {file.stem: tomllib.loads(file.read_text("utf-8")) for file in files}
        self.names_by_kind = {
            kind: [n for n in scenes if scenes[n]["kind"] == kind] for kind in nouns
        }
        self.names = [name for names in self.names_by_kind.values() for name in names]
        for name in self.names:
            file, picture = example_file(name), QIcon()
            for mode in (QIcon.Mode.Normal, QIcon.Mode.Selected):  # or selecting would tint it
                picture.addPixmap(QPixmap(file.with_suffix(".png")), mode)
            item = QListWidgetItem(picture, name, self)
            item.setSizeHint(self.gridSize() - QSize(2, 2))
            item.setTextAlignment(Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop)
            item.setToolTip(f"{name}: {scenes[name]['title']}")
        self.itemClicked.connect(self._choose)
        self.kind_filter = QComboBox(minimumContentsLength=6)
        self.kind_filter.setToolTip("Which examples to show")
        self.kind_filter.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.kind_filter.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.kind_filter.addItem("All")
        for kind, noun in nouns.items():
            self.kind_filter.addItem(f"{sentence_case(noun)}s", kind)
        self.kind_filter.view().setMinimumWidth(self.kind_filter.view().sizeHintForColumn(0) + 20)
        self.kind_filter.activated.connect(self._filter)

    def _filter(self) -> None:
        shown = self.names_by_kind.get(self.kind_filter.currentData(), self.names)
        for n, name in enumerate(self.names):
            self.setRowHidden(n, name not in shown)

    def _choose(self, item: QListWidgetItem) -> None:
        self.example_chosen.emit(item.text())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentRow() >= 0:
            return self._choose(self.currentItem())
        super().keyPressEvent(event)

    def select_example(self, name: str | None) -> None:
        """Highlight the example that is open, if one is."""
        names = self.names
        self.setCurrentRow(names.index(name) if name in names else -1)
