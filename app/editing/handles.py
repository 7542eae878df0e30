"""The handles of a selected shape, and what dragging one does."""

from dataclasses import dataclass
from itertools import product
from typing import Literal

import numpy as np

from ...solvers.scene.shapes import Shape
from . import figures
from .contour import Contour, tidy
from .items import Changes

# A shape with more vertices than this in view shows none until the view is closer.
MOST_VERTICES = 300
# In pixels: how far the box of a drawn shape, and the turning handle, stand off.
_BOX_GAP, _TURN_GAP = 12, 19


@dataclass(frozen=True, eq=False)
class Handle:
    """It moves the point `at`, and is drawn at `shown`, with a line to each of its `ties`.

    `key` is the side of the box in x and y (−1, 0 or 1), a side's number and which control, or
    which end of a line.
    """

    role: Literal["size", "turn", "vertex", "control", "end"]
    key: tuple[int, int]
    at: np.ndarray
    shown: np.ndarray
    ties: tuple[np.ndarray, ...] = ()


def handles(shape: Shape, pixel: float, view: np.ndarray) -> list[Handle]:
    """`pixel` is a pixel's size in metres, and `view` the corners of what is seen."""
    box, place = figures.local_box(shape), shape.loop.place
    middle, half = box.mean(axis=0), (box[1] - box[0]) / 2
    gap = _BOX_GAP * pixel * figures.is_freeform(shape)
    top = np.add(middle, (0, half[1] + gap))
    turn = place(np.add(top, (0, _TURN_GAP * pixel)))
    found = [] if shape.shape == "circle" else [Handle("turn", (0, 0), turn, turn, (place(top),))]
    is_small = half.min() + gap < 16 * pixel
    for key in product((-1, 0, 1), repeat=2):
        is_corner = all(key)
        if any(key) and (not is_corner if figures.is_round(shape) else is_corner or not is_small):
            at, shown = place(middle + half * key), place(middle + (half + gap) * key)
            found.append(Handle("size", (key[0], key[1]), at, shown))
    return found + (_vertices(shape, view) if figures.is_freeform(shape) else [])


def _vertices(shape: Shape, view: np.ndarray) -> list[Handle]:
    contour, place = Contour.of(shape), shape.loop.place
    starts = place(np.array([side.start for side in contour.sides]))
    is_seen = ((starts >= view[0]) & (starts <= view[1])).all(axis=1)
    seen = np.flatnonzero(is_seen | np.roll(is_seen, -1)).tolist()
    found: list[Handle] = []
    for n in seen if len(seen) <= MOST_VERTICES else ():
        side, ends = contour.sides[n], (starts[n], starts[(n + 1) % len(starts)])
        for which, point in enumerate([side.via] if side.via else side.controls):
            ties = () if side.via else ends if len(side.controls) == 1 else (ends[which],)
            at = place(np.array(point))
            found.insert(0, Handle("control", (n, which), at, at, ties))
        found.append(Handle("vertex", (n, 0), starts[n], starts[n]))
    return found


def dragged(shape: Shape, handle: Handle, to: np.ndarray, shift: bool, alt: bool) -> Changes:
    """For any handle but the turning one.

    Shift keeps the proportions. Alt resizes about the middle, or lets a smooth join bend.
    """
    local = figures.to_local(shape, to)
    if handle.role == "vertex":
        return figures.redrawn(shape, Contour.of(shape).with_vertex_at(handle.key[0], tidy(local)))
    if handle.role == "control":
        contour = Contour.of(shape).with_handle_at(*handle.key, tidy(local), keeps_smooth=not alt)
        return figures.redrawn(shape, contour)
    box, key, is_round = figures.local_box(shape), np.array(handle.key), figures.is_round(shape)
    middle, half = box.mean(axis=0), (box[1] - box[0]) / 2
    anchor = middle if alt or is_round else middle - half * key
    factors, moves = np.ones(2), key != 0
    factors[moves] = (local - anchor)[moves] / (middle + half * key - anchor)[moves]
    factors = np.maximum(factors, 0.02)
    if shift or is_round:
        factors[:] = factors[moves].max()
    return figures.scaled(shape, factors, anchor)
