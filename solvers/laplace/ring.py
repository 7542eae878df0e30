"""One closed boundary, walked by its length s.

Throughout this folder a point is a complex number, in a frame where the region is about one wide
and centred on zero, so that neither its size nor its place costs any digits.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..geometry.curves import Line
from ..geometry.loop import Loop


def pairs(z: np.ndarray) -> np.ndarray:
    """Shape (..., 2)."""
    return np.stack([np.real(z), np.imag(z)], axis=-1)


@dataclass(frozen=True)
class Frame:
    """A point z of the frame lies at origin + size × z in the scene."""

    origin: complex
    size: float

    def inward(self, points: np.ndarray) -> np.ndarray:
        """From scene coordinates, shape (..., 2)."""
        return (points[..., 0] + 1j * points[..., 1] - self.origin) / self.size

    def outward(self, z: np.ndarray) -> np.ndarray:
        return pairs(self.origin + self.size * z)

    @property
    def grain(self) -> float:
        """How finely scene coordinates can tell points of the frame apart."""
        return float(np.finfo(float).eps) * (1 + abs(self.origin) / self.size)


def groups(labels: np.ndarray) -> list[tuple[int, np.ndarray | slice]]:
    """Each label that occurs, and where."""
    if len(labels) and labels.min() == labels.max():
        return [(int(labels[0]), slice(None))]
    order = np.argsort(labels, kind="stable")
    found, starts = np.unique(labels[order], return_index=True)
    return list(zip(found.tolist(), np.split(order, starts[1:]), strict=False))


class Ring:
    """s runs in the shape's own direction. `sign` is 1 if the region is then on the left.

    `knots` are the s of the loop's polyline, whose points are `polyline`.
    """

    def __init__(self, loop: Loop, is_hole: bool, frame: Frame) -> None:
        self.loop, self.sign = loop, 1 if loop.anticlockwise != is_hole else -1
        self._turn = complex(np.round(np.exp(1j * np.radians(loop.rotation)), 15))
        self._size = frame.size
        # The point of the curves' own plane that lands on the frame's zero.
        self._zero = (frame.origin - complex(*loop.center)) / self._turn
        chords, parameters = loop.sampling.chords, loop.sampling.parameters
        self.polyline = self._placed(np.vstack([*chords, chords[0][:1]]))
        self.knots = np.concatenate([[0], np.cumsum(abs(np.diff(self.polyline)))])
        self.length = float(self.knots[-1])
        counts = np.array([len(each) for each in chords], int)
        self._curve = np.repeat(np.arange(len(counts)), counts)
        self._t = np.concatenate([t[:-1] for t in parameters])
        self._dt = np.concatenate([np.diff(t) for t in parameters])
        #: Where each curve begins.
        self.joins = self.knots[np.cumsum(counts) - counts]
        self._is_line = np.array([isinstance(curve, Line) for curve in loop.curves])
        #: How finely the points of its curves can be told apart.
        far = 0 if self._is_line.all() else abs(self._zero) / frame.size
        self.curve_grain = float(np.finfo(float).eps) * (1 + far)

    def _placed(self, points: np.ndarray) -> np.ndarray:
        return (points[:, 0] + 1j * points[:, 1] - self._zero) * (self._turn / self._size)

    def at(self, s: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The points on the exact curves, and the outward normals there."""
        s = s % self.length
        k = np.searchsorted(self.knots[:-1], s, "right") - 1
        part = (s - self.knots[k]) / (self.knots[k + 1] - self.knots[k])
        tangents = self.polyline[k + 1] - self.polyline[k]
        z = self.polyline[k] + part * tangents
        bent = np.flatnonzero(~self._is_line[self._curve[k]])
        t = self._t[k[bent]] + part[bent] * self._dt[k[bent]]
        for n, own in groups(self._curve[k[bent]]):
            curve = self.loop.curves[n]
            z[bent[own]] = self._placed(curve.points(t[own]))
            tangents[bent[own]] = curve.tangents(t[own]) * self._turn
        return z, -1j * self.sign * tangents / abs(tangents)

    def evenly(self, count: int) -> np.ndarray:
        """Places that are evenly spaced in each curve's parameter, with more on longer curves."""
        lengths = np.diff(self.joins, append=self.length)[self._curve]
        by_parameter = np.append(self.joins[self._curve] + lengths * self._t, self.length)
        wanted = (np.arange(count) + 0.5 * (len(self.joins) > 1)) * (self.length / count)
        return np.interp(wanted, by_parameter, self.knots)

    @cached_property
    def stations(self) -> np.ndarray:
        """Places that miss no bend: a few degrees apart, and close on the straight too."""
        steps = np.diff(self.polyline)
        bends = abs(np.angle(steps[1:] * steps[:-1].conj())) * (np.diff(self._curve) == 0)
        effort = np.cumsum(np.append(0, 8 * np.append(bends, 0) + 60 * abs(steps)))
        return np.interp(np.arange(0.5, effort[-1]), effort, self.knots)

    def apart(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """The shorter way round between places."""
        way = abs(a - b)
        return np.minimum(way, self.length - way)
