"""The names of musical notes, in equal temperament."""

import numpy as np

NOTES = ("C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B")
# The relative change in frequency that is one cent, a hundredth of a semitone.
CENT = 2 ** (1 / 1200) - 1


def note_name(frequency: float) -> str:
    """Return the nearest note at A4 = 440 Hz, with the cents from it, such as `A4 +12¢`."""
    pitch = 69 + 12 * np.log2(frequency / 440)
    note = round(pitch)
    return f"{NOTES[note % 12]}{note // 12 - 1} {round(100 * (pitch - note)):+d}¢"
