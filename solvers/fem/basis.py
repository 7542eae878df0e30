"""Truncated hierarchical B-splines (Giannelli, Jüttler and Speleers 2012) over a mesh's pieces.

A spline is a separate *function* on each connected part of its support, which keeps slits open.
Each piece is spanned by 36 functions of its own level. Those that reach into a coarser piece are
not unknowns: their coefficients follow from the level above, by subdivision.
"""

import numpy as np
from scipy import sparse

from .mesh import Mesh, components, keys_of
from .splines import HALVES, LOCAL, ORDER, basis

# Local function 6 b + a is the a-th along x and the b-th along y.
_INDEX = np.arange(LOCAL).reshape(ORDER, ORDER)
# By the way out of a cell (east, north, west, south): its functions that go on into the next.
_SHARED = np.array(
    [part.ravel() for part in (_INDEX[:, 1:], _INDEX[1:], _INDEX[:, :-1], _INDEX[:-1])]
)


def rows_of(values: np.ndarray, columns: np.ndarray, width: int) -> sparse.csr_array:
    """From arrays of shape (rows, entries)."""
    starts = np.arange(len(values) + 1, dtype=np.int32) * values.shape[1]
    parts = values.ravel(), columns.astype(np.int32).ravel(), starts
    return sparse.csr_array(parts, shape=(len(values), width))


class Space:
    """`functions` has the 36 of each piece, and `spread` gives their coefficients from the
    unknowns. `centres` are the unknowns' places, which are also the coefficients of x + i y."""

    def __init__(self, mesh: Mesh) -> None:
        self.mesh, sides = mesh, mesh.sides[(mesh.sides.twin >= 0) & ~mesh.is_seam]
        ways = np.rint(np.angle(sides.end - sides.start) / (np.pi / 2) - 1).astype(int) % 4
        self.functions = np.zeros((len(mesh.level), LOCAL), int)
        blocks, centres, first = [], [], 0
        spread, above = sparse.csr_array((0, 0)), self.functions
        for level in range(mesh.level.max() + 1):
            own, is_free, piece, local = self._functions(level, sides.owner, sides.twin, ways)
            cell = mesh.cell[piece] >> (mesh.level[piece, None] - level)
            ab = np.column_stack([local % ORDER, local // ORDER])
            x, y = HALVES[cell % 2, ab].transpose(1, 0, 2)
            parts = (y[:, :, None] * x[:, None, :]).reshape(-1, LOCAL)
            inherited = sparse.csr_array((len(piece), 0))
            if level:
                halving = rows_of(parts * ~is_free[:, None], above[piece], len(spread.indptr) - 1)
                halving.eliminate_zeros()
                inherited = halving @ spread
            fresh = rows_of(np.ones((is_free.sum(), 1)), np.flatnonzero(is_free), len(piece)).T
            spread, above = sparse.csr_array(sparse.hstack([inherited, fresh])), own
            centres.append((cell + ab - 2)[is_free] @ (1, 1j) / 2**level)
            used, numbers = np.unique(own[mesh.level == level], return_inverse=True)
            self.functions[mesh.level == level] = first + numbers.reshape(-1, LOCAL)
            blocks.append(spread[used])
            first += len(used)
        for block in blocks:
            block.resize(block.shape[0], sum(map(len, centres)))
        whole = sparse.csr_array(sparse.vstack(blocks))
        unknowns = np.unique(whole.indices)
        self.spread, self.centres = whole[:, unknowns], np.concatenate(centres)[unknowns]
        self.width, self.size = first, len(unknowns)

    def _functions(
        self, level: int, a: np.ndarray, b: np.ndarray, ways: np.ndarray
    ) -> tuple[np.ndarray, ...]:
        """The level's functions on each piece that is as fine or finer, shape (pieces, 36); whether
        each function is an unknown; and for each, one piece and its local number there."""
        mesh = self.mesh
        pieces = np.flatnonzero(is_fine := mesh.level >= level)
        number = np.cumsum(is_fine) - 1
        keys = keys_of(mesh.cell >> (mesh.level[:, None] - level).clip(0))
        both = is_fine[a] & is_fine[b]
        within = both & (keys[a] == keys[b])
        group = np.zeros(len(is_fine), int)
        group[pieces] = components(len(pieces), number[a[within]], number[b[within]])
        across = both & ~within & (ways < 2)
        left, right = (LOCAL * group[side[across], None] for side in (a, b))
        labels = components(
            LOCAL * (group.max() + 1),
            left + _SHARED[ways[across]],
            right + _SHARED[ways[across] + 2],
        ).reshape(-1, LOCAL)
        is_free, rim = np.ones(labels.max() + 1, bool), is_fine[a] & ~is_fine[b]
        is_free[labels[group[a[rim], None], _SHARED[ways[rim]]]] = False
        owner, local = np.divmod(np.unique(labels, return_index=True)[1], LOCAL)
        return (
            labels[group],
            is_free,
            pieces[np.unique(group[pieces], return_index=True)[1]][owner],
            local,
        )

    def local(self, places: np.ndarray, pieces: np.ndarray, *ways: np.ndarray) -> np.ndarray:
        """Shape (n, 36): the pieces' functions at these places, differentiated along each way."""
        scale = 2.0 ** self.mesh.level[pieces]
        t = places * scale - self.mesh.cell[pieces] @ (1, 1j)
        shares = [np.ones(len(t))]  # of the derivatives, by their order in y
        for way in ways:
            x, y = np.real(way) * scale, np.imag(way) * scale
            shares = [p * x + q * y for p, q in zip([*shares, 0], [0, *shares], strict=True)]
        values = np.zeros((len(t), ORDER, ORDER))
        for k, share in enumerate(shares):
            across = share[:, None] * basis(np.real(t), len(ways) - k)
            values += basis(np.imag(t), k)[:, :, None] * across[:, None, :]
        return values.reshape(-1, LOCAL)

    def rows(self, places: np.ndarray, pieces: np.ndarray, *ways: np.ndarray) -> sparse.csr_array:
        """The same, over all the functions."""
        return rows_of(self.local(places, pieces, *ways), self.functions[pieces], self.width)

    def at(self, points: object, *ways: object) -> sparse.csr_array:
        """Rows over the unknowns: w at points of the scene, differentiated along its vectors."""
        pieces, places = self.mesh.locate(self.mesh.place(np.reshape(points, (-1, 2))))  # type: ignore
        rows = self.rows(places, pieces, *(self.mesh.way(np.asarray(way)) for way in ways))
        return sparse.csr_array(rows @ self.spread)
