"""Setting a run up and finding modes report their progress, and can be cancelled throughout."""

import threading
from itertools import count, pairwise

import pytest
from plate_studio.solvers.acoustics.radiator import Radiator
from plate_studio.solvers.core.cache import LruCache
from plate_studio.solvers.core.errors import Cancelled
from plate_studio.solvers.core.progress import Progress
from plate_studio.solvers.plate.shell import cpu_kernel, engine, radial, setup
from plate_studio.solvers.plate.shell.gpu import ShellGpuStepper
from plate_studio.solvers.results.simulation import RunOptions
from scenes import gong

MICROPHONES = {"microphones": [{"at": [0, 0, 0.01]}, {"at": [0.5, 0, 0.3]}]}
# The seconds after which a test that has gone wrong stops waiting for another thread.
TIMEOUT = 120


def start_run(progress):
    return engine.start_simulation(gong(MICROPHONES), RunOptions("cpu"), progress)


def find_modes(progress):
    return engine.solve_modes(gong(), 10, progress)


@pytest.fixture(autouse=True)
def model_cache(monkeypatch):
    """An empty cache of models, which has room for only the newest."""
    cache = LruCache(max_bytes=0)
    monkeypatch.setattr(setup, "_MODELS", cache)
    return cache


@pytest.fixture
def events(monkeypatch):
    """A list that gains an entry for each order that is solved, and each batch of the radiator."""
    log = []

    def log_calls(owner, name):
        function = getattr(owner, name)

        def logged(*arguments):
            log.append(name)
            return function(*arguments)

        monkeypatch.setattr(owner, name, logged)

    log_calls(radial, "solve_bending_modes")
    log_calls(Radiator, "matrix")
    return log


@pytest.mark.parametrize("job", [start_run, find_modes])
def test_progress_rises_to_one_in_small_steps(job):
    fractions = [0.0]
    job(Progress(fractions.append))
    assert fractions[-1] == 1
    # The largest step is the compilation of the kernels.
    assert all(0 < later - earlier < 0.2 for earlier, later in pairwise(fractions))


@pytest.mark.parametrize(
    ("job", "work"),
    [(start_run, {"solve_bending_modes", "matrix"}), (find_modes, {"solve_bending_modes"})],
)
def test_cancellation_is_checked_after_each_piece_of_work(job, work, events):
    job(Progress(cancelled=lambda: events.append("check")))
    assert set(events) == work | {"check"}
    assert all("check" in pair for pair in pairwise(events))


@pytest.mark.parametrize(
    ("job", "work"),
    [
        (start_run, "solve_bending_modes"),
        (start_run, "matrix"),
        (find_modes, "solve_bending_modes"),
    ],
)
def test_no_more_work_is_done_once_it_is_cancelled(job, work, events):
    with pytest.raises(Cancelled):
        job(Progress(cancelled=lambda: work in events))
    assert events.index(work) == len(events) - 1


def test_a_cancelled_build_stores_no_model_and_evicts_none(model_cache):
    model = setup.ShellSetup(gong()).model
    checks = count()
    with pytest.raises(Cancelled):
        setup.ShellSetup(gong({"run.band": 1000}), Progress(cancelled=lambda: next(checks) > 5))
    assert model_cache.nbytes == model.nbytes
    assert setup.ShellSetup(gong()).model is model


@pytest.mark.parametrize(("device", "kernel"), [("cpu", cpu_kernel), ("gpu", ShellGpuStepper)])
def test_cancelling_does_not_wait_for_the_compiler(device, kernel, gpu, monkeypatch):
    started, may_finish, finished = threading.Event(), threading.Event(), threading.Event()

    def compile_slowly(*arguments):
        started.set()
        may_finish.wait(TIMEOUT)
        finished.set()
        raise RuntimeError("Nobody is waiting for this any more.")

    monkeypatch.setattr(kernel, "advance", compile_slowly)
    progress = Progress(cancelled=started.is_set)
    try:
        with pytest.raises(Cancelled):
            engine.start_simulation(gong(), RunOptions(device, gpu=gpu), progress)
        assert not finished.is_set()
    finally:
        may_finish.set()
