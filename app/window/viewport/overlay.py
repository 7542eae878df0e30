"""Painting over the field: outlines, handles, markers and labels."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from pyqtgraph.functions import arrayToQPath
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPixmap

from ...editing.units import format_length
from ...render.camera import Camera
from ...render.style import edge_style
from ..common.theme import Theme, icon

# How near, in pixels, the pointer must come to take hold of something.
HIT_RADIUS = 8
_ALIGN = Qt.AlignmentFlag


@lru_cache(maxsize=64)
def _pixmap(name: str, theme: Theme, colour: str, size: int, ratio: float) -> QPixmap:
    """An icon takes most of a millisecond to draw from its font."""
    return icon(name, theme, colour).pixmap(QSize(size, size), ratio)


class Overlay:
    """Points are in the scene unless they are called pixels."""

    def __init__(
        self, painter: QPainter, camera: Camera, theme: Theme, unit: str, pointer: np.ndarray | None
    ) -> None:
        self.painter, self.camera, self.theme, self.unit = painter, camera, theme, unit
        self._pointer = pointer
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def _icon(self, name: str, colour: str, size: int) -> QPixmap:
        return _pixmap(name, self.theme, colour, size, self.painter.device().devicePixelRatioF())

    def _path(self, points: np.ndarray) -> Any:
        pixels = self.camera.to_pixels(points)
        # Qt is slow over the many tiny segments of a finely sampled curve.
        travelled = np.cumsum(np.hypot(*np.diff(pixels, axis=0, prepend=pixels[:1]).T))
        apart = np.diff(travelled // 3, prepend=-1) > 0
        return arrayToQPath(*pixels[apart | np.append(apart[1:], True)].T.copy())

    def draw_outline(
        self,
        points: np.ndarray,
        colour: str,
        width: float = 1.6,
        filled: bool = False,
        dashed: bool = False,
    ) -> None:
        path = self._path(points)
        if filled:
            self.painter.fillPath(path, self.theme.with_opacity(colour, 0.18))
        if width:
            style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
            self.painter.strokePath(path, QPen(QColor(colour), width, style))

    def draw_highlight(self, points: np.ndarray, colour: str) -> None:
        pen = QPen(
            self.theme.with_opacity(colour, 0.5),
            10,
            c=Qt.PenCapStyle.RoundCap,
            j=Qt.PenJoinStyle.RoundJoin,
        )
        self.painter.strokePath(self._path(points), pen)

    def draw_handle(
        self,
        point: np.ndarray,
        role: str,
        ties: tuple[np.ndarray, ...] = (),
        is_chosen: bool = False,
    ) -> None:
        painter, at = self.painter, QPointF(*self.camera.to_pixels(point))
        painter.setPen(QPen(QColor(self.theme.accent), 1.3))
        for tie in ties:
            painter.drawLine(at, QPointF(*self.camera.to_pixels(tie)))
        painter.setBrush(QColor(self.theme.accent if is_chosen or role == "control" else "white"))
        if role == "resize":
            painter.drawRect(QRectF(at.x() - 3.5, at.y() - 3.5, 7, 7))
        elif role == "rotate":
            painter.drawEllipse(at, 7, 7)
            picture = self._icon("rotate-left", "#23272e", 12)
            painter.drawPixmap(QPointF(*np.rint([at.x() - 6, at.y() - 6])), picture)
        else:
            painter.drawEllipse(at, *[3 if role == "control" else 4.5] * 2)

    def draw_marker(
        self, pixel: np.ndarray, name: str, label: str, rim: str | None, is_far: bool
    ) -> None:
        """A pill whose icon sits on the point, readable on any colour of the field."""
        painter, (x, y) = self.painter, np.rint(pixel).astype(int).tolist()
        label = painter.fontMetrics().elidedText(label, Qt.TextElideMode.ElideRight, 120)
        extra = painter.fontMetrics().horizontalAdvance(label) + 10 if label else 0
        pill = QRectF(x - 11, y - 11, 22 + extra, 22)
        if flipped := pill.right() >= self.camera.size[0]:
            pill.translate(-extra, 0)
        style = Qt.PenStyle.DashLine if is_far else Qt.PenStyle.SolidLine
        painter.setPen(
            QPen(
                QColor(rim or (self.theme.muted if is_far else self.theme.line)),
                2 if rim else 1,
                style,
            )
        )
        painter.setBrush(self.theme.with_opacity(self.theme.window, 0.9))
        painter.drawRoundedRect(pill, 11, 11)
        painter.drawPixmap(x - 8, y - 8, self._icon(name, "", 16))
        painter.setPen(QColor(self.theme.text))
        painter.drawText(pill.adjusted(9 if flipped else 23, 0, 0, 0), _ALIGN.AlignVCenter, label)

    def draw_ring(self, pixel: np.ndarray) -> None:
        self.painter.setBrush(Qt.BrushStyle.NoBrush)
        for colour, width in (("#20242a", 3.6), ("white", 1.6)):
            self.painter.setPen(QPen(QColor(colour), width))
            self.painter.drawEllipse(QPointF(*pixel), 5, 5)

    def draw_pointer_label(self, text: str) -> None:
        if self._pointer is None:
            return
        painter, (x, y), (right, bottom) = self.painter, self._pointer, self.camera.size
        width = painter.fontMetrics().horizontalAdvance(text) + 14
        box = QRectF(
            min(x + 14, right - width - 2), y + 18 if y < bottom - 66 else y - 32, width, 22
        )
        painter.setPen(QColor(self.theme.line))
        painter.setBrush(self.theme.with_opacity(self.theme.window, 0.94))
        painter.drawRoundedRect(box, 4, 4)
        painter.setPen(QColor(self.theme.text))
        painter.drawText(box, _ALIGN.AlignCenter, text)

    def draw_size_label(self, shape: Mapping[str, Any]) -> None:
        if "radius" in shape:
            return self.draw_pointer_label(f"radius {format_length(shape['radius'], self.unit)}")
        sides = (format_length(shape[key], self.unit) for key in ("width", "height"))
        self.draw_pointer_label(" × ".join(sides))

    def draw_footer(self, left: float, conditions: set[str], text: str) -> None:
        """The key to the edges, and a line of text at the right."""
        painter, (width, height), metrics = (
            self.painter,
            self.camera.size,
            self.painter.fontMetrics(),
        )
        painter.fillRect(
            QRectF(left, height - 24, width, 24), self.theme.with_opacity(self.theme.canvas, 0.85)
        )
        x, y = left + 12, height - 12
        for condition in sorted(conditions, key=lambda name: (edge_style(name)[1], name)):
            colour, thickness = edge_style(condition)
            painter.setPen(QPen(QColor(colour), thickness, c=Qt.PenCapStyle.RoundCap))
            painter.drawLine(QPointF(x, y), QPointF(x + 14, y))
            painter.setPen(QColor(self.theme.muted))
            painter.drawText(QRectF(x + 21, y - 10, 200, 20), _ALIGN.AlignVCenter, condition)
            x += 36 + metrics.horizontalAdvance(condition)
        painter.setPen(QColor(self.theme.text))
        box = QRectF(x, y - 10, width - x - 8, 20)
        text = metrics.elidedText(text, Qt.TextElideMode.ElideLeft, int(box.width()))
        painter.drawText(box, _ALIGN.AlignVCenter | _ALIGN.AlignRight, text)
