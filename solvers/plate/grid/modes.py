"""Natural frequencies of the very operators that the time loop steps."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, eigsh, splu

from ...core.errors import SceneError
from ...scene.plate.schema import PlateScene
from ..theory.decay import loss_coefficients
from ..theory.kirchhoff import stiffness_parameter, surface_density
from .discretise import GridPlate

# Lanczos finds the second of two equal modes late; asking for a few more keeps both.
SPARE = 4


def lowest_modes(scene: PlateScene, plate: GridPlate, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The frequency in Hz, and the rate of decay in 1/s, of the first `count` bending modes."""
    omega, rates, _ = solve_eigenproblem(scene, plate, count)
    return omega / (2 * np.pi), rates


def solve_eigenproblem(
    scene: PlateScene, plate: GridPlate, count: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return ω in rad/s, σ in 1/s, and the shapes at unit modal mass, of the lowest modes."""
    operator, rigid = plate.operator, len(plate.planes)
    nodes, size = operator.moving, scene.region.size.max()
    if 4 * count > len(nodes) or rigid + count + SPARE >= len(nodes):
        raise SceneError(
            f"{len(nodes)} nodes are too few for {count} modes. Raise run.cells, or ask for fewer.",
            "run.cells",
        )
    root = np.sqrt(operator.masses[nodes])
    left, right = sparse.diags_array(root), sparse.diags_array(1 / root)
    stiffness = sparse.csc_array(size**4 * (left @ operator.stiffness(nodes)[:, nodes] @ right))
    # Shifted to be positive definite, so that it needs no pivoting and keeps a symmetric ordering.
    factors = splu(
        sparse.csc_array(stiffness + 10 * sparse.eye_array(len(nodes))),
        permc_spec="MMD_AT_PLUS_A",
        diag_pivot_thresh=0,
        options={"SymmetricMode": True},
    )
    inverse = LinearOperator(stiffness.shape, factors.solve, dtype=float)  # pyright: ignore[reportCallIssue]
    start = np.random.default_rng(0).standard_normal(len(nodes))
    values, vectors = eigsh(stiffness, rigid + count + SPARE, sigma=-10, OPinv=inverse, v0=start)
    wanted = np.argsort(values)[rigid : rigid + count]
    values, vectors = values[wanted], vectors[:, wanted]
    if values[0] <= 1e-13 * operator.top * size**4:
        raise SceneError(
            "the lowest mode is lost in rounding. If a neck or a support is finer than a cell, "
            "raise run.cells; if the plate is 200 times longer than wide, widen it.",
            "run.cells",
        )
    slopes, touches = (
        np.sum(vectors * (left @ rows(nodes)[:, nodes] @ right @ vectors), axis=0)
        for rows in (operator.loss, operator.touch)
    )
    sigma0, sigma1 = loss_coefficients(scene)
    omega = stiffness_parameter(scene.plate) * np.sqrt(values) / size**2
    shapes = right @ vectors / np.sqrt(surface_density(scene.plate))
    return omega, sigma0 + sigma1 * slopes + touches / 2, _fix_signs(shapes)


def _fix_signs(shapes: np.ndarray) -> np.ndarray:
    """Return the columns with the signs that make the first large value of each positive."""
    first = (abs(shapes) > 0.43 * abs(shapes).max(axis=0)).argmax(axis=0)
    return shapes * np.sign(shapes[first, np.arange(len(first))])
