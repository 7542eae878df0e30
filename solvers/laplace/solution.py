"""A solved potential, which can be read anywhere."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from .expansion import Readings, Terms
from .kernels import evaluate
from .problem import Problem
from .refinement import Attempt


@dataclass(frozen=True, eq=False)
class Solution:
    problem: Problem
    attempt: Attempt

    @cached_property
    def expansion(self) -> tuple[Terms, np.ndarray]:
        """All the terms and their strengths. The classical method has no steps."""
        terms, strengths = self.attempt.layout.terms, self.attempt.strengths
        if self.problem.scene.run.charges:
            return terms, strengths
        steps, known = self.problem.steps
        return Terms.joined([terms, steps]), np.concatenate([strengths, known])

    @property
    def arrays(self) -> tuple[np.ndarray, ...]:
        """The expansion as the Numba kernels take it."""
        terms, strengths = self.expansion
        return terms.at, terms.arm, terms.sort, strengths

    @cached_property
    def errors(self) -> np.ndarray:
        """At each check, as a part of the largest datum."""
        return self.problem.relative(self.attempt.misses)

    def _read(self, points: ArrayLike, way: complex) -> np.ndarray:
        at = np.asarray(points, float)
        if at.shape[-1:] != (2,):
            raise ValueError(f"points has shape {at.shape}, but its last axis must be x and y.")
        readings = Readings.of(self.problem.frame.inward(at).ravel(), way)
        return self.problem.spread * evaluate(readings, *self.expansion).reshape(at.shape[:-1])

    def value(self, points: ArrayLike) -> np.ndarray:
        """At points in metres, shape (..., 2). It means nothing outside the region."""
        return self.problem.level + self._read(points, 0)

    def gradient(self, points: ArrayLike) -> np.ndarray:
        """For each metre along x and y, shape (..., 2)."""
        parts = [self._read(points, way) for way in (1, 1j)]
        return np.stack(parts, axis=-1) / self.problem.frame.size
