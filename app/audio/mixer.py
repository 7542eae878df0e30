"""Synthesises live sound a block at a time: struck notes that ring on, and one sine tone."""

from collections import deque
from dataclasses import dataclass

import numpy as np

# The sample rate of a note's attack, in Hz. The device plays at this rate too, if it can.
MIXER_SAMPLE_RATE = 48_000
# Samples in a block: about 5 ms.
MIXER_BLOCK_SIZE = 256
# The most sets of poles that ring at once, which bounds the work in a block. The oldest is dropped.
_MAX_BANKS = 12
# An amplitude below this fraction of full scale is silence: −120 dB.
_SILENCE = 1e-6
# The amplitude of the sine tone, as a fraction of full scale.
_TONE_AMPLITUDE = 0.3
# In each block, the tone's frequency and amplitude go this fraction of the way to their targets.
_GLIDE = 0.15
# A tone with no more than this amplitude jumps to a new frequency, and does not glide there.
_INAUDIBLE_TONE = 0.01
# Samples beyond this fraction of full scale are compressed. Only a pile of strikes reaches it.
_CLIPPING_KNEE = 0.8


@dataclass(frozen=True, eq=False)
class Note:
    """A stereo sound: a sampled attack, and then the free decay Re Σ amplitudes exp(poles t)."""

    #: The samples while the force acts, shape (samples, 2), at `MIXER_SAMPLE_RATE`.
    attack: np.ndarray
    #: The complex pole of each mode, in 1/s.
    poles: np.ndarray
    #: The complex amplitude of each pole at the end of the attack, shape (2, poles).
    amplitudes: np.ndarray


class _ResonatorBank:
    """A complex one-pole resonator for each pole. All notes with the same poles share one bank."""

    def __init__(self, poles: np.ndarray, sample_rate: int) -> None:
        self.poles = poles
        # exp(s n / rate) for n from 0 to the size of a block. Poles that would alias are muted.
        powers = np.exp(np.outer(poles / sample_rate, np.arange(MIXER_BLOCK_SIZE + 1)))
        powers[np.imag(poles) >= np.pi * sample_rate] = 0
        powers[abs(powers) < 1e-20] = 0  # subnormal numbers are slow
        self._powers = powers
        # The complex amplitudes at the start of the next block, shape (2, poles).
        self._state = np.zeros((2, len(poles)), complex)
        # The amplitudes that have yet to start, each after its delay in samples.
        self._scheduled: list[tuple[int, np.ndarray]] = []

    @property
    def is_ringing(self) -> bool:
        """Whether it has anything left to play."""
        return bool(self._scheduled or self._state.any())

    def excite(self, amplitudes: np.ndarray, delay: int) -> None:
        """Add these amplitudes, `delay` samples after the start of the next block."""
        self._scheduled.append((delay, amplitudes))

    def reset(self) -> None:
        """Stop ringing at once."""
        self._state[:] = 0
        self._scheduled = []

    def add_block_to(self, out: np.ndarray) -> None:
        """Add the next block of samples to `out`, shape (samples, 2)."""
        out += np.real(self._state @ self._powers[:, :MIXER_BLOCK_SIZE]).T
        self._state *= self._powers[:, MIXER_BLOCK_SIZE]
        later = []
        for delay, amplitudes in self._scheduled:
            if delay < MIXER_BLOCK_SIZE:
                out[delay:] += np.real(amplitudes @ self._powers[:, : MIXER_BLOCK_SIZE - delay]).T
                self._state += amplitudes * self._powers[:, MIXER_BLOCK_SIZE - delay]
            else:
                later.append((delay - MIXER_BLOCK_SIZE, amplitudes))
        self._scheduled = later
        self._state[abs(self._state) < _SILENCE] = 0


class _SineOscillator:
    """A sine wave that glides in frequency and amplitude, so that a change makes no click."""

    def __init__(self, sample_rate: int) -> None:
        self._sample_rate = sample_rate
        self._phase = 0.0
        self._frequency = 0.0
        self.amplitude = 0.0

    def render_block(self, target_hz: float) -> np.ndarray:
        """Return the next block of samples. It fades out if the target is 0, or would alias."""
        is_on = bool(target_hz) and target_hz < self._sample_rate / 2
        if is_on and self.amplitude <= _INAUDIBLE_TONE:
            self._frequency = target_hz
        start_frequency = self._frequency
        start_amplitude = self.amplitude
        if is_on:
            self._frequency += _GLIDE * (target_hz - start_frequency)
        self.amplitude += _GLIDE * ((_TONE_AMPLITUDE if is_on else 0.0) - start_amplitude)

        frequencies = np.linspace(start_frequency, self._frequency, MIXER_BLOCK_SIZE)
        phases = self._phase + 2 * np.pi / self._sample_rate * frequencies.cumsum()
        self._phase = phases[-1] % (2 * np.pi)
        return np.linspace(start_amplitude, self.amplitude, MIXER_BLOCK_SIZE) * np.sin(phases)


@dataclass(frozen=True, eq=False)
class _PreparedNote:
    """A note at the mixer's sample rate, with the bank that will ring for it."""

    bank: _ResonatorBank
    attack: np.ndarray
    amplitudes: np.ndarray


class Mixer:
    """Mixes notes and a tone into stereo blocks at `sample_rate` Hz.

    One thread may play and silence notes while another renders blocks. The costly preparation of a
    note is done on the first, so that the second, which is the device's, is never held up.
    """

    def __init__(self, sample_rate: int = MIXER_SAMPLE_RATE) -> None:
        self.sample_rate = sample_rate
        #: From 0 to 1. The gain is its square.
        self.volume = 1.0
        #: The frequency of the sine tone in Hz, or 0 for none.
        self.tone_hz = 0.0
        self._last_bank: _ResonatorBank | None = None
        # What passes between the two threads. None asks for silence.
        self._queue: deque[_PreparedNote | None] = deque()
        self._banks: list[_ResonatorBank] = []
        # The sum of the attacks, from the start of the next block on.
        self._attacks = np.zeros((0, 2))
        self._oscillator = _SineOscillator(sample_rate)

    def play_note(self, note: Note) -> None:
        """Start a note in the next block, over whatever is already sounding."""
        if not (self._last_bank and np.array_equal(self._last_bank.poles, note.poles)):
            self._last_bank = _ResonatorBank(note.poles, self.sample_rate)
        # The attack is resampled linearly, with the decay's first sample as its last point.
        samples = np.vstack([note.attack, np.real(note.amplitudes).sum(axis=1)])
        source_times = np.arange(len(samples)) / MIXER_SAMPLE_RATE
        times = (
            np.arange(np.ceil(len(note.attack) * self.sample_rate / MIXER_SAMPLE_RATE))
            / self.sample_rate
        )
        attack = np.column_stack([np.interp(times, source_times, channel) for channel in samples.T])
        # That makes it up to a sample longer, and the decay has gone on for that time.
        overrun = len(attack) / self.sample_rate - source_times[-1]
        amplitudes = note.amplitudes * np.exp(note.poles * overrun)
        self._queue.append(_PreparedNote(self._last_bank, attack, amplitudes))

    def silence(self) -> None:
        """Fade out the notes over the next block, and turn off the tone."""
        self.tone_hz = 0.0
        self._queue.append(None)

    @property
    def is_silent(self) -> bool:
        """Whether nothing is sounding or waiting to."""
        has_tone = self.tone_hz or self._oscillator.amplitude > _SILENCE
        return not (self._banks or self._queue or has_tone)

    def render_block(self) -> np.ndarray:
        """Return the next block of samples, shape (`MIXER_BLOCK_SIZE`, 2)."""
        must_fade_out = self._start_queued_notes()
        out = np.zeros((MIXER_BLOCK_SIZE, 2))
        out[: len(self._attacks)] = self._attacks[:MIXER_BLOCK_SIZE]
        self._attacks = self._attacks[MIXER_BLOCK_SIZE:]
        for bank in self._banks:
            bank.add_block_to(out)
        if must_fade_out:
            out *= np.linspace(1, 0, MIXER_BLOCK_SIZE)[:, None]
            self._attacks = self._attacks[:0]
            for bank in self._banks:
                bank.reset()
        self._banks = [bank for bank in self._banks if bank.is_ringing]
        out += self._oscillator.render_block(self.tone_hz)[:, None]
        return self.volume**2 * _soft_clip(out)

    def _start_queued_notes(self) -> bool:
        """Start the queued notes, up to a request for silence. Returns whether there was one."""
        while self._queue:
            note = self._queue.popleft()
            if note is None:
                return True
            length = len(note.attack)
            self._attacks = np.pad(
                self._attacks, ((0, max(0, length - len(self._attacks))), (0, 0))
            )
            self._attacks[:length] += note.attack
            note.bank.excite(note.amplitudes, delay=length)
            others = [bank for bank in self._banks if bank is not note.bank]
            self._banks = [*others, note.bank][-_MAX_BANKS:]
        return False


def _soft_clip(samples: np.ndarray) -> np.ndarray:
    """Return the samples with those beyond the knee rounded off, so that none exceeds ±1."""
    magnitudes = abs(samples)
    headroom = 1 - _CLIPPING_KNEE
    compressed = _CLIPPING_KNEE + headroom * np.tanh((magnitudes - _CLIPPING_KNEE) / headroom)
    return np.where(magnitudes > _CLIPPING_KNEE, np.sign(samples) * compressed, samples)
