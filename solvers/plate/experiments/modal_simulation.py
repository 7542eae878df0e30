"""What the modal engine's runs share: any moment can be had at once, and traces are only filled
in."""

from collections.abc import Sequence
from time import perf_counter
from typing import Any

import numpy as np

from ...gpu.device import Gpu, try_gpu
from ...results.field import Field, Quantity, Snapshot
from ...results.result import Result, Traces
from ...results.simulation import LIVE_BATCH_SECONDS, BatchPacer, Simulation, TransientSimulation
from ...scene.plate.schema import PlateScene
from ..diagnostics import model_notes
from ..limits import check_memory, check_radiating_size
from ..outputs import make_traces
from ..splines.eigensolver import ModeSet
from ..splines.superposition import GpuPainter, HostPainter, Painter, Sampler, canvas_of, sampler_of
from .diagnostics import check_decay, evidence_of

PROBE_CHANNELS = 5


def check_traces(scene: PlateScene) -> None:
    check_radiating_size(scene)
    channels = 7 * len(scene.contacts) + 3 * len(scene.microphones)
    remedy = "Shorten run.duration, lower run.sample_rate, or use fewer probes."
    check_memory(8 * scene.run.duration * scene.run.sample_rate * channels, "run.duration", remedy)


class Timed(TransientSimulation):
    """A subclass gives its `shapes`, their `_weights` at a moment, and `_render`s its channels:
    five for each probe, then one for each microphone."""

    engine, onset, is_phasor = "modal", 0.0, False
    quantities: tuple[Quantity, ...]
    shapes: np.ndarray

    def __init__(
        self,
        scene: PlateScene,
        modes: ModeSet,
        device: str,
        frames: Sequence[float],
        gpu: Gpu | None,
    ) -> None:
        check_decay(scene, modes)
        self.scene, self.modes, self.duration = scene, modes, scene.run.duration
        self.resolution, self.time, self.loop_seconds = f"{len(modes.omega):,} modes", 0.0, 0.0
        self._samples, self._made = max(1, round(self.duration * scene.run.sample_rate)), 0
        channels = PROBE_CHANNELS * len(scene.contacts) + len(scene.microphones)
        self._signals, self._pacer = np.zeros((channels, self._samples)), BatchPacer()
        self._frames = np.unique(np.clip(frames, 0, self.duration)).tolist()
        self._gpu, self.warnings = try_gpu(device, gpu, lambda gpu: gpu)
        self._may_fall_back, self._painter = device == "auto", None
        self.device = f"gpu: {self._gpu.name}" if self._gpu else "cpu"
        #: More for the summary.
        self.evidence: dict[str, Any] = {}

    def _render(self, first: int, stop: int) -> np.ndarray:
        raise NotImplementedError

    def _displacement(self, time: float) -> np.ndarray:
        """The weights of the shapes in a snapshot."""
        raise NotImplementedError

    @property
    def sampler(self) -> Sampler:
        return sampler_of(self.modes.pencil.space)

    @property
    def painter(self) -> Painter:
        if not self._painter:
            arguments = self.sampler, self.shapes, self.is_phasor
            device = "cpu" if not self._gpu else "auto" if self._may_fall_back else "gpu"
            made = try_gpu(device, self._gpu, lambda gpu: GpuPainter(*arguments, gpu))[0]
            self._painter = made or HostPainter(*arguments)
        return self._painter

    @property
    def progress(self) -> float:
        return self.time / self.duration

    @property
    def frame_times(self) -> list[float]:
        return [time for time in self._frames if time <= self.time]

    def advance(self, until: float | None = None, seconds: float = LIVE_BATCH_SECONDS) -> None:
        began, rate = perf_counter(), self.scene.run.sample_rate
        goal = max(self.time, self.duration if until is None else min(until, self.duration))
        wanted = (
            self._samples if goal == self.duration else min(int(goal * rate) + 1, self._samples)
        )
        if wanted > self._made:
            stop = min(wanted, self._made + 64 * self._pacer.steps_for(seconds))
            self._signals[:, self._made : stop] = self._render(self._made, stop)
            self._pacer.record(-((self._made - stop) // 64), perf_counter() - began)
            self._made, goal = stop, goal if stop == wanted else max(self.time, (stop - 1) / rate)
        self.time = goal
        self.loop_seconds += perf_counter() - began

    def _time_of(self, frame: int | None) -> float:
        return self.time if frame is None else self.frame_times[frame]

    def _check_resumable(self, field: Field) -> None:
        if field.layout.shape != canvas_of(self.modes.body).layout.shape:
            raise ValueError("A run can resume only from a field of a run like itself.")

    def take_over(self, earlier: Simulation) -> bool:
        return False

    def snapshot(self, frame: int | None = None) -> Snapshot:
        time, sampler = self._time_of(frame), self.sampler
        values = np.zeros(sampler.canvas.lattice.size)
        values[sampler.canvas.nodes] = sampler.values(self.shapes @ self._displacement(time))
        return Snapshot.from_nodes(sampler.canvas.layout, time, values)

    def traces(self) -> Traces:
        scene, signals = self.scene, self._signals[:, : self._made]
        rows, sounds = np.split(signals, [PROBE_CHANNELS * len(scene.contacts)])
        contacts = rows.reshape(len(scene.contacts), PROBE_CHANNELS, self._made)
        return make_traces(
            scene, contacts, sounds, 1.01 * float(self.modes.omega[-1]) / (2 * np.pi)
        )

    def finish(self) -> Result:
        evidence = {"notes": model_notes(self.scene), **evidence_of(self.modes), **self.evidence}
        evidence |= {"steps": self._made, "time_step_s": 1 / self.scene.run.sample_rate}
        evidence["loop_seconds"] = max(self.loop_seconds, 1e-9)
        traces, field = self.traces(), self.snapshot()
        return Result(self.scene, traces, field, self.engine, self.device, self.warnings, evidence)
