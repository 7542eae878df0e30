"""The stiffness K and the mass M over a space, in SI.

Held edges, pins and seams are penalties. Ten times stiffer, they begin to lock a curved clamped
edge; ten times softer, they cost a third of a cent.
"""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from ...fem.basis import Space, rows_of
from ...fem.boundary import pairs
from ...fem.quadrature import LineRule, area_rule, gauss
from ...fem.splines import LOCAL, ORDER, basis
from ...scene.edges import CLAMPED, FREE, Spring
from ..theory.braces import Beam

# In D / h³ and D / h along a line, D / h² at a pin, and EI / h³ and EI / h along a brace.
VALUE_PENALTY, SLOPE_PENALTY, PIN_PENALTY, JOINT_PENALTY = 1e5, 1e4, 1e6, 1e5
# A cut cell gets this part of a whole cell's stiffness, or its splines could not be told apart.
FILLING = 1e-10
_CHUNK = 1500

Weigh = Callable[[np.ndarray, np.ndarray], sparse.csr_array]
Term = tuple[sparse.csr_array, np.ndarray]


def _product(*terms: Term) -> sparse.csr_array:
    """Σ rowsᵀ diag(weights) rows."""
    rows = sparse.csr_array(sparse.vstack([rows for rows, _ in terms]))
    weights = sparse.diags_array(np.concatenate([weights for _, weights in terms]))
    return sparse.csr_array(sparse.csr_array(rows.T) @ (weights @ rows))


class Assembly:
    def __init__(self, space: Space) -> None:
        self.space, self.mesh, self.body = space, space.mesh, space.mesh.body
        Q, scene = self.body.stiffness, self.body.scene
        #: A cell of level 0, in metres.
        self.cell = self.body.size / self.mesh.grid.density
        # In the frame, both main stiffnesses are this.
        self._modulus = np.sqrt(Q[0, 0] * Q[1, 1])
        self._count = 2 * ORDER - 1 if self.body.sheet.is_uniform else 14
        if scene.plate.taper == "radial" or any(p.profile != "flat" for p in scene.patches):
            self._count = 17

    def matrices(self, filling: float = FILLING) -> tuple[sparse.csr_array, sparse.csr_array]:
        space, masses = self.space, self.body.scene.masses
        stiff = [*self._edges(), *self._seams(), self._pins()]
        heavy = [
            (
                self._at(self.mesh.place(np.reshape([m.at for m in masses], (-1, 2)))),
                np.array([m.mass for m in masses]),
            )
        ]
        for beam in self.body.beams:
            inertia, *bending = self._beam(beam)
            stiff, heavy = stiff + bending, [*heavy, inertia]
        K, M = _product(*stiff), _product(*heavy)
        for first in range(0, len(space.functions), _CHUNK):
            pieces = slice(first, first + _CHUNK)
            functions = space.functions[pieces]
            gather = sparse.csr_array(
                rows_of(np.ones((functions.size, 1)), functions, space.width).T
            )
            columns = np.repeat(functions, LOCAL, axis=0)
            bending, inertia = self._pieces(pieces, filling)
            K += gather @ rows_of(bending, columns, space.width)
            M += gather @ rows_of(inertia, columns, space.width)
        if not self.mesh.level.any():
            return K, M
        back = sparse.csr_array(space.spread.T)
        return back @ (K @ space.spread), back @ (M @ space.spread)

    def _pieces(self, pieces: slice, filling: float) -> tuple[np.ndarray, np.ndarray]:
        """Each one's stiffness and mass, shape (36 pieces, 36)."""
        mesh, body = self.mesh, self.body
        x, y, weights = area_rule(mesh, pieces, self._count)
        H = body.sheet.at(mesh.in_scene(x[:, :, None] + 1j * y[:, None, :]), mesh.zones[pieces])
        scale, (i, j) = 2.0 ** mesh.level[pieces, None], mesh.cell[pieces].T
        x, y = x * scale - i[:, None], y * scale - j[:, None]
        gain = scale[..., None] ** 4 / (12 * self.cell**2)
        K = self._bending(x, y, weights * H**3 * gain)
        if tension := body.scene.plate.tension:
            pull, (a, b) = tension * weights * scale[..., None] ** 2, abs(body.axes * body.size)
            K += _paired(x, 1, 1).mT @ (a * a * pull) @ _paired(y, 0, 0)
            K += _paired(x, 0, 0).mT @ (b * b * pull) @ _paired(y, 1, 1)
        own = body.sheet.at(mesh.in_scene(mesh.inner[pieces]), mesh.zones[pieces])
        share = filling * ~mesh.is_whole[pieces] * own**3 * (scale[:, 0] / self.cell) ** 2 / 12
        K += share[:, None, None] * self._whole
        inertia = weights * H * (body.scene.plate.solid.density * self.cell**2)
        M = _paired(x, 0, 0).mT @ inertia @ _paired(y, 0, 0)
        return tuple(  # type: ignore
            each.reshape(-1, *[ORDER] * 4).transpose(0, 3, 1, 4, 2).reshape(-1, LOCAL)
            for each in (K, M)
        )

    @cached_property
    def _whole(self) -> np.ndarray:
        t, weights = gauss(ORDER)
        return self._bending(
            (t[None] + 1) / 2, (t[None] + 1) / 2, np.outer(weights, weights)[None] / 4
        )

    def _bending(self, x: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Indexed by piece, a pair of splines along x, and a pair along y."""
        Q, main = self.body.stiffness, self._modulus
        factors = {
            (2, 2): main,
            (0, 0): main,
            (2, 0): Q[0, 1],
            (0, 2): Q[0, 1],
            (1, 1): 4 * Q[2, 2],
        }
        left = [factor * _paired(x, *orders) for orders, factor in factors.items()]
        right = [weights @ _paired(y, 2 - a, 2 - b) for a, b in factors]
        return np.concatenate(left, axis=1).mT @ np.concatenate(right, axis=1)

    def _rigidity(self, places: np.ndarray, pieces: np.ndarray) -> np.ndarray:
        """D over the square of a cell of level 0, in N/m."""
        H = self.body.sheet.at(self.mesh.in_scene(places), self.mesh.zones[pieces])
        return self._modulus * H**3 / (12 * self.cell**2)

    def _penalties(self, rule: LineRule, pieces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        scale, common = (
            2.0 ** self.mesh.level[pieces],
            self._rigidity(rule.places, pieces) * abs(rule.steps),
        )
        return VALUE_PENALTY * common * scale**3, SLOPE_PENALTY * common * scale

    def _at(self, places: np.ndarray) -> sparse.csr_array:
        return self.space.rows(*self.mesh.locate(places)[::-1])

    def _held(self, places: np.ndarray) -> np.ndarray:
        """The number of the condition at places on the boundary."""
        if len(self.body.conditions) == 1:
            return np.zeros(len(places), int)
        return self.body.chords.held_at(self.mesh.grid.in_frame(places))

    def _edges(self) -> Iterator[Term]:
        sides, rows = self.mesh.sides[self.mesh.sides.twin < 0], self.space.rows
        held = self._held((sides.start + sides.end) / 2)
        for number, condition in enumerate(self.body.conditions):
            if condition == FREE:
                continue
            rule = LineRule.along(own := sides[held == number], held[held == number])
            pieces, normals = own.owner[rule.side], 1j * np.sign(rule.steps)
            value, slope = self._penalties(rule, pieces)
            if condition != CLAMPED:
                value /= self._easing(rule.places, pieces)
            if isinstance(condition, Spring):
                steps = self.body.way_out(rule.steps / self.mesh.grid.density)
                lengths = np.hypot(*steps.T).clip(1e-300)
                normals = self.mesh.way(steps[:, ::-1] * (-1, 1) / lengths[:, None])
                slope = np.minimum(slope * self.cell**2, condition.rotational_stiffness * lengths)
                if condition.stiffness is not None:
                    value = np.minimum(value, condition.stiffness * lengths)
            grid, places = self.mesh.grid, rule.places
            if condition != CLAMPED and grid.halved:  # the finest cells would see the chords
                places = grid.place(self.body.chords.on_curve(grid.in_frame(places)))
            yield rows(places, pieces), value
            if condition == CLAMPED or isinstance(condition, Spring):
                yield rows(rule.places, pieces, normals), slope

    def _easing(self, places: np.ndarray, pieces: np.ndarray) -> np.ndarray:
        """Away from corners, fine cells need no stiffer a penalty than coarse ones. With one, a
        supported edge would lock wherever its curvature jumps."""
        scale = 2.0 ** self.mesh.level[pieces]
        corners = np.concatenate([[1e9], *(ring.z[:-1][ring.is_sharp] for ring in self.body.rings)])
        away = KDTree(pairs(self.mesh.grid.place(corners))).query(pairs(places))[0]
        return np.minimum(away * scale / 8, scale).clip(1, 100 ** (1 / 3)) ** 3

    def _seams(self) -> Iterator[Term]:
        mesh, rows = self.mesh, self.space.rows
        sides = mesh.sides[mesh.is_seam & (mesh.sides.owner < mesh.sides.twin)]
        rule = LineRule.along(sides, sides.owner)
        left, right = sides.owner[rule.side], sides.twin[rule.side]
        penalties = np.maximum(self._penalties(rule, left), self._penalties(rule, right))
        for ways, weights in zip([(), (1j * np.sign(rule.steps),)], penalties, strict=True):
            yield rows(rule.places, left, *ways) - rows(rule.places, right, *ways), weights

    def _pins(self) -> Term:
        pieces, places = self.mesh.locate(self.mesh.grid.place(self.body.pins))
        weights = PIN_PENALTY * self._rigidity(places, pieces) * 4.0 ** self.mesh.level[pieces]
        return self.space.rows(places, pieces), weights

    def _breaks(self, beam: Beam) -> np.ndarray:
        """The distances along a brace where it passes from one piece to the next."""
        first, way = self.mesh.place(beam.start), self.mesh.way(beam.along)
        a, b = ((z - first) / way for z in (self.mesh.sides.start, self.mesh.sides.end))
        aside = 1e-7 * self.cell
        crosses = ((a.imag > aside) & (b.imag <= aside)) | ((a.imag < -aside) & (b.imag >= -aside))
        a, b = a[crosses], b[crosses]
        s = np.unique(a.real + (b - a).real * (a.imag / (a - b).imag).clip(0, 1))
        s = s[(s > aside) & (s < beam.length - aside) & (np.diff(s, prepend=0) > aside)]
        return np.concatenate([[0], s, [beam.length]])

    def _beam(self, beam: Beam) -> Iterator[Term]:
        """Its inertia, and then its stiffnesses. It follows the plate on its left, if any.

        A penalty along a seam is too soft to keep a brace from kinking there, so it has its own.
        """
        mesh, rows, breaks = self.mesh, self.space.rows, self._breaks(beam)
        along, across = mesh.way(beam.along), mesh.way(beam.across)
        lengths, (t, weights) = np.diff(breaks)[:, None], gauss(8)
        middles = mesh.place(beam.points(breaks[:-1] + lengths[:, 0] / 2))
        pieces = mesh.locate(middles + 1e-7 * self.cell * across)[0]
        s, weights = (
            (breaks[:-1, None] + lengths * (t + 1) / 2).ravel(),
            (lengths * weights / 2).ravel(),
        )
        places, own, (EI, GJ, mass) = (
            mesh.place(beam.points(s)),
            pieces.repeat(len(t)),
            beam.section(s),
        )
        yield rows(places, own), mass * weights
        yield rows(places, own, along, along), EI * weights
        yield rows(places, own, along, across), GJ * weights

        places, (EI, GJ, _) = mesh.place(beam.points(breaks)), beam.section(breaks)
        h = self.cell
        stiffnesses = [JOINT_PENALTY * each for each in (EI / h**3, EI / h, GJ / h)]
        k = np.arange(len(pieces) - 1)
        for ways, stiffness in zip([(), (along,), (across,)], stiffnesses, strict=True):
            jumps = rows(places[k + 1], pieces[k], *ways) - rows(
                places[k + 1], pieces[k + 1], *ways
            )
            yield jumps, stiffness[k + 1]
        for end in (0, -1):
            for ways in self._held_ways(places[end]):
                yield rows(places[[end]], pieces[[end]], *ways), stiffnesses[len(ways)][[end]]

    def _held_ways(self, place: complex) -> list[tuple[np.ndarray, ...]]:
        """The derivatives that an edge holds at zero, where a brace ends on it."""
        sides = self.mesh.sides[self.mesh.sides.twin < 0]
        chords = sides.end - sides.start
        nearest = sides.start + chords * np.real((place - sides.start) / chords).clip(0, 1)
        near = sides[abs(nearest - place) * self.cell <= self.body.scene.region.slack]
        conditions = (self.body.conditions[n] for n in self._held((near.start + near.end) / 2))
        held = np.array([c.base if isinstance(c, Spring) else c for c in conditions], str)
        if not len(tangents := np.sign(near.end - near.start)[held != FREE]):
            return []
        is_corner = abs(np.imag(tangents / tangents[0])).max() > 0.3
        tangent = tangents[:1] / self.cell
        return [(), (tangent,), (1j * tangent,)][: 2 + int(is_corner or CLAMPED in held)]

    def moments(self, weigh: Weigh, count: int) -> sparse.csr_array:
        """Rows over the unknowns for integrals of w times functions that are smooth over a cell.

        `weigh` makes rows over points of the scene from them and the areas that they stand for.
        """
        mesh, lot, parts = self.mesh, 2**16 // count**2, []
        for first in range(0, len(mesh.level), lot):
            x, y, weights = area_rule(mesh, slice(first, first + lot), count)
            places = (x[:, :, None] + 1j * y[:, None, :]).ravel()
            rows = self.space.rows(places, first + np.arange(len(x)).repeat(count**2))
            parts.append(weigh(mesh.in_scene(places), weights.ravel() * self.cell**2) @ rows)
        return sparse.csr_array(sum(parts[1:], parts[0]) @ self.space.spread)


def _paired(t: np.ndarray, first: int, second: int) -> np.ndarray:
    """The products of two derivatives of the splines, shape (..., 36)."""
    return (basis(t, first)[..., None] * basis(t, second)[..., None, :]).reshape(*t.shape, LOCAL)
