"""The Laplace solver's time, from geometry to read-back, beside torch.linalg.solve.

    python benchmarks/laplace.py [--device gpu] [--charges 768 4096]

The first table has the classical method on star-hard, timed over the whole of `simulate`: placing
the charges, assembly, LU, substitution, the boundary error, and reading back. The reference only
solves a ready matrix of that size, and is LAPACK if PyTorch or CUDA is missing. The second table
has the adaptive method.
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


def median_milliseconds(action: Callable[[], object], repeats: int) -> float:
    """Return the median time of an action, after one untimed run that compiles it."""
    action()
    seconds = []
    for _ in range(repeats):
        start = perf_counter()
        action()
        seconds.append(perf_counter() - start)
    return 1e3 * median(seconds)


def make_reference_solve(size: int) -> tuple[str, Callable[[], object]]:
    """Return the name of the reference solver, and a call that solves a random system with it."""
    matrix = np.random.default_rng(0).normal(size=(size, size)).astype("f4")
    if find_spec("torch"):
        import torch

        if torch.cuda.is_available():
            on_gpu = torch.from_numpy(matrix).cuda()
            return "torch.linalg.solve", lambda: torch.linalg.solve(on_gpu, on_gpu[0]).cpu()
    return "LAPACK", lambda: linalg.lu_solve(linalg.lu_factor(matrix), matrix[0])


def time_classical_method(device: str, charge_counts: list[int], repeats: int) -> None:
    """Print the time for each number of charges, beside the reference solver's."""
    reference_name, _ = make_reference_solve(8)
    print(f"| Charges | plate-studio, ms | {reference_name}, ms |")
    for count in charge_counts:
        solve = partial(simulate, load_scene("star-hard", {"run.charges": count}), device)
        _, reference_solve = make_reference_solve(count)
        solver_ms = median_milliseconds(solve, repeats)
        reference_ms = median_milliseconds(reference_solve, repeats)
        print(f"| {count} | {solver_ms:.3g} | {reference_ms:.3g} |")


def time_examples(device: str, repeats: int) -> None:
    """Print the time of the adaptive method on each Laplace example, and then the device."""
    print("| Example | Rounds | Charges | ms |")
    for name in example_names():
        scene = load_scene(name)
        if scene.kind != "laplace":
            continue
        solve = partial(simulate, scene, device)
        summary = solve().summary()
        milliseconds = median_milliseconds(solve, repeats)
        print(f"| {name} | {len(summary['rounds'])} | {summary['charges']} | {milliseconds:.3g} |")
    print(f"\nOn {summary['device']}")


def main() -> None:
    """Print both tables."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="auto", choices=["auto", "gpu", "cpu"])
    parser.add_argument("--charges", type=int, nargs="+", default=[128, 768, 2048, 4096])
    parser.add_argument("--repeats", type=int, default=9)
    options = parser.parse_args()
    time_classical_method(options.device, options.charges, options.repeats)
    print()
    time_examples(options.device, options.repeats)


if __name__ == "__main__":
    main()
