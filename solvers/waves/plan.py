"""The spacing, the step and the length of a run, and the limits on them."""

from dataclasses import dataclass
from math import ceil, floor, log2, sqrt

import numpy as np

from ..core.errors import SceneError
from ..core.units import LENGTH, TIME
from ..dsp.resampling import REACH
from ..scene.waves.schema import WaveScene
from .lattice import Lattice
from .signals import Signal, signal_of

# By order. The largest eigenvalue of the second difference along one axis;
_TOP = {2: 4.0, 4: 16 / 3}
# the step, as a part of the limit, which leaves cut cells some mass to borrow;
_SAFETY = {2: 0.9, 4: 0.95}
# and the cells to a wavelength at which a wave is about 1% slow, or less.
FEWEST_CELLS = {2: 12, 4: 6}
# The least and the most cells along the longer side, if the spacing is left to be chosen.
_USUAL_CELLS = (160, 2000)
_USUAL_RATE = 48_000

MAX_CELLS = 16_384
MAX_NODES = 70_000_000
MAX_STEPS = 500_000_000
MAX_NODE_STEPS = 2e14
MAX_TRACE_BYTES = 4 * 2**30
MAX_OVERLAPS = 64


@dataclass(frozen=True, eq=False)
class Plan:
    """`down` steps take as long as `up` samples. `averaging` is the RMS's time constant."""

    lattice: Lattice
    signals: list[Signal]
    duration: float
    sample_rate: int
    up: int
    down: int
    averaging: float

    @classmethod
    def of(cls, scene: WaveScene) -> "Plan":
        tank, run = scene.tank, scene.run
        lattice = Lattice.of(tank, tank.spacing or _spacing(scene))
        _check_size(lattice, tank.spacing)
        signals = _signals(scene, highest_frequency(scene, lattice))
        top = min(max((s.top for s in signals), default=1), highest_frequency(scene, lattice))
        rate = run.sample_rate or _USUAL_RATE * 2 ** max(0, ceil(log2(2.5 * top / _USUAL_RATE)))
        pitch = min((signal.pitch for signal in signals), default=1.0)
        plan = cls(
            lattice, signals, run.duration or _duration(scene, signals), rate,
            *_ratio(_longest_step(scene, lattice) * rate), run.averaging or 3 / pitch,
        )  # fmt: skip
        _check_run(scene, plan)
        return plan

    @property
    def dt(self) -> float:
        return self.up / (self.down * self.sample_rate)

    @property
    def samples(self) -> int:
        return max(1, round(self.duration * self.sample_rate))

    @property
    def last_step(self) -> int:
        """The one at which the duration ends."""
        return max(1, round(self.duration / self.dt))

    @property
    def steps(self) -> int:
        """The filter that takes steps to samples looks a little past the end."""
        ahead = self.samples * self.down + (REACH + 1) * max(self.up, self.down)
        return max(self.last_step, ceil(ahead / self.up))


def slowest_speed(scene: WaveScene) -> float:
    """The troughs of a random medium are too few to count."""
    return min(min(m.speed, m.end_speed or m.speed) * (1 - m.variation) for m in scene.fluids)


def highest_frequency(scene: WaveScene, lattice: Lattice) -> float:
    """That the grid carries well in every medium."""
    return slowest_speed(scene) / (FEWEST_CELLS[scene.tank.order] * float(lattice.spacing.max()))


def _signals(scene: WaveScene, highest: float) -> list[Signal]:
    sources = enumerate(scene.sources)
    return [signal_of(each, f"sources[{n}]", scene.run.duration, highest) for n, each in sources]


def _spacing(scene: WaveScene) -> float:
    """Half as fine again as the sources need."""
    (fewest, most), size = _USUAL_CELLS, scene.tank.size
    top = max((signal.top for signal in _signals(scene, 1e3)), default=1e-9)
    wanted = slowest_speed(scene) / (1.5 * FEWEST_CELLS[scene.tank.order] * top)
    return min(float(np.clip(wanted, size.max() / most, size.max() / fewest)), size.min() / 4)


def _duration(scene: WaveScene, signals: list[Signal]) -> float:
    """A steady tone is given fifty cycles, and a repeated signal sounds three times."""
    lengths = [s.length - s.tail if s.length < np.inf else 50 / s.pitch for s in signals]
    ends = (
        source.time + length + 2 * (source.repeat or 0)
        for source, length in zip(scene.sources, lengths, strict=True)
    )
    crossings = np.hypot(*scene.tank.size) * (1 / scene.tank.fluid.speed + 1 / slowest_speed(scene))
    return min(600.0, float(f"{max(ends, default=0) + crossings:.3g}"))


def _longest_step(scene: WaveScene, lattice: Lattice) -> float:
    order, fastest = scene.tank.order, max(medium.speeds[1] for medium in scene.fluids)
    limit = _SAFETY[order] * 2 / (fastest * sqrt(_TOP[order] * (lattice.spacing**-2.0).sum()))
    if (asked := scene.run.time_step) and asked > limit:
        raise SceneError(
            f"{TIME.show(asked)} is too long: this grid takes steps of up to {TIME.show(limit)}. "
            "Lower it, or leave it out and a stable step is chosen.",
            "run.time_step",
        )
    return asked or limit


def _ratio(most: float) -> tuple[int, int]:
    """A simple fraction that is within 2% below `most`."""
    if most >= 1:
        pairs = ((floor(most * down + 1e-9), down) for down in range(1, 65))
    else:
        pairs = ((up, ceil(up / most - 1e-9)) for up in range(1, 65))
    return next((up, down) for up, down in pairs if up >= 0.98 * most * down)


def _check_size(lattice: Lattice, asked: float | None) -> None:
    (across, up), spacing = lattice.cells, LENGTH.show(float(lattice.spacing.min()))
    if max(across, up) > MAX_CELLS or lattice.nodes > MAX_NODES:
        raise SceneError(
            f"{spacing} would make {across:,} × {up:,} cells. The limits are {MAX_CELLS:,} along "
            f"a side and {MAX_NODES:,} in all. Widen it, or make the tank smaller.",
            "tank.spacing",
        )
    if asked and asked > (most := min(lattice.size) / 3):
        raise SceneError(
            f"{LENGTH.show(asked)} leaves fewer than three cells across the tank. "
            f"Use {LENGTH.show(0.999 * most, 3)} or less.",
            "tank.spacing",
        )


def _check_run(scene: WaveScene, plan: Plan) -> None:
    steps, nodes = plan.steps, plan.lattice.nodes
    if steps > MAX_STEPS or steps * nodes > MAX_NODE_STEPS:
        raise SceneError(
            f"{TIME.show(plan.duration)} would take {steps:.3g} steps of {TIME.show(plan.dt, 2)} "
            f"on {nodes:,} nodes. The limits are {MAX_STEPS:.0e} steps and {MAX_NODE_STEPS:.0e} "
            "steps × nodes. Shorten run.duration, or widen tank.spacing.",
            "run.duration",
        )
    if (needed := max(1, len(scene.probes)) * (4 * steps + 24 * plan.samples)) > MAX_TRACE_BYTES:
        raise SceneError(
            f"the traces would need about {needed / 2**30:.3g} GB, and the limit is "
            f"{MAX_TRACE_BYTES >> 30} GB. Shorten run.duration, lower run.sample_rate, or use "
            "fewer probes.",
            "run.duration",
        )
    for n, (source, signal) in enumerate(zip(scene.sources, plan.signals, strict=True)):
        if source.repeat and MAX_OVERLAPS * source.repeat < signal.length < np.inf:
            raise SceneError(
                f"{TIME.show(source.repeat)} would overlap over {MAX_OVERLAPS} copies of the "
                f"signal. Use {TIME.show(signal.length / MAX_OVERLAPS * 1.01, 3)} or more.",
                f"sources[{n}].repeat",
            )
