"""Exact plane curves. Each maps t in [0, 1] to points of shape (n, 2)."""

from dataclasses import dataclass
from math import comb
from typing import Protocol

import numpy as np

Point = tuple[float, float]


class Curve(Protocol):
    @property
    def pieces(self) -> int:
        """How many equal steps of t sample the curve without missing a wiggle."""
        ...

    def points(self, t: np.ndarray) -> np.ndarray: ...

    def tangents(self, t: np.ndarray) -> np.ndarray:
        """The directions of travel, as complex numbers of any size."""
        ...


@dataclass(frozen=True)
class Line:
    start: Point
    end: Point
    pieces: int = 1

    def points(self, t: np.ndarray) -> np.ndarray:
        return np.outer(1 - t, self.start) + np.outer(t, self.end)

    def tangents(self, t: np.ndarray) -> np.ndarray:
        return np.full(len(t), complex(*self.end) - complex(*self.start))


@dataclass(frozen=True)
class Bezier:
    """A Bézier curve of any degree."""

    controls: tuple[Point, ...]
    pieces: int = 8

    def points(self, t: np.ndarray) -> np.ndarray:
        n = len(self.controls) - 1
        basis = [comb(n, k) * t**k * (1 - t) ** (n - k) for k in range(n + 1)]
        return np.array(basis).T @ np.array(self.controls)

    def tangents(self, t: np.ndarray) -> np.ndarray:
        steps = Bezier(tuple(map(tuple, np.diff(self.controls, axis=0))))
        # A control point on its end leaves no direction at the end itself.
        return steps.points(t.clip(1e-15, 1 - 1e-15)) @ (1, 1j)


@dataclass(frozen=True)
class Arc:
    """Part of an ellipse with axes along x and y. Angles are in radians, anticlockwise."""

    center: Point
    radii: Point
    start: float = 0.0
    sweep: float = 2 * np.pi
    pieces: int = 8

    @classmethod
    def through(cls, start: Point, via: Point, end: Point) -> "Arc | None":
        """The circular arc through three points, or None if they lie on one line."""
        a, b, c = (complex(*point) for point in (start, via, end))
        turn = ((b - a).conjugate() * (c - a)).imag
        if abs(turn) <= 1e-9 * abs(b - a) * abs(c - a):
            return None
        center = a + (abs(b - a) ** 2 * (c - a) - abs(c - a) ** 2 * (b - a)) / (2j * turn)
        sweep = np.sign(turn) * (
            np.sign(turn) * np.angle((c - center) / (a - center)) % (2 * np.pi)
        )
        radius = abs(a - center)
        return cls((center.real, center.imag), (radius, radius), float(np.angle(a - center)), sweep)

    def points(self, t: np.ndarray) -> np.ndarray:
        angle = self.start + self.sweep * t
        return np.column_stack([np.cos(angle), np.sin(angle)]) * self.radii + self.center

    def tangents(self, t: np.ndarray) -> np.ndarray:
        angle = self.start + self.sweep * t
        return self.sweep * (1j * self.radii[1] * np.cos(angle) - self.radii[0] * np.sin(angle))


@dataclass(frozen=True)
class Rosette:
    """r = radius (1 + depth cos(lobes θ))."""

    radius: float
    depth: float
    lobes: int

    @property
    def pieces(self) -> int:
        return 8 * self.lobes

    def points(self, t: np.ndarray) -> np.ndarray:
        theta = 2 * np.pi * t
        r = self.radius * (1 + self.depth * np.cos(self.lobes * theta))
        return np.column_stack([r * np.cos(theta), r * np.sin(theta)])

    def tangents(self, t: np.ndarray) -> np.ndarray:
        turn = 2 * np.pi * self.lobes * t
        outward, round_ = -self.depth * self.lobes * np.sin(turn), 1 + self.depth * np.cos(turn)
        return (outward + 1j * round_) * np.exp(2j * np.pi * t)


@dataclass(frozen=True)
class LameQuarter:
    """One quadrant (0 to 3, anticlockwise) of |x / a|^power + |y / b|^power = 1."""

    radii: Point
    power: float
    quadrant: int
    pieces: int = 4

    def points(self, t: np.ndarray) -> np.ndarray:
        along, across = np.sin(np.pi / 2 * (1 - t)), np.sin(np.pi / 2 * t)
        r = (along**self.power + across**self.power) ** (-1 / self.power)
        z = r * (along + 1j * across) * 1j**self.quadrant
        return np.column_stack([z.real, z.imag]) * self.radii

    def tangents(self, t: np.ndarray) -> np.ndarray:
        along, across = (np.sin(np.pi / 2 * u).clip(1e-300) ** (self.power - 1) for u in (1 - t, t))
        z = (1j * along - across) * 1j**self.quadrant
        return z.real * self.radii[0] + 1j * z.imag * self.radii[1]


def flatten(curve: Curve, tolerance: float) -> np.ndarray:
    """Points on the curve, ends included, whose chords stay within `tolerance` of it."""
    return sampled(curve, tolerance)[1]


def sampled(curve: Curve, tolerance: float) -> tuple[np.ndarray, np.ndarray]:
    """The values of t that flatten the curve, and their points."""
    if isinstance(curve, Line):
        return np.arange(2.0), np.array([curve.start, curve.end])
    t = np.linspace(0, 1, curve.pieces + 1)
    points = curve.points(t)
    while tolerance < np.inf:
        middle = (t[:-1] + t[1:]) / 2
        sag = np.hypot(*(curve.points(middle) - (points[:-1] + points[1:]) / 2).T)
        coarse = (sag > tolerance) & (np.diff(t) > 1e-9)
        if not coarse.any():
            break
        t = np.sort(np.concatenate([t, middle[coarse]]))
        points = curve.points(t)
    return t, points


def sampled_cubics(curves: list[Bezier], tolerance: float) -> list[tuple[np.ndarray, np.ndarray]]:
    """As `sampled` for thousands at once, in equal steps of t that their bending bounds."""
    controls = np.reshape([curve.controls for curve in curves], (-1, 4, 2))
    bends = np.linalg.norm(np.diff(controls, 2, axis=1), axis=2).max(axis=1, initial=0)
    counts, found = np.ceil(np.sqrt(0.75 * bends / tolerance)).clip(1).astype(int), {}
    for count in np.unique(counts):
        own, t = np.flatnonzero(counts == count), np.linspace(0, 1, count + 1)
        basis = np.array([comb(3, k) * t**k * (1 - t) ** (3 - k) for k in range(4)]).T
        found |= {n: (t, points) for n, points in zip(own, basis @ controls[own], strict=True)}
    return [found[n] for n in range(len(curves))]


def end_directions(curve: Curve) -> tuple[complex, complex]:
    """The directions of travel at the start and at the end, as complex numbers."""
    if isinstance(curve, Line):
        direction = complex(*curve.end) - complex(*curve.start)
        return direction, direction
    step = 1e-5 / curve.pieces
    a, b, c, d = curve.points(np.array([0, step, 1 - step, 1])) @ np.array([1, 1j])
    return b - a, d - c


def line_ends(at: Point, length: float, rotation: float) -> np.ndarray:
    """The start and the end of a line about `at`, shape (2, 2). `rotation` is in degrees."""
    angle = np.radians(rotation)
    return at + np.outer([-length / 2, length / 2], np.round([np.cos(angle), np.sin(angle)], 15))
