"""The caption and the colour bar of a picture that is made without Qt."""

from functools import lru_cache
from math import ceil
from typing import Any
from unicodedata import combining, normalize

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from .scale import Scale
from .style import sentence

# In letter heights.
BAR_ROOM = 7.0
# Smaller letters are spaced unevenly, so they are drawn at least this large and reduced.
_SMOOTH_SIZE = 48
_SPELLED = str.maketrans(
    dict(zip("×−–—·¢♯♭øØł", "x---|c#boOl", strict=True)) | {"∞": "inf", "ß": "ss", "æ": "ae"}
)


@lru_cache(maxsize=8)
def _font(size: float) -> Any:
    return ImageFont.load_default(size)


@lru_cache(maxsize=64)
def lettered(text: str, size: float) -> Image.Image:
    """The mask of a line of text. Pillow's own font is ASCII, so other signs are made from it."""
    fine = ceil(_SMOOTH_SIZE / size)
    bare = (sign for sign in normalize("NFKD", text) if not combining(sign))
    text, size = "".join(bare).translate(_SPELLED), fine * size
    plain = text.replace("μ", "u")
    font = _font(size)
    mask = Image.new("L", (round(font.getlength(plain)) + 2 * fine, round(1.4 * size)))
    draw = ImageDraw.Draw(mask)
    draw.text((0, size), plain, 255, font, anchor="ls")
    for n in (n for n, sign in enumerate(text) if sign == "μ"):  # the tail is an l, set low
        draw.text((font.getlength(plain[:n]), 1.21 * size), "l", 255, font, anchor="ls")
    return mask.reduce(fine)


def add_caption(
    image: Image.Image, text: str, at: tuple[int, int], size: float, ink: str, room: int = 0
) -> None:
    """If it does not fit, its parts between dots go on lines of their own, in smaller letters."""
    room = room or image.width - 2 * at[0]
    lines = [text] if _font(size).getlength(text) <= room else text.split("·")
    size *= min(1, room / max(1, *map(_font(size).getlength, lines)))
    for n, line in enumerate(lines):
        image.paste(
            ink, (at[0], at[1] + round(1.2 * n * size)), lettered(line.strip(), max(4, size))
        )


def add_colour_bar(
    image: Image.Image,
    name: str,
    unit: str,
    scale: Scale,
    colours: np.ndarray,
    size: float,
    ink: str,
) -> None:
    """Draw it in the BAR_ROOM at the right of the picture."""
    left, top = image.width - round(BAR_ROOM * size), round(3.5 * size)
    width, height = round(1.1 * size), max(2, image.height - 2 * top)
    strip = colours[np.linspace(255, 0, height).round().astype(int), None, :3]
    image.paste(Image.fromarray(np.repeat(strip, width, axis=1)), (left, top))
    ticks, symbol = scale.ticks(unit, int(np.clip(height / (2 * size), 3, 7)))
    for part, text in ticks:
        y = round(top + (height - 1) * (1 - part))
        image.paste(ink, (left + width, y, left + width + round(0.3 * size), y + 1))
        image.paste(ink, (left + round(1.7 * size), y - round(0.65 * size)), lettered(text, size))
    title = sentence(name) + f" ({symbol})" * bool(symbol)
    small = size * min(1, 0.9 * image.height / _font(size).getlength(title))
    upright = lettered(title, max(4, small)).transpose(Image.Transpose.ROTATE_90)
    at = image.width - round(2.1 * size), (image.height - upright.height) // 2
    image.paste(ink, at, upright)
