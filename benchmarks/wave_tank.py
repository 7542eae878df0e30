"""The wave tank's time loop beside the same tank in JAX on a GPU, or in Devito on the CPU.

    python benchmarks/wave_tank.py [--device gpu] [--cells 512 4096]

Both take fourth-order steps with four open sides, a source and a probe. Ours is timed as a user
runs it, by `loop_seconds`. A peer steps the 9-point stencil, once with a perfectly matched layer
and once bare; it is left out if it is not installed. Devito uses OpenMP on every core.
"""

import argparse
import os
from importlib.util import find_spec
from time import perf_counter
from typing import Any

import numpy as np
from plate_studio.solvers import Scene, load_scene, start
from plate_studio.solvers.results.simulation import run_to_end

# The cell size, in metres.
SPACING = 0.01
# The thickness of the perfectly matched layer (PML), in cells, as in solvers/waves/grid.py.
PML_CELLS = 14
# The Courant number c dt / h, which is about that of our own fourth-order step.
COURANT = 0.58


def make_tank(cells: int, steps: int, is_random: bool) -> Scene:
    """Return a square tank that takes about so many steps, with a uniform or a random medium."""
    side = cells * SPACING
    variation = 0.05 if is_random else 0.0
    medium = {"speed": 343, "variation": variation}
    duration = steps * COURANT * SPACING / (343 * (1 + 3 * variation))
    return load_scene(
        {
            "kind": "waves",
            "tank": {"width": side, "height": side, "spacing": SPACING, "medium": medium},
            "sources": [{"at": [-side / 7, 0.013], "signal": "tone"}],
            "probes": [{"at": [side / 5, side / 11]}],
            "run": {"duration": duration},
        }
    )


def time_ours(cells: int, steps: int, device: str, is_random: bool = False) -> tuple[float, float]:
    """Return the seconds per step of the best of three runs, and the GPU's bytes per cell."""
    times = []
    size = np.nan
    for _ in range(3):
        simulation: Any = start(make_tank(cells, steps, is_random), device)
        evidence = run_to_end(simulation).evidence
        times.append(evidence["loop_seconds"] / evidence["steps"])
        size = getattr(simulation.stepper, "nbytes", np.nan) / cells**2
    return min(times), size


def time_jax(cells: int, steps: int, has_pml: bool) -> float:
    """Return the seconds per step of the same tank in JAX."""
    import jax
    import jax.numpy as jnp

    n = cells + 2 * PML_CELLS if has_pml else cells
    courant2 = COURANT**2
    depth = np.maximum(abs(np.arange(n) - (n - 1) / 2) - cells / 2, 0) / PML_CELLS
    a = jnp.asarray(0.8 * depth**3, jnp.float32)
    b = a[:, None]

    def step(state: tuple, forcing: Any) -> tuple[tuple, Any]:
        p, before, *memories = state
        q = jnp.pad(p, 2)
        near = q[2:-2, 1:-3] + q[2:-2, 3:-1] + q[1:-3, 2:-2] + q[3:-1, 2:-2]
        far = q[2:-2, :-4] + q[2:-2, 4:] + q[:-4, 2:-2] + q[4:, 2:-2]
        laplacian = 4 / 3 * near - far / 12 - 5 * p
        if has_pml:
            x = ((b - a) * (q[2:-2, 3:-1] - p) + memories[0]) / (1 + a)
            y = ((a - b) * (q[3:-1, 2:-2] - p) + memories[1]) / (1 + b)
            laplacian += jnp.diff(x, axis=1, prepend=0) + jnp.diff(y, axis=0, prepend=0)
            memories = [2 * x - memories[0], 2 * y - memories[1]]
            after = courant2 * laplacian + 2 * (1 - a * b) * p - (1 - a) * (1 - b) * before
            after /= (1 + a) * (1 + b)
        else:
            after = 2 * p - before + courant2 * laplacian
        after = after.at[n // 2, n // 3].add(forcing)
        return (after, p, *memories), after[n // 2 + 9, 2 * n // 3]

    state = (jnp.zeros((n, n), jnp.float32),) * (4 if has_pml else 2)
    forcings = jnp.sin(0.1 * jnp.arange(steps, dtype=jnp.float32))
    run = jax.jit(lambda state: jax.lax.scan(step, state, forcings, unroll=4))
    times = []
    for _ in range(4):  # the first compiles
        began = perf_counter()
        jax.block_until_ready(run(state))
        times.append(perf_counter() - began)
    return min(times[1:]) / steps


def time_devito(cells: int, steps: int, has_pml: bool) -> float:
    """Return the seconds per step of the same tank in Devito."""
    from devito import Eq, Function, Grid, Operator, TimeFunction, configuration

    configuration["language"], configuration["log-level"] = "openmp", "ERROR"
    n = cells + 2 * PML_CELLS if has_pml else cells
    courant2 = COURANT**2
    grid = Grid((n, n), extent=(n - 1, n - 1), dtype=np.float32)
    p = TimeFunction(name="p", grid=grid, time_order=2, space_order=4)
    equations = [Eq(p.forward, 2 * p - p.backward + courant2 * p.laplace)]
    if has_pml:
        i, j = grid.dimensions
        depth = abs(np.arange(n) - (n - 1) / 2) - cells / 2
        a, b = (Function(name=f"a{d}", dimensions=(d,), shape=(n,)) for d in (i, j))
        a.data[:] = b.data[:] = 0.8 * (depth.clip(0) / PML_CELLS) ** 3
        x, y = (TimeFunction(name=name, grid=grid, space_order=1) for name in ("mx", "my"))
        u, v = (x + x.forward) / 2, (y + y.forward) / 2
        total = courant2 * (p.laplace + u - u.subs(i, i - i.spacing) + v - v.subs(j, j - j.spacing))
        after = total + 2 * (1 - a * b) * p - (1 - a) * (1 - b) * p.backward
        equations = [
            Eq(x.forward, ((1 - a) * x + 2 * (b - a) * (p.subs(i, i + i.spacing) - p)) / (1 + a)),
            Eq(y.forward, ((1 - b) * y + 2 * (a - b) * (p.subs(j, j + j.spacing) - p)) / (1 + b)),
            Eq(p.forward, after / ((1 + a) * (1 + b))),
        ]
    operator = Operator(equations)
    times = []
    for _ in range(4):  # the first compiles
        p.data[:] = 0
        p.data[:, n // 2, n // 3] = 1
        began = perf_counter()
        operator(time_M=steps - 1, nthreads=os.cpu_count())
        times.append(perf_counter() - began)
    assert np.isfinite(p.data).all()
    return min(times[1:]) / steps


def main() -> None:
    """Print a row of times for each size of tank."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="auto", choices=["auto", "gpu", "cpu"])
    parser.add_argument("--cells", type=int, nargs="+", default=[128, 256, 512, 1024, 4096])
    parser.add_argument("--work", type=float, help="cell steps in each run")
    options = parser.parse_args()
    device = start(make_tank(32, 10, False), options.device).device
    print(device)
    name, peer, work = ("Devito", time_devito, 1e9) if device == "cpu" else ("JAX", time_jax, 5e10)
    print(f"| Cells | µs a step | G cells/s | Bytes a cell | Random: µs, bytes | {name} | Bare |")
    for cells in options.cells:
        steps = int(np.clip((options.work or work) / cells**2, 100, 200_000))
        seconds, size = time_ours(cells, steps, options.device)
        random_seconds, random_size = time_ours(cells, steps, options.device, is_random=True)
        peers = [
            f"{1e6 * peer(cells, min(steps, 10_000), has_pml):.3g}"
            for has_pml in (True, False)
            if find_spec(name.lower())
        ]
        figures = f"{1e6 * seconds:.3g} | {cells**2 / seconds / 1e9:.3g} | {size:.3g}"
        random_figures = f"{1e6 * random_seconds:.3g}, {random_size:.3g}"
        print(f"| {cells}² | {figures} | {random_figures} | {' | '.join(peers)} |")


if __name__ == "__main__":
    main()
