"""The sources on the grid. Each channel is one signal, pushing on a fixed pattern of nodes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from scipy import sparse

from ..scene.waves.schema import WaveScene
from ..scene.waves.sources import Source
from .operator import Operator
from .plan import Plan
from .pml import Damping
from .points import reading_rows
from .signals import Signal

# A line is a row of points this many cells apart.
_PITCH = 0.5


@dataclass(frozen=True, eq=False)
class _Voice:
    """The channels of one source: one for each delay; or a line, and its run into the layers."""

    source: Source
    signal: Signal
    delays: np.ndarray

    def totals(self, start: int, stop: int, dt: float, order: int) -> np.ndarray:
        """The sum of each channel's pushes before each step from `start` to `stop`, both included.

        For a point that is Q / dt, half a step earlier. A line is driven by the signal's slope.
        The second difference makes up for the averaging over a step, and at fourth order for the
        term in G (see operator.py).
        """
        source, is_line = self.source, self.source.form == "line"
        steps = np.arange(start - 1.5 - is_line / 2, stop + 1 + is_line / 2)
        t = steps[:, None] * dt - source.time - self.delays
        flow = source.amplitude / dt * self.signal.repeated(t, source.repeat)
        flow = np.diff(flow, axis=0) if is_line else flow
        totals = flow[1:-1] + ((order == 4) / 6 - (1 + is_line) / 24) * np.diff(flow, 2, axis=0)
        totals[0] *= start > 0
        return totals


class Loads:
    """`rows` has each channel's pattern, as the change of d for a push of one."""

    def __init__(
        self, scene: WaveScene, plan: Plan, operator: Operator, damping: tuple[Damping, Damping]
    ) -> None:
        self._dt, self._order, self._voices = plan.dt, operator.order, []
        lattice, blocks = plan.lattice, [sparse.csr_array((0, plan.lattice.nodes))]
        for source, signal in zip(scene.sources, plan.signals, strict=True):
            if source.form == "line":
                rows, delays = _line_rows(source, operator, damping), np.zeros(1)
            else:
                points = source.points()
                inside = (abs(points) / scene.tank.size).max(axis=1) <= 0.5 + 1e-9
                rows = reading_rows(operator, points * inside[:, None])
                rows = sparse.diags_array(inside / len(points)) @ rows
                rows = _weighted(rows, operator.lightness)
                speed = operator.courant_at(rows.indices) * lattice.spacing[0] / plan.dt
                delays = _delays(source, points, speed)
            blocks.append(rows)
            self._voices.append(_Voice(source, signal, delays))
        self.rows = _weighted(sparse.vstack(blocks), operator.gain) * np.sqrt(lattice.aspect)
        self.channels = len(self.rows.indptr) - 1

    def pushes(self, start: int, stop: int) -> np.ndarray:
        """For each step from `start` and each channel."""
        columns = [np.empty((stop - start, 0))]
        for voice in self._voices:
            totals = voice.totals(start, stop, self._dt, self._order)
            columns.append(np.diff(totals, axis=0))
            if voice.source.form == "line":
                columns.append(totals[1:] + totals[:-1])
        return np.hstack(columns).astype(np.float32)

    def pushed(self, step: int) -> np.ndarray:
        """All that has been added to d at each node before a step, leaving out the layers."""
        totals = [np.empty(0)]
        for voice in self._voices:
            totals.append(voice.totals(step, step, self._dt, self._order)[0])
            totals += [np.zeros(1)] * (voice.source.form == "line")
        return np.concatenate(totals) @ self.rows


def _weighted(rows: Any, by_node: np.ndarray) -> sparse.csr_array:
    rows = sparse.csr_array(rows)
    rows.data = rows.data * by_node.ravel()[rows.indices]
    return rows


def _delays(source: Source, points: np.ndarray, speed: float) -> np.ndarray:
    """That make the elements' waves arrive together, far along the beam or at its focus."""
    angle = np.radians(source.rotation - 90 + source.steering)
    beam, offsets = np.array([np.cos(angle), np.sin(angle)]), points - source.at
    paths = np.hypot(*(source.focus * beam - offsets).T) if source.focus else -offsets @ beam
    return (paths.max() - paths) / speed


def _line_rows(
    source: Source, operator: Operator, damping: tuple[Damping, Damping]
) -> sparse.csr_array:
    """A sheet of strength 2 s_t / c sends p = s each way.

    A line that meets an open side squarely runs on through the layer, so that its wave has no end
    to bend round. The layer's equation is multiplied by 1 + σ / s, so there the sheet is too: the
    second row is for the push's integral.
    """
    lattice = operator.lattice
    line = shapely.LineString(lattice.places(source.ends(np.array(lattice.size))))
    ends = shapely.get_coordinates(line & shapely.box(0, 0, *lattice.cells).buffer(1e-6, 1))
    ends = ends.clip(0, lattice.cells)[[0, -1]]
    count = int(np.ceil(np.hypot(*(ends[1] - ends[0])) / _PITCH - 1e-6)) or 1
    places = ends[0] + np.outer(np.arange(0.5, count) / count, ends[1] - ends[0])
    rows = reading_rows(operator, lattice.positions(places))
    sheet = sparse.coo_array(sparse.csr_array(np.ones((1, count))) @ rows)
    nodes, weights = (
        sheet.coords[1],
        sheet.data * np.hypot(*(ends[1] - ends[0]) * lattice.spacing) / count,
    )
    stretch = np.zeros(len(nodes))
    for axis in (0, 1):
        if abs(ends[1, 1 - axis] - ends[0, 1 - axis]) < 0.01 * abs(ends[1, axis] - ends[0, axis]):
            nodes, weights = _run_on(operator, ends[:, axis], axis, nodes, weights)
            stretch = damping[axis].nodes[np.divmod(nodes, lattice.shape[1])[1 - axis]]
    # 2 / c times the ρ₀ / ρ of a point source, and over the dt of the slope.
    weights = weights * 2 * (operator.lightness.ravel()[nodes] / operator.speed.ravel()[nodes])
    weights /= operator.courant
    data = np.concatenate([weights, weights * stretch]) / lattice.spacing[0]
    where = np.repeat([0, 1], len(nodes)), np.tile(nodes, 2)
    rows = sparse.csr_array((data, where), (2, lattice.nodes))
    rows.eliminate_zeros()
    return rows


def _run_on(
    operator: Operator, ends: np.ndarray, axis: int, nodes: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Where a line along this axis reaches an open side, repeat its last whole cell outwards."""
    lattice, stride = operator.lattice, operator.lattice.shape[1] ** axis
    tank, whole = lattice.span(axis), lattice.span(axis, True)
    for reaches, last, out, end in (
        (ends.min() < 0.5, tank.start + 2, -1, whole.start),
        (ends.max() > lattice.cells[axis] - 0.5, tank.stop - 3, 1, whole.stop - 1),
    ):
        if reaches and abs(end - last) > 2:
            beyond = (np.divmod(nodes, lattice.shape[1])[1 - axis] - last) * out
            copies = np.add.outer(out * stride * np.arange(abs(end - last) + 1), nodes[beyond == 0])
            nodes = np.concatenate([nodes[beyond < 0], copies.ravel()])
            weights = np.concatenate(
                [weights[beyond < 0], np.tile(weights[beyond == 0], len(copies))]
            )
    return nodes, weights
