"""All that is painted over the field, from back to front."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtGui import QColor, QPainter

from ...editing.items import items
from ...editing.units import length_text
from ...render.scale import with_unit
from ...render.style import FILLS
from ..model.editor import Editor
from .overlay import Overlay
from .rulers import RULER, paint_rulers

if TYPE_CHECKING:
    from .canvas import Canvas

# The markers of a layer that has more than this go without their labels.
MOST_LABELS = 6


def paint_scene(canvas: "Canvas", painter: QPainter) -> None:
    pixel, camera = canvas.pointer and canvas.pointer.pixel, canvas.camera
    overlay = Overlay(painter, camera, canvas.theme, canvas.preferences.now.length_unit, pixel)
    frame = canvas.frame if canvas.renderer and canvas.renderer.reading else None
    if not frame:
        painter.fillRect(canvas.rect(), QColor(canvas.theme.canvas))
    elif canvas.marks_peak and canvas.readout.peak is not None:
        overlay.peak(canvas.readout.peak)
    layout = frame and frame.field.layout
    conditions = {edge.condition for edge in layout.edges} if layout else set()
    conditions |= {mark.role for mark in layout.marks if mark.role in FILLS} if layout else set()
    overlay.footer(RULER * (not camera.orbit), conditions, caption(canvas))
    _paint_unsolved(canvas.editor, overlay, has_field=bool(frame))
    for line in canvas.pointed_out:
        if len(line) > 1:
            overlay.glow(line, overlay.theme.accent)
        else:
            overlay.peak(camera.to_pixels(line[0]))
    _paint_markers(canvas, overlay)
    canvas.tool.paint(overlay)
    if not camera.orbit:
        paint_rulers(overlay, pixel)


def _paint_unsolved(editor: Editor, overlay: Overlay, has_field: bool) -> None:
    """Shapes that the field is not of: a scene that cannot run, or an impossible edit."""
    theme, is_stuck = overlay.theme, bool(editor.obstacle)
    if is_stuck or not has_field:
        for item in items(editor.scene, editor.kind.layers, "shape"):
            points = item.of(editor.scene).loop.points
            overlay.outline(points, theme.error if is_stuck else theme.muted, 2, dashed=is_stuck)
    if editor.rejection and editor.rejection.outline is not None:
        overlay.outline(editor.rejection.outline, theme.error, 2, filled=True, dashed=True)


def _paint_markers(canvas: "Canvas", overlay: Overlay) -> None:
    editor = canvas.editor
    rims = {editor.item: overlay.theme.accent, editor.faulty_item: overlay.theme.error}
    field = canvas.frame and canvas.frame.field
    for item, pixel in canvas.marker_pixels():
        held = pixel.clip(*canvas.rim)
        if item.layer.is_drawn and item not in rims and field:
            continue
        is_few = not item.layer.is_list or len(getattr(editor.scene, item.layer.key)) <= MOST_LABELS
        label = getattr(item.of(editor.scene), "name", "") * (is_few or item == editor.item)
        if label and field and field.analytic:  # its reading says more than its name
            shown, at = field.quantity(canvas.look.quantity), np.array([item.of(editor.scene).at])
            label = with_unit(float(field.analytic.at(shown, at)[0]), shown.unit, 4)
        overlay.marker(held, item.layer.icon, label, rims.get(item), bool((held != pixel).any()))


def caption(canvas: "Canvas") -> str:
    """The value under the pointer, or else the peak."""
    reading = canvas.frame and canvas.renderer and canvas.renderer.reading
    cursor, is_flat = canvas.readout.cursor, not canvas.camera.orbit
    is_exact = bool(canvas.frame and canvas.frame.field.analytic)
    if not (canvas.pointer and (cursor or is_flat)):
        reading = None if is_exact else reading  # whose peak is not at a node
        return f"Peak {with_unit(canvas.readout.largest, reading.quantity.unit)}" if reading else ""
    at = canvas.on_grid(
        cursor[0] if cursor and not is_flat else canvas.pointer.at, canvas.fine_step
    )
    place = ", ".join(length_text(each, canvas.preferences.now.length_unit) for each in at)
    return (
        f"{with_unit(cursor[1], reading.quantity.unit, 5 if is_exact else 3)}  at  {place}"
        if reading and cursor
        else place
    )
