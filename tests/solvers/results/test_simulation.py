"""Running a simulation to its end, choosing its frames, and pacing its batches."""

from dataclasses import dataclass

import pytest
from plate_studio.solvers.core.errors import Cancelled
from plate_studio.solvers.core.progress import Progress
from plate_studio.solvers.results.simulation import (
    MAX_FRAME_BYTES,
    BatchPacer,
    choose_frame_steps,
    run_to_end,
)


@dataclass
class FourBatches:
    """A simulation that takes four batches, and whose result is the fraction that is done."""

    progress: float = 0.0

    def advance(self, seconds):
        self.progress += 0.25

    def finish(self):
        return self.progress


def test_a_run_reports_every_batch():
    fractions = []
    assert run_to_end(FourBatches(), Progress(fractions.append)) == 1
    assert fractions == [0.25, 0.5, 0.75, 1]


def test_a_cancelled_run_gives_the_result_so_far():
    simulation = FourBatches()
    with pytest.raises(Cancelled) as stop:
        run_to_end(simulation, Progress(cancelled=lambda: simulation.progress >= 0.5))
    assert stop.value.result == 0.5


def test_frames_fall_on_whole_strides_and_are_thinned_to_fit_in_memory():
    times = [0, 0.9, 1.1, 2.4, 3, 99]
    assert choose_frame_steps(times, 0.1, 10, 45, frame_bytes=1) == [10, 20, 30, 40]
    assert choose_frame_steps(times, 0.1, 10, 45, MAX_FRAME_BYTES // 2) == [10, 30]


def test_batches_grow_to_fill_the_time_and_no_further():
    pacer = BatchPacer()
    batches = []
    for _ in range(5):
        batches.append(pacer.steps_for(1.0))
        pacer.record(batches[-1], batches[-1] / 1024)
    assert batches == [4, 32, 256, 1024, 1024]
