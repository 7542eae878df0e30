"""Field lines, with the same flux between each and the next."""

from typing import Any

import numpy as np
import shapely

from .expansion import Readings
from .kernels import compiled, evaluate, slope
from .solution import Solution

# With the equipotentials, they make a net that is about square.
_LINES_A_SPREAD, _LINES = 6, (10, 48)
_MOST_STEPS, _BATCH = 1200, 12
_LONGEST_STEP = 0.008
# Beside a corner or a jump the flux may crowd without limit. Lines are seeded as if it were at most
# this many times its mean.
_CROWDING = 30


@compiled
def _downhill(z: complex, terms: Any) -> tuple[complex, float]:
    """The direction, and how far it may be trusted."""
    at, arm, sort, strengths = terms
    total, nearest = 0j, 1.0
    for j in range(len(at)):
        offset = z - at[j]
        total += strengths[j] * slope(offset, arm[j], sort[j])
        nearest = min(nearest, offset.real**2 + offset.imag**2)
    way = -total.conjugate() / max(abs(total), 1e-300)
    return way, min(max(0.15 * np.sqrt(nearest), 1e-5), _LONGEST_STEP)


@compiled
def _traced(starts: np.ndarray, terms: Any) -> np.ndarray:
    """A batch of steps of the midpoint rule from each point. A line that meets a saddle ends."""
    paths = np.empty((len(starts), _BATCH), np.complex128)
    for i in range(len(starts)):
        z = starts[i]
        for k in range(_BATCH):
            way, step = _downhill(z, terms)
            onward = _downhill(z + step / 2 * way, terms)[0]
            z = z + step * onward if (onward * way.conjugate()).real > 0 else complex(np.nan)
            paths[i, k] = z
    return paths


def _seeds(solution: Solution) -> np.ndarray:
    """Just inside the boundary, where the potential falls into the region."""
    problem, checks = solution.problem, solution.attempt.layout.checks
    places, widths, rates = [], [], []
    for n, rim in enumerate(problem.rims):
        s = checks.s[checks.rim == n][::2]
        gaps = np.diff(s, append=s[0] + rim.length)
        rate = evaluate(Readings(*rim.at(s + gaps / 2)), *solution.expansion)
        places.append(np.column_stack([np.full(len(s), n), s]))
        widths.append(gaps)
        rates.append(np.nan_to_num(rate).clip(0))
    place, width, rate = map(np.concatenate, (places, widths, rates))
    is_real = rate > 10 * solution.attempt.worst * (solution.attempt.worst < 1e-3)
    flux = width * rate.clip(None, _CROWDING * (width @ rate) / width.sum()) * is_real
    if not (total := np.cumsum(flux))[-1] > 0:
        return np.empty(0, complex)
    count = int(np.clip(_LINES_A_SPREAD * total[-1], *_LINES))
    wanted = (np.arange(count) + 0.5) * (total[-1] / count)
    k = np.searchsorted(total, wanted)
    s = place[k, 1] + width[k] * (1 - (total[k] - wanted) / flux[k])
    found = [rim.at(s[place[k, 0] == n]) for n, rim in enumerate(problem.rims) if n in place[k, 0]]
    return np.concatenate([z - 3e-6 * normals for z, normals in found])


def field_lines(solution: Solution) -> shapely.MultiLineString:
    frame, is_inside = solution.problem.frame, solution.problem.contains
    lines = [[seed] for seed in _seeds(solution).tolist()]
    growing = list(lines)
    for _ in range(_MOST_STEPS // _BATCH):
        if not growing:
            break
        paths = _traced(np.array([line[-1] for line in growing]), solution.arrays)
        kept = np.cumprod(is_inside(paths), axis=1).sum(axis=1)
        for line, path, count in zip(growing, paths, kept, strict=True):
            line += path[:count].tolist()
            for _ in range(2 * (count < _BATCH and np.isfinite(path[count]))):
                way = np.linspace(line[-1], path[count], 24)  # on to the boundary itself
                first_out = max(1, int(np.argmin(is_inside(way))))
                line.append(way[first_out - 1])
                path[count] = way[first_out]
        growing = [line for line, count in zip(growing, kept, strict=True) if count == _BATCH]
    return shapely.MultiLineString(
        [frame.outward(np.array(line)) for line in lines if line[0] != line[-1]]
    )
