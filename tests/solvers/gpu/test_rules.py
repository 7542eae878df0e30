"""The rules of docs/kernels.md at the edges: ties, bin edges, extreme sizes and empty ranges."""

from decimal import Decimal, localcontext

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from plate_studio.solvers import RunError
from plate_studio.solvers.gpu.device import device_faults, dispatch
from plate_studio.solvers.gpu.kernels import CURVES

F32, U32 = np.float32, np.uint32
NAN, INF = np.nan, np.inf


def floats(*values):
    return np.array(values, F32)


def test_a_tie_between_distant_workgroups_goes_to_the_lowest_index(bench):
    values = np.full(100_000, NAN, F32)
    values[[40_001, 40_130, 99_999]] = -0.0, 0.0, -0.0
    assert bench.apply("argmin", values, U32, 1)[0] == 40_001
    assert bench.apply("argmax", values, U32, 1)[0] == 40_001


@pytest.mark.parametrize(("kernel", "value"), [("argmin", 2**32 - 1), ("argmax", 0)])
def test_the_neutral_u32_is_found_like_any_value(bench, kernel, value):
    assert bench.apply(kernel, np.full(20_000, value, U32), U32, 1)[0] == 0


@pytest.mark.parametrize("limits", [(0.1, 0.7), (-1e-12, 3e-12), (1000, 1001), (-1e38, 1e38)])
@pytest.mark.parametrize("bins", [1, 10, 64, 2048, 3000])
def test_values_on_and_beside_bin_edges_fall_as_in_numpy(bench, limits, bins):
    edges = np.linspace(*limits, bins + 1).astype(F32)
    values = np.concatenate([edges, np.nextafter(edges, F32(INF)), np.nextafter(edges, F32(-INF))])
    expected = np.histogram(values, edges)[0]
    assert_array_equal(bench.apply("histogram", values, U32, bins, limits), expected)


def test_the_most_bins(bench):
    values = np.random.default_rng(0).random(50_000, F32)
    found = bench.apply("histogram", values, U32, 2**20, (0.1, 0.9))
    assert_array_equal(found, np.histogram(values, 2**20, (0.1, 0.9))[0])


@pytest.mark.parametrize("size", [1e-30, 1e-12, 1, 3e38])
def test_limits_on_the_gpu_move_no_value_that_is_clear_of_an_edge(bench, size):
    limits = floats(-size, 0.9 * size)
    edges = np.linspace(*limits.astype(float), 101)
    values = np.concatenate([edges[1:] - 1e-6 * size, edges + 1e-6 * size, limits]).astype(F32)
    found = bench.apply("histogram", values, U32, 100, bench.put(limits))
    assert_array_equal(found, np.histogram(values.astype(float), edges)[0])


def test_equal_limits_count_their_value_in_the_middle_bin(bench):
    values = floats(0, -0.0, 1e-20, NAN)
    for limits in (0, 0), bench.put(floats(0, 0)):
        assert_array_equal(bench.apply("histogram", values, U32, 4, limits), [0, 0, 2, 0])


@pytest.mark.parametrize("limits", [(NAN, NAN), (0, INF), (2, 0)])
def test_unusable_limits_on_the_gpu_count_nothing(bench, limits):
    found = bench.apply("histogram", floats(0, 1, 2, NAN, INF), U32, 4, bench.put(floats(*limits)))
    assert_array_equal(found, [0, 0, 0, 0])


def test_a_percentile_at_a_whole_rank_is_untouched_by_a_spike_beside_it(bench):
    values = np.full(1001, 1e-12, F32)
    values[:1], values[-1:] = -1e30, 1e30
    assert_array_equal(bench.percentiles(values, [0.1, 99.9]), floats(1e-12, 1e-12))


def test_every_whole_percentile(bench):
    values = np.random.default_rng(0).random(777, F32)
    expected = np.percentile(values.astype(float), np.arange(101))
    assert_allclose(bench.percentiles(values, np.arange(101)), expected, rtol=2e-7)


def test_percentiles_between_the_largest_floats(bench):
    found = bench.percentiles(floats(3e38, -3e38), [25, 50, 75])
    assert_allclose(found, [-1.5e38, 0, 1.5e38], atol=1e32)


def test_magnitudes_neither_overflow_nor_underflow(bench):
    data = floats(3e37, -4e37, 3e-37, 4e-37, 0, -0.0, -INF, 1, INF, NAN, 3e38, 3e38)
    found = bench.apply("extract", data, F32, 6, stride=2, magnitude_of=2)
    assert_allclose(found, [5e37, 5e-37, 0, INF, NAN, INF], rtol=3e-7)


def test_the_longest_magnitude(bench):
    found = bench.apply("extract", np.ones(4000, F32), F32, 2048, magnitude_of=1024)
    assert_allclose(found, 32, rtol=3e-7)


@pytest.mark.parametrize("flag", [0, 1])
def test_compaction_of_all_or_nothing(bench, flag):
    values = np.arange(5000, dtype=U32)
    out, count = bench.put(0 * values), bench.blank(U32, 1)
    bench.run("compact", bench.put(values), bench.put(0 * values + flag), out, count)
    assert_array_equal(bench.get(out), flag * values)
    assert bench.get(count)[0] == flag * 5000


def exact_shade(x, low, high, curve, parameter):
    def bend(value):
        if curve == "symlog":
            return (1 + abs(value) / parameter).ln().copy_sign(value)
        return value.ln() if curve == "log" else value

    with localcontext(prec=90):
        x, low, high, parameter = (Decimal(float(F32(v))) for v in (x, low, high, parameter))
        t = (bend(x) - bend(low)) / (bend(high) - bend(low))
        return float(t**parameter if curve == "gamma" else t)


@pytest.mark.parametrize(
    ("curve", "low", "high", "parameter"),
    [
        ("linear", -3e38, 3e38, 1),
        ("linear", 1e-36, 1.001e-36, 1),
        ("gamma", -1e-12, 1e-12, 0.3),
        ("log", 1e-35, 3e38, 1),
        ("log", 1e-12, 1.001e-12, 1),
        ("log", 1, 1.3, 1),
        ("symlog", -1e-12, 3e-12, 1),
        ("symlog", -1e-30, 3e-30, 1e20),
        ("symlog", -1e30, 1e20, 1e-30),
        ("symlog", -1001, -1000, 1),
        ("symlog", 0, 5, 1),
    ],
)
def test_curves_keep_their_accuracy_at_any_size(bench, curve, low, high, parameter):
    values = np.linspace(low, high, 41).astype(F32)
    expected = [exact_shade(x, low, high, curve, parameter) for x in values]
    for limits in (low, high), bench.put(floats(low, high)):
        found = bench.apply("remap", values, F32, 41, limits, curve=curve, parameter=parameter)
        assert_allclose(found, expected, atol=2e-6)
        assert (found[0], found[-1]) == (0, 1)


@pytest.mark.parametrize("curve", CURVES)
def test_equal_limits_make_a_step(bench, curve):
    found = bench.apply("remap", floats(-INF, 1, 2, 3, INF, NAN), F32, 6, (2, 2), curve=curve)
    assert_array_equal(found, [0, 0, 0, 1, 1, NAN])


@pytest.mark.parametrize("curve", CURVES)
def test_subnormal_limits_still_give_a_shade(bench, curve):
    values = floats(0, 2e-42, 1e-39, 1)
    for high in 4e-42, 1e-30:
        found = bench.apply("remap", values, F32, 4, (1e-42, high), curve=curve)
        assert (found[0], found[-1]) == (0, 1)
        assert (np.diff(found) >= 0).all()


def test_a_log_curve_spans_six_decades_when_the_low_limit_is_not_positive(bench):
    values, limits = floats(-1, 0, 1e-19, 1e-15, 1e-12), bench.put(floats(0, 1e-12))
    found = bench.apply("remap", values, F32, 5, limits, curve="log")
    assert_allclose(found, [0, 0, 0, 0.5, 1], atol=1e-6)


def test_remapping_by_percentiles_ignores_a_spike_and_nan(bench):
    values = np.random.default_rng(0).standard_normal(3000, F32) * F32(1e-12)
    values[:3] = 1e20, NAN, -INF
    low, high = np.percentile(values[np.isfinite(values)].astype(float), [2, 98])
    found = bench.apply("remap", values, F32, 3000, percentiles=(2, 98))
    assert_allclose(found, np.clip((values - low) / (high - low), 0, 1), atol=1e-6)


def test_remapping_by_percentiles_of_no_finite_value_gives_nan(bench):
    assert np.isnan(bench.apply("remap", floats(INF, NAN), F32, 2, percentiles=(2, 98))).all()


def test_a_dispatch_past_the_limits_is_an_error_and_no_abort(gpu):
    pipeline = gpu.pipeline("plate/grid/peaks", "raise_peaks")
    buffers = {0: gpu.empty(8, uniform=True), 1: gpu.empty(8), 2: gpu.empty(8)}
    with (
        pytest.raises(RunError, match="The GPU failed"),
        device_faults(),
        gpu.commands() as encoder,
    ):
        dispatch(encoder, pipeline, gpu.bind(pipeline, buffers), (2**31 + 5, 1))
