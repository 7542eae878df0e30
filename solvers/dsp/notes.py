"""The names of musical notes, in equal temperament."""

import numpy as np

# The twelve pitch classes, in the order of MIDI note numbers.
NOTES = ("C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B")
# The relative change in frequency that is one cent, a hundredth of a semitone.
CENT = 2 ** (1 / 1200) - 1
# Concert pitch, in Hz.
_A4_HZ = 440
# The MIDI note number of that pitch.
_A4_MIDI_NUMBER = 69


def note_name(frequency: float) -> str:
    """Return the nearest note at A4 = 440 Hz, with the cents from it, such as `A4 +12¢`."""
    pitch = _A4_MIDI_NUMBER + 12 * np.log2(frequency / _A4_HZ)
    note = round(pitch)
    return f"{NOTES[note % 12]}{note // 12 - 1} {round(100 * (pitch - note)):+d}¢"
