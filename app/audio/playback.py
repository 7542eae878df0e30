"""Playing a sound, on machines that can."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .sound import Sound


class NoSound(RuntimeError):
    """Nothing can be played here. The message has the remedy."""


@contextmanager
def portaudio() -> Iterator[Any]:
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
            "or listen to the sound as a WAV file."
        ) from None


def output_name() -> str:
    """The device that sound would be played on."""
    with portaudio() as audio:
        return audio.query_devices(kind="output")["name"]


def output_names() -> list[str]:
    with portaudio() as audio:
        devices = audio.query_devices()
        return list(dict.fromkeys(d["name"] for d in devices if d["max_output_channels"]))


def device_named(audio: Any, name: str) -> dict[str, Any]:
    """Or else the system's."""
    outputs = (d for d in audio.query_devices() if d["max_output_channels"])
    return next((d for d in outputs if d["name"] == name), None) or audio.query_devices(
        kind="output"
    )


class Player:
    """Plays one sound at a time. `volume`, from 0 to 1, may change while it does.

    `device` is a name from `output_names`; with none, or one that has gone, it is the system's.
    """

    def __init__(self) -> None:
        self.volume, self.device = 1.0, ""
        self._stream: Any = None
        self._played, self._length, self._rate = 0, 0, 1

    def play(self, sound: "Sound", wait: bool = False) -> None:
        """Play the first two microphones, in place of whatever was playing."""
        self.stop()
        with portaudio() as audio:
            device = device_named(audio, self.device)
            samples, self._rate = _suited(audio, sound, device)
            self._played, self._length, ended = 0, len(samples), threading.Event()

            def fill(out: Any, frames: int, *_: object) -> None:
                part = samples[self._played : self._played + frames]
                out[: len(part)], out[len(part) :] = self.volume**2 * part, 0
                self._played += len(part)
                if len(part) < frames:
                    raise audio.CallbackStop

            # Long blocks, because the callback has to wait its turn with the solver's thread.
            self._stream = audio.OutputStream(
                self._rate, 2048, device["index"], samples.shape[1], "float32", "high",
                callback=fill, finished_callback=ended.set,
            )  # fmt: skip
            self._stream.start()
        if wait:
            try:
                ended.wait(len(samples) / self._rate + 5)
                self._check_whole()
            finally:
                self.stop()

    @property
    def position(self) -> float | None:
        """Seconds into the sound; None when nothing is playing. Raises NoSound if it broke off."""
        if not self._stream:
            return None
        with portaudio():
            return self._played / self._rate if self._stream.active else self._check_whole()

    def _check_whole(self) -> None:
        if self._played < self._length:
            raise NoSound(
                "The sound device stopped. Connect it, or choose another, and play again."
            )

    def stop(self) -> None:
        if self._stream:
            stream, self._stream = self._stream, None
            stream.close()


_PLAYER = Player()
play, stop = _PLAYER.play, _PLAYER.stop


def _suited(audio: Any, sound: "Sound", device: dict[str, Any]) -> tuple[Any, int]:
    """The samples and their rate, as the device can take them."""
    samples = sound.samples[:, : min(2, device["max_output_channels"])]
    try:
        audio.check_output_settings(device["index"], samples.shape[1], samplerate=sound.sample_rate)
    except audio.PortAudioError:
        from scipy.signal import resample_poly

        rate = round(device["default_samplerate"])
        return resample_poly(samples, rate, sound.sample_rate), rate
    return samples, sound.sample_rate
