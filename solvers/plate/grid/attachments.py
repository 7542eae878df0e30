"""What is fixed to a plate, on the grid: braces, point masses, edge springs and fingers.

Mass is in units of one cell of the nominal plate, and energy in units of D × the area of a cell.
"""

from collections.abc import Iterator

import numpy as np
import shapely
from scipy import sparse

from ...scene.edges import CLAMPED
from ..theory.braces import Beam, find_beams
from ..theory.kirchhoff import stiffness_parameter, surface_density
from ..theory.rigid_motion import held_edges
from .energy import GridEnergyTerm
from .operator import GhostExtension, scale_rows
from .sampling import sample_rows
from .section_properties import SectionProperties

# A brace's stations are this many cells apart. Any closer, and a slanted brace would lock the
# plate.
_STATION_SPACING = 1.25
# A brace's mass is lumped at this many points between one station and the next.
_MASS_POINTS = 4
# The largest stiffness of a spring, in D / h³ or, for rotation, in D / h. A stiffer one is as good
# as rigid, and would only shorten the step.
_MAX_SPRING_STIFFNESS = 40


class GridAttachments:
    """Builds the mass, the stiffness and the damping that a scene's attachments add."""

    def __init__(self, section: SectionProperties, ghosts: GhostExtension) -> None:
        self._section = section
        self._scene = section.scene
        self._lattice = section.lattice
        self._ghosts = ghosts
        self._beams = find_beams(section.thickness_field)
        self._cell_mass = surface_density(self._scene.plate) * self._lattice.cell_area
        self._cell_rigidity = stiffness_parameter(self._scene.plate) ** 2 * self._cell_mass

    def added_masses(self) -> np.ndarray:
        """Return the mass that the braces and the point masses add to each node.

        Each is shared bilinearly between the four nodes round it, so that no share is negative.
        """
        lattice = self._lattice
        points = [np.reshape([each.at for each in self._scene.masses], (-1, 2))]
        masses = [np.array([each.mass for each in self._scene.masses])]
        for beam in self._beams:
            s = self._stations(beam, _MASS_POINTS)
            midpoints = (s[1:] + s[:-1]) / 2
            points.append(beam.points(midpoints))
            masses.append(beam.section(midpoints)[2] * s[1])
        within_cell, cells = np.modf(lattice.locate(np.vstack(points)))
        x, y = within_cell.T
        shares = np.column_stack([(1 - x) * (1 - y), x * (1 - y), (1 - x) * y, x * y])
        corners = [0, 1, lattice.nx, lattice.nx + 1]
        rows = lattice.stencil(cells.astype(int) @ (1, lattice.nx), corners, shares)
        return np.concatenate(masses) @ rows / self._cell_mass

    def energy_terms(self) -> Iterator[GridEnergyTerm]:
        """Yield the strain energy of the springs and the braces. The rows read only unknowns."""
        for strains, weights in (*self._spring_terms(), *self._brace_terms()):
            yield GridEnergyTerm(sparse.csr_array(strains), weights / self._cell_rigidity)

    def finger_damping(self) -> sparse.csr_array:
        """Return the fingers' damping matrix over the mass of a cell, in 1/s."""
        fingers = self._scene.fingers
        rows = sample_rows(self._ghosts, [finger.at for finger in fingers])
        rates = np.array([finger.damping for finger in fingers]) / self._cell_mass
        return sparse.csr_array(rows.T @ scale_rows(rows, rates))

    def _spring_terms(self) -> Iterator[tuple[sparse.csr_array, np.ndarray]]:
        """Yield the strains and the SI weights of the springs, by a midpoint rule on half cells."""
        lattice = self._lattice
        h = min(lattice.spacing)
        nominal_rigidity = self._cell_rigidity / lattice.cell_area
        D = nominal_rigidity * self._section.max_eigenvalue / lattice.max_wavenumber_squared**2
        for edge in self._scene.springs:
            count = int(2 * edge.length / h) + 1
            fractions = np.linspace(0, 1, 2 * count + 1)
            line = shapely.LineString(edge.points)
            points = shapely.get_coordinates(
                shapely.line_interpolate_point(line, fractions, normalized=True)
            )
            midpoints = points[1::2]
            chords = np.diff(points[::2], axis=0)
            normals = chords[:, ::-1] * (-1, 1) / np.hypot(*chords.T).clip(1e-300)[:, None]
            lengths = np.full(count, edge.length / count)

            spring = edge.condition
            translational = min(spring.stiffness or 0, _MAX_SPRING_STIFFNESS * D / h**3)
            rotational = min(spring.rotational_stiffness, _MAX_SPRING_STIFFNESS * D / h)
            yield sample_rows(self._ghosts, midpoints), lengths * translational
            yield self._slope_rows(midpoints, normals), lengths * rotational

    def _brace_terms(self) -> Iterator[tuple[sparse.csr_array, np.ndarray]]:
        """Yield the strains and the SI weights of the braces' bending and torsion."""
        clamped_edges = held_edges(self._scene, CLAMPED)
        for beam in self._beams:
            s = self._stations(beam)
            ds = s[1]
            points = beam.points(s)
            EI = beam.section(s)[0]
            GJ = beam.section(s[1:] - ds / 2)[1]
            w = sample_rows(self._ghosts, points)
            rotation = self._slope_rows(points, np.tile(beam.across, (len(s), 1)))
            yield (w[2:] - 2 * w[1:-1] + w[:-2]) / ds**2, EI[1:-1] * ds
            yield (rotation[1:] - rotation[:-1]) / ds, GJ * ds
            # An end on a clamped edge bends too: its curvature is that of the even reflection.
            for end, next_in in ((0, 1), (len(s) - 1, len(s) - 2)):
                if clamped_edges.dwithin(shapely.Point(points[end]), self._scene.region.slack):
                    yield 2 * w[[next_in]] / ds**2, EI[[end]] * ds / 2

    def _stations(self, beam: Beam, subdivisions: int = 1) -> np.ndarray:
        """Return evenly spaced distances along a beam, in metres, from one end to the other."""
        intervals = max(2, round(beam.length / (_STATION_SPACING * max(self._lattice.spacing))))
        return np.linspace(0, beam.length, subdivisions * intervals + 1)

    def _slope_rows(self, points: np.ndarray, directions: np.ndarray) -> sparse.csr_array:
        """Return rows that give the slope of w at each point, along its own unit vector."""
        along_x = scale_rows(sample_rows(self._ghosts, points, dx=1), directions[:, 0])
        along_y = scale_rows(sample_rows(self._ghosts, points, dy=1), directions[:, 1])
        return sparse.csr_array(along_x + along_y)
