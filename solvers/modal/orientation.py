"""Choosing among equivalent mode shapes, so that a small edit changes a picture only a little."""

import numpy as np

from .basis import ShapeBasis

# Modes whose frequencies differ by less than this fraction count as degenerate.
_DEGENERATE = 4e-5
# As fractions of the bounding box: points along a line of symmetry, and points off every such line.
_AXIS_POINTS = np.column_stack([np.linspace(0.51, 0.99, 13), np.full(13, 0.5)])
_SIGN_POINTS = np.array([(0.93, 0.81), (0.86, 0.92), (0.77, 0.69)])


def degenerate_groups(omega: np.ndarray) -> list[np.ndarray]:
    """Return the indices of each run of two or more equal frequencies, in an ascending list."""
    starts = np.flatnonzero(np.diff(omega) > _DEGENERATE * omega[1:]) + 1
    return [group for group in np.split(np.arange(len(omega)), starts) if len(group) > 1]


def orient_shapes(basis: ShapeBasis, omega: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    """Return a copy of the shapes, each with its sign fixed.

    Degenerate ones are also combined to be symmetric about a line along x, as a book draws them.
    """
    region = basis.region
    points = region.lower + region.size * np.vstack([_AXIS_POINTS, _SIGN_POINTS])
    values = basis.displacements(points, coefficients)
    oriented = coefficients.copy()
    for group in degenerate_groups(omega):
        rotation = np.linalg.svd(values[: len(_AXIS_POINTS), group])[2].T
        oriented[:, group] = oriented[:, group] @ rotation
        values[:, group] = values[:, group] @ rotation
    oriented *= np.where(values[len(_AXIS_POINTS) :].sum(axis=0) < 0, -1, 1)
    return oriented
