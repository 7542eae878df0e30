"""The whole of a part, from a drawing of half of it."""

import numpy as np
import shapely

from ..core.errors import SceneError
from .joining import joined
from .segments import LINE, Pieces


def _axis(pieces: Pieces, gap: float) -> tuple[complex, complex]:
    """Through the ends of the largest figure if it is open, or else along its likeliest line."""
    found = joined(pieces, gap)
    figures = [*found.chains, *found.closed]
    half = max(figures, key=lambda each: shapely.LineString(each.points).convex_hull.area)
    if half in found.closed:
        half = half[half.kinds == LINE]
        start, sides = half.z[:, 0], half.z[:, 3] - half.z[:, 0]
        ends = np.array([(each.z[0, 0], each.z[-1, 3]) for each in found.chains[:100]]).ravel()
        touches = (abs(np.imag((ends[:, None] - start) / np.sign(sides))) < gap).sum(axis=0)
        is_square = abs(np.imag(np.sign(sides) ** 2)) < 1e-3
        half = half[np.argsort(-abs(sides) * (1 + is_square + touches))[:1]]
    if not len(half) or abs(half.z[-1, 3] - half.z[0, 0]) <= gap:
        raise SceneError("it has no open half, and no straight side, to mirror about.")
    return half.z[0, 0], np.sign(half.z[-1, 3] - half.z[0, 0])


def mirrored(pieces: Pieces, gap: float) -> Pieces:
    """What lies along the axis is dropped, and a figure that crosses it is whole already."""
    origin, way = _axis(pieces, gap)
    z = (pieces.z - origin) / way
    is_along = abs(np.imag(z)).max(axis=1) <= gap / 2
    is_along &= abs(z[:, 3] - z[:, 0]) > gap
    above, below = (pieces.loops[(sign * np.imag(z) > gap).any(axis=1)] for sign in (1, -1))
    is_whole = np.isin(pieces.loops, np.intersect1d(above, below)) & (pieces.loops >= 0)
    is_opened = np.isin(pieces.loops, pieces.loops[is_along]) & ~is_whole
    pieces = Pieces(pieces.kinds, pieces.z, pieces.styles, np.where(is_opened, -1, pieces.loops))
    if is_along.all():
        raise SceneError("it is only a line, and there is nothing beside it to mirror.")
    image = pieces.at(origin + way * z.conj())
    return pieces[~is_along | is_whole] + image[~is_along & ~is_whole]
