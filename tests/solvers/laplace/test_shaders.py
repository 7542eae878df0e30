"""The WGSL against LAPACK and against direct sums."""

import numpy as np
import pytest
from plate_studio.solvers import simulate, start
from plate_studio.solvers.laplace.gpu import record_lu
from plate_studio.solvers.results.field import SampleGrid
from plate_studio.solvers.results.simulation import run_to_end
from potentials import DISC, L_SHAPE, laplace
from scenes import worst


def solved(gpu, matrix, data):
    """The unknowns, and the pivots."""
    rows, count = matrix.shape
    panels = -(-count // 32)
    padded = np.zeros((height := 64 * -(-max(rows, 32 * panels) // 64), 32 * panels + 4), "f4")
    padded[:rows, :count], padded[:rows, 32 * panels] = matrix, data
    strips = gpu.upload(padded.reshape(height, -1, 4).swapaxes(0, 1))
    return gpu.read(record_lu(gpu, strips, height, panels), 64 * panels).reshape(2, -1)[:, :count]


@pytest.mark.parametrize(
    "shape", [(1, 1), (5, 5), (32, 32), (33, 33), (300, 70), (257, 257), (1100, 1060), (9000, 4100)]
)
@pytest.mark.sampled(2)
def test_lu_is_backward_stable_at_any_size(shape, gpu, small_gpu):
    if shape[0] > 2000 and gpu.is_software:
        pytest.skip("needs a hardware GPU")
    matrix = np.random.default_rng(1).normal(size=shape).astype("f4")
    data = matrix @ np.cos(np.arange(shape[1]))
    for device in (gpu,) if gpu.is_software or shape[0] > 2000 else (gpu, small_gpu):
        found, pivots = solved(device, matrix, data)
        residuals = np.sort(abs(matrix @ found - data))[: shape[1]]
        assert residuals.max() < 3e-6 * abs(matrix).sum(axis=1).max()
        assert (solved(device, matrix, data)[0] == found).all()
        if shape[0] == shape[1]:
            size = np.linalg.slogdet(matrix.astype(float))[1]
            assert np.log(abs(pivots)).sum() == pytest.approx(size, rel=1e-5, abs=1e-3)


def test_pivoting_meets_zeros_on_the_diagonal_and_skips_an_empty_column(gpu):
    order = np.random.default_rng(2).permutation(100)
    matrix = np.eye(100)[order] + 1e-9 * np.eye(100)
    matrix[:, 40] = 0
    found, pivots = solved(gpu, np.vstack([matrix, matrix]), np.tile(order + 1.0, 2))
    assert found == pytest.approx((np.arange(100) + 1) * (np.arange(100) != 40), abs=1e-4)
    assert np.flatnonzero(pivots == 0).tolist() == [40]


@pytest.mark.parametrize("spacing", [0.021, 1e-5])
@pytest.mark.thorough
def test_a_picture_is_the_solution_at_any_zoom(spacing, device, gpu):
    hole = DISC | {"radius": 0.2, "center": (0.5, 0.5), "edges": "insulated"}
    scene = laplace(L_SHAPE, ["x", 2, 0, 0, "x", "insulated"], holes=[hole])
    result = run_to_end(simulation := start(scene, device, gpu=gpu))
    field, grid = (
        simulation.field(gpu),
        SampleGrid((1 - 60 * spacing, 1 - 50 * spacing), spacing, (75, 90)),
    )
    at = grid.origin + spacing * np.stack(np.meshgrid(np.arange(90), np.arange(75)), axis=2)
    problem = result.traces.solution.problem
    inside = problem.contains(problem.frame.inward(at)) & (abs(at - 1).max(axis=2) > spacing / 2)
    exact = result.value(at[inside]), np.hypot(*result.gradient(at[inside]).T)
    for quantity, values in zip(field.quantities, exact, strict=True):
        field.analytic.paint(gpu, quantity, grid, out := gpu.empty(4 * inside.size))
        found = gpu.read(out, inside.size).reshape(grid.shape)[inside]
        assert abs(found - values).max() < 1e-5 * max(2, abs(values).max())


def test_the_gpu_and_the_host_agree_on_a_well_conditioned_layout():
    scene = laplace(
        L_SHAPE, [0, "y", 1, {"flux": "x"}, "x", {"flux": 0}], run={"charges": 90, "offset": 0.1}
    )
    cpu, gpu = (simulate(scene, device).traces.solution.attempt for device in ("cpu", "gpu"))
    assert worst(gpu.strengths, cpu.strengths) < 1e-3
    assert worst(gpu.misses, cpu.misses) < 1e-3
