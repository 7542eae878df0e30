"""A still of a field with its colour bar. It is drawn on the host, so it needs no adapter."""

import numpy as np
import shapely
from PIL import Image, ImageColor, ImageDraw
from scipy import ndimage

from ...solvers.core.units import LENGTH
from ...solvers.results.field import Snapshot
from .camera import Camera
from .lettering import BAR_ROOM, add_caption, add_colour_bar
from .scale import Scale, round_limit
from .strokes import strokes_of
from .style import FILLS, Look, edge_style

_WIDTH, _MARGIN, _LETTERS = 900, 56, 16
# Outlines are drawn this much larger and then reduced, to smooth them.
_FINE = 3
_INK = "#23272e"


def picture(snapshot: Snapshot) -> Image.Image:
    layout = snapshot.layout
    width, height = layout.region.size
    size = (_WIDTH, int(np.clip((_WIDTH - 2 * _MARGIN) * height / width + 2 * _MARGIN, 360, 760)))
    camera = Camera.fitting(layout.region, size, _MARGIN)
    inside, strokes = _outline(snapshot, camera, size)

    pixels = np.stack(np.meshgrid(np.arange(size[0]), np.arange(size[1])), axis=2) + 0.5
    nodes = (camera.to_scene(pixels) - layout.origin) / layout.spacing
    values = ndimage.map_coordinates(snapshot.values, [nodes[..., 1], nodes[..., 0]])
    limit = round_limit(abs(values[np.asarray(inside) > 0]).max(initial=0))

    steady = snapshot.steady_quantity
    scale = Scale(*(steady and steady.limits) or (-limit, limit))
    colours = Look().colours(signed=not steady or steady.signed)
    field = colours[np.clip(256 * scale.part(values), 0, 255).astype(int), :3]

    image = Image.new("RGB", (size[0] + round(BAR_ROOM * _LETTERS), size[1]), "white")
    image.paste(Image.fromarray(field), mask=inside)
    image.paste(strokes, mask=strokes)
    add_colour_bar(image, layout.quantity, layout.unit, scale, colours, _LETTERS, _INK)
    unit = LENGTH.unit_for(max(width, height))
    sides = f"{width / LENGTH.units[unit]:.4g} × {LENGTH.write(height, unit, 4)}"
    caption = sides if steady else f"At {snapshot.time:.4g} s   ·   {sides}"
    add_caption(image, caption, (_MARGIN, _LETTERS), _LETTERS, _INK)
    return image


def _outline(snapshot: Snapshot, camera: Camera, size: tuple[int, int]) -> tuple[Image.Image, ...]:
    """The mask of the region, and its boundary and marks on a clear ground."""

    def traced(points: np.ndarray) -> list[float]:
        return (_FINE * camera.to_pixels(points)).ravel().tolist()

    region, fine = snapshot.layout.region, (_FINE * size[0], _FINE * size[1])
    inside, strokes = Image.new("L", fine), Image.new("RGBA", fine)
    for loop in (region.outline, *region.holes):
        ImageDraw.Draw(inside).polygon(traced(loop.points), fill=255 * (loop is region.outline))
    pen = ImageDraw.Draw(strokes)
    for mark in (mark for mark in snapshot.layout.marks if mark.role in FILLS):
        colour = *ImageColor.getrgb(edge_style(mark.role)[0]), round(255 * FILLS[mark.role])
        for triangle in shapely.constrained_delaunay_triangles(mark.geometry).geoms:
            pen.polygon(traced(shapely.get_coordinates(triangle)), colour)
    for lines, colour, width in strokes_of(snapshot.layout, Look().hidden):
        for points in map(traced, map(shapely.get_coordinates, lines)):
            if len(points) == 2:
                pen.circle(points, _FINE * width / 2, colour)
            else:
                pen.line(points, colour, round(_FINE * width), "curve")
    return inside.reduce(_FINE), strokes.reduce(_FINE)
