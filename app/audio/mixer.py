"""Live sound. It runs as a process of its own, so that no solving can ever hold it up.

It reads pickled orders from its standard input, and prints what keeps it from playing.
"""

import pickle
import sys
from collections import deque
from dataclasses import dataclass
from typing import Any

import numpy as np

from .playback import NoSound, device_named, portaudio

RATE, BLOCK = 48_000, 256
_MOST_BANKS = 12
# Below this level a pole is silent. After so many seconds of silence the device is let go.
_SILENT, _IDLE = 1e-6, 30
_TONE_LEVEL, _GLIDE = 0.3, 0.15


@dataclass(frozen=True, eq=False)
class Note:
    """The `head`, shape (samples, 2) at RATE, and then Re Σ amplitudes × exp(poles × t)."""

    head: np.ndarray
    poles: np.ndarray
    amplitudes: np.ndarray


class _Bank:
    """All the notes that share their poles ring as one."""

    def __init__(self, poles: np.ndarray, rate: int) -> None:
        self.poles, is_heard = poles, np.imag(poles) < np.pi * rate
        powers = np.exp(np.outer(poles / rate, np.arange(BLOCK + 1))) * is_heard[:, None]
        self._powers = np.where(abs(powers) < 1e-20, 0, powers)
        self.state = np.zeros((2, len(poles)), complex)
        #: Amplitudes that begin so many samples into the next block.
        self.waiting: list[tuple[int, np.ndarray]] = []

    def add_to(self, out: np.ndarray) -> None:
        out += np.real(self.state @ self._powers[:, :BLOCK]).T
        self.state *= self._powers[:, BLOCK]
        for delay, amplitudes in self.waiting:
            if delay < BLOCK:
                out[delay:] += np.real(amplitudes @ self._powers[:, : BLOCK - delay]).T
                self.state += amplitudes * self._powers[:, BLOCK - delay]
        self.waiting = [(delay - BLOCK, each) for delay, each in self.waiting if delay >= BLOCK]
        self.state[abs(self.state) < _SILENT] = 0


class Mixer:
    """Orders may come from one thread while another asks for blocks."""

    def __init__(self, rate: int = RATE) -> None:
        self.rate, self.volume, self.tone = rate, 1.0, 0.0
        self._banks: list[_Bank] = []
        self._known: _Bank | None = None
        self._notes: deque[tuple[_Bank, np.ndarray, np.ndarray] | None] = deque()
        self._heads = np.zeros((0, 2))
        self._phase = self._level = self._hertz = 0.0

    def strike(self, note: Note) -> None:
        if not (self._known and np.array_equal(self._known.poles, note.poles)):
            self._known = _Bank(note.poles, self.rate)
        times = np.arange(np.ceil(len(note.head) * self.rate / RATE)) / self.rate
        given = np.arange(len(note.head) + 1) / RATE
        whole = np.vstack([note.head, np.real(note.amplitudes).sum(axis=1)])
        head = np.column_stack([np.interp(times, given, each) for each in whole.T])
        late = len(head) / self.rate - given[-1]
        self._notes.append((self._known, head, note.amplitudes * np.exp(note.poles * late)))

    def hush(self) -> None:
        self.tone = 0.0
        self._notes.append(None)

    @property
    def is_silent(self) -> bool:
        return not (self._banks or self._notes or self.tone or self._level > _SILENT)

    def block(self) -> np.ndarray:
        """The next samples, shape (BLOCK, 2)."""
        out, is_hushed = np.zeros((BLOCK, 2)), False
        while self._notes and not is_hushed:
            if note := self._notes.popleft():
                self._begin(*note)
            is_hushed = not note
        out[: len(self._heads)] = self._heads[:BLOCK]
        self._heads = self._heads[BLOCK:]
        for bank in self._banks:
            bank.add_to(out)
        if is_hushed:
            out *= np.linspace(1, 0, BLOCK)[:, None]
            for bank in self._banks:
                bank.state[:], bank.waiting, self._heads = 0, [], self._heads[:0]
        self._banks = [bank for bank in self._banks if bank.waiting or bank.state.any()]
        out += self._sine()[:, None]
        # Only a pile of strikes reaches the knee, and is rounded off there.
        size = abs(out)
        return self.volume**2 * np.where(
            size > 0.8, np.sign(out) * (0.8 + 0.2 * np.tanh(5 * size - 4)), out
        )

    def _begin(self, bank: _Bank, head: np.ndarray, amplitudes: np.ndarray) -> None:
        self._heads = np.pad(self._heads, ((0, max(0, len(head) - len(self._heads))), (0, 0)))
        self._heads[: len(head)] += head
        bank.waiting.append((len(head), amplitudes))
        self._banks = [*(each for each in self._banks if each is not bank), bank][-_MOST_BANKS:]

    def _sine(self) -> np.ndarray:
        wanted = self.tone * (self.tone < self.rate / 2)
        start = self._hertz if self._level > 0.01 else wanted or self._hertz
        self._hertz = start + _GLIDE * ((wanted or start) - start)
        level, self._level = (
            self._level,
            self._level + _GLIDE * (_TONE_LEVEL * bool(wanted) - self._level),
        )
        phases = (
            self._phase + 2 * np.pi / self.rate * np.linspace(start, self._hertz, BLOCK).cumsum()
        )
        self._phase = phases[-1] % (2 * np.pi)
        return np.linspace(level, self._level, BLOCK) * np.sin(phases)


class Speaker:
    """Keeps a device open while there is something to hear."""

    def __init__(self) -> None:
        self._mixer, self._stream, self._name, self._quiet = Mixer(), None, "", 0

    def obey(self, volume: float, name: str, order: Note | float | None) -> None:
        """A note, the frequency of a tone, or None for silence."""
        if order and not (self._stream and self._stream.active and name == self._name):
            self._open(name)
        mixer, self._quiet = self._mixer, 0
        mixer.volume = volume
        if isinstance(order, Note):
            mixer.strike(order)
        elif order is None:
            mixer.hush()
        else:
            mixer.tone = order
        if self._stream and self._stream.stopped:
            self._stream.start()

    def _open(self, name: str) -> None:
        self.close()
        with portaudio() as audio:
            device, rate = device_named(audio, name), RATE
            channels = min(2, device["max_output_channels"])
            try:
                audio.check_output_settings(device["index"], channels, samplerate=rate)
            except audio.PortAudioError:
                rate = round(device["default_samplerate"])
            self._mixer, self._name = (mixer := Mixer(rate)), name

            def fill(out: Any, *_: object) -> None:
                out[:] = mixer.block()[:, :channels]
                self._quiet = (self._quiet + BLOCK) * mixer.is_silent
                if self._quiet > _IDLE * rate:
                    raise audio.CallbackStop

            self._stream = audio.OutputStream(
                rate, BLOCK, device["index"], channels, "float32", 0.025, callback=fill
            )

    def close(self) -> None:
        if self._stream:
            self._stream.close()
        self._stream = None


def main() -> None:
    speaker = Speaker()
    try:
        while True:
            order = pickle.load(sys.stdin.buffer)
            try:
                with portaudio():
                    speaker.obey(*order)
            except NoSound as error:
                print(error, flush=True)
    except (EOFError, KeyboardInterrupt):
        speaker.close()
