"""What a run records: weighted sums of the state, and the traces that are made from them.

A record is `rows @ [w, d]`, which a stepper takes every few steps. It holds, in order:

    probes        w, d, w_xx, w_yy and w_xy, each for all the probes and pickups in turn
    microphones   a sum for each tap of each microphone
    rigid motion  the amount of each rigid motion in w, and then in d

The records are filtered and decimated to the sample rate.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ...core.progress import Progress
from ...dsp.decimation import Decimator, slope_kernel, value_kernel
from ...results.result import Traces
from ...scene.plate.schema import PlateScene
from ..outputs import make_traces
from ..theory.kirchhoff import face_stresses, stiffness_parameter
from ..theory.thickness import ThicknessField
from .discretisation import GridPlate
from .microphones import MicrophoneDelayLine, discretise_microphone
from .sampling import curvature_rows, sample_rows
from .timing import GridTiming

# The two halves of the state.
_W = 0
_D = 1
# The orders in x and y of the curvatures that a probe records.
_CURVATURES = (2, 0), (0, 2), (1, 1)
# The rows of a record for each probe: w, d and the curvatures.
_ROWS_PER_PROBE = 2 + len(_CURVATURES)


class _RecordBlock(NamedTuple):
    """Some rows of a record over the lattice's nodes, and the half of the state that they read."""

    rows: sparse.csr_array
    half: int

    def over_state(self, nodes: int) -> sparse.csr_array:
        """Return the rows in f32 over the whole state, shape (rows, 2 × nodes)."""
        rows = self.rows
        parts = (
            rows.data.astype(np.float32, copy=False),
            rows.indices + self.half * nodes,
            rows.indptr,
        )
        return sparse.csr_array(parts, shape=(len(rows.indptr) - 1, 2 * nodes))

    def read_motions(self, motions: np.ndarray) -> np.ndarray:
        """Return what the rows read of each motion in w, then in d; shape (rows, 2 × motions)."""
        return np.kron(np.eye(2)[[self.half]], self.rows @ motions.T)


class GridRecorder:
    """Defines the records of a run, and turns them into its traces."""

    def __init__(
        self, scene: PlateScene, plate: GridPlate, timing: GridTiming, progress: Progress
    ) -> None:
        operator = plate.operator
        self._scene = scene
        self._rigid_planes = plate.rigid_planes
        self._samples = timing.samples
        # The frequency in Hz of the grid's highest mode, at the longest stable step.
        self._bandwidth = stiffness_parameter(scene.plate) * np.sqrt(operator.max_eigenvalue) / 4

        points = np.reshape([probe.at for probe in scene.motion_sensors], (-1, 2))
        self._probe_thicknesses = ThicknessField(scene).at(points)
        probe_rows = sample_rows(operator.ghosts, points)
        blocks = [_RecordBlock(probe_rows, _W), _RecordBlock(probe_rows, _D)]
        blocks += [
            _RecordBlock(curvature_rows(operator, scene, *order), _W) for order in _CURVATURES
        ]
        self._delay_lines: list[MicrophoneDelayLine] = []
        for microphone, part in progress.split(scene.microphones):
            rows, delay_line = discretise_microphone(
                scene.region, operator, microphone.at, timing, part
            )
            blocks.append(_RecordBlock(rows, _D))
            self._delay_lines.append(delay_line)

        motions = np.zeros((len(plate.rigid_planes), operator.lattice.size))
        motions[:, operator.unknowns] = plate.rigid_motions()
        # What each sum reads of each rigid motion. Subtracting it hides that motion, and the jumps
        # that removing it makes, which would be heard as clicks.
        self._rigid_readings = np.vstack([block.read_motions(motions) for block in blocks])
        at_fingers = (
            sample_rows(operator.ghosts, [finger.at for finger in scene.fingers]) @ motions.T
        )
        # The projection onto the rigid motions that move no finger.
        self._undamped_projection = np.eye(len(motions)) - np.linalg.pinv(at_fingers) @ at_fingers
        rigid_rows = sparse.csr_array(motions * operator.masses)
        blocks += [_RecordBlock(rigid_rows, _W), _RecordBlock(rigid_rows, _D)]
        #: The matrix that gives a record from the state [w, d], in f32.
        self.rows = sparse.csr_array(
            sparse.vstack([block.over_state(operator.lattice.size) for block in blocks])
        )

        self._probe_row_count = _ROWS_PER_PROBE * len(points)
        self._decimator = _make_decimator(timing, len(points), len(self._delay_lines))
        self._lags = [0] * self._probe_row_count + [each.lag for each in self._delay_lines]
        self._signals = np.zeros((len(self._lags), timing.samples))
        self._samples_filtered = 0
        self._queue: list[np.ndarray] = []

    def removable_rigid_motion(self, record: np.ndarray) -> np.ndarray:
        """Return the planes (a, b, c) of the rigid motion in w and in d at a record, shape (2, 3).

        A rigid velocity that moves a finger is left out, since the finger's force depends on it.
        """
        w, d = record[len(self._rigid_readings) :].astype(float).reshape(2, -1)
        return np.array([w, self._undamped_projection @ d]) @ self._rigid_planes

    def enqueue(self, records: np.ndarray) -> None:
        """Take the next records, shape (records, rows). They wait until `flush` is called."""
        if len(records):
            self._queue.append(records)

    def flush(self) -> None:
        """Filter all the records that are waiting into the traces."""
        while self._queue:
            self._filter(self._queue.pop(0))

    def _filter(self, records: np.ndarray) -> None:
        sums, rigid_amounts = np.hsplit(records.astype(float), [len(self._rigid_readings)])
        sums -= np.einsum("nk,rk->nr", rigid_amounts, self._rigid_readings)
        widths = [self._probe_row_count] + [each.tap_count for each in self._delay_lines]
        probes, *taps = np.hsplit(sums, np.cumsum(widths)[:-1])
        sounds = [
            line.push(tap_sums) for line, tap_sums in zip(self._delay_lines, taps, strict=True)
        ]
        output = self._decimator.push(np.vstack([probes.T, *sounds]))
        for signal, values, lag in zip(self._signals, output, self._lags, strict=True):
            start = self._samples_filtered + lag  # which is −1 at first for a very near microphone
            target = signal[max(0, start) : max(0, start + len(values))]
            target[:] = values[max(0, -start) :][: len(target)]
        self._samples_filtered += output.shape[1]

    def traces(self) -> Traces:
        """Return the signals so far."""
        self.flush()
        samples = min(self._samples, max(0, self._samples_filtered - 1))
        probes, pressures = np.vsplit(self._signals[:, :samples], [self._probe_row_count])
        contacts = []
        for n, thickness in enumerate(self._probe_thicknesses):
            w, velocity, *curvatures = probes[n :: len(self._probe_thicknesses)]
            stresses = face_stresses(self._scene.plate, thickness, np.array(curvatures))
            contacts.append((w, velocity, *stresses))
        return make_traces(self._scene, contacts, pressures, self._bandwidth)


def _make_decimator(timing: GridTiming, probes: int, microphones: int) -> Decimator:
    """Make the filter from records to samples, with a channel for each row of the signals.

    It also turns d into the velocity at the sample's own time, and differentiates the microphones'
    signals into pressures.
    """
    factor = timing.oversampling
    value = value_kernel(factor)
    velocity = value_kernel(factor, ahead=timing.dt * timing.sample_rate / 2) / timing.dt
    derivative = slope_kernel(factor) * timing.sample_rate
    kernels = [value, velocity, value, value, value, derivative]
    counts = [probes] * _ROWS_PER_PROBE + [microphones]
    return Decimator(np.repeat(kernels, counts, axis=0), factor)
