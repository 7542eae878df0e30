"""A solved potential, which can be evaluated anywhere."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from .collocation import BoundaryPoints, CollocationFit
from .expansion import Expansion, Targets
from .kernels import evaluate
from .problem import LaplaceProblem


@dataclass(frozen=True, eq=False)
class LaplaceSolution:
    """A problem with one fit of its boundary conditions."""

    problem: LaplaceProblem
    fit: CollocationFit

    @cached_property
    def expansion(self) -> Expansion:
        """The fitted sources, followed by any steps."""
        system = self.fit.system
        fitted = Expansion(system.sources, self.fit.strengths)
        return fitted if system.steps is None else Expansion.concatenate([fitted, system.steps])

    @property
    def source_count(self) -> int:
        """The number of fitted charges and dipoles, which the user knows together as charges."""
        return len(self.fit.strengths)

    @property
    def check_points(self) -> BoundaryPoints:
        """The points at which the boundary error is measured."""
        return self.fit.system.check_points

    @cached_property
    def errors(self) -> np.ndarray:
        """The misfit at each check point, as a fraction of the largest value or flux prescribed."""
        return self.problem.to_boundary_errors(self.fit.residuals)

    def value(self, points: ArrayLike) -> np.ndarray:
        """Return the potential at points in metres, shape (..., 2), that lie in the region."""
        return self.problem.baseline + self._evaluate(points, 0)

    def gradient(self, points: ArrayLike) -> np.ndarray:
        """Return the potential's gradient per metre at points in metres. Both are (..., 2)."""
        components = [self._evaluate(points, direction) for direction in (1, 1j)]
        return np.stack(components, axis=-1) / self.problem.frame.size

    def _evaluate(self, points: ArrayLike, direction: complex) -> np.ndarray:
        """Return the scaled sum of the sources, or its directional derivative in the frame."""
        xy = np.asarray(points, float)
        if xy.shape[-1:] != (2,):
            raise ValueError(f"points has shape {xy.shape}, but its last axis must be x and y.")
        targets = Targets.at(self.problem.frame.from_scene(xy).ravel(), direction)
        return self.problem.scale * evaluate(targets, self.expansion).reshape(xy.shape[:-1])
