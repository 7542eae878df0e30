"""The commands that are sent to the mixer's process."""

from dataclasses import dataclass

from .mixer import Note


@dataclass(frozen=True, eq=False)
class MixerCommand:
    """Base class for a command. Each one carries the user's current settings."""

    #: From 0 to 1.
    volume: float
    #: The name of the output device, or "" for the default one.
    device: str

    @property
    def makes_sound(self) -> bool:
        """Whether it is worth starting the process and opening the device for."""
        return False


@dataclass(frozen=True, eq=False)
class PlayNoteCommand(MixerCommand):
    """Starts a note, over whatever is already sounding."""

    note: Note

    @property
    def makes_sound(self) -> bool:
        return True


@dataclass(frozen=True, eq=False)
class SetToneCommand(MixerCommand):
    """Sets the frequency of the sine tone. Zero turns it off."""

    frequency_hz: float

    @property
    def makes_sound(self) -> bool:
        return self.frequency_hz != 0


@dataclass(frozen=True, eq=False)
class SilenceCommand(MixerCommand):
    """Stops all the notes and the tone."""
