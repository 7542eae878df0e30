"""Strikes and single modes as notes for the mixer."""

from dataclasses import replace

import numpy as np

from .....solvers.modal.damping import LOG_60_DB
from .....solvers.modal.synthesis import Pulse
from .....solvers.plate.experiments.strike import Instrument
from .....solvers.plate.splines.eigensolver import ModeSet
from .....solvers.scene.plate.schema import PlateScene, Strike
from ....audio.mixer import RATE, Note

# From the softest mallet to the hardest: how long it stays, in seconds, and its radius in metres.
_CONTACTS, _RADII = (6e-3, 8e-5), (12e-3, 1.5e-3)
_IMPULSE = 2.5e-3
# A strike's usual peak; and the level of one mode, and how long it may ring.
_PEAK, _MODE_LEVEL, _MODE_SECONDS = 0.4, 0.4, (0.3, 4.0)
_LONGEST_CONTACT, _LISTENED = 0.1, 0.03


def mallet(scene: PlateScene, at: tuple[float, float], hardness: float) -> Strike:
    """`hardness` is from 0 to 1."""
    duration, radius = (soft * (hard / soft) ** hardness for soft, hard in (_CONTACTS, _RADII))
    radius = min(radius, float(scene.region.size.min()) / 10)
    keys = {"at": at, "duration": duration, "radius": radius, "force": 2 * _IMPULSE / duration}
    return Strike.model_validate(keys)


def mode_note(hertz: float, t60: float) -> Note:
    pole = -LOG_60_DB / np.clip(t60, *_MODE_SECONDS) + 2j * np.pi * hertz
    return Note(np.zeros((0, 2)), np.array([pole]), np.full((2, 1), -1j * _MODE_LEVEL))


class Voice:
    """A plate as its first two microphones or pickups hear it, or else a microphone above it."""

    def __init__(self, scene: PlateScene, modes: ModeSet) -> None:
        self.scene, self.modes, self._instrument = scene, modes, Instrument(scene, modes)
        region = scene.region
        above = (*(region.lower + region.size * (0.9, 0.8)).tolist(), float(region.size.max()))
        places = [each.at for each in (scene.microphones or scene.pickups)[:2]] or [above]
        ear = self._instrument.microphone if len(places[0]) == 3 else self._instrument.pickup
        self._ears = [ear(at, RATE) for at in (places * 2)[:2]]
        spots = [region.inner_point(*parts) for parts in ((0.78, 0.67), (0.3, 0.4), (0.55, 0.2))]
        self._usual = [self._instrument.pulse(mallet(scene, at, 1)) for at in spots]
        self._loudness: dict[float, float] = {}
        self._peak(self._usual[0])  # so that the first note has nothing left to prepare

    def _peak(self, pulse: Pulse) -> float:
        ends = [(ear, ear.onset, ear.tail(pulse)[0]) for ear in self._ears]
        return max(
            float(abs(ear.render([pulse], first, last + int(_LISTENED * RATE))).max())
            for ear, first, last in ends
        )

    def note(self, strike: Strike) -> Note:
        """Every mallet is about as loud; a place that moves little is quieter."""
        duration = min(strike.duration, _LONGEST_CONTACT)
        unit = strike.model_copy(update={"time": 0.0, "duration": duration, "force": 1.0})
        pulse = self._instrument.pulse(unit)
        if duration not in self._loudness:
            force = mallet(self.scene, strike.at, 1).force
            usual = (
                replace(each, duration=duration, inputs=each.inputs / force) for each in self._usual
            )
            self._loudness[duration] = float(np.mean([*map(self._peak, usual)]))
        gain = _PEAK / max(self._loudness[duration], self._peak(pulse) / 2, 1e-300)
        s, heads, tails = self._instrument.poles.s, [], [ear.tail(pulse) for ear in self._ears]
        # The sound's way to the microphones is left out, so that it comes at once.
        length = max(last - ear.onset for ear, (last, _) in zip(self._ears, tails, strict=True))
        amplitudes = []
        for ear, (last, (own,)) in zip(self._ears, tails, strict=True):
            heads.append(ear.render([pulse], ear.onset, ear.onset + length)[0])
            amplitudes.append(own * np.exp(s * (ear.onset + length - last) / RATE))
        return Note(gain * np.column_stack(heads), s, gain * np.array(amplitudes))
