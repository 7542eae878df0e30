"""Every engine's modes are one type, with shapes at unit modal mass."""

import pickle
import re
from dataclasses import FrozenInstanceError
from functools import partial

import numpy as np
import pytest
from plate_studio.solvers import ModalModel, SceneError, find_modes, simulate
from scenes import DISC, RECTANGLE, gong, max_relative_error, modal, plate

A, B = RECTANGLE["width"], RECTANGLE["height"]
POINTS = np.random.default_rng(0).uniform(-0.5, 0.5, (50, 2)) * (A, B)
ENGINES = {
    "modal": modal(DISC),
    "grid": plate(DISC, cells=48),
    "shell": gong({"outline.radius": 0.1, "strikes": [], "probes": []}),
}


@pytest.mark.parametrize(("make", "within"), [(modal, 4e-5), (partial(plate, cells=48), 1e-4)])
def test_a_supported_rectangle_has_naviers_shapes(make, within):
    scene = make(edges="supported")
    mass = scene.plate.material_constants.density * scene.plate.thickness * A * B
    x, y = np.pi * (POINTS / (A, B) + 0.5).T
    orders = (1, 1), (2, 1), (1, 2), (3, 1)
    exact = np.column_stack([np.sin(m * x) * np.sin(n * y) for m, n in orders]) * 2 / np.sqrt(mass)
    shapes = find_modes(scene, 4).shapes(POINTS)
    assert max_relative_error(shapes * np.sign((shapes * exact).sum(axis=0)), exact) < within


@pytest.mark.parametrize(("engine", "within"), [("modal", 2e-5), ("grid", 0.01), ("shell", 1e-13)])
def test_a_free_discs_shapes_are_orthonormal_in_mass(engine, within):
    scene = ENGINES[engine]
    t, weights = np.polynomial.legendre.leggauss(24)
    r, angles = 0.05 * (t + 1), np.arange(48) * np.pi / 24
    z = np.outer(r, np.exp(1j * angles)).ravel()
    areas = (0.05 * r * weights * np.pi / 24).repeat(48)
    model = find_modes(scene, 8)
    shapes = model.shapes(np.column_stack([z.real, z.imag]))
    gram = (
        scene.plate.material_constants.density * scene.plate.thickness * shapes.T * areas @ shapes
    )
    assert (type(model), model.engine) == (ModalModel, engine)
    assert abs(gram - np.eye(8)).max() < within


@pytest.mark.parametrize("engine", ENGINES)
def test_a_model_is_immutable_brief_and_picklable(engine):
    model = find_modes(ENGINES[engine], 5)
    points = [[0.1, 0], [0.02, -0.03]]
    before = model.shapes(points)
    model.shapes(points)[:] = 0
    model.frequencies_hz[:] = 0
    for each in (find_modes(ENGINES[engine], 5), pickle.loads(pickle.dumps(model))):
        assert np.array_equal(each.shapes(points), before)
        assert each.summary() == model.summary()
        assert each.frequencies_hz.min() > 0
        assert each.shapes(np.empty((0, 2))).shape == (0, 5)
        with pytest.raises(ValueError, match="read-only"):
            each.coefficients[0] = 0
        with pytest.raises(FrozenInstanceError):
            each.is_final = False
    assert re.fullmatch(rf"<ModalModel: 5 modes from .* Hz, by the {engine} engine>", repr(model))


@pytest.mark.parametrize(
    ("points", "reason"),
    [
        ([[0, 0], [50, 20]], r"points\[1\].*off the plate.*metres"),
        ([0, 0], r"shape \(n, 2\)"),
        ([[0, np.nan]], "not finite"),
    ],
)
def test_a_point_that_is_not_on_the_plate_is_refused(points, reason):
    with pytest.raises(SceneError, match=reason):
        find_modes(ENGINES["modal"], 5).shapes(points)


def test_the_shapes_predict_a_probes_motion():
    """After an impulse I, w = I Σ φ(strike) φ(probe) sin(ω t) / ω."""
    strike = {"at": [0.07, 0.03], "force": 1000, "duration": "1 us", "radius": 0}
    scene = modal(edges="supported", strikes=[strike], plate={"decay": "none"}, run={"modes": 30})
    traces, model = simulate(scene, "cpu").traces, find_modes(scene, 30)
    struck, probed = model.shapes([strike["at"], scene.probes[0].at])
    omega = 2 * np.pi * model.frequencies_hz
    predicted = 5e-4 * np.sin(np.outer(traces.time - 5e-7, omega)) @ (struck * probed / omega)
    assert max_relative_error(traces.probes["probe1"]["displacement_m"][5:], predicted[5:]) < 1e-3
