"""What can be shown of a plate on the grid, whose planes are w, d and the peak of |w|."""

from functools import cached_property
from math import ceil
from weakref import WeakKeyDictionary

import numpy as np
import wgpu
from scipy import sparse

from ...gpu.device import Gpu, dispatch, words
from ...results.field import FieldLayout, Quantity
from ..outputs import drawn_edges, drawn_marks
from ..theory.kirchhoff import plane_stress_stiffness
from ..theory.thickness import ThicknessField
from .discretise import GridPlate
from .setup import Setup
from .stress_recovery import DRAWN_GHOST_DEPTH, StressRecovery, dilate

_LAYOUTS: WeakKeyDictionary[GridPlate, FieldLayout] = WeakKeyDictionary()


def layout_of(setup: Setup) -> FieldLayout:
    """One layout for all the runs of one shape, so that a renderer need not prepare it again."""
    if setup.plate not in _LAYOUTS:
        operator, scene, lattice = setup.operator, setup.scene, setup.operator.lattice
        ghosts = np.flatnonzero(
            dilate(lattice, operator.moves, DRAWN_GHOST_DEPTH) & ~operator.moves
        )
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


class _Stress:
    """Beside a held edge that cuts the cells, the values are too rough to differentiate twice, and
    so are the outer ghosts anywhere. There the stress is extrapolated from within."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._buffers: dict[Gpu, tuple[wgpu.GPUBuffer, wgpu.GPUBuffer]] = {}

    @cached_property
    def _recovery(self) -> StressRecovery:
        operator = self._setup.operator
        return StressRecovery(self._setup.scene, operator.lattice, operator.moves)

    def fill(self) -> tuple[np.ndarray, sparse.csr_array]:
        return self._recovery.extrapolation()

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
            halves = (self._recovery.is_reliable * H / 2).astype("f4")
            self._buffers[gpu] = gpu.upload(sizes, uniform=True), gpu.upload(halves)
        sizes, trusted = self._buffers[gpu]
        kernel = gpu.pipeline("plate/grid/stress", "von_mises")
        bindings = gpu.bind(kernel, dict(enumerate((sizes, plane, trusted, out))))
        dispatch(encoder, kernel, bindings, (ceil(lattice.nx / 16), ceil(lattice.ny / 16)))
