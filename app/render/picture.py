"""A still of a field with its colour bar. It is drawn on the host, so it needs no adapter."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

from ...solvers.field import Snapshot
from .style import EDGES, Camera, bar_ticks, round_limit, signed_colours

_WIDTH, _MARGIN, _BAR_ROOM = 900, 56, 120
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

    image = Image.new("RGB", (size[0] + _BAR_ROOM, size[1]), "white")
    image.paste(_coloured(values / limit), mask=inside)
    image.paste(strokes, mask=strokes)
    _annotate(image, snapshot, limit)
    return image


def _coloured(signed: np.ndarray) -> Image.Image:
    colours = signed_colours()[np.clip(128 + 128 * signed, 0, 255).astype(int), :3]
    return Image.fromarray(np.rint(255 * colours).astype(np.uint8))


def _outline(snapshot: Snapshot, camera: Camera, size: tuple[int, int]) -> tuple[Image.Image, ...]:
    """The mask of the region, and its boundary on a clear ground."""

    def traced(points: np.ndarray) -> list[float]:
        return (_FINE * camera.to_pixels(points)).ravel().tolist()

    region, fine = snapshot.layout.region, (_FINE * size[0], _FINE * size[1])
    inside, strokes = Image.new("L", fine), Image.new("RGBA", fine)
    for loop in (region.outline, *region.holes):
        ImageDraw.Draw(inside).polygon(traced(loop.points), fill=255 * (loop is region.outline))
    for edge in snapshot.layout.edges:
        colour, width = EDGES[edge.condition]
        ImageDraw.Draw(strokes).line(traced(edge.points), colour, round(_FINE * width), "curve")
    return inside.reduce(_FINE), strokes.reduce(_FINE)


def _annotate(image: Image.Image, snapshot: Snapshot, limit: float) -> None:
    layout, draw, font = snapshot.layout, ImageDraw.Draw(image), ImageFont.load_default(16)
    left, top, height = image.width - _BAR_ROOM, _MARGIN, image.height - 2 * _MARGIN
    image.paste(_coloured(np.linspace(1, -1, height)[:, None] * np.ones(20)), (left, top))
    ticks, unit = bar_ticks(limit, layout.unit)
    # Pillow's built-in font has only ASCII.
    for part, text in ticks:
        at = (left + 28, top + height * (1 - part))
        draw.text(at, text.replace("−", "-"), _INK, font, anchor="lm")
    across, up = 1000 * layout.region.size
    caption = (
        f"{layout.quantity.capitalize()} in {unit.replace('µ', 'u')} "
        f"at {snapshot.time:.4g} s   |   {across:.4g} x {up:.4g} mm"
    )
    draw.text((_MARGIN, _MARGIN / 2), caption, _INK, font, anchor="lm")
