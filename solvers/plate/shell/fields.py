"""The displacement and the stress of a run at the nodes of a lattice, for pictures."""

from functools import cached_property

import numpy as np

from ..theory.kirchhoff import von_mises
from .polar_grid import PolarGrid
from .setup import ShellSetup


class ShellFieldSampler:
    """Sums a run's fields from its modal coordinates, at each node of `layout`."""

    def __init__(self, setup: ShellSetup) -> None:
        self._cap = setup.cap
        self._model = model = setup.model
        self._grid = PolarGrid(setup.cap, model.resolution.wavenumber, model.order_count)
        self.layout = self._grid.layout
        profiles = self._grid.extend_displacement(model.displacement_profiles, model.orders)
        self._displacement_profiles = model.split_by_order(profiles, 0)

    @cached_property
    def _curvature_profiles(self) -> np.ndarray:
        """A, B and C at the polar grid's radii, shape (3, m, modes of that m, radii)."""
        model = self._model
        return model.split_by_order(self._grid.extend(model.curvature_profiles, model.orders), 1)

    @cached_property
    def _airy_profiles(self) -> np.ndarray:
        """The same of the Airy function for each entry of K̂, shape (3, m, Gauss radii, radii)."""
        orders = np.arange(self._model.order_count)
        return self._grid.extend(self._model.airy_profiles, orders[:, None])

    def displacement(self, q: np.ndarray) -> np.ndarray:
        """Return the displacement in metres."""
        spectrum = self._model.coordinates_by_order(q) @ self._displacement_profiles
        return self._cap.thickness * self._grid.to_lattice(spectrum.swapaxes(0, 1))

    def von_mises_stress(self, q: np.ndarray, gaussian_curvature: np.ndarray) -> np.ndarray:
        """Return the von Mises stress on the +z face in pascals, from q and K̂ by symmetry class."""
        model, grid = self._model, self._grid
        curvatures = model.coordinates_by_order(q) @ self._curvature_profiles
        K_hat = model.transform.group_by_order(gaussian_curvature).swapaxes(0, 1)
        rr, tt, rt = self._cap.face_stresses(curvatures, K_hat @ self._airy_profiles).swapaxes(1, 2)
        return von_mises(
            grid.to_lattice(rr), grid.to_lattice(tt), grid.to_lattice(rt, is_twist=True)
        )
