"""The samples that the live mixer makes, against the closed form of a note."""

import numpy as np
import pytest
from plate_studio.app.audio.mixer import MIXER_BLOCK_SIZE, MIXER_SAMPLE_RATE, Mixer, Note

POLES = np.array([-8 + 2j * np.pi * 440, -30 + 2j * np.pi * 1230])
AMPLITUDES = np.array([[0.2j, 0.1], [-0.1, 0.05j]])


def decay(times, amplitudes=AMPLITUDES):
    """Return Re Σ amplitudes exp(poles t), shape (times, 2)."""
    return (amplitudes @ np.exp(np.outer(POLES, times))).real.T


def note_with_attack(samples):
    """Return the decay as a note whose first samples are in its attack."""
    attack = decay(np.arange(samples) / MIXER_SAMPLE_RATE)
    return Note(attack, POLES, AMPLITUDES * np.exp(POLES * samples / MIXER_SAMPLE_RATE))


def render(mixer, blocks):
    return np.vstack([mixer.render_block() for _ in range(blocks)])


@pytest.mark.parametrize("attack_samples", [0, 100, MIXER_BLOCK_SIZE, 700])
@pytest.mark.parametrize(("rate", "tolerance"), [(48_000, 2e-14), (44_100, 1.2e-3)])
def test_a_notes_decay_carries_on_from_its_attack(attack_samples, rate, tolerance):
    mixer = Mixer(rate)
    mixer.play_note(note_with_attack(attack_samples))
    played = render(mixer, 8)
    assert abs(played - decay(np.arange(len(played)) / rate)).max() < tolerance


def test_notes_overlap_until_they_are_silenced():
    mixer = Mixer()
    mixer.play_note(note_with_attack(100))
    start = render(mixer, 3)
    mixer.play_note(note_with_attack(400))
    played = np.vstack([start, render(mixer, 5)])
    expected = decay(np.arange(len(played)) / MIXER_SAMPLE_RATE)
    expected[len(start) :] += expected[: -len(start)].copy()
    assert abs(played - expected).max() < 1e-13
    assert not mixer.is_silent

    mixer.silence()
    assert (mixer.render_block()[-1] == 0).all()
    assert mixer.is_silent


def test_a_pile_of_notes_stays_within_full_scale():
    mixer = Mixer()
    for _ in range(30):
        mixer.play_note(note_with_attack(0))
    assert 0.99 < abs(render(mixer, 2)).max() <= 1


@pytest.mark.parametrize("rate", [44_100, 48_000])
def test_a_tone_keeps_its_pitch_and_makes_no_click(rate):
    mixer = Mixer(rate)
    mixer.tone_hz = 440
    tone = render(mixer, 200)[:, 0]
    assert abs(np.fft.rfft(tone, 4 * rate)).argmax() / 4 == 440
    mixer.tone_hz = 0
    tone = np.append(tone, render(mixer, 100)[:, 0])
    steepest = abs(tone).max() * 2 * np.pi * 440 / rate
    assert abs(np.diff(tone, prepend=0)).max() < 1.01 * steepest
    assert mixer.is_silent
