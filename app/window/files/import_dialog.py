"""The preview of a drawing, with the choices of what to take from it."""

from pathlib import Path
from typing import Any

from PIL.ImageQt import toqpixmap
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QGridLayout,
    QLabel,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QPushButton,
    QWidget,
)

from ....solvers import SceneError
from ....solvers.core.units import LENGTH, unit_in
from ....solvers.drawings.part import Part
from ....solvers.formats import drawing_import as placing
from ....solvers.scene.imported_shapes import Choices
from ...render.drawing import Preview
from ..common.theme import plain_label
from ..model.editor import Editor

FILTER = "Drawings (*.svg *.SVG *.dxf *.DXF)"
_SIZE = (560, 420)
_UNITS = "the file's", "mm", "cm", "in", "m", "96 dpi", "90 dpi", "72 dpi"
_ON, _OFF = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class _Picture(QLabel):
    clicked = Signal(float, float, bool)  # and whether it is to choose the part

    def mousePressEvent(self, ev: QMouseEvent) -> None:
        is_shifted = bool(ev.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        self.clicked.emit(ev.position().x(), ev.position().y(), is_shifted)


class ImportDialog(QDialog):
    def __init__(self, parent: QWidget, editor: Editor, file: Path, length_unit: str) -> None:
        """Raises SceneError for a file that cannot be read at all."""
        part = Part(Choices.of({"path": file}))
        super().__init__(parent)
        self.setWindowTitle(f"Import {file.name}")
        self._editor, self._length_unit = editor, length_unit
        self.part, self._keys = part, dict[str, Any](path=file)
        self.picture, self.report = _Picture(), QPlainTextEdit(readOnly=True)
        self.role, self.unit, self.mirror = (
            QComboBox(),
            QComboBox(),
            QCheckBox("It is half of the part"),
        )
        self.role.addItems(placing.roles_for(editor.scene))
        self.unit.addItems(_UNITS)
        self.lengths = {key: QLineEdit() for key in ("width", "height", "gap")}
        self.lists = {key: QListWidget() for key in ("layers", "colours")}
        self.second = QPushButton("From a second file…", autoDefault=False)
        kinds = QDialogButtonBox.StandardButton
        self._buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel)
        self.import_button = self._buttons.button(kinds.Ok)
        self.import_button.setText("Import")
        self._lay_out()
        self._connect()
        self._fill_lists()
        self._show()

    def _lay_out(self) -> None:
        self.picture.setFixedSize(*_SIZE)
        self.report.setMinimumHeight(6 * self.fontMetrics().height())
        form, grid = QFormLayout(), QGridLayout(self)
        rows = {"Use it as": self.role, "Unit": self.unit, **self.lengths, "Mirror": self.mirror}
        for name, widget in (rows | self.lists | {"Holes": self.second}).items():
            form.addRow(name.capitalize(), widget)
        hint = "Click a figure to make it the part, or one within the part to cut or fill it."
        grid.addWidget(self.picture, 0, 0)
        grid.addLayout(form, 0, 1, 2, 1)
        grid.addWidget(plain_label(f"{hint} Shift always chooses the part.", "muted", True), 1, 0)
        grid.addWidget(self.report, 2, 0, 1, 2)
        grid.addWidget(self._buttons, 3, 0, 1, 2)

    def _connect(self) -> None:
        self._buttons.accepted.connect(self._import)
        self._buttons.rejected.connect(self.reject)
        self.picture.clicked.connect(self._pick)
        self.role.currentIndexChanged.connect(self._show)
        self.unit.currentIndexChanged.connect(lambda n: self._choose(unit=_UNITS[n] if n else None))
        self.mirror.toggled.connect(lambda on: self._choose(mirror=on, part=None, holes=None))
        self.second.clicked.connect(self._add_second)
        for key, entry in self.lengths.items():
            entry.editingFinished.connect(lambda key=key: self._typed(key))
        for key, listed in self.lists.items():
            listed.itemChanged.connect(lambda _, key=key: self._ticked(key))

    def _fill_lists(self) -> None:
        strokes = self.part.strokes
        used = [strokes.styles[n] for n in set(strokes.all.styles[strokes.is_wanted].tolist())]
        for key, names in (("layers", strokes.layers), ("colours", strokes.colours)):
            with QSignalBlocker(listed := self.lists[key]):
                listed.clear()
                for name in names:
                    is_on = key == "colours" or any(style.layer == name for style in used)
                    (item := QListWidgetItem(name, listed)).setCheckState(_ON if is_on else _OFF)
                    if key == "colours":
                        item.setData(Qt.ItemDataRole.DecorationRole, QColor(name))

    def _typed(self, key: str) -> None:
        if not (entry := self.lengths[key]).isModified():
            return
        entry.setModified(False)
        text, other = entry.text().strip(), {"width": "height", "height": "width"}.get(key)
        changes = {key: f"{text} {self._length_unit}" if unit_in(text) == "" else text or None}
        if other and text:
            self.lengths[other].clear()
            changes[other] = None
        self._choose(**changes)

    def _ticked(self, key: str) -> None:
        items = (self.lists[key].item(n) for n in range(self.lists[key].count()))
        names = [item.text() for item in items if item.checkState() == _ON]
        self._choose(**{key: names, "part": None, "holes": None})

    def _add_second(self) -> None:
        folder = str(Path(self._keys["path"]).parent)
        if file := QFileDialog.getOpenFileName(self, "A drawing with the holes", folder, FILTER)[0]:
            self._choose(holes_path=file, part=None, holes=None)
            self._fill_lists()

    def _pick(self, x: float, y: float, is_shifted: bool) -> None:
        part = self.part
        if not (number := self._preview.figure_at(x, y)):
            return
        figure = part.figures[number - 1]
        is_inner = (
            part.outline
            and figure.is_simple
            and part.outline.polygon.contains_properly(figure.polygon)
        )
        if is_shifted or not is_inner:
            return self._choose(part=number, holes=None)
        holes = {n for n, each in enumerate(part.figures, 1) if each in part.holes}
        self._choose(holes=sorted(holes ^ {number}))

    def _choose(self, **keys: Any) -> None:
        self._keys |= keys
        try:
            self.part = Part(Choices.of(self._keys))
        except SceneError as error:
            self.import_button.setEnabled(False)
            return self.report.setPlainText(str(error))
        self._show()

    def _show(self) -> None:
        part, is_outline = self.part, self.role.currentText() == placing.OUTLINE
        self._preview = Preview(part, _SIZE, None if is_outline else part.walls)
        self.picture.setPixmap(toqpixmap(self._preview.picture()))
        sizes = [*(part.outline.size if part.outline else (0, 0)), part.gap]
        for entry, size in zip(self.lengths.values(), sizes, strict=True):
            entry.setPlaceholderText(
                LENGTH.write(float(size), self._length_unit, 5) if size else ""
            )
        said = [part.fault[:1].upper() + part.fault[1:]]
        if part.outline:
            said = [
                "The part is {} × {}.".format(*(LENGTH.show(float(each)) for each in sizes[:2]))
            ]
            said[0] += f" Holes: {len(part.holes)}." * is_outline
        said += [part.unit_note] * all(part.unit_note not in each for each in part.warnings)
        self.report.setPlainText("\n".join([*said, *part.warnings]))
        self.import_button.setEnabled(
            bool(part.outline if is_outline else part.walls) and not part.doubt
        )

    def _import(self) -> None:
        """It stays open, with the reason, if the scene cannot take the drawing."""
        editor = self._editor
        try:
            changes = placing.changes_for(self.part, self.role.currentText(), editor.scene)
            editor.rules.apply(editor.scene, changes)
        except SceneError as error:
            return self.report.setPlainText(str(error))
        editor.edit("Import a drawing", changes)
        self.accept()
