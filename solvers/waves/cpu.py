"""The stepper for machines with no hardware GPU.

A large grid is cut into strips, one for each core. Each has some of its neighbours' rows, so that
it can take several steps before they must be swapped again.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from ..numerics.simd import WIDTH, aligned
from . import cpu_kernel
from .setup import CAPACITY, PLANES, Setup

if TYPE_CHECKING:
    import wgpu

    from ..gpu.device import Gpu

# Steps between swaps. Each spoils two rows, and so does the cut itself.
_STEPS = 12
_HALO = 2 * _STEPS + 2
_FEWEST_ROWS, _FEWEST_NODES, _MOST_STRIPS = 3 * _HALO, 40_000, 8


def _padded(values: np.ndarray) -> np.ndarray:
    """With its rows made up to whole vectors."""
    made = aligned(*values.shape[:-1], -(-values.shape[-1] // WIDTH) * WIDTH)
    made[..., : values.shape[-1]] = values
    return made


def _coefficients(setup: Setup) -> tuple[np.ndarray, np.ndarray]:
    """The records, and where each vector's starts. One that is like the vector below it or to its
    left shares that record, so a uniform medium takes almost no memory."""
    operator, (x, y) = setup.operator, setup.operator.links
    gain, bend, friction = operator.gain, operator.bend, operator.friction
    foresight, friction = (bend > 0) * gain / 12, 0 * gain if friction is None else friction
    planes = [
        _padded(plane).reshape(len(gain), -1, WIDTH)
        for plane in (x, np.roll(x, -1, 1), y, gain, bend, foresight, friction)
    ]
    is_new, differs = np.zeros((2, *planes[0].shape[:2]), bool)
    for plane in planes:
        is_new[1:] |= (plane[1:] != plane[:-1]).any(axis=2)
        differs[:, 1:] |= (plane[:, 1:] != plane[:, :-1]).any(axis=2)
    is_new[0] = differs[:, 0] = True
    is_kept = is_new & (differs | ~np.roll(is_new, 1, 1))
    numbers = np.maximum.accumulate(np.cumsum(is_kept).reshape(is_new.shape) * is_new) - 1
    return _padded(np.hstack([plane[is_kept] for plane in planes])), numbers * cpu_kernel.RECORD


def _losses(setup: Setup) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The kernel's `columns`, `rows` and `plain`."""
    (across, up), lattice, friction = setup.damping, setup.plan.lattice, setup.operator.friction
    (ny, nx), alpha = lattice.shape, across.nodes
    is_high = np.arange(nx) >= nx // 2
    columns = [alpha, alpha * ~is_high, alpha * is_high, across.links[:-1], *across.matched[:, :-1]]
    rows = np.column_stack([up.nodes, up.links[1:], *up.matched[:, 1:], np.arange(ny) >= ny / 2])
    tank, (low, high) = lattice.span(0), lattice.layers(0)
    first = (tank.start // WIDTH + 1) * bool(low)
    last = (tank.stop - 1) // WIDTH if high else -(-nx // WIDTH)
    is_lossy = rows[:, :2].any(axis=1) | (friction is not None and friction.any(axis=1))
    plain = np.outer(~is_lossy, (first, max(first, last)))
    return _padded(np.array(columns)), rows.astype(np.float32), plain


class _Strip:
    """It answers for the rows `owned`, and holds the rows `held`."""

    def __init__(self, setup: Setup, tables: tuple, low: int, high: int) -> None:
        (ny, nx), (table, records, columns, rows, plain) = setup.plan.lattice.shape, tables
        self.owned, self.held = range(low, high), range(max(0, low - _HALO), min(ny, high + _HALO))
        held, first, pitch = np.s_[self.held.start : self.held.stop], self.held[0], columns.shape[1]
        self.state = aligned(PLANES, len(self.held), pitch)
        factors = np.array([setup.plan.lattice.aspect, setup.forgetting * setup.averages], "f4")
        self._grid = table, records[held], columns, rows[held], plain[held], *factors
        self._scratch = aligned(cpu_kernel.SCRATCH_ROWS, pitch)
        loads = setup.loads.rows.T.tocsr().tocoo()
        j, i = np.divmod(loads.coords[0].astype(np.intp), nx)
        self._loads = (
            np.searchsorted(j, np.arange(first, self.held.stop + 1)), i,
            loads.coords[1].astype(np.intp), loads.data.astype(np.float32),
        )  # fmt: skip
        probes = setup.probes.tocoo()
        j, i = np.divmod(probes.coords[1].astype(np.intp), nx)
        is_own = (j >= low) & (j < high)
        parts = probes.coords[0].astype(np.intp), (j - first) * pitch + i, probes.data.astype("f4")
        self._probes = tuple(part[is_own] for part in parts)

    def rows(self, rows: range) -> np.ndarray:
        return self.state[:, rows.start - self.held.start : rows.stop - self.held.start]

    def advance(self, pushes: np.ndarray, readings: np.ndarray) -> None:
        cpu_kernel.advance(
            self.state, self._grid, self._loads, pushes, self._probes, readings, self._scratch
        )


class CpuStepper:
    name = "cpu"

    def __init__(self, setup: Setup, strips: int = 0) -> None:
        self._shape, self._probe_count = setup.plan.lattice.shape, len(setup.probes.indptr) - 1
        self.capacity = CAPACITY // max(1, setup.loads.channels, self._probe_count)
        ny, nx = self._shape
        self.export_size = 4 * PLANES * ny * nx
        cores = min(os.cpu_count() or 1, _MOST_STRIPS)
        strips = strips or max(1, min(cores, ny // _FEWEST_ROWS, ny * nx // _FEWEST_NODES))
        tables, cuts = (
            (*_coefficients(setup), *_losses(setup)),
            np.arange(strips + 1) * ny // strips,
        )
        self._strips = [_Strip(setup, tables, *ends) for ends in pairwise(cuts.tolist())]
        self._pool = ThreadPoolExecutor(max(1, strips - 1), "strip")

    def advance(self, pushes: np.ndarray) -> np.ndarray:
        first, *others = self._strips
        readings = np.zeros((len(self._strips), len(pushes), self._probe_count), np.float32)
        each = _STEPS if others else max(1, len(pushes))
        for start in range(0, max(1, len(pushes)), each):
            part = np.s_[start : start + each]
            begun = [
                self._pool.submit(strip.advance, pushes[part], own[part])
                for strip, own in zip(others, readings[1:], strict=True)
            ]
            first.advance(pushes[part], readings[0, part])
            for work in begun:
                work.result()
            self._swap()
        return readings.sum(axis=0)

    def _swap(self) -> None:
        for low, high in pairwise(self._strips):
            cut = high.owned.start
            below, above = range(high.held.start, cut), range(cut, low.held.stop)
            high.rows(below)[:], low.rows(above)[:] = low.rows(below), high.rows(above)

    def read(self, planes: int = PLANES) -> np.ndarray:
        parts = [strip.rows(strip.owned)[:planes, :, : self._shape[1]] for strip in self._strips]
        return np.concatenate(parts, axis=1)

    def write(self, state: np.ndarray) -> None:
        for strip in self._strips:
            strip.state[..., : self._shape[1]] = state[:, strip.held.start : strip.held.stop]

    def export(self, gpu: "Gpu") -> "wgpu.GPUBuffer":
        return gpu.upload(self.read())

    def restore(self, gpu: "Gpu", exported: "wgpu.GPUBuffer") -> None:
        self.write(gpu.read(exported, self.export_size // 4).reshape(PLANES, *self._shape))
