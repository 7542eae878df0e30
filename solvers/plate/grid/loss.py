"""The loss operator G, which stands for −∇², beside the edges of a cut-cell grid.

A mode of wavenumber k should lose energy in proportion to k². The form ∫ |∇w|² gives just that on
a supported rectangle, but up to 2.5 times as much on a free plate. Taking a share of ∮ w ∂w/∂n off
it, along the free edges, brings the mean over the modes back to k².
"""

import numpy as np
from scipy import sparse

from .ghosts import FittedGhosts
from .section_properties import SectionProperties

# The share of ∮ w ∂w/∂n that is taken off. Above one half, the umbrella mode of a disc on a central
# pin would gain energy.
_FREE_EDGE_SHARE = 0.4


def assemble_loss(
    ghosts: FittedGhosts,
    section: SectionProperties,
    nodes: np.ndarray,
    node_fractions: np.ndarray,
    cell_fractions: np.ndarray,
) -> sparse.csr_array:
    """Return the symmetric rows of G at `nodes` in 1/m², not yet divided by the nodes' masses.

    The fractions are those of the cell round each node, and of each cell between nodes, that are
    plate. The rows are summed over the links from a node to its four neighbours.
    """
    lattice, is_unknown = ghosts.lattice, ghosts.is_unknown
    nearby = np.unique(lattice.laplacian(nodes).indices)
    nearby_ghosts = nearby[~is_unknown[nearby]]
    is_free_ghost = np.zeros(lattice.size, bool)
    is_free_ghost[nearby_ghosts] = ghosts.boundary.is_free(lattice.indices(nearby_ghosts))

    rows = sparse.csr_array((len(nodes), lattice.size))
    for axis, (along, across) in enumerate(((1, lattice.nx), (lattice.nx, 1))):
        for offset in (-along, along):
            neighbours = nodes + offset
            is_linked = is_unknown[neighbours]
            cells = np.minimum(nodes, neighbours)
            width = (cell_fractions[cells] + cell_fractions[cells - across]) / 2
            link = np.where(is_linked, width, 0)
            # Towards a constrained edge, w falls to zero over the distance to that edge.
            to_edge = (node_fractions[nodes] - 0.5 + node_fractions[neighbours]).clip(0.5, 1.5)
            constraint = np.where(is_linked | is_free_ghost[neighbours], 0, 1 / to_edge)
            # w ∂w/∂n comes from the last link before a free edge, which may be at either end.
            near_end = np.where(is_linked & is_free_ghost[nodes - offset], _FREE_EDGE_SHARE, 0)
            far_end = np.where(is_linked & is_free_ghost[neighbours + offset], _FREE_EDGE_SHARE, 0)
            diagonal = link + constraint - near_end
            weights = np.column_stack([diagonal, (near_end + far_end) / 2 - link])
            if not section.is_bare_uniform:  # so that the loss still goes as the frequency
                thickness = section.relative_thickness
                H = (thickness[nodes] + thickness[neighbours]) / 2
                weights *= np.sqrt(section.stiffness[axis, axis]) * H[:, None] ** 2
            rows += lattice.stencil(nodes, [0, offset], weights / lattice.spacing[axis] ** 2)
    return rows
