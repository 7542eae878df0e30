"""A list of modes in words and in pictures."""

import numpy as np
from PIL import Image

from ...solvers.core.units import TIME
from ...solvers.dsp.notes import note_name
from ...solvers.modal.mac import planes_of
from ...solvers.plate.modes import Modes
from ...solvers.plate.shell.modes import RoundModes
from ...solvers.plate.splines.eigensolver import ModeSet
from ..render.thumbnails import sheet

MOST_ON_A_SHEET = 200


def captions(listed: Modes) -> list[tuple[str, str, str, str]]:
    """Of each mode: its number and frequency, its note, its ratio to the first, and its T60."""
    hertz = listed.frequencies_hz
    return [
        (
            f"{n}:  {f:.5g} Hz",
            note_name(f),
            f"× {f / hertz[0]:.3f}",
            TIME.show(t, 2) if t < np.inf else "∞",
        )
        for n, (f, t) in enumerate(zip(hertz, listed.t60_s, strict=True), 1)
    ]


def mode_sheet(modes: ModeSet | RoundModes, listed: Modes, title: str) -> Image.Image:
    texts = ["{}   {}\n{}   T60 {}".format(*each) for each in captions(listed)[:MOST_ON_A_SHEET]]
    return sheet(*planes_of(modes, len(texts)), texts, title)
