"""The Laplace solver's time, from geometry to read-back, beside torch.linalg.solve.

    python benchmarks/laplace.py [--device gpu] [--charges 768 4096]

Ours is the classical method on star-hard, timed over the whole of `simulate`: laying out, assembly,
LU, substitution, the boundary error, and reading back. The peer solves a ready matrix of that size,
and is LAPACK if PyTorch and CUDA are missing. The second table has the adaptive method.
"""

import argparse
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from statistics import median
from time import perf_counter

import numpy as np
from plate_studio.solvers import example_names, load_scene, simulate
from scipy import linalg


def milliseconds(action: Callable[[], object], repeats: int) -> float:
    """The median, after one run that compiles."""
    times = []
    for _ in range(repeats + 1):
        began = perf_counter()
        action()
        times.append(perf_counter() - began)
    return 1e3 * median(times[1:])


def peer(size: int) -> tuple[str, Callable[[], object]]:
    matrix = np.random.default_rng(0).normal(size=(size, size)).astype("f4")
    if find_spec("torch"):
        import torch

        if torch.cuda.is_available():
            held = torch.from_numpy(matrix).cuda()
            return "torch.linalg.solve", lambda: torch.linalg.solve(held, held[0]).cpu()
    return "LAPACK", lambda: linalg.lu_solve(linalg.lu_factor(matrix), matrix[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="auto", choices=["auto", "gpu", "cpu"])
    parser.add_argument("--charges", type=int, nargs="+", default=[128, 768, 2048, 4096])
    parser.add_argument("--repeats", type=int, default=9)
    options = parser.parse_args()
    print(f"| Charges | plate-studio, ms | {peer(8)[0]}, ms |")
    for count in options.charges:
        solve = partial(simulate, load_scene("star-hard", {"run.charges": count}), options.device)
        times = (milliseconds(action, options.repeats) for action in (solve, peer(count)[1]))
        print(f"| {count} |", " | ".join(f"{each:.3g}" for each in times), "|")
    print("\n| Example | Rounds | Charges | ms |")
    for name in example_names():
        if (scene := load_scene(name)).kind == "laplace":
            solve = partial(simulate, scene, options.device)
            found, time = solve().summary(), milliseconds(solve, options.repeats)
            print(f"| {name} | {len(found['rounds'])} | {found['charges']} | {time:.3g} |")
    print(f"\nOn {found['device']}")


if __name__ == "__main__":
    main()
