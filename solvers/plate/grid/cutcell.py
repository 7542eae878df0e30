"""Operators for any outline, from the bending energy summed over cut cells. Second order.

    2 U / D = ∫ w_xx² + w_yy² + 2 ν w_xx w_yy + 2 (1 − ν) w_xy² dA

w_xx and w_yy are taken at nodes and w_xy at the cells between them, each weighted by the part of
its cell that is plate. Ghosts supply the values beyond the unknowns, so the stiffness is symmetric
and semidefinite by construction. Away from the edges it is the thirteen-point stencil, so only a
strip of a plain plate is ever assembled.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.linalg import eigsh

from ...core.errors import SceneError
from ...geometry.coverage import coverage, split_at_grid_lines
from ...numerics.lattice import Lattice
from .edge_loss import loss_rows
from .ghosts import REACH, Boundary, Ghosts
from .operator import BAND, REGULAR, Operator, compose, regular_loss, regular_stiffness, scaled
from .section_properties import Makeup
from .upright import InLineGhosts, twist_parts

# No row farther than this from an edge, in cells, can differ from the stencil.
STRIP = REACH + 3
# Unknowns cut off from the rest in groups no larger than this are the tips of sharp corners.
CRUMB = 12
SOFTENING_PASSES = 8
# Modes up to this multiple of the interior's limit just shorten the step, by 5% at most.
TOLERATED = 1.1
# A mode whose energy is shared by fewer quadrature points than this belongs to a tip.
TIP_POINTS = 24


def cut_cell_operator(lattice: Lattice, makeup: Makeup) -> Operator:
    boundary = Boundary(lattice, makeup.scene.edges)
    node_parts = coverage([line + 0.5 for line in boundary.lines], lattice.shape).ravel()
    cell_parts = coverage(boundary.lines, lattice.shape).ravel()
    depth = _cells_from_edge(lattice, boundary)
    moves = _unknowns(lattice, boundary, node_parts, depth)
    ghosts = Ghosts(lattice, boundary, moves)
    areas = _lumped(ghosts, node_parts)
    parts = (
        areas
        if makeup.is_plain
        else _lumped(ghosts, node_parts * makeup.thicknesses + makeup.added_masses())
    )

    reach = STRIP if makeup.is_plain else np.inf
    strip = np.flatnonzero(moves & (depth <= reach))
    points = [
        np.flatnonzero((part > 0) & (depth <= reach + 2)) for part in (node_parts, cell_parts)
    ]
    is_upright = makeup.is_plain and makeup.scene.region.is_box
    twists = twist_parts(ghosts, cell_parts) if is_upright else cell_parts
    extend = InLineGhosts(lattice, boundary, moves).extend if is_upright else ghosts.extend
    terms = [*_bending(ghosts, makeup, points, node_parts, twists)]
    if makeup.stretch:
        terms += _stretching(lattice, makeup.stretch, points[1], cell_parts)
    at_edge = np.concatenate([depth[nodes] <= 2 for _, _, nodes in terms])
    fitted = list(makeup.fittings(ghosts))
    strains = compose(sparse.csr_array(sparse.vstack([term[0] for term in terms])), extend)
    strains = sparse.csr_array(sparse.vstack([strains, *(rows for rows, _ in fitted)]))
    weights = np.concatenate([term[1] for term in (*terms, *fitted)])
    at_edge = np.pad(at_edge, (0, len(weights) - len(at_edge)))
    local = sparse.csr_array(strains[:, strip])
    weights, top = _softened(
        sparse.csr_array(local / np.sqrt(parts[strip])), weights, at_edge, makeup.top
    )
    stiffness, loss, touch = (
        scaled(sparse.csr_array(rows), 1 / parts[strip])
        for rows in (
            local.T @ scaled(strains, weights),
            loss_rows(ghosts, makeup, strip, node_parts, cell_parts),
            makeup.fingers(ghosts)[strip],
        )
    )

    kinds = (moves * REGULAR).astype(np.uint8)
    special = _differ(stiffness, regular_stiffness(lattice, kinds, strip, makeup.stretch))
    special |= _differ(loss, regular_loss(lattice, kinds, strip)) | (np.diff(touch.indptr) > 0)
    kinds[strip[special]] = BAND
    bands = (rows[special] for rows in (stiffness, loss, touch))
    sizes = areas * lattice.cell_area, parts * lattice.cell_area
    return Operator(lattice, kinds, *sizes, *bands, ghosts.extend, top, makeup.stretch)  # type: ignore


def _cells_from_edge(lattice: Lattice, boundary: Boundary) -> np.ndarray:
    touched = np.zeros(lattice.shape, bool)
    for line in boundary.lines:
        i, j = np.rint(split_at_grid_lines(line)).astype(int).T
        touched[j, i] = True
    return np.asarray(ndimage.distance_transform_cdt(~touched)).ravel()


def _unknowns(
    lattice: Lattice, boundary: Boundary, parts: np.ndarray, depth: np.ndarray
) -> np.ndarray:
    """The nodes whose cell is over half plate, and which are clear of held edges."""
    moves = parts > 0.5
    near = np.flatnonzero(moves & (depth <= 1))
    moves[near] = boundary.clear_of_held(lattice.indices(near))
    labels = np.empty(lattice.shape, np.int32)
    ndimage.label(moves.reshape(lattice.shape), output=labels)
    sizes = np.bincount(labels.ravel(), moves)
    if np.count_nonzero(sizes > CRUMB) != 1:
        raise SceneError(
            f"with {max(lattice.cells)} cells the plate falls apart: somewhere it is narrower than "
            "a cell. Raise run.cells, or widen the narrowest part.",
            "run.cells",
        )
    return labels.ravel() == sizes.argmax()


def _lumped(ghosts: Ghosts, parts: np.ndarray) -> np.ndarray:
    """Each unknown's mass in cells. A free ghost's goes to its neighbour; a held one's is lost."""
    lost = np.flatnonzero((parts > 0) & ~ghosts.moves)
    free = lost[ghosts.boundary.holder(ghosts.lattice.indices(lost)) < 0]
    return parts * ghosts.moves + ghosts.nearest(free).T @ parts[free]


def _bending(
    ghosts: Ghosts,
    makeup: Makeup,
    points: list[np.ndarray],
    node_parts: np.ndarray,
    cell_parts: np.ndarray,
) -> Iterator[tuple[sparse.csr_array, np.ndarray, np.ndarray]]:
    """Rows whose squares, so weighted, add up to the energy; and the node that each is at.

    A slanting grain ties w_xy to the other two. That square is completed on each quarter of a cell.
    """
    lattice, Q, (nodes, cells) = ghosts.lattice, makeup.stiffness, points
    (hx, hy), nx, second = lattice.spacing, lattice.nx, np.array([1, -2, 1])

    def mixed(at: np.ndarray, shares: np.ndarray) -> sparse.csr_array:
        xx = lattice.stencil(at, [-1, 0, 1], shares[0] * second / hx**2)
        return sparse.csr_array(xx + lattice.stencil(at, [-nx, 0, nx], shares[1] * second / hy**2))

    slant, weights = Q[2, :2] / Q[2, 2], node_parts[nodes] * makeup.thickness(nodes)[1]
    values, vectors = np.linalg.eigh(Q[:2, :2] - np.outer(slant, Q[2, :2]))
    if makeup.is_plain:  # for ν = 0 any two would do, but tips are softened by these
        vectors = np.sqrt(0.5) * np.array([[1, 1], [-1, 1]])
        values = np.diag(vectors.T @ Q[:2, :2] @ vectors)
    for value, vector in zip(values, vectors.T, strict=True):
        yield mixed(nodes, np.sqrt(value) * vector), weights, nodes
    corners, weights = [0, 1, nx, nx + 1], Q[2, 2] * makeup.thickness(cells, 0.5)[1]
    twist = lattice.stencil(cells, corners, np.array([2, -2, -2, 2]) / (hx * hy))
    if abs(slant).max() < 1e-9:
        yield twist, weights * cell_parts[cells], cells
        return
    quarters = coverage([2 * line for line in ghosts.boundary.lines], (2 * lattice.ny, 2 * nx))
    for n, corner in enumerate(corners):
        parts = quarters[n // 2 :: 2, n % 2 :: 2].ravel()[cells]
        (own,) = np.nonzero(parts)
        yield twist[own] + mixed(cells[own] + corner, slant), (weights * parts)[own] / 4, cells[own]


def _stretching(
    lattice: Lattice, stretch: float, cells: np.ndarray, cell_parts: np.ndarray
) -> Iterator[tuple[sparse.csr_array, np.ndarray, np.ndarray]]:
    """The same for τ ∫ |∇w|² dA, from the slope along each side of each cell."""
    for h, along, across in zip(lattice.spacing, (1, lattice.nx), (lattice.nx, 1), strict=True):
        for side in (cells, cells + across):
            slopes = lattice.stencil(side, [0, along], np.array([-1, 1]) / h)
            yield slopes, stretch * cell_parts[cells] / 2, cells


def _softened(
    strains: sparse.csr_array, weights: np.ndarray, at_edge: np.ndarray, limit: float
) -> tuple[np.ndarray, float]:
    """Weights that keep sharp tips from shortening the time step, and the top eigenvalue left.

    A mode well above the interior's limit lives on a few points of a tip; their weights are cut in
    proportion to the energy they hold. Adding mass instead would detune the low modes, and so
    would softening a mode that is spread along an edge, as on a slender strip.
    """
    values, vectors = _top_modes(strains.T @ scaled(strains, weights / limit))
    for _ in range(SOFTENING_PASSES):
        before = weights
        for value, vector in zip(values, vectors.T, strict=True):
            energy = at_edge * weights / limit * (strains @ vector) ** 2
            if value > TOLERATED and value**2 < TIP_POINTS * (energy @ energy):
                weights = weights / (1 + (value - 1) * value * energy / (energy @ energy))
        if weights is before:
            break
        values, vectors = _top_modes(strains.T @ scaled(strains, weights / limit))
    return weights, limit * max(1.0, 1.005 * values[-1])


def _top_modes(matrix: Any) -> Any:
    """The four largest eigenvalues, ascending, and their vectors."""
    start = np.random.default_rng(0).standard_normal(matrix.shape[0])
    return eigsh(matrix, k=4, which="LA", tol=2e-3, v0=start)  # pyright: ignore[reportArgumentType]


def _differ(rows: sparse.csr_array, regular: sparse.csr_array) -> np.ndarray:
    return abs(rows - regular).sum(axis=1) > 1e-12 * abs(regular).max()
