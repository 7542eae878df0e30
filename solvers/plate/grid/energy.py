"""A plate's strain energy on the grid, as a weighted sum of squared finite differences.

    2 U / D = ∫ w_xx² + w_yy² + 2 ν w_xx w_yy + 2 (1 − ν) w_xy² + τ |∇w|² dA

That is its isotropic form; theory/kirchhoff.py has the general one. w_xx and w_yy are taken at
nodes, and w_xy at the cells between them. Each is weighted by the fraction of its cell that is
plate. A cell has the index of the node at its bottom left. Energy is in units of D × the area of a
cell.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ...geometry.coverage import coverage
from ...numerics.lattice import Lattice
from .boundary import GridBoundary
from .section_properties import SectionProperties


class GridEnergyTerm(NamedTuple):
    """A part of twice the strain energy: Σ weights × (strains @ w)²."""

    strains: sparse.csr_array
    weights: np.ndarray
    #: The node or cell at which each row is taken. None for a brace or a spring.
    nodes: np.ndarray | None = None


def curvature_terms(
    section: SectionProperties, nodes: np.ndarray, node_fractions: np.ndarray
) -> Iterator[GridEnergyTerm]:
    """Yield the energy of w_xx and w_yy at `nodes`, as the squares of two mixtures of them.

    It leaves out the part that `twist_terms` includes by completing the square.
    """
    Q = section.stiffness
    values, vectors = np.linalg.eigh(Q[:2, :2] - np.outer(_twist_coupling(Q), Q[2, :2]))
    if section.is_bare_uniform:
        # For ν = 0 any two directions are eigenvectors, but the softening of tips depends on them.
        vectors = np.sqrt(0.5) * np.array([[1, 1], [-1, 1]])
        values = np.diag(vectors.T @ Q[:2, :2] @ vectors)
    weights = node_fractions[nodes] * section.relative_rigidity(nodes)
    for value, vector in zip(values, vectors.T, strict=True):
        strains = _mix_curvatures(section.lattice, nodes, np.sqrt(value) * vector)
        yield GridEnergyTerm(strains, weights, nodes)


def twist_terms(
    section: SectionProperties,
    boundary: GridBoundary,
    cells: np.ndarray,
    cell_fractions: np.ndarray,
) -> Iterator[GridEnergyTerm]:
    """Yield the energy of w_xy at `cells`.

    A slanting grain couples w_xy to w_xx and w_yy. The square is then completed on each quarter of
    a cell, with the curvatures at that quarter's own corner.
    """
    lattice = section.lattice
    hx, hy = lattice.spacing
    corners = [0, 1, lattice.nx, lattice.nx + 1]
    twist = lattice.stencil(cells, corners, np.array([2, -2, -2, 2]) / (hx * hy))
    rigidity = section.stiffness[2, 2] * section.relative_rigidity(cells, shift=0.5)
    coupling = _twist_coupling(section.stiffness)
    if abs(coupling).max() < 1e-9:
        yield GridEnergyTerm(twist, rigidity * cell_fractions[cells], cells)
        return
    quarters = coverage([2 * line for line in boundary.polylines], (2 * lattice.ny, 2 * lattice.nx))
    for n, corner in enumerate(corners):
        fractions = quarters[n // 2 :: 2, n % 2 :: 2].ravel()[cells]
        covered = np.flatnonzero(fractions)
        strains = twist[covered] + _mix_curvatures(lattice, cells[covered] + corner, coupling)
        yield GridEnergyTerm(strains, (rigidity * fractions)[covered] / 4, cells[covered])


def tension_terms(
    section: SectionProperties, cells: np.ndarray, cell_fractions: np.ndarray
) -> Iterator[GridEnergyTerm]:
    """Yield the energy τ ∫ |∇w|² dA, from the slope along each side of each of `cells`."""
    if not section.tension_ratio:
        return
    lattice = section.lattice
    weights = section.tension_ratio * cell_fractions[cells] / 2
    for h, along, across in zip(lattice.spacing, (1, lattice.nx), (lattice.nx, 1), strict=True):
        for side in (cells, cells + across):
            slopes = lattice.stencil(side, [0, along], np.array([-1, 1]) / h)
            yield GridEnergyTerm(slopes, weights, cells)


def _twist_coupling(Q: np.ndarray) -> np.ndarray:
    """Return the factors on w_xx and w_yy that complete the square of 2 w_xy."""
    return Q[2, :2] / Q[2, 2]


def _mix_curvatures(lattice: Lattice, nodes: np.ndarray, factors: np.ndarray) -> sparse.csr_array:
    """Return rows that give factors[0] × w_xx + factors[1] × w_yy at `nodes`."""
    hx, hy = lattice.spacing
    second_difference = np.array([1, -2, 1])
    xx = lattice.stencil(nodes, [-1, 0, 1], factors[0] * second_difference / hx**2)
    yy = lattice.stencil(
        nodes, [-lattice.nx, 0, lattice.nx], factors[1] * second_difference / hy**2
    )
    return sparse.csr_array(xx + yy)
