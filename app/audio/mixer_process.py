"""The program that plays live sound. It is a process of its own, so no solver can hold it up.

It reads pickled commands from its standard input until that is closed. Whenever it cannot play, it
prints the reason as one line on its standard output.
"""

import pickle
import signal
import sys
from contextlib import closing, suppress
from typing import Any

import numpy as np

from .commands import MixerCommand, PlayNoteCommand, SetToneCommand, SilenceCommand
from .mixer import MIXER_BLOCK_SIZE, MIXER_SAMPLE_RATE, Mixer
from .playback import PlaybackError, choose_sample_rate, find_output_device, portaudio

# After this many seconds of silence the stream is stopped, so that it costs nothing.
_IDLE_SECONDS = 30
# The output latency that the device is asked for, in seconds.
_LATENCY_SECONDS = 0.025


class MixerOutput:
    """Plays a mixer through a sound device, for as long as there is something to hear."""

    def __init__(self) -> None:
        self._mixer = Mixer()
        self._stream: Any = None
        self._device_name = ""
        self._silent_samples = 0

    def execute(self, command: MixerCommand) -> None:
        """Carry out a command, and open the device if it needs to. Raises `PlaybackError`."""
        with portaudio():
            is_open = self._stream and self._stream.active and command.device == self._device_name
            if command.makes_sound and not is_open:
                self._open(command.device)
            self._silent_samples = 0
            self._mixer.volume = command.volume
            match command:
                case PlayNoteCommand():
                    self._mixer.play_note(command.note)
                case SetToneCommand():
                    self._mixer.tone_hz = command.frequency_hz
                case SilenceCommand():
                    self._mixer.silence()
            if self._stream and self._stream.stopped:
                self._stream.start()

    def _open(self, device_name: str) -> None:
        """Open a stream on a device, with a new mixer at a sample rate that the device takes."""
        self.close()
        device = find_output_device(device_name)
        channels = min(2, device["max_output_channels"])
        mixer = Mixer(choose_sample_rate(device, channels, MIXER_SAMPLE_RATE))
        self._mixer = mixer
        self._device_name = device_name
        with portaudio() as sounddevice:

            def fill_block(out: np.ndarray, *_: object) -> None:
                out[:] = mixer.render_block()[:, :channels]
                self._silent_samples = (
                    self._silent_samples + MIXER_BLOCK_SIZE if mixer.is_silent else 0
                )
                if self._silent_samples > _IDLE_SECONDS * mixer.sample_rate:
                    raise sounddevice.CallbackStop

            self._stream = sounddevice.OutputStream(
                samplerate=mixer.sample_rate,
                blocksize=MIXER_BLOCK_SIZE,
                device=device["index"],
                channels=channels,
                dtype="float32",
                latency=_LATENCY_SECONDS,
                callback=fill_block,
            )

    def close(self) -> None:
        """Release the device, if one is open."""
        if self._stream:
            self._stream.close()
        self._stream = None


def main() -> None:
    """Carry out commands until the parent closes the pipe or dies."""
    # Ctrl+C in a terminal reaches the parent too, which then closes the pipe.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with closing(MixerOutput()) as output, suppress(EOFError):
        while True:
            command = pickle.load(sys.stdin.buffer)
            try:
                output.execute(command)
            except PlaybackError as error:
                print(error, flush=True)


if __name__ == "__main__":
    main()
