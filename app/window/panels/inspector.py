"""Every value of the selected item, to read and to change."""

from collections.abc import Callable
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QLabel, QScrollArea, QVBoxLayout, QWidget

from ....solvers import SceneError
from ...editing.items import Changes, Item, is_within
from ...editing.rows import Cell, PagerCell, Row, TextCell, table_rows
from ...render.style import sentence_case
from ..common.preferences import Preferences
from ..common.widgets import plain_label
from ..model.editor import Editor
from .controls import CellLineEdit, Control, controls_for

# A long formula gets a line of its own.
_SIDE_BY_SIDE, _STACKED = QHBoxLayout.Direction.LeftToRight, QHBoxLayout.Direction.TopToBottom


class Inspector(QScrollArea):
    def __init__(self, editor: Editor, preferences: Preferences) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self._editor, self._preferences = editor, preferences
        self._pages: dict[str, int] = {}
        self._outline: object = None
        self.rows: list[Row] = []
        #: By the path of their cell.
        self.controls: dict[str, list[Control]] = {}
        # The cell that was last submitted, and whether that is still going on.
        self._typed, self._is_submitting = "", False
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        editor.selection_changed.connect(self._on_selected)
        for signal in (editor.changed, editor.error_changed, preferences.changed):
            signal.connect(self._refresh)

    @property
    def length_unit(self) -> str:
        return self._preferences.values.length_unit

    def submit(self, cell: Cell, changes: Callable[[], Changes], is_final: bool = True) -> bool:
        editor, self._typed, self._is_submitting = self._editor, cell.path, True
        try:
            is_done = editor.preview(changes())
        except ValueError as error:
            editor.reject_edit(SceneError(str(error), cell.path))
            is_done = False
        self._is_submitting = False
        if is_final:
            label = next(
                (row.label for row in self.rows if is_within(cell.path, row.path)), "value"
            )
            editor.commit(f"Change {label.strip().lower()}")
        self._refresh(keeps_mark=True)
        return is_done

    def finish_typing(self) -> None:
        if isinstance(typing := self.window().focusWidget(), CellLineEdit):
            typing.finish()

    def turn_to(self, cell: PagerCell, page: int) -> None:
        self._pages[cell.path] = page
        if cell.path.endswith(".points"):
            self._editor.select(self._editor.selection, page)
        self._refresh()

    def _on_selected(self) -> None:
        item, vertex = self._editor.selection, self._editor.selected_vertex
        if item and vertex is not None:  # a segment's own vertex is the one that it ends at
            before = (vertex - 1) % max(1, len(item.table_in(self._editor.scene).sides()))
            self._pages |= item.to_scene_changes(
                {"points": vertex, "segments": before, "edges.side": vertex}
            )
        self._refresh()

    def _refresh(self, keeps_mark: bool = False) -> None:
        editor, item = self._editor, self._editor.selection
        if self._is_submitting:  # a control must not be rebuilt while it is still speaking
            return
        if not (keeps_mark and editor.error):
            self._typed = ""
        self.rows = []
        if item and item.exists_in(editor.scene):
            others = () if item.layer.key else tuple(layer.key for layer in editor.rules.layers)
            self.rows = list(
                table_rows(
                    item.table_in(editor.scene),
                    item.path,
                    self._pages,
                    editor.rules.row_makers,
                    others,
                )
            )
        outline = item, [(row.label, [(type(c), c.path) for c in row.cells]) for row in self.rows]
        if outline != self._outline:
            self._outline = outline
            self._build(item)
        self._title.setText(item.title(editor.scene) if item and self.rows else "")
        wrong = self._wrong_row()
        for row, reason, line in zip(self.rows, self._reasons, self._lines, strict=True):
            reason.setVisible(row is wrong)
            long = [
                c.value for c in row.cells if isinstance(c, TextCell) and len(c.value or "") > 14
            ]
            line.setDirection(
                _STACKED if long and type(row.cells[-1]) is TextCell else _SIDE_BY_SIDE
            )
            if row is wrong and editor.error:
                reason.setText(sentence_case(editor.error.reason))
            for cell in row.cells:
                for control in self.controls[cell.path]:
                    control.show_cell(cell, row is wrong and self._typed in ("", cell.path))
                    control.setToolTip(f"<p>{escape(long[0])}</p>" if long else row.help)

    def _wrong_row(self) -> Row | None:
        """The row where a refused value was typed, or else the one that the refusal names."""
        if not (refusal := self._editor.error):
            return None
        typed = [row for row in self.rows if any(cell.path == self._typed for cell in row.cells)]
        return next(
            iter(typed + [row for row in self.rows[::-1] if is_within(refusal.path, row.path)]),
            None,
        )

    def _build(self, item: Item | None) -> None:
        page, grid = QWidget(), QGridLayout()
        page.setProperty("role", "page")
        self._title, self.controls = plain_label(role="title"), {}
        self._title.setMinimumWidth(1)
        self._reasons, self._lines = list[QLabel](), list[QHBoxLayout]()
        column = QVBoxLayout(page)
        column.setContentsMargins(12, 10, 10, 10)
        column.addWidget(self._title)
        column.addWidget(plain_label(self._about(item), "muted", wraps=True))
        column.addLayout(grid)
        column.addStretch(1)
        grid.setContentsMargins(0, 4, 0, 0)
        grid.setVerticalSpacing(5)
        grid.setColumnStretch(1, 1)
        for n, row in enumerate(self.rows):
            label, line = plain_label(row.label), QHBoxLayout()
            label.setToolTip(row.help)
            line.setSpacing(6)
            self._lines.append(line)
            for cell in row.cells:
                self.controls[cell.path] = controls_for(cell, self)
                for control in self.controls[cell.path]:
                    control.setAccessibleName(row.label.strip())
                    line.addWidget(control, 1)
            self._reasons.append(plain_label(role="error", wraps=True))
            grid.addWidget(label, 2 * n, 0)
            grid.addLayout(line, 2 * n, 1)
            grid.addWidget(self._reasons[-1], 2 * n + 1, 0, 1, 2)
        if old := self.takeWidget():
            old.setParent(self)
            old.deleteLater()
        self.setWidget(page)

    def _about(self, item: Item | None) -> str:
        if not (item and self.rows):
            return "Select something in the list or on the canvas."
        if item.layer.item_type == "shape":
            return "Double-click an edge to add a vertex; right-click it for more."
        table = item.table_in(self._editor.scene)
        return " ".join((type(table).__doc__ or "").split())
