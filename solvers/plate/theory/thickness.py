"""A plate's thickness from place to place, and its stiffness.

The bending energy is ½ ∫ H³ / 12 · εᵀ Q ε dA, with ε = (w_xx, w_yy, 2 w_xy).
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import shapely

from ...scene.materials import Material
from ...scene.plate.attachments import Patch
from ...scene.plate.schema import PlateScene

# Each patch is grown by this part of the plate's size more than the last, so that edges which were
# drawn on one another leave no slivers.
_GROWTH = 2e-6


def plane_stiffness(solid: Material, degrees: float = 0.0) -> np.ndarray:
    """Q in Pa, for a grain at this angle to x: (σxx, σyy, σxy) = Q (εxx, εyy, 2 εxy)."""
    (along, across, shear), nu = solid.moduli, solid.poisson_ratio
    own = np.array([[along, nu * across, 0], [nu * across, across, 0], [0, 0, 0]])
    own = own / (1 - nu**2 * across / along) + np.diag([0, 0, shear])
    angle = np.radians(degrees * solid.is_wood)
    c, s = np.round([np.cos(angle), np.sin(angle)], 15)
    turn = np.array(
        [[c * c, s * s, c * s], [s * s, c * c, -c * s], [-2 * c * s, 2 * c * s, c * c - s * s]]
    )
    return turn.T @ own @ turn


def mean_modulus(solid: Material) -> float:
    """E / (1 − ν²), or for wood the geometric mean of that along and across the grain."""
    Q = plane_stiffness(solid)
    return float(np.sqrt(Q[0, 0] * Q[1, 1]))


class Sheet:
    """A zone is the number of the patch that shows at a place, or −1. Within one zone the
    thickness is a polynomial, which runs on beyond it."""

    def __init__(self, scene: PlateScene) -> None:
        self.scene, plate = scene, scene.plate
        self.is_smooth = not scene.patches
        self.is_uniform = self.is_smooth and plate.end_thickness in (None, plate.thickness)

    @cached_property
    def areas(self) -> list[shapely.Polygon]:
        """Of the patches."""
        step = _GROWTH * self.scene.region.size.max()
        return [
            patch.loop.polygon.buffer(step * (n + 1), join_style="mitre")
            for n, patch in enumerate(self.scene.patches)
        ]

    def zones(self, points: np.ndarray) -> np.ndarray:
        found = np.full(points.shape[:-1], -1)
        for n, area in enumerate(self.areas):
            found[shapely.contains_xy(area, points[..., 0], points[..., 1])] = n
        return found

    def thickness(self, points: np.ndarray, zones: np.ndarray | None = None) -> np.ndarray:
        """At points of shape (n, ..., 2). `zones` has one for each of the n, if they are known."""
        zones = self.zones(points) if zones is None else zones
        found = self._tapered(points)
        for n, patch in enumerate(self.scene.patches):
            own = zones == n
            found[own] += (patch.thickness - found[own]) * _depth(patch, points[own])
        return found

    def _tapered(self, points: np.ndarray) -> np.ndarray:
        plate, region = self.scene.plate, self.scene.region
        if plate.end_thickness is None:
            return np.full(points.shape[:-1], plate.thickness)
        rim = region.outline.points
        if plate.taper == "radial":
            middle = region.lower + region.size / 2
            part = ((points - middle) ** 2).sum(axis=-1) / ((rim - middle) ** 2).sum(axis=1).max()
        else:
            way = np.cos(np.radians([plate.taper_angle, plate.taper_angle - 90]))
            part = (points @ way - (rim @ way).min()) / np.ptp(rim @ way)
        return plate.thickness + (plate.end_thickness - plate.thickness) * part

    def hollows(self) -> Iterator[tuple[np.ndarray, float]]:
        """Points along the bottom of each dish or arch, and how far off it is twice as thick."""
        for patch in (patch for patch in self.scene.patches if patch.profile != "flat"):
            own = np.vstack(patch.loop.sampling.chords)
            half, middle = np.ptp(own, axis=0) / 2, (own.min(axis=0) + own.max(axis=0)) / 2
            rise = self._tapered(np.array([patch.center]))[0] - patch.thickness
            if rise > 0:
                axis, doubling = (
                    int(patch.profile == "dish" and half[1] < half[0]),
                    np.sqrt(patch.thickness / rise),
                )
                length = half[1 - axis] * (1 if patch.profile == "arch" else min(1, doubling))
                along = np.linspace(
                    -length, length, min(200, int(length / (half[axis] * doubling)) * 2 + 3)
                )
                z = (middle @ (1, 1j) + along * 1j ** (1 - axis)) * np.exp(
                    1j * np.radians(patch.rotation)
                )
                yield np.column_stack([z.real, z.imag]) + patch.center, float(half[axis] * doubling)

    @cached_property
    def sample(self) -> np.ndarray:
        """Thicknesses from evenly all over the plate."""
        region = self.scene.region
        if self.is_uniform:
            return np.array([self.scene.plate.thickness])
        parts = (np.arange(20_000)[:, None] * [0.7548776662466927, 0.5698402909980532]) % 1
        points = region.lower + region.size * parts
        points = points[region.contains(points)]
        return self.thickness(np.vstack([points, region.polygon.representative_point().coords]))

    @cached_property
    def kappa(self) -> float:
        """κ = √(D / ρ H) in m²/s, of the uniform plate whose modes are as dense."""
        solid = self.scene.plate.solid
        return float(np.sqrt(mean_modulus(solid) / (12 * solid.density)) / np.mean(1 / self.sample))


def _depth(patch: Patch, points: np.ndarray) -> np.ndarray | float:
    """1 where a patch has its own thickness, and 0 where it has risen to the plate's."""
    if patch.profile == "flat":
        return 1.0
    own = np.vstack(patch.loop.sampling.chords)
    turned = ((points - patch.center) @ (1, 1j)) * np.exp(-1j * np.radians(patch.rotation))
    u, v = (
        (2 * values - ends.max() - ends.min()) / np.ptp(ends)
        for values, ends in zip((turned.real, turned.imag), own.T, strict=True)
    )
    if patch.profile == "arch":
        return 1 - u**2
    return 1 - u**2 - v**2 if patch.shape in ("circle", "ellipse") else (1 - u**2) * (1 - v**2)
