"""Mode shapes as values at fixed parts of a plate's bounding box, so that a mode can be known
again on a plate of another size or material."""

import numpy as np
from scipy import ndimage

from ..geometry.region import Region
from ..plate.shell.modes import RoundModes
from ..plate.splines.eigensolver import ModeSet
from ..plate.splines.superposition import sampler_of
from ..results.field import FieldLayout

# Evenly spread, and in no rows that a nodal line could follow.
PARTS = (0.5 + np.arange(3000)[:, None] * [0.7548776662466927, 0.5698402909980532]) % 1


def planes_of(modes: ModeSet | RoundModes, count: int) -> tuple[FieldLayout, np.ndarray]:
    if isinstance(modes, RoundModes):
        return modes.planes(np.s_[:count])
    sampler = sampler_of(modes.pencil.space)
    return sampler.canvas.layout, sampler.planes(*sampler.values(modes.shapes[:, :count]).T)


def places_on(region: Region) -> tuple[np.ndarray, np.ndarray]:
    """The points, and whether each is on the plate."""
    points = region.lower + region.size * PARTS
    return points, region.contains(points)


def patterns_of(modes: ModeSet | RoundModes) -> np.ndarray:
    """Shape (parts, modes), and zero off the plate."""
    if isinstance(modes, RoundModes):
        layout, planes = planes_of(modes, len(modes.omega))
        points, is_on = places_on(layout.region)
        j, i = ((points[is_on] - layout.origin) / layout.spacing).T[::-1]
        values = np.transpose(
            [ndimage.map_coordinates(p.reshape(layout.shape), [j, i], order=1) for p in planes]
        )
    else:
        points, is_on = places_on(modes.body.scene.region)
        values = modes.pencil.space.at(points[is_on]) @ modes.shapes
    patterns = np.zeros((len(PARTS), len(modes.omega)))
    patterns[is_on] = values
    return patterns


def likeness(pattern: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The modal assurance criterion, with each column: 1 for the same shape, 0 for unrelated."""
    return (pattern @ others) ** 2 / ((pattern @ pattern) * (others**2).sum(axis=0)).clip(1e-300)
