"""The perfectly matched layer beyond an open side (Grote and Sim 2010).

It stretches x by 1 + σx / s, and y likewise, where s stands for d/dt. With s taken by the
trapezoidal rule, and α = σx dt / 2, β = σy dt / 2, a step of d = p − p⁻ is

    d⁺ = d + (G (Dx ux + a Dy uy) − 2 (α + β) d − 4 α β p) / ((1 + α) (1 + β)),

and in Dx each difference Δ has φ = ((β − α) Δ + μ) / (1 + α) added, with a memory μ⁺ = 2 φ − μ
for each link. In Dy, α and β change places.

Such a layer can give energy to a wave that dies away into it. In open space that is far outweighed
by what the wave radiates, but an obstacle in a duct can trap a mode, which would then grow for
ever. So across the mouth of a duct Dy takes α as zero. That layer is passive for every wave, and
still perfectly matched to a plane one; it returns more of a wave that zigzags.
"""

from dataclasses import dataclass

import numpy as np

from .operator import Operator

# σ rises as this power of the depth, and would send back this much of a wave that came head on.
# At an angle θ it sends back that to the power cos θ, which is why it is so small.
_POWER = 3.0
_ECHO = 1e-18
# At the ends of a channel that can trap a mode, a gentle rise matters more.
_CHANNEL_ECHO = 1e-5
# A link that is this much weaker than the fluid beside it is the wall of a duct.
_BARRIER = 0.1


@dataclass(frozen=True, eq=False)
class Damping:
    """σ dt / 2 along one axis: at each node, and at the link before each node and the last.

    `matched` has a row for the low and the high layer of the other axis: 1 for each of these links
    that it stretches, and 0 in the mouth of a duct.
    """

    nodes: np.ndarray
    links: np.ndarray
    matched: np.ndarray


def damping(operator: Operator, axis: int, can_trap: bool) -> Damping:
    """An empty tank of one medium cannot trap a mode."""
    lattice = operator.lattice
    tank, count = lattice.span(axis), lattice.shape[1 - axis]
    places, profile = np.arange(2 * count + 1) / 2, np.zeros(2 * count + 1)
    strides = (1, lattice.shape[1]) if axis == 0 else (lattice.shape[1], 1)
    ends = (tank.start, tank.start - places), (tank.stop - 1, places - tank.stop)
    echo = _CHANNEL_ECHO if can_trap and not any(lattice.layers(1 - axis)) else _ECHO
    for layer, (end, depth) in zip(lattice.layers(axis), ends, strict=True):
        if layer:
            side = end * strides[0] + np.arange(lattice.shape[axis]) * strides[1]
            courant = operator.courant_at(side) * lattice.aspect ** (axis / 2)
            peak = -(_POWER + 1) * np.log(echo) * courant / (4 * layer)
            profile += peak * (depth / layer).clip(0, 1) ** _POWER
    across, matched = lattice.span(1 - axis), np.ones((2, count + 1), np.float32)
    for row, layer, line in zip(
        matched, lattice.layers(1 - axis), (across.start, across.stop - 1), strict=True
    ):
        row[_ducts(operator, axis, line)] = not (layer and can_trap)
    if not all(lattice.layers(1 - axis)):  # a lone layer may reach past the middle of the grid
        matched[:] = matched.min(axis=0)
    return Damping(profile[1::2].astype(np.float32), profile[::2].astype(np.float32), matched)


def _ducts(operator: Operator, axis: int, line: int) -> slice:
    """The links along an axis, on one line of nodes, from the first barrier to the last."""
    links, moves, lightness = (
        np.take(values, line, axis)
        for values in (operator.links[axis], operator.moves, operator.lightness)
    )
    is_barrier = links < _BARRIER * np.maximum(lightness, np.roll(lightness, 1))
    is_barrier |= moves != np.roll(moves, 1)
    tank, (low, high) = operator.lattice.span(axis), operator.lattice.layers(axis)
    first, last = tank.start + bool(low), tank.stop - bool(high)
    barriers = first + np.flatnonzero(is_barrier[first : last + 1])
    has_duct = len(barriers) > 1 and moves[barriers[0] : barriers[-1]].any()
    return slice(barriers[0], barriers[-1] + 1) if has_duct else slice(0)
