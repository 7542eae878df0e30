"""A page of figures, each of which can point at its place on the canvas."""

from collections.abc import Callable, Mapping

import numpy as np
from PySide6.QtCore import QEvent, QModelIndex, Qt
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from ..viewport.scene_view import SceneView
from .panel import Panel

# By row: what gives its lines or points.
Places = Mapping[int, Callable[[], list[np.ndarray]]]


class TablePanel(Panel, QTreeWidget):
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
        self._places: Places = {}
        self._canvas: SceneView | None = None
        self.entered.connect(self._on_entered)

    def show_field(self, canvas: SceneView) -> None:
        self._canvas = canvas

    def reset_state(self) -> None:
        self.show_rows([], {})

    def show_rows(self, rows: list[tuple[str, str, str]], places: Places) -> None:
        self.rows, self._places, scrolled = rows, places, self.verticalScrollBar().value()
        self.clear()
        self.addTopLevelItems([QTreeWidgetItem(list(row)) for row in rows])
        self.verticalScrollBar().setValue(scrolled)

    def _on_entered(self, index: QModelIndex) -> None:
        if self._canvas:
            self._canvas.point_out(self._places.get(index.row(), list)())

    def leaveEvent(self, event: QEvent) -> None:
        self._on_entered(QModelIndex())
