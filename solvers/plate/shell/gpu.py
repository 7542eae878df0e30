"""The stepper that runs shaders/plate/shell/step.wgsl in one workgroup."""

from math import ceil

import numpy as np

from ...gpu.device import LOOP_BUDGET, Gpu, Unsuitable, device_faults, dispatch, words
from .model import Model
from .scheme import Scheme
from .stepping import Readings, block_length, moment_size

STAGES = "three pages", "transform outwards", "transform inwards", "page", "triple page update"
# Multiplications in a block: some 20 ms on a large GPU.
_WORK = 1.2e9
_THREADS, _SOFTWARE_THREADS = 512, 32


def constants_of(model: Model, is_nonlinear: bool, gpu: Gpu) -> dict[str, float]:
    """As many of the spectra, the ring and the kept fields as fit go in workgroup memory."""
    lanes, classes = model.radii // 4, 2 * model.kinds
    ring, spectra = classes * model.quadrant * lanes, 3 * classes * model.halves * lanes
    room = gpu.limits["max-compute-workgroup-storage-size"]
    room -= 4 * model.slots * (1 + bool(model.curvature)) + 32
    if room < 0:
        raise Unsuitable(f"{gpu.name} cannot hold so many modes. Lower run.band.")
    ends = np.cumsum([1, spectra - 1, ring, 2 * ring])
    most = gpu.limits["max-compute-invocations-per-workgroup"]
    return {
        "THREADS": _SOFTWARE_THREADS if gpu.is_software else min(_THREADS, most),
        "NEAR": int(ends[16 * ends <= room + 16].max()), "LANES": lanes, "KINDS": model.kinds,
        "HALVES": model.halves, "QUADRANT": model.quadrant, "ORDERS": len(model.G),
        "MODES": model.count, "DEPTH": model.depth * bool(model.curvature),
        "GAIN": float(is_nonlinear),
    }  # fmt: skip


def _passes(model: Model, threads: int) -> int:
    """No fewer than the passes that all the loops of one invocation make in a step."""
    lanes, classes = model.radii // 4, 2 * model.kinds
    stages = (
        (lanes * 2 * model.halves, model.depth + lanes + 8),
        (lanes * model.quadrant, classes * model.halves + 50),
        (lanes * classes * model.halves // 4, model.quadrant + 16),
        (model.count, lanes + model.depth + 12),
    )
    return sum(ceil(items / threads) * passes for items, passes in stages) + 40


def _tables(model: Model) -> list[np.ndarray]:
    """In the order of the shader's offsets."""
    lanes, (_, classes, quadrant, halves) = model.radii // 4, model.waves.shape
    return [
        model.pages,
        model.pages.reshape(3, model.count, lanes, 4).swapaxes(1, 2),
        model.G,
        model.waves.reshape(2, classes, quadrant, halves // 4, 4).swapaxes(2, 3),
    ]


class GpuStepper:
    def __init__(self, model: Model, is_nonlinear: bool, readings: Readings, gpu: Gpu) -> None:
        self.name, self._gpu, self._model = f"gpu: {gpu.name}", gpu, model
        self.length = block_length(model, readings, _WORK * gpu.parallel_workgroups**0.5 / 11)
        self.constants = constants_of(model, is_nonlinear, gpu)
        passes = _passes(model, int(self.constants["THREADS"]))
        if gpu.is_software and passes > LOOP_BUDGET:
            raise Unsuitable(f"{gpu.name} cannot loop over so many modes. Use --device cpu.")
        self._lot = LOOP_BUDGET // passes if gpu.is_software else self.length
        self._size, self._columns = moment_size(model), sum(m.shape[1] for _, m in readings)
        tables = np.concatenate([each.ravel() for each in _tables(model)])
        with device_faults():
            self._kernel = gpu.pipeline("plate/shell/step", "advance", **self.constants)
            #: By their bindings.
            self.buffers = {
                0: gpu.empty(32, uniform=True),
                1: gpu.upload(np.where(abs(tables) < 1e-30, 0, tables).astype("f4")),
                2: gpu.upload(np.append(model.starts, model.orders).astype("u4")),
                3: gpu.empty(4 * (4 + model.depth) * model.slots),
                4: gpu.empty(4 * self.length * model.slots),
                5: gpu.empty(4 * (5 * model.slots + self.length * self._columns)),
                6: gpu.empty(4 * self.length * self._size),
                7: gpu.empty(
                    8 * model.kinds * model.radii * (4 * model.quadrant + 3 * model.halves)
                ),
            }
            gpu.write(self.buffers[3], model.dome.T.astype("f4"), 16 * model.slots)
            self._bindings = gpu.bind(self._kernel, self.buffers)
            self._reader, self._readings = gpu.pipeline("plate/shell/read", "project"), []
            column = 5 * model.slots
            for first, matrix in readings:
                sizes = words(self._size, first, *matrix.shape, column, self._columns)
                own = gpu.upload(sizes, uniform=True), gpu.upload(matrix.astype("f4"))
                buffers = dict(enumerate((*own, self.buffers[6], self.buffers[5])))
                self._readings.append((gpu.bind(self._reader, buffers), matrix.shape[1]))
                column += matrix.shape[1]

    def advance(
        self, state: np.ndarray, scheme: Scheme, count: int, pushes: tuple[int, np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        gpu, (first, pushed), steps = self._gpu, pushes, count * scheme.splits
        with device_faults():
            for binding, values in ((3, scheme.coefficients), (4, pushed), (5, state)):
                gpu.write(self.buffers[binding], values)
            for start in range(0, steps, self._lot):
                span = start, min(steps, start + self._lot), scheme.splits, first, len(pushed)
                gpu.write(self.buffers[0], words(*span, float(self._model.curvature)))
                with gpu.commands() as encoder:
                    dispatch(encoder, self._kernel, self._bindings, (1, 1))
                    for bindings, columns in self._readings * (span[1] == steps):
                        dispatch(encoder, self._reader, bindings, (ceil(columns / 32), count))
            found = gpu.read(self.buffers[5], state.size + count * self._columns)
        return found[: state.size].reshape(5, -1).copy(), found[state.size :].reshape(count, -1)

    def repeat_stage(self, stage: str, memory: np.ndarray, times: int = 1) -> np.ndarray:
        """What one of STAGES makes of the shader's memory, for the tests and the benchmark."""
        gpu, constants = self._gpu, self.constants | {"STAGE": STAGES.index(stage)}
        kernel = gpu.pipeline("plate/shell/stages", "repeat", **constants)
        gpu.write(self.buffers[7], memory.astype("f4"))
        gpu.write(self.buffers[0], words(0, times, times, 0, 0, 0))
        with gpu.commands() as encoder:
            dispatch(encoder, kernel, gpu.bind(kernel, self.buffers), (1, 1))
        return gpu.read(self.buffers[7], len(memory))

    def moment(self, index: int) -> np.ndarray:
        with device_faults():
            return self._gpu.read(self.buffers[6], self._size, index * self._size)
