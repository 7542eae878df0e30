"""Every kernel agrees with NumPy, on awkward values, at the lengths where its method changes."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from plate_studio.solvers.gpu.array import longest
from plate_studio.solvers.gpu.kernels import CURVES
from plate_studio.solvers.gpu.recording import MOST_SPANS, SHORTEST_SPAN, TILE

F32, U32 = np.float32, np.uint32
NOWHERE = 0xFFFFFFFF
# A lane's run, a workgroup's lanes, the unrolled strides, tiles and a span.
BLOCKS = [16, 128, 512, 1024, TILE, 2 * TILE, SHORTEST_SPAN]
LENGTHS = [0, 1, 2, *(block + step for block in BLOCKS for step in (-1, 0, 1)), 50_001]
ODDITIES = np.array([np.nan, -np.nan, np.inf, -np.inf, 0.0, -0.0], F32)
SMALLEST = float(np.finfo(F32).tiny)


def samples(length, seed=0):
    """Arrays of each kind: plain, with NaN and infinity, full of ties, and any bits at all."""
    random = np.random.default_rng([length, seed])
    plain = random.standard_normal(length, F32) * F32(1e-12)
    odd = np.where(random.random(length) < 0.1, random.choice(ODDITIES, length), plain)
    bits = random.integers(0, 2**32, length, U32)
    ties = random.choice(np.array([-2, -0.0, 0, 1, np.nan], F32), length)
    ends = random.choice(np.array([0, 1, 7, NOWHERE], U32), length)
    return [plain, odd, ties, bits.view(F32), bits, ends, np.full(length, np.nan, F32)]


def same_bits(actual, expected):
    assert np.array_equal(actual.view(U32), expected.view(U32))


def assert_sums(actual, expected, size):
    """Within rounding of `size`, the sum of magnitudes. Hardware may drop subnormal terms."""
    finite = np.isfinite(expected)
    assert_array_equal(actual[~finite], expected[~finite])
    assert (abs(actual - expected) <= 2e-6 * size + 1e4 * SMALLEST)[finite].all()


def can_overflow(values):
    return abs(values[np.isfinite(values)]).sum(dtype=float) > 1e38


def check_sum(bench, values):
    total = bench.apply("sum", values, values.dtype, 1)
    if values.dtype == U32:
        assert total[0] == values.sum(dtype=U32)
    elif not can_overflow(values):
        assert_sums(total, values.sum(dtype=float)[None], abs(values).sum(dtype=float)[None])


def check_extremes(bench, values):
    places = np.flatnonzero(values == values)
    numbers = values[places]
    for name, neutral in ("min", NOWHERE), ("max", 0):
        index = places[getattr(numbers, f"arg{name}")()] if len(places) else NOWHERE
        value = values[index] if len(places) else np.nan if values.dtype == F32 else neutral
        assert bench.apply(f"arg{name}", values, U32, 1)[0] == index
        assert_array_equal(bench.apply(name, values, values.dtype, 1), [value])


def check_scan(bench, values):
    def exclusive(values, dtype):
        return np.concatenate([np.zeros(1, dtype), values.cumsum(dtype=dtype)])[:-1]

    sums = bench.apply("scan", values, values.dtype, len(values))
    if values.dtype == U32:
        same_bits(sums, exclusive(values, U32))
    elif not can_overflow(values):
        assert_sums(sums, exclusive(values, float), exclusive(abs(values), float))


def check_histogram(bench, values):
    for bins in 7, 2049:
        if values.dtype == U32:
            keys = np.where(values % 5 == 0, values, values % (bins + 2))
            expected = np.bincount(keys[keys < bins], minlength=bins)
            assert_array_equal(bench.apply("histogram", keys, U32, bins), expected)
        else:
            limits = (-2.0, 1.0) if (abs(values) >= 1).any() else (-1.1e-12, 2.3e-12)
            expected = np.histogram(values, bins, limits)[0]
            assert_array_equal(bench.apply("histogram", values, U32, bins, limits), expected)


def check_compact(bench, values):
    flags = np.random.default_rng(1).choice(np.array([0, 0, 1, 2, 2**31], U32), len(values))
    kept = values[flags != 0]
    inputs = bench.put(values), bench.put(flags, first=1)
    for room in len(kept) + 9, len(kept) // 2:
        out, count = bench.blank(values.dtype, room), bench.blank(U32, 1)
        expected = bench.get(out).copy()
        expected[: len(kept)] = kept[:room]
        bench.run("compact", *inputs, out, count)
        same_bits(bench.get(out), expected)
        assert bench.get(count)[0] == len(kept)


def check_sort(bench, values):
    order = np.argsort(values, kind="stable").astype(U32)
    keys, payload = bench.put(values), bench.put(np.arange(len(values), dtype=U32), first=2)
    alone = bench.put(values)
    bench.run("sort", keys, payload)
    bench.run("sort", alone)
    same_bits(bench.get(payload), order)
    same_bits(bench.get(keys), values[order])
    same_bits(bench.get(alone), values[order])


def check_percentiles(bench, values):
    values = values.view(F32)
    percents = [50, 0, 2, 100, 99.9, 2]
    finite = values[np.isfinite(values)].astype(float)
    found = bench.percentiles(values, percents)
    if len(finite) == 0:
        assert np.isnan(found).all()
        return
    expected = np.percentile(finite, percents)
    lower, upper = (np.percentile(finite, percents, method=way) for way in ("lower", "higher"))
    assert (abs(found - expected) <= 4e-7 * np.maximum(abs(lower), abs(upper)) + 2 * SMALLEST).all()
    assert_array_equal(found[lower == upper], lower[lower == upper])


def check_copy(bench, values):
    same_bits(bench.apply("copy", values, values.dtype, len(values)), values)


def check_extract(bench, values):
    values = values.view(F32)
    records = np.stack([values[::-1], values, np.roll(values, 1)], axis=1)
    data = bench.put(records.ravel())
    lengths = np.sqrt(values.astype(float) ** 2 + records[:, 2].astype(float) ** 2).astype(F32)
    for width, expected in enumerate([values, abs(values), lengths]):
        out, finite = bench.blank(F32, len(values)), bench.blank(U32, len(values))
        bench.run("extract", data, out, stride=3, component=1, magnitude_of=width, finite=finite)
        found = bench.get(out)
        same_bits(bench.get(finite), np.isfinite(found).astype(U32))
        if width < 2:
            same_bits(found, expected)
        else:
            sure = ~(np.isfinite(records[:, 1:]).all(axis=1) & (lengths > 3.4e38))
            assert_allclose(found[sure], expected[sure], rtol=5e-7, atol=SMALLEST)


def shade(values, low, high, curve, parameter):
    def bend(x):
        if curve == "symlog":
            return np.sign(x) * np.log1p(abs(x) / parameter)
        return np.log(x) if curve == "log" else x

    low, high = float(F32(low)), float(F32(high))
    x = np.clip(values.astype(float), low, high)
    t = (bend(x) - bend(low)) / (bend(high) - bend(low))
    return t**parameter if curve == "gamma" else t


def check_remap(bench, values):
    values = values.view(F32)
    for curve, parameter in zip(CURVES, [1.0, 1.0, 1e-13, 2.2], strict=True):
        limits = (1e-14 if curve == "log" else -1e-12, 2e-12)
        options = {"curve": curve, "parameter": parameter}
        found = bench.apply("remap", values, F32, len(values), limits, **options)
        assert_allclose(found, shade(values, *limits, **options), atol=2e-6)


CHECKS = [
    check_sum,
    check_extremes,
    check_scan,
    check_histogram,
    check_compact,
    check_sort,
    check_percentiles,
    check_copy,
    check_extract,
    check_remap,
]
each_kernel = pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.__name__[6:])


@pytest.fixture(autouse=True)
def quiet_numpy():
    with np.errstate(all="ignore"):
        yield


@each_kernel
@pytest.mark.sampled(3)
def test_around_each_block_size(bench, check):
    for number, length in enumerate(LENGTHS):
        kinds = samples(length)
        # Every kind at the smallest lengths and around a tile; elsewhere the kinds take turns.
        if length > 2 and abs(length - TILE) > 1:
            kinds = [kinds[1], kinds[2 + number % 5]]
        for values in kinds:
            check(bench, values)


@each_kernel
@settings(max_examples=25)
@given(
    few=arrays(F32, st.integers(1, 12), elements=st.floats(width=32)) | arrays(U32, 5),
    length=st.sampled_from(LENGTHS[:-1]) | st.integers(0, 3 * TILE),
    seed=st.integers(0, 99),
)
@pytest.mark.sampled(2)
def test_any_values_at_any_length(bench, check, few, length, seed):
    check(bench, np.random.default_rng(seed).choice(few, length))


@each_kernel
def test_more_workgroups_than_fit_in_a_row(narrow_bench, check):
    for tiles, kind in (12, 1), (13, 4), (37, 1):
        check(narrow_bench, samples(tiles * TILE - 5)[kind])


@pytest.mark.parametrize("check", [check_scan, check_compact])
def test_more_tiles_than_a_tile_holds(bench, check):
    check(bench, np.random.default_rng(2).integers(0, 2**32, TILE * TILE + 1, U32))


def test_a_sort_whose_counts_need_several_tiles(bench):
    check_sort(bench, samples(TILE * TILE // 16 + 1)[1])


@pytest.mark.thorough
def test_spans_as_long_as_a_default_binding_allows(bench):
    """Mesa cuts long loops short, and f32 cannot count this far."""
    length = longest(bench.gpu) - 128
    assert length > MOST_SPANS * SHORTEST_SPAN
    values = np.zeros(length, F32)
    values[-length // 4 :] = 1
    values[-1] = 2
    array, out = bench.put(values), bench.blank(U32, 3)
    bench.run("argmax", array, out)
    assert bench.get(out)[0] == length - 1
    bench.run("histogram", array, out, (0, 2))
    assert_array_equal(bench.get(out), [length // 4 * 3, length // 4 - 1, 1])
    bench.run("percentiles", array, [75], quartile := bench.blank(F32, 1))
    assert bench.get(quartile)[0] == pytest.approx(0.25)


@each_kernel
def test_past_65535_workgroups(full_bench, check):
    length = 65_536 * TILE + 1
    if longest(full_bench.gpu) < 3.01 * length or full_bench.gpu.is_software:
        pytest.skip("needs a hardware adapter that binds 1.6 GB")
    random = np.random.default_rng(3)
    if check is check_scan:  # NaN would hide all the sums that follow it
        check(full_bench, random.integers(0, 2**32, length, U32))
    values = random.standard_normal(length, F32) * F32(1e-12)
    if check is check_sum:
        check(full_bench, abs(values))
    values[random.integers(length - 4 * TILE, length, 60)] = np.tile(ODDITIES, 10)
    check(full_bench, values)
