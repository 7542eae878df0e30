"""Microseconds per step of the whole plate loop, beside the peers that are installed.

    python benchmarks/plate_loop.py --device gpu

Our figure is loop_seconds / steps of a real run with a strike, loss, a probe and a microphone,
and includes reading back and filtering the sound. Each figure is the median of three stretches.
"""

import argparse
import os
from importlib.util import find_spec
from statistics import median
from time import perf_counter
from typing import Any

import numpy as np
from peers import CHUNK, PEERS, numpy_loop
from plate_studio.solvers import Scene, inspect_scene, load_scene, simulate, start
from plate_studio.solvers.results.simulation import HEADLESS_BATCH_SECONDS, has_reached

OUTLINES = {
    "supported square": {"shape": "rectangle", "width": 0.4, "height": 0.4, "edges": "supported"},
    "free square": {"shape": "rectangle", "width": 0.4, "height": 0.4},
    "free ellipse": {"shape": "ellipse", "width": 0.4, "height": 0.3},
}
# The timed stretches of each run, of which the median is reported.
REPEATS = 3
# The most cells for an outline with cut cells, whose set-up takes minutes past this.
MAX_CUT_CELLS = 512


def make_scene(outline: str, cells: int, steps: int) -> Scene:
    """Return a 1 mm steel plate that runs for at least this many steps."""
    run = {"engine": "grid", "cells": cells, "duration": 2e-3}
    scene = load_scene({"kind": "plate", "outline": OUTLINES[outline], "run": run})
    return scene.edited(
        {"run.duration": 2e-3 * max(1, 1.3 * steps / inspect_scene(scene)["steps"])}
    )


def time_ours(scene: Scene, device: str, steps: int) -> tuple[float, str]:
    """Return the microseconds per step of one run, and the name of its device.

    The run is timed in stretches, after a first one that finds the length of a batch.
    """
    run: Any = start(scene, device)
    marks = []
    for part in range(1, REPEATS + 2):
        until = part * steps * run.setup.timing.dt
        while not has_reached(run, until):
            run.advance(until, HEADLESS_BATCH_SECONDS)
        marks.append((run.loop_seconds, run.step))
    seconds, taken = np.diff(marks, axis=0).T
    return 1e6 * median(seconds / taken), run.device


def compare_devices(outline: str, cells: int) -> float:
    """Return how far the GPU's sound and displacement are from the CPU's, relative to the peaks."""
    scene = make_scene(outline, cells, 10_000)
    pairs = zip(*(_signals(scene, device) for device in ("gpu", "cpu")), strict=True)
    return max(float(abs(gpu - cpu).max() / abs(cpu).max()) for gpu, cpu in pairs)


def _signals(scene: Scene, device: str) -> list[np.ndarray]:
    traces = simulate(scene, device).traces
    return [traces.microphones["mic1"], traces.probes["probe1"]["displacement_m"]]


def time_peer(name: str, cells: int) -> float:
    """Check a peer's stencil against NumPy's, and return its microseconds per step."""
    build = PEERS[name][1]
    small = np.random.default_rng(0).standard_normal((20, 20)).astype(np.float32)
    np.testing.assert_allclose(build(small)().tolist(), numpy_loop(small)(), atol=0.05)
    advance = build(np.random.default_rng(0).standard_normal((cells - 1, cells - 1), np.float32))
    advance()
    times = []
    for _ in range(REPEATS):
        began = perf_counter()
        advance()
        times.append((perf_counter() - began) / CHUNK)
    return 1e6 * median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["gpu", "cpu"], default="gpu")
    parser.add_argument("--cells", type=int, nargs="+")
    parser.add_argument("--steps", type=int, help="in each stretch")
    options = parser.parse_args()
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    on_gpu = options.device == "gpu"
    device = ""
    sizes = options.cells or ([128, 256, 512, 1024, 4096] if on_gpu else [64, 128, 256, 512])

    def row(label: str, values: list[float], form: str = ".3g") -> None:
        print(f"| {label} |", " | ".join(format(value, form) for value in values), "|", flush=True)

    row("µs a step, by cells", sizes, "d")
    print("|---" * (len(sizes) + 1) + "|")
    for outline, table in OUTLINES.items():
        times = []
        for cells in (n for n in sizes if n <= MAX_CUT_CELLS or "edges" in table):
            steps = options.steps or int(np.clip((4e10 if on_gpu else 4e8) / cells**2, 2e3, 5e4))
            scene = make_scene(outline, cells, (REPEATS + 1) * steps)
            time, device = time_ours(scene, options.device, steps)
            times.append(time)
        row(f"plate-studio, {outline}", times)
    for name, (package, _) in PEERS.items():
        if find_spec(package) and (name == "NumPy") != on_gpu:
            row(f"{name}, bare supported square", [time_peer(name, n) for n in sizes])
    for outline in OUTLINES if on_gpu else ():
        row(f"GPU against CPU, {outline}", [compare_devices(outline, sizes[0])], ".0e")
    print(f"\nOn {device}")


if __name__ == "__main__":
    main()
