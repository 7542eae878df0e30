"""What a run records: weighted sums of the state, and the traces made from them.

A record is `rows @ [w, d]`, which a stepper takes every few steps. It holds five sums for each
probe, one for each delay to each microphone, and the rigid motion of w and of d.

The sound is the Rayleigh integral p(t) = ρ / (2π) ∫ w_tt(t − R / c) / R dA. Nodes are grouped by
their delay, with cubic weights between records; here the groups are shifted, added, and
differentiated once more.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ...acoustics.air import AIR_DENSITY, SPEED_OF_SOUND
from ...dsp.decimation import Decimator, slope_kernel, value_kernel
from ...numerics.interpolation import cubic_weights
from ...results.result import Traces
from ...scene.plate.schema import Microphone, PlateScene
from ..outputs import make_traces
from ..theory.kirchhoff import face_stresses, stiffness_parameter
from ..theory.thickness import ThicknessField
from .discretise import GridPlate
from .operator import Operator
from .sampling import curvature_rows, sample_rows
from .timing import Timing

# A probe has rows for w, d and these derivatives of w in x and y.
_CURVATURES = ((2, 0), (0, 2), (1, 1))
_PROBE_ROWS = 2 + len(_CURVATURES)


@dataclass(eq=False)
class _DelayLine:
    """Adds up one microphone's groups: group g arrives g records after `lag` samples."""

    lag: int
    waiting: np.ndarray

    def push(self, groups: np.ndarray) -> np.ndarray:
        count, width = groups.shape
        arrival = np.add.outer(np.arange(count), np.arange(width))
        total = np.bincount(arrival.ravel(), groups.ravel(), count + width)
        total[:width] += self.waiting
        self.waiting = total[count:]
        return total[:count]


def _delay_groups(
    operator: Operator, microphone: Microphone, timing: Timing
) -> tuple[sparse.csr_array, int]:
    """Rows over d that sum ρ v dA / (2π R) by delay, and the samples that all delays share."""
    x, y, z = microphone.at
    nodes, dt = operator.moving, timing.dt
    distance = np.hypot(np.hypot(*(operator.lattice.positions(nodes) - (x, y)).T), z)
    # d / dt is the velocity half a step before its record.
    delay = (distance / SPEED_OF_SOUND - dt / 2) / (timing.stride * dt)
    whole = np.floor(delay).astype(np.int64)
    lag = int(whole.min() - 1) // timing.oversampling
    gain = np.sign(z) * AIR_DENSITY / (2 * np.pi * dt) * operator.areas[nodes] / distance
    weights = (cubic_weights(delay - whole) * gain[:, None]).astype(np.float32)
    groups = (whole - lag * timing.oversampling).astype(np.int32)[:, None] + np.arange(
        -1, 3, dtype=np.int32
    )
    starts = np.concatenate([[0], np.cumsum(4 * operator.moves)]).astype(np.int32)
    shape = (groups.max() + 1, operator.lattice.size)
    return sparse.csc_array((weights.ravel(), groups.ravel(), starts), shape=shape).tocsr(), lag


def _over_state(rows: sparse.csr_array, half: int, size: int) -> sparse.csr_array:
    parts = (rows.data.astype(np.float32, copy=False), rows.indices + half * size, rows.indptr)
    return sparse.csr_array(parts, shape=(len(rows.indptr) - 1, 2 * size))


class Recorder:
    def __init__(self, scene: PlateScene, plate: GridPlate, timing: Timing) -> None:
        self._scene, self._planes, self._timing = scene, plate.planes, timing
        operator, size = plate.operator, plate.operator.lattice.size
        points = [probe.at for probe in scene.contacts]
        self._thicknesses = ThicknessField(scene).at(np.reshape(points, (-1, 2)))
        # Each block of rows, with the half of the state that it reads.
        blocks = [(sample_rows(operator, points), half) for half in (0, 1)]
        blocks += [(curvature_rows(operator, scene, *order), 0) for order in _CURVATURES]
        self._lines = []
        for microphone in scene.microphones:
            groups, lag = _delay_groups(operator, microphone, timing)
            blocks.append((groups, 1))
            self._lines.append(_DelayLine(lag, np.zeros(len(groups.indptr) - 1)))
        motions = np.zeros((len(plate.planes), size))
        motions[:, operator.moving] = plate.rigid_motions()
        touched = sample_rows(operator, [finger.at for finger in scene.fingers]) @ motions.T
        self._untouched = np.eye(len(motions)) - np.linalg.pinv(touched) @ touched
        # What each sum reads of each rigid motion. Taken off again, it hides that motion and the
        # jumps made by removing it, which would be heard as clicks.
        self._leaks = np.vstack(
            [np.kron(np.eye(2)[[half]], rows @ motions.T) for rows, half in blocks]
        )
        blocks += [(sparse.csr_array(motions * operator.masses), half) for half in (0, 1)]
        self.rows = sparse.csr_array(sparse.vstack([_over_state(*block, size) for block in blocks]))

        factor = timing.oversampling
        plain = value_kernel(factor)
        velocity = value_kernel(factor, ahead=timing.dt * timing.sample_rate / 2) / timing.dt
        kernels = [plain, velocity, plain, plain, plain, slope_kernel(factor) * timing.sample_rate]
        counts = [len(points)] * _PROBE_ROWS + [len(self._lines)]
        self._decimator = Decimator(np.repeat(kernels, counts, axis=0), factor)
        self._lags = [0] * sum(counts[:-1]) + [line.lag for line in self._lines]
        self._signals = np.zeros((sum(counts), timing.samples))
        self._made, self._waiting = 0, list[np.ndarray]()
        self._bandwidth = (
            stiffness_parameter(scene.plate) * np.sqrt(operator.top) / 4
        )  # Hz, at the longest step

    def rigid_motion(self, record: np.ndarray) -> np.ndarray:
        """The planes (a, b, c) that w and d held at a record, but for a drift that a finger
        feels."""
        w, d = record[len(self._leaks) :].astype(float).reshape(2, -1)
        return np.array([w, self._untouched @ d]) @ self._planes

    def add(self, records: np.ndarray) -> None:
        """Take the next records, shape (n, rows). They wait until there is time or need."""
        self._waiting += [records] * bool(len(records))

    def catch_up(self) -> None:
        while self._waiting:
            self._filter(self._waiting.pop(0))

    def _filter(self, records: np.ndarray) -> None:
        sums, rigid = np.hsplit(records.astype(float), [len(self._leaks)])
        sums -= np.einsum("nk,rk->nr", rigid, self._leaks)
        widths = [len(self._lags) - len(self._lines)] + [len(line.waiting) for line in self._lines]
        probes, *groups = np.hsplit(sums, np.cumsum(widths)[:-1])
        sounds = [line.push(own) for line, own in zip(self._lines, groups, strict=True)]
        output = self._decimator.push(np.vstack([probes.T, *sounds]))
        for signal, values, lag in zip(self._signals, output, self._lags, strict=True):
            start = self._made + lag
            target = signal[max(0, start) : max(0, start + len(values))]
            target[:] = values[max(0, -start) :][: len(target)]
        self._made += output.shape[1]

    def traces(self) -> Traces:
        self.catch_up()
        scene, count = self._scene, len(self._scene.contacts)
        samples = min(self._timing.samples, max(0, self._made - 1))
        signals = self._signals[:, :samples]
        contacts = []
        for n, thickness in enumerate(self._thicknesses):
            w, v, *curvatures = signals[n : _PROBE_ROWS * count : count]
            contacts.append((w, v, *face_stresses(scene.plate, thickness, np.array(curvatures))))
        return make_traces(scene, contacts, signals[_PROBE_ROWS * count :], self._bandwidth)
