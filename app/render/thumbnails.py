"""Small pictures of many shapes at once, with their nodal lines. They are drawn on the host."""

from math import ceil

import numpy as np
from PIL import Image, ImageDraw

from ...solvers.results.field import FieldLayout
from .camera import Camera
from .lettering import add_caption
from .style import Look

_FINE = 3
_LINE, _RIM = np.array([(20, 20, 20), (139, 147, 161)], "f4")
_SHEET_WIDTH, _LETTERS = 1500, 17


def thumbnails(layout: FieldLayout, planes: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """RGBA bytes, shape (planes, height, width, 4). Each has its own range of colours."""
    camera, (ny, nx) = Camera.fitting(layout.region, size, 2), layout.shape
    inside, rim = _outline(layout, camera, size)
    pixels = np.stack(np.meshgrid(np.arange(size[0]), np.arange(size[1])), axis=2) + 0.5
    places = ((camera.to_scene(pixels) - layout.origin) / layout.spacing).clip(
        0, (nx - 1.001, ny - 1.001)
    )
    (x, y), (i, j) = (np.moveaxis(part, 2, 0).astype("f4") for part in np.modf(places))
    first, ramp = (j * nx + i).astype(int), Look().colours(signed=True)[:, :3].astype("f4")
    pictures = np.empty((len(planes), *inside.shape, 4), np.uint8)
    pictures[..., 3] = 255 * np.maximum(inside, rim)
    for plane, picture in zip(planes, pictures, strict=True):
        low, high = (plane[n] + x * (plane[n + 1] - plane[n]) for n in (first, first + nx))
        w = low + y * (high - low)
        w /= max(abs(w[inside > 0]).max(initial=0), 1e-30)
        slope = np.hypot(*np.gradient(w))
        line = (size[0] / 400 + 0.85 - abs(w) / slope.clip(1e-9)).clip(0, 1) * (slope > 2e-4)
        colours = ramp[(128 + 110 * w.clip(-1, 1)).astype(int)]
        colours += (_LINE - colours) * line[..., None]
        picture[..., :3] = colours + (_RIM - colours) * rim[..., None]
    return pictures


def _outline(layout: FieldLayout, camera: Camera, size: tuple[int, int]) -> list[np.ndarray]:
    """How much of each pixel is in the region, and how much is on its boundary."""
    region, images = (
        layout.region,
        [Image.new("L", (_FINE * size[0], _FINE * size[1])) for _ in "ab"],
    )
    for loop in (region.outline, *region.holes):
        points = (_FINE * camera.to_pixels(loop.points)).ravel().tolist()
        ImageDraw.Draw(images[0]).polygon(points, fill=255 * (loop is region.outline))
        ImageDraw.Draw(images[1]).line(points, 255, _FINE)
    return [np.asarray(image.reduce(_FINE), "f4") / 255 for image in images]


def sheet(layout: FieldLayout, planes: np.ndarray, captions: list[str], title: str) -> Image.Image:
    """A page of them, each over two lines of caption."""
    aspect = float(np.clip(layout.region.size[1] / layout.region.size[0], 0.25, 1.4))
    columns = 5 if aspect > 0.5 else 4
    pitch = (_SHEET_WIDTH - 40) // columns
    size, rows = (pitch - 24, round((pitch - 24) * aspect)), ceil(len(planes) / columns)
    height = size[1] + 4 * _LETTERS
    page = Image.new("RGB", (_SHEET_WIDTH, 70 + rows * height), "white")
    add_caption(page, title, (32, 22), _LETTERS + 4, "#23272e")
    for n, (pixels, caption) in enumerate(
        zip(thumbnails(layout, planes, size), captions, strict=True)
    ):
        x, y = 32 + n % columns * pitch, 70 + n // columns * height
        page.paste(picture := Image.fromarray(pixels), (x, y), picture)
        for k, line in enumerate(caption.splitlines()):
            at = x, y + size[1] + 4 + k * (_LETTERS + 5)
            add_caption(page, line, at, _LETTERS, "#23272e", pitch - 8)
    return page
