"""A plate's stiffness and mass on one grid, factored, and the modes that they have."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy import sparse

from ...core.errors import SceneError
from ...fem.basis import Space
from ...fem.mesh import Grid, Mesh
from ...numerics.cholesky import Cholesky
from ...numerics.lanczos import largest
from .assembly import FILLING, Assembly

# Called now and then during long work. It may raise, to stop it.
Poll = Callable[[], object]

_ROUNDING = 5e-15


class Pencil:
    """`factor` is that of K + shift × M."""

    def __init__(self, grid: Grid, shift: float, poll: Poll) -> None:
        self.space, self.shift, self._poll = Space(Mesh(grid)), shift, poll
        self.assembly = Assembly(self.space)
        for filling in (FILLING, 1e3 * FILLING, 1e6 * FILLING):
            poll()
            stiffness, self.mass = self.assembly.matrices(filling)
            self._diagonal = stiffness.diagonal()
            poll()
            try:
                with np.errstate(invalid="raise"):
                    self.factor = Cholesky(
                        sparse.csr_array(stiffness + shift * self.mass), self.space.centres
                    )
                return
            except (np.linalg.LinAlgError, FloatingPointError):
                continue
        raise SceneError(
            "its stiffness is lost in rounding: some part is far too slender or too loosely held "
            "beside the rest. Widen it, or hold it better.",
            "outline",
        )

    @cached_property
    def rigid(self) -> np.ndarray:
        """The rigid motions as columns, each of unit modal mass."""
        mesh = self.space.mesh
        planes, points = mesh.body.planes, mesh.in_scene(self.space.centres)
        motions = planes[:, 0] + (points - mesh.body.scene.region.lower) @ planes[:, 1:].T
        return motions @ np.linalg.inv(np.linalg.cholesky(motions.T @ (self.mass @ motions))).T

    def noise(self, omega: np.ndarray, shapes: np.ndarray) -> np.ndarray:
        """The relative error that rounding the stiffness may leave in each ω."""
        energies = self._diagonal[:, None] * shapes**2
        return _ROUNDING * np.linalg.norm(energies, axis=0) / omega**2

    def lowest(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """ω in rad/s, and the shapes as columns of unit modal mass. Rigid motion is left out."""
        factor, mass = self.factor, self.mass

        def operator(columns: np.ndarray) -> np.ndarray:
            self._poll()
            return factor.forward(mass @ factor.backward(columns))

        values, vectors = largest(operator, factor.forward(mass @ self.rigid), count)
        return np.sqrt((1 / values - self.shift).clip(0)), factor.backward(vectors) / np.sqrt(
            values
        )
