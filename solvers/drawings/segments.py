"""Lines, circular arcs and cubic Béziers, in arrays. A point is a complex number."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import ceil, cos, pi, sin, tan
from typing import Any, NamedTuple

import numpy as np

from ..core.errors import SceneError

LINE, ARC, CUBIC = range(3)
MAX_BYTES, MAX_PIECES, MAX_DEPTH = 64 * 2**20, 200_000, 64
# A cubic for each this much of an ellipse strays by 7e-8 of its size.
_CUBIC_SWEEP = pi / 8
_STEPS = 32


def too_large(what: str) -> SceneError:
    return SceneError(f"the drawing has {what}. Export only the part's own layer, or simplify it.")


def check_count(count: float) -> None:
    if count > MAX_PIECES:
        raise too_large(f"more than the {MAX_PIECES:,} lines and curves that can be read")


def check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise too_large(f"groups or blocks that hold themselves, or nest over {MAX_DEPTH} deep")


class Style(NamedTuple):
    """`is_inked` is a dark or coloured fill with no stroke, as engraving is often drawn."""

    layer: str
    colour: str
    is_inked: bool = False


def elliptical(centre: Any, u: Any, v: Any, start: float, sweep: float) -> list[tuple]:
    """Rows for centre + u cos t + v sin t, whose points may be of any type of vector."""
    is_circular = abs(abs(u) - abs(v)) + abs(abs(u + v) - abs(u - v)) <= 1e-7 * abs(u)
    count = ceil(abs(sweep) / (1.5 * pi if is_circular else _CUBIC_SWEEP))
    step, rows = sweep / max(count, 1), []
    for t in (start + n * step for n in range(count)):
        a, middle, b = (centre + u * cos(x) + v * sin(x) for x in (t, t + step / 2, t + step))
        if is_circular:
            rows.append((ARC, a, middle, middle, b))
        else:
            out, back = ((v * cos(x) - u * sin(x)) * (4 / 3 * tan(step / 4)) for x in (t, t + step))
            rows.append((CUBIC, a, a + out, b - back, b))
    return rows


@dataclass(frozen=True, eq=False)
class Pieces:
    """Each has four points: its start, its two controls and its end. An arc's controls are both its
    middle. `loops` numbers the closed figure that each was drawn in, or is −1."""

    kinds: np.ndarray
    z: np.ndarray
    styles: np.ndarray
    loops: np.ndarray

    def __len__(self) -> int:
        return len(self.kinds)

    def __getitem__(self, chosen: Any) -> "Pieces":
        return Pieces(self.kinds[chosen], self.z[chosen], self.styles[chosen], self.loops[chosen])

    def __add__(self, other: "Pieces") -> "Pieces":
        loops = np.where(other.loops < 0, -1, other.loops + self.loops.max(initial=0) + 1)
        pairs = (self.kinds, other.kinds), (self.z, other.z), (self.styles, other.styles)
        return Pieces(*(np.concatenate(pair) for pair in (*pairs, (self.loops, loops))))

    def at(self, z: np.ndarray) -> "Pieces":
        return replace(self, z=z)

    def turned(self, is_backwards: np.ndarray) -> "Pieces":
        return self.at(np.where(is_backwards[:, None], self.z[:, ::-1], self.z))

    @cached_property
    def sweeps(self) -> np.ndarray:
        """Of the arcs, anticlockwise in radians; zero for the rest."""
        a, middle, _, b = self.z.T
        return 2 * np.angle((b - middle) * (middle - a).conj()) * (self.kinds == ARC)

    @cached_property
    def _samples(self) -> tuple[np.ndarray, np.ndarray]:
        counts = np.where(self.kinds == LINE, 1, _STEPS if len(self) < 5000 else 6)
        own = np.repeat(np.arange(len(self)), counts)
        t = (np.arange(len(own)) - (counts.cumsum() - counts)[own]) / counts[own]
        (a, b, c, d), sweeps, s = self.z[own].T, self.sweeps[own], 1 - t
        along = t * np.sinc(sweeps * t / (2 * pi)) / np.sinc(sweeps / (2 * pi))
        bent = a + (d - a) * along * np.exp(-0.5j * sweeps * s)
        cubic = s**3 * a + 3 * s * t * (s * b + t * c) + t**3 * d
        return np.where(self.kinds[own] == CUBIC, cubic, bent), own

    @property
    def points(self) -> np.ndarray:
        """A rough polyline, if they are in order, shape (n, 2)."""
        z = np.append(self._samples[0], self.z[-1:, 3])
        return np.column_stack([np.real(z), np.imag(z)])

    @property
    def area(self) -> float:
        """Within them, if they close; positive if they run anticlockwise."""
        a, b, c, d = (self.z - self.z[0, 0]).T
        bulge = np.imag((b - a).conj() * (c + d - 2 * a) + 2 * (c - a).conj() * (d - a)) * 3 / 20
        turn = np.where(self.sweeps, self.sweeps, 1)
        segment = abs(d - a) ** 2 * (turn - np.sin(turn)) / (8 * np.sin(turn / 2) ** 2)
        beyond = np.select([self.kinds == CUBIC, self.sweeps != 0], [bulge, segment], 0)
        return float((np.imag(a.conj() * d) / 2 + beyond).sum())

    @property
    def size(self) -> np.ndarray:
        """The exact width and height."""
        arcs, cubics = self[self.sweeps != 0], self.z[self.kinds == CUBIC]
        a, b, sweeps = arcs.z[:, :1], arcs.z[:, 3:], arcs.sweeps[:, None]
        centres, ways = (a + b) / 2 + 0.5j * (b - a) / np.tan(sweeps / 2), 1j ** np.arange(4)
        is_passed = np.sign(sweeps) * np.angle(ways / (a - centres)) % (2 * pi) < abs(sweeps)
        ends, sizes = np.append(self.z[:, ::3], (centres + abs(a - centres) * ways)[is_passed]), []
        for along in (np.real, np.imag):
            p = along(cubics)
            A, B, C = (np.diff(p, n)[:, 0] for n in (3, 2, 1))  # the slope is A t² + 2 B t + C
            q = -B - np.copysign(np.sqrt((B * B - A * C).clip(0)), B)
            t = np.array([q / np.where(A, A, np.inf), C / np.where(q, q, np.inf)]).clip(0, 1)
            sizes.append(
                np.ptp(np.append(along(ends), p[:, 0] + t * (3 * C + t * (3 * B + t * A))))
            )
        return np.array(sizes)

    @property
    def extent(self) -> float:
        return float(np.ptp(np.vstack([self.points, self.z[:, 3:].view(float)]), axis=0).max())


@dataclass
class Drawing:
    """In its own units, with y upwards. `unit` is in metres, and `reason` says how it is known."""

    unit: float = 1e-3
    reason: str = ""
    is_unit_assumed: bool = False
    #: The far corner of its page, if it has one.
    page: complex | None = None
    skipped: Counter[str] = field(default_factory=Counter)
    warnings: list[str] = field(default_factory=list)
    styles: dict[Style, int] = field(default_factory=dict)
    rows: list[tuple] = field(default_factory=list)

    def add(self, rows: list[tuple], style: Style, is_closed: bool) -> None:
        """Each row is a kind and four points."""
        number, loop = (
            self.styles.setdefault(style, len(self.styles)),
            len(self.rows) if is_closed else -1,
        )
        self.rows += [(*row, number, loop) for row in rows]
        check_count(len(self.rows))

    @cached_property
    def pieces(self) -> Pieces:
        table = np.array(self.rows, complex).reshape(-1, 7)
        kinds, styles, loops = np.real(table[:, [0, 5, 6]]).astype(int).T
        is_sane = (abs(table[:, 1:5]) < 1e15).all(axis=1)
        self.skipped["with a coordinate that is not a number"] += int((~is_sane).sum())
        return Pieces(kinds, table[:, 1:5], styles, loops)[is_sane]
