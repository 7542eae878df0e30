"""How much room there is outside the region, for charges to stand in."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numba import njit

from ..geometry.loop import FLATNESS
from .ring import Ring

# A chord may stand this far out of the curve that it follows.
_SAG = 4 * FLATNESS
_compiled = njit(cache=True, nogil=True, error_model="numpy")


class Clearance:
    """The rings' polylines, in runs that each have a circle round them."""

    def __init__(self, rings: Sequence[Ring]) -> None:
        lines = [ring.polyline for ring in rings]
        starts = np.concatenate([line[:-1] for line in lines])
        ends = np.concatenate([line[1:] for line in lines])
        run = max(4, round(len(starts) ** 0.5 / 2))
        starts, ends = (
            np.pad(v, (0, -len(v) % run), "edge").reshape(-1, run) for v in (starts, ends)
        )
        centres = (starts + ends).mean(axis=1) / 2
        radii = np.maximum(abs(starts - centres[:, None]), abs(ends - centres[:, None])).max(axis=1)
        self._runs = starts, ends - starts, centres, radii

    def distances(self, z: np.ndarray) -> np.ndarray:
        """From the boundary."""
        return _distances(self._runs, z)

    def radii(self, z: np.ndarray, normals: np.ndarray, most: float) -> np.ndarray:
        """Of the largest empty discs that touch the boundary at these points."""
        return _radii(self._runs, z, normals, most)

    def reaches(
        self, z: np.ndarray, ways: np.ndarray, sines: np.ndarray, most: float
    ) -> np.ndarray:
        """How far rays from corners stay clear, as the middle lines of wedges with these sines."""
        return _reaches(self._runs, z, ways, sines, most)


@_compiled
def _size(z: complex) -> float:
    return np.sqrt(z.real * z.real + z.imag * z.imag)


@_compiled
def _nearest(runs: Any, z: complex, within: float) -> complex:
    """The way from z to the boundary, or `within` if that is farther."""
    starts, steps, centres, radii = runs
    best = complex(within)
    least = within * within
    for n in range(len(radii)):
        if _size(starts[n, 0] - z) ** 2 < least:
            best = starts[n, 0] - z
            least = _size(best) ** 2
    for n in range(len(radii)):
        if _size(centres[n] - z) - radii[n] < np.sqrt(least):
            for k in range(starts.shape[1]):
                way, step = starts[n, k] - z, steps[n, k]
                part = -(way * step.conjugate()).real / (step.real**2 + step.imag**2)
                way += min(max(part, 0.0), 1.0) * step
                square = way.real**2 + way.imag**2
                if square < least:
                    best, least = way, square
    return best


@_compiled
def _distances(runs: Any, z: np.ndarray) -> np.ndarray:
    return np.array([_size(_nearest(runs, each, 1e9)) for each in z])


@_compiled
def _radii(runs: Any, z: np.ndarray, normals: np.ndarray, most: float) -> np.ndarray:
    radii = np.full(len(z), most)
    for i in range(len(z)):
        for _ in range(30):
            r = radii[i]
            way = _nearest(runs, z[i] + r * normals[i], r)
            if _size(way) > r - _SAG:
                break
            chord = r * normals[i] + way
            radii[i] = _size(chord) ** 2 / (2 * (chord * normals[i].conjugate()).real)
            if radii[i] > 0.98 * r:
                break
    return radii


@_compiled
def _reaches(runs: Any, z: np.ndarray, ways: np.ndarray, sines: np.ndarray, most: float) -> Any:
    reaches = np.full(len(z), 2 * _SAG)
    for i in range(len(z)):
        r = reaches[i]
        while reaches[i] * sines[i] < most:
            room = _size(_nearest(runs, z[i] + r * ways[i], r)) + _SAG
            if room < 0.6 * r * sines[i]:
                break
            reaches[i], r = r, r + max(0.4 * room, 0.01 * r)
    return reaches
