"""The rulers along the top and the left of the flat view."""

from functools import lru_cache
from math import floor, log10

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from ....solvers.core.units import LENGTH
from ...editing.units import grid_step
from ...render.camera import Camera
from ..common.theme import Theme
from .overlay import Overlay

RULER_WIDTH = 20


def paint_rulers(overlay: Overlay, pointer: np.ndarray | None) -> None:
    painter, ratio = overlay.painter, overlay.painter.device().devicePixelRatioF()
    top, left = _rulers(overlay.camera, overlay.theme, overlay.unit, ratio)
    painter.drawImage(0, 0, left)
    painter.drawImage(0, 0, top)
    if pointer is not None and min(pointer) > RULER_WIDTH:
        (x, y), colour = pointer.round(), QColor(overlay.theme.accent)
        painter.fillRect(QRectF(x, 0, 1, RULER_WIDTH), colour)
        painter.fillRect(QRectF(0, y, RULER_WIDTH, 1), colour)


@lru_cache(maxsize=2)
def _rulers(camera: Camera, theme: Theme, unit: str, ratio: float) -> tuple[QImage, QImage]:
    """They seldom change, and take longer to paint than all the rest of a frame."""
    (width, height), images = camera.size, []
    (left, top), (right, bottom) = camera.to_scene([(0, 0), (width, height)]).tolist()
    for across, down in ((width, RULER_WIDTH), (RULER_WIDTH, height)):
        image = QImage(round(across * ratio), round(down * ratio), QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(ratio)
        image.fill(QColor(theme.window))
        with QPainter(image) as painter:
            font = painter.font()
            font.setPointSizeF(0.85 * font.pointSizeF())
            painter.setFont(font)
            painter.setPen(QColor(theme.muted))
            if images:
                painter.translate(0, height)
                painter.rotate(-90)
                _paint_ruler(painter, unit, camera.scale, (bottom, top), (0, height - RULER_WIDTH))
            else:
                painter.drawText(
                    QRectF(0, 0, RULER_WIDTH + 4, RULER_WIDTH), Qt.AlignmentFlag.AlignCenter, unit
                )
                _paint_ruler(painter, unit, camera.scale, (left, right), (RULER_WIDTH + 6, width))
        images.append(image)
    return images[0], images[1]


def _paint_ruler(
    painter: QPainter,
    unit: str,
    scale: float,
    span: tuple[float, float],
    shown: tuple[float, float],
) -> None:
    """Along x, with the start of the `span` at pixel 0, between the pixels `shown`."""
    (low, high), size, major = span, LENGTH.units[unit], grid_step(56 / scale, unit)
    leading = round(major / size / 10 ** floor(log10(major / size) + 1e-9))
    parts = 4 if leading == 2 or (unit == "in" and major <= size) else 5
    for n in range(floor(low / major * parts), floor(high / major * parts) + 1):
        x = round((n * major / parts - low) * scale)
        if shown[0] <= x <= shown[1]:
            painter.drawLine(QLineF(x, RULER_WIDTH - (3 if n % parts else 6), x, RULER_WIDTH - 1))
            text = f"{n // parts * major / size:.8g}".replace("-", "−")
            half = painter.fontMetrics().horizontalAdvance(text) / 2 + 1
            if not n % parts and shown[0] + half <= x <= shown[1] - half:
                box = QRectF(x - 40, 0, 80, RULER_WIDTH - 6)
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
