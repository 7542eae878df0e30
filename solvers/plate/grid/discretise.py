"""From a scene to its operators: what time stepping and the search for modes both start from."""

from dataclasses import dataclass
from weakref import WeakValueDictionary

import numpy as np

from ...numerics.lattice import Lattice
from ...scene.plate.schema import PlateScene
from ..theory.kirchhoff import tension_ratio
from ..theory.rigid_motion import effective_pins, rigid_planes
from .cutcell import cut_cell_operator
from .mirrored import clamped_sides, mirrored_operator
from .operator import Operator
from .pins import Pins
from .section_properties import Makeup, is_plain


@dataclass(frozen=True, eq=False)
class GridPlate:
    """`planes` has a row (a, b, c) for each rigid motion a + b i + c j, orthonormal by area."""

    operator: Operator
    pins: Pins
    planes: np.ndarray

    def rigid_motions(self) -> np.ndarray:
        """The rigid motions at the moving nodes, one to a row."""
        return _evaluate(self.planes, self.operator)


def lattice_for(scene: PlateScene) -> Lattice:
    mirrored = clamped_sides(scene) is not None
    return Lattice.covering(
        scene.region.lower, scene.region.size, scene.run.cells, nodes_on_edges=mirrored
    )


# An edit that leaves the shape alone takes over the operators of the run that it replaces.
_IN_USE: WeakValueDictionary[tuple, GridPlate] = WeakValueDictionary()


def discretise(scene: PlateScene) -> GridPlate:
    plain = (
        scene.outline,
        scene.holes,
        scene.pins,
        scene.plate.solid.poisson_ratio,
        tension_ratio(scene.plate),
    )
    key = (plain if is_plain(scene) else (scene.body, scene.fingers), scene.run.cells)
    if (plate := _IN_USE.get(key)) is None:
        plate = _IN_USE[key] = _built(scene)
    return plate


def _built(scene: PlateScene) -> GridPlate:
    lattice, clamped = lattice_for(scene), clamped_sides(scene)
    if clamped is None:
        operator = cut_cell_operator(lattice, Makeup(scene, lattice))
    else:
        operator = mirrored_operator(lattice, clamped, tension_ratio(scene.plate))
    pins = Pins.at(operator, effective_pins(scene))

    planes = rigid_planes(scene)
    if len(planes):
        planes[:, 0] += planes[:, 1:] @ (lattice.origin - scene.region.lower)
        planes[:, 1:] *= lattice.spacing
        motions = _evaluate(planes, operator)
        gram = motions * operator.masses[operator.moving] @ motions.T
        planes = np.linalg.solve(np.linalg.cholesky(gram), planes)
    return GridPlate(pins.constrain(operator), pins, planes)


def _evaluate(planes: np.ndarray, operator: Operator) -> np.ndarray:
    return planes[:, :1] + planes[:, 1:] @ operator.lattice.indices(operator.moving).T
