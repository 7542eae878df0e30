"""The figures that these print are those of docs/laplace-method.md."""

import numpy as np
import pytest
from plate_studio.solvers import load_scene, simulate
from potentials import (
    DISC,
    INSTANCES,
    L_SHAPE,
    SQUARE,
    formula_of,
    laplace,
    points,
    potential,
    sources_of,
    targets_of,
)
from scenes import worst
from scipy.constants import epsilon_0


@pytest.fixture(params=["single-cpu", "single-gpu", "double-cpu"])
def solve(request):
    """Solves a scene in each way that there is. `within` picks a limit by the precision."""
    precision, device = request.param.split("-")

    def solved(scene):
        result = simulate(scene.edited({"run.precision": precision}), device)
        assert result.device.startswith(device)
        return result

    solved.within = lambda single, double: single if precision == "single" else double
    return solved


@pytest.mark.parametrize("name", INSTANCES)
@pytest.mark.sampled(4)
def test_the_benchmark_instances(name, solve):
    result, z = solve(load_scene(name)), targets_of(name)
    error, summary = (
        worst(result.value(points(z)), potential(z, sources_of(name))),
        result.summary(),
    )
    print(summary["charges"], f"{error:.1e} {summary['boundary_error']:.1e}")
    assert error <= solve.within(5e-6, 1e-13)
    assert (summary["converged"], summary["warnings"]) == (True, [])


def test_the_l_shapes_check_value(solve):
    # The value is from Gopal and Trefethen (2019).
    (probe,) = solve(laplace(L_SHAPE, "x^2", probes=[(0.99, 0.99)])).summary()["probes"]
    print(probe["value"] - 1.0267919261073)
    assert probe["value"] == pytest.approx(1.0267919261073, abs=solve.within(1e-5, 1e-8))


def random_scene(seed):
    """A blob or a polygon with holes, and sources of the potential outside it and in the holes."""
    rng = np.random.default_rng(seed)
    if seed % 2:
        angles = (np.arange(count := rng.integers(4, 9)) + rng.uniform(-0.3, 0.3, count)) / count
        corners = rng.uniform(1.0, 1.5, count) * np.exp(2j * np.pi * angles)
        outline = {"shape": "polygon", "points": points(corners).tolist()}
    else:
        lobes = {"depth": rng.uniform(0.05, 0.3), "lobes": int(rng.integers(2, 7))}
        outline = {"shape": "star", "radius": 1.15, "rotation": rng.uniform(0, 90)} | lobes
    centres = 0.27 * np.exp(1j * (rng.uniform(0, 7) + np.array([0, np.pi])))
    sources = np.concatenate([centres + rng.uniform(-0.02, 0.02), 1.6 * np.exp(7j * rng.random(2))])
    strengths = rng.normal(size=4).tolist()
    edges = formula_of(sources, strengths)
    sorts = ("ellipse", "rectangle")
    holes = [
        {"shape": sort, "width": rng.uniform(0.12, 0.3), "height": rng.uniform(0.12, 0.3)}
        | {"center": (z.real, z.imag), "rotation": rng.uniform(0, 90), "edges": edges}
        for sort, z in zip(sorts, centres, strict=True)
    ]
    return laplace(outline, edges, holes=holes), lambda z: potential(z, sources, strengths)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    "run", [{}, {"tolerance": 1e-3}, {"charges": 150, "offset": 0.03}], ids=str
)
@pytest.mark.sampled(5)
def test_the_true_error_is_under_twice_the_boundary_error(seed, run, device):
    scene, exact = random_scene(seed)
    result = simulate(scene.edited({"run": run}), device)
    # The largest error is on the boundary, so that is where it is sought, far more closely.
    rims = result.traces.solution.problem.rims
    z = np.concatenate(
        [rim.at(np.random.default_rng(1).uniform(0, rim.length, 1500))[0] for rim in rims]
    )
    at = rims[0].frame.outward(z)
    true, reported = (
        worst(result.value(at), exact(at @ (1, 1j))),
        result.summary()["boundary_error"],
    )
    print(f"{true / reported:.2f}")
    assert reported / 5 < true < 2 * reported
    assert run or reported < 1e-5


def test_a_mixed_problem_has_its_value_gradient_and_fluxes(solve):
    u = "exp(x) * cos(y)"
    edges = {"left": u, "bottom": u, "right": {"flux": u}, "top": {"flux": "-exp(x) * sin(y)"}}
    result, z = solve(laplace(SQUARE, edges)), np.array([0.3 + 0.2j, 0.99 + 0.99j, -1 + 0.5j, 1])
    errors = (
        worst(result.value(points(z)), np.exp(z).real),
        worst(result.gradient(points(z)), points(np.exp(z).conj())),
    )
    print(errors)
    assert errors[0] < solve.within(5e-6, 1e-13)
    assert errors[1] < solve.within(2e-4, 1e-11)
    fluxes = {side["side"]: side["flux"] for side in result.summary()["sides"]}
    exact = {
        "left": -2 / np.e,
        "right": 2 * np.e,
        "top": 1 / np.e - np.e,
        "bottom": 1 / np.e - np.e,
    }
    assert fluxes == pytest.approx(
        {k: v * np.sin(1) for k, v in exact.items()}, abs=solve.within(2e-5, 1e-12)
    )


def test_a_half_insulated_side_gives_the_square_root(solve):
    u = "sqrt(r) * sin(theta / 2)"  # zero to the right of the origin, and flat to its left
    outline = {"shape": "polygon", "points": [(-1, 0), (0, 0), (1, 0), (1, 1), (-1, 1)]}
    result, z = (
        solve(laplace(outline, ["insulated", 0, u, u, u])),
        np.array([0.01j, -0.5, 0.3 + 0.6j]),
    )
    print(error := worst(result.value(points(z)), np.sqrt(z).imag))
    assert error < solve.within(1e-5, 1e-7)
    assert result.warnings == ()


@pytest.mark.parametrize("shift", [0, 0.004, 0.01])
def test_a_cable_has_its_capacitance(shift, solve):
    a, b = 0.0045, 0.01475
    summary = solve(load_scene("coaxial-cable", {"holes.0.center": [-shift, 0]})).summary()
    exact = 2 * np.pi * 2.25 * epsilon_0 / np.arccosh((a * a + b * b - shift**2) / (2 * a * b))
    print(error := summary["capacitance_f_per_m"] / exact - 1)
    assert abs(error) < solve.within(5e-6, 1e-12)
    charges = [side["charge_c_per_m"] for side in summary["sides"]]
    assert charges == pytest.approx([-1e3 * exact, 1e3 * exact], rel=1e-5, abs=0)


@pytest.mark.thorough
def test_an_l_shaped_bar_conducts_as_its_conjugate_resists(solve):
    """Swapping the insulated sides with the held ones gives the reciprocal."""
    no = "insulated"
    along, across = (
        solve(laplace(L_SHAPE, edges)).summary()["shape_factor"]
        for edges in ([no, 1, no, no, 0, no], [0, no, 1, 1, no, 0])
    )
    assert along * across == pytest.approx(1, abs=solve.within(1e-5, 1e-10))


def test_one_hot_side_follows_the_fourier_series(solve):
    result = solve(
        laplace(SQUARE | {"rotation": 30}, {"top": 100, "left": 0, "right": 0, "bottom": 0})
    )
    z, k = np.array([0, 0.5 + 0.8j, -0.95 + 0.9j]), np.arange(1, 400, 2)[:, None] * np.pi / 2
    decay = np.exp(k * (z.imag - 1)) * np.expm1(-2 * k * (z.imag + 1)) / np.expm1(-4 * k)
    exact = (200 / k * np.sin(k * (z.real + 1)) * decay).sum(axis=0)
    assert worst(result.value(points(z * np.exp(1j * np.pi / 6))), exact) < solve.within(
        5e-6, 1e-10
    )
    assert [side["flux"] is None for side in result.summary()["sides"]] == [False, True, True, True]
    assert result.summary()["converged"]


@pytest.mark.parametrize("edges", ["sign(y)", "2 * (theta > 0) - 1", "2 * step(y) - 1"])
def test_a_jump_inside_a_formula_is_found_and_taken_up(edges):
    result, z = simulate(laplace(DISC, edges), "cpu"), np.array([0.3j, 0.999 - 0.001j])
    assert result.value(points(z)) == pytest.approx(
        2 / np.pi * np.angle((1 + z) / (1 - z)), abs=1e-5
    )
    assert "jumps by 2 at (1000, 0) mm, and by 2 at (-1000, 0) mm" in result.warnings[0]


@pytest.mark.parametrize(("size", "x"), [(1, 0), (1e-3, 0), (1e3, 0), (1, 1e5), (1e-3, 1e3)])
@pytest.mark.thorough
def test_size_and_place_cost_no_accuracy(size, x, solve):
    corners = [(x + size * a, size * b) for a, b in L_SHAPE["points"]]
    scene = laplace({"shape": "polygon", "points": corners}, f"((x - {x}) / {size})^2")
    error = solve(scene).value((x + 0.99 * size, 0.99 * size)) - 1.0267919261073
    print(error)
    assert abs(error) < solve.within(2e-6, 1e-9)


def test_the_classical_method_converges_and_then_fails(device):
    # On a disc the error falls as the charges' radius to the power of minus their number.
    counts = np.array([16, 24, 32, 40])
    scenes = (laplace(DISC, "x", run={"charges": int(n), "offset": 0.2}) for n in counts)
    errors = [simulate(scene, device).summary()["boundary_error"] for scene in scenes]
    rate = np.exp(-np.polyfit(counts, np.log(errors * counts), 1)[0])
    assert rate == pytest.approx(1.2, abs=0.01)
    result = simulate(load_scene("star-hard", {"run": {"charges": 768, "offset": 0.3}}), device)
    z = targets_of("star-hard")
    assert 1e-5 < worst(result.value(points(z)), potential(z, sources_of("star-hard"))) < 1
    assert result.summary()["charges"] == 768
    assert "singular in single precision" in result.warnings[-1]
