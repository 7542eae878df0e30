"""The set-up of a tank reports its progress, and can be cancelled anywhere."""

import threading
from itertools import count

import numpy as np
import pytest
from plate_studio.solvers import Cancelled, dispatch, simulate
from plate_studio.solvers.core.cache import WeakMemo
from plate_studio.solvers.core.progress import Progress
from plate_studio.solvers.results.simulation import RunOptions, run_to_end
from plate_studio.solvers.waves import assembly, long_calls
from plate_studio.solvers.waves.dispatch import start_simulation
from plate_studio.solvers.waves.plan import plan_run
from plate_studio.solvers.waves.setup import set_up_tank
from tanks import box, disc, tank

ON_CPU = RunOptions("cpu")
# Seconds after which a wait gives up, so that a fault fails its test and does not hang it.
TIMEOUT = 120


def cluttered_tank(width):
    """Return a tank with each type of region. Tanks of different widths share no operator."""
    regions = [
        box(0.01, 0.2, 0.1, 0, 20),
        disc(0.04, 0, 0.08, "soft"),
        disc(0.04, 0, -0.08, "water"),
        box(0.1, 0.03, -0.12, -0.1, medium="absorbing"),
    ]
    return tank(width, 0.3, 0.02, 0.002, regions=regions)


def cancel_at_check(number):
    """Return a progress that is cancelled when it has been checked this many times."""
    checks = count()
    return Progress(cancelled=lambda: next(checks) >= number)


def test_the_set_up_reports_from_zero_to_one(device):
    fractions = []
    start_simulation(cluttered_tank(0.41), RunOptions(device), Progress(fractions.append))
    assert np.diff([0, *fractions]).max() < 0.15
    assert fractions[-1] == 1


def test_assembly_can_be_cancelled_anywhere_and_leaves_nothing_behind():
    checks = []
    scene = cluttered_tank(0.42)
    plan = plan_run(scene)

    def assemble(progress):
        return assembly.assemble_operator(scene.tank, scene.regions, plan.grid, plan.dt, progress)

    expected = assemble(Progress(cancelled=lambda: checks.append(None)))
    assert len(checks) > 40
    for number in [*range(0, len(checks), 4), len(checks) - 1]:
        with pytest.raises(Cancelled):
            assemble(cancel_at_check(number))
    with pytest.raises(Cancelled):
        set_up_tank(scene, progress=cancel_at_check(len(checks) // 2))
    assert np.array_equal(set_up_tank(scene).operator.inverse_mass, expected.inverse_mass)


def test_a_long_array_operation_can_be_abandoned(monkeypatch):
    entered, released = threading.Event(), threading.Event()

    def block(*_):
        entered.set()
        assert released.wait(TIMEOUT)

    monkeypatch.setattr(long_calls, "_MAX_DIRECT_VALUES", 0)
    monkeypatch.setattr(assembly, "find_min_mass", block)
    try:
        with pytest.raises(Cancelled):
            start_simulation(cluttered_tank(0.43), ON_CPU, Progress(cancelled=entered.is_set))
    finally:
        released.set()


def test_a_set_up_in_threads_and_small_batches_gives_the_same_result(monkeypatch):
    scene = cluttered_tank(0.44)
    expected = simulate(scene, "cpu").traces.sound
    for limit in ("_MAX_DIRECT_VALUES", "_MAX_DIRECT_VERTICES", "_BATCH_PAIRS"):
        monkeypatch.setattr(long_calls, limit, 0)
    monkeypatch.setattr("plate_studio.solvers.waves.setup._OPERATORS", WeakMemo())
    simulation = start_simulation(scene, ON_CPU, Progress(cancelled=lambda: False))
    assert np.array_equal(run_to_end(simulation).traces.sound, expected)


def test_inspection_can_be_cancelled():
    with pytest.raises(Cancelled):
        dispatch.inspect(cluttered_tank(0.45), None, cancel_at_check(10))
