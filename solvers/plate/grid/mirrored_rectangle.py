"""Rectangles that are supported or clamped on every side, by the method of images.

Nodes lie on the edges, and the field is reflected across them: oddly at a supported side, and
evenly at a clamped one. It is second order, and needs no matrix.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ...numerics.lattice import MARGIN, Lattice
from ...scene.edges import CLAMPED, FREE
from ...scene.plate.schema import PlateScene
from .operator import FIXED, MIRROR, REGULAR, GridOperator
from .section_properties import is_bare_uniform


def find_clamped_sides(scene: PlateScene) -> np.ndarray | None:
    """Return which of [[left, right], [bottom, top]] are clamped; None if images do not apply."""
    if not (scene.region.is_box and is_bare_uniform(scene)):
        return None
    conditions: list[set[str]] = [set(), set(), set(), set()]
    for edge in scene.edges:
        # The boundary runs anticlockwise, so a segment's direction tells which side it is on.
        dx, dy = np.diff(edge.points, axis=0).T
        sides = np.where(abs(dy) > abs(dx), np.where(dy > 0, 1, 0), np.where(dx < 0, 3, 2))
        for side in np.unique(sides):
            conditions[side].add(edge.condition)
    if any(len(side) != 1 or FREE in side for side in conditions):
        return None
    return np.array([CLAMPED in side for side in conditions]).reshape(2, 2)


@dataclass(frozen=True, eq=False)
class MirroredGhosts:
    """The `GhostExtension` whose ghosts are the unknowns' mirror images in a rectangle's sides."""

    lattice: Lattice
    is_unknown: np.ndarray
    #: Which of [[left, right], [bottom, top]] are clamped.
    is_clamped: np.ndarray

    def extend(self, nodes: np.ndarray) -> sparse.csr_array:
        """Return rows that give the value at any nodes near the plate from the unknowns."""
        lattice = self.lattice
        is_supported = ~self.is_clamped
        ij = lattice.indices(nodes)
        image: np.ndarray = 2 * ij.clip(MARGIN, MARGIN + np.array(lattice.cells)) - ij
        is_odd = ((image > ij) & is_supported[:, 0]) | ((image < ij) & is_supported[:, 1])
        sources = image[:, 0] + lattice.nx * image[:, 1]
        signs = np.where(self.is_unknown[sources], (-1.0) ** is_odd.sum(axis=1), 0)
        return lattice.stencil(sources, [0], signs[:, None])


def build_mirrored_operator(
    lattice: Lattice, is_clamped: np.ndarray, tension_ratio: float
) -> GridOperator:
    """Build the operator of a rectangle whose sides are as `find_clamped_sides` gives them."""
    right, top = (MARGIN + cells for cells in lattice.cells)
    columns = slice(MARGIN + 1, right)
    rows = slice(MARGIN + 1, top)
    kinds = np.full(lattice.shape, FIXED, np.uint8)
    kinds[rows, columns] = REGULAR
    for end, (i, j) in enumerate([(MARGIN, MARGIN), (right, top)]):
        kinds[rows, i] = MIRROR if is_clamped[0, end] else FIXED
        kinds[j, columns] = MIRROR if is_clamped[1, end] else FIXED
    is_unknown = kinds.ravel() == REGULAR

    areas = np.where(is_unknown, lattice.cell_area, 0)
    no_rows = sparse.csr_array((0, lattice.size))
    k_squared = lattice.max_wavenumber_squared
    return GridOperator(
        ghosts=MirroredGhosts(lattice, is_unknown, is_clamped),
        kinds=kinds.ravel(),
        areas=areas,
        masses=areas,
        band_stiffness=no_rows,
        band_loss=no_rows,
        band_dampers=no_rows,
        max_eigenvalue=k_squared * (k_squared + tension_ratio),
        tension_ratio=tension_ratio,
    )
