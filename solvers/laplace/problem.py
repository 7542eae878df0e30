"""A scene's boundary value problem, scaled so that its size and its data are of order one."""

from functools import cached_property
from typing import Any

import numpy as np
import shapely

from ..core.errors import SceneError
from ..core.progress import NO_PROGRESS, Progress
from ..geometry.loop import FLATNESS
from ..scene.laplace.schema import LaplaceScene
from .boundary_curve import UnitFrame, to_xy
from .boundary_data import BoundaryData

# The greatest distance of a charge from the boundary, in the frame.
MAX_OFFSET = 0.15
# A jump in the data of more than this fraction of their scale is reported to the user.
_MIN_REPORTED_JUMP = 1e-5
# At a junction with a lower exponent than this, the gradient is taken to be infinite.
_MIN_BOUNDED_EXPONENT = 0.95


class LaplaceProblem:
    """The boundaries of a scene in the unit frame, the outline first, and the scale of their data.

    The potential is `baseline` + `scale` × the sum of the sources, so that sum is of order one.
    """

    def __init__(self, scene: LaplaceScene, progress: Progress = NO_PROGRESS) -> None:
        self.scene = scene
        self.frame = _choose_frame(scene)
        self.boundaries = [
            BoundaryData(shape, path, self.frame, step)
            for (path, shape), step in progress.part(0, 0.4).split(scene.shapes.items())
        ]
        samples = [each.coarse_sample for each in progress.part(0.4, 0.5).track(self.boundaries)]
        if not self.is_classical:
            samples += [
                each.dense_sample for each in progress.part(0.5, 0.7).track(self.boundaries)
            ]
        data = np.concatenate([sample.values for sample in samples])
        is_flux = np.concatenate([sample.is_flux for sample in samples])
        if is_flux.all():
            raise SceneError(
                "every side gives only a flux, which fixes the potential only up to a constant. "
                "Give a value on one side at least, or on a stretch of one.",
                "outline.edges",
            )
        self._set_scales(data[~is_flux], data[is_flux])
        #: The junctions of each boundary.
        self.junctions = [each.junctions for each in progress.part(0.7, 1).track(self.boundaries)]

    def _set_scales(self, values: np.ndarray, fluxes: np.ndarray) -> None:
        """Measure the prescribed values, and the fluxes times the region's size."""
        max_flux = float(abs(fluxes).max(initial=0.0))
        self.has_fluxes = len(fluxes) > 0
        #: The middle of the range of the values.
        self.baseline = float(values.max() + values.min()) / 2
        #: Half the range of the values, or the largest flux if that is more.
        self.scale = max(float(np.ptp(values)) / 2, max_flux)
        #: The largest magnitude of a value or a flux. The boundary error is relative to it.
        self.peak = max(float(abs(values).max()), max_flux)
        # Data such as log(r) on the unit circle are zero but for round-off.
        noise = 0.0
        if self.scale < 1e-6:
            noise = max(boundary.estimate_data_roundoff() for boundary in self.boundaries)
        #: Whether the data are the same everywhere, so that the potential is a constant.
        self.is_constant = self.scale <= noise
        if self.is_constant:
            self.scale = self.peak = max(self.peak, noise / self.frame.roundoff) or 1.0

    def __reduce__(self) -> tuple[Any, ...]:
        # A shape cannot be pickled apart from its scene, and all the rest follows from the scene.
        return LaplaceProblem, (self.scene,)

    @property
    def is_classical(self) -> bool:
        """Whether the scene fixes the number of charges, in place of adaptive placement."""
        return bool(self.scene.run.charges)

    def to_boundary_errors(self, residuals: np.ndarray) -> np.ndarray:
        """Convert residuals, which are fractions of `scale`, to fractions of `peak`."""
        return residuals * (self.scale / (self.peak or 1))

    def reported_jumps(self) -> list[np.ndarray]:
        """Return, for each boundary, the indices of the junctions where the value clearly jumps."""
        threshold = _MIN_REPORTED_JUMP * self.scale
        return [np.flatnonzero(abs(junctions.jump) > threshold) for junctions in self.junctions]

    def has_infinite_gradient(self, points: np.ndarray) -> np.ndarray:
        """Return whether each point in metres is a junction whose gradient should be infinite."""
        singular = np.concatenate(
            [j.z[(j.exponent < _MIN_BOUNDED_EXPONENT) | (j.jump != 0)] for j in self.junctions]
        )
        is_hit = [(abs(singular - z) < 1e-9).any() for z in self.frame.from_scene(points)]
        return np.array(is_hit, bool)

    @cached_property
    def _polygon(self) -> shapely.Polygon:
        """The region in the frame. The scene's own polygon may be in use on the GUI thread."""
        outline, *holes = (to_xy(boundary.polyline) for boundary in self.boundaries)
        return shapely.Polygon(outline, holes)

    def contains(self, z: np.ndarray) -> np.ndarray:
        """Return whether each point of the frame lies inside the region."""
        return shapely.contains_xy(self._polygon, np.real(z), np.imag(z))

    def snap_to_region(self, points: np.ndarray) -> np.ndarray:
        """Return points in metres, shape (n, 2), with any just outside moved onto the boundary."""
        z = self.frame.from_scene(points)
        lines = shapely.shortest_line(self._polygon, shapely.points(to_xy(z)))
        nearest = shapely.get_coordinates(lines)[::2] @ (1, 1j)
        is_outside = abs(nearest - z) > 4 * FLATNESS
        return np.where(is_outside[:, None], self.frame.to_scene(nearest), points)


def _choose_frame(scene: LaplaceScene) -> UnitFrame:
    """Return the frame that is centred on a scene's region, and in which it is at most one wide."""
    region, run = scene.region, scene.run
    size = float(region.size.max())
    if run.charges and run.offset:
        # The charges' hull must stay under a logarithmic capacity of 1, where they could not make
        # a constant.
        size = max(size, 4 * run.offset)
    return UnitFrame(complex(*region.lower + region.size / 2), size)
