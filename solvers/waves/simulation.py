"""A tank being stepped: batches, frames and the result."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from math import ceil
from time import perf_counter

import numpy as np

from ..core.errors import RunError
from ..core.units import TIME
from ..dsp.resampling import resampled, resampled_length
from ..gpu.device import Gpu, choose_stepper
from ..results.field import Field, FieldLayout, Quantity, Snapshot
from ..results.result import Result, Traces
from ..results.simulation import (
    LIVE_BATCH_SECONDS,
    BatchPacer,
    Simulation,
    TransientSimulation,
    choose_frame_steps,
)
from .diagnostics import cells_per_wavelength, silence, warnings_for
from .handover import carried
from .plan import highest_frequency
from .setup import MEMORY, PRESSURE, Setup, Stepper
from .views import layout_of, profiles_of, quantities_of

# Slow motion shows no more than this many cycles in one of its periods.
_CYCLES_A_PERIOD = 8
_NOTE = (
    "The tank is two-dimensional: a point is a line source seen end on, so its sound falls 3 dB "
    "as the distance doubles, and leaves a wake."
)


class WaveSimulation(TransientSimulation):
    stepper: Stepper

    def __init__(
        self, setup: Setup, device: str, frames: Sequence[float] = (), gpu: Gpu | None = None
    ) -> None:
        self.setup, scene, plan = setup, setup.scene, setup.plan
        self.engine = "waves"
        self.resolution = "{} × {} cells".format(*plan.lattice.cells)
        crossing = float(scene.tank.size.max()) / scene.tank.fluid.speed
        self.period = min([crossing, *(_CYCLES_A_PERIOD / signal.pitch for signal in plan.signals)])
        self.onset = min((source.time for source in scene.sources), default=0.0)
        self.duration = plan.duration
        self.warnings = warnings_for(scene, plan, setup.operator.cover)
        self.step, self.loop_seconds = 0, 0.0
        # The probes' readings by step, how far they go, and the step of the last `take_over`.
        self._readings = np.zeros((len(scene.probes), plan.steps + 1), np.float32)
        self._recorded = self._joined = 0
        self._frame_steps = choose_frame_steps(
            frames, plan.dt, 1, plan.steps, 4 * plan.lattice.nodes
        )
        self._frames: dict[int, np.ndarray] = {}
        self._final: np.ndarray | None = None
        self._pacer = BatchPacer()
        self.stepper, notices = choose_stepper(__package__, device, gpu, setup)
        self._is_advised = bool(self.warnings)
        self.warnings += notices
        self.device = self.stepper.name
        self.stepper.advance(setup.loads.pushes(0, 0))  # compiles, outside the timed loop

    @property
    def time(self) -> float:
        return self.step * self.setup.plan.dt

    @property
    def progress(self) -> float:
        return self.step / self.setup.plan.steps

    @property
    def frame_times(self) -> list[float]:
        return [step * self.setup.plan.dt for step in sorted(self._frames) if step <= self.step]

    def advance(self, until: float | None = None, seconds: float = LIVE_BATCH_SECONDS) -> None:
        began, plan, start = perf_counter(), self.setup.plan, self.step
        stops = [plan.steps, start + min(self._pacer.steps_for(seconds), self.stepper.capacity)]
        stops += self._frame_steps[bisect_right(self._frame_steps, start) :][:1]
        if start < plan.last_step:
            stops.append(plan.last_step)
        if until is not None:
            stops.append(max(start, ceil(min(until / plan.dt, plan.steps) * (1 - 1e-13))))
        if (stop := min(stops)) == start:
            return
        readings = self.stepper.advance(self.setup.loads.pushes(start, stop))
        if not np.isfinite(readings).all():
            raise self._failure()
        if start <= self._recorded:
            self._readings[:, start + 1 : stop + 1] = readings.T
            self._recorded = max(self._recorded, stop)
        self.step = stop
        elapsed = perf_counter() - began
        self._pacer.record(stop - start, elapsed)
        self.loop_seconds += elapsed
        if stop in self._frame_steps:
            self._frames[stop] = self.stepper.read(1)[PRESSURE]
        if stop == plan.last_step:
            self._final = self.stepper.read(MEMORY if self.setup.averages else 1)

    def _failure(self) -> RunError:
        return RunError(
            f"The run blew up after {TIME.show(self.time, 3)}. Lower the sources' amplitude, or "
            f"set run.time_step below the {TIME.show(self.setup.plan.dt, 3)} it used."
        )

    @cached_property
    def _layout(self) -> FieldLayout:
        return layout_of(self.setup)

    @cached_property
    def _quantities(self) -> tuple[Quantity, ...]:
        return quantities_of(self.setup, self._layout)

    def _frame(self, frame: int) -> tuple[float, np.ndarray]:
        step = sorted(self._frames)[range(len(self.frame_times))[frame]]
        return step * self.setup.plan.dt, self._frames[step]

    def field(self, gpu: Gpu, frame: int | None = None) -> Field:
        if frame is not None:
            time, values = self._frame(frame)
            return Field(self._layout, time, gpu.upload(values), 0, self._quantities[:1])
        return Field(self._layout, self.time, self.stepper.export(gpu), 0, self._quantities)

    def resume(self, gpu: Gpu, field: Field) -> None:
        if (
            field.layout.shape != self._layout.shape
            or field.buffer.size != self.stepper.export_size
        ):
            raise ValueError("A run can resume only from a field of a run like itself.")
        self.step = round(field.time / self.setup.plan.dt)
        self.stepper.restore(gpu, field.buffer)
        if self.step < self._joined:
            self._recorded = self._joined = 0

    def take_over(self, earlier: Simulation) -> bool:
        plan = self.setup.plan
        step = round(earlier.time / plan.dt)
        if not (isinstance(earlier, WaveSimulation) and 0 < step < plan.last_step):
            return False
        self.stepper.write(carried(earlier.setup, self.setup, earlier.stepper.read(), step))
        self.step = self._recorded = self._joined = step
        # A probe keeps what it has heard so far, wherever it was then.
        names = [probe.name for probe in earlier.setup.scene.probes]
        steps = np.arange(step + 1) * plan.dt / earlier.setup.plan.dt
        for readings, probe in zip(self._readings, self.setup.scene.probes, strict=True):
            if probe.name in names:
                heard = earlier._readings[names.index(probe.name), : earlier.step + 1]
                readings[: step + 1] = np.interp(steps, np.arange(len(heard)), heard)
        return True

    def snapshot(self, frame: int | None = None) -> Snapshot:
        time, values = (self.time, self.stepper.read(1)) if frame is None else self._frame(frame)
        return Snapshot.from_nodes(self._layout, time, values.ravel())

    def traces(self) -> Traces:
        scene, plan = self.setup.scene, self.setup.plan
        held = self._readings[:, : self._recorded + 1]
        count = min(plan.samples, resampled_length(held.shape[1], plan.up, plan.down))
        sounds = {
            probe.name: resampled(readings, plan.up, plan.down)[:count]
            for probe, readings in zip(scene.probes, held, strict=True)
        }
        probes = {name: {"pressure_pa": sound} for name, sound in sounds.items()}
        bandwidth = 2 * highest_frequency(scene, plan.lattice)
        return Traces(plan.sample_rate, count, probes, sounds, bandwidth)

    def finish(self) -> Result:
        scene, plan = self.setup.scene, self.setup.plan
        is_over = self._final is not None and self.step >= plan.last_step
        state = self._final if self._final is not None and is_over else self.stepper.read(MEMORY)
        if not np.isfinite(state[PRESSURE]).all():
            raise self._failure()
        time = plan.last_step * plan.dt if is_over else self.time
        evidence = {
            "notes": [_NOTE],
            "cells": list(plan.lattice.cells),
            "spacing_m": plan.lattice.spacing.tolist(),
            "order": scene.tank.order,
            "nodes": int(self.setup.operator.moves.sum()),
            "steps": self.step,
            "time_step_s": plan.dt,
            "loop_seconds": self.loop_seconds,
            "cells_per_wavelength": cells_per_wavelength(scene, plan),
            "within_one_percent_below_hz": highest_frequency(scene, plan.lattice),
        }
        field = Snapshot.from_nodes(self._layout, time, state[PRESSURE].ravel())
        traces = self.traces()
        # Any advice on the scene is likely to be the reason for a silence.
        heard = traces.microphones if is_over and not self._is_advised else {}
        warnings = (*self.warnings, *silence(scene, heard))
        return Result(
            scene, traces, field, self.engine, self.device, warnings, evidence,
            profiles_of(self.setup, state),
        )  # fmt: skip
