"""A plate being stepped on the grid: batches, frames and the result."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from math import ceil
from time import perf_counter
from typing import Any, NoReturn

import numpy as np

from ...core.errors import RunError
from ...core.units import TIME
from ...gpu.device import Gpu, choose_stepper
from ...results.field import Field, FieldLayout, Quantity, Snapshot
from ...results.result import Result, Traces
from ...results.simulation import (
    LIVE_BATCH_SECONDS,
    BatchPacer,
    Simulation,
    TransientSimulation,
    choose_frame_steps,
)
from ..diagnostics import model_notes
from ..theory.kirchhoff import stiffness_parameter
from .diagnostics import highest_frequency, one_percent_frequency
from .recorder import Recorder
from .setup import FORCE_CAPACITY, Batch, Setup, Stepper
from .survey import run_warnings
from .views import layout_of, quantities_of


class GridSimulation(TransientSimulation):
    engine = "grid"
    stepper: Stepper

    def __init__(
        self,
        setup: Setup,
        device: str,
        frames: Sequence[float] = (),
        gpu: Gpu | None = None,
        watched: bool = False,
    ) -> None:
        self.setup, scene, lattice = setup, setup.scene, setup.operator.lattice
        self.resolution = "{} × {} cells".format(*lattice.cells)
        self.period = 2 * np.pi * scene.region.area / (20 * stiffness_parameter(scene.plate))
        self.onset = min((strike.time for strike in scene.strikes), default=0.0)
        self.duration, self._watched = scene.run.duration, watched
        self.warnings = run_warnings(scene, lattice)
        self.step, self._recorded, self.loop_seconds = 0, 0, 0.0
        timing = setup.timing
        self._frame_steps = choose_frame_steps(
            frames, timing.dt, timing.stride, timing.steps, 8 * lattice.size
        )
        self._recorder = Recorder(scene, setup.plate, setup.timing)
        arguments = setup, self._recorder.rows, len(self._frame_steps), watched
        self.stepper, notices = choose_stepper(__package__, device, gpu, *arguments)
        self.warnings += notices
        self.device = self.stepper.name
        self._pacer = BatchPacer()
        self._failure: RunError | None = None
        self._final: Snapshot | None = None
        #: More for the summary.
        self.evidence: dict[str, Any] = {}
        # Rounding lets rigid motion creep, on the scale of the slowest period, which is about two
        # steps for each node.
        stride = setup.timing.stride
        self._level_every = stride * ceil(max(8192, lattice.size // 2) / stride)
        self.stepper.advance(self._batch(0), lambda: None)  # compiles, outside the timed loop

    @property
    def time(self) -> float:
        return self.step * self.setup.timing.dt

    @property
    def progress(self) -> float:
        return self.step / self.setup.timing.steps

    @property
    def frame_times(self) -> list[float]:
        return [step * self.setup.timing.dt for step in self._frame_steps if step <= self.step]

    def advance(self, until: float | None = None, seconds: float = LIVE_BATCH_SECONDS) -> None:
        if self._failure:
            raise self._failure
        began, timing, start = perf_counter(), self.setup.timing, self.step
        stops = [
            timing.steps,
            start + self._pacer.steps_for(seconds),
            (start // timing.stride + self.stepper.capacity) * timing.stride,
        ]
        if start < timing.last_sample_step:
            stops.append(timing.last_sample_step)
        if start < self._recorded:
            stops.append(self._recorded)
        if until is not None:
            stops.append(max(start, ceil(min(until / timing.dt, timing.steps) * (1 - 1e-13))))
        if is_loose := len(self.setup.plate.planes) > 0:
            stops.append((start // self._level_every + 1) * self._level_every)
        batch = self._batch(min(stops))
        if batch.stop == start:
            return

        records, blown = self.stepper.advance(batch, self._recorder.catch_up)
        if blown is not None:
            self._fail(
                records[: max(0, (blown - 1) // timing.stride - start // timing.stride)], blown
            )
        if start == self._recorded:
            self._recorder.add(records)
            self._recorded = batch.stop
        self.step = batch.stop
        if is_loose and self.step % self._level_every == 0:
            self.stepper.subtract(self._recorder.rigid_motion(records[-1]))
        elapsed = perf_counter() - began
        self._pacer.record(batch.stop - start, elapsed)
        self.loop_seconds += elapsed
        if self.step == timing.last_sample_step:
            self._final = self.snapshot()

    def _batch(self, stop: int) -> Batch:
        loads, start = self.setup.loads, self.step
        if strikes := loads.active(start, stop):
            stop = min(stop, start + FORCE_CAPACITY // len(strikes))
        first, last = np.searchsorted(self._frame_steps, [start, stop], side="right")
        frames = {self._frame_steps[n]: n for n in range(first, last)}
        return Batch(start, stop, loads.table[strikes], loads.forces(strikes, start, stop), frames)

    def _fail(self, records: np.ndarray, step: int) -> NoReturn:
        self._recorder.add(records[np.isfinite(records).all(axis=1).cumprod() > 0])
        silent = replace(self.traces(), microphones={}, pickups=())
        result = self._result(silent, None)
        dt = self.setup.timing.dt
        self._failure = RunError(
            f"The run blew up by step {step:,}, at {TIME.show(step * dt, 3)}, so there is no "
            f"sound. Set run.time_step below the {TIME.show(dt, 3)} it used, or change run.cells.",
            replace(result, evidence=result.evidence | {"steps": step, "blew_up_at_step": step}),
        )
        raise self._failure

    @cached_property
    def _layout(self) -> FieldLayout:
        return layout_of(self.setup)

    @cached_property
    def _quantities(self) -> tuple[Quantity, ...]:
        return quantities_of(self.setup)

    def _time_of(self, frame: int | None) -> float:
        return self.time if frame is None else self.frame_times[frame]

    def field(self, gpu: Gpu, frame: int | None = None) -> Field:
        buffer = self.stepper.export(gpu, self._index(frame))
        planes = 3 if self._watched and frame is None else 2
        held = tuple(each for each in self._quantities if each.plane < planes)
        return Field(self._layout, self._time_of(frame), buffer, 0, held)

    def resume(self, gpu: Gpu, field: Field) -> None:
        planes = 1 + max(each.plane for each in field.quantities)
        if field.layout.shape != self._layout.shape or planes < 2 + self._watched:
            raise ValueError("A run can resume only from a field of a run like itself.")
        self.step = round(field.time / self.setup.timing.dt)
        self.stepper.restore(gpu, field.buffer, self.step)

    def take_over(self, earlier: Simulation) -> bool:
        """An edited plate is struck afresh."""
        return False

    def snapshot(self, frame: int | None = None) -> Snapshot:
        return Snapshot.from_nodes(
            self._layout, self._time_of(frame), self.stepper.read(self._index(frame))[0]
        )

    def _index(self, frame: int | None) -> int | None:
        return None if frame is None else range(len(self.frame_times))[frame]

    def traces(self) -> Traces:
        return self._recorder.traces()

    def finish(self) -> Result:
        if self._failure:
            raise self._failure
        return self._result(self.traces(), self._final or self.snapshot())

    def _result(self, traces: Traces, field: Snapshot | None) -> Result:
        scene, operator = self.setup.scene, self.setup.operator
        evidence = {
            "notes": model_notes(scene),
            **self.evidence,
            "cells": list(operator.lattice.cells),
            "nodes": len(operator.moving),
            "steps": self.step,
            "time_step_s": self.setup.timing.dt,
            "loop_seconds": self.loop_seconds,
            "within_one_percent_below_hz": one_percent_frequency(scene, operator.lattice),
            "highest_frequency_hz": highest_frequency(scene, operator.lattice),
        }
        return Result(scene, traces, field, self.engine, self.device, self.warnings, evidence)
