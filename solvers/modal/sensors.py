"""How forces enter a plate's shapes, and how probes and microphones read them.

Shapes are columns over the unknowns. A microphone hears the Rayleigh integral
p(t) = ρ / (2π) ∫ w_tt(t − R / c) / R dA, as a sum over evenly spaced delays.
"""

from dataclasses import dataclass
from math import ceil

import numpy as np
from scipy import sparse

from ..acoustics.air import AIR_DENSITY, SPEED_OF_SOUND
from ..fem.basis import rows_of
from ..geometry.curves import Point
from ..numerics.interpolation import cubic_weights
from ..plate.splines.system import Pencil
from ..plate.theory.kirchhoff import face_stresses
from ..scene.plate.schema import PlateScene

# Delays for each period of the highest frequency.
_DELAYS = 10
_X, _Y = np.eye(2)


@dataclass(frozen=True, eq=False)
class Pickup:
    """Channel c is Σ gains[c, g, m] × shape m's motion, differentiated orders[c] times in time and
    delayed by delays[g] seconds."""

    gains: np.ndarray
    orders: np.ndarray
    delays: np.ndarray


def footprint(pencil: Pencil, at: Point, radius: float) -> np.ndarray:
    """Each unknown's share of a unit force, spread as a raised cosine over what is plate."""
    region = pencil.space.mesh.body.scene.region
    reach = min(radius, float(np.hypot(*region.size)))
    count = int(np.clip(6 * reach / pencil.assembly.cell, 8, 60)) if radius else 0
    steps = np.arange(-count, count + 1) / max(count, 1)
    offsets = reach * np.stack(np.meshgrid(steps, steps), axis=2).reshape(-1, 2)
    away = np.hypot(*offsets.T) / (radius or 1)
    lands = (away < 1) & (region.contains(at + offsets) | (away == 0))
    shares = np.cos(np.pi / 2 * away[lands]) ** 2
    return shares / shares.sum() @ pencil.space.at(at + offsets[lands])


def stresses_at(pencil: Pencil, points: np.ndarray, shapes: np.ndarray) -> np.ndarray:
    """σxx, σyy and σxy on the +z face, shape (3, points, shapes)."""
    space, body = pencil.space, pencil.space.mesh.body
    pieces, places = space.mesh.locate(space.mesh.place(points))
    x, y, spread = space.mesh.way(_X), space.mesh.way(_Y), space.spread
    curvatures = [
        space.rows(places, pieces, *ways) @ spread @ shapes for ways in ((x, x), (y, y), (x, y))
    ]
    H = body.sheet.at(space.mesh.in_scene(places), space.mesh.zones[pieces])
    return face_stresses(body.scene.plate, H[:, None], np.array(curvatures))


def probes_of(scene: PlateScene, pencil: Pencil, shapes: np.ndarray) -> Pickup:
    """Five channels for each: displacement, velocity and the three stresses."""
    points = np.reshape([probe.at for probe in scene.contacts], (-1, 2))
    w = pencil.space.at(points) @ shapes
    gains = np.stack([w, w, *stresses_at(pencil, points, shapes)], axis=1)
    orders = np.tile([0, 1, 0, 0, 0], len(points))
    return Pickup(gains.reshape(-1, 1, shapes.shape[1]), orders, np.zeros(1))


def microphone_at(at: tuple[float, ...], pencil: Pencil, shapes: np.ndarray, top: float) -> Pickup:
    """Good for frequencies up to `top`, in Hz."""
    region, cell, (x, y, z) = pencil.space.mesh.body.scene.region, pencil.assembly.cell, at
    step = 1 / (_DELAYS * top)
    ends = [np.array([region.nearest((x, y))]), region.outline.points]
    nearest, farthest = (np.hypot(np.hypot(*(each - (x, y)).T), z).max() for each in ends)
    first = nearest / SPEED_OF_SOUND - step
    count = ceil((farthest - nearest) / (SPEED_OF_SOUND * step)) + 4

    def weigh(points: np.ndarray, areas: np.ndarray) -> sparse.csr_array:
        distance = np.hypot(np.hypot(*(points - (x, y)).T), z)
        place = ((distance / SPEED_OF_SOUND - first) / step).clip(0, count - 1)
        whole = place.astype(int).clip(1, count - 3)
        gain = np.sign(z) * AIR_DENSITY / (2 * np.pi) * areas / distance
        rows = rows_of(
            cubic_weights(place - whole) * gain[:, None], whole[:, None] + np.arange(-1, 3), count
        )
        return sparse.csr_array(rows.T)

    waves = top * cell / SPEED_OF_SOUND + min(cell / abs(z), 2)
    rows = pencil.assembly.moments(weigh, int(np.clip(6 + 2.5 * waves, 6, 18)))
    return Pickup((rows @ shapes)[None], np.array([2]), first + step * np.arange(count))
