"""Carrying the waves across an edit, so that they go on in the new scene.

An edit does no work on them: they never leave it with more energy than they came with.
"""

import numpy as np
from scipy import ndimage

from .lattice import Lattice
from .operator import Operator
from .setup import MEMORY, PRESSURE, RISE, Setup

# A cell whose density changes by more than this factor starts again from its neighbours.
_CONTRAST = 4.0
_SWEEPS = 4


def carried(old: Setup, new: Setup, state: np.ndarray, step: int) -> np.ndarray:
    """The state for the new set-up, which is at `step`."""
    before, after = old.operator, new.operator
    if before is not after:
        energy = before.energy(state[PRESSURE], state[RISE])
        state[RISE] *= new.plan.dt / old.plan.dt
        if before.lattice == after.lattice:
            _mend(before, after, state)
        else:
            state = _regridded(before, after, state)
        if (now := after.energy(state[PRESSURE], state[RISE])) > max(energy, 0):
            state[[PRESSURE, RISE, MEMORY, MEMORY + 1]] *= np.sqrt(max(energy, 0) / now)
    if before is not after or old.scene.sources != new.scene.sources:
        _balance(new, state[RISE], step)
    return state


def _mend(before: Operator, after: Operator, state: np.ndarray) -> None:
    """Smooth over the cells that a wall has left or crossed, from their own side of it."""
    was_open, is_open = before.links > 0, after.links > 0
    lighter, heavier = (
        a.lightness > _CONTRAST * b.lightness for a, b in ((after, before), (before, after))
    )
    known = before.moves & after.moves & ~lighter & ~heavier
    opened = is_open & ~was_open
    is_touched = (
        ~known | opened[0] | opened[1] | np.roll(opened[0], -1, 1) | np.roll(opened[1], -1, 0)
    )
    state[:MEMORY] *= known
    state[MEMORY:] *= was_open & is_open

    nx, nodes = after.lattice.shape[1], np.flatnonzero(is_touched & after.moves)
    x, y = after.links.reshape(2, -1)
    near = nodes + np.array([0, -1, 1, -nx, nx])[:, None]
    links = np.stack(
        [after.lightness.ravel()[nodes], x[nodes], x[nodes + 1], y[nodes], y[nodes + nx]]
    )
    values, is_known = state[:MEMORY].reshape(MEMORY, -1), (known | ~after.moves).ravel()
    for _ in range(_SWEEPS):
        weights = links * is_known[near]
        total = weights.sum(axis=0)
        values[:, nodes] = (values[:, near] * weights).sum(axis=1) / total.clip(1e-30)
        is_known[nodes] = total > 0


def _regridded(before: Operator, after: Operator, state: np.ndarray) -> np.ndarray:
    """On another grid. What lay beyond the old one fades out over a few cells."""
    old, new = before.lattice, after.lattice
    result = np.zeros((len(state), *new.shape), np.float32)
    scale, offset = new.spacing / old.spacing, (new.origin - old.origin) / old.spacing
    away, nearest = ndimage.distance_transform_edt(~before.moves, return_indices=True)  # type: ignore
    fade = np.cos(np.pi / 2 * ((away - 1) / 8).clip(0, 1)) ** 2
    for plane, target in zip(state[:MEMORY], result, strict=False):
        filled = plane[tuple(nearest)] * fade
        target[:] = after.moves * ndimage.affine_transform(
            filled, np.diag(scale[::-1]), offset[::-1].tolist(), new.shape
        )
    result[MEMORY - 1] = result[MEMORY - 1].clip(0)
    return result


def _rooms(operator: Operator) -> tuple[np.ndarray, np.ndarray]:
    """The number of the connected room of each node, and whether each room is sealed."""
    lattice, moves = operator.lattice, operator.moves
    graph = np.zeros(np.multiply(lattice.shape, 2), bool)
    graph[1::2, 1::2], (graph[1::2, ::2], graph[::2, 1::2]) = moves, operator.links > 0
    labels, count = ndimage.label(graph)  # type: ignore
    vents = _in_layers(lattice) | ~moves
    for axis in (0, 1):  # a link to a still node is a soft wall
        is_soft = (operator.links[axis] > 0) & (moves != np.roll(moves, 1, 1 - axis))
        vents |= is_soft | np.roll(is_soft, -1, 1 - axis)
    if operator.friction is not None:
        vents |= operator.friction > 0
    rooms = labels[1::2, 1::2]
    return rooms, np.bincount(rooms.ravel(), vents.ravel(), count + 1) == 0


def _in_layers(lattice: Lattice) -> np.ndarray:
    outside = np.ones(lattice.shape, bool)
    outside[lattice.tank] = False
    return outside


def _balance(setup: Setup, rise: np.ndarray, step: int) -> None:
    """Make each sealed room fill at just the rate of its own sources.

    Any other rate, left by a wall that has swept past or a source that has gone, would last for
    ever, and the pressure would climb without bound.
    """
    rooms, is_sealed = _rooms(setup.operator)
    if is_sealed.any():
        inertia = setup.operator.inertia.ravel()
        excess = inertia * (rise.ravel() - setup.loads.pushed(step))
        flows, sizes = (np.bincount(rooms.ravel(), v, len(is_sealed)) for v in (excess, inertia))
        rise -= np.divide(flows, sizes, out=np.zeros(len(sizes)), where=is_sealed & (sizes > 0))[
            rooms
        ]
