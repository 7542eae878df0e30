"""The steps that the pictures which are drawn on the host, with no GPU, have in common."""

import numpy as np
from PIL import Image, ImageDraw

from ...solvers.geometry.region import Region
from ...solvers.results.field import FieldLayout
from .camera import Camera

# Pillow does not antialias, so shapes are drawn this many times larger and then reduced.
SUPERSAMPLING = 3


def new_supersampled_image(mode: str, camera: Camera) -> Image.Image:
    """Return a blank image that is `SUPERSAMPLING` times the size of a camera's picture."""
    width, height = camera.size
    return Image.new(mode, (round(SUPERSAMPLING * width), round(SUPERSAMPLING * height)))


def to_supersampled_pixels(points: np.ndarray, camera: Camera) -> list[float]:
    """Return where points appear in such an image, as Pillow takes them: [x, y, x, y, ...]."""
    return (SUPERSAMPLING * camera.to_pixels(points)).ravel().tolist()


def region_mask(region: Region, camera: Camera) -> Image.Image:
    """Return a grey image of how much of each pixel lies in a region."""
    image = new_supersampled_image("L", camera)
    draw = ImageDraw.Draw(image)
    draw.polygon(to_supersampled_pixels(region.outline.points, camera), fill=255)
    for hole in region.holes:
        draw.polygon(to_supersampled_pixels(hole.points, camera), fill=0)
    return image.reduce(SUPERSAMPLING)


def lattice_coordinates(layout: FieldLayout, camera: Camera) -> np.ndarray:
    """Return the fractional node indices (i, j) of each pixel's centre: (height, width, 2)."""
    width, height = camera.size
    pixels = np.stack(np.meshgrid(np.arange(width), np.arange(height)), axis=2) + 0.5
    return (camera.to_scene(pixels) - layout.origin) / layout.spacing
