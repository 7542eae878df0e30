"""A simply supported rectangle under tension, for which ω² = κ² k⁴ + (T / ρh) k²."""

import numpy as np
import pytest
from plate_studio.solvers import find_modes, load_scene, simulate
from plate_studio.solvers.plate.theory.kirchhoff import stiffness_parameter, surface_density
from scenes import ROOT, max_relative_error

SCENE = load_scene(ROOT / "tests/data/every-reverb-key.toml")


def frequency_error(changes):
    """Return the largest relative error in the lowest five frequencies."""
    m, n = np.mgrid[1:9, 1:9].reshape(2, -1)
    k2 = np.sort((m * np.pi / 0.6) ** 2 + (n * np.pi / 0.4) ** 2)[:5]
    omega2 = (stiffness_parameter(SCENE.plate) * k2) ** 2 + 2000 / surface_density(SCENE.plate) * k2
    return abs(find_modes(SCENE.edited(changes), 5).omega / np.sqrt(omega2) - 1).max()


def test_the_modal_engine_gives_the_exact_frequencies():
    assert frequency_error({"run.engine": "modal"}) < 1e-5


def test_the_grid_converges_at_second_order():
    order = np.log2(frequency_error({"run.cells": 24}) / frequency_error({"run.cells": 48}))
    assert order == pytest.approx(2, abs=0.012)


def test_each_stepper_rings_as_the_modes_do(device):
    soft = [{"at": [0.1, 0.05], "duration": "8 ms"}]
    scene = SCENE.edited({"strikes": soft, "run.duration": "12 ms", "run.cells": 60})
    exact = simulate(scene.edited({"run.engine": "modal", "run.modes": 60}), "cpu").traces
    assert max_relative_error(simulate(scene, device).traces.sound, exact.sound) < 0.02
