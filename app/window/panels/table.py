"""The base class of the panels that list readings in a table."""

from collections.abc import Callable, Mapping

import numpy as np
from PySide6.QtCore import QEvent, QModelIndex, Qt
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from ..viewport.scene_view import SceneView
from .panel import Panel

# For the index of a row, a function that returns the lines or points that it is about, in metres.
RowHighlights = Mapping[int, Callable[[], list[np.ndarray]]]


class TablePanel(Panel, QTreeWidget):
    """A panel of three columns of text. Pointing at a row highlights its place on the canvas."""

    def __init__(self) -> None:
        super().__init__()
        self.setColumnCount(3)
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setHeaderHidden(True)
        self.setFrameShape(QTreeWidget.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setMouseTracking(True)
        self.setMinimumWidth(240)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.rows: list[tuple[str, str, str]] = []
        self._highlights: RowHighlights = {}
        self._canvas: SceneView | None = None
        self.entered.connect(self._highlight_row)

    def show_field(self, canvas: SceneView) -> None:
        """Keep the canvas, to highlight places on it."""
        self._canvas = canvas

    def show_rows(self, rows: list[tuple[str, str, str]], highlights: RowHighlights) -> None:
        """Show rows in place of the earlier ones, keeping the scroll position."""
        self.rows = rows
        self._highlights = highlights
        scroll_position = self.verticalScrollBar().value()
        self.clear()
        self.addTopLevelItems([QTreeWidgetItem(list(row)) for row in rows])
        self.verticalScrollBar().setValue(scroll_position)

    def leaveEvent(self, event: QEvent) -> None:
        self._highlight_row(QModelIndex())

    def _highlight_row(self, index: QModelIndex) -> None:
        if self._canvas:
            make_lines = self._highlights.get(index.row())
            self._canvas.point_out(make_lines() if make_lines else [])
