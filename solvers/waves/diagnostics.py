"""What is doubtful about a tank, and how to mend it."""

from collections.abc import Iterator
from math import floor, log10

import numpy as np

from ..core.units import FREQUENCY, LENGTH, TIME, show_point
from ..scene.waves.schema import WaveScene
from .cover import Cover
from .plan import FEWEST_CELLS, Plan, highest_frequency, slowest_speed


def cells_per_wavelength(scene: WaveScene, plan: Plan) -> float | None:
    """At the top of the sources' range, in the slowest medium."""
    top = max((signal.top for signal in plan.signals), default=0)
    return slowest_speed(scene) / (top * float(plan.lattice.spacing.max())) if top else None


def warnings_for(scene: WaveScene, plan: Plan, cover: Cover) -> tuple[str, ...]:
    return (
        *_coarseness(scene, plan),
        *_buried(scene, plan, cover),
        *_unused(scene, plan),
        *_specks(cover),
    )


def _rounded_down(value: float) -> float:
    unit = 10 ** (floor(log10(value)) - 1)
    return unit * floor(value / unit)


def _coarseness(scene: WaveScene, plan: Plan) -> Iterator[str]:
    order, highest = scene.tank.order, highest_frequency(scene, plan.lattice)
    if not plan.signals:
        return
    n = int(np.argmax([signal.top for signal in plan.signals]))
    source, top = scene.sources[n], plan.signals[n].top
    if top > highest * (1 + 1e-9):
        spacing = _rounded_down(slowest_speed(scene) / (FEWEST_CELLS[order] * top))
        fixes = [f"Set tank.spacing to {LENGTH.show(spacing)} or less"]
        fixes += ["set tank.order to 4"] * (order == 2)
        if source.signal == "file":
            fault = f"it is cut off at {FREQUENCY.show(highest, 2)}"
        else:
            fault = "its waves will be slow and will ring"
            key = (
                "end_frequency"
                if source.signal == "chirp" and top > source.frequency
                else "frequency"
            )
            pitch = top if source.signal == "chirp" else source.frequency
            fixes.append(
                f"lower its {key} to {FREQUENCY.show(_rounded_down(pitch * highest / top))}"
            )
        yield (
            f"sources[{n}] reaches {FREQUENCY.show(top, 3)}, where there are "
            f"{FEWEST_CELLS[order] * highest / top:.2g} cells per wavelength. Order {order} needs "
            f"{FEWEST_CELLS[order]}, so {fault}. {', or '.join(fixes)}."
        )
    if scene.probes and (heard := min(top, highest)) > 0.4 * plan.sample_rate:
        yield (
            f"sources[{n}] reaches {FREQUENCY.show(heard, 3)}, and the probes keep only "
            f"{FREQUENCY.show(0.4 * plan.sample_rate, 3)}. Raise run.sample_rate, or leave it out."
        )


def _buried(scene: WaveScene, plan: Plan, cover: Cover) -> Iterator[str]:
    lattice, half = plan.lattice, scene.tank.size / 2 * (1 + 1e-9)

    def remedy(points: np.ndarray) -> str:
        n = cover.topmost(lattice.places(points[0]))
        return f"Move it out of regions[{n}], or change that region's medium."

    for n, source in enumerate(scene.sources):
        is_line = source.form == "line"
        start, end = source.ends(scene.tank.size)
        points = np.linspace(start, end, 1001) if is_line else source.points()
        inside = points[(abs(points) <= half).all(axis=1)]
        buried = inside[cover.is_wall(lattice.places(inside))]
        if len(buried) == len(inside) > 0:
            yield f"sources[{n}] is inside a wall, so it is silent. {remedy(buried)}"
        elif len(buried) and not is_line:
            yield (
                f"sources[{n}] has {len(buried)} of its {len(points)} elements inside a wall, "
                f"where they are silent. {remedy(buried)}"
            )
        if len(inside) < len(points) and not is_line:
            yield (
                f"sources[{n}] has {len(points) - len(inside)} of its {len(points)} elements "
                "outside the tank, where they are silent. Move it in, or shorten it."
            )
    points = np.reshape([probe.at for probe in scene.probes], (-1, 2))
    for n in np.flatnonzero(cover.is_wall(lattice.places(points))):
        yield (
            f"probes[{n}] at {show_point(scene.probes[n].at)} is inside a wall, so it hears "
            f"nothing. {remedy(points[n:])}"
        )


def _unused(scene: WaveScene, plan: Plan) -> Iterator[str]:
    if not scene.sources:
        yield "There is no source, so the tank stays still. Add one."
    for n, source in enumerate(scene.sources):
        if source.time >= plan.duration:
            yield (
                f"sources[{n}] begins at {TIME.show(source.time)}, when the run is over. "
                "Start it sooner, or lengthen run.duration."
            )
        if idle := sorted(source.idle_keys & source.unusual()):
            yield (
                f'sources[{n}] has form = "{source.form}" and signal = "{source.signal}", which '
                f"make no use of {', '.join(idle)}. Change one of them, or leave that out."
            )
    if outside := [n for n, patch in enumerate(scene.regions) if not scene.reaches_in(patch)]:
        yield (
            f"{_listed(outside)} {'lies' if len(outside) == 1 else 'lie'} wholly outside the tank. "
            "Check the centre and its unit: in a file, a bare number is in metres."
        )
    for n, patch in enumerate(scene.regions):
        if patch.fluid and "grading" in patch.fluid.unusual() and not patch.fluid.is_graded:
            yield f"regions[{n}] makes no use of grading. Give it an end_speed or an end_density."
        if "absorption" in patch.unusual() and patch.medium != "absorbing":
            yield f'regions[{n}] makes no use of absorption. Set its medium to "absorbing".'


def _listed(regions: list[int]) -> str:
    named = ", ".join(f"regions[{n}]" for n in regions[:3])
    return named + f" and {len(regions) - 3} more" * (len(regions) > 3)


def silence(scene: WaveScene, sounds: dict[str, np.ndarray]) -> tuple[str, ...]:
    """For a finished run."""
    if not scene.sources or not sounds or max(abs(s).max() for s in sounds.values()) > 1e-14:
        return ()
    return (
        "No probe heard anything. Look for a wall in between, a source or probe on a soft side, "
        "a silent sound file, or a run.duration that ends too soon.",
    )


def _specks(cover: Cover) -> Iterator[str]:
    small = [
        n
        for n, area in enumerate(cover.visible)
        if not area.is_empty and np.subtract(area.bounds[2:], area.bounds[:2]).max() < 1
    ]
    if small:
        yield (
            f"Less than a cell shows of {_listed(small)}, so the grid barely sees it. "
            "Make it larger, or lower tank.spacing."
        )
