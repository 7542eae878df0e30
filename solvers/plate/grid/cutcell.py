"""Operators for any outline, from the bending energy summed over cut cells. Second order.

    2 U / D = ∫ w_xx² + w_yy² + 2 ν w_xx w_yy + 2 (1 − ν) w_xy² dA

w_xx and w_yy are taken at nodes and w_xy at the cells between them, each weighted by the part of
its cell that is plate. Ghosts supply the values beyond the unknowns, so the stiffness is symmetric
and semidefinite by construction. Away from the edges it is the thirteen-point stencil, so only a
strip is ever assembled.
"""

from typing import Any

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.linalg import eigsh

from ...errors import SceneError
from ...geometry.coverage import coverage, split_at_grid_lines
from ...geometry.region import Edge
from .edge_loss import loss_rows
from .ghosts import REACH, Boundary, Ghosts
from .lattice import Lattice
from .operator import BAND, REGULAR, Operator, compose, regular_loss, regular_stiffness, scaled

# No row farther than this from an edge, in cells, can differ from the stencil.
STRIP = REACH + 3
# Unknowns cut off from the rest in groups no larger than this are the tips of sharp corners.
CRUMB = 12
SOFTENING_PASSES = 8
# Modes up to this multiple of the interior's limit just shorten the step, by 5% at most.
TOLERATED = 1.1
# A mode whose energy is shared by fewer quadrature points than this belongs to a tip.
TIP_POINTS = 24


def cut_cell_operator(lattice: Lattice, edges: list[Edge[str]], poisson_ratio: float) -> Operator:
    boundary = Boundary(lattice, edges)
    node_parts = coverage([line + 0.5 for line in boundary.lines], lattice.shape).ravel()
    cell_parts = coverage(boundary.lines, lattice.shape).ravel()
    depth = _cells_from_edge(lattice, boundary)
    moves = _unknowns(lattice, boundary, node_parts, depth)
    ghosts = Ghosts(lattice, boundary, moves)
    parts = _lumped(ghosts, node_parts)

    strip = np.flatnonzero(moves & (depth <= STRIP))
    points = [
        np.flatnonzero((part > 0) & (depth <= STRIP + 2)) for part in (node_parts, cell_parts)
    ]
    strains = compose(_strains(lattice, points[0], points[1], poisson_ratio), ghosts.extend)
    weights = np.concatenate([node_parts[points[0]]] * 2 + [cell_parts[points[1]]])
    at_edge = depth[np.concatenate([points[0], *points])] <= 2
    local = sparse.csr_array(strains[:, strip])
    weights, top = _softened(
        sparse.csr_array(local / np.sqrt(parts[strip])),
        weights,
        at_edge,
        lattice.top_wavenumber2**2,
    )
    stiffness = scaled(sparse.csr_array(local.T @ scaled(strains, weights)), 1 / parts[strip])
    loss = scaled(loss_rows(ghosts, strip, node_parts, cell_parts), 1 / parts[strip])

    kinds = (moves * REGULAR).astype(np.uint8)
    special = _differ(stiffness, regular_stiffness(lattice, kinds, strip))
    special |= _differ(loss, regular_loss(lattice, kinds, strip))
    kinds[strip[special]] = BAND
    areas = parts * lattice.cell_area
    return Operator(lattice, kinds, areas, stiffness[special], loss[special], ghosts.extend, top)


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


def _strains(lattice: Lattice, nodes: np.ndarray, cells: np.ndarray, nu: float) -> sparse.csr_array:
    """Rows whose squares add up to the energy density."""
    (hx, hy), nx = lattice.spacing, lattice.nx
    second = np.array([1, -2, 1])
    xx = lattice.stencil(nodes, [-1, 0, 1], second / hx**2)
    yy = lattice.stencil(nodes, [-nx, 0, nx], second / hy**2)
    xy = lattice.stencil(cells, [0, 1, nx, nx + 1], np.array([1, -1, -1, 1]) / (hx * hy))
    plus, minus, twist = np.sqrt([(1 + nu) / 2, (1 - nu) / 2, 2 * (1 - nu)])
    return sparse.csr_array(sparse.vstack([plus * (xx + yy), minus * (xx - yy), twist * xy]))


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
