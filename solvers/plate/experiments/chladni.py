"""A plate shaken at one point, in real time, with sand on it.

A sweep is taken as slow: at each moment the plate has its steady response to that frequency.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...core.units import LENGTH
from ...gpu.device import Gpu
from ...modal.harmonic import Curve, Response, driven_modes
from ...modal.sensors import Pickup, microphone_at, probes_of
from ...results.field import Field, Quantity, Snapshot
from ...results.result import Result, ResultTable, Traces
from ...results.simulation import LIVE_BATCH_SECONDS, Simulation
from ...scene.plate.schema import PlateScene
from ..diagnostics import theory_warnings
from ..splines.eigensolver import PITCHED
from ..splines.superposition import PLANES
from .diagnostics import accuracy_warnings
from .modal_simulation import Timed
from .sand import HOPS_A_SECOND, Sand

# In a sweep, the response is worked out this many samples apart, and for this many hops at a time.
_KNOT, _HOPS = 96, 2
_MOST_HOPS = 120
# The tone fades in and out over this many seconds, so that it does not click.
_FADE = 0.01
_GRAVITY = 9.81


@dataclass(frozen=True)
class Sweep:
    """From `start` to `end` hertz, evenly in pitch."""

    start: float
    end: float
    duration: float

    def hertz(self, time: np.ndarray | float) -> np.ndarray:
        return self.start * (self.end / self.start) ** (np.asarray(time) / self.duration)

    def phase(self, time: np.ndarray) -> np.ndarray:
        growth = np.log(self.end / self.start) / self.duration
        return 2 * np.pi * self.start * (np.expm1(growth * time) / growth if growth else time)


@dataclass(frozen=True, eq=False)
class Shaken(Traces):
    """Traces, with the response curve and the frequencies that they were made at."""

    curve: Curve
    sweep: Sweep

    def precompute(self) -> "Shaken":
        return self


@dataclass(frozen=True, eq=False)
class Figures(Result):
    def tables(self) -> dict[str, ResultTable]:
        assert isinstance(self.traces, Shaken)
        return {"response": self.traces.curve.table()}


class Chladni(Timed):
    period, is_phasor = 4.0, True  # so that its usual slow motion is real time
    quantities = (
        Quantity("amplitude", "m", signed=False, plane=3),
        Quantity("displacement", "m", signed=True, plane=0),
        Quantity("von Mises stress", "Pa", signed=False, plane=2),
    )

    def __init__(
        self, scene: PlateScene, device: str, frames: Sequence[float], gpu: Gpu | None
    ) -> None:
        super().__init__(scene, modes := driven_modes(scene), device, frames, gpu)
        assert scene.drive
        self.response = response = Response(scene, modes)
        start = scene.drive.frequency or response.usual_frequency
        self.sweep = Sweep(start, scene.drive.end_frequency or start, self.duration)
        self.shapes, self._grains = response.shapes, scene.drive.grains
        self._sand: tuple[Gpu, Sand] | None = None
        self._hops = 0
        self.warnings += (
            *theory_warnings(scene),
            *accuracy_warnings(scene, modes.errors[:PITCHED]),
        )
        if max(start, self.sweep.end) >= scene.run.sample_rate / 2:
            self.warnings += ("run.sample_rate: it is too low for the drive's tone. Raise it.",)
        amplitude, is_steady = self._amplitude(start), not scene.drive.end_frequency
        if is_steady and amplitude > modes.body.sheet.samples.mean():
            self.warnings += (
                f"drive.force: the plate moves by {LENGTH.show(amplitude, 2)}, more than its "
                "thickness. A real one would stiffen and move less. Lower the force.",
            )
        if is_steady and self._grains and amplitude * (2 * np.pi * start) ** 2 < _GRAVITY:
            self.warnings += (
                "drive: the plate shakes less than gravity, so the sand lies still. "
                "Go to a resonance, move the drive off the nodal lines, or raise drive.force.",
            )
        curve = response.curve
        self.evidence |= {"experiment": "chladni", "drive_hz": [start, self.sweep.end]}
        self.evidence["resonances_hz"] = curve.hertz[curve.peaks].tolist()

    def _amplitude(self, hertz: float) -> float:
        """The greatest."""
        columns = self.shapes @ self._weights(hertz)[:, :2]
        return float(np.hypot(*self.sampler.values(columns).T).max())

    @cached_property
    def _pickups(self) -> list[Pickup]:
        pencil, top = self.modes.pencil, max(self.sweep.start, self.sweep.end)
        sounds = (microphone_at(m.at, pencil, self.shapes, 2 * top) for m in self.scene.microphones)
        return [probes_of(self.scene, pencil, self.shapes), *sounds]

    def _render(self, first: int, stop: int) -> np.ndarray:
        rate, sweep = self.scene.run.sample_rate, self.sweep
        knots = np.arange(first // _KNOT, stop // _KNOT + 2) * _KNOT / rate
        knots = knots[:1] if sweep.start == sweep.end else knots
        hertz, time = sweep.hertz(knots), np.arange(first, stop) / rate
        q, s = self.response.amplitudes(hertz), 2j * np.pi * hertz
        phasors = (hertz < rate / 2) * np.vstack([
            (each.gains @ q.T * np.exp(-np.outer(each.delays, s))).sum(axis=1)
            * s ** each.orders[:, None]
            for each in self._pickups
        ])  # fmt: skip
        fade = np.sin(np.pi / 2 * (np.minimum(time, self.duration - time) / _FADE).clip(0, 1)) ** 2
        carrier = fade * np.exp(1j * sweep.phase(time))
        return np.reshape(
            [(np.interp(time, knots, each) * carrier).imag for each in phasors], (-1, len(time))
        )

    def _weights(self, hertz: float) -> np.ndarray:
        """Turned so that the first column has all that it can of the motion."""
        q = self.response.amplitudes(np.array([hertz]))[0]
        q = q * np.exp(-0.5j * np.angle(q @ q))
        return np.column_stack([q.real, q.imag, np.zeros((len(q), 2))]) * np.sign(
            q.real[abs(q).argmax()]
        )

    def _displacement(self, time: float) -> np.ndarray:
        return self._weights(float(self.sweep.hertz(time)))[:, 0]

    def snapshot(self, frame: int | None = None) -> Snapshot:
        return replace(super().snapshot(frame), steady_quantity=self.quantities[1])

    def _sand_on(self, gpu: Gpu) -> Sand:
        if not self._sand or self._sand[0] is not gpu:
            self._sand, self._hops = (gpu, Sand(gpu, self.sampler.canvas, self._grains)), 0
        return self._sand[1]

    def advance(self, until: float | None = None, seconds: float = LIVE_BATCH_SECONDS) -> None:
        """Once there is sand, no farther than it can follow in a batch."""
        if self._sand:
            lot = _MOST_HOPS if self.sweep.start == self.sweep.end else 4 * _HOPS
            until = min(self.duration if until is None else until, self.time + lot / HOPS_A_SECOND)
        super().advance(until, seconds)
        if self._sand:
            self._shake(*self._sand)

    def _shake(self, gpu: Gpu, sand: Sand) -> None:
        last = int(self.time * HOPS_A_SECOND + 1e-6)
        lot = _MOST_HOPS if self.sweep.start == self.sweep.end else _HOPS
        for first in range(self._hops, last, lot):
            hertz = float(self.sweep.hertz(first / HOPS_A_SECOND))
            wavelength = np.sqrt(2 * np.pi * self.modes.body.sheet.stiffness_parameter / hertz)
            field = self.painter.paint(gpu, self._weights(hertz))
            sand.shake(field, 2 * np.pi * hertz, wavelength, range(first, min(first + lot, last)))
        self._hops = last

    def field(self, gpu: Gpu, frame: int | None = None) -> Field:
        """A kept frame has no sand."""
        time, layout, sand = self._time_of(frame), self.sampler.canvas.layout, self._sand_on(gpu)
        self._shake(gpu, sand)
        buffer = self.painter.paint(gpu, self._weights(float(self.sweep.hertz(time))), sand.count)
        grains = sand.stored(buffer, PLANES * layout.nodes) if frame is None else None
        return Field(layout, time, buffer, 0, self.quantities, grains=grains)

    def resume(self, gpu: Gpu, field: Field) -> None:
        self._check_resumable(field)
        if field.grains:
            self._sand_on(gpu).restore(field.buffer, field.grains)
        self.time, self._hops = field.time, int(field.time * HOPS_A_SECOND + 1e-6)

    def take_over(self, earlier: Simulation) -> bool:
        """The sand stays where it is, unless the outline has changed."""
        if not (isinstance(earlier, Chladni) and earlier._sand and earlier.time < self.duration):
            return False
        if (earlier.scene.region, earlier._grains) != (self.scene.region, self._grains):
            return False
        gpu = earlier._sand[0]
        if (field := earlier.field(gpu)).layout.shape != self.sampler.canvas.layout.shape:
            return False
        self.resume(gpu, field)
        return True

    def traces(self) -> Shaken:
        return Shaken(**vars(super().traces()), curve=self.response.curve, sweep=self.sweep)

    def finish(self) -> Result:
        return Figures(**vars(super().finish()))
