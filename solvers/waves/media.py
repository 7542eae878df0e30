"""The media on the grid, averaged so that an interface lies where it was drawn.

A cell takes the mean of 1 / (ρ c²), and a link the mean of ρ round it (Moczo et al. 2002). Both
are over the fluid alone, and are given as multiples of the tank's own values.
"""

from dataclasses import dataclass

import numpy as np

from ..geometry.coverage import coverage
from ..scene.media import MOST_DEVIATIONS, Medium
from ..scene.shapes import Shape
from ..scene.waves import Tank
from .cover import Cover, rings
from .lattice import Lattice

# A random medium is the sum of this many plane waves.
_WAVES = 512


@dataclass(frozen=True, eq=False)
class Media:
    """Over the tank's cells: ρ₀ c₀² / (ρ c²); and ρ₀ / ρ at the faces across x and across y."""

    compliance: np.ndarray
    lightness: tuple[np.ndarray, np.ndarray]

    @classmethod
    def of(cls, tank: Tank, cover: Cover, lattice: Lattice) -> "Media":
        compliance = _averaged(tank, cover, lattice, None)
        return cls(
            compliance,
            (1 / _averaged(tank, cover, lattice, 0), 1 / _averaged(tank, cover, lattice, 1)),
        )

    @property
    def cell_lightness(self) -> np.ndarray:
        across, up = self.lightness
        return (across[:, :-1] + across[:, 1:] + up[:-1] + up[1:]) / 4


def _averaged(tank: Tank, cover: Cover, lattice: Lattice, axis: int | None) -> np.ndarray:
    """The compliance over the cells, or the density over cells that are centred on the faces."""
    shift = np.zeros(2) if axis is None else np.eye(2)[axis] / 2
    nx, ny = (lattice.cells + 2 * shift).astype(int)

    def values(medium: Medium, shape: Shape, columns: slice, rows: slice) -> np.ndarray | float:
        places = np.arange(columns.start, columns.stop), np.arange(rows.start, rows.stop)
        x, y = (
            (places[n] + 0.5 - shift[n]) * lattice.spacing[n] - lattice.size[n] / 2 for n in (0, 1)
        )
        density = _density(medium, shape, x, y, tank.density) / tank.density
        if axis is not None:
            return density
        return (tank.fluid.speed / _speed(medium, shape, x, y)) ** 2 / density

    ground = values(tank.fluid, tank.outline, slice(0, nx), slice(0, ny))
    if not any(patch.fluid for patch in cover.patches):
        return np.full((ny, nx), ground, np.float32)
    bare, total, filled = np.ones((ny, nx)), np.zeros((ny, nx)), np.zeros((ny, nx))
    if axis is not None:
        np.moveaxis(bare, 1 - axis, 0)[[0, -1]] = 0.5
    for patch, visible in zip(cover.patches, cover.visible, strict=True):
        if visible.is_empty:
            continue
        corner = np.floor(visible.bounds[:2] + shift).astype(int).clip(0)
        end = np.ceil(visible.bounds[2:] + shift).astype(int).clip(max=(nx, ny))
        columns, rows = map(slice, corner.tolist(), end.tolist())
        outlines = [ring + shift - corner + 1 for ring in rings(visible)]
        width, height = (end - corner + 3).tolist()
        part = coverage(outlines, (height, width))[1:-2, 1:-2]
        bare[rows, columns] -= part
        if patch.fluid:
            filled[rows, columns] += part
            total[rows, columns] += part * values(patch.fluid, patch, columns, rows)
    bare = np.where(filled > 0, bare * (bare > 1e-7), 1)
    return ((total + bare * ground) / (filled + bare)).astype(np.float32)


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
