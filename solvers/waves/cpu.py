"""The stepper for machines with no hardware GPU."""

from typing import TYPE_CHECKING

import numpy as np

from . import cpu_kernel
from .setup import CAPACITY, PLANES, Setup

if TYPE_CHECKING:
    import wgpu

    from ..gpu.device import Gpu


class CpuStepper:
    name = "cpu"

    def __init__(self, setup: Setup) -> None:
        operator, lattice, (across, up) = setup.operator, setup.plan.lattice, setup.damping
        (ny, nx), probes = lattice.shape, setup.probes
        self._probe_count = len(probes.indptr) - 1
        self.capacity = CAPACITY // max(1, setup.loads.channels, self._probe_count)
        self._state = np.zeros((PLANES, ny, nx), np.float32)
        self.export_size = self._state.nbytes
        friction = np.zeros((1, nx), np.float32) if operator.friction is None else operator.friction
        self._grid = (
            operator.order, np.float32(lattice.aspect), operator.links, operator.gain, operator.bend
        )  # fmt: skip
        # The spans at the sides are rounded up to whole vectors.
        low, high = (
            min(nx, (-(-(layer + 8) // 16) * 16 + more) * (layer > 0))
            for more, layer in zip((1, 0), lattice.layers(0), strict=True)
        )
        self._losses = (
            (across.nodes, across.links, across.matched), (up.nodes, up.links, up.matched),
            low, max(low, nx - high), friction,
            np.broadcast_to(friction.any(axis=1), ny).copy(),
            np.float32(setup.forgetting * setup.averages),
        )  # fmt: skip
        self._scratch = np.zeros((cpu_kernel.SCRATCH_ROWS, nx), np.float32)
        loads = setup.loads.rows.tocoo()
        order = np.argsort(loads.coords[1], kind="stable")
        rows, columns = np.divmod(loads.coords[1][order].astype(np.intp), nx)
        self._loads = (
            np.searchsorted(rows, np.arange(ny + 1)), columns,
            loads.coords[0][order].astype(np.intp), loads.data[order].astype(np.float32),
        )  # fmt: skip
        self._probes = (
            probes.indptr.astype(np.intp),
            *np.divmod(probes.indices.astype(np.intp), nx),
            probes.data.astype(np.float32),
        )

    def advance(self, pushes: np.ndarray) -> np.ndarray:
        readings = np.zeros((len(pushes), self._probe_count), np.float32)
        cpu_kernel.advance(
            self._state, self._grid, self._losses, self._loads, pushes, self._probes, readings,
            self._scratch,
        )  # fmt: skip
        return readings

    def read(self, planes: int = PLANES) -> np.ndarray:
        return self._state[:planes].copy()

    def write(self, state: np.ndarray) -> None:
        self._state[:] = state

    def export(self, gpu: "Gpu") -> "wgpu.GPUBuffer":
        return gpu.upload(self._state)

    def restore(self, gpu: "Gpu", exported: "wgpu.GPUBuffer") -> None:
        self._state[:] = gpu.read(exported, self._state.size).reshape(self._state.shape)
