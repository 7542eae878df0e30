"""Notes as people write them, in equal temperament."""

import re
from typing import NamedTuple

from ...core.errors import SceneError, quote
from ...core.units import FREQUENCY, listed
from ...dsp.notes import NOTES
from ...scene.schema import Measure

MOST_NOTES = 128
CONCERT_PITCH = Measure(FREQUENCY, 300, 600)
_HERTZ = Measure(FREQUENCY, 0.1, 1e5)
_NOTE = re.compile(
    r"([a-g])([#b]{0,2})(-?\d)\s*(?:([+-]\s*\d{1,3}(?:[.,]\d+)?)\s*(?:c|¢|cents?)?)?"
)
_SIGNS = str.maketrans("♯♭−", "#b-")


class Note(NamedTuple):
    """`name` is safe in a file's name."""

    name: str
    hertz: float


def _read(text: str, a4: float) -> tuple[Note, int | None]:
    """With its number of semitones above A4, if it is a plain note."""
    if not (found := _NOTE.fullmatch(text.strip().lower().translate(_SIGNS))):
        if not re.match(r"\s*[\d.]", text):
            raise ValueError(
                f'{quote(text)} is not a note. Write it like F#4, Bb3+12c or "440 Hz".'
            )
        return Note(f"{(hertz := _HERTZ.read(text)):.7g}Hz", hertz), None
    letter, signs, octave, more = found.groups()
    step = NOTES.index(letter.upper()) + signs.count("#") - signs.count("b") + 12 * int(octave) - 57
    cents = float(re.sub(r"\s", "", more or "0").replace(",", "."))
    name = f"{letter.upper()}{signs}{octave}" + f"{cents:+g}c" * bool(cents)
    return Note(name, a4 * 2 ** (step / 12 + cents / 1200)), None if cents else step


def _notes(entry: str, a4: float) -> list[Note]:
    first, dots, last = entry.partition("..")
    if not dots:
        return [_read(entry, a4)[0]]
    low, high = (_read(end, a4)[1] for end in (first, last))
    if low is None or high is None:
        raise ValueError(f"{quote(entry)} is not a range of notes. Write it like C5..C6.")
    steps = range(min(low, high), max(low, high) + 1)
    return [Note(f"{NOTES[(n + 57) % 12]}{(n + 57) // 12}", a4 * 2 ** (n / 12)) for n in steps]


def parse_notes(text: str, a4: float = 440.0) -> list[Note]:
    """From `A4`, `C5,D5,E5`, or `C5..C6` for every semitone. A repeated note is taken once."""
    try:
        entries = listed(re.sub(r"(?<=[\dc¢zZ]),?\s+(?=[A-Ga-g][#b♯♭]*\d)", ";", text))
        notes = [note for entry in entries[: MOST_NOTES + 1] for note in _notes(entry, a4)]
    except ValueError as error:
        raise SceneError(str(error)) from None
    if not 0 < len(notes) <= MOST_NOTES:
        raise SceneError(f"Give 1 to {MOST_NOTES} notes, such as A4, or C5,D5,E5, or C5..C6.")
    return list(dict.fromkeys(notes))
