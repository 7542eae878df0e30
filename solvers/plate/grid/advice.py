"""Warnings about what a grid cannot resolve."""

import numpy as np
import shapely

from ...geometry.curves import Point
from ...scene.plate import PlateScene
from ...scene.units import FREQUENCY, LENGTH, show_point
from ..physics import kappa
from ..rigid import held_edges
from .lattice import Lattice

# A strip or a gap narrower than this many cells is several per cent wrong, or worse.
FINEST = 3
# Re-entrant corners sharper than this, in radians, are singular enough to slow convergence.
NOTCH = 0.5
# The noise that rounding w leaves in its derivatives passes the grid's own error about here.
NOISY_CELLS = 400


def shape_warnings(scene: PlateScene, lattice: Lattice) -> list[str]:
    # In cells, where the grid is square.
    plate = shapely.transform(scene.region.polygon, lattice.locate).simplify(0.01)
    radius = FINEST / 2
    opened = plate.buffer(-radius, join_style="mitre").buffer(radius + 0.05, join_style="mitre")
    closed = plate.buffer(radius, join_style="mitre").buffer(-radius - 0.05, join_style="mitre")
    holes = [shapely.Polygon(ring) for ring in shapely.get_rings(plate)[1:]]
    pinholes = [hole for hole in holes if hole.area < np.pi * radius**2]
    found = []
    for feature, lost in (
        ("a part of the plate", _sizeable(plate - opened)),
        ("a hole or gap", _sizeable(closed - plate) or pinholes),
    ):
        if lost:
            at = (
                shapely.get_coordinates(shapely.point_on_surface(lost[0]))[0] * lattice.spacing
                + lattice.origin
            )
            found.append(
                f"run.cells: {feature} at {show_point(tuple(at))} is finer than the grid resolves "
                f"({FINEST} cells, {LENGTH.show(FINEST * max(lattice.spacing), 2)}), so the "
                "results there are poor. Raise run.cells."
            )
    if notch := _held_notch(scene):
        found.append(
            f"outline: the held edge has a re-entrant corner at {show_point(notch)}, where the "
            "grid converges slowly: frequencies can be several per cent low. Round the corner."
        )
    return found


def _sizeable(area: shapely.Geometry) -> list[shapely.Geometry]:
    """The pieces that are more than the tip of a corner, longest first."""
    pieces = [piece for piece in shapely.get_parts(area) if shapely.length(piece) > 4 * FINEST]
    return sorted(pieces, key=lambda piece: -shapely.length(piece))


def _held_notch(scene: PlateScene) -> Point | None:
    held, near = held_edges(scene), scene.region.slack
    shapely.prepare(held)
    notches = (corner.at for corner in scene.region.corners if corner.turn < -NOTCH)
    return next((at for at in notches if held.dwithin(shapely.Point(at), near)), None)


def highest_frequency(scene: PlateScene, lattice: Lattice) -> float:
    """Of a wave that runs along a grid line, in Hz."""
    return float(kappa(scene.plate) * 4 / max(lattice.spacing) ** 2 / (2 * np.pi))


def one_percent_frequency(scene: PlateScene, lattice: Lattice) -> float:
    """Below this, in Hz, the stencil's error of −(k h)² / 12 in pitch is within 1%."""
    return highest_frequency(scene, lattice) * 0.12 / 4


def rounding_warnings(scene: PlateScene, lattice: Lattice) -> list[str]:
    if not scene.probes or max(lattice.cells) <= NOISY_CELLS:
        return []
    return [
        f"run.cells: above {NOISY_CELLS} cells, single-precision rounding puts noise of several "
        "per cent or more in the probes' velocities and stresses. Their displacements and the "
        "sound are unharmed. For stresses, use 256."
    ]


def sound_warnings(scene: PlateScene, lattice: Lattice) -> list[str]:
    found, highest, cell = [], highest_frequency(scene, lattice), max(lattice.spacing)
    # The spectrum of a sin² pulse has its first zero at 2 / duration.
    wanted = min(
        max((2 / s.duration for s in scene.strikes), default=0), scene.run.sample_rate / 2, 2e4
    )
    if scene.microphones and highest < wanted:
        cells = int(np.ceil(scene.run.cells * np.sqrt(wanted / highest)))
        found.append(
            f"run.cells: this grid carries little above {FREQUENCY.show(highest, 2)}, and the "
            f"strike reaches {FREQUENCY.show(wanted, 2)}, so it will sound dull. "
            f"Use {cells} or more."
        )
    found += [
        f"microphones[{n}].at: it is less than a cell ({LENGTH.show(cell, 2)}) from the plate, so "
        "its level is unreliable. Move it away, or raise run.cells."
        for n, microphone in enumerate(scene.microphones)
        if abs(microphone.at[2]) < cell and scene.region.covers(microphone.at[:2])
    ]
    return found
