"""Fairing: recovering the smooth curve that a finely sampled polygon stands for.

A simply supported polygon does not tend to the supported curve as its sides shorten (Babuška's
paradox), because every vertex holds the slope. So vertices that turn only slightly are taken as
samples of a curve, and a spline is passed through them, or as near as their rounding deserves.

Points are complex numbers z = x + i y. A position along a polyline is the number of a side plus the
fraction of that side. `size` is the larger dimension of the whole polygon.
"""

from itertools import pairwise
from math import comb
from typing import Any

import numpy as np

from .loop import FLATNESS

# A vertex that turns by more, in radians, is a corner. Those of a regular 32-gon are not.
SLIGHT_TURN = 0.2
# A side that is longer than this fraction of the size stays straight.
_MAX_CURVED_SIDE = 0.11
# So does a side that is more than this many times as long as a neighbour.
_MAX_SIDE_RATIO = 6
# The widest spacing of the points that hold the spline to a straight side, as a fraction of size.
_STRAIGHT_SPACING = 0.02
# That spacing doubles away from each end. This many points reach the middle of any side.
_MAX_POINTS_PER_HALF_SIDE = 80
# The weight of a corner in the fit, against 1 for other points, so that the spline ends there.
_CORNER_WEIGHT = 100
# The degree of the spline, where there are enough points for it.
_SPLINE_DEGREE = 5
# The most segments into which the spline is flattened between two fitted points.
_MAX_SUBDIVISIONS = 100
# With fewer points than this, rounding noise cannot be told from the curve's own shape.
_MIN_POINTS_FOR_NOISE = 12
# The quantile of |x| that is about one standard deviation of a normal x, and ignores outliers.
_ONE_SIGMA_QUANTILE = 0.7


def turns(z: np.ndarray) -> np.ndarray:
    """Return the turning angle in radians, anticlockwise, at each vertex of a closed polyline.

    The last point of `z` repeats the first, and has no angle of its own.
    """
    sides = np.diff(z)
    return np.angle(sides * np.roll(sides, 1).conj())


def fair_loop(z: np.ndarray, size: float) -> tuple[np.ndarray, np.ndarray]:
    """Replace each run of slight turns in a closed polyline by a finely flattened spline.

    Returns the new closed polyline, and for each of its sides the number of the original side.
    """
    angles = abs(turns(z))
    lengths = abs(np.diff(z))
    count = len(z) - 1
    sagittas = angles * np.minimum(lengths, np.roll(lengths, 1)) / 8
    needs_fairing = (angles <= SLIGHT_TURN) & (sagittas > 4 * FLATNESS * size)
    if not needs_fairing.any():
        return z, np.arange(count)

    corners = np.flatnonzero(angles > SLIGHT_TURN).tolist()
    run_ends = [*corners, corners[0] + count] if corners else [0, count]
    runs = []
    original_sides = []
    for first, last in pairwise(run_ends):
        vertices = np.arange(first, last + 1) % count
        if needs_fairing[vertices].any():
            run, positions = _fit_spline(z[vertices], size, is_closed=not corners)
        else:
            run, positions = z[vertices], np.arange(len(vertices))
        runs.append(run[:-1])
        original_sides.append(vertices[positions[:-1].astype(int)])
    return np.concatenate([*runs, runs[0][:1]]), np.concatenate(original_sides)


def _fit_spline(z: np.ndarray, size: float, is_closed: bool) -> tuple[np.ndarray, np.ndarray]:
    """Fit a smoothing spline to a run of vertices, and flatten it to within `FLATNESS`.

    Returns the points on the spline, and their positions along the run.
    """
    from scipy.interpolate import splev, splprep  # slow to import, and seldom needed

    positions = _positions_to_fit(z, size)
    data = (np.interp(positions, np.arange(len(z)), z) - z[0]) / size
    arc_lengths = np.append(0, np.cumsum(abs(np.diff(data))))
    weights = np.ones(len(data))
    if not is_closed:
        weights[[0, -1]] = _CORNER_WEIGHT
    # The sum of squared residuals that is allowed: a little more than the noise accounts for.
    smoothing = len(data) * (1.5 * (_estimate_noise(z) / size) ** 2 + (FLATNESS / 10) ** 2)
    fit: Any = splprep(
        [data.real, data.imag],
        w=weights,
        u=arc_lengths,
        k=min(_SPLINE_DEGREE, len(data) - 1),
        s=smoothing,
        per=is_closed,
        full_output=True,  # so that a fit which misses the smoothing target gives no warning
    )
    spline = fit[0][0]

    def evaluate(at: np.ndarray) -> np.ndarray:
        x, y = np.asarray(splev(np.interp(at, positions, arc_lengths), spline))
        return z[0] + size * (x + 1j * y)

    ends = evaluate(positions)
    sagittas = abs(evaluate((positions[:-1] + positions[1:]) / 2) - (ends[:-1] + ends[1:]) / 2)
    subdivisions = np.ceil(np.sqrt(sagittas / (FLATNESS * size)).clip(1, _MAX_SUBDIVISIONS))
    first_segments = np.append(0, np.cumsum(subdivisions.astype(int)))
    fine_positions = np.interp(np.arange(first_segments[-1] + 1), first_segments, positions)
    points = evaluate(fine_positions)
    if not is_closed:
        points[0] = z[0]
    return points, fine_positions


def _positions_to_fit(z: np.ndarray, size: float) -> np.ndarray:
    """Return the positions of the vertices, and of more points on the sides that stay straight."""
    lengths = abs(np.diff(z))
    previous_lengths, next_lengths = np.roll(lengths, 1), np.roll(lengths, -1)
    is_long = lengths > _MAX_CURVED_SIDE * size
    is_outsized = lengths > _MAX_SIDE_RATIO * np.minimum(previous_lengths, next_lengths)
    doublings = 2.0 ** np.arange(_MAX_POINTS_PER_HALF_SIDE)
    positions = [np.arange(len(z), dtype=float)]
    for k in np.flatnonzero(is_long | is_outsized):
        for end, direction, neighbour in (k, 1, previous_lengths[k]), (k + 1, -1, next_lengths[k]):
            steps = np.minimum(neighbour * doublings, _STRAIGHT_SPACING * size)
            distances = np.cumsum(steps)
            is_before_middle = distances + steps / 3 < lengths[k] / 2
            positions.append(end + direction * distances[is_before_middle] / lengths[k])
    return np.unique(np.concatenate(positions))


def _estimate_noise(z: np.ndarray) -> float:
    """Estimate the standard deviation of points about a smooth curve, from sixth differences.

    Those of a smooth curve are negligible, and those of white noise have C(12, 6) times its
    variance. The fourth difference of the curvature stands in for them.
    """
    if len(z) < _MIN_POINTS_FOR_NOISE:
        return 0.0
    sides = np.diff(z)
    spacings = (abs(sides[1:]) + abs(sides[:-1])) / 2
    curvatures = np.angle(sides[1:] * sides[:-1].conj()) / spacings
    sixth_differences = np.diff(curvatures, 4) * spacings[2:-2] ** 2
    return float(np.quantile(abs(sixth_differences), _ONE_SIGMA_QUANTILE) / np.sqrt(comb(12, 6)))
