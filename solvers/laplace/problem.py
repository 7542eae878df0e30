"""A scene's boundary and data, in the frame that the solver works in."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import shapely

from ..core.errors import SceneError
from ..core.units import show_point
from ..geometry.loop import FLATNESS
from ..scene.laplace.schema import LaplaceScene
from .boundary_data import Rim
from .clearance import Clearance
from .expansion import STEP, Readings, Terms
from .kernels import evaluate
from .ring import Frame, pairs

# Charges stand at most this far off, in a frame where the region is one wide.
FARTHEST = 0.15
# A jump in the data of more than this part of their spread is worth a warning.
NOTICEABLE = 1e-5


@dataclass(frozen=True, eq=False)
class Places:
    """Points of the boundary: on which rim, where on it, and the data that the terms must meet.

    A flux is weighted by a length, which makes its error comparable to that of a value.
    """

    rim: np.ndarray
    s: np.ndarray
    readings: Readings
    given: np.ndarray
    wanted: np.ndarray


@dataclass(frozen=True, eq=False)
class System:
    """The terms, the rows of the matrix, and the places where the error is read."""

    terms: Terms
    rows: Places
    checks: Places


class Problem:
    """The potential is `level` + `spread` × the sum of the terms, which is of order one.

    `largest` is the largest datum, with a flux taken over the region's size.
    """

    def __init__(self, scene: LaplaceScene) -> None:
        region, run = scene.region, scene.run
        # The charges' hull must stay under a logarithmic capacity of 1, where they could not
        # make a constant.
        size = max(float(region.size.max()), 4 * (run.offset or 0) * bool(run.charges))
        self.scene, self.frame = scene, Frame(complex(*region.lower + region.size / 2), size)
        self.rims = [Rim(shape, path, self.frame) for path, shape in scene.shapes.items()]
        samples = [rim.sample for rim in self.rims]
        samples += [rim.fine_sample[1:] for rim in self.rims if not run.charges]
        data, is_flux = map(np.concatenate, zip(*samples, strict=True))
        if is_flux.all():
            raise SceneError(
                "every side gives only a flux, which fixes the potential only up to a constant. "
                "Give a value on one side at least, or on a stretch of one.",
                "outline.edges",
            )
        values, self.has_fluxes = data[~is_flux], bool(is_flux.any())
        self.level = float(values.max() + values.min()) / 2
        self.largest = float(abs(data).max())
        self.spread = max(float(np.ptp(values)) / 2, abs(data[is_flux]).max(initial=0.0))
        # Data such as log(r) on the unit circle are zero but for rounding.
        noise = max(rim.rounding for rim in self.rims) if self.spread < 1e-6 else 0.0
        self.is_flat = self.spread <= noise
        if self.is_flat:
            self.spread = self.largest = max(self.largest, noise / self.frame.grain) or 1.0
        self.joints = [rim.joints for rim in self.rims]

    def relative(self, misses: np.ndarray) -> np.ndarray:
        """From parts of the spread to parts of the largest datum."""
        return misses * (self.spread / (self.largest or 1))

    def is_singular(self, points: np.ndarray) -> np.ndarray:
        """Whether each point of the scene is a joint where the gradient is as a rule infinite."""
        z = np.concatenate([j.z[(j.power < 0.95) | (j.jump != 0)] for j in self.joints])
        return np.array([(abs(z - each) < 1e-9).any() for each in self.frame.inward(points)], bool)

    def show(self, z: Any) -> str:
        return show_point(tuple(self.frame.outward(np.array(z))))

    @cached_property
    def _polygon(self) -> shapely.Polygon:
        """Not the scene's own, which the window's thread may be asking at the same time."""
        rings = [pairs(rim.polyline) for rim in self.rims]
        return shapely.Polygon(rings[0], rings[1:])

    def contains(self, z: np.ndarray) -> np.ndarray:
        return shapely.contains_xy(self._polygon, np.real(z), np.imag(z))

    def brought_in(self, points: np.ndarray) -> np.ndarray:
        """Points of the scene, with any that was typed just outside moved onto the boundary."""
        z = self.frame.inward(points)
        lines = shapely.shortest_line(self._polygon, shapely.points(pairs(z)))
        nearest = shapely.get_coordinates(lines)[::2] @ (1, 1j)
        return np.where(
            abs(nearest - z)[:, None] > 4 * FLATNESS, self.frame.outward(nearest), points
        )

    @cached_property
    def clearance(self) -> Clearance:
        return Clearance(self.rims)

    @cached_property
    def sines(self) -> list[np.ndarray]:
        """Of half the angle outside each joint, up to a right angle."""
        return [np.cos(joints.turn.clip(None, 0) / 2).clip(1e-3) for joints in self.joints]

    @cached_property
    def reaches(self) -> list[np.ndarray]:
        """How far the line that halves the angle outside each joint stays clear."""
        each = zip(self.joints, self.sines, strict=True)
        return [self.clearance.reaches(j.z, j.outward, sines, 2 * FARTHEST) for j, sines in each]

    def jumps(self, least: float) -> list[np.ndarray]:
        """The joints of each rim where the value jumps by more than this part of the spread."""
        return [np.flatnonzero(abs(j.jump) > least * self.spread) for j in self.joints]

    @cached_property
    def steps(self) -> tuple[Terms, np.ndarray]:
        """The terms that take up the jumps in the data, and their strengths, which are known."""
        terms, strengths = [], []
        for n, k in enumerate(self.jumps(0)):
            joints, arms = self.joints[n], self.reaches[n][k] if len(k) else np.empty(0)
            terms.append(Terms.of(STEP, joints.z[k], joints.outward[k] * arms))
            inner = (np.pi - joints.turn[k]).clip(1e-3)
            strengths.append(-self.rims[n].sign * joints.jump[k] / (inner * self.spread))
        return Terms.joined(terms), np.concatenate(strengths)

    def places(self, by_rim: list[tuple[np.ndarray, Any]], has_steps: bool) -> Places:
        """From the places on each rim, and the length that weights a flux at each."""
        parts = []
        for n, (rim, (s, weights)) in enumerate(zip(self.rims, by_rim, strict=True)):
            z, normals = rim.at(s)
            given, is_flux = rim.given(s, z)
            wanted = np.where(is_flux, given * weights, given - self.level) / self.spread
            parts.append((np.full(len(s), n), s, z, normals * weights * is_flux, given, wanted))
        rim, s, z, ways, given, wanted = map(np.concatenate, zip(*parts, strict=True))
        readings = Readings(z, ways)
        if has_steps and len(self.steps[0]):
            wanted -= evaluate(readings, *self.steps)
        return Places(rim, s, readings, given, wanted)
