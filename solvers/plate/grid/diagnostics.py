"""Warnings about what a grid cannot resolve."""

import numpy as np
import shapely
from scipy import ndimage

from ...core.units import FREQUENCY, LENGTH, show_point
from ...geometry.coverage import coverage
from ...geometry.curves import Point
from ...numerics.lattice import Lattice
from ...scene.edges import FREE, SUPPORTED
from ...scene.plate.schema import PlateScene
from ..theory.kirchhoff import stiffness_parameter
from ..theory.rigid_motion import held_edges

# A strip or a gap narrower than this many cells is several per cent wrong, or worse.
FINEST = 3
# A patch of no more cells than this is only the tip of a corner.
TIP = 8
# Re-entrant corners sharper than this, in radians, are singular enough to slow convergence.
NOTCH = 0.5
# So are supported corners that turn by this much: a regular polygon of 7 to 125 sides.
BLUNT = (0.05, 0.95)
# The noise that rounding w leaves in its derivatives passes the grid's own error about here.
NOISY_CELLS = 400
_SLANTWISE = 1.62


def shape_warnings(scene: PlateScene, lattice: Lattice) -> list[str]:
    limit = f"{FINEST} cells, {LENGTH.show(FINEST * max(lattice.spacing), 2)}"
    found = [
        f"run.cells: {feature} at {show_point(tuple(at))} is finer than the grid resolves "
        f"({limit}), so the results are poor. Raise run.cells, or use the modal engine."
        for feature, at in _fine_features(scene, lattice).items()
    ]
    held, supported = held_edges(scene), held_edges(scene, SUPPORTED)
    for name, edges, low, high in (
        ("held edge has a re-entrant", held, -np.inf, -NOTCH),
        ("supported edge has a blunt", supported, BLUNT[0], BLUNT[1]),
    ):
        if at := _corner_on(scene, edges, low, high):
            found.append(
                f"outline: the {name} corner at {show_point(at)}, where the grid converges slowly: "
                "frequencies can be up to 10% low, whatever their error estimate. "
                "Use the modal engine; or, if the corner stands for a curve, draw the curve."
            )
    for n, brace in enumerate(scene.braces):
        is_blunt = (brace.end_height or brace.height) > 2 * scene.plate.thickness
        if is_blunt and scene.region.polygon.buffer(-brace.width).intersects(
            shapely.multipoints(brace.ends())
        ):
            found.append(
                f"braces[{n}]: it ends bluntly within the plate, where the grid converges slowly: "
                "frequencies can be 5% out, whatever their error estimate. Use the modal engine."
            )
            break
    if not found and (at := _corner_on(scene, held_edges(scene, FREE), -np.inf, -NOTCH)):
        found.append(
            f"outline: the free edge has a re-entrant corner at {show_point(at)}, where the grid "
            "converges slowly: frequencies can be 1% out, and more at a slit. Use the modal engine."
        )
    return found


def _fine_features(scene: PlateScene, lattice: Lattice) -> dict[str, np.ndarray]:
    """One place for each sort of feature that is too fine."""
    found, finest = {}, FINEST * max(lattice.spacing)
    for edge in scene.edges:
        closed = (edge.points[0] == edge.points[-1]).all()
        if edge.condition != FREE and not closed and edge.length < finest:
            found[f"a {edge.condition} stretch"] = edge.points.mean(axis=0)
    if scene.region.is_box:
        return found
    parts = coverage([lattice.locate(edge.points) + 0.5 for edge in scene.edges], lattice.shape)
    for feature, node in (
        ("a neck", _neck(parts)),
        ("a part of the plate", _thinnest(parts, TIP)),
        ("a hole or gap", _thinnest(1 - parts, 2)),
    ):
        if node is not None and "a neck" not in found:
            found[feature] = lattice.positions(np.array([node]))[0]
    for hole in (shapely.Polygon(hole.points) for hole in scene.region.holes):
        if 4 * hole.area / hole.length < finest:  # a circle's diameter, or twice a slit's width
            found["a hole or gap"] = np.array(hole.centroid.coords[0])
    return found


def _thinnest(share: np.ndarray, ignored: int) -> int | None:
    """A node in the largest patch of `share` that lies away from every square of FINEST cells."""
    cores = ndimage.minimum_filter(share > 0.5, FINEST)
    thin = (share > 1e-6) & (ndimage.maximum_filter(cores, FINEST + 4) == 0)
    labels, sizes = _patches(thin)
    nodes = np.flatnonzero(labels == sizes.argmax())
    return int(nodes[len(nodes) // 2]) if sizes.max() > ignored else None


def _neck(parts: np.ndarray) -> int | None:
    """A node where two broad parts of the plate, joined by less than FINEST cells, come nearest."""
    labels, sizes = _patches(ndimage.minimum_filter(parts > 0.5, FINEST))
    if np.count_nonzero(sizes > 10 * TIP) < 2:
        return None
    ways = (np.asarray(ndimage.distance_transform_edt(labels != n)) for n in sizes.argsort()[-2:])
    return int(np.where(parts > 0, sum(way**2 for way in ways), np.inf).argmin())


def _patches(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A number for each connected patch of a mask, and the size of each."""
    labels = np.empty(mask.shape, np.int32)
    ndimage.label(mask, np.ones((3, 3)), output=labels)
    return labels, np.bincount(labels.ravel(), mask.ravel())


def _corner_on(
    scene: PlateScene, edges: shapely.MultiLineString, low: float, high: float
) -> Point | None:
    """A corner with `edges` on both its sides, whose turn is between `low` and `high`."""
    if edges.is_empty:
        return None
    shapely.prepare(edges)
    ends, near = edges.boundary, scene.region.slack
    for corner in (corner for corner in scene.region.corners if low < corner.turn < high):
        point = shapely.Point(corner.at)
        if edges.dwithin(point, near) and not ends.dwithin(point, near):
            return corner.at
    return None


def highest_frequency(scene: PlateScene, lattice: Lattice) -> float:
    """Of a wave that runs along a grid line, in Hz."""
    return float(stiffness_parameter(scene.plate) * 4 / max(lattice.spacing) ** 2 / (2 * np.pi))


def one_percent_frequency(scene: PlateScene, lattice: Lattice) -> float:
    """Below this, in Hz, the stencil's error of −(k h)² / 12 in pitch is within 1%."""
    return highest_frequency(scene, lattice) * 0.12 / 4


def cells_to_fill(scene: PlateScene) -> int:
    """The fewest at which the grid has many modes at the top of the audible band. Waves that run
    slantwise go up to twice as high as those along a grid line."""
    wanted = min(scene.run.sample_rate / 2, 2e4) / _SLANTWISE
    return int(
        np.ceil(
            scene.region.size.max()
            * np.sqrt(np.pi * wanted / (2 * stiffness_parameter(scene.plate)))
        )
    )


def rounding_warnings(scene: PlateScene, lattice: Lattice) -> list[str]:
    if not scene.probes or scene.region.size.max() < (NOISY_CELLS + 0.5) * min(lattice.spacing):
        return []
    return [
        f"run.cells: the plate is over {NOISY_CELLS} times as long as a cell, so single-precision "
        "rounding puts noise of several per cent or more in the probes' velocities and stresses. "
        "Their displacements and the sound are unharmed. For stresses, use 256 cells or fewer."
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
    elif scene.pickups and _SLANTWISE * highest < wanted and scene.run.cells < cells_to_fill(scene):
        found.append(
            f"run.cells: this grid carries little above {FREQUENCY.show(_SLANTWISE * highest, 2)}, "
            f"so the pickups will sound dull. Use {cells_to_fill(scene)} or more."
        )
    plate = scene.plate
    if plate.decay != "none" and (scene.braces or (plate.solid.is_wood and plate.grain_angle % 90)):
        found.append(
            "plate.decay: on the grid, braces or a slanted grain can make a mode ring from half to "
            "three times as long as asked. The modal engine keeps to the times."
        )
    found += [
        f"microphones[{n}].at: it is less than a cell ({LENGTH.show(cell, 2)}) from the plate, so "
        "its level is unreliable. Move it away, or raise run.cells."
        for n, microphone in enumerate(scene.microphones)
        if abs(microphone.at[2]) < cell and scene.region.covers(microphone.at[:2])
    ]
    return found
