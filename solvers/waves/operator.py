"""The tank's stiffness and mass, from its energy.

With links g (the open part of a face over ρ) and masses m (the open part of a cell over ρ c²), and
Dx p = δx(g δx p), Dy likewise, and a = (hx / hy)², one step is

    p⁺ − 2 p + p⁻ = G (Dx ux + a Dy uy),    G = (c₀ dt / hx)² / m.

At second order ux = uy = p. At fourth order

    ux = p − w Dx p + G (Dx p + a Dy p) / 12,    w = 1 / (12 g),    and uy likewise.

The term in w makes Dx the stencil (−1/12, 4/3, −5/2, 4/3, −1/12). The term in G makes the step
fourth order in time as well (Dablain 1986). Both are left out at cells that a wall cuts, so nothing
reaches across one. The operator is symmetric, and no row of it outweighs its mass: see `_steadied`.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from scipy import ndimage

from ..scene.waves.media import ABSORBING, SOFT
from ..scene.waves.schema import OPEN, Patch, Tank
from . import soft
from .cover import SEAL, Cover
from .cutcells import Cuts
from .filling import Faces, Filling
from .lattice import Lattice

# The largest eigenvalue of the step may be this part of the 4 at which leapfrog blows up.
_HEADROOM = 0.98


def _after(values: np.ndarray, axis: int) -> np.ndarray:
    """The values of the next nodes along x (0) or y (1). The grid's rim is still."""
    return np.roll(values, -1, 1 - axis)


def _before(values: np.ndarray, axis: int) -> np.ndarray:
    return np.roll(values, 1, 1 - axis)


@dataclass(frozen=True, eq=False)
class Operator:
    """Arrays are f32 over the lattice. `links[axis]` joins a node to the one before it.

    `gain` is G, which is zero at a still node, and `bend` is w. An absorbing wall adds
    `friction` × (p⁺ − p⁻) to the left side. `lightness` is ρ₀ / ρ, `speed` is c / c₀, and
    `courant` is c₀ dt / hx.
    """

    lattice: Lattice
    order: int
    courant: float
    links: np.ndarray
    gain: np.ndarray
    bend: np.ndarray
    friction: np.ndarray | None
    lightness: np.ndarray
    speed: np.ndarray
    is_regular: np.ndarray
    cover: Cover
    cuts: Cuts

    @classmethod
    def of(cls, tank: Tank, patches: tuple[Patch, ...], lattice: Lattice, dt: float) -> "Operator":
        cover = Cover.of(tank, patches, lattice)
        filling, still = (
            Filling.of(tank, cover, lattice),
            soft.held_still(cover.soft, lattice.cells),
        )
        faces, is_regular = filling.links, filling.is_whole
        if still.any():
            soft.reweigh(faces, still, cover.soft)
            is_regular = is_regular & np.logical_not(ndimage.binary_dilation(still))

        lightness, courant = filling.lightness, tank.fluid.speed * dt / lattice.spacing[0]
        moves = _spread(lattice, (filling.mass > 0) & ~still)
        outward = _spread(lattice, filling.mass * lightness / filling.compliance)
        links = _links(lattice, faces, outward)
        links *= _after_either(moves)
        bend = np.zeros_like(links[0])
        if tank.order == 4:
            widest = np.maximum.reduce([*links, _after(links[0], 0), _after(links[1], 1)])
            np.divide(1 / 12, widest, out=bend, where=_spread(lattice, is_regular) & (widest > 0))

        mass, drag = filling.mass, None
        if any(patch.medium == ABSORBING for patch in patches):
            drag, overlap = _absorbers(cover, filling.cuts, lattice)
            mass = mass - overlap * filling.compliance
            drag = _spread(lattice, drag * np.sqrt(lightness * filling.compliance))
        mass = _steadied(_spread(lattice, mass), moves, links, bend, lattice.aspect, courant)
        gain = np.divide(courant**2, mass, out=np.zeros_like(mass), where=moves & (mass > 0))
        friction = None if drag is None else (drag * gain / (2 * courant)).astype(np.float32)
        return cls(
            lattice, tank.order, float(courant), links, gain, bend, friction,
            _spread(lattice, lightness), _spread(lattice, np.sqrt(lightness / filling.compliance)),
            _spread(lattice, is_regular), cover, filling.cuts,
        )  # fmt: skip

    @cached_property
    def moves(self) -> np.ndarray:
        return self.gain > 0

    @property
    def inertia(self) -> np.ndarray:
        """1 / G, and zero at a still node."""
        return np.divide(1, self.gain, out=np.zeros_like(self.gain), where=self.moves)

    def courant_at(self, nodes: np.ndarray) -> float:
        """c dt / hx in the medium that most of these nodes are in."""
        nodes = nodes[self.moves.ravel()[nodes]]
        return self.courant * (float(np.median(self.speed.ravel()[nodes])) if len(nodes) else 1)

    def force(self, p: np.ndarray) -> np.ndarray:
        """Dx ux + a Dy uy."""

        def second(u: np.ndarray, axis: int) -> np.ndarray:
            flux = self.links[axis] * (u - _before(u, axis))
            return _after(flux, axis) - flux

        x, y, aspect = second(p, 0), second(p, 1), self.lattice.aspect
        if self.order == 4:
            u = p + (self.bend > 0) * self.gain * (x + aspect * y) / 12
            x, y = second(u - self.bend * x, 0), second(u - self.bend * y, 1)
        return (x + aspect * y) * self.moves

    def energy(self, p: np.ndarray, d: np.ndarray) -> float:
        """What a step conserves where nothing absorbs, for d = p − p⁻. Its scale is arbitrary."""
        return (
            float((self.inertia * d**2 - (p - d) * self.force(p)).sum(dtype=float))
            / self.lattice.aspect**0.5
        )


def _spread(lattice: Lattice, values: np.ndarray) -> np.ndarray:
    """From the tank's cells to all the nodes. A layer carries on what meets its side."""
    spread = np.zeros(lattice.shape, values.dtype)
    layers = lattice.layers(1), lattice.layers(0)
    spread[lattice.span(1, True), lattice.span(0, True)] = np.pad(values, layers, mode="edge")
    return spread


def _after_either(moves: np.ndarray) -> np.ndarray:
    """The links that have a moving node at one end at least."""
    return np.stack([moves | _before(moves, axis) for axis in (0, 1)])


def _links(lattice: Lattice, faces: Faces, outward: np.ndarray) -> np.ndarray:
    """`outward` is the link from each cell of a layer to the next one out."""
    links = np.zeros((2, *lattice.shape), np.float32)
    for axis in (0, 1):
        # Views in which the axis is the first.
        own, inner, out = (
            np.moveaxis(array, 1 - axis, 0) for array in (links[axis], faces[axis].copy(), outward)
        )
        tank, whole = lattice.span(axis), lattice.span(axis, True)
        # A soft side is half a cell from the last node.
        for end, condition in zip((0, -1), lattice.sides[axis], strict=True):
            inner[end] *= {OPEN: 1, SOFT: 2}.get(condition, 0)
        own[whole.start + 1 : whole.stop] = out[whole.start + 1 : whole.stop]
        own[tank.start : tank.stop + 1, lattice.span(1 - axis, True)] = np.pad(
            inner, ((0, 0), lattice.layers(1 - axis)), mode="edge"
        )
    return links


def _absorbers(cover: Cover, cuts: Cuts, lattice: Lattice) -> tuple[np.ndarray, np.ndarray]:
    """For walls where ∂p/∂n = −β p_t / c: Σ β × length / hy in each cell, and the area to take off.

    The cell's pressure is that at its node, a distance δ before the wall, so the wall's flow is
    out by δ β² p_tt / c². Taking δ β² × length off the area mends that.
    """
    (hx, hy), steps = lattice.spacing, np.diff(cuts.segments, axis=1)[:, 0]
    inward = steps[:, ::-1] * (1, -1)
    middles = cuts.segments.mean(axis=1)
    within = middles + 4 * SEAL * inward / np.hypot(*steps.T)[:, None]
    absorption, tree = np.zeros(len(steps)), shapely.STRtree(shapely.points(within))
    for patch, visible in zip(cover.patches, cover.visible, strict=True):
        if patch.medium == ABSORBING:
            absorption[tree.query(visible, predicate="intersects")] = patch.absorption
    reflection = np.sqrt(1 - absorption)
    beta = (1 - reflection) / (1 + reflection)
    lengths = np.hypot(*(steps * (hx, hy)).T) / hy
    beyond = ((middles - cuts.owners - 0.5) * inward).sum(axis=1)
    cell, size = cuts.owners @ (1, lattice.cells[0]), cuts.area.size
    drag, overlap = (
        np.bincount(cell, weights, size).reshape(cuts.area.shape).astype(np.float32)
        for weights in (beta * lengths, beta**2 * beyond)
    )
    return drag, overlap


def _steadied(
    mass: np.ndarray, moves: np.ndarray, links: np.ndarray, bend: np.ndarray, aspect: float,
    courant: float,
) -> np.ndarray:  # fmt: skip
    """Masses for which the step is stable, by Gershgorin's bound on each row of the operator.

    A sliver of a cell, or one at a jump in density, would need a shorter step than the rest. It
    borrows what it lacks from the cells that it is linked to, which keeps the total, and is given
    whatever they cannot spare. So the step never depends on where a wall lies.
    """

    def linked(values: np.ndarray, axis: int) -> np.ndarray:
        return links[axis] * _before(values, axis) + _after(links[axis] * values, axis)

    def row_sizes(values: np.ndarray, axis: int) -> np.ndarray:
        return (links[axis] + _after(links[axis], axis)) * values + linked(values, axis)

    ones = moves.astype(np.float32)
    x, y = (row_sizes(ones + bend * row_sizes(ones, axis), axis) for axis in (0, 1))
    needed = (x + np.float32(aspect) * y) * np.float32(courant**2 / (4 * _HEADROOM)) * ones
    mass = mass * ones
    for _ in range(2):
        if not (lack := (needed - mass).clip(0)).any():
            break
        spare = (mass - needed).clip(0)
        near = linked(spare, 0) + linked(spare, 1)
        asked = np.divide(lack, near, out=np.zeros_like(lack), where=near > 1e-20)
        demand = linked(asked, 0) + linked(asked, 1)
        lent = spare / np.maximum(demand, 1)
        mass += asked * (linked(lent, 0) + linked(lent, 1)) - lent * demand
    return np.maximum(mass, needed)
