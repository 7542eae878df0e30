"""A reverb as sounds for files and speakers, and as a table to read."""

from pathlib import Path

from ...solvers.core.progress import Progress
from ...solvers.studies.reverb.result import AudioClip, ReverbResult, reverberate
from ..audio.sound import Sound
from .results import write_sound


def response_sound(reverb: ReverbResult) -> Sound:
    """Return the impulse response as a sound, with its peak just under full scale."""
    return Sound.normalise(reverb.samples, reverb.sample_rate)


def write_response(reverb: ReverbResult, path: Path) -> None:
    """Write the impulse response as a WAV file of floats. Integers would round its tail away."""
    write_sound(response_sound(reverb), path, "FLOAT")


def play_through(
    reverb: ReverbResult, dry: AudioClip, wet_fraction: float, progress: Progress
) -> Sound:
    """Return a dry sound as heard through the plate: as loud as it was, unless that would clip."""
    mixed = reverberate(reverb, dry, wet_fraction, progress)
    return Sound.normalise(mixed.samples, mixed.sample_rate, max_gain=1)


def octave_rows(reverb: ReverbResult) -> list[list[str]]:
    """Return the octave bands as text for a reader: a row of headings, and a row for each."""
    rows = [["Octave, Hz", "T60, s", "The scene's, s", "Level, dB"]]
    for band in reverb.octaves:
        t60 = "-" if band.t60_s is None else f"{band.t60_s:z.2f}"
        level = f"{band.level_db:z.0f}"
        rows.append([f"{band.frequency_hz:.0f}", t60, f"{band.scene_t60_s:.2f}", level])
    return rows
