"""The shell engine against exact answers and the modal engine.

The cubic coefficients and the ratios of frequency are converged Ritz values, from a calculation
that shares no code with the engine.
"""

import numpy as np
import pytest
from bessel import disc_frequencies
from plate_studio.solvers import find_modes, simulate, start
from plate_studio.solvers.plate.shell.scheme import Scheme
from scenes import gong, thorough, worst

LOSSLESS = {"plate.decay": "none"}
FIXED = {"outline.edges": "clamped"}
SLIDING = FIXED | {"plate.rim": "sliding"}
CENT = 2 ** (1 / 1200) - 1


def released(run, q, steps, scheme=None):
    """From rest: the final state, and the first probe's displacement."""
    scheme, state = scheme or Scheme(run.gong, 1), np.zeros((5, len(q)), "f4")
    state[0], state[1], traces = q, scheme.coefficients[0] * q / 2, []
    for done in range(0, steps, run.stepper.length):
        count = min(run.stepper.length, steps - done)
        state, records = run.stepper.advance(state, scheme, count, (0, state[:0]))
        traces.append(records[:, 0])
    return state, np.concatenate(traces)


@pytest.mark.parametrize("edges", ["free", thorough("clamped")])
def test_stepped_in_single_precision_every_mode_has_the_pitch_of_its_bessel_root(edges, device):
    scene = gong(LOSSLESS | {"outline.edges": edges, "run.band": 1000, "run.sample_rate": 192000})
    run, steps = start(scene, device), 600
    model = run.gong.model
    (q, v, *_), _ = released(run, np.full(model.slots, 1e-8), steps)
    listed = find_modes(scene, 100)
    assert listed.frequencies_hz == pytest.approx(disc_frequencies(scene, edges, 100), rel=1e-8)
    theta = model.omega / (run.gong.t0 * run.gong.rate)
    assert np.isin(
        np.round(run.gong.hertz(model.omega), 4), np.round(listed.frequencies_hz, 4)
    ).all()
    turned = q - 1j * (v - 2 * np.sin(theta / 2) ** 2 * q) / np.sin(theta)
    cents = abs(np.angle(turned * np.exp(-1j * theta * steps))) / (theta * steps) / CENT
    print("cents", cents.max())
    assert cents.max() < 0.1


@pytest.mark.parametrize("edges", ["free", thorough("clamped")])
def test_a_soft_hit_is_the_modal_engines(edges):
    second = {"at": [0, -0.19], "force": -0.01, "duration": "3 ms", "radius": 0.03, "time": 0.00513}
    soft = {"strikes.0.force": 0.01, "strikes.1": second, "outline.edges": edges, "run.band": 7200}
    scene = gong(soft | {"run.duration": 0.04, "run.sample_rate": 16000, "plate.thickness": "2 mm"})
    found, exact = (simulate(scene.edited({"run.engine": e}), "cpu") for e in ("shell", "modal"))
    for quantity, values in exact.traces.probes["p"].items():
        print(quantity, error := worst(found.traces.probes["p"][quantity], values))
        assert error < (0.02 if "_pa" in quantity else 0.01)
    print("sound", error := worst(found.traces.sound, exact.traces.sound))
    assert error < 0.01


@pytest.mark.parametrize(
    ("changes", "nu", "m", "omega", "gamma"),
    [
        ({}, 0.33, 2, 5.262037, 1.896553),
        ({}, 0.33, 0, 9.068899, 8.528755),
        (FIXED, 0.3, 0, 10.215826, 8.333327),
        (SLIDING, 0.3, 0, 10.215826, 2.876919),
    ],
)
def test_the_cubic_coefficient_of_one_mode(changes, nu, m, omega, gamma):
    model = start(gong(changes, nu), "cpu").gong.model
    found = 4 * model.stretching(np.eye(model.slots)[n := model.starts[m]]) / (12 * (1 - nu**2))
    print(found / gamma - 1)
    assert (model.omega[n], found) == pytest.approx((omega, gamma), rel=1e-5)


@pytest.mark.parametrize(
    ("changes", "nu", "m", "at", "is_alone", "ratios"),
    [
        ({}, 0.33, 2, 0.2, True, [1.0064, 1.0391, 1.1476, 1.5000]),
        (FIXED, 0.3, 0, 0, True, [1.0075, 1.0457, 1.1710, 1.5699]),
        (FIXED | {"run.band": 3900}, 0.3, 0, 0, False, [1.0075, 1.0449, 1.1605, 1.469]),
    ],
)
def test_the_pitch_rises_with_the_amplitude(changes, nu, m, at, is_alone, ratios):
    places = {"strikes.0.at": [0.1, 0], "probes.0.at": [at, 0]}
    run = start(gong(LOSSLESS | changes | places, nu), "cpu")
    model, scheme, found = run.gong.model, Scheme(run.gong, 1), []
    mode = np.eye(model.slots)[n := model.starts[m]]
    if is_alone:
        scheme.coefficients[2, mode == 0] = 1e-30
    for amplitude in (0.2, 0.5, 1, 2):
        q = mode * amplitude / model.shapes(np.array([at / 0.2]), np.zeros(1))[n, 0]
        w = released(run, q, 4000, scheme)[1]
        spectrum = abs(np.fft.rfft(w * np.hanning(len(w)), 2**21))
        found.append(spectrum.argmax() / 2**21 * run.gong.rate / run.gong.hertz(model.omega[n]))
    print(np.array(found) / ratios - 1)
    assert found == pytest.approx(ratios, rel=0.005)


@pytest.mark.parametrize("height", [5e-3, -5e-3])
def test_a_free_dome_breathes_at_the_root_of_the_plates_square_plus_its_rings(height):
    scene = gong({"plate.dome_height": height, "strikes.0.at": [0, 0], "strikes.0.force": 0.01})
    run = start(scene.edited({"run.duration": 1, "run.engine": "auto"}), "cpu")
    exact = float(run.gong.hertz(33.821837))
    assert run.gong.hertz(run.gong.model.omega[0]) == pytest.approx(exact, rel=1e-6)
    assert abs(find_modes(scene, 20).frequencies_hz / exact - 1).min() < 1e-6
    peaks = [peak.frequency_hz for peak in simulate(run.gong.scene, "cpu").traces.spectrum.peaks]
    assert min(peaks) == pytest.approx(exact, rel=1e-3)


def test_a_domes_modes_are_within_their_estimates():
    scene = gong({"plate.dome_height": 0.02})
    few, many = find_modes(scene, 20), find_modes(scene, 300).frequencies_hz[:20]
    print(few.errors_percent.max(), errors := 100 * abs(few.frequencies_hz / many - 1))
    assert (errors < few.errors_percent).all()


def test_a_domes_membrane_stress_balances_a_slow_push():
    """Within any circle round the load, the shear and the membrane's lean carry all of it; far
    from the load and the rim, the membrane alone: 2 π r (r / R) N_r = P (Reissner 1946)."""
    push = {"at": [0, 0], "duration": 0.1, "radius": 0.06, "force": 0.1}
    dome = {"plate.dome_height": 0.04, "plate.thickness": "0.5 mm", "run.band": 5000}
    scene = gong(
        FIXED | dome | {"strikes": [push], "run.duration": 0.05, "probes.0.at": [0, 0.125]}
    )
    probe = simulate(scene, "cpu").traces.probes["p"]
    radial = 0.1 * 0.2**2 / (2 * 0.04) / (2 * np.pi * 0.125**2) / 5e-4
    print(found := np.array([probe["stress_yy_pa"][-1], probe["stress_xx_pa"][-1]]) / radial)
    assert found == pytest.approx([1, -1], rel=0.05)


@pytest.mark.parametrize(
    "changes",
    [{}, {"plate.dome_height": 0.01}, thorough({"run.band": None, "run.sample_rate": 44100})],
)
def test_lossless_energy_stays_for_a_second_after_a_hard_hit(changes):
    run, energies = start(gong(LOSSLESS | {"run.duration": 1} | changes), "cpu"), []
    while run.progress < 1:
        run.advance(seconds=0)
        energies.append(run._block.end.energy)
    said = run.finish().summary()
    print(said["energy_error_percent"], np.ptp(energies) / energies[0], said["peak_deflection_m"])
    assert np.ptp(energies) < 0.02 * energies[0]
    assert said["peak_deflection_m"] > 3e-3
    assert said["energy_error_percent"] < 2


def share_above(sound, hertz):
    power = abs(np.fft.rfft(sound * np.hanning(len(sound)))) ** 2
    return power[int(hertz * len(sound) / 12000) :].sum() / power.sum()


def test_a_hard_hit_cascades_upwards_and_the_switch_stops_it():
    scene = gong({"run.duration": 0.3, "run.band": 4000, "strikes.0.duration": "5 ms"})
    hard, linear, soft = (
        simulate(scene.edited(changes), "cpu").traces.sound[:, 0]
        for changes in ({}, {"run.nonlinear": False}, {"strikes.0.force": 3e-3})
    )
    assert worst(linear, 1e5 * soft) < 2e-4
    assert share_above(linear[1200:], 1500) < 1e-3
    assert share_above(hard[1200:], 1500) > 0.1


def test_a_roll_is_its_blows_in_every_engine():
    roll = {"at": [0.1, 0], "count": 3, "interval": "4 ms", "force": 0.01, "end_force": 0.03}
    blows = [{"at": [0.1, 0], "force": 0.01 * (n + 1), "time": 0.004 * n} for n in range(3)]
    for engine in ("shell", "modal", "grid"):
        scene = gong(
            {"run": {"engine": engine, "cells": 24, "modes": 30, "duration": 0.012, "band": 900}}
        )
        first, second = (simulate(scene.edited({"strikes": s}), "cpu") for s in ([roll], blows))
        assert worst(first.traces.sound, second.traces.sound) < 1e-4
