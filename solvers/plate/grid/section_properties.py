"""What makes a plate differ from a plain one on the grid: wood, thickness, and all that is fixed
on.

Stiffness is in units of the plain plate's D, and mass in cells of its ρ H: see physics.py.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import shapely
from scipy import sparse

from ...numerics.lattice import Lattice
from ...scene.edges import CLAMPED
from ...scene.plate.schema import PlateScene
from ..theory.braces import Beam, find_beams
from ..theory.kirchhoff import (
    mean_modulus,
    plane_stress_stiffness,
    stiffness_parameter,
    surface_density,
    tension_ratio,
)
from ..theory.rigid_motion import held_edges
from ..theory.thickness import ThicknessField
from .ghosts import Ghosts
from .operator import scaled
from .sampling import sample_rows

# A brace is read this many cells apart. Any closer, and a slanted one would lock the plate.
_BEAM_STEP = 1.25
# A spring stiffer than this, in D / h³ or D / h, is as good as rigid and would only shorten the
# step.
_STIFFEST = 40
_SUBSAMPLES = 4

Term = tuple[sparse.csr_array, np.ndarray]


def is_plain(scene: PlateScene) -> bool:
    fitted = scene.braces or scene.masses or scene.fingers or scene.springs
    return ThicknessField(scene).is_uniform and not (fitted or scene.plate.solid.is_wood)


class Makeup:
    def __init__(self, scene: PlateScene, lattice: Lattice) -> None:
        self.scene, self._lattice, self._sheet, plate = (
            scene,
            lattice,
            ThicknessField(scene),
            scene.plate,
        )
        self.is_plain, self._beams = is_plain(scene), find_beams(self._sheet)
        self.stiffness = plane_stress_stiffness(plate.solid, plate.grain_angle) / mean_modulus(
            plate.solid
        )
        self.stretch = tension_ratio(plate)
        self._cell_mass = surface_density(plate) * lattice.cell_area
        self._cell_rigidity = stiffness_parameter(plate) ** 2 * self._cell_mass

    def thickness(self, nodes: np.ndarray, shift: float = 0.0) -> tuple[np.ndarray, np.ndarray]:
        """The mean of H, and the geometric mean of H³, over cells this far up and right of
        nodes."""
        if self._sheet.is_uniform:
            return np.ones(len(nodes)), np.ones(len(nodes))
        steps = (np.arange(_SUBSAMPLES) + 0.5) / _SUBSAMPLES - 0.5 + shift
        offsets = np.stack(np.meshgrid(steps, steps), axis=2).reshape(-1, 2) * self._lattice.spacing
        H = self._sheet.at(self._lattice.positions(nodes)[:, None] + offsets)
        H = H.clip(self._sheet.samples.min() / 2) / self.scene.plate.thickness
        return H.mean(axis=1), np.exp(3 * np.log(H).mean(axis=1))

    @cached_property
    def thicknesses(self) -> np.ndarray:
        return self.thickness(np.arange(self._lattice.size))[0]

    @cached_property
    def top(self) -> float:
        """The largest eigenvalue of the stiffness far from edges and fittings, in 1/m⁴."""
        Q, (x, y) = self.stiffness, 4 / np.square(self._lattice.spacing)
        thickest = self._sheet.samples.max() / self.scene.plate.thickness
        bending = Q[0, 0] * x * x + Q[1, 1] * y * y + (2 * Q[0, 1] + 4 * Q[2, 2]) * x * y
        return thickest**2 * bending + self.stretch * (x + y) / thickest

    def _stations(self, beam: Beam, per_step: int = 1) -> np.ndarray:
        steps = max(2, round(beam.length / (_BEAM_STEP * max(self._lattice.spacing))))
        return np.linspace(0, beam.length, per_step * steps + 1)

    def added_masses(self) -> np.ndarray:
        """Shared between the four nodes round each, so that none is negative."""
        lattice, masses = self._lattice, self.scene.masses
        points, weights = [np.reshape([m.at for m in masses], (-1, 2))], [[m.mass for m in masses]]
        for beam in self._beams:
            s = self._stations(beam, 4)
            points.append(beam.points(middles := (s[1:] + s[:-1]) / 2))
            weights.append(beam.section(middles)[2] * s[1])
        (x, y), whole = (part.T for part in np.modf(lattice.locate(np.vstack(points))))
        shares = np.column_stack([(1 - x) * (1 - y), x * (1 - y), (1 - x) * y, x * y])
        corners = [0, 1, lattice.nx, lattice.nx + 1]
        rows = lattice.stencil(whole.T.astype(int) @ (1, lattice.nx), corners, shares)
        return np.concatenate(weights) @ rows / self._cell_mass

    def fittings(self, ghosts: Ghosts) -> Iterator[Term]:
        """Rows whose squares, so weighted, add up to the energy of the braces and the springs."""
        for rows, weights in (*self._springs(ghosts), *self._braces(ghosts)):
            yield sparse.csr_array(rows), weights / self._cell_rigidity

    def _springs(self, ghosts: Ghosts) -> Iterator[Term]:
        h = min(self._lattice.spacing)
        rigidity = (
            self._cell_rigidity
            / self._lattice.cell_area
            * self.top
            / self._lattice.max_wavenumber_squared**2
        )
        for edge in self.scene.springs:
            line, count = shapely.LineString(edge.points), int(2 * edge.length / h) + 1
            along = shapely.line_interpolate_point(
                line, np.linspace(0, 1, 2 * count + 1), normalized=True
            )
            points, length = shapely.get_coordinates(along), np.full(count, edge.length / count)
            chords = np.diff(points[::2], axis=0)
            normals = chords[:, ::-1] * (-1, 1) / np.hypot(*chords.T).clip(1e-300)[:, None]
            moving, turning = edge.condition.stiffness or 0, edge.condition.rotational_stiffness
            yield (
                sample_rows(ghosts, points[1::2]),
                length * min(moving, _STIFFEST * rigidity / h**3),
            )
            yield (
                _slopes(ghosts, points[1::2], normals),
                length * min(turning, _STIFFEST * rigidity / h),
            )

    def _braces(self, ghosts: Ghosts) -> Iterator[Term]:
        clamped = held_edges(self.scene, CLAMPED)
        for beam in self._beams:
            s = self._stations(beam)
            step, points, EI = s[1], beam.points(s), beam.section(s)[0]
            w, tilt = (
                sample_rows(ghosts, points),
                _slopes(ghosts, points, np.tile(beam.across, (len(s), 1))),
            )
            yield (w[2:] - 2 * w[1:-1] + w[:-2]) / step**2, EI[1:-1] * step
            yield (tilt[1:] - tilt[:-1]) / step, beam.section(s[1:] - step / 2)[1] * step
            for end, inner in ((0, 1), (len(s) - 1, len(s) - 2)):
                if clamped.dwithin(shapely.Point(points[end]), self.scene.region.slack):
                    yield 2 * w[[inner]] / step**2, EI[[end]] * step / 2

    def fingers(self, ghosts: Ghosts) -> sparse.csr_array:
        """Their damping over the mass of a cell, in 1/s."""
        rows = sample_rows(ghosts, [finger.at for finger in self.scene.fingers])
        damping = np.array([finger.damping for finger in self.scene.fingers]) / self._cell_mass
        return sparse.csr_array(rows.T @ scaled(rows, damping))


def _slopes(ghosts: Ghosts, points: np.ndarray, ways: np.ndarray) -> sparse.csr_array:
    x, y = sample_rows(ghosts, points, 1, 0), sample_rows(ghosts, points, 0, 1)
    return sparse.csr_array(scaled(x, ways[:, 0]) + scaled(y, ways[:, 1]))
