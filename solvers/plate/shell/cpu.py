"""The stepper for machines with no hardware GPU."""

import numpy as np

from ...numerics.simd import WIDTH
from . import cpu_kernel
from .model import Model, fours
from .scheme import Scheme
from .stepping import Readings, block_length, moment_size

# Multiplications in a block: some 15 ms.
_WORK = 3e8


def laned(values: np.ndarray) -> np.ndarray:
    """In f32, with the last axis padded to whole lanes that each lie in one cache line."""
    shape = (*values.shape[:-1], values.shape[-1] + -values.shape[-1] % WIDTH)
    room = np.zeros(np.prod(shape) + WIDTH, np.float32)
    made = room[-room.ctypes.data // 4 % WIDTH :][: np.prod(shape)].reshape(shape)
    made[..., : values.shape[-1]] = values
    return made


class CpuStepper:
    name = "cpu"

    def __init__(self, model: Model, is_nonlinear: bool, readings: Readings) -> None:
        self.length, self._size = block_length(model, readings, _WORK), moment_size(model)
        self._shape, classes = (
            (np.float32(model.curvature), np.float32(is_nonlinear)),
            2 * model.kinds,
        )
        self.tables = (
            laned(model.pages.swapaxes(0, 1)),
            model.starts,
            laned(model.G),
            laned(model.by_order(model.dome, 0).mT),
            np.ascontiguousarray(model.waves, np.float32),
            np.ascontiguousarray(model.waves.mT, np.float32),
            laned(np.zeros((3, classes, model.halves, model.radii))),
            laned(np.zeros((4, classes, model.quadrant, model.radii))),
            laned(np.zeros(model.slots + WIDTH)),
            np.zeros(model.slots, np.float32),
        )
        self._readings = [(first, matrix.shape[1], laned(matrix)) for first, matrix in readings]
        self._moments = np.zeros((fours(self.length), self._size + WIDTH), np.float32)

    def advance(
        self, state: np.ndarray, scheme: Scheme, count: int, pushes: tuple[int, np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        steps, records = (scheme.coefficients, scheme.splits), []
        cpu_kernel.advance(self.tables, self._shape, state, steps, pushes, self._moments[:count])
        for first, columns, matrix in self._readings:
            out = np.empty((fours(count), matrix.shape[1]), np.float32)
            cpu_kernel.read(self._moments[: len(out), first : first + len(matrix)], matrix, out)
            records.append(out[:count, :columns])
        return state, np.hstack(records)

    def moment(self, index: int) -> np.ndarray:
        return self._moments[index, : self._size].copy()
