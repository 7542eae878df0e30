"""The perfectly matched layer beyond an open side (Grote and Sim 2010).

It stretches x by 1 + σx / s, and y likewise, where s stands for d/dt. With s taken by the
trapezoidal rule, and α = σx dt / 2, β = σy dt / 2, a step of d = p − p⁻ is

    d⁺ = d + (G (Dx ux + a Dy uy) − 2 (α + β) d − 4 α β p) / ((1 + α) (1 + β)),

and in Dx each difference Δ has φ = ((β − α) Δ + μ) / (1 + α) added, with a memory μ⁺ = 2 φ − μ
for each link. In Dy, α and β change places.
"""

from dataclasses import dataclass

import numpy as np

from .lattice import LAYER
from .operator import Operator

# σ rises as this power of the depth, and would send back this much of a wave that came head on.
_POWER = 3.0
_ECHO = 1e-9


@dataclass(frozen=True, eq=False)
class Damping:
    """σ dt / 2 along one axis: at each node, and at the link before each node and the last."""

    nodes: np.ndarray
    links: np.ndarray


def damping(operator: Operator, axis: int) -> Damping:
    lattice = operator.lattice
    tank, count = lattice.span(axis), lattice.shape[1 - axis]
    places, profile = np.arange(2 * count + 1) / 2, np.zeros(2 * count + 1)
    strides = (1, lattice.shape[1]) if axis == 0 else (lattice.shape[1], 1)
    ends = (tank.start, tank.start - places), (tank.stop - 1, places - tank.stop)
    for layer, (end, depth) in zip(lattice.layers(axis), ends, strict=True):
        side = end * strides[0] + np.arange(lattice.shape[axis]) * strides[1]
        courant = operator.courant_at(side) * lattice.aspect ** (axis / 2)
        peak = -(_POWER + 1) * np.log(_ECHO) * courant / (4 * LAYER)
        profile += bool(layer) * peak * (depth / LAYER).clip(0, 1) ** _POWER
    return Damping(profile[1::2].astype(np.float32), profile[::2].astype(np.float32))
