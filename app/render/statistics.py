"""The figures of a field that set its colours, worked out on the GPU."""

from dataclasses import dataclass

import numpy as np

from ...solvers.gpu import Array, Gpu, Kernels
from .scale import Scale
from .shape import Shape

BINS = 64


@dataclass(frozen=True)
class Statistics:
    """Of the magnitude at the nodes in the region, leaving out any that is not finite."""

    median: float
    percentile_95: float
    chosen_percentile: float
    peak: float
    peak_at: tuple[float, float] | None


class Surveyor:
    """Reads back a few words for each frame, whatever the size of the field."""

    def __init__(self, gpu: Gpu) -> None:
        self._gpu, self._kernels = gpu, Kernels(gpu)
        self._results, self._counts = Array.empty(gpu, "f32", 8), Array.empty(gpu, "u32", BINS)
        self._room = 0

    def _arrays(self, length: int) -> list[Array]:
        """The values in the region, and room for two more such arrays."""
        if not self._room / 4 < length <= self._room:
            self._room = length + length // 4 + 1
            self._held = [Array.empty(self._gpu, "f32", self._room) for _ in range(3)]
        return [array[:length] for array in self._held]

    def survey(self, shape: Shape, plane: Array, percentile: float) -> Statistics:
        kernels, results = self._kernels, self._results
        values, sizes, _ = self._arrays(len(shape.inner))
        whole = Array(results.buffer, "u32", results.length)
        with self._gpu.commands() as encoder:
            kernels.compact(encoder, plane, shape.flags, values, whole[5:6])
            kernels.extract(encoder, values, sizes, magnitude_of=1)
            kernels.percentiles(encoder, sizes, (50, 95, percentile, 100), results[:4])
            kernels.argmax(encoder, sizes, whole[4:5])
        found = results.read(self._gpu)
        median, high, chosen, peak = np.nan_to_num(found[:4]).tolist()
        at = shape.position(int(found.view("u4")[4])) if peak > 0 else None
        return Statistics(median, high, chosen, peak, at)

    def histogram(self, shape: Shape, scale: Scale) -> np.ndarray:
        """How the values last surveyed lie along a colour bar."""
        values, _, parts = self._arrays(len(shape.inner))
        with self._gpu.commands() as encoder:
            self._kernels.remap(
                encoder, values, parts, (scale.low, scale.high),
                curve=scale.curve, parameter=scale.parameter,
            )  # fmt: skip
            self._kernels.histogram(encoder, parts, self._counts, (0.0, 1.0))
        return self._counts.read(self._gpu)
