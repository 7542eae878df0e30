"""A plate's modes for any material, from those that it has with one.

The stiffness is linear in Q11, Q22, Q12 and Q66. Each of the four parts is taken over the known
modes, so another material costs one small eigenproblem (Rayleigh–Ritz). The parameters are
p = (ln E, ln(E_across / E), ln(G / E), ν).
"""

import numpy as np

from ...fem.quadrature import area_rule
from ...modal.mac import patterns_of, places_on
from ...plate.splines.eigensolver import ModeSet
from ...scene.materials import Material

_PIECES_AT_ONCE, _NODES = 200, 9


def parameters_of(solid: Material) -> np.ndarray:
    along, across, shear = solid.moduli
    return np.append(np.log([along, across / along, shear / along]), solid.poisson_ratio)


def _stiffnesses(p: np.ndarray, is_wood: bool) -> np.ndarray:
    """Q11, Q22, Q12 and Q66, along the last axis."""
    E, nu = np.exp(p[..., 0]), p[..., 3]
    across, shear = (np.exp(p[..., 1]), np.exp(p[..., 2])) if is_wood else (1, 1 / (2 + 2 * nu))
    main = E / (1 - nu**2 * across)
    return np.stack([main, main * across, main * across * nu, E * shear], axis=-1)


def _parts(modes: ModeSet) -> np.ndarray:
    """The stiffness for a unit of each, shape (4, modes, modes)."""
    space, cell, body = modes.pencil.space, modes.pencil.assembly.cell, modes.body
    mesh, shapes = space.mesh, space.spread @ modes.shapes
    (a, b), parts = mesh.grid.density * body.axes, np.zeros((4, *[len(modes.omega)] * 2))
    for first in range(0, len(mesh.level), _PIECES_AT_ONCE):
        x, y, weights = area_rule(mesh, own := slice(first, first + _PIECES_AT_ONCE), _NODES)
        places = x[:, :, None] + 1j * y[:, None, :]
        H = body.sheet.at(mesh.in_scene(places), mesh.zones[own])
        weights, pieces = (weights * H**3).ravel() * cell**2 / 12, np.arange(len(x)) + first
        aa, bb, ab = (
            space.rows(places.ravel(), pieces.repeat(_NODES**2), *ways) @ shapes
            for ways in ((a, a), (b, b), (a, 2 * b))
        )
        parts += [u.T * weights @ v for u, v in ((aa, aa), (bb, bb), (aa, 2 * bb), (ab, ab))]
    return (parts + parts.mT) / 2


class Reduced:
    """`wanted` has a column for each pattern that is to be followed."""

    def __init__(self, modes: ModeSet, wanted: np.ndarray) -> None:
        scene = modes.body.scene
        self.is_wood, self._known = scene.plate.solid.is_wood, parameters_of(scene.plate.solid)
        self._parts = _parts(modes)
        own = np.tensordot(_stiffnesses(self._known, self.is_wood), self._parts, 1)
        # Springs and tension stay as they are. Braces of the plate's own wood stiffen with it.
        self._rest = np.diag(modes.omega**2) - own
        is_fixed = scene.springs or scene.plate.tension or any(b.material for b in scene.braces)
        self._rest_power = float(not is_fixed or any(not b.material for b in scene.braces))
        patterns, (points, is_on) = patterns_of(modes), places_on(scene.region)
        if len(modes.body.planes) == 3:  # a mass tilts a free plate's modes, and no name says how
            planes = np.linalg.qr(np.column_stack([is_on, points * is_on[:, None]]))[0]
            patterns -= planes @ (planes.T @ patterns)
        self._overlaps, self._gram = wanted.T @ patterns, patterns.T @ patterns

    def solve(self, p: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """ln of each frequency in Hz, and the index of the mode that is most like each pattern."""
        gain = np.exp(self._rest_power * (p[..., 0] - self._known[0]))[..., None, None]
        matrix = np.tensordot(_stiffnesses(p, self.is_wood), self._parts, 1) + gain * self._rest
        values, vectors = np.linalg.eigh(matrix)
        sizes = (vectors * (self._gram @ vectors)).sum(axis=-2, keepdims=True)
        followed = ((self._overlaps @ vectors) ** 2 / sizes).argmax(axis=-1)
        return np.log(values.clip(1e-12)) / 2 - np.log(2 * np.pi), followed
