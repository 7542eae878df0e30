"""The rulers along the top and the left of the flat view."""

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from ....solvers.scene.units import LENGTH
from ..editing.units import grid_step
from .overlay import Overlay

RULER = 20


def paint_rulers(overlay: Overlay, pointer: np.ndarray | None) -> None:
    painter, (width, height), theme = overlay.painter, overlay.camera.size, overlay.theme
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    font = painter.font()
    font.setPointSizeF(0.85 * font.pointSizeF())
    painter.setFont(font)
    painter.fillRect(QRectF(0, 0, width, RULER), QColor(theme.window))
    painter.fillRect(QRectF(0, 0, RULER, height), QColor(theme.window))
    painter.setPen(QColor(theme.muted))
    painter.drawText(QRectF(0, 0, RULER + 4, RULER), Qt.AlignmentFlag.AlignCenter, overlay.unit)
    (left, top), (right, bottom) = overlay.camera.to_scene([(0, 0), (width, height)])
    _paint_ruler(overlay, left, right, (RULER + 6, width), None if pointer is None else pointer[0])
    painter.translate(0, height)
    painter.rotate(-90)
    _paint_ruler(
        overlay, bottom, top, (0, height - RULER), None if pointer is None else height - pointer[1]
    )
    painter.restore()


def _paint_ruler(
    overlay: Overlay, low: float, high: float, shown: tuple[float, float], pointer: float | None
) -> None:
    """Along x, from `low` at pixel 0."""
    painter, scale, size = overlay.painter, overlay.camera.scale, LENGTH.units[overlay.unit]
    major = grid_step(56 / scale, overlay.unit)
    leading = round(major / size / 10 ** np.floor(np.log10(major / size) + 1e-9))
    parts = 4 if leading == 2 or (overlay.unit == "in" and major <= size) else 5
    painter.setPen(QColor(overlay.theme.muted))
    for n in range(int(np.ceil(low / major * parts)), int(high / major * parts) + 1):
        x = round((n * major / parts - low) * scale)
        if shown[0] <= x <= shown[1]:
            painter.drawLine(QLineF(x, RULER - (3 if n % parts else 6), x, RULER - 1))
            text = f"{n // parts * major / size:.8g}".replace("-", "−")
            half = painter.fontMetrics().horizontalAdvance(text) / 2 + 1
            if not n % parts and shown[0] + half <= x <= shown[1] - half:
                painter.drawText(
                    QRectF(x - 40, 0, 80, RULER - 6), Qt.AlignmentFlag.AlignCenter, text
                )
    if pointer is not None and shown[0] <= pointer <= shown[1]:
        painter.setPen(QColor(overlay.theme.accent))
        painter.drawLine(QLineF(pointer, 0, pointer, RULER - 1))
