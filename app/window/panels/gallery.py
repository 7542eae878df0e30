"""The gallery of example scenes."""

import tomllib

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon, QKeyEvent, QPixmap
from PySide6.QtWidgets import QComboBox, QListWidget, QListWidgetItem

from ....solvers import example_names
from ....solvers.formats.scene_files import example_file
from ...render.style import sentence_case

# The size of an example's picture, in pixels.
_THUMBNAIL_SIZE = QSize(80, 54)


class Gallery(QListWidget):
    """Lists the shipped examples by kind, each with its picture."""

    example_chosen = Signal(str)  # its name

    def __init__(self, nouns: dict[str, str]) -> None:
        """List the examples. `nouns` has, for each kind, what a scene of that kind is called."""
        super().__init__()
        self.setWordWrap(True)
        self.setViewMode(QListWidget.ViewMode.IconMode)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setMovement(QListWidget.Movement.Static)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setIconSize(_THUMBNAIL_SIZE)
        self.setGridSize(_THUMBNAIL_SIZE + QSize(12, 6 + 2 * self.fontMetrics().height()))
        self.setMinimumHeight(self.gridSize().height() + 4)

        scenes = {
            name: tomllib.loads(example_file(name).read_text("utf-8")) for name in example_names()
        }
        self.names_by_kind = {
            kind: [name for name, scene in scenes.items() if scene["kind"] == kind]
            for kind in nouns
        }
        #: The name of the example in each row.
        self.names = [name for names in self.names_by_kind.values() for name in names]
        for name in self.names:
            self._add_example(name, scenes[name]["title"])
        self.itemClicked.connect(self._choose_item)

        #: Shows only the examples of one kind. The window places it above the list.
        self.kind_filter = _make_kind_filter(nouns)
        self.kind_filter.activated.connect(self._apply_filter)

    def select_example(self, name: str | None) -> None:
        """Highlight an example, without opening it. Any other name clears the highlight."""
        self.setCurrentRow(self.names.index(name) if name in self.names else -1)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentRow() >= 0:
            self._choose_item(self.currentItem())
        else:
            super().keyPressEvent(event)

    def _add_example(self, name: str, title: str) -> None:
        thumbnail = QPixmap(example_file(name).with_suffix(".png"))
        icon = QIcon(thumbnail)
        icon.addPixmap(thumbnail, QIcon.Mode.Selected)  # or selecting would tint it
        item = QListWidgetItem(icon, name, self)
        item.setSizeHint(self.gridSize() - QSize(2, 2))
        item.setTextAlignment(Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop)
        item.setToolTip(f"{name}: {title}")

    def _apply_filter(self) -> None:
        shown = self.names_by_kind.get(self.kind_filter.currentData(), self.names)
        for row, name in enumerate(self.names):
            self.setRowHidden(row, name not in shown)

    def _choose_item(self, item: QListWidgetItem) -> None:
        self.example_chosen.emit(self.names[self.row(item)])


def _make_kind_filter(nouns: dict[str, str]) -> QComboBox:
    """Return a box whose items' data are the kinds, after a first item for all of them."""
    box = QComboBox(minimumContentsLength=6)
    box.setToolTip("Which examples to show")
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    box.addItem("All")
    for kind, noun in nouns.items():
        box.addItem(f"{sentence_case(noun)}s", kind)
    box.view().setMinimumWidth(box.view().sizeHintForColumn(0) + 20)
    return box
