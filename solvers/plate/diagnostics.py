"""Warnings about a plate scene that hold whichever engine runs it."""

from math import dist

import shapely

from ..core.units import LENGTH, TIME, show_point
from ..scene.edges import FREE
from ..scene.plate.schema import PlateScene
from .theory.braces import beams_of
from .theory.kirchhoff import SPEED_OF_SOUND
from .theory.rigid_motion import held_edges
from .theory.thickness import Sheet

# At this ratio of width to thickness, shear lowers a supported square's first mode by about 1%.
THIN = 20


def theory_warnings(scene: PlateScene) -> list[str]:
    width, thickness = scene.region.size.min(), scene.plate.thickness
    if width >= THIN * thickness * (1 - 1e-9):
        return fitting_warnings(scene)
    return [
        *fitting_warnings(scene),
        f"plate.thickness: {LENGTH.show(thickness)} is too thick for thin-plate theory on a plate "
        f"{LENGTH.show(width)} across, so the frequencies will be too high. "
        f"They can be trusted below about {LENGTH.show(width / THIN, 2)}.",
    ]


def fitting_warnings(scene: PlateScene) -> list[str]:
    """Of braces and patches that do less than they seem to."""
    plate, found = scene.region.polygon, []
    beams = beams_of(Sheet(scene))
    for n, brace in enumerate(scene.braces):
        parts = sum(beam.brace is brace for beam in beams)
        if not parts:
            found.append(f"braces[{n}]: its centre line is off the plate, so it does nothing.")
        elif parts > 1:
            found.append(f"braces[{n}]: its centre line leaves the plate, and it is cut there.")
    return (
        found[:3]
        + [
            f"patches[{n}]: it is off the plate, so it does nothing."
            for n, patch in enumerate(scene.patches)
            if not plate.intersection(patch.loop.polygon).area
        ][:3]
    )


def idle_warnings(scene: PlateScene, engine: str) -> list[str]:
    found = []
    if scene.run.experiment == "auto" and scene.drive and (scene.static or scene.loads):
        found.append(
            "loads: with a drive too, the steady loads are left out. Set run.experiment to "
            '"static" for them, or to "chladni" to end this warning.'
        )
    if engine == "shell" and (
        keys := sorted(scene.run.unusual() & {"cells", "time_step", "modes"})
    ):
        found.append(f"run.{keys[0]}: the shell engine does not use it, and goes by run.band.")
    if engine != "shell" and scene.run.engine == "auto" and scene.run.band:
        found.append('run.band: only the shell engine uses it. Set run.engine to "shell".')
    return found


def silence_warnings(scene: PlateScene) -> list[str]:
    """Why a run may record little or nothing."""
    end, region = scene.run.duration, scene.region
    late = f"after the run ends at {TIME.show(end)}. Lengthen run.duration."
    found = [
        f"strikes[{n}].time: {TIME.show(strike.time)} is {late}"
        for n, strike in enumerate(scene.strikes)
        if strike.time >= end
    ][:3]
    found += [
        f"strikes[{n}].count: the roll's last blow, at {TIME.show(last)}, is {late}"
        for n, strike in enumerate(scene.strikes)
        if strike.time < end <= (last := strike.time + (strike.count - 1) * strike.interval)
    ][:3]
    if not any(strike.force for strike in scene.blows):
        found.append("strikes: nothing strikes the plate, so it stays still. Add a strike.")
    still = shapely.GeometryCollection(
        [held_edges(scene), *(shapely.Point(p.at) for p in scene.pins)]
    )
    found += [
        f"strikes[{n}].at: {show_point(strike.at)} is held still, so the plate hardly moves. "
        "Strike away from pins and held edges."
        for n, strike in enumerate(scene.strikes)
        if still.dwithin(shapely.Point(strike.at), region.slack)
    ][:3]
    for n, microphone in enumerate(scene.microphones):
        arrival = dist(microphone.at, (*region.nearest(microphone.at[:2]), 0)) / SPEED_OF_SOUND
        if arrival >= end:
            found.append(f"microphones[{n}].at: the sound arrives at {TIME.show(arrival)}, {late}")
    return found


def notes(scene: PlateScene) -> list[str]:
    """Assumptions that a reader of the result should know of."""
    if scene.microphones and any(edge.condition == FREE for edge in scene.edges):
        return [
            "The sound is that of a plate set in a wall (a baffle): a free plate has less bass."
        ]
    return []


def close_microphone_warnings(scene: PlateScene, least: float) -> list[str]:
    return [
        f"microphones[{n}].at: it is less than {LENGTH.show(least, 2)} from the plate, so its "
        "level is unreliable. Move it away."
        for n, microphone in enumerate(scene.microphones)
        if abs(microphone.at[2]) < least and scene.region.covers(microphone.at[:2])
    ]
