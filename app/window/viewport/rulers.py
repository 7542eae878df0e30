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

# The thickness of a ruler, in pixels.
RULER_WIDTH = 20
# The least distance between labelled ticks, in pixels, which leaves room for their numbers.
_MIN_LABEL_SPACING = 56
# The length of a labelled tick, in pixels.
_MAJOR_TICK_LENGTH = 6
# The length of the ticks between them, in pixels.
_MINOR_TICK_LENGTH = 3
# The size of the numbers, as a fraction of the usual font's.
_FONT_SCALE = 0.85


def paint_rulers(overlay: Overlay, pointer_pixel: np.ndarray | None) -> None:
    """Paint both rulers, and mark the pointer's position on each."""
    painter = overlay.painter
    pixel_ratio = painter.device().devicePixelRatioF()
    top, left = _render_rulers(overlay.camera, overlay.theme, overlay.unit, pixel_ratio)
    painter.drawImage(0, 0, left)
    painter.drawImage(0, 0, top)
    if pointer_pixel is not None and min(pointer_pixel) > RULER_WIDTH:
        x, y = pointer_pixel.round()
        colour = QColor(overlay.theme.accent)
        painter.fillRect(QRectF(x, 0, 1, RULER_WIDTH), colour)
        painter.fillRect(QRectF(0, y, RULER_WIDTH, 1), colour)


@lru_cache(maxsize=2)
def _render_rulers(
    camera: Camera, theme: Theme, unit: str, pixel_ratio: float
) -> tuple[QImage, QImage]:
    """Return the top ruler and the left one.

    They are cached, as they seldom change and take longer to paint than the rest of the overlay.
    """
    width, height = camera.size
    (x_min, y_max), (x_max, y_min) = camera.to_scene([(0, 0), (width, height)]).tolist()

    top = _blank_image(width, RULER_WIDTH, theme, pixel_ratio)
    with QPainter(top) as painter:
        _set_text_style(painter, theme)
        corner = QRectF(0, 0, RULER_WIDTH + 4, RULER_WIDTH)
        painter.drawText(corner, Qt.AlignmentFlag.AlignCenter, unit)
        _paint_ticks(painter, unit, camera.scale, (x_min, x_max), (RULER_WIDTH + 6, width))

    left = _blank_image(RULER_WIDTH, height, theme, pixel_ratio)
    with QPainter(left) as painter:
        _set_text_style(painter, theme)
        painter.translate(0, height)
        painter.rotate(-90)
        _paint_ticks(painter, unit, camera.scale, (y_min, y_max), (0, height - RULER_WIDTH))
    return top, left


def _blank_image(width: float, height: float, theme: Theme, pixel_ratio: float) -> QImage:
    image = QImage(
        round(width * pixel_ratio), round(height * pixel_ratio), QImage.Format.Format_RGB32
    )
    image.setDevicePixelRatio(pixel_ratio)
    image.fill(QColor(theme.window))
    return image


def _set_text_style(painter: QPainter, theme: Theme) -> None:
    font = painter.font()
    font.setPointSizeF(_FONT_SCALE * font.pointSizeF())
    painter.setFont(font)
    painter.setPen(QColor(theme.muted))


def _count_subdivisions(major_step: float, unit: str) -> int:
    """Return the minor steps in a major one: 4 for a step of 2 or of up to an inch, else 5."""
    step_in_units = major_step / LENGTH.units[unit]
    leading_digit = round(step_in_units / 10 ** floor(log10(step_in_units) + 1e-9))
    return 4 if leading_digit == 2 or (unit == "in" and step_in_units <= 1) else 5


def _paint_ticks(
    painter: QPainter,
    unit: str,
    scale: float,
    scene_range: tuple[float, float],
    pixel_range: tuple[float, float],
) -> None:
    """Paint a ruler's ticks and numbers along the painter's x axis, within `pixel_range`.

    `scene_range` is in metres and starts at pixel 0. `scale` is in pixels per metre.
    """
    low, high = scene_range
    first_pixel, last_pixel = pixel_range
    major_step = grid_step(_MIN_LABEL_SPACING / scale, unit)
    subdivisions = _count_subdivisions(major_step, unit)
    first_tick = floor(low / major_step * subdivisions)
    last_tick = floor(high / major_step * subdivisions)
    for tick in range(first_tick, last_tick + 1):
        x = round((tick * major_step / subdivisions - low) * scale)
        if not first_pixel <= x <= last_pixel:
            continue
        is_major = tick % subdivisions == 0
        length = _MAJOR_TICK_LENGTH if is_major else _MINOR_TICK_LENGTH
        painter.drawLine(QLineF(x, RULER_WIDTH - length, x, RULER_WIDTH - 1))
        if not is_major:
            continue
        value = tick // subdivisions * major_step / LENGTH.units[unit]
        text = f"{value:.8g}".replace("-", "−")
        half_width = painter.fontMetrics().horizontalAdvance(text) / 2 + 1
        if first_pixel + half_width <= x <= last_pixel - half_width:
            box = QRectF(x - 40, 0, 80, RULER_WIDTH - _MAJOR_TICK_LENGTH)
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
