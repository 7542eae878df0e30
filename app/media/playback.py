"""Playing a sound, on machines that can."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .sound import Sound


class NoSound(RuntimeError):
    """Nothing can be played here. The message has the remedy."""


@contextmanager
def _portaudio() -> Iterator[Any]:
    try:
        import sounddevice
    except OSError:
        raise NoSound(
            "The PortAudio library is missing. On Debian or Ubuntu: sudo apt install libportaudio2"
        ) from None
    try:
        yield sounddevice
    except sounddevice.PortAudioError as error:
        raise NoSound(
            f"No sound device can be used ({error}). Connect one and start again, "
            "or listen to the sound.wav that `plate-studio run` writes."
        ) from None


def output_name() -> str:
    """The device that sound would be played on."""
    with _portaudio() as audio:
        return audio.query_devices(kind="output")["name"]


def play(sound: "Sound", wait: bool = False) -> None:
    """Play the first two microphones, in place of whatever was playing."""
    with _portaudio() as audio:
        device = audio.query_devices(kind="output")
        samples, rate = sound.samples[:, : min(2, device["max_output_channels"])], sound.sample_rate
        try:
            audio.check_output_settings(channels=samples.shape[1], samplerate=rate)
        except audio.PortAudioError:
            from scipy.signal import resample_poly

            rate = round(device["default_samplerate"])
            samples = resample_poly(samples, rate, sound.sample_rate)
        audio.play(samples, rate, blocking=wait)


def stop() -> None:
    if audio := sys.modules.get("sounddevice"):
        audio.stop()
