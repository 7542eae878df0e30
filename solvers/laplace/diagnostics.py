"""What is doubtful about a Laplace problem or its solution, and how to mend it."""

from collections.abc import Iterator

import numpy as np

from ..core.errors import quote
from ..core.units import show_point
from ..scene.laplace.boundary_conditions import VALUE
from ..scene.laplace.schema import LaplaceScene
from .postprocess import Findings
from .problem import NOTICEABLE, Problem
from .solution import Solution

_NAMED = 3


def warnings_for(findings: Findings, notices: tuple[str, ...]) -> tuple[str, ...]:
    """A missed tolerance is told only once the rounds are over."""
    solved = _about_solution(findings.solution, findings.tolerance) if findings.is_final else ()
    return *about_problem(findings.solution.problem), *notices, *solved


def jump_points(problem: Problem) -> np.ndarray:
    pairs = zip(problem.joints, problem.jumps(NOTICEABLE), strict=True)
    return problem.frame.outward(np.concatenate([joints.z[k] for joints, k in pairs]))


def about_problem(problem: Problem) -> Iterator[str]:
    run = problem.scene.run
    for rim, found in zip(problem.rims, problem.jumps(NOTICEABLE), strict=True):
        if len(found):
            places = [
                f"by {abs(rim.joints.jump[k]):.4g} at {problem.show(rim.joints.z[k])}"
                for k in found[:_NAMED]
            ]
            more = f", and at {len(found) - _NAMED} more places" * (len(found) > _NAMED)
            yield (
                f"The value on {rim.path} jumps {', and '.join(places)}{more}. The gradient is "
                "infinite there, and so is the flux through the sides that meet. Make the values "
                "agree, or put a short insulated stretch between them."
            )
    if problem.is_flat:
        yield "The data are the same everywhere, so the field is flat. Give a side another value."
    yield from _about_units(problem.scene)
    if run.offset and not run.charges:
        yield "run.offset is for the classical method, so it is not used. Give run.charges too."


def _about_units(scene: LaplaceScene) -> Iterator[str]:
    values = [d for shape in scene.shapes.values() for d in shape.conditions() if d.sort == VALUE]
    scales, bare = {d.unit for d in values} & {"K", "°F"}, [d for d in values if not d.unit]
    if scales and bare:
        yield (
            f"Some values are in {min(scales)}, but {quote(min(d.text for d in bare))} has no unit "
            "and is read in °C, as a formula always is. Give every value in °C."
        )
    for key, physics in (("conductivity", "heat"), ("permittivity", "electric")):
        if key in scene.medium.unusual() and scene.physics == "plain":
            yield f'medium.{key} is not used. Set medium.physics to "{physics}".'


def _about_solution(solution: Solution, tolerance: float) -> Iterator[str]:
    problem, attempt, run = solution.problem, solution.attempt, solution.problem.scene.run
    if run.charges and (count := problem.contains(attempt.layout.terms.at).sum()):
        yield (
            f"{count} of the charges lie inside the region, where the potential then has poles "
            "that the boundary error does not show. Lower run.offset."
        )
    if (error := solution.errors.max()) > tolerance:
        at = problem.frame.outward(attempt.layout.checks.readings.at[solution.errors.argmax()])
        yield (
            f"The solve missed its tolerance of {tolerance:.2g}: the boundary error is "
            f"{error:.2g}, at {show_point(tuple(at))}. {_remedy(solution)}"
        )


def _remedy(solution: Solution) -> str:
    attempt, run = solution.attempt, solution.problem.scene.run
    is_single, pivots = run.precision == "single", abs(attempt.pivots)
    rounding = float(np.finfo(np.float32 if is_single else float).eps)
    double = 'set run.precision to "double", ' * is_single
    if run.charges and pivots.min() < 10 * rounding * pivots.max():
        return (
            f"The matrix is singular in {run.precision} precision: charges this far off are too "
            f"much alike. Lower run.offset, {double}or leave out run.charges."
        )
    if run.charges:
        return "Raise run.charges, change run.offset, or leave both out to have them placed."
    if attempt.worst < rounding * min(30 * abs(attempt.strengths).sum(), 300):
        return (
            f"That is about as far as {run.precision} precision goes. "
            f"Accept it, {double}or raise run.tolerance."
        )
    if len(attempt.strengths) < run.max_charges / 2:
        return (
            f"More charges had stopped helping. Raise run.tolerance, {double}or widen any narrow "
            "gap and round any sharp notch there."
        )
    return (
        f"It stopped at {len(attempt.strengths):,} charges. Raise run.max_charges or "
        f"run.tolerance, {double}or make the boundary and its data smoother there."
    )
