"""Microseconds per step of the whole plate loop, beside the peers that are installed.

    python benchmarks/plate_loop.py --device gpu

Our figure is loop_seconds / steps of a real run with a strike, loss, a probe and a microphone,
and includes reading back and filtering the sound. Each figure is the median of three runs.
"""

import argparse
import os
from importlib.util import find_spec
from statistics import median
from time import perf_counter

import numpy as np
from peers import CHUNK, PEERS, numpy_loop
from plate_studio.solvers import Scene, inspect_scene, load_scene, simulate

OUTLINES = {
    "supported square": {"shape": "rectangle", "width": 0.4, "height": 0.4, "edges": "supported"},
    "free square": {"shape": "rectangle", "width": 0.4, "height": 0.4},
    "free ellipse": {"shape": "ellipse", "width": 0.4, "height": 0.3},
}
REPEATS = 3


def scene_of(outline: str, cells: int, steps: int) -> Scene:
    """A 1 mm steel plate that runs for about this many steps."""
    run = {"cells": cells, "duration": 0.1}
    scene = load_scene({"kind": "plate", "outline": OUTLINES[outline], "run": run})
    return scene.edited({"run.duration": max(2e-3, 0.1 * steps / inspect_scene(scene)["steps"])})


def time_ours(scene: Scene, device: str) -> tuple[float, str]:
    results = [simulate(scene, device) for _ in range(REPEATS)]
    times = [r.evidence["loop_seconds"] / r.evidence["steps"] for r in results]
    return 1e6 * median(times), results[0].device


def disagreement(outline: str, cells: int) -> float:
    """Between the GPU's and the CPU's sound and displacement, as a part of their peaks."""
    scene = scene_of(outline, cells, 10_000)
    pairs = zip(*(_signals(scene, device) for device in ("gpu", "cpu")), strict=True)
    return max(float(abs(gpu - cpu).max() / abs(cpu).max()) for gpu, cpu in pairs)


def _signals(scene: Scene, device: str) -> list[np.ndarray]:
    traces = simulate(scene, device).traces
    return [traces.microphones["mic1"], traces.probes["probe1"]["displacement_m"]]


def time_peer(name: str, cells: int) -> float:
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
    parser.add_argument("--cells", type=int, nargs="+", default=[64, 128, 256, 512])
    parser.add_argument("--steps", type=int, default=100_000)
    options = parser.parse_args()
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    on_gpu = options.device == "gpu"

    def row(label: str, values: list[float], form: str = ".3g") -> None:
        print(f"| {label} |", " | ".join(format(value, form) for value in values), "|", flush=True)

    row("µs a step, by cells", options.cells, "d")
    print("|---" * (len(options.cells) + 1) + "|")
    for outline in OUTLINES:
        timed = [
            time_ours(scene_of(outline, n, options.steps), options.device) for n in options.cells
        ]
        row(f"plate-studio, {outline}", [time for time, _ in timed])
    for name, (package, _) in PEERS.items():
        if find_spec(package) and name != ("NumPy" if on_gpu else "CUDA graph"):
            row(f"{name}, bare supported square", [time_peer(name, n) for n in options.cells])
    for outline in OUTLINES if on_gpu else ():
        row(f"GPU against CPU, {outline}", [disagreement(outline, n) for n in options.cells], ".0e")
    print(f"\nOn {timed[0][1]}")


if __name__ == "__main__":
    main()
