"""The loss operator G, which stands for −∇², beside the edges of a cut-cell grid.

A mode of wavenumber k should lose energy in proportion to k². The form ∫ |∇w|² gives just that on
a supported rectangle, but up to 2.5 times as much on a free plate. Taking a share of ∮ w ∂w/∂n off
it, along the free edges, brings the mean over the modes back to k². A share above one half would
let the umbrella mode of a disc on a central pin gain energy.
"""

import numpy as np
from scipy import sparse

from .ghosts import Ghosts
from .section_properties import Makeup

FREE_EDGE_SHARE = 0.4


def loss_rows(
    ghosts: Ghosts,
    makeup: Makeup,
    nodes: np.ndarray,
    node_parts: np.ndarray,
    cell_parts: np.ndarray,
) -> sparse.csr_array:
    """The symmetric rows at `nodes`, not yet divided by their masses, in 1/m²."""
    lattice, moves = ghosts.lattice, ghosts.moves
    around = np.unique(lattice.laplacian(nodes).indices)
    beyond = around[~moves[around]]
    free = np.zeros(lattice.size, bool)
    free[beyond] = ghosts.boundary.holder(lattice.indices(beyond)) < 0

    rows = sparse.csr_array((len(nodes), lattice.size))
    for axis, (along, across) in enumerate(((1, lattice.nx), (lattice.nx, 1))):
        h = lattice.spacing[axis]
        for step in (-along, along):
            other, first = nodes + step, np.minimum(nodes, nodes + step)
            link = moves[other] * (cell_parts[first] + cell_parts[first - across]) / 2
            to_edge = (node_parts[nodes] - 0.5 + node_parts[other]).clip(0.5, 1.5)
            held = (~moves[other] & ~free[other]) / to_edge
            # w ∂w/∂n, from the last link before a free edge: at this node's end, and at the other.
            here = FREE_EDGE_SHARE * (moves[other] & free[nodes - step])
            there = FREE_EDGE_SHARE * (moves[other] & free[other + step])
            weights = np.column_stack([link + held - here, (here + there) / 2 - link])
            if not makeup.is_plain:  # so that the loss still goes as the frequency
                H = (makeup.thicknesses[nodes] + makeup.thicknesses[other]) / 2
                weights *= np.sqrt(makeup.stiffness[axis, axis]) * H[:, None] ** 2
            rows += lattice.stencil(nodes, [0, step], weights / h**2)
    return rows
