"""A plate's geometry, in the frame where its splines are laid out.

The frame is turned to the grain and stretched along it, so that waves are as long both ways, and is
scaled so that the plate's area is 1. A point of it is a complex number.
"""

from functools import cached_property

import numpy as np
import shapely

from ...fem.boundary import Chords, Ring, pairs
from ...geometry.fairing import faired
from ...geometry.region import Edge
from ...scene.edges import CLAMPED, FREE, Spring
from ...scene.plate.schema import PlateScene
from ..theory.braces import find_beams
from ..theory.kirchhoff import plane_stress_stiffness
from ..theory.rigid_motion import effective_pins, rigid_planes
from ..theory.thickness import ThicknessField

_SLIT = 0.03
# A seam would part a strip narrower than this many cells to no purpose, and lose it in rounding.
_SLIVER = 0.02


class Body:
    def __init__(self, scene: PlateScene) -> None:
        self.scene, self.sheet = scene, ThicknessField(scene)
        region, solid = scene.region, scene.plate.solid
        #: Q along and across the grain.
        self.stiffness = Q = plane_stress_stiffness(solid)
        self.size = float(np.sqrt(region.area))
        self._stretch, self._origin = (Q[0, 0] / Q[1, 1]) ** 0.125, region.lower + region.size / 2
        sides = np.diff(region.outline.points @ (1, 1j))
        angle = np.angle(sides[abs(sides).argmax()])
        self._turn = np.exp(1j * (np.radians(scene.plate.grain_angle) if solid.is_wood else angle))
        found = dict.fromkeys(edge.condition for ring in scene.rings for edge in ring)
        self.conditions: list[str | Spring] = list(found)
        self.beams, self.planes = find_beams(self.sheet), rigid_planes(scene)
        self.pins = self.inward(np.reshape(effective_pins(scene), (-1, 2)))
        self.rings = [self._ring(edges, is_fair=True) for edges in scene.rings]
        if not self._polygon().is_valid:  # the curves would cross where the polygons did not
            self.rings = [self._ring(edges, is_fair=False) for edges in scene.rings]
        self.polygon = self._polygon()

    def contains(self, z: np.ndarray) -> np.ndarray:
        shapely.prepare(own := self._polygon())  # which two threads could not share
        return shapely.contains_xy(own, pairs(z))

    def _polygon(self) -> shapely.Polygon:
        outer, *inner = (pairs(ring.z) for ring in self.rings)
        return shapely.Polygon(outer, inner)

    def _ring(self, edges: list[Edge], is_fair: bool) -> Ring:
        if len(edges) > 1 and (edges[0].points[-1] != edges[1].points[0]).any():
            edges = edges[::-1]
        z = np.vstack([*(edge.points[:-1] for edge in edges), edges[0].points[:1]]) @ (1, 1j)
        numbers = [self.conditions.index(edge.condition) for edge in edges]
        held = np.repeat(numbers, [len(edge.points) - 1 for edge in edges])
        if is_fair:
            z, sides = faired(z, float(np.ptp(pairs(z), axis=0).max()))
            held = held[sides]
        if len(edges) == 1 and edges[0].condition in (
            FREE,
            CLAMPED,
        ):  # a small hole needs few points
            line, own = shapely.LineString(pairs(z)), np.ptp(pairs(z), axis=0).max()
            z = shapely.get_coordinates(line.simplify(min(2e-6 * self.size, 2e-4 * own))) @ (1, 1j)
        return Ring(self.inward(pairs(z)), held[: len(z) - 1])

    def way_in(self, vectors: np.ndarray) -> np.ndarray:
        """From vectors of the scene, shape (..., 2)."""
        z = np.asarray(vectors) @ (1, 1j) / (self._turn * self.size)
        return np.real(z) / self._stretch + 1j * np.imag(z) * self._stretch

    def way_out(self, z: np.ndarray) -> np.ndarray:
        turned = np.real(z) * self._stretch + 1j * np.imag(z) / self._stretch
        return pairs(turned * self._turn * self.size)

    def inward(self, points: np.ndarray) -> np.ndarray:
        return self.way_in(points - self._origin)

    def outward(self, z: np.ndarray) -> np.ndarray:
        return self._origin + self.way_out(z)

    @property
    def axes(self) -> np.ndarray:
        """A metre along the grain and one across it."""
        return np.array([1 / self._stretch, 1j * self._stretch]) / self.size

    @cached_property
    def has_slits(self) -> bool:
        """That are too narrow for an ordinary grid."""
        return any(ring.tips(_SLIT) for ring in self.rings)

    @cached_property
    def chords(self) -> Chords:
        return Chords(self.rings)

    @cached_property
    def steps(self) -> list[np.ndarray]:
        """The polylines where one patch meets another or the plate. Each runs a little under the
        patch that covers it, so that they surely meet."""
        lines, cover = [], shapely.Polygon()
        for area in reversed(self.sheet.patch_polygons):
            lines += list(shapely.get_parts(area.exterior.difference(cover)))
            cover = cover.union(area.buffer(-1e-8 * self.size, join_style="mitre"))
        return [self.inward(shapely.get_coordinates(line)) for line in lines if line.length]

    def seams(self, cell: float) -> list[np.ndarray]:
        """The lines where the splines are parted, and the plate is joined again by a penalty.

        The curvature may jump across a step or a brace. Those of braces and slits run on beyond
        their ends, or the splines that cover an end would smooth out the jump or bridge the slit.
        """
        tips = [
            z + np.array([-1e-9, 4 * cell]) * way
            for ring in self.rings
            for z, way in ring.tips(cell)
        ]
        lines = self.steps + tips
        for beam in self.beams:
            z = self.inward(np.array([beam.start, beam.end]))
            z += 3 * cell * np.array([-1, 1]) * np.sign(z[1] - z[0])
            lines += _apart(z, [*(ring.z for ring in self.rings), *lines], _SLIVER * cell)
        return lines


def _apart(z: np.ndarray, others: list[np.ndarray], gap: float) -> list[np.ndarray]:
    """What is left of a line where it does not run along another, within this gap."""
    line = shapely.LineString(pairs(z))
    near = shapely.intersection(
        line.buffer(2 * gap), [shapely.LineString(pairs(o)) for o in others]
    )
    runs = shapely.get_parts(line.intersection(shapely.union_all(shapely.buffer(near, gap))))
    if not len(runs := runs[shapely.length(runs) > 30 * gap]):
        return [z]
    left = shapely.get_parts(line.difference(shapely.union_all(runs).buffer(gap / 100)))
    return [shapely.get_coordinates(part) @ (1, 1j) for part in left if part.length]
