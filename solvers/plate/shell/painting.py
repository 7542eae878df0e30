"""A moment on a lattice, for pictures: summed on a fine polar grid, and interpolated from there."""

from functools import cached_property

import numpy as np
from scipy import sparse

from ...numerics.interpolation import cubic_weights
from ...numerics.lattice import Lattice
from ...results.field import FieldLayout
from ..outputs import drawn_edges
from ..theory.kirchhoff import von_mises
from .gong import Gong
from .model import Model
from .recorder import face_stresses

# Samples for each of the shortest waves, on the polar grid and on the lattice.
_POLAR, _LATTICE, _CELLS = 8, 7, (96, 256)
# The field runs on along its slope for this many cells beyond the rim.
_BEYOND = 3.6


class Painter:
    def __init__(self, gong: Gong, model: Model) -> None:
        self._gong, self._model, scene, k = gong, model, gong.scene, model.resolution.wavenumber
        cells = int(np.clip(_LATTICE * k / np.pi, *_CELLS))
        lattice = Lattice.covering(
            scene.region.lower, scene.region.size, cells, nodes_on_edges=False
        )
        self.layout = FieldLayout(
            "displacement", "m", scene.region, drawn_edges(scene), lattice.origin, lattice.spacing,
            lattice.shape, np.empty(0, int), sparse.csr_array((0, lattice.size)),
        )  # fmt: skip
        r, t = gong.polar(lattice.positions(np.arange(lattice.size)))
        self._nodes, self.is_inside = np.flatnonzero(r < 1 + 2 * _BEYOND / cells), r <= 1
        step, angles = 2 * np.pi / (_POLAR * max(k, 30)), _POLAR * max(len(model.G), 12)
        # The radii begin beyond the centre, so that the cubics run through it.
        self._radii = step * (np.arange(r[self._nodes].max() // step + 5) - 1.5)
        (x, i), (y, j) = (
            np.modf(r[self._nodes] / step + 1.5),
            np.modf(t[self._nodes] / (2 * np.pi) % 1 * angles),
        )
        around = np.arange(-1, 3)
        columns = (i[:, None] + around)[..., None] * angles + (j[:, None] + around)[
            :, None
        ] % angles
        weights = cubic_weights(x)[..., None] * cubic_weights(y)[:, None]
        self._rows = sparse.csr_array(
            (weights.ravel(), columns.ravel().astype(int), 16 * np.arange(len(x) + 1)),
            shape=(len(x), len(self._radii) * angles),
        )
        waves = model.angular(np.arange(len(model.G)), 2 * np.pi * np.arange(angles) / angles)
        self._waves = [each.reshape(-1, angles) for each in waves]
        self._signs = np.sign(self._radii) ** np.arange(len(model.G))[:, None]

    @cached_property
    def _profiles(self) -> np.ndarray:
        model, r = self._model, abs(self._radii)
        parts, (inner, rim) = (
            model.profiles(r.clip(0, 1)),
            model.profiles(np.array([1 - 1e-6, 1]))[0].T,
        )
        parts[0] += np.outer(1e6 * (rim - inner), (r - 1).clip(0))
        return model.by_order(parts, 1)[:, : len(model.G)] * self._signs[:, None]

    @cached_property
    def _airy(self) -> np.ndarray:
        return self._model.stress_profiles(abs(self._radii).clip(0, 1)) * self._signs[:, None]

    def _blocks(self, slots: np.ndarray) -> np.ndarray:
        model = self._model
        return model.by_order(slots.reshape(model.kinds, -1))[:, : len(model.G)].swapaxes(0, 1)

    def _plane(self, spectrum: np.ndarray, is_twist: bool = False) -> np.ndarray:
        """From shape (m, kinds, radii)."""
        polar = spectrum.swapaxes(0, 1).reshape(-1, len(self._radii)).T @ self._waves[is_twist]
        plane = np.zeros(self.layout.nodes)
        plane[self._nodes] = self._rows @ polar.ravel()
        return plane

    def displacement(self, q: np.ndarray) -> np.ndarray:
        return self._gong.thickness * self._plane(self._blocks(q) @ self._profiles[0])

    def stress(self, q: np.ndarray, source: np.ndarray) -> np.ndarray:
        """Von Mises's, on the +z face."""
        airy = self._model.in_orders(source).swapaxes(0, 1) @ self._airy
        rr, tt, rt = face_stresses(self._gong, self._blocks(q) @ self._profiles[1:], airy)
        return von_mises(self._plane(rr), self._plane(tt), self._plane(rt, is_twist=True))
