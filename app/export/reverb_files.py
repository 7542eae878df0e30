"""A reverb as sounds: its impulse response, and a file played through it."""

from pathlib import Path

import numpy as np

from ...solvers.core.units import NUMBER
from ...solvers.dsp.reverberation import reverberated
from ...solvers.scene.schema import Measure
from ...solvers.studies.reverb import Reverb
from ..audio.sound import Sound
from .results import write_sound

MIX = Measure(NUMBER, 0, 1)


def write_response(reverb: Reverb, path: Path) -> None:
    """In floating point: whole numbers would round its tail, and leave an offset."""
    write_sound(Sound.loud(reverb.samples, reverb.sample_rate), path, "FLOAT")


def through(reverb: Reverb, dry: tuple[np.ndarray, int], mix: float) -> Sound:
    """As loud as it was, unless that would clip."""
    mixed = reverberated(*dry, reverb.samples, reverb.sample_rate, mix)
    return Sound.loud(mixed, dry[1], most_gain=1)


def octave_rows(reverb: Reverb) -> list[list[str]]:
    rows = [["Octave, Hz", "T60, s", "The scene's, s", "Level, dB"]]
    for octave in reverb.octaves():
        figures = zip(octave.values(), (0, 2, 2, 0), strict=True)
        rows.append(["-" if value is None else f"{value:z.{n}f}" for value, n in figures])
    return rows
