"""What can be shown of a plate on the grid, whose planes are w, d and the peak of |w|."""

from functools import cached_property
from math import ceil
from weakref import WeakKeyDictionary

import numpy as np
import shapely
import wgpu
from scipy import ndimage, sparse, spatial

from ...gpu.device import Gpu, dispatch, words
from ...numerics.lattice import Lattice
from ...results.field import FieldLayout, Quantity
from ...scene.edges import CLAMPED, SUPPORTED
from ..outputs import drawn_edges, drawn_marks
from ..theory.kirchhoff import plane_stress_stiffness
from ..theory.rigid_motion import held_edges
from ..theory.thickness import ThicknessField
from .discretise import GridPlate
from .mirrored import clamped_sides
from .setup import Setup

# The stress near a boundary is read off the plane that best fits this many nodes farther in.
_FITTED_NODES = 12
_LAYOUTS: WeakKeyDictionary[GridPlate, FieldLayout] = WeakKeyDictionary()


def layout_of(setup: Setup) -> FieldLayout:
    """One layout for all the runs of one shape, so that a renderer need not prepare it again."""
    if setup.plate not in _LAYOUTS:
        operator, scene, lattice = setup.operator, setup.scene, setup.operator.lattice
        ghosts = np.flatnonzero(_around(setup, 3) & ~operator.moves)
        _LAYOUTS[setup.plate] = FieldLayout(
            "displacement", "m", scene.region, drawn_edges(scene),
            lattice.origin, lattice.spacing, lattice.shape, ghosts, operator.extend(ghosts),
            drawn_marks(scene),
        )  # fmt: skip
    return _LAYOUTS[setup.plate]


def quantities_of(setup: Setup) -> tuple[Quantity, ...]:
    return (
        Quantity("displacement", "m", signed=True, plane=0),
        Quantity("velocity", "m/s", signed=True, plane=1, gain=1 / setup.timing.dt),
        Quantity("von Mises stress", "Pa", signed=False, plane=0, derivation=_Stress(setup)),
        Quantity("peak displacement", "m", signed=False, plane=2),
    )


def _around(setup: Setup, reach: int) -> np.ndarray:
    """Whether each node is within `reach` steps of one that moves."""
    moves = setup.operator.moves.reshape(setup.operator.lattice.shape)
    return ndimage.maximum_filter(moves, size=2 * reach + 1).ravel()


def _within(lattice: Lattice, nodes: np.ndarray, reach: int) -> np.ndarray:
    """Whether all the nodes within `reach` steps of each are among `nodes`."""
    return np.ravel(ndimage.minimum_filter(nodes.reshape(lattice.shape), size=2 * reach + 1)) > 0


class _Stress:
    """Beside a held edge that cuts the cells, the values are too rough to differentiate twice, and
    so are the outer ghosts anywhere. There the stress is extrapolated from within."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._buffers: dict[Gpu, tuple[wgpu.GPUBuffer, wgpu.GPUBuffer]] = {}

    @cached_property
    def _trusted(self) -> np.ndarray:
        scene, operator = self._setup.scene, self._setup.operator
        lattice = operator.lattice
        if clamped_sides(scene) is not None:
            return _around(self._setup, 1)
        trusted, is_whole = operator.moves.copy(), _within(lattice, operator.moves, 1)
        rim = np.flatnonzero(operator.moves & ~_within(lattice, operator.moves, 4))
        points, reach = shapely.points(lattice.positions(rim)), 2.5 * max(lattice.spacing)
        clamped, supported = held_edges(scene, CLAMPED), held_edges(scene, SUPPORTED)
        shapely.prepare([clamped, supported])
        uses_ghosts = ~is_whole[rim] & shapely.dwithin(supported, points, reach)
        trusted[rim] = ~(uses_ghosts | shapely.dwithin(clamped, points, reach))
        return trusted if trusted.sum() >= _FITTED_NODES else operator.moves

    def fill(self) -> tuple[np.ndarray, sparse.csr_array]:
        lattice, trusted = self._setup.operator.lattice, self._trusted
        nodes = np.flatnonzero(_around(self._setup, 3) & ~trusted)
        deep = _within(lattice, trusted, 4)
        known = np.flatnonzero(trusted & ~deep)
        count = min(_FITTED_NODES, len(known))
        tree = spatial.KDTree(lattice.indices(known))
        sources = known[tree.query(lattice.indices(nodes), count)[1]].reshape(-1, count)
        offsets = lattice.indices(sources.ravel()).reshape(-1, count, 2).astype(float)
        offsets -= lattice.indices(nodes)[:, None]
        mean = offsets.mean(axis=1, keepdims=True)
        spread = offsets - mean
        # The small ridge flattens the plane across a row of nodes that all lie in line.
        normal = spread.mT @ spread + 0.05 * np.eye(2)
        weights = 1 / count - (mean @ np.linalg.solve(normal, spread.mT))[:, 0]
        return nodes, lattice.stencil(nodes, sources - nodes[:, None], weights)

    def record(
        self, gpu: Gpu, encoder: wgpu.GPUCommandEncoder, plane: wgpu.GPUBuffer, out: wgpu.GPUBuffer
    ) -> None:
        lattice, scene = self._setup.operator.lattice, self._setup.scene
        if gpu not in self._buffers:
            Q = np.pad(
                plane_stress_stiffness(scene.plate.solid, scene.plate.grain_angle), ((0, 0), (0, 1))
            )
            sizes = words(*Q.ravel().tolist(), lattice.nx, lattice.ny, *lattice.spacing)
            H = ThicknessField(scene).at(lattice.positions(np.arange(lattice.size)))
            halves = (self._trusted * H / 2).astype("f4")
            self._buffers[gpu] = gpu.upload(sizes, uniform=True), gpu.upload(halves)
        sizes, trusted = self._buffers[gpu]
        kernel = gpu.pipeline("plate/grid/stress", "von_mises")
        bindings = gpu.bind(kernel, dict(enumerate((sizes, plane, trusted, out))))
        dispatch(encoder, kernel, bindings, (ceil(lattice.nx / 16), ceil(lattice.ny / 16)))
