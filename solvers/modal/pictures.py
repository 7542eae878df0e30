"""Mode shapes on a lattice, for thumbnails, sheets, nodal lines and animation."""

import numpy as np

from ..results.field import Snapshot
from .basis import LatticeSampler
from .model import ModalModel


def mode_planes(model: ModalModel, sampler: LatticeSampler, modes: slice) -> np.ndarray:
    """Return some modes' displacements in f32, shape (modes, nodes), each with a peak of 1."""
    planes = sampler.displacements(model.coefficients[:, modes])
    return (planes / abs(planes[:, sampler.is_inside]).max(axis=1, keepdims=True)).astype("f4")


def mode_snapshot(model: ModalModel, sampler: LatticeSampler, index: int) -> Snapshot:
    """Return the shape of one mode, counted from 0, with a peak of 1."""
    (plane,) = mode_planes(model, sampler, np.s_[index : index + 1])
    return Snapshot.from_nodes(sampler.layout, 0.0, plane)
