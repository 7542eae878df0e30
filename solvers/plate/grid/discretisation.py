"""From a scene to its operators, which both time stepping and the eigen-solve start from."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from ...core.cache import WeakMemo
from ...core.progress import Progress
from ...numerics.lattice import Lattice
from ...results.field import FieldLayout
from ...scene.plate.schema import PlateScene
from ..outputs import displacement_layout
from ..theory.kirchhoff import tension_ratio
from ..theory.rigid_motion import effective_pins, rigid_planes
from .cut_cells import build_cut_cell_operator
from .mirrored_rectangle import build_mirrored_operator, find_clamped_sides
from .operator import GridOperator
from .pins import PinConstraints
from .section_properties import is_bare_uniform
from .stress_recovery import find_drawn_ghosts


@dataclass(frozen=True, eq=False)
class GridPlate:
    """A plate on the grid. It never changes, and scenes that differ only in their runs share it."""

    #: The operator, with the pins in it.
    operator: GridOperator
    pins: PinConstraints
    #: A row (a, b, c) for each rigid motion w = a + b i + c j. They are orthonormal in the masses.
    rigid_planes: np.ndarray
    #: Where the nodes and the edges are, without the rows that fill in the ghosts.
    bare_layout: FieldLayout

    def rigid_motions(self) -> np.ndarray:
        """Return the rigid motions at the unknowns, shape (motions, unknowns), in 1/m."""
        return evaluate_planes(self.rigid_planes, self.operator)

    @cached_property
    def layout(self) -> FieldLayout:
        """The layout of a run's field. The runs share it, so a renderer prepares it only once."""
        ghosts = self.operator.ghosts
        nodes = find_drawn_ghosts(ghosts)
        return replace(self.bare_layout, ghosts=nodes, ghost_rows=ghosts.extend(nodes))


# The plates that are in use, by what they were built from.
_PLATES = WeakMemo[GridPlate]()


def make_lattice(scene: PlateScene) -> Lattice:
    """Return the lattice that a scene is solved on."""
    region = scene.region
    is_mirrored = find_clamped_sides(scene) is not None
    return Lattice.from_box(region.lower, region.size, scene.run.cells, nodes_on_edges=is_mirrored)


def discretise(scene: PlateScene, progress: Progress) -> GridPlate:
    """Return a scene's plate on the grid.

    It is memoised, so an edit that leaves the operators alone takes them over from the run that
    it replaces.
    """
    # On a large grid, even one sparse product can take seconds.
    build = partial(progress.delegate, partial(_build_plate, scene))
    plate = _PLATES.get_or_make(_memo_key(scene), build)
    progress.update(1.0)
    return plate


def _memo_key(scene: PlateScene) -> Hashable:
    """Return all that `_build_plate` depends on. A bare uniform plate's D and ρ H scale out."""
    if not is_bare_uniform(scene):
        return scene.run.cells, scene.structure_key, scene.fingers
    sheet = scene.plate.material_constants.poisson_ratio, tension_ratio(scene.plate)
    return scene.run.cells, scene.outline, scene.holes, scene.pins, sheet


def _build_plate(scene: PlateScene, progress: Progress) -> GridPlate:
    lattice = make_lattice(scene)
    is_clamped = find_clamped_sides(scene)
    if is_clamped is None:
        operator = build_cut_cell_operator(scene, lattice, progress)
    else:
        operator = build_mirrored_operator(lattice, is_clamped, tension_ratio(scene.plate))
    progress.check()
    pins = PinConstraints.from_points(operator, effective_pins(scene))
    planes = _orthonormal_rigid_planes(scene, operator)
    return GridPlate(pins.constrain(operator), pins, planes, displacement_layout(scene, lattice))


def _orthonormal_rigid_planes(scene: PlateScene, operator: GridOperator) -> np.ndarray:
    """Return the scene's rigid motions as planes over (i, j), orthonormal in the nodes' masses."""
    planes = rigid_planes(scene)
    if not len(planes):
        return planes
    lattice = operator.lattice
    planes[:, 0] += planes[:, 1:] @ (lattice.origin - scene.region.lower)
    planes[:, 1:] *= lattice.spacing
    motions = evaluate_planes(planes, operator)
    gram = motions * operator.masses[operator.unknowns] @ motions.T
    return np.linalg.solve(np.linalg.cholesky(gram), planes)


def evaluate_planes(planes: np.ndarray, operator: GridOperator) -> np.ndarray:
    """Return a + b i + c j at the unknowns for each row (a, b, c), shape (planes, unknowns)."""
    return planes[:, :1] + planes[:, 1:] @ operator.lattice.indices(operator.unknowns).T
