"""The shell engine's time for each stage and for a whole step, beside JAX or NumPy.

    python benchmarks/gong.py [--device gpu]

Ours is the whole loop, with a probe, a microphone, the check of its energy and reading back. The
peer is a jitted `lax.scan` of the bare step with whole transforms, or NumPy if JAX is missing.
"""

import argparse
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from statistics import median
from time import perf_counter
from typing import Any

import numpy as np
from plate_studio.solvers import load_scene
from plate_studio.solvers.plate.shell.gong import Gong
from plate_studio.solvers.plate.shell.gpu import STAGES, GpuStepper
from plate_studio.solvers.plate.shell.model import Model, Resolution
from plate_studio.solvers.plate.shell.scheme import Scheme
from plate_studio.solvers.plate.shell.simulation import ShellSimulation
from plate_studio.solvers.results.simulation import run_to_end

EXAMPLES = "tam-tam", "opera-gong", "splash-cymbal"
BRONZE = {"density": 8800, "youngs_modulus": 110e9, "poisson_ratio": 0.34}
SCENE = {
    "kind": "plate",
    "outline": {"shape": "circle", "radius": 0.2},
    "plate": {"material": BRONZE},
    "strikes": [{"at": [0.12, 0], "force": 300, "duration": 0.002}],
    "run": {"engine": "shell", "duration": 1, "sample_rate": 44100},
}


def gongs() -> dict[str, Gong]:
    whole = load_scene(SCENE, {"strikes.1": {"at": [0, 0.1]}})
    small, mirrored = Gong(whole), Gong(load_scene(SCENE))
    small.resolution = Resolution(40, 19, 28)
    made = {"Up to m = 19": small, "Default": mirrored, "Struck off one diameter": Gong(whole)}
    scenes = {name: load_scene(name, {"run.duration": 1}) for name in EXAMPLES}
    return made | {name: Gong(scene) for name, scene in scenes.items()}


def seconds(action: Callable[[], object]) -> float:
    """The median of three, after one that compiles."""
    times = []
    for _ in range(4):
        began = perf_counter()
        action()
        times.append(perf_counter() - began)
    return median(times[1:])


def plain_step(xp: Any, model: Model, scheme: Scheme) -> tuple[Callable, tuple]:
    orders, t = len(model.G), 2 * np.pi * (np.arange(model.angles) + 0.5) / model.angles
    T, Td = (
        each[..., : model.angles * model.kinds // 2] for each in model.angular(np.arange(orders), t)
    )
    a, b, c = model.by_order(scheme.coefficients[:3].reshape(3, model.kinds, -1))[:, :, :orders]
    D, G, waves, a, b, c = (
        xp.asarray(each, "float32")
        for each in (model.by_order(model.pages, 1)[:, :orders], model.G, [T, T, Td], a, b, c)
    )
    waves = waves.reshape(3, -1, waves.shape[-1])

    def step(state: tuple, _: object = None) -> tuple:
        q, v = state
        spectra = (q[None, :, :, None] @ D[:, None]).reshape(3, -1, model.radii)
        A, B, C = waves.mT @ spectra
        source = (waves[0] @ (A * B - C * C)).reshape(model.kinds, orders, 1, -1)
        F = waves[0].T @ (source @ G).reshape(-1, model.radii)
        loads = (waves @ xp.stack([F * B, F * A, -2 * F * C])).reshape(
            3, model.kinds, orders, -1, 1
        )
        v = v + c * (D[:, None] @ loads).sum(axis=0)[..., 0] - a * q - b * v
        return (q + v, v), None

    return step, (0 * a + 1e-3, 0 * a)


def peer(gong: Gong, steps: int = 2000) -> float:
    if not find_spec("jax"):
        step, state = plain_step(np, gong.model, Scheme(gong, 1))
        return seconds(lambda: [step(state) for _ in range(200)]) / 200
    import jax

    step, state = plain_step(jax.numpy, gong.model, Scheme(gong, 1))
    scan = jax.jit(lambda state: jax.lax.scan(step, state, length=steps)[0][0])
    return seconds(lambda: scan(state).block_until_ready()) / steps


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="auto", choices=["auto", "gpu", "cpu"])
    device, stepper = parser.parse_args().device, None
    print("| Gong | Resolution | µs a step | Seconds for each of sound | The peer, µs |")
    for name, gong in gongs().items():
        runs = [ShellSimulation(gong, device) for _ in range(3)]
        loop = median(run_to_end(run).evidence["loop_seconds"] for run in runs)
        stepper, each = stepper or runs[0].stepper, 1e6 * loop / runs[0].step
        print(
            f"| {name} | {runs[0].resolution} | {each:.1f} | {loop:.2f} | {1e6 * peer(gong):.0f} |"
        )
    if isinstance(stepper, GpuStepper):
        print("\n| Stage of the first | µs |")
        for stage in STAGES:
            few, many = (
                seconds(partial(stepper.repeat_stage, stage, np.zeros(4), n)) for n in (10, 20_010)
            )
            print(f"| {stage} | {(many - few) * 50:.2f} |")
    print(f"\nOn {runs[0].device}")


if __name__ == "__main__":
    main()
