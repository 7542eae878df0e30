"""The progress of a Laplace solve, and what is left of it when it is cancelled."""

import threading
from itertools import count

import numpy as np
import pytest
from laplace_scenes import DISC, L_SHAPE, laplace
from plate_studio.solvers import Cancelled, dispatch, load_scene, simulate
from plate_studio.solvers.core.progress import Progress
from plate_studio.solvers.laplace import cpu, long_calls
from plate_studio.solvers.laplace import gpu as gpu_solver
from plate_studio.solvers.laplace.dispatch import start_simulation
from plate_studio.solvers.results.simulation import RunOptions, run_to_end

ON_CPU = RunOptions("cpu")
# Seconds after which a wait gives up, so that a fault fails its test and does not hang it.
TIMEOUT = 120


def classical_disc(charges):
    return laplace(DISC, "x", run={"charges": charges, "offset": 0.2})


def cancel_at_check(number):
    """Return a progress that is cancelled when it has been checked this many times."""
    checks = count()
    return Progress(cancelled=lambda: next(checks) >= number)


class Gate:
    """Wraps a function, and holds its first call back until `finish`."""

    def __init__(self, function):
        self.entered = threading.Event()
        self._function = function
        self._opened = threading.Event()
        self._held_thread = None

    def __call__(self, *args, **kwargs):
        if not self.entered.is_set():
            self._held_thread = threading.current_thread()
            self.entered.set()
            assert self._opened.wait(TIMEOUT)
        return self._function(*args, **kwargs)

    def finish(self):
        """Let the held call go on, and wait for its thread to end."""
        self._opened.set()
        self._held_thread.join(TIMEOUT)


@pytest.mark.parametrize("run", [{}, {"precision": "double"}, {"charges": 60}], ids=str)
def test_the_set_up_reports_from_zero_to_one(run):
    fractions = []
    start_simulation(laplace(L_SHAPE, "x^2", run=run), ON_CPU, Progress(fractions.append))
    assert fractions[0] < 0.1
    assert len(fractions) > 5
    assert fractions[-1] == 1


def test_the_set_up_can_be_cancelled_at_every_check():
    scene = laplace(DISC, "sign(y)", "double")
    simulate(scene, "cpu")  # while a kernel compiles, the number of checks depends on the clock
    checks = []
    start_simulation(scene, ON_CPU, Progress(cancelled=lambda: checks.append(None)))
    assert len(checks) > 15
    for number in range(len(checks)):
        with pytest.raises(Cancelled):
            start_simulation(scene, ON_CPU, cancel_at_check(number))


def test_inspection_can_be_cancelled():
    with pytest.raises(Cancelled):
        dispatch.inspect(laplace(DISC, "sign(y)"), None, cancel_at_check(3))


def test_a_cancelled_round_leaves_the_best_solution_readable(gpu):
    cancel = threading.Event()
    scene = load_scene("star-hard")
    simulation = start_simulation(scene, ON_CPU, Progress(cancelled=cancel.is_set))
    before = simulation.finish()
    solve = simulation._solver.solve

    def cancel_and_solve(*args):
        cancel.set()
        return solve(*args)

    simulation._solver.solve = cancel_and_solve
    with pytest.raises(Cancelled) as stop:
        run_to_end(simulation)
    assert stop.value.result.summary() == before.summary()
    assert np.isfinite(simulation.snapshot().values).all()
    assert simulation.field(gpu).analytic
    # The rounds have not ended, so it must go on refusing, and never pass for finished.
    with pytest.raises(Cancelled):
        simulation.advance()
    assert simulation.is_draft
    assert not simulation.plot_data().is_final


def test_a_small_problem_starts_no_thread_once_its_kernels_are_compiled(monkeypatch):
    scene = laplace(L_SHAPE, ["x", 2, 0, 0, "x", "insulated"])
    expected = simulate(scene, "cpu").value((0.5, 0.5))
    monkeypatch.setattr(Progress, "call", lambda *_, **__: pytest.fail("A thread was started."))
    progress = Progress(cancelled=lambda: False)
    result = run_to_end(start_simulation(scene, ON_CPU, progress), progress)
    assert result.value((0.5, 0.5)) == expected


def test_a_first_call_can_be_abandoned_and_later_calls_are_direct():
    gate = Gate(threading.current_thread)
    with pytest.raises(Cancelled):
        long_calls.call_with_warm_up(Progress(cancelled=gate.entered.is_set), gate)
    gate.finish()
    progress = Progress(cancelled=lambda: False)
    assert long_calls.call_with_warm_up(progress, gate) is not threading.current_thread()
    assert long_calls.call_with_warm_up(progress, gate) is threading.current_thread()


def test_a_large_lu_factorisation_can_be_abandoned(monkeypatch):
    gate = Gate(cpu.lapack.sgetrf)
    monkeypatch.setattr(cpu.lapack, "sgetrf", gate)
    scene = classical_disc(long_calls.MIN_THREADED_UNKNOWNS)
    with pytest.raises(Cancelled):
        start_simulation(scene, ON_CPU, Progress(cancelled=gate.entered.is_set))
    gate.finish()


def test_an_abandoned_gpu_solve_shares_no_buffer_with_the_next(gpu, monkeypatch):
    scene = classical_disc(40)
    options = RunOptions("gpu", gpu=gpu)
    expected = run_to_end(start_simulation(scene, options, Progress())).value((0.5, 0))
    gate = Gate(gpu_solver.submit_lu_solve)
    matrices = []

    def submit(device, matrix, *args):
        matrices.append(matrix)
        return gate(device, matrix, *args)

    monkeypatch.setattr(gpu_solver, "submit_lu_solve", submit)
    monkeypatch.setattr(gpu_solver, "MIN_THREADED_UNKNOWNS", 1)
    with pytest.raises(Cancelled):
        start_simulation(scene, options, Progress(cancelled=gate.entered.is_set))
    result = run_to_end(start_simulation(scene, options, Progress()))
    gate.finish()
    assert matrices[0] is not matrices[1]
    assert result.value((0.5, 0)) == expected


@pytest.mark.parametrize("precision", ["single", "double"])
def test_smaller_batches_give_more_checks_and_the_same_answer(precision, monkeypatch):
    scene = laplace(DISC, "sign(y)", precision)
    expected = simulate(scene, "cpu").tables()
    monkeypatch.setattr(long_calls, "_BATCH_COST", 1000)
    checks = []
    progress = Progress(cancelled=lambda: checks.append(None))
    assert run_to_end(start_simulation(scene, ON_CPU, progress)).tables() == expected
    assert len(checks) > 200
