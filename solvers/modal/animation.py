"""One mode by itself, swinging for ever."""

from collections.abc import Sequence

import numpy as np

from ..core.units import FREQUENCY
from ..gpu.device import Gpu
from ..results.field import Field, FieldLayout, Quantity, Snapshot
from ..results.result import Result, Traces
from ..results.simulation import Simulation, TransientSimulation
from ..scene.plate.schema import PlateScene


class Swing(TransientSimulation):
    """The first of the `planes` is the shape, up to 1 in size. `others` names the rest."""

    device, warnings, onset, time = "cpu", (), 0.0, 0.0

    def __init__(
        self,
        scene: PlateScene,
        engine: str,
        mode: tuple[int, float],
        layout: FieldLayout,
        planes: np.ndarray,
        others: Sequence[Quantity] = (),
    ) -> None:
        """`mode` is its place in the list, and its ω."""
        self._scene, self.engine, (index, self._omega) = scene, engine, mode
        self._layout, self._planes, self._others = layout, planes, others
        self.duration, self.period = scene.run.duration, 4 * np.pi / self._omega
        self.resolution = f"mode {index + 1}, {FREQUENCY.show(self._omega / (2 * np.pi), 6)}"
        self.frame_times: list[float] = []
        self._buffers = {}

    @property
    def progress(self) -> float:
        return self.time / self.duration

    def advance(self, until: float | None = None, seconds: float = 0.0) -> None:
        self.time = max(self.time, self.duration if until is None else min(until, self.duration))

    def field(self, gpu: Gpu, frame: int | None = None) -> Field:
        if gpu not in self._buffers:
            self._buffers[gpu] = gpu.upload(self._planes)
        swing = float(np.cos(self._omega * self.time))
        shape = Quantity("mode shape", "", True, 0, swing, limits=(-1, 1))
        return Field(self._layout, self.time, self._buffers[gpu], 0, (shape, *self._others))

    def resume(self, gpu: Gpu, field: Field) -> None:
        self.time = field.time

    def take_over(self, earlier: Simulation) -> bool:
        return False

    def snapshot(self, frame: int | None = None) -> Snapshot:
        values = self._planes[0] * np.cos(self._omega * self.time)
        return Snapshot.from_nodes(self._layout, self.time, values)

    def traces(self) -> Traces:
        return Traces(self._scene.run.sample_rate, 0, {}, {}, 0.0)

    def finish(self) -> Result:
        return Result(self._scene, self.traces(), self.snapshot(), self.engine, "cpu", (), {})
