"""Draws small pictures of mode shapes with their nodal lines, and sheets of them, with no GPU.

It uses NumPy and Pillow, not matplotlib. A sheet of 20 modes takes about 0.07 s of CPU time,
against 0.8 s with a matplotlib axes for each mode, and 0.4 s more to import matplotlib.
"""

from math import ceil

import numpy as np
from PIL import Image, ImageDraw

from ...solvers.core.progress import NO_PROGRESS, Progress
from ...solvers.geometry.region import Region
from ...solvers.results.field import FieldLayout
from .camera import Camera
from .labels import draw_caption
from .rasterise import (
    SUPERSAMPLING,
    lattice_coordinates,
    new_supersampled_image,
    region_mask,
    to_supersampled_pixels,
)
from .style import PAGE_TEXT_COLOUR, DisplayOptions

_NODAL_LINE_RGB = np.array([20, 20, 20], "f4")
_BOUNDARY_RGB = np.array([139, 147, 161], "f4")
# A shape's peak is this many rows from the middle of the colour table. The last rows are so dark
# that they would look like nodal lines.
_COLOUR_SWING = 110
# No nodal line is drawn where a shape changes by less than this fraction of its peak in a pixel.
_MIN_SLOPE = 2e-4
# The width of a sheet, in pixels.
_SHEET_WIDTH = 1500
# The margin at the left and right of a sheet, in pixels.
_SHEET_MARGIN = 32
# The height of the strip that holds a sheet's title, in pixels.
_TITLE_HEIGHT = 70
# The gap between the columns of a sheet, in pixels.
_COLUMN_GAP = 24
# The size of the captions, in pixels.
_FONT_SIZE = 17


def render_thumbnails(
    layout: FieldLayout, planes: np.ndarray, size: tuple[int, int], progress: Progress = NO_PROGRESS
) -> np.ndarray:
    """Return a picture of each mode shape as RGBA bytes, shape (modes, height, width, 4).

    `planes` has shape (modes, nodes). Each picture's colours are scaled to its own peak.
    """
    camera = Camera.fit(layout.region, size, margin=2)
    inside = np.asarray(region_mask(layout.region, camera), "f4") / 255
    boundary = np.asarray(_boundary_mask(layout.region, camera), "f4") / 255
    colour_table = DisplayOptions().colours(signed=True)[:, :3].astype("f4")

    # Bilinear interpolation: each pixel is at (x, y) in the cell whose first node is `corner`.
    ny, nx = layout.shape
    coordinates = lattice_coordinates(layout, camera).clip(0, (nx - 1.001, ny - 1.001))
    fractions, cells = np.modf(coordinates)
    x, y = np.moveaxis(fractions, 2, 0).astype("f4")
    corner = (cells[..., 1] * nx + cells[..., 0]).astype(int)

    pictures = np.empty((len(planes), *inside.shape, 4), np.uint8)
    pictures[..., 3] = 255 * np.maximum(inside, boundary)
    for plane, picture in zip(progress.track(planes), pictures, strict=True):
        below, above = (plane[n] + x * (plane[n + 1] - plane[n]) for n in (corner, corner + nx))
        w = below + y * (above - below)
        w /= max(abs(w[inside > 0]).max(initial=0), 1e-30)
        rgb = colour_table[(128 + _COLOUR_SWING * w.clip(-1, 1)).astype(int)]
        rgb += (_NODAL_LINE_RGB - rgb) * _nodal_line_coverage(w)[..., None]
        picture[..., :3] = rgb + (_BOUNDARY_RGB - rgb) * boundary[..., None]
    return pictures


def _nodal_line_coverage(w: np.ndarray) -> np.ndarray:
    """Return how much of each pixel a line along w = 0 covers. It is wider in a wider picture."""
    slope = np.hypot(*np.gradient(w))
    distance = abs(w) / slope.clip(1e-9)  # in pixels
    coverage = (w.shape[1] / 400 + 0.85 - distance).clip(0, 1)
    return np.where(slope > _MIN_SLOPE, coverage, 0)


def _boundary_mask(region: Region, camera: Camera) -> Image.Image:
    """Return a grey image of a region's boundary, as a line one pixel wide."""
    image = new_supersampled_image("L", camera)
    draw = ImageDraw.Draw(image)
    for loop in (region.outline, *region.holes):
        draw.line(to_supersampled_pixels(loop.points, camera), 255, SUPERSAMPLING)
    return image.reduce(SUPERSAMPLING)


def render_mode_sheet(
    layout: FieldLayout, planes: np.ndarray, captions: list[str], title: str
) -> Image.Image:
    """Return a titled page of mode shapes, each over a caption of up to two lines."""
    aspect = float(np.clip(layout.region.size[1] / layout.region.size[0], 0.25, 1.4))
    columns = 5 if aspect > 0.5 else 4
    rows = ceil(len(planes) / columns)
    column_pitch = (_SHEET_WIDTH - 2 * _SHEET_MARGIN + _COLUMN_GAP) // columns
    width = column_pitch - _COLUMN_GAP
    height = round(width * aspect)
    row_pitch = height + 4 * _FONT_SIZE

    page = Image.new("RGB", (_SHEET_WIDTH, _TITLE_HEIGHT + rows * row_pitch), "white")
    draw_caption(page, title, (_SHEET_MARGIN, 22), _FONT_SIZE + 4, PAGE_TEXT_COLOUR)
    pictures = render_thumbnails(layout, planes, (width, height))
    for n, (pixels, caption) in enumerate(zip(pictures, captions, strict=True)):
        row, column = divmod(n, columns)
        x = _SHEET_MARGIN + column * column_pitch
        y = _TITLE_HEIGHT + row * row_pitch
        picture = Image.fromarray(pixels)
        page.paste(picture, (x, y), mask=picture)
        for line_number, line in enumerate(caption.splitlines()):
            corner = x, y + height + 4 + line_number * (_FONT_SIZE + 5)
            draw_caption(page, line, corner, _FONT_SIZE, PAGE_TEXT_COLOUR, column_pitch - 8)
    return page
