"""A plate's stiffness and thickness on the grid, relative to its nominal D and H.

The nominal values are those of theory/kirchhoff.py.
"""

from functools import cached_property

import numpy as np

from ...numerics.lattice import Lattice
from ...scene.plate.schema import PlateScene
from ..theory.kirchhoff import mean_modulus, plane_stress_stiffness, tension_ratio
from ..theory.thickness import ThicknessField

# A thickness that varies is averaged over this many points along each side of a cell.
_SUBSAMPLES = 4


def is_bare_uniform(scene: PlateScene) -> bool:
    """Return whether a plate is bare and uniform, so that one stencil serves all its interior.

    Such a plate is isotropic, has one thickness, and has no braces, masses, fingers or springs.
    """
    has_attachments = scene.braces or scene.masses or scene.fingers or scene.springs
    return ThicknessField(scene).is_uniform and not (
        has_attachments or scene.plate.material_constants.is_wood
    )


class SectionProperties:
    """The material and the thickness of a plate, averaged over the cells of a lattice."""

    def __init__(self, scene: PlateScene, lattice: Lattice) -> None:
        plate = scene.plate
        self.scene = scene
        self.lattice = lattice
        self.thickness_field = ThicknessField(scene)
        self.is_bare_uniform = is_bare_uniform(scene)
        Q = plane_stress_stiffness(plate.material_constants, plate.grain_angle)
        #: The plane-stress stiffness Q over the mean modulus, shape (3, 3).
        self.stiffness = Q / mean_modulus(plate.material_constants)
        #: τ, the tension over D, in 1/m².
        self.tension_ratio = tension_ratio(plate)

    @cached_property
    def relative_thickness(self) -> np.ndarray:
        """The mean thickness of the cell round each node, over the nominal thickness."""
        if self.thickness_field.is_uniform:
            return np.ones(self.lattice.size)
        return self._sample_thickness(np.arange(self.lattice.size), 0.0).mean(axis=1)

    def relative_rigidity(self, nodes: np.ndarray, shift: float = 0.0) -> np.ndarray:
        """Return the geometric mean of H³ over some cells, relative to its nominal value.

        Each cell is centred `shift` cells above and to the right of one of `nodes`.
        """
        if self.thickness_field.is_uniform:
            return np.ones(len(nodes))
        return np.exp(3 * np.log(self._sample_thickness(nodes, shift)).mean(axis=1))

    @cached_property
    def max_eigenvalue(self) -> float:
        """The largest eigenvalue of the stiffness far from edges and attachments, in 1/m⁴."""
        Q = self.stiffness
        x, y = 4 / np.square(self.lattice.spacing)
        thickest = self.thickness_field.samples.max() / self.scene.plate.thickness
        bending = Q[0, 0] * x * x + Q[1, 1] * y * y + (2 * Q[0, 1] + 4 * Q[2, 2]) * x * y
        return thickest**2 * bending + self.tension_ratio * (x + y) / thickest

    def _sample_thickness(self, nodes: np.ndarray, shift: float) -> np.ndarray:
        """Return the relative thickness at points spread over each cell, shape (nodes, points)."""
        steps = (np.arange(_SUBSAMPLES) + 0.5) / _SUBSAMPLES - 0.5 + shift
        offsets = np.stack(np.meshgrid(steps, steps), axis=2).reshape(-1, 2) * self.lattice.spacing
        H = self.thickness_field.at(self.lattice.positions(nodes)[:, None] + offsets)
        # A taper that is continued beyond the edge could otherwise reach zero.
        return H.clip(self.thickness_field.samples.min() / 2) / self.scene.plate.thickness
