"""A struck plate, as a sum of damped modes."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ...gpu.device import Gpu
from ...modal.sensors import Pickup, footprint, microphone_at, probes_of
from ...modal.state_space import Poles
from ...modal.synthesis import Pulse, Ringing
from ...results.field import Field
from ...results.simulation import Simulation
from ...scene.plate.schema import PlateScene, Strike
from ..diagnostics import silence_warnings, theory_warnings
from ..mode_solver import Shelf, band_of
from ..outputs import STRIKE_QUANTITIES
from ..splines.eigensolver import PITCHED, ModeSet
from ..splines.superposition import canvas_of
from .diagnostics import accuracy_warnings, band_warnings, microphone_warnings
from .modal_simulation import Timed

# The peak is taken thrice in each painting, and a leap in time gets up to this many paintings.
_MOST_PAINTINGS = 4
DRAFT = "a draft of"
_POLES, _MICROPHONES = Shelf(3), Shelf(6)


class Instrument:
    """A set of modes with a scene's damping and microphones: all but the strikes."""

    def __init__(self, scene: PlateScene, modes: ModeSet) -> None:
        self.scene, self.modes = scene, modes
        self._key = modes, scene.plate.decay, scene.fingers
        self.poles = _POLES.get(self._key, lambda: Poles.of(scene, modes))
        self._inputs: dict[tuple, np.ndarray] = {}

    def pulse(self, strike: Strike) -> Pulse:
        if (place := (strike.at, strike.radius)) not in self._inputs:
            shares = footprint(self.modes.pencil, *place) @ self.modes.shapes
            self._inputs[place] = self.poles.inward @ shares
        return Pulse(strike.time, strike.duration, strike.force * self._inputs[place])

    def probes(self) -> Ringing:
        pickup = probes_of(self.scene, self.modes.pencil, self.modes.shapes)
        return Ringing(self.poles, pickup, self.scene.run.sample_rate)

    def pickup(self, at: tuple[float, ...], sample_rate: int) -> Ringing:
        gains = (self.modes.pencil.space.at(at) @ self.modes.shapes)[None]
        return Ringing(self.poles, Pickup(gains, np.array([1]), np.zeros(1)), sample_rate)

    def microphone(self, at: tuple[float, ...], sample_rate: int) -> Ringing:
        modes = self.modes
        top = min(modes.omega[-1] / (2 * np.pi), sample_rate / 2)

        def made() -> Ringing:
            pickup = microphone_at(at, modes.pencil, modes.shapes, top)
            return Ringing(self.poles, pickup, sample_rate)

        return _MICROPHONES.get((self._key, at, sample_rate), made)


class Struck(Timed):
    quantities = STRIKE_QUANTITIES

    def __init__(
        self,
        scene: PlateScene,
        modes: ModeSet,
        device: str,
        frames: Sequence[float] = (),
        gpu: Gpu | None = None,
    ) -> None:
        super().__init__(scene, modes, device, frames, gpu)
        self.shapes, self._instrument = modes.shapes, Instrument(scene, modes)
        self.period = 2 * np.pi * scene.region.area / (20 * modes.body.sheet.stiffness_parameter)
        self.onset = min((strike.time for strike in scene.strikes), default=0.0)
        self._pulses, self._painted = [self._instrument.pulse(s) for s in scene.blows], 0.0
        self.warnings += (*theory_warnings(scene), *silence_warnings(scene))
        if modes.is_final:
            self.warnings += (
                *accuracy_warnings(scene, modes.errors[:PITCHED]),
                *band_warnings(scene, modes),
                *microphone_warnings(scene, modes),
            )
        else:
            self.resolution = f"{DRAFT} {self.resolution}"
        self.evidence["band_hz"] = min(band_of(scene), float(modes.omega[-1] / (2 * np.pi)))

    @cached_property
    def _ringings(self) -> list[Ringing]:
        instrument, rate = self._instrument, self.scene.run.sample_rate
        return [
            instrument.probes(),
            *(instrument.microphone(m.at, rate) for m in self.scene.microphones),
        ]

    def prepared(self) -> "Struck":
        """With the set-up of its traces done, outside the timed loop."""
        _ = self._ringings
        return self

    def _render(self, first: int, stop: int) -> np.ndarray:
        return np.vstack([each.render(self._pulses, first, stop) for each in self._ringings])

    def _motion(self, time: float) -> np.ndarray:
        """q and its rate of change, shape (modes, 2)."""
        poles = self._instrument.poles
        z = np.zeros((2, len(poles.s)), complex)
        for pulse in self._pulses:
            if pulse.time < time:
                z += pulse.state(poles.s, time)
        return np.real(np.asarray(poles.outward @ z.T))

    def _displacement(self, time: float) -> np.ndarray:
        return self._motion(time)[:, 0]

    def field(self, gpu: Gpu, frame: int | None = None) -> Field:
        time, layout = self._time_of(frame), canvas_of(self.modes.body).layout
        since = min(time, max(self._painted, self.onset))
        count = int(np.clip((time - since) * self.scene.run.sample_rate / 3, 1, _MOST_PAINTINGS))
        # Across a leap the motion is greatest at first, and is sampled at times that share no beat.
        span = min(time - since, 2 * np.pi / self.modes.omega[0])
        moments = (since + span * (np.arange(1, 3 * count) * 0.618034 % 1)).tolist()
        while True:
            is_last, times = len(moments) == 2, moments[-3:]
            weights = np.column_stack(
                [self._motion(time if is_last else times[0]), *map(self._displacement, times[-2:])]
            )
            buffer, moments = self.painter.paint(gpu, weights), moments[:-3]
            if is_last:
                break
        self._painted = time
        return Field(layout, time, buffer, 0, self.quantities[: 4 if frame is None else 3])

    def resume(self, gpu: Gpu, field: Field) -> None:
        self._check_resumable(field)
        self.time = self._painted = field.time
        self.painter.restore(gpu, field.buffer)

    def take_over(self, earlier: Simulation) -> bool:
        """Only from a draft of the same scene. An edited plate is struck afresh."""
        if is_same := isinstance(earlier, Struck) and earlier.scene is self.scene:
            self.time = earlier.time
        return is_same
