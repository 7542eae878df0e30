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
COPIES = 4
BINS = 256
LIMITS = (-3.0, 3.0)


@dataclass
class Case:
    name: str
    words: float  # read and written for each element, at the least
    record: Callable[[Any, int], Any]  # given an encoder and the number of the input
    result: Array
    expected: Callable[[], Any]
    peer: Callable[[int], Any]
    tolerance: float = 0.0


class Data:
    """The inputs on the host, on the GPU and in CuPy, and room for outputs."""

    def __init__(self, gpu: Gpu, length: int) -> None:
        random = np.random.default_rng(0)
        bits = random.integers(0, 2**32, length, np.uint32)
        normal = random.standard_normal(length, np.float32)
        self.host = {"f32": normal, "u32": bits, "keys": bits % BINS, "flags": bits % 2}
        self.ours = {
            name: [Array.upload(gpu, values) for _ in range(COPIES)]
            for name, values in self.host.items()
        }
        self.theirs = {
            name: [cupy.asarray(values) for _ in range(COPIES)] if cupy else []
            for name, values in self.host.items()
        }
        self.out = {dtype: Array.empty(gpu, dtype, length) for dtype in ("f32", "u32")}
        self.second = Array.empty(gpu, "u32", length)
        self.indices = Array.upload(gpu, np.arange(length, dtype=np.uint32))


def copies(k: Kernels, data: Data) -> list[Case]:
    """The two ways to copy in wgpu. The quicker one sets the copy rate."""
    ours, theirs, out = data.ours["u32"], data.theirs["u32"], data.out["u32"]
    return [
        Case(
            "`copy_buffer_to_buffer`",
            2,
            lambda e, i: e.copy_buffer_to_buffer(
                ours[i].buffer, 0, data.second.buffer, 0, 4 * out.length
            ),
            data.second,
            lambda: data.host["u32"],
            lambda i: theirs[i].copy(),
        ),
        Case(
            "copy",
            2,
            lambda e, i: k.copy(e, ours[i], out),
            out,
            lambda: data.host["u32"],
            lambda i: cupy.positive(theirs[i]),
        ),
    ]


def reduction(k: Kernels, data: Data, name: str, dtype: str) -> Case:
    out = data.out["u32" if name.startswith("arg") else dtype][:1]
    options = {"dtype": np.uint32} if (name, dtype) == ("sum", "u32") else {}
    return Case(
        f"{name}, {dtype}",
        1,
        lambda e, i: getattr(k, name)(e, data.ours[dtype][i], out),
        out,
        lambda: getattr(data.host[dtype], name)(**options),
        lambda i: getattr(data.theirs[dtype][i], name)(**options),
        2e-6 * data.second.length**0.5 if (name, dtype) == ("sum", "f32") else 0,
    )


def sorting(k: Kernels, data: Data, dtype: str, with_payload: bool) -> Case:
    keys, payload = data.out[dtype], data.second if with_payload else None

    def record(encoder: Any, i: int) -> None:
        k.copy(encoder, data.ours[dtype][i], keys)
        if payload:
            k.copy(encoder, data.indices, payload)
        k.sort(encoder, keys, payload)

    order = "argsort" if with_payload else "sort"
    return Case(
        f"sort, {dtype}" + with_payload * " with payload",
        4 if with_payload else 2,
        record,
        payload or keys,
        lambda: getattr(np, order)(data.host[dtype], kind="stable"),
        lambda i: getattr(cupy, order)(data.theirs[dtype][i]),
    )


def mappings(k: Kernels, data: Data) -> list[Case]:
    """The kernels that give an element for each element or record."""
    x, ours, theirs, out = data.host["f32"], data.ours["f32"], data.theirs["f32"], data.out["f32"]
    third = len(x) // 3

    def lengths(xp: Any, x: Any) -> Any:
        return xp.linalg.norm(x[: 3 * third].reshape(-1, 3), axis=1)

    def linear(xp: Any, x: Any, limits: Any) -> Any:
        return xp.clip((x - limits[0]) / (limits[1] - limits[0]), 0, 1)

    def symlog(xp: Any, x: Any) -> Any:
        return linear(xp, xp.sign(x) * xp.log1p(abs(x)), (-float(np.log(4)), float(np.log(4))))

    def clamped(xp: Any, x: Any) -> Any:
        return linear(xp, x, xp.percentile(x, [2, 98]).astype(np.float32))

    def case(name: str, words: float, record: Any, rule: Any, result: Array = out) -> Case:
        return Case(
            name, words, record, result, lambda: rule(np, x), lambda i: rule(cupy, theirs[i]), 2e-6
        )

    return [
        case(
            "extract, length of 3",
            4 / 3,
            lambda e, i: k.extract(e, ours[i], out[:third], stride=3, magnitude_of=3),
            lengths,
            out[:third],
        ),
        case(
            "remap, linear",
            2,
            lambda e, i: k.remap(e, ours[i], out, LIMITS),
            lambda xp, x: linear(xp, x, LIMITS),
        ),
        case(
            "remap, symlog",
            2,
            lambda e, i: k.remap(e, ours[i], out, LIMITS, curve="symlog"),
            symlog,
        ),
        case(
            "remap, by percentiles",
            2,
            lambda e, i: k.remap(e, ours[i], out, percentiles=(2, 98)),
            clamped,
        ),
    ]


def countings(k: Kernels, data: Data) -> list[Case]:
    host, ours, theirs = data.host, data.ours, data.theirs
    floats, words = data.out["f32"], data.out["u32"]
    return [
        Case(
            "scan, u32",
            2,
            lambda e, i: k.scan(e, ours["u32"][i], words),
            words,
            lambda: host["u32"].cumsum(dtype=np.uint32) - host["u32"],
            lambda i: theirs["u32"][i].cumsum(dtype=np.uint32),
        ),
        Case(
            f"histogram, u32, {BINS} bins",
            1,
            lambda e, i: k.histogram(e, ours["keys"][i], words[:BINS]),
            words[:BINS],
            lambda: np.bincount(host["keys"], minlength=BINS),
            lambda i: cupy.bincount(theirs["keys"][i], minlength=BINS),
        ),
        Case(
            f"histogram, f32, {BINS} bins",
            1,
            lambda e, i: k.histogram(e, ours["f32"][i], words[:BINS], LIMITS),
            words[:BINS],
            lambda: np.histogram(host["f32"], BINS, LIMITS)[0],
            lambda i: cupy.histogram(theirs["f32"][i], BINS, LIMITS),
        ),
        Case(
            "compact, half kept",
            2.5,
            lambda e, i: k.compact(e, ours["f32"][i], ours["flags"][i], floats, words),
            floats[: int(host["flags"].sum())],
            lambda: host["f32"][host["flags"] != 0],
            lambda i: theirs["f32"][i][theirs["flags"][i] != 0],
        ),
        Case(
            "percentiles, two",
            1,
            lambda e, i: k.percentiles(e, ours["f32"][i], (2, 98), floats),
            floats[:2],
            lambda: np.percentile(host["f32"].astype(float), (2, 98)),
            lambda i: cupy.percentile(theirs["f32"][i], (2, 98)),
            5e-7,
        ),
    ]


def time_wgpu(gpu: Gpu, record: Callable[[Any, int], Any], repeats: int) -> float:
    times = []
    for _ in range(6):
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
    times = []
    for _ in range(6):
        start = time.perf_counter()
        for i in range(repeats):
            call(i % COPIES)
        cupy.cuda.Device().synchronize()
        times.append(time.perf_counter() - start)
    return float(np.median(times[1:])) / repeats


def print_table(gpu: Gpu, length: int, repeats: int) -> None:
    k, data = Kernels(gpu), Data(gpu, length)
    dtypes, reductions = ("f32", "u32"), ("sum", "min", "max", "argmin", "argmax")
    cases = [
        *copies(k, data),
        *(reduction(k, data, name, dtype) for name in reductions for dtype in dtypes),
        *countings(k, data),
        *mappings(k, data),
        *(sorting(k, data, dtype, payload) for payload in (False, True) for dtype in dtypes),
    ]
    rows = []
    for case in cases:
        seconds = time_wgpu(gpu, case.record, repeats)
        error = abs(case.result.read(gpu).astype(float) - case.expected()).max()
        if not error <= case.tolerance:
            raise SystemExit(f"{case.name} differs from NumPy by {error:g}.")
        peer = f"{1e3 * time_cupy(case.peer, repeats):.3f}" if cupy else "-"
        rows.append((case.name, 1e3 * seconds, 4 * case.words * length / seconds / 1e9, peer))
    copy_rate = max(row[2] for row in rows[:2])
    print("| Kernel | ms | GB/s | Of the copy rate | CuPy, ms |\n|---|---|---|---|---|")
    for name, ms, rate, peer in rows:
        print(f"| {name} | {ms:.3f} | {rate:.4g} | {rate / copy_rate:.0%} | {peer} |")
    least = time_wgpu(gpu, lambda e, i: k.copy(e, data.indices[:1], data.second), repeats)
    print(f"\nA copy of one element takes {1e3 * least:.3f} ms.")


def print_frame(gpu: Gpu, length: int) -> None:
    """The kernels of a colour scale, as a window calls them for each frame."""
    k, x = Kernels(gpu), np.random.default_rng(0).standard_normal(length, np.float32)
    values, flags = Array.upload(gpu, x), Array.upload(gpu, np.ones(length, np.uint32))
    kept, sizes, shades = (Array.empty(gpu, "f32", length) for _ in range(3))
    results = Array.empty(gpu, "u32", 68)
    limits = Array(results.buffer, "f32", 2, first=2)
    times = []
    for _ in range(101):
        start = time.perf_counter()
        with gpu.commands() as encoder:
            k.compact(encoder, values, flags, kept, results[:1])
            k.extract(encoder, kept, sizes, magnitude_of=1)
            k.argmax(encoder, sizes, results[1:2])
            k.percentiles(encoder, sizes, (2, 98), limits)
            k.remap(encoder, sizes, shades, limits)
            k.histogram(encoder, shades, results[4:], (0, 1))
        found = results.read(gpu)
        times.append(1e3 * (time.perf_counter() - start))
    if [*found[:2], found[4:].sum()] != [length, abs(x).argmax(), length]:
        raise SystemExit("The frame's results differ from NumPy.")
    usual = np.median(times[1:])
    print(f"A frame of {length:,} values: {usual:.1f} ms; the first, {times[0]:.0f} ms.")


def main() -> None:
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
