"""Solving on finer and finer grids, until two in a row agree.

Each grade has smaller cells than the last, and leaves a fifth of the error at the features. So the
error of one is taken as half its difference from the one before, and a share of what the features
are thought to leave.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from ...core.errors import SceneError
from ...fem.mesh import Grid
from ...scene.edges import CLAMPED, FREE, SUPPORTED, Spring
from ..theory.kirchhoff import wavenumber_under_tension
from .plate import Body
from .singularities import Features
from .system import Pencil, Poll

# Cells for each shortest wavelength, at the first grade: for a list of modes, and for a sound,
# whose highest modes may be a few cents out. Each grade has this many times more.
LISTED, HEARD, _FINER = 3.5, 2.85, 1.19
_FEWEST_CELLS = 9
# The error of the penalties, and how much of Weyl's count each length of edge adds.
_BIAS = 4e-5
_EDGE_SHARES = {FREE: 1.7, SUPPORTED: -1.0, CLAMPED: -1.76}
# The most unknowns, and unknowns × modes, that are spent on accuracy; and that are taken at all.
_UNKNOWNS, _ENTRIES, _MOST_UNKNOWNS, _MOST_ENTRIES = 24_000, 8e6, 150_000, 6e7
# In a sound, the tolerance is for this many of the lowest modes.
PITCHED = 30
_EQUAL = 4e-5


@dataclass(frozen=True, eq=False)
class ModeSet:
    """ω in rad/s, ascending; the shapes as columns of unit modal mass; and each ω's relative error.

    One that is not `is_final` will be followed by a better.
    """

    pencil: Pencil
    omega: np.ndarray
    raw_shapes: np.ndarray
    errors: np.ndarray
    is_final: bool

    @property
    def body(self) -> Body:
        return self.pencil.space.mesh.body

    @property
    def hertz(self) -> np.ndarray:
        return self.omega / (2 * np.pi)

    @cached_property
    def shapes(self) -> np.ndarray:
        """Equal modes are turned to be symmetric about a line along x, as a book draws them, and
        each has its sign fixed, so that a small edit changes a picture only a little."""
        region, shapes = self.body.scene.region, self.raw_shapes
        along = np.column_stack([np.linspace(0.51, 0.99, 13), np.full(13, 0.5)])
        parts = np.vstack([along, [(0.93, 0.81), (0.86, 0.92), (0.77, 0.69)]])
        values = self.pencil.space.at(region.lower + region.size * parts) @ shapes
        for group in _equal_groups(self.omega):
            turn = np.linalg.svd(values[: len(along), group])[2].T
            shapes[:, group], values[:, group] = shapes[:, group] @ turn, values[:, group] @ turn
        shapes *= np.where(values[-3:].sum(axis=0) < 0, -1, 1)
        return shapes


def _equal_groups(omega: np.ndarray) -> list[np.ndarray]:
    starts = np.flatnonzero(np.diff(omega) > _EQUAL * omega[1:]) + 1
    return [group for group in np.split(np.arange(len(omega)), starts) if len(group) > 1]


def _edge_term(body: Body) -> float:
    shares = np.array(
        [_EDGE_SHARES[c.base if isinstance(c, Spring) else c] for c in body.conditions]
    )
    return float(sum(np.diff(ring.s) @ shares[ring.held] for ring in body.rings))


def wavenumber_of(body: Body, omega: float) -> float:
    """In the frame, where the plate is of mean thickness."""
    return float(
        wavenumber_under_tension(body.scene.plate, np.sqrt(omega / body.sheet.stiffness_parameter))
        * body.size
    )


def count_below(body: Body, hertz: float) -> int:
    """By Weyl's law, and rather too many than too few."""
    k, Q = wavenumber_of(body, 2 * np.pi * hertz), body.stiffness
    # Wood that twists easily has more modes than its two main stiffnesses suggest.
    twist = (Q[0, 1] + 2 * Q[2, 2]) / np.sqrt(Q[0, 0] * Q[1, 1])
    area = np.mean((1 + (twist - 1) / 2 * np.sin(np.linspace(0, np.pi, 32)) ** 2) ** -0.5)
    edges = np.clip(_edge_term(body) * k, -area * k**2, 8 * k + area * k**2)
    return int(1.02 * (area * k**2 + edges) / (4 * np.pi) + 5)


def _wavenumber_for(body: Body, count: int) -> float:
    edges = min(_edge_term(body), 7)
    return float(np.sqrt(edges**2 / 4 + 4 * np.pi * (count + 3)) - edges / 2)


def unknowns_of(grid: Grid) -> int:
    """Roughly."""
    body, N = grid.body, grid.density
    lines = [(3, ring.z) for ring in body.rings] + [(6, z) for z in body.seams(1 / N)]
    along = sum(share * abs(np.diff(z)).sum() for share, z in lines)
    return int(N**2 + along * N + 25 + 2.4 * sum(map(len, grid.halved)))


def affordable(
    features: Features, density: float, tolerance: float, most: float
) -> tuple[Grid, float]:
    """The plan for the least tolerance from this one up that has no more unknowns than this."""
    while True:
        grid, left = features.plan(density, tolerance)
        if not grid.halved or unknowns_of(grid) <= most:
            return grid, left
        tolerance = 1.6 * max(tolerance, left)


def check_size(grid: Grid, count: int) -> None:
    if (size := unknowns_of(grid)) > _MOST_UNKNOWNS or size * count > _MOST_ENTRIES:
        raise SceneError(
            f"{count:,} modes of this plate would need about {size:,} unknowns, which is too many "
            'for the modal engine. Ask for fewer, simplify it, or set run.engine to "grid".',
            "run.modes",
        )


class Grades:
    """The lowest `count` modes, at so many cells for each wavelength to begin with."""

    def __init__(self, body: Body, count: int, cells: float, poll: Poll = lambda: None) -> None:
        self._body, self._count, self._poll, self._features = body, count, poll, Features(body)
        sample = body.sheet.samples
        self._cells = cells / (2 * np.pi) * (1 / np.mean(1 / sample) / sample.min()) ** 0.4
        self._pitched = count if cells >= LISTED else PITCHED
        self._density = max(_FEWEST_CELLS, self._cells * _wavenumber_for(body, count))
        self._most = min(_UNKNOWNS, _ENTRIES / count)

    def _solved(self, grid: Grid) -> ModeSet:
        body = self._body
        check_size(grid, self._count)
        slowest = 3 * body.sheet.stiffness_parameter / body.scene.region.size.max() ** 2
        pencil = Pencil(grid, slowest**2, self._poll)
        omega, shapes = pencil.lowest(self._count)
        for group in _equal_groups(omega):
            omega[group] = omega[group].mean()
        if omega[0] < 1e-4 * slowest:
            raise SceneError(
                "the lowest mode is lost in rounding: the plate is all but loose, or hangs by a "
                "thread. Stiffen its springs, or leave them out.",
                "outline",
            )
        return ModeSet(pencil, omega, shapes, np.full(len(omega), np.nan), False)

    def draft(self, tolerance: float, most: float) -> ModeSet:
        """One quick grade, with no estimate of its error."""
        return self._solved(affordable(self._features, self._density, tolerance, most)[0])

    def _second(self, tolerance: float) -> tuple[Grid, float, float]:
        """The second grade's plan, and its aim. Where many features share the error, each tends to
        matter to different modes, so their sum overstates it."""
        aim = tolerance / 4 * np.clip(self._features.number(self._density) / 3, 1, 8)
        return *affordable(self._features, _FINER * self._density, aim, self._most), aim

    def cost(self, tolerance: float) -> float:
        """Roughly the seconds that the first two grades take on two cores."""
        size = unknowns_of(self._second(tolerance)[0])
        return size * (3.5e-4 + 1.1e-6 * self._count + 6e-10 * self._count**2)

    def _quiet(
        self, plan: Callable[[], tuple[Grid, float]], tolerance: float
    ) -> tuple[ModeSet, float, np.ndarray]:
        """A grade, what it leaves at the features, and its rounding errors. Those grow as the cube
        of the finest cells, so it is solved again with fewer of them if they are large."""

        def solved() -> tuple[ModeSet, float, np.ndarray]:
            grid, left = plan()
            return (
                (found := self._solved(grid)),
                left,
                found.pencil.noise(found.omega, found.raw_shapes),
            )

        found, _, noise = first = solved()
        if noise.max() < tolerance / 2 or not found.pencil.space.mesh.grid.halved:
            return first
        self._features.coarsen(0.8 * (4 * noise.max() / tolerance) ** (1 / 3))
        return solved()

    def climb(self, tolerance: float) -> Iterator[ModeSet]:
        """Each grade in turn. The last is within the tolerance, or is all that can be afforded."""
        density, (_, left, aim) = self._density, self._second(tolerance)
        found, left, _ = self._quiet(
            partial(self._features.plan, density, 5 * max(aim, left)), tolerance
        )
        yield found
        while not found.is_final:
            wanted = self._cells * wavenumber_of(self._body, found.omega[-1])
            density, before = _FINER * np.clip(wanted, density, 1.6 * density), found.omega
            plan = partial(affordable, self._features, density, aim, 1.15 * self._most)
            found, finer, noise = self._quiet(plan, tolerance)
            grid = found.pencil.space.mesh.grid
            changes = abs(before / found.omega - 1)
            # The change shows how far the features' errors were overstated, if they were bettered.
            is_bettered, seen = 2.5 * finer < left, changes[: self._pitched].max()
            unseen = finer * (np.clip(1.5 * seen / left, 0.1, 1) if is_bettered else 1.5)
            errors, left, aim = changes / 2 + unseen + noise + _BIAS, finer, aim / 5
            is_spent = 1.4 * unknowns_of(grid) > self._most or (finer > 10 * aim and unseen > seen)
            is_final = bool(errors[: self._pitched].max() <= tolerance or is_spent)
            yield (found := replace(found, errors=errors, is_final=is_final))
