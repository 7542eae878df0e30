"""The shader's stages against NumPy, and the two steppers against each other."""

import numpy as np
import pytest
from plate_studio.solvers import start
from plate_studio.solvers.plate.shell.gpu import (
    ShellStage,
    _scratch_regions,
    _workgroup_scratch_size,
)
from plate_studio.solvers.plate.shell.scheme import ShellScheme
from plate_studio.solvers.plate.shell.stepper import STATE_ROWS, Q, V
from plate_studio.solvers.results.simulation import run_to_end
from scenes import gong, max_relative_error, thorough

ASYMMETRIC = {"strikes.1": {"at": [0, 0.15], "force": 100, "time": "1 ms"}}
DOME = {"plate.dome_height": "3 mm"}
# A hardware GPU is quick enough for the default band.
FULL_BAND = {"run.band": None, "run.sample_rate": 48000}
# A stage's error, over its largest value, is a few units of rounding in single precision.
STAGE_TOLERANCE = 1e-6


@pytest.mark.parametrize(
    "changes", [ASYMMETRIC, thorough({}), thorough(ASYMMETRIC | {"run.band": 5500})]
)
def test_each_stage_matches_the_same_product_in_numpy(changes, gpu):
    simulation = start(gong(changes), "gpu", gpu=gpu)
    model = simulation.setup.model
    transform, radii = model.transform, model.radius_count
    random = np.random.default_rng(0)
    grid = random.normal(size=(transform.class_count, transform.quadrant_angles, radii))
    spectra = random.normal(size=(3, transform.class_count, transform.class_terms, radii))
    q = random.normal(size=(model.component_count, model.radial_mode_count))
    state = np.zeros((STATE_ROWS, q.size))
    state[Q] = q.ravel()
    by_order = np.array([transform.group_by_order(spectrum) for spectrum in spectra])

    def run_stage(stage):
        """Return the state, the spectra and the grid field after one stage."""
        new_state, scratch = simulation.stepper.run_stage(stage, state, np.append(spectra, grid))
        new_spectra, new_grid = np.split(scratch, [spectra.size])
        return new_state, new_spectra.reshape(spectra.shape), new_grid.reshape(grid.shape)

    _, actual, _ = run_stage(ShellStage.RADIAL_SYNTHESIS)
    has_order = np.eye(model.order_count)[model.orders]
    expected = np.einsum("fnr,cn,nm->fcmr", model.curvatures, q, has_order, optimize=True)
    assert max_relative_error(actual, transform.group_by_class(expected)) < STAGE_TOLERANCE

    _, _, actual = run_stage(ShellStage.ANGULAR_SYNTHESIS)
    assert max_relative_error(actual, transform.matrices[0] @ spectra[0]) < STAGE_TOLERANCE

    _, actual, _ = run_stage(ShellStage.ANGULAR_ANALYSIS)
    assert max_relative_error(actual[0], transform.matrices[0].mT @ grid) < STAGE_TOLERANCE

    _, actual, _ = run_stage(ShellStage.AIRY_SOLVE)
    expected = np.einsum("mrs,cms->cmr", model.greens_matrices, by_order[0])
    assert max_relative_error(transform.group_by_order(actual[1]), expected) < STAGE_TOLERANCE

    actual, _, _ = run_stage(ShellStage.PROJECTION_AND_UPDATE)
    force = np.einsum("fnr,fcnr->cn", model.curvatures, by_order[:, :, model.orders])
    a, _, c, _ = ShellScheme(simulation.setup, 1).coefficients
    assert max_relative_error(actual[V], c * force.ravel() - a * q.ravel()) < STAGE_TOLERANCE


def assert_matches_the_cpu(simulation, gpu):
    """Run a GPU simulation to its end, and compare all that it records with the CPU's."""
    on_gpu = run_to_end(simulation)
    on_cpu = run_to_end(start(on_gpu.scene, "cpu"))
    errors = [
        max_relative_error(on_gpu.traces.probes["p"][quantity], expected)
        for quantity, expected in on_cpu.traces.probes["p"].items()
    ]
    errors.append(max_relative_error(on_gpu.traces.sound, on_cpu.traces.sound))
    errors.append(max_relative_error(on_gpu.field.values, on_cpu.field.values))
    print(np.max(errors))
    # Hardware rounds differently, and is given the full band: an H200 differs by 4e-5 there.
    assert np.max(errors) < (1.5e-5 if gpu.is_software else 2e-4)
    assert on_gpu.evidence["time_step_s"] == on_cpu.evidence["time_step_s"]


@pytest.mark.parametrize("changes", [thorough({}), ASYMMETRIC | DOME], ids=["mirrored", "dome"])
def test_the_steppers_agree(changes, gpu):
    scene = gong(changes if gpu.is_software else changes | FULL_BAND)
    assert_matches_the_cpu(start(scene, "gpu", gpu=gpu), gpu)


@pytest.mark.thorough
def test_the_steppers_agree_in_substeps(gpu):
    scene = gong({"strikes.0.force": 4000, "run.duration": 0.003, "run.sample_rate": 5000})
    simulation = start(scene, "gpu", gpu=gpu)
    assert_matches_the_cpu(simulation, gpu)
    assert simulation.finish().evidence["time_step_s"] < 1 / simulation.setup.step_rate


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("changes", "regions"),
    [
        ({"run.band": 1000, "outline.edges": "clamped"}, 3),
        ({"run.band": 2000, "outline.edges": "clamped"}, 2),
        ({"run.band": 2500, "outline.edges": "clamped"}, 1),
        ({"run.band": 4000} | DOME, 0),
    ],
)
def test_the_steppers_agree_however_many_regions_fit_in_the_workgroup(changes, regions, small_gpu):
    simulation = start(gong(ASYMMETRIC | changes | {"run.duration": 0.005}), "gpu", gpu=small_gpu)
    model = simulation.setup.model
    assert _workgroup_scratch_size(model, small_gpu) == max(
        1, sum(_scratch_regions(model)[:regions])
    )
    assert_matches_the_cpu(simulation, small_gpu)
