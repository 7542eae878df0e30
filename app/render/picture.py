"""A still of a field with its colour bar. It is drawn on the host, so it needs no adapter."""

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

from ...solvers.field import Snapshot
from .camera import Camera
from .lettering import BAR_ROOM, add_caption, add_colour_bar
from .scale import Scale, round_limit
from .style import Look, edge_style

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

    scale, colours = Scale(-limit, limit), Look().colours(signed=True)
    field = colours[np.clip(256 * scale.part(values), 0, 255).astype(int), :3]

    image = Image.new("RGB", (size[0] + round(BAR_ROOM * _LETTERS), size[1]), "white")
    image.paste(Image.fromarray(field), mask=inside)
    image.paste(strokes, mask=strokes)
    add_colour_bar(image, layout.quantity, layout.unit, scale, colours, _LETTERS, _INK)
    caption = f"At {snapshot.time:.4g} s   ·   {1000 * width:.4g} × {1000 * height:.4g} mm"
    add_caption(image, caption, (_MARGIN, _LETTERS), _LETTERS, _INK)
    return image


def _outline(snapshot: Snapshot, camera: Camera, size: tuple[int, int]) -> tuple[Image.Image, ...]:
    """The mask of the region, and its boundary on a clear ground."""

    def traced(points: np.ndarray) -> list[float]:
        return (_FINE * camera.to_pixels(points)).ravel().tolist()

    region, fine = snapshot.layout.region, (_FINE * size[0], _FINE * size[1])
    inside, strokes = Image.new("L", fine), Image.new("RGBA", fine)
    for loop in (region.outline, *region.holes):
        ImageDraw.Draw(inside).polygon(traced(loop.points), fill=255 * (loop is region.outline))
    for edge in snapshot.layout.edges:
        colour, width = edge_style(edge.condition)
        ImageDraw.Draw(strokes).line(traced(edge.points), colour, round(_FINE * width), "curve")
    return inside.reduce(_FINE), strokes.reduce(_FINE)
