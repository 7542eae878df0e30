"""The media on the grid, averaged so that an interface lies where it was drawn.

A cell takes the mean of 1 / (ρ c²), and a link the mean of ρ round it (Moczo et al. 2002). Both
are over the fluid alone, and are given as multiples of the tank's own values.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from shapely.geometry.base import BaseGeometry

from ..geometry.coverage import coverage
from ..scene.shapes import Shape
from ..scene.waves.media import MOST_DEVIATIONS, Medium
from ..scene.waves.schema import Tank
from .cover import Cover, is_denser, rings
from .lattice import Lattice

# A random medium is the sum of this many plane waves.
_WAVES = 512


@dataclass(frozen=True, eq=False)
class Media:
    """Over the tank's cells: ρ₀ c₀² / (ρ c²), ρ / ρ₀, and the `share` of each that is filled;
    and ρ / ρ₀ at the faces across x and across y."""

    compliance: np.ndarray
    density: np.ndarray
    share: np.ndarray
    face_density: tuple[np.ndarray, np.ndarray]

    @classmethod
    def of(cls, tank: Tank, cover: Cover, lattice: Lattice, is_heavy: bool | None) -> "Media":
        """Of the heavy media alone, the light ones alone, or all."""
        (density, compliance), share = _averaged(tank, cover, lattice, is_heavy, None)
        across, up = (_averaged(tank, cover, lattice, is_heavy, axis)[0][0] for axis in (0, 1))
        return cls(compliance, density, share, (across, up))


def _averaged(
    tank: Tank, cover: Cover, lattice: Lattice, is_heavy: bool | None, axis: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """The density and the compliance over the cells, or the density alone over cells that are
    centred on the faces across an axis; and the part of each that is filled."""
    shift = np.zeros(2) if axis is None else np.eye(2)[axis] / 2
    nx, ny = (lattice.cells + 2 * shift).astype(int)

    def values(medium: Medium, shape: Shape, columns: slice, rows: slice) -> np.ndarray:
        places = np.arange(columns.start, columns.stop), np.arange(rows.start, rows.stop)
        x, y = (
            (places[n] + 0.5 - shift[n]) * lattice.spacing[n] - lattice.size[n] / 2 for n in (0, 1)
        )
        found = [
            density := np.atleast_2d(_density(medium, shape, x, y, tank.density) / tank.density)
        ]
        if axis is None:
            found.append((tank.fluid.speed / _speed(medium, shape, x, y)) ** 2 / density)
        return np.array(np.broadcast_arrays(*found), np.float32)

    def counts(medium: Medium) -> bool:
        return is_heavy in (None, is_denser(medium, tank, cover.parting))

    ground = values(tank.fluid, tank.outline, slice(0, nx), slice(0, ny))
    ground = np.broadcast_to(ground, (len(ground), ny, nx))
    if tank.fluid.is_uniform and all(p.fluid in (None, tank.fluid) for p in cover.patches):
        return ground, np.broadcast_to(np.float32(1), (ny, nx))
    bare, filled = np.ones((ny, nx)), np.zeros((ny, nx))
    total, edges = np.zeros(ground.shape), np.zeros(ground.shape)
    if axis is not None:
        np.moveaxis(bare, 1 - axis, 0)[[0, -1]] = 0.5
    for patch, visible in zip(cover.patches, cover.visible, strict=True):
        if not visible.is_empty:
            columns, rows, part = _window(visible, shift, (nx, ny))
            bare[rows, columns] -= part
            if patch.fluid and counts(patch.fluid):
                filled[rows, columns] += part
                own = values(patch.fluid, patch, columns, rows)
                total[:, rows, columns] += part * own
                edges[:, rows, columns] += _sharpening(part) * (own - ground[:, rows, columns])
    bare *= (bare > 1e-7) & counts(tank.fluid)
    share = filled + bare
    mean = np.divide(total + bare * ground, share, out=ground.astype(float), where=share > 0)
    mean += edges.clip(-mean / 4, mean / 4) * (ndimage.minimum_filter(share, 3) > 1 - 1e-6)
    return mean.astype(np.float32), share.astype(np.float32)


def _window(
    area: BaseGeometry, shift: np.ndarray, cells: tuple[int, int]
) -> tuple[slice, slice, np.ndarray]:
    """The columns and the rows that an area lies in, and the part of each cell that it covers."""
    corner = np.floor(area.bounds[:2] + shift).astype(int).clip(1) - 1
    end = np.ceil(area.bounds[2:] + shift + 1).astype(int).clip(max=cells)
    columns, rows = map(slice, corner.tolist(), end.tolist())
    width, height = (end - corner + 3).tolist()
    part = coverage([ring + shift - corner + 1 for ring in rings(area)], (height, width))
    return columns, rows, part[1:-2, 1:-2]


def _sharpening(part: np.ndarray) -> np.ndarray:
    """What to add to the covered parts so that a step keeps its first and second moments.

    Plain means blur it, and an interface would reflect 2% too little at 25 cells a wavelength.
    """
    change = np.zeros_like(part)
    for axis in (0, 1):
        padded = np.pad(np.moveaxis(part, axis, 0), ((2, 2), (0, 0)), mode="edge")
        rises = np.diff(padded, axis=0)
        a, b = rises[:-1], rises[1:]
        moment = np.divide(a * b, 2 * (a + b), out=np.zeros_like(a), where=a * b > 0)
        change += np.moveaxis((moment[:-2] - moment[2:]) / 2 + (b - a)[1:-1] / 24, 0, axis)
    return change


def _own_box(shape: Shape) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The shape's own axes as rows, and the middle and half size of its box along them."""
    axes = shape.loop.place(np.eye(2)) - shape.center
    points = (shape.loop.points - shape.center) @ axes.T
    return axes, (points.max(axis=0) + points.min(axis=0)) / 2, np.ptp(points, axis=0) / 2


def _grade(medium: Medium, shape: Shape, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """From 0, where the medium has its first values, to 1."""
    axes, middle, half = _own_box(shape)
    x, y = x - shape.center[0], y[:, None] - shape.center[1]
    u, v = ((x * axes[n, 0] + y * axes[n, 1] - middle[n]) / half[n] for n in (0, 1))
    if medium.grading == "radial":
        return (u**2 + v**2).clip(0, 1)
    return ((u if medium.grading == "x" else v) / 2 + 0.5).clip(0, 1)


def _density(
    medium: Medium, shape: Shape, x: np.ndarray, y: np.ndarray, usual: float
) -> np.ndarray | float:
    first = medium.density or usual
    if not medium.end_density:
        return first
    return first + (medium.end_density - first) * _grade(medium, shape, x, y)


def _speed(medium: Medium, shape: Shape, x: np.ndarray, y: np.ndarray) -> np.ndarray | float:
    speed = medium.speed
    if medium.end_speed:
        power = -2.0 if medium.grading == "radial" else 1.0
        first, last = speed**power, medium.end_speed**power
        speed = (first + (last - first) * _grade(medium, shape, x, y)) ** (1 / power)
    return (
        speed * (1 + medium.variation * noise(medium, shape, x, y)) if medium.variation else speed
    )


def noise(medium: Medium, shape: Shape, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """A Gaussian field [y, x] of variance 1 and correlation exp(−r² / ℓ²), fixed to the shape."""
    axes, _, half = _own_box(shape)
    random = np.random.RandomState(medium.seed)  # the generator whose stream NumPy never changes
    length = medium.correlation or half.max() / 10
    kx, ky = (random.normal(0, np.sqrt(2) / length, (_WAVES, 2)) @ axes).T
    across = np.outer(kx, x - shape.center[0]) + random.uniform(0, 2 * np.pi, (_WAVES, 1))
    up = np.outer(y - shape.center[1], ky)
    across, up = ((phase % (2 * np.pi)).astype(np.float32) for phase in (across, up))
    total = np.cos(up) @ np.cos(across) - np.sin(up) @ np.sin(across)
    return (np.sqrt(2 / _WAVES) * total).clip(-MOST_DEVIATIONS, MOST_DEVIATIONS)
