"""What must hold on any outline, tried on seeded random ones."""

import numpy as np
import pytest
from plate_studio.solvers import simulate
from plate_studio.solvers.plate.grid.setup import GridSetup
from plate_studio.solvers.plate.theory.decay import loss_coefficients
from plate_studio.solvers.plate.theory.kirchhoff import stiffness_parameter
from scenes import plate

CONDITIONS = ["free", "free", "supported", "clamped"]


def random_scene(seed):
    """Return a plate with a random outline, boundary conditions and material."""
    rng = np.random.default_rng(seed)
    count = rng.integers(3, 10)
    angles = (np.arange(count) + rng.uniform(-0.3, 0.3, count)) * 2 * np.pi / count
    points = rng.uniform(0.07, 0.16, (count, 1)) * np.column_stack([np.cos(angles), np.sin(angles)])
    if seed % 2:
        outline = {"shape": "polygon", "points": points[:: rng.choice([1, -1])].tolist()}
    else:
        bends = (points + np.roll(points, 1, axis=0)) * rng.uniform(0.5, 0.7, (count, 1))
        segments = [{"to": p, "controls": [b]} for p, b in zip(points, bends, strict=True)]
        outline = {"shape": "path", "start": points[-1], "segments": segments}
    edges = rng.choice(CONDITIONS, count).tolist() if seed % 3 else "free"
    hole = {"shape": "circle", "radius": 0.015, "edges": str(rng.choice(CONDITIONS))}
    inner = {"holes": [hole]} if count > 4 else {"pins": [{"at": [0, 0]}] * (seed % 2)}
    material = str(rng.choice(["steel", "glass", "acrylic"]))
    return plate(
        outline, edges, int(rng.integers(24, 36)), 0.004, plate={"material": material}, **inner
    )


@pytest.mark.parametrize("seed", range(24))
@pytest.mark.sampled(5)
def test_operators_are_symmetric_and_stable_and_every_mode_decays(seed):
    scene = random_scene(seed)
    setup = GridSetup.from_scene(scene)
    operator, nodes, dt = setup.operator, setup.operator.unknowns, setup.timing.dt
    root = np.sqrt(operator.areas[nodes])
    A, G = (
        root[:, None] * rows(nodes)[:, nodes].toarray() / root
        for rows in (operator.stiffness, operator.loss)
    )
    assert abs(A - A.T).max() < 1e-10 * abs(A).max()
    assert abs(G - G.T).max() < 1e-10 * abs(G).max()

    values, vectors = np.linalg.eigh(A)
    rigid = len(setup.plate.rigid_planes)
    assert np.count_nonzero(values < 1e-12 * values[-1]) == rigid
    assert values[0] > -1e-12 * values[-1]
    sigma0, sigma1 = loss_coefficients(scene)
    one_step = (stiffness_parameter(scene.plate) * dt) ** 2 * A + 4 * sigma1 * dt * G
    assert np.linalg.eigvalsh(one_step)[-1] < 4
    assert (sigma0 + sigma1 * np.sum(vectors * (G @ vectors), axis=0))[rigid:].min() > 0
    assert np.isfinite(simulate(scene, "cpu").traces.sound).all()


def test_a_sharp_free_tip_does_not_shorten_the_step():
    wedge = {"shape": "polygon", "points": [[0, 0], [0.3, 0.02], [0.28, 0.12]]}
    operator = GridSetup.from_scene(plate(wedge, cells=64)).operator
    assert operator.max_eigenvalue < 1.1 * operator.lattice.max_wavenumber_squared**2
