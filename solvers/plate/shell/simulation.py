"""A gong being stepped. It computes a block ahead, and shows any moment of that block."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from math import ceil
from time import perf_counter
from typing import Any, NoReturn

import numpy as np

from ...core.errors import RunError
from ...core.units import LENGTH, TIME
from ...gpu.device import Gpu, choose_stepper
from ...results.field import Field, Snapshot
from ...results.result import Result, Traces
from ...results.simulation import (
    LIVE_BATCH_SECONDS,
    Simulation,
    TransientSimulation,
    choose_frame_steps,
)
from ..diagnostics import model_notes
from ..outputs import STRIKE_QUANTITIES
from .diagnostics import SHALLOW, cascade_warnings, check_decay, evidence_of, run_warnings
from .gong import Gong
from .painting import Painter
from .recorder import Recorder, check_traces
from .scheme import Scheme
from .stepping import MOST_SPLITS, Block, Blocks, Checkpoint, Stepper, moment_size


class ShellSimulation(TransientSimulation):
    engine = "shell"
    stepper: Stepper

    def __init__(
        self,
        gong: Gong,
        device: str,
        frames: Sequence[float] = (),
        gpu: Gpu | None = None,
        watched: bool = False,
    ) -> None:
        check_traces(gong)
        check_decay(gong)
        self.gong, scene, self._watched = gong, gong.scene, watched
        self.duration, self.warnings = scene.run.duration, tuple(run_warnings(gong))
        self.onset = min((strike.time for strike in scene.strikes), default=0.0)
        self.period = 2 * np.pi * gong.t0 / max(20 / np.pi, gong.ring / 10)
        #: More for the summary.
        self.evidence: dict[str, Any] = evidence_of(gong)
        self.resolution = "{modes:,} modes, {cells[0]} × {cells[1]} points".format(**self.evidence)
        self._recorder = Recorder(gong)
        arguments = gong.model, scene.run.nonlinear, self._recorder.readings
        self.stepper, notices = choose_stepper(__package__, device, gpu, *arguments)
        self.warnings += notices
        self.device, self._last = self.stepper.name, ceil(self.duration * gong.rate * (1 - 1e-13))
        self._blocks = Blocks(gong, self.stepper, self._recorder.steps)
        self._frame_steps = choose_frame_steps(
            frames, 1 / gong.rate, 1, self._last, 4 * moment_size(gong.model)
        )
        self._frames: dict[int, tuple[np.ndarray, Checkpoint]] = {}
        self.step, self._seen, self.loop_seconds, self._error, self._worst = 0, 0, 0.0, 0.0, 0.0
        self._failure: RunError | None = None
        self._peaks: np.ndarray | float = 0.0
        self._final: np.ndarray | None = None
        rest = self._blocks.rest
        # It compiles, outside the timed loop.
        self.stepper.advance(
            np.pad(rest.state, ((0, 2), (0, 0))), Scheme(gong, 1), 1, (0, rest.state[:0])
        )
        self._block = Block(rest, rest, np.empty(0), 0.0)
        self._finest = rest

    @property
    def time(self) -> float:
        return min(self.step, self._last) / self.gong.rate

    @property
    def progress(self) -> float:
        return self.step / (self._recorder.steps - 1)

    @property
    def frame_times(self) -> list[float]:
        return [step / self.gong.rate for step in self._frames]

    def advance(self, until: float | None = None, seconds: float = LIVE_BATCH_SECONDS) -> None:
        if self._failure:
            raise self._failure
        began, end = perf_counter(), self._recorder.steps - 1
        goal = end if until is None else ceil(min(until * self.gong.rate * (1 - 1e-13), end))
        while self.step < goal:
            if self.step >= self._block.end.step - 1:
                self._take(self._block.end)
            self._pass(min(goal, self._block.end.step - 1))
            if perf_counter() > began + seconds / 2:
                break
        self.loop_seconds += perf_counter() - began

    def _take(self, start: Checkpoint) -> None:
        self._block = block = self._blocks.after(start) or self._fail(start)
        if start.step == self._recorder.recorded:
            self._recorder.add(block.records)
            self._error += block.error
            self._worst = max(self._worst, abs(self._error) / block.end.scale)
            self._finest = max(self._finest, block.start, key=lambda each: each.splits)

    def _pass(self, step: int) -> None:
        for each in self._frame_steps[len(self._frames) :]:
            if not self.step < each <= step:
                break
            self._frames[each] = self._moment(each), self._block.start
        if self.step < self._last <= step:
            self._final = self._moment(self._last)
        if self._watched:  # a leap in time is sampled too, or the peak would miss most of it
            for each in {step, (max(self.step, self._block.start.step) + step) // 2} - {step}:
                self._peaks = np.maximum(self._peaks, abs(self._displacement(self._moment(each))))
        self.step, self._seen = step, max(self._seen, step)

    def _moment(self, step: int) -> np.ndarray:
        if not step:
            return np.zeros(moment_size(self.gong.model))
        return self.stepper.moment(step - self._block.start.step).astype(float)

    def _fail(self, start: Checkpoint) -> NoReturn:
        result = self._result(replace(self.traces(), microphones={}, pickups=()), None)
        self._failure = RunError(
            f"A hit is too hard for this plate, even at 1/{MOST_SPLITS} of the step. The "
            f"run got to {TIME.show(start.step / self.gong.rate, 2)}, and has no sound. "
            "Lower the force.",
            replace(result, evidence=result.evidence | {"blew_up_at_step": start.step}),
        )
        raise self._failure

    @cached_property
    def _painter(self) -> Painter:
        return Painter(self.gong, self.gong.model)

    def _displacement(self, moment: np.ndarray) -> np.ndarray:
        return self._painter.displacement(moment[: self.gong.model.slots])

    def _shown(self, frame: int | None) -> tuple[float, np.ndarray, Checkpoint]:
        if frame is not None:
            return self.frame_times[frame], *list(self._frames.values())[frame]
        if self._failure:
            raise self._failure
        if self.step > self._last and self._final is not None:
            return self.time, self._final, self._block.start
        return self.time, self._moment(self.step), self._block.start

    def field(self, gpu: Gpu, frame: int | None = None) -> Field:
        """After the planes comes the checkpoint that it can be resumed from."""
        (time, moment, start), painter, slots = (
            self._shown(frame),
            self._painter,
            self.gong.model.slots,
        )
        q, moved, _, source = np.split(moment, [slots, 2 * slots, 3 * slots])
        w = painter.displacement(q)
        if frame is None:
            self._peaks = np.maximum(self._peaks, abs(w))
        planes = w, self.gong.rate * painter.displacement(moved), painter.stress(q, source)
        words = np.array([*planes, np.maximum(self._peaks, abs(w))], np.float32).ravel()
        buffer = gpu.upload(np.concatenate([words, start.packed()]))
        return Field(
            painter.layout, time, buffer, 0, STRIKE_QUANTITIES[: 4 if frame is None else 3]
        )

    def resume(self, gpu: Gpu, field: Field) -> None:
        nodes, size = self._painter.layout.nodes, len(self._blocks.rest.packed())
        if field.layout.shape != self._painter.layout.shape or field.buffer.size < 4 * (
            4 * nodes + size
        ):
            raise ValueError("A run can resume only from a field of a run like itself.")
        self._peaks, words = np.split(gpu.read(field.buffer, nodes + size, 3 * nodes), [nodes])
        start, self.step = Checkpoint.unpacked(words), round(field.time * self.gong.rate)
        self._failure, self._block = None, Block(start, start, np.empty(0), 0.0)
        if self.step:
            self._take(start)
        self.step = max(self.step, start.step)

    def take_over(self, earlier: Simulation) -> bool:
        """An edited plate is struck afresh."""
        return False

    def snapshot(self, frame: int | None = None) -> Snapshot:
        time, moment, _ = self._shown(frame)
        return Snapshot.from_nodes(self._painter.layout, time, self._displacement(moment))

    def traces(self) -> Traces:
        return self._recorder.traces(self._seen)

    def finish(self) -> Result:
        return self._result(self.traces(), self.snapshot())

    def _result(self, traces: Traces, field: Snapshot | None) -> Result:
        gong, finest, peak = self.gong, self._finest, self._recorder.peak
        said, warnings = model_notes(gong.scene), (*self.warnings, *cascade_warnings(gong, traces))
        if finest.splits > 1:
            said.append(f"A hit was too hard for the step, which was cut to 1/{finest.splits}.")
        if peak > SHALLOW * gong.radius:
            warnings += (
                f"strikes: the plate bends by {LENGTH.show(peak, 2)}, which is too steep for von "
                "Kármán's theory and would dent real metal. Lower the force.",
            )
        evidence = {
            "notes": said,
            **self.evidence,
            "steps": self.step,
            "time_step_s": 1 / (gong.rate * finest.splits),
            "loop_seconds": max(self.loop_seconds, 1e-9),
            "peak_deflection_m": peak,
            "energy_error_percent": 100 * self._worst,
        }
        return Result(gong.scene, traces, field, self.engine, self.device, warnings, evidence)
