"""A closed chain of exact curves."""

from dataclasses import dataclass
from functools import cached_property
from weakref import WeakValueDictionary

import numpy as np
import shapely

from .curves import Bezier, Curve, Point, end_directions, flatten, sampled, sampled_cubics

# The polyline that stands in for the curves strays from them by at most this part of their size.
FLATNESS = 5e-7
# A join that turns by less, in radians, is smooth.
SMOOTH_TURN = 1e-3
# Past this many curves, Béziers are sampled all at once.
_MANY = 1000


@dataclass(frozen=True)
class Corner:
    """A real corner. `turn` is in radians: positive where the enclosed area is convex."""

    at: Point
    turn: float


class Sampling:
    """The points on each curve but its last, before the loop is turned and moved."""

    def __init__(self, curves: tuple[Curve, ...]) -> None:
        cubics = {
            n: curve
            for n, curve in enumerate(curves if len(curves) > _MANY else ())
            if isinstance(curve, Bezier) and len(curve.controls) == 4
        }
        rough = [
            cubics[n].controls if n in cubics else flatten(c, np.inf) for n, c in enumerate(curves)
        ]
        tolerance = FLATNESS * np.ptp(np.concatenate(rough), axis=0).max()
        known = dict(zip(cubics, sampled_cubics([*cubics.values()], tolerance), strict=True))
        found = [known.get(n) or sampled(curve, tolerance) for n, curve in enumerate(curves)]
        self.chords = [points[:-1] for _, points in found]
        #: The values of t on each curve, its last included.
        self.parameters = [t for t, _ in found]
        #: Whether they have been found not to cross.
        self.is_simple = False


# Loops of the same curves share one: a row of holes, or a shape and its next place in a drag.
_SAMPLINGS: WeakValueDictionary[tuple[Curve, ...], Sampling] = WeakValueDictionary()


@dataclass(frozen=True)
class Loop:
    """Curves joined end to end, then turned by `rotation` (degrees) and moved by `center`.

    `sides` numbers the side that each curve belongs to; a side may have several curves.
    """

    curves: tuple[Curve, ...]
    sides: tuple[int, ...]
    center: Point = (0.0, 0.0)
    rotation: float = 0.0

    def place(self, points: np.ndarray) -> np.ndarray:
        """The curves' own coordinates as scene coordinates."""
        angle = np.radians(self.rotation)
        cos, sin = np.round([np.cos(angle), np.sin(angle)], 15)  # exact at right angles
        return points @ np.array([[cos, sin], [-sin, cos]]) + self.center

    @cached_property
    def sampling(self) -> Sampling:
        if (found := _SAMPLINGS.get(self.curves)) is None:
            found = _SAMPLINGS[self.curves] = Sampling(self.curves)
        return found

    @property
    def _chords(self) -> list[np.ndarray]:
        return self.sampling.chords

    @cached_property
    def points(self) -> np.ndarray:
        """A closed polyline on the curves, shape (n + 1, 2): the last point repeats the first."""
        return self.place(np.vstack([*self._chords, self._chords[0][:1]]))

    @cached_property
    def polygon(self) -> shapely.Polygon:
        return shapely.Polygon(self.points)

    @cached_property
    def segment_sides(self) -> np.ndarray:
        """The side of each of the polyline's n segments."""
        return np.repeat(self.sides, [len(chords) for chords in self._chords])

    @cached_property
    def fractions(self) -> np.ndarray:
        """How far round the loop each point lies, by length, from 0 to 1."""
        length = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(self.points, axis=0).T))])
        return length / length[-1]

    @cached_property
    def anticlockwise(self) -> bool:
        x, y = (self.points - self.points[0]).T
        return bool(x[:-1] @ y[1:] > x[1:] @ y[:-1])

    @cached_property
    def corners(self) -> tuple[Corner, ...]:
        """The joins where the exact curves meet at an angle."""
        leaving, arriving = np.array([end_directions(curve) for curve in self.curves]).T
        turns = np.angle(leaving * np.roll(arriving, 1).conj()) * (1 if self.anticlockwise else -1)
        joins = self.place(np.array([chords[0] for chords in self._chords]))
        return tuple(
            Corner((x, y), turn)
            for (x, y), turn in zip(joins.tolist(), turns.tolist(), strict=True)
            if abs(turn) > SMOOTH_TURN
        )

    def cut(self, fractions: list[float]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The polyline with extra points at `fractions`.

        Returns its points, and for each segment the side and the fraction at its middle.
        """
        extra = [f for f in fractions if np.abs(self.fractions - f).min() > 1e-9]
        marks = np.union1d(self.fractions, extra)
        points = np.column_stack([np.interp(marks, self.fractions, xy) for xy in self.points.T])
        middles = (marks[:-1] + marks[1:]) / 2
        return points, self.segment_sides[np.searchsorted(self.fractions, middles) - 1], middles
