"""Turning a knob until a mode has a pitch. The mode is known by its shape, whatever its number.

Pitch against the turn is nearly a straight line in logarithms, so the secant method needs three or
four solves. No step is so long that the mode could be mistaken for another.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.errors import SceneError
from ...core.units import FREQUENCY
from ...modal.mac import likeness, patterns_of
from ...plate.diagnostics import theory_warnings
from ...plate.dispatch import listed_modes
from ...plate.engine_choice import chosen_engine
from ...plate.modes import Modes
from ...plate.shell.modes import RoundModes
from ...plate.splines.eigensolver import ModeSet
from ...plate.splines.system import Poll
from ...plate.theory.braces import total_mass
from ...plate.theory.thickness import ThicknessField
from ...scene.plate.schema import PlateScene
from .notes import Note
from .variables import Knob, knob_of

MOST_MODE, _MOST_LISTED = 60, 120
# In cents: the aim, and the worst that counts as in tune.
_AIM, TOLERANCE = 0.05, 0.25
# Turns of the knob: the first, the longest, the most in all, and the shortest worth taking.
_PROBE, _STRIDE, _RANGE, _LEAST = 0.03, 0.5, math.log(10), 4e-3
_ALIKE, _MOST_SOLVES = 0.6, 30
# A plate thicker than this part of its width is a block.
_THICKEST = 0.25


class Unreachable(SceneError):
    """No setting of the knob gives the note."""


@dataclass(frozen=True, eq=False)
class Setting:
    """The plate at one turn of the knob. `index` is that of the mode being followed."""

    turn: float
    scene: PlateScene
    listing: Modes
    index: int
    pattern: np.ndarray
    likeness: float

    @property
    def hertz(self) -> float:
        return float(self.listing.frequencies_hz[self.index])

    def cents(self, note: Note) -> float:
        return float(1200 * np.log2(self.hertz / note.hertz))


class Tuner:
    """It keeps every setting that it has solved, so each further note costs less."""

    def __init__(
        self, scene: PlateScene, mode: int = 1, vary: str = "length", poll: Poll = lambda: None
    ) -> None:
        if not 1 <= mode <= MOST_MODE:
            raise SceneError(f"mode {mode} cannot be tuned. Choose from 1 to {MOST_MODE}.")
        self.notes: list[str] = []
        if chosen_engine(scene, for_sound=False)[0] == "grid":
            scene = scene.edited({"run.engine": "modal"})
            self.notes.append("A tuned scene has the modal engine: the grid is some cents out.")
        self.knob: Knob = knob_of(scene, vary)
        self._poll = poll
        #: Those of the scene as it was given.
        self.modes, listing = self._listed(scene, mode - 1)
        self.first = Setting(0, scene, listing, mode - 1, patterns_of(self.modes)[:, mode - 1], 1)
        self._known = [self.first]

    def _listed(self, scene: PlateScene, index: int) -> tuple[ModeSet | RoundModes, Modes]:
        """Ten where that will do, so that the usual list of the result has the very same pitch."""
        return listed_modes(scene, 10 if index < 8 else index + 5, self._poll)

    def _solved(self, turn: float, near: Setting) -> Setting:
        """Raises SceneError, with the reason, where the knob can go no farther."""
        scene, index = self.knob.set(self.knob.value(turn)), near.index
        if _stoutness(scene) > max(_THICKEST, _stoutness(near.scene)):
            raise SceneError("the plate would be too thick for its width to count as one")
        while True:
            modes, listing = self._listed(scene, index)
            patterns = patterns_of(modes)[:, : len(listing.frequencies_hz)]
            original, recent = (likeness(each.pattern, patterns) for each in (self.first, near))
            if recent.sum() > _ALIKE or index > _MOST_LISTED:
                break
            index = 2 * len(recent)
        scores = original if original.max() > _ALIKE else recent
        hertz, best = listing.frequencies_hz, int(scores.argmax())
        if scores[abs(hertz / hertz[best] - 1) < 0.02].sum() < _ALIKE * 0.75:
            raise SceneError("the mode would lose its shape")
        return Setting(turn, scene, listing, best, patterns[:, best], float(original[best]))

    def _next_turn(self, note: Note, reach: list[float]) -> tuple[float, Setting]:
        """By the secant through the two best settings, kept within any pair that brackets it."""
        best, *others = sorted(self._known, key=lambda each: abs(each.cents(note)))
        if not others:
            return (_PROBE if reach[1] > _PROBE else -_PROBE), best
        miss = best.cents(note)
        other = min(others, key=lambda each: abs(np.log(abs(each.turn - best.turn) / 1e-3)))
        slope = (other.cents(note) - miss) / (other.turn - best.turn)
        turn = best.turn + float(np.clip(-miss / (slope or 1e-9), -_STRIDE, _STRIDE))
        if beyond := [each for each in others if each.cents(note) * miss < 0]:
            far = min(beyond, key=lambda each: abs(each.turn - best.turn)).turn
            best = min(
                (each for each in self._known if each.cents(note) * miss > 0),
                key=lambda each: abs(each.turn - far),
            )
            if not min(far, best.turn) < turn < max(far, best.turn):
                turn = (far + best.turn) / 2
        elif not reach[0] < turn < reach[1]:
            turn = (best.turn + reach[turn > best.turn]) / 2
        return turn, best

    def tuned(self, note: Note) -> Setting:
        reach, reason = [-_RANGE, _RANGE], ""
        for _ in range(_MOST_SOLVES):
            if min(abs(each.cents(note)) for each in self._known) < _AIM:
                break
            turn, near = self._next_turn(note, reach)
            is_blocked = any(abs(turn - end) + abs(near.turn - end) < 3 * _LEAST for end in reach)
            if is_blocked or any(abs(each.turn - turn) < 4e-6 for each in self._known):
                break
            try:
                self._known.append(self._solved(turn, near))
            except SceneError as error:
                reach[turn > near.turn], reason = turn, str(error).rstrip(".")
        best = min(self._known, key=lambda each: abs(each.cents(note)))
        if abs(best.cents(note)) > TOLERANCE:
            raise Unreachable(self._excuse(note, best, reach, reason))
        return best

    def _excuse(self, note: Note, best: Setting, reach: list[float], reason: str) -> str:
        if abs(best.turn) > _RANGE - 4 * _LEAST:
            reason = "it would have to change more than tenfold"
        elif min(abs(best.turn - end) for end in reach) > 4 * _LEAST:
            reason = "the mode comes no nearer"
        knob = self.knob
        return (
            f"{note.name} ({FREQUENCY.show(note.hertz, 5)}) cannot be reached by changing the "
            f"{knob.name}. The nearest is {FREQUENCY.show(best.hertz, 5)}, "
            f"at {knob.dimension.show(knob.value(best.turn))}. Beyond that, {reason}."
        )

    def warnings(self, setting: Setting) -> Iterator[str]:
        yield from theory_warnings(setting.scene)
        if (error := 17.3 * setting.listing.errors_percent[setting.index]) > 1:
            yield f"run.tolerance: the mode's pitch is known only to {error:.0f} cents."
        if setting.likeness < _ALIKE:
            yield f"The mode has changed shape on the way, and is {setting.likeness:.0%} as it was."

    def row(self, note: Note, setting: Setting) -> dict[str, Any]:
        """A line of the cut list."""
        scene = setting.scene
        width, height = np.ptp(np.vstack(scene.outline.loop.sampling.chords), axis=0).tolist()
        return {
            "note": note.name, "target_hz": note.hertz, "frequency_hz": setting.hertz,
            "cents": setting.cents(note), "mode": setting.index + 1,
            "value": self.knob.value(setting.turn), "width_m": width, "height_m": height,
            "thickness_m": scene.plate.thickness, "mass_kg": total_mass(ThicknessField(scene)),
        }  # fmt: skip


def _stoutness(scene: PlateScene) -> float:
    return float(scene.plate.thickness / scene.region.size.min())
