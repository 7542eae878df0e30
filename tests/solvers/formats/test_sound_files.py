"""Reading sound files, with progress and cancellation."""

import numpy as np
import pytest
import soundfile
from plate_studio.solvers import Cancelled, SceneError
from plate_studio.solvers.core.progress import Progress
from plate_studio.solvers.formats.sound_files import read_sound

RATE = 48_000
NOISE = np.random.default_rng(0).uniform(-1, 1, (2 * RATE, 2)).astype(np.float32)


@pytest.fixture
def file(tmp_path):
    soundfile.write(tmp_path / "noise.wav", NOISE, RATE, "FLOAT")
    return tmp_path / "noise.wav"


def test_the_samples_come_back_exactly_while_progress_rises_to_one(file):
    fractions = []
    samples, rate = read_sound(file, Progress(fractions.append))
    assert rate == RATE
    np.testing.assert_array_equal(samples, NOISE, strict=True)
    assert len(fractions) > 5
    assert fractions[-1] == 1


def test_reading_can_be_cancelled_part_way(file):
    fractions = []
    with pytest.raises(Cancelled):
        read_sound(file, Progress(fractions.append, cancelled=lambda: len(fractions) > 1))
    assert fractions[-1] < 0.5


def test_a_sample_that_is_not_finite_becomes_zero(tmp_path):
    soundfile.write(tmp_path / "a.wav", [0.5, np.nan, np.inf, -np.inf], RATE, "FLOAT")
    assert read_sound(tmp_path / "a.wav")[0].ravel().tolist() == [0.5, 0, 0, 0]


def test_a_missing_file_and_one_with_no_sound_are_refused(tmp_path):
    with pytest.raises(SceneError, match="Cannot read"):
        read_sound(tmp_path / "a.wav")
    (tmp_path / "a.wav").write_text("not a sound")
    with pytest.raises(SceneError, match="holds no sound"):
        read_sound(tmp_path / "a.wav")
