"""The `Radiator` of one microphone, as rows over the grid and a delay line over the records.

The radiator's taps are one record apart. A stepper sums the plate's velocity for each tap, and the
delay line shifts and adds those sums. That gives the time integral of the pressure, which the
recorder differentiates.
"""

import numpy as np
from scipy import sparse

from ...acoustics.radiator import Radiator
from ...core.progress import Progress
from ...geometry.region import Region
from .operator import GridOperator
from .timing import GridTiming

# The rows are built for this many nodes at a time, so that their f64 form is never held whole.
_CHUNK_NODES = 2**18


class MicrophoneDelayLine:
    """Turns the records of one microphone's taps into its signal, a batch at a time."""

    def __init__(self, taps: range, oversampling: int) -> None:
        """`taps` has each tap's delay in records, and `oversampling` records make one sample."""
        self.tap_count = len(taps)
        #: The whole samples of delay that all the taps share. `push` leaves them out.
        self.lag = taps.start // oversampling
        self._delays = np.array(taps) - self.lag * oversampling
        self._in_flight = np.zeros(self._delays[-1] + 1)

    def push(self, tap_sums: np.ndarray) -> np.ndarray:
        """Take the next records' sums, shape (records, taps), and return as many of the signal."""
        count = len(tap_sums)
        arrivals = np.add.outer(np.arange(count), self._delays)
        signal = np.bincount(arrivals.ravel(), tap_sums.ravel(), count + len(self._in_flight))
        signal[: len(self._in_flight)] += self._in_flight
        self._in_flight = signal[count:]
        return signal[:count]


def discretise_microphone(
    region: Region,
    operator: GridOperator,
    position: tuple[float, ...],
    timing: GridTiming,
    progress: Progress,
) -> tuple[sparse.csr_array, MicrophoneDelayLine]:
    """Return the rows and the delay line of a microphone at a position in metres.

    The rows give each tap's sum in Pa·s from d. They are in f32, with shape (taps, nodes).
    """
    # d / dt is the velocity half a step before its record. An unknown's cell is mostly plate, but
    # the node itself may be off it, so there is a margin of one cell.
    radiator = Radiator.over(
        region,
        position,
        step=timing.steps_per_record * timing.dt,
        offset=timing.dt / 2,
        margin=max(operator.lattice.spacing),
    )
    rows = _velocity_rows(radiator, operator, timing.dt, progress)
    # The taps at each end that no node reaches would only cost the steppers time.
    first, last = np.flatnonzero(np.diff(rows.indptr))[[0, -1]].tolist()
    taps = radiator.taps[first : last + 1]
    parts = rows.data, rows.indices, rows.indptr[first : last + 2]
    used_rows = sparse.csr_array(parts, shape=(len(taps), operator.lattice.size))
    return used_rows, MicrophoneDelayLine(taps, timing.oversampling)


def _velocity_rows(
    radiator: Radiator, operator: GridOperator, dt: float, progress: Progress
) -> sparse.csr_array:
    """Return a radiator's matrix in f32 over d, which is velocity × dt, shape (taps, nodes)."""
    lattice, unknowns = operator.lattice, operator.unknowns
    chunks = []
    for start in progress.track(range(0, len(unknowns), _CHUNK_NODES)):
        nodes = unknowns[start : start + _CHUNK_NODES]
        matrix = radiator.matrix(lattice.positions(nodes), operator.areas[nodes] / dt)
        matrix.data = matrix.data.astype(np.float32)
        chunks.append(matrix)
    rows = chunks[0] if len(chunks) == 1 else sparse.csr_array(sparse.hstack(chunks))
    columns = unknowns.astype(np.int32)[rows.indices]
    return sparse.csr_array(
        (rows.data, columns, rows.indptr), shape=(len(radiator.taps), lattice.size)
    )
