"""Measured tones, as people type them."""

from typing import NamedTuple

import numpy as np

from ...core.errors import SceneError
from ...core.units import FREQUENCY, listed
from ...scene.schema import Choice, Measure

MOST_TONES, MOST_NUMBER = 24, 30
# The shapes that makers name on a free plate, in u along the grain and v across it.
NAMED = {
    "twist": lambda u, v: u * v,
    "long": lambda u, v: u * u,
    "cross": lambda u, v: v * v,
    "x": lambda u, v: u * u - v * v,
    "ring": lambda u, v: u * u + v * v,
}
_NAMES = Choice(tuple(NAMED), (("flc", "twist"), ("fl", "long"), ("fc", "cross"), ("o", "ring")))
_HERTZ = Measure(FREQUENCY, 0.01, 1e6)


class Tone(NamedTuple):
    """`mode` is a name, or the number of a mode of the scene as it was given, or a pattern. With
    none, the tones are taken in order of pitch."""

    hertz: float
    mode: str | int | np.ndarray | None = None


def parse_tones(text: str) -> list[Tone]:
    """From `52,98,311`, `52,5; 98,2` or `twist=36.3, long=67.2, 4=117.2`."""
    try:
        if not 0 < (count := len(entries := listed(text))) <= MOST_TONES:
            raise ValueError(f"there are {count} tones. Give 1 to {MOST_TONES}, like 52,98,311.")
        tones = [_tone(entry) for entry in entries]
    except ValueError as error:
        raise SceneError(str(error)) from None
    modes = [tone.mode for tone in tones if tone.mode]
    if twice := [mode for mode in modes if modes.count(mode) > 1]:
        raise SceneError(f"two tones are both given as mode {twice[0]}. Keep one.")
    return tones


def typed_tones(tones: list[Tone]) -> str:
    return ", ".join(f"{t.mode}={t.hertz:.7g}" if t.mode else f"{t.hertz:.7g}" for t in tones)


def _tone(entry: str) -> Tone:
    name, _, hertz = (part.strip() for part in entry.rpartition("="))
    if not name.isdecimal():
        return Tone(_HERTZ.read(hertz), _NAMES.read(name) if name else None)
    if not 1 <= int(name[:9]) <= MOST_NUMBER:
        raise ValueError(f"there is no mode {name[:9]} to match. Use 1 to {MOST_NUMBER}.")
    return Tone(_HERTZ.read(hertz), int(name))
