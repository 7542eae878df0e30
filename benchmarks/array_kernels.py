"""Time each array kernel beside CuPy and wgpu's own buffer copy, and print a Markdown table."""

import argparse
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from plate_studio.solvers.gpu import Array, Gpu, Kernels, shared_gpu

try:
    import cupy
except ImportError:
    cupy = None

METHOD = """\
Each time is the wall time from submitting {repeats} calls until the GPU is idle, divided by
{repeats}; the median of five such batches, after one to warm up. Recording is outside it for wgpu;
CuPy's launches overlap its work. Calls take turns among {copies} copies of the input, so that the
GPU's cache does not hold it. A sort first restores its input, and that copy is in its time.
Rates count the bytes that must be read and written, once each. The copy rate is that of the
quicker of the first two rows. Each timed result of wgpu is checked against NumPy.
"""
# Copies of each input. Together they are too large for a GPU's cache.
COPIES = 4
# Bins in the histograms.
BINS = 256
# The limits of the f32 histogram and of the remapping, in standard deviations of the input.
LIMITS = (-3.0, 3.0)
# Batches that are timed for each kernel, after one to warm up.
BATCHES = 5
# Frames of a colour scale that are timed, after the first.
FRAMES = 100


@dataclass
class KernelCase:
    """One row of the table: a kernel, how to check it, and its counterpart in CuPy."""

    name: str
    #: The 32-bit words that must be read and written for each element.
    words: float
    #: Records one call, given an encoder and the number of the input's copy.
    record: Callable[[Any, int], Any]
    #: The array that the call writes.
    result: Array
    #: Computes that result in NumPy.
    expected: Callable[[], Any]
    #: Runs the same operation in CuPy, given the number of the input's copy.
    peer: Callable[[int], Any]
    #: The largest absolute difference from NumPy that is accepted.
    tolerance: float = 0.0


class BenchmarkArrays:
    """The inputs on the host, on the GPU and in CuPy, and room for outputs."""

    def __init__(self, gpu: Gpu, length: int) -> None:
        random = np.random.default_rng(0)
        bits = random.integers(0, 2**32, length, np.uint32)
        normal = random.standard_normal(length, np.float32)
        self.host = {"f32": normal, "u32": bits, "keys": bits % BINS, "flags": bits % 2}
        self.on_gpu = {
            name: [Array.upload(gpu, values) for _ in range(COPIES)]
            for name, values in self.host.items()
        }
        self.in_cupy = {
            name: [cupy.asarray(values) for _ in range(COPIES)] if cupy else []
            for name, values in self.host.items()
        }
        self.out = {dtype: Array.empty(gpu, dtype, length) for dtype in ("f32", "u32")}
        self.second_out = Array.empty(gpu, "u32", length)
        self.indices = Array.upload(gpu, np.arange(length, dtype=np.uint32))


def copy_cases(kernels: Kernels, arrays: BenchmarkArrays) -> list[KernelCase]:
    """Return the two ways to copy in wgpu. The quicker one sets the copy rate."""
    on_gpu = arrays.on_gpu["u32"]
    in_cupy = arrays.in_cupy["u32"]
    out = arrays.out["u32"]
    return [
        KernelCase(
            name="`copy_buffer_to_buffer`",
            words=2,
            record=lambda e, i: e.copy_buffer_to_buffer(
                on_gpu[i].buffer, 0, arrays.second_out.buffer, 0, 4 * out.length
            ),
            result=arrays.second_out,
            expected=lambda: arrays.host["u32"],
            peer=lambda i: in_cupy[i].copy(),
        ),
        KernelCase(
            name="copy",
            words=2,
            record=lambda e, i: kernels.copy(e, on_gpu[i], out),
            result=out,
            expected=lambda: arrays.host["u32"],
            peer=lambda i: cupy.positive(in_cupy[i]),
        ),
    ]


def reduction_case(kernels: Kernels, arrays: BenchmarkArrays, name: str, dtype: str) -> KernelCase:
    """Return the case of the reduction with this name, which NumPy and CuPy share."""
    out = arrays.out["u32" if name.startswith("arg") else dtype][:1]
    options = {"dtype": np.uint32} if (name, dtype) == ("sum", "u32") else {}
    return KernelCase(
        name=f"{name}, {dtype}",
        words=1,
        record=lambda e, i: getattr(kernels, name)(e, arrays.on_gpu[dtype][i], out),
        result=out,
        expected=lambda: getattr(arrays.host[dtype], name)(**options),
        peer=lambda i: getattr(arrays.in_cupy[dtype][i], name)(**options),
        tolerance=2e-6 * arrays.second_out.length**0.5 if (name, dtype) == ("sum", "f32") else 0,
    )


def sort_case(
    kernels: Kernels, arrays: BenchmarkArrays, dtype: str, with_payload: bool
) -> KernelCase:
    """Return the case of a sort. Each call first restores the unsorted input."""
    keys = arrays.out[dtype]
    payload = arrays.second_out if with_payload else None

    def record(encoder: Any, i: int) -> None:
        kernels.copy(encoder, arrays.on_gpu[dtype][i], keys)
        if payload:
            kernels.copy(encoder, arrays.indices, payload)
        kernels.sort(encoder, keys, payload)

    order = "argsort" if with_payload else "sort"
    return KernelCase(
        name=f"sort, {dtype} with payload" if with_payload else f"sort, {dtype}",
        words=4 if with_payload else 2,
        record=record,
        result=payload or keys,
        expected=lambda: getattr(np, order)(arrays.host[dtype], kind="stable"),
        peer=lambda i: getattr(cupy, order)(arrays.in_cupy[dtype][i]),
    )


def elementwise_cases(kernels: Kernels, arrays: BenchmarkArrays) -> list[KernelCase]:
    """Return the cases of the kernels that give an element for each element or record."""
    x = arrays.host["f32"]
    on_gpu = arrays.on_gpu["f32"]
    in_cupy = arrays.in_cupy["f32"]
    out = arrays.out["f32"]
    records = len(x) // 3

    # Each formula takes the array module, NumPy or CuPy, as `xp`.
    def lengths(xp: Any, x: Any) -> Any:
        return xp.linalg.norm(x[: 3 * records].reshape(-1, 3), axis=1)

    def linear(xp: Any, x: Any, limits: Any) -> Any:
        return xp.clip((x - limits[0]) / (limits[1] - limits[0]), 0, 1)

    def symlog(xp: Any, x: Any) -> Any:
        return linear(xp, xp.sign(x) * xp.log1p(abs(x)), (-float(np.log(4)), float(np.log(4))))

    def by_percentiles(xp: Any, x: Any) -> Any:
        return linear(xp, x, xp.percentile(x, [2, 98]).astype(np.float32))

    def case(name: str, words: float, record: Any, formula: Any, result: Array = out) -> KernelCase:
        return KernelCase(
            name=name,
            words=words,
            record=record,
            result=result,
            expected=lambda: formula(np, x),
            peer=lambda i: formula(cupy, in_cupy[i]),
            tolerance=2e-6,
        )

    return [
        case(
            "extract, length of 3",
            4 / 3,
            lambda e, i: kernels.extract(e, on_gpu[i], out[:records], stride=3, magnitude_of=3),
            lengths,
            out[:records],
        ),
        case(
            "remap, linear",
            2,
            lambda e, i: kernels.remap(e, on_gpu[i], out, LIMITS),
            lambda xp, x: linear(xp, x, LIMITS),
        ),
        case(
            "remap, symlog",
            2,
            lambda e, i: kernels.remap(e, on_gpu[i], out, LIMITS, curve="symlog"),
            symlog,
        ),
        case(
            "remap, by percentiles",
            2,
            lambda e, i: kernels.remap(e, on_gpu[i], out, percentiles=(2, 98)),
            by_percentiles,
        ),
    ]


def scan_and_count_cases(kernels: Kernels, arrays: BenchmarkArrays) -> list[KernelCase]:
    """Return the cases of the scan, the histograms, compaction and percentiles."""
    host, on_gpu, in_cupy = arrays.host, arrays.on_gpu, arrays.in_cupy
    floats, words = arrays.out["f32"], arrays.out["u32"]
    return [
        KernelCase(
            name="scan, u32",
            words=2,
            record=lambda e, i: kernels.scan(e, on_gpu["u32"][i], words),
            result=words,
            expected=lambda: host["u32"].cumsum(dtype=np.uint32) - host["u32"],
            peer=lambda i: in_cupy["u32"][i].cumsum(dtype=np.uint32),
        ),
        KernelCase(
            name=f"histogram, u32, {BINS} bins",
            words=1,
            record=lambda e, i: kernels.histogram(e, on_gpu["keys"][i], words[:BINS]),
            result=words[:BINS],
            expected=lambda: np.bincount(host["keys"], minlength=BINS),
            peer=lambda i: cupy.bincount(in_cupy["keys"][i], minlength=BINS),
        ),
        KernelCase(
            name=f"histogram, f32, {BINS} bins",
            words=1,
            record=lambda e, i: kernels.histogram(e, on_gpu["f32"][i], words[:BINS], LIMITS),
            result=words[:BINS],
            expected=lambda: np.histogram(host["f32"], BINS, LIMITS)[0],
            peer=lambda i: cupy.histogram(in_cupy["f32"][i], BINS, LIMITS),
        ),
        KernelCase(
            name="compact, half kept",
            words=2.5,
            record=lambda e, i: kernels.compact(
                e, on_gpu["f32"][i], on_gpu["flags"][i], floats, words
            ),
            result=floats[: int(host["flags"].sum())],
            expected=lambda: host["f32"][host["flags"] != 0],
            peer=lambda i: in_cupy["f32"][i][in_cupy["flags"][i] != 0],
        ),
        KernelCase(
            name="percentiles, two",
            words=1,
            record=lambda e, i: kernels.percentiles(e, on_gpu["f32"][i], (2, 98), floats),
            result=floats[:2],
            expected=lambda: np.percentile(host["f32"].astype(float), (2, 98)),
            peer=lambda i: cupy.percentile(in_cupy["f32"][i], (2, 98)),
            tolerance=5e-7,
        ),
    ]


def time_wgpu(gpu: Gpu, record: Callable[[Any, int], Any], repeats: int) -> float:
    """Return the median seconds for one call of a kernel, in batches of `repeats` calls."""
    times = []
    for _ in range(1 + BATCHES):
        encoder = gpu.device.create_command_encoder()
        for i in range(repeats):
            record(encoder, i % COPIES)
        commands = encoder.finish()
        start = time.perf_counter()
        gpu.queue.submit([commands])
        gpu.queue.on_submitted_work_done_sync()
        times.append(time.perf_counter() - start)
    return float(np.median(times[1:])) / repeats


def time_cupy(call: Callable[[int], Any], repeats: int) -> float:
    """Return the median seconds for one call to CuPy, in batches of `repeats` calls."""
    times = []
    for _ in range(1 + BATCHES):
        start = time.perf_counter()
        for i in range(repeats):
            call(i % COPIES)
        cupy.cuda.Device().synchronize()
        times.append(time.perf_counter() - start)
    return float(np.median(times[1:])) / repeats


def print_table(gpu: Gpu, length: int, repeats: int) -> None:
    """Time and check every case on arrays of this length, and print the table."""
    kernels = Kernels(gpu)
    arrays = BenchmarkArrays(gpu, length)
    dtypes = ("f32", "u32")
    reductions = ("sum", "min", "max", "argmin", "argmax")
    cases = [
        *copy_cases(kernels, arrays),
        *(reduction_case(kernels, arrays, name, dtype) for name in reductions for dtype in dtypes),
        *scan_and_count_cases(kernels, arrays),
        *elementwise_cases(kernels, arrays),
        *(
            sort_case(kernels, arrays, dtype, payload)
            for payload in (False, True)
            for dtype in dtypes
        ),
    ]
    rows = []
    for case in cases:
        seconds = time_wgpu(gpu, case.record, repeats)
        error = abs(case.result.read(gpu).astype(float) - case.expected()).max()
        if not error <= case.tolerance:
            raise SystemExit(f"{case.name} differs from NumPy by {error:g}.")
        peer = f"{1e3 * time_cupy(case.peer, repeats):.3f}" if cupy else "-"
        rows.append((case.name, 1e3 * seconds, 4 * case.words * length / seconds / 1e9, peer))
    copy_rate = max(rate for _, _, rate, _ in rows[:2])
    print("| Kernel | ms | GB/s | Of the copy rate | CuPy, ms |\n|---|---|---|---|---|")
    for name, ms, rate, peer in rows:
        print(f"| {name} | {ms:.3f} | {rate:.4g} | {rate / copy_rate:.0%} | {peer} |")
    launch_seconds = time_wgpu(
        gpu, lambda e, i: kernels.copy(e, arrays.indices[:1], arrays.second_out), repeats
    )
    print(f"\nA copy of one element takes {1e3 * launch_seconds:.3f} ms.")


def print_frame(gpu: Gpu, length: int) -> None:
    """Time and check the kernels of a colour scale, as a window calls them for each frame."""
    kernels = Kernels(gpu)
    x = np.random.default_rng(0).standard_normal(length, np.float32)
    values = Array.upload(gpu, x)
    flags = Array.upload(gpu, np.ones(length, np.uint32))
    kept, magnitudes, shades = (Array.empty(gpu, "f32", length) for _ in range(3))
    results = Array.empty(gpu, "u32", 68)  # the count, the peak's index, two limits and 64 bins
    limits = Array(results.buffer, "f32", 2, first=2)
    times = []
    for _ in range(1 + FRAMES):
        start = time.perf_counter()
        with gpu.commands() as encoder:
            kernels.compact(encoder, values, flags, kept, results[:1])
            kernels.extract(encoder, kept, magnitudes, magnitude_of=1)
            kernels.argmax(encoder, magnitudes, results[1:2])
            kernels.percentiles(encoder, magnitudes, (2, 98), limits)
            kernels.remap(encoder, magnitudes, shades, limits)
            kernels.histogram(encoder, shades, results[4:], (0, 1))
        totals = results.read(gpu)
        times.append(1e3 * (time.perf_counter() - start))
    if [*totals[:2], totals[4:].sum()] != [length, abs(x).argmax(), length]:
        raise SystemExit("The frame's results differ from NumPy.")
    median = np.median(times[1:])
    print(f"A frame of {length:,} values: {median:.1f} ms; the first, {times[0]:.0f} ms.")


def main() -> None:
    """Read the command line, and print the times of a frame and then the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--length", type=int, default=2**24, help="elements in each array")
    parser.add_argument("--repeats", type=int, help="calls in a batch: 200, or 1 in software")
    options = parser.parse_args()
    gpu = shared_gpu()
    repeats = options.repeats or (1 if gpu.is_software else 200)
    print(f"{gpu.name}\n")
    for length in 3000, 20_000:
        print_frame(gpu, length)
    print(f"\n{options.length:,} elements.\n{METHOD.format(repeats=repeats, copies=COPIES)}")
    print_table(gpu, options.length, repeats)


if __name__ == "__main__":
    main()
