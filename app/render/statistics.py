"""The statistics of a field that set its colour scale, computed on the GPU."""

from dataclasses import dataclass

import numpy as np

from ...solvers.gpu import Array, Gpu, Kernels
from .layout_buffers import LayoutBuffers
from .planes import GpuPlane
from .scale import ColourScale

# The number of bins in the histogram beside the colour bar.
HISTOGRAM_BINS = 64


@dataclass(frozen=True)
class FieldStatistics:
    """Statistics of a field's magnitude at the nodes in its region, where it is finite."""

    median: float
    percentile_95: float
    #: The magnitude at the percentile that the display options ask for.
    chosen_percentile: float
    peak: float
    #: The position of the peak in metres, or None if the field is zero everywhere.
    peak_at: tuple[float, float] | None

    @property
    def robust_peak(self) -> float:
        """The chosen percentile; or the peak, if so much of the field is still that this is 0."""
        return self.chosen_percentile or self.peak


class StatisticsReducer:
    """Reduces a plane to its statistics. Only a few words are read back, whatever its size."""

    def __init__(self, gpu: Gpu) -> None:
        self._gpu = gpu
        self._kernels = Kernels(gpu)
        # Four percentiles as f32, and then the peak's index and the count of nodes as u32.
        self._results = Array.empty(gpu, "f32", 8)
        self._bin_counts = Array.empty(gpu, "u32", HISTOGRAM_BINS)
        self._scratch: list[Array] = []
        self._capacity = 0

    def _scratch_arrays(self, length: int) -> list[Array]:
        """Return three arrays of this length, which keep their values from one call to the next.

        They have some spare capacity, so that dragging an outline seldom allocates new ones.
        """
        if not self._capacity / 4 < length <= self._capacity:
            self._capacity = length + length // 4 + 1
            self._scratch = [Array.empty(self._gpu, "f32", self._capacity) for _ in range(3)]
        return [array[:length] for array in self._scratch]

    def measure(
        self, buffers: LayoutBuffers, plane: GpuPlane, percentile: float
    ) -> FieldStatistics:
        """Return the statistics of a plane over its region. It waits for the GPU."""
        kernels = self._kernels
        values, magnitudes, _ = self._scratch_arrays(len(buffers.inside_nodes))
        integer_results = Array(self._results.buffer, "u32", self._results.length)
        with self._gpu.commands() as encoder:
            kernels.compact(
                encoder, plane.array, buffers.inside_flags, values, integer_results[5:6]
            )
            kernels.extract(encoder, values, magnitudes, magnitude_of=1)
            kernels.percentiles(encoder, magnitudes, (50, 95, percentile, 100), self._results[:4])
            kernels.argmax(encoder, magnitudes, integer_results[4:5])
        results = self._results.read(self._gpu)
        median, percentile_95, chosen_percentile, peak = np.nan_to_num(results[:4]).tolist()
        peak_index = int(results.view("u4")[4])
        peak_at = buffers.inside_node_position(peak_index) if peak > 0 else None
        return FieldStatistics(median, percentile_95, chosen_percentile, peak, peak_at)

    def histogram(self, buffers: LayoutBuffers, scale: ColourScale) -> np.ndarray:
        """Return how many of the values last measured lie in each equal part of a colour scale."""
        values, _, fractions = self._scratch_arrays(len(buffers.inside_nodes))
        with self._gpu.commands() as encoder:
            self._kernels.remap(
                encoder,
                values,
                fractions,
                (scale.low, scale.high),
                curve=scale.curve,
                parameter=scale.linear_threshold,
            )
            self._kernels.histogram(encoder, fractions, self._bin_counts, (0.0, 1.0))
        return self._bin_counts.read(self._gpu)
