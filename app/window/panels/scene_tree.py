"""The list of what is in the scene."""

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtWidgets import QComboBox, QListWidget

from ...editing.items import Item, scene_items
from ..common.preferences import Preferences
from ..common.theme import icon
from ..model.editor import Editor


class SceneTree(QListWidget):
    def __init__(self, editor: Editor, preferences: Preferences) -> None:
        super().__init__()
        self._editor, self._preferences = editor, preferences
        self.listed_items: list[Item] = []
        self._shown: object = None
        #: Chooses between the variants of a kind. It has a place of its own, above the list.
        self.variant_box = QComboBox()
        self.variant_box.setToolTip("The experiment")
        self.variant_box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setIconSize(QSize(16, 16))
        self.setUniformItemSizes(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.currentRowChanged.connect(
            lambda row: editor.select(self.listed_items[row] if row >= 0 else None)
        )
        for signal in (
            editor.changed,
            editor.selection_changed,
            editor.error_changed,
            preferences.changed,
        ):
            signal.connect(self._refresh)

    def keyboardSearch(self, search: str) -> None:
        """Letters are the tools' shortcuts."""

    def _refresh(self) -> None:
        editor, theme, faulty = self._editor, self._preferences.theme, self._editor.item_in_error
        self.listed_items = list(scene_items(editor.scene, editor.rules.layers))
        names = [each.variant_name for each in editor.rules.variants]
        if self.variant_box.count() != len(names):
            self.variant_box.clear()
            self.variant_box.addItems(names)
        self.variant_box.setCurrentText(editor.rules.variant_name)
        self.variant_box.setVisible(bool(names))
        entries = [
            ("alert-circle" if item == faulty else item.layer.icon, item.title(editor.scene))
            for item in self.listed_items
        ]
        with QSignalBlocker(self):
            if self._shown != (entries, theme):
                self._shown, scrolled = (entries, theme), self.verticalScrollBar().value()
                self.clear()
                self.addItems([title for _, title in entries])
                for row, (name, _) in enumerate(entries):
                    colour = theme.error if name == "alert-circle" else theme.muted
                    self.item(row).setIcon(icon(name, theme, colour))
                self.verticalScrollBar().setValue(scrolled)
            self.setCurrentRow(
                self.listed_items.index(editor.selection)
                if editor.selection in self.listed_items
                else -1
            )
