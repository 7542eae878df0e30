"""Solving again and again with more terms, until the boundary error is small enough."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.errors import SceneError
from . import classical
from .adaptive import Placer, Sizes
from .problem import Problem, System

# By precision: charges to each length d; the error that refinement aims at, as a part of the
# spread of the data; and the tolerance.
_DENSITY = {"single": 2.7, "double": 7.5}
_AIM = {"single": 2.5e-6, "double": 5e-14}
_TOLERANCE = {"single": 1e-5, "double": 1e-12}
_CORNER_TOLERANCE = 1e-9
_LEAST_DENSITY = 0.8
_MOST_ROUNDS = 16
# Only errors that are at least this part of the largest call for more terms: the rest may be its
# echoes.
_ECHO = 0.03


@dataclass(frozen=True, eq=False)
class Attempt:
    """`misses` are the errors at the layout's checks, as parts of the spread of the data."""

    layout: System
    strengths: np.ndarray
    pivots: np.ndarray
    misses: np.ndarray
    seconds: float

    @cached_property
    def worst(self) -> float:
        return float(self.misses.max())


Solve = Callable[[System], Attempt]


def _corner_floor(problem: Problem) -> float:
    """What is left of the strongest singularity, as near to it as double precision can go."""
    return max(float((rim.closest**rim.joints.power).max()) for rim in problem.rims)


def tolerance_of(problem: Problem) -> float:
    """For the error as a part of the largest datum."""
    run, rims = problem.scene.run, problem.rims
    has_joints = any(len(rim.starts) > 1 or rim.joints.is_marked.any() for rim in rims)
    floor = max(3 * _corner_floor(problem), _CORNER_TOLERANCE) if has_joints else 0
    usual = max(_TOLERANCE[run.precision], floor, 100 * problem.frame.grain)
    return run.tolerance or float(f"{usual:.0e}")


def _aim(problem: Problem) -> float:
    run = problem.scene.run
    if run.tolerance:
        return run.tolerance * min(1, problem.largest / problem.spread or 1)
    return _AIM[run.precision]


def classical_rounds(problem: Problem, solve: Solve, with_study: bool) -> Iterator[Attempt]:
    """The study tries fewer charges too, to show the convergence."""
    count = problem.scene.run.charges or 0
    classical.check_distinct(problem, layout := classical.layout(problem, count))
    yield solve(layout)
    while with_study and (count := round(count / 1.5)) >= max(4, len(problem.rims)):
        yield solve(classical.layout(problem, count))


def first_sizes(problem: Problem) -> tuple[Placer, list[Sizes]]:
    """Thinner than usual, if that is the only way to keep within `max_charges`."""
    run, aim = problem.scene.run, _aim(problem)
    placer = Placer(problem, float(np.clip(-np.log(aim) / 4, 1.5, _DENSITY[run.precision])))
    sizes = placer.first()
    if placer.count(sizes) > run.max_charges:
        sizes = placer.without_dipoles(sizes)
    if (needed := placer.count(sizes)) > run.max_charges:
        placer.density *= max(0, run.max_charges - 4 * len(sizes)) / needed
    if placer.density < _LEAST_DENSITY:
        remedy = "Raise this limit."
        if needed > 500:
            remedy = (
                f"They crowd most at its narrowest gap or feature, near {placer.tightest(sizes)}. "
                "Widen that, simplify the boundary, or raise this limit."
            )
        reason = f"{run.max_charges:,} is too few: this boundary needs about {needed:,}. {remedy}"
        raise SceneError(reason, "run.max_charges")
    return placer, sizes


def adaptive_rounds(problem: Problem, solve: Solve) -> Iterator[Attempt]:
    (placer, sizes), aim = first_sizes(problem), _aim(problem)
    enough = tolerance_of(problem) * problem.largest / problem.spread
    best, idle, most = np.inf, 0, problem.scene.run.max_charges
    for _ in range(_MOST_ROUNDS):
        yield (attempt := solve(placer.layout(sizes)))
        worst = attempt.worst
        idle, best = (idle + 1) * (worst > 0.6 * best), min(best, worst)
        if not aim < worst < np.inf or idle >= (1 if best <= enough else 5 if best > 1e-3 else 2):
            return
        # If all that is wanted does not fit, less is asked for.
        for wanted in np.geomspace(aim, 0.7 * worst, 7) if aim < 0.7 * worst else [aim]:
            excess = np.where(attempt.misses > _ECHO * worst, attempt.misses / wanted, 0)
            finer = placer.refined(sizes, attempt.layout.checks, excess)
            if (count := placer.count(finer)) <= most:
                break
        else:
            return
        if count == placer.count(sizes) and best <= enough:
            return
        sizes = finer
