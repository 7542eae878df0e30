"""Stepping in blocks, each of which is checked before anything is heard of it.

The step is only conditionally stable. So every block balances its books: the change in energy
against the work of the strikes and the loss. One that does not is taken again at half the step.
Blocks depend on the scene and the device alone, so a run repeats exactly however it is batched,
as it must for a film of chaos to match its sound.
"""

from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Protocol

import numpy as np

from .gong import Gong
from .model import Model
from .scheme import Scheme

# The rows of a state: q; v; its sum over the gong's own last step; the energy that has been given
# less that lost; and the magnitude of that given.
Q, V, MOVED, GIVEN, EFFORT = range(5)
# The books may be out by this part of the greatest energy: half of it at the gong's own step, and
# half of what is left at each finer one. The finest is given up only when it is hopeless.
_DRIFT, _HOPELESS = 0.02, 0.25
MOST_SPLITS = 32
# A coarser one is tried again once the energy has fallen to this part.
_CALM = 1 / 6

#: For each: where in a moment it begins, and a matrix from that many entries to records.
Readings = list[tuple[int, np.ndarray]]


def moment_size(model: Model) -> int:
    """A moment is q, MOVED, the next change in MOVED, and K̂ by class. The change is kept before
    it is rounded into v: differences of v would hiss."""
    return 3 * model.slots + 2 * model.kinds * model.halves * model.radii


def work_of(model: Model) -> int:
    """Multiplications in a step."""
    transforms = 16 * model.kinds * model.halves * model.quadrant
    return model.radii * (transforms + 6 * model.slots + model.kinds * len(model.G) * model.radii)


def block_length(model: Model, readings: Readings, work: float) -> int:
    """The steps that make about so much work, and fit in 32 MB."""
    each = work_of(model) + sum(matrix.size for _, matrix in readings) / 8
    widest = max(moment_size(model), sum(matrix.shape[1] for _, matrix in readings))
    return int(np.clip(min(work / each, 2**23 / widest), MOST_SPLITS, 4096))


class Stepper(Protocol):
    name: str
    #: The most steps in a block.
    length: int

    def advance(
        self, state: np.ndarray, scheme: Scheme, count: int, pushes: tuple[int, np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        """The state after `count` of the gong's own steps, and the records before each."""
        ...

    def moment(self, index: int) -> np.ndarray:
        """Of the last block."""
        ...


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """`drift` is how far the books are out since the step last grew, and `strain` the greatest
    energy since it last changed. `scale` is the greatest of all."""

    step: int
    state: np.ndarray
    splits: int = 1
    energy: float = 0.0
    drift: float = 0.0
    strain: float = 0.0
    scale: float = 0.0

    def packed(self) -> np.ndarray:
        """As 32-bit words."""
        head = np.array(
            [self.step, self.splits, self.energy, self.drift, self.strain, self.scale], float
        )
        return np.concatenate([head.view(np.float32), self.state.ravel()])

    @classmethod
    def unpacked(cls, words: np.ndarray) -> "Checkpoint":
        step, splits, *books = words[:12].copy().view(float).tolist()
        return cls(int(step), words[12:].reshape(3, -1), int(splits), *books)


@dataclass(frozen=True, eq=False)
class Block:
    """`error` is what it adds to the books' error."""

    start: Checkpoint
    end: Checkpoint
    records: np.ndarray
    error: float


class Blocks:
    def __init__(self, gong: Gong, stepper: Stepper, steps: int) -> None:
        self._stepper, self._steps, self._scheme = stepper, steps, cache(partial(Scheme, gong))
        self.rest = Checkpoint(0, np.zeros((3, gong.model.slots), np.float32))

    def after(self, start: Checkpoint) -> Block | None:
        """None if it blows up at the finest step too."""
        if start.splits > 1 and start.energy < _CALM * start.strain:
            start = replace(self._split(start, start.splits // 2), drift=0.0)
        while True:
            block, is_finest = self._taken(start), start.splits == MOST_SPLITS
            allowed = _HOPELESS if is_finest else _DRIFT * (1 - 0.5 / start.splits)
            if block and abs(block.end.drift) <= allowed * block.end.scale:
                return block
            if is_finest:
                return None
            start = self._split(start, 2 * start.splits)

    def _split(self, start: Checkpoint, splits: int) -> Checkpoint:
        state, old = start.state.copy(), self._scheme(start.splits)
        state[V] = (old.halved if splits > old.splits else old.doubled)(
            *state[[Q, V]].astype(float)
        )
        energy = self._scheme(splits).energy(*state[[Q, V]].astype(float))
        return Checkpoint(start.step, state, splits, energy, start.drift, scale=start.scale)

    def _taken(self, start: Checkpoint) -> Block | None:
        scheme, splits = self._scheme(start.splits), start.splits
        stop = min(self._steps, start.step + self._stepper.length // splits)
        pushes = scheme.pushes(start.step * splits, stop * splits)
        state, records = self._stepper.advance(
            np.pad(start.state, ((0, 2), (0, 0))), scheme, stop - start.step, pushes
        )
        if not (abs(state[Q]) < 1e6).all() or not np.isfinite(state).all():
            return None
        energy = scheme.energy(*state[[Q, V]].astype(float))
        given, effort = state[[GIVEN, EFFORT]].sum(axis=1, dtype=float).tolist()
        error = energy - start.energy - given
        scale = max(start.scale, start.energy + given, effort / 2, 1e-30)
        end = Checkpoint(
            stop, state[:3], splits, energy, start.drift + error, max(start.strain, energy), scale
        )
        return Block(start, end, records, error)
