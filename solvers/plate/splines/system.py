"""A plate's stiffness and mass matrices on one mesh, factorised, and their lowest eigenpairs."""

from contextlib import suppress

import numpy as np
from scipy import sparse

from ...core.cache import array_bytes
from ...core.errors import SceneError
from ...core.progress import Progress
from ...fem.assembly import assemble
from ...fem.grid import HierarchicalGrid
from ...numerics.cholesky import Cholesky
from ...numerics.lanczos import largest_eigenpairs
from .forms import FICTITIOUS_STIFFNESS, plate_forms, quadrature_order
from .plate import MeshedPlate, ThinPlate

# The relative round-off in an entry of the stiffness, as fitted to the noise in the frequencies.
_ROUNDOFF = 5e-15
# The most unknowns, and the most unknowns × modes, that the engine takes.
_MAX_UNKNOWNS = 150_000
_MAX_ENTRIES = 6e7


def check_size(grid: HierarchicalGrid, count: int) -> None:
    """Raise a `SceneError` if finding `count` modes on this grid would be too large a job."""
    unknowns = grid.estimate_unknowns()
    if unknowns > _MAX_UNKNOWNS or unknowns * count > _MAX_ENTRIES:
        raise SceneError(
            f"{count:,} modes of this plate would need about {unknowns:,} unknowns, which is too "
            "many for the modal engine. Ask for fewer, simplify it, or set run.engine to "
            '"grid".',
            "run.modes",
        )


class PlateSystem:
    """The mass matrix M, and the Cholesky factor of K + `shift` × M."""

    def __init__(self, meshed: MeshedPlate, shift: float, progress: Progress) -> None:
        self.meshed = meshed
        self.shift = shift
        order = quadrature_order(meshed.plate)
        # A larger fictitious stiffness costs accuracy, so it is used only if the factor fails.
        for fictitious in FICTITIOUS_STIFFNESS * np.array([1, 1e3, 1e6]):
            forms = progress.call(plate_forms, meshed, fictitious)
            stiffness, self.mass = assemble(meshed.basis, forms, order, progress.part(0.1, 0.7))
            self._stiffness_diagonal = stiffness.diagonal()
            shifted = sparse.csr_array(stiffness + shift * self.mass)
            with suppress(np.linalg.LinAlgError, FloatingPointError), np.errstate(invalid="raise"):
                self.factor = Cholesky(shifted, meshed.basis.centres, progress.part(0.7, 1))
                return
        raise SceneError(
            "its stiffness is lost in rounding: some part is far too slender or too loosely held "
            "beside the rest. Widen it, or hold it better.",
            "outline",
        )

    @classmethod
    def on_grid(
        cls, plate: ThinPlate, grid: HierarchicalGrid, shift: float, progress: Progress
    ) -> "PlateSystem":
        """Mesh a plate on a grid, then assemble and factorise it."""
        return cls(progress.call(MeshedPlate, plate, grid), shift, progress.part(0.1, 1))

    @property
    def nbytes(self) -> int:
        """The memory that the matrices hold."""
        return array_bytes(self) + self.factor.nbytes

    def rigid_motions(self) -> np.ndarray:
        """Return the rigid-body motions as columns, orthonormal with respect to the mass."""
        plate = self.meshed.plate
        points = self.meshed.mesh.to_scene(self.meshed.basis.centres) - plate.scene.region.lower
        motions = plate.rigid_planes[:, 0] + points @ plate.rigid_planes[:, 1:].T
        return motions @ np.linalg.inv(np.linalg.cholesky(motions.T @ (self.mass @ motions))).T

    def lowest_modes(self, count: int, progress: Progress) -> tuple[np.ndarray, np.ndarray]:
        """Return ω in rad/s, and the shapes as columns of unit modal mass, without rigid motion.

        They come from the largest eigenvalues of L⁻¹ M L⁻ᵀ, which are 1 / (ω² + shift).
        """
        factor, mass = self.factor, self.mass
        values, vectors = largest_eigenpairs(
            lambda columns: factor.forward(mass @ factor.backward(columns)),
            factor.forward(mass @ self.rigid_motions()),
            count,
            progress,
        )
        omega = np.sqrt((1 / values - self.shift).clip(0))
        return omega, progress.call(factor.backward, vectors) / np.sqrt(values)

    def roundoff_errors(self, omega: np.ndarray, shapes: np.ndarray) -> np.ndarray:
        """Estimate the relative error that round-off in the stiffness leaves in each ω."""
        energies = self._stiffness_diagonal[:, None] * shapes**2
        return _ROUNDOFF * np.linalg.norm(energies, axis=0) / omega**2
