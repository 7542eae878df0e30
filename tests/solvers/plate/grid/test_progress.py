"""Setting a run up and finding modes report their progress, and can be cancelled throughout."""

import threading
from itertools import pairwise

import pytest
from plate_studio.solvers.core.cache import WeakMemo
from plate_studio.solvers.core.errors import Cancelled
from plate_studio.solvers.core.progress import NO_PROGRESS, Progress
from plate_studio.solvers.plate.grid import (
    cpu_kernel,
    cut_cells,
    diagnostics,
    discretisation,
    engine,
    modes,
    recorder,
)
from plate_studio.solvers.plate.grid.gpu import GridGpuStepper
from plate_studio.solvers.results.simulation import RunOptions
from scenes import plate

ELLIPSE = {"shape": "ellipse", "width": 0.21, "height": 0.17}
# The seconds after which a test that has gone wrong stops waiting for another thread.
TIMEOUT = 120


def start_run(progress):
    return engine.start_simulation(plate(ELLIPSE), RunOptions("cpu"), progress)


def find_modes(progress):
    return engine.solve_modes(plate(ELLIPSE), 10, progress)


def inspect(progress):
    return engine.inspect(plate(ELLIPSE), progress)


def assert_cancelling_does_not_wait(job, owner, name, monkeypatch):
    """Make a function of `owner` block, and check that cancelling `job` leaves it behind."""
    started, may_finish, finished = threading.Event(), threading.Event(), threading.Event()

    def block(*arguments, **options):
        started.set()
        may_finish.wait(TIMEOUT)
        finished.set()
        raise RuntimeError("Nobody is waiting for this any more.")

    monkeypatch.setattr(owner, name, block)
    monkeypatch.setattr(discretisation, "_PLATES", WeakMemo())
    try:
        with pytest.raises(Cancelled):
            job(Progress(cancelled=started.is_set))
        assert not finished.is_set()
    finally:
        may_finish.set()


@pytest.mark.parametrize("job", [start_run, find_modes])
def test_progress_rises_to_one_and_every_callback_is_on_the_callers_thread(job):
    fractions, threads = [0.0], set()

    def report(fraction):
        fractions.append(fraction)
        threads.add(threading.current_thread())

    job(Progress(report, lambda: threads.add(threading.current_thread())))
    assert len(fractions) > 4
    assert fractions[-1] == 1
    assert all(earlier < later for earlier, later in pairwise(fractions))
    assert threads == {threading.current_thread()}


@pytest.mark.parametrize(
    ("job", "owner", "name"),
    [
        (start_run, cut_cells, "soften_tips"),
        (start_run, recorder, "discretise_microphone"),
        (start_run, cpu_kernel, "advance"),
        (find_modes, modes, "splu"),
        (inspect, diagnostics, "geometry_warnings"),
    ],
    ids=["operators", "microphones", "compilation", "factorisation", "warnings"],
)
def test_cancelling_does_not_wait_for_a_long_step(job, owner, name, monkeypatch):
    assert_cancelling_does_not_wait(job, owner, name, monkeypatch)


def test_cancelling_does_not_wait_for_the_shader_compiler(gpu, monkeypatch):
    def start_on_gpu(progress):
        engine.start_simulation(plate(ELLIPSE), RunOptions("gpu", gpu=gpu), progress)

    assert_cancelling_does_not_wait(start_on_gpu, GridGpuStepper, "_prepare_steps", monkeypatch)


def test_an_edit_shares_the_operators_only_if_it_leaves_them_alone():
    scene = plate(ELLIPSE, cells=16)

    def discretise(changes):
        return discretisation.discretise(scene.edited(changes), NO_PROGRESS)

    original = discretise({})
    assert discretise({"strikes.0.force": 3, "plate.thickness": "2 mm"}) is original
    assert discretise({"pins": [{"at": [0, 0]}]}) is not original
    assert discretise({"masses": [{"at": [0, 0], "mass": 0.01}]}) is not original
