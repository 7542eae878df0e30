"""The classical layout: as many charges as collocation points, each a fixed way off its own."""

import numpy as np

from ..core.errors import SceneError
from ..core.units import LENGTH
from .expansion import CHARGE, Terms
from .problem import FARTHEST, Problem, System

# The error is read at this many places at least.
_CHECKS = 600


def offset_of(problem: Problem) -> float:
    """In metres."""
    return problem.scene.run.offset or FARTHEST * problem.frame.size


def _shares(problem: Problem, count: int) -> np.ndarray:
    """By length, with one at least for each rim."""
    lengths = np.cumsum([rim.length for rim in problem.rims])
    if count < len(lengths):
        reason = f"{count} leaves none for some holes. Use {len(lengths)} or more."
        raise SceneError(reason, "run.charges")
    spare = np.rint((count - len(lengths)) * lengths / lengths[-1]).astype(int)
    return 1 + np.diff(spare, prepend=0)


def layout(problem: Problem, count: int) -> System:
    offset, rows, checks, charges = offset_of(problem) / problem.frame.size, [], [], []
    parts = max(2, _CHECKS // count)
    for rim, share in zip(problem.rims, _shares(problem, count), strict=True):
        s = rim.inside(rim.evenly(share))
        z, normals = rim.at(s)
        charges.append(z + offset * normals)
        gaps = np.diff(s, append=s[0] + rim.length)
        between = s[:, None] + np.outer(gaps, np.arange(1, parts) / parts)
        rows.append((s, min(offset, FARTHEST)))
        checks.append((rim.with_ends(between.ravel()), min(offset, FARTHEST)))
    terms = Terms.of(CHARGE, np.concatenate(charges))
    return System(terms, problem.places(rows, False), problem.places(checks, False))


def check_distinct(problem: Problem, laid: System) -> None:
    """Refuse a layout whose matrix is singular, or has an infinite entry, in any precision."""
    z = np.concatenate([laid.terms.at, laid.rows.readings.at])
    order = np.argsort((z * np.exp(1j)).real)  # along a line that no symmetry shares
    has_charge = np.minimum(order[1:], order[:-1]) < len(laid.terms)
    if (has_charge & (abs(np.diff(z[order])) < 1e-11)).any():
        raise SceneError(
            f"{LENGTH.show(offset_of(problem))} puts a charge on another, or on a collocation "
            "point, so the matrix is singular. Lower it, or leave out run.charges.",
            "run.offset",
        )
