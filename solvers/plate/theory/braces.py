"""Braces as Euler–Bernoulli beams that follow the plate along a line.

    2 U = ∫ EI w_ss² + GJ w_sn² ds,     2 T = ∫ ρ A w_t² ds

A brace on one face stretches the plate as it bends. The two act as a T-beam, with
EI = E I₀ + e² / (1 / EA + 1 / F), where e is the distance between their middles and F is the
plate's stiffness to that stretching. F is that of a wide sheet for half a wave along the brace.
"""

from dataclasses import dataclass

import numpy as np
import shapely

from ...scene.materials import Material, solid_of
from ...scene.plate.attachments import Brace
from .thickness import Sheet, plane_stiffness


def _lag_modulus(solid: Material, degrees: float) -> float:
    """k F / H of an endless sheet pulled along x by a line force that goes as sin k x."""
    angles = np.pi * ((np.arange(64) + 0.5) / 64 - 0.5)
    c, s, zero = np.cos(angles), np.sin(angles), np.zeros(64)
    strain = np.array([[c, zero], [zero, s], [s, c]]).transpose(2, 0, 1)
    compliance = np.linalg.inv(strain.mT @ plane_stiffness(solid, degrees) @ strain)[:, 0, 0]
    return float(2 / compliance.mean())


@dataclass(frozen=True, eq=False)
class Beam:
    """The part of a brace from `start` to `end` that lies on the plate without a break."""

    sheet: Sheet
    brace: Brace
    start: np.ndarray
    end: np.ndarray

    @property
    def length(self) -> float:
        return float(np.hypot(*(self.end - self.start)))

    @property
    def along(self) -> np.ndarray:
        return (self.end - self.start) / self.length

    @property
    def across(self) -> np.ndarray:
        """To its left."""
        return self.along[::-1] * (-1, 1)

    def points(self, s: np.ndarray) -> np.ndarray:
        return self.start + s[..., None] * self.along

    def section(self, s: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """EI and GJ in N·m², and the mass in kg/m, at distances from the start."""
        brace, plate, points = self.brace, self.sheet.scene.plate, self.points(s)
        solid, b = solid_of(brace.material or plate.material), brace.width
        (E, _, G), H = solid.moduli, self.sheet.thickness(points)
        outward = (2 * (points - brace.at) @ self.along / brace.length) ** 2
        h = brace.height + ((brace.end_height or brace.height) - brace.height) * outward
        grain = plate.grain_angle - brace.rotation
        if brace.flange is None:
            F = H * _lag_modulus(plate.solid, grain) * self.length / np.pi
        else:
            F = H * brace.flange / np.linalg.inv(plane_stiffness(plate.solid, grain))[0, 0]
        EA, long, short = E * b * h, np.maximum(b, h), np.minimum(b, h)
        EI = EA * h**2 / 12 + (h + H) ** 2 / 4 * EA * F / (EA + F)
        # Roark's fit to Saint-Venant's series for a rectangle.
        J = long * short**3 * (1 / 3 - 0.21 * short / long * (1 - (short / long) ** 4 / 12))
        return EI, G * J, solid.density * b * h


def beams_of(sheet: Sheet) -> list[Beam]:
    """A brace that lies along an edge counts as on the plate."""
    scene, beams = sheet.scene, []
    if not scene.braces:
        return []
    plate = scene.region.polygon.buffer(1e-9 * scene.region.size.max(), join_style="mitre")
    for brace in scene.braces:
        for part in shapely.get_parts(plate.intersection(shapely.LineString(brace.ends()))):
            if part.length > 10 * scene.region.slack:
                beams.append(Beam(sheet, brace, *shapely.get_coordinates(part)[[0, -1]]))
    return beams


def total_mass(sheet: Sheet) -> float:
    """Of the plate and all that is fixed to it, in kg."""
    scene, parts = sheet.scene, (np.arange(64) + 0.5) / 64
    braces = sum(
        beam.section(beam.length * parts)[2].mean() * beam.length for beam in beams_of(sheet)
    )
    own = scene.region.area * scene.plate.solid.density * sheet.sample.mean()
    return float(own + braces + sum(each.mass for each in scene.masses))
