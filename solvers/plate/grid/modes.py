"""Natural frequencies of the very operators that the time loop steps."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, eigsh, splu

from ...core.errors import SceneError
from ...scene.plate.schema import PlateScene
from ..diagnostics import theory_warnings
from ..modes import Modes, t60_of
from ..theory.decay import describe_growth, loss_coefficients
from ..theory.kirchhoff import stiffness_parameter
from .diagnostics import shape_warnings
from .discretise import GridPlate, discretise, lattice_for
from .limits import check_cells, check_modes

# Lanczos finds the second of two equal modes late; asking for a few more keeps both.
SPARE = 4


def grid_modes(scene: PlateScene, count: int) -> Modes:
    lattice = lattice_for(scene)
    check_cells(lattice)
    check_modes(lattice, count)
    plate = discretise(scene)
    frequencies, rates = lowest_modes(scene, plate, count)
    try:
        coarse = scene.edited({"run.cells": scene.run.cells // 2})
        # The difference is three times the error at second order; clamped edges fall short of that.
        errors = 50 * abs(lowest_modes(coarse, discretise(coarse), count)[0] / frequencies - 1)
    except SceneError:
        errors = np.full(count, np.nan)
    warnings = theory_warnings(scene) + shape_warnings(scene, lattice)
    if (poor := np.flatnonzero(errors > 2)).size:
        warnings.append(f"run.cells: mode {poor[0] + 1} may be over 2% out. Raise run.cells.")
    if reason := describe_growth(frequencies, rates):
        warnings.append(f"plate.decay: {reason}")
    return Modes(
        frequencies, errors, t60_of(rates), len(plate.planes), lattice.cells, tuple(warnings)
    )


def lowest_modes(scene: PlateScene, plate: GridPlate, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The frequency in Hz, and the rate of decay in 1/s, of the first `count` bending modes."""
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
    return stiffness_parameter(scene.plate) * np.sqrt(values) / (
        2 * np.pi * size**2
    ), sigma0 + sigma1 * slopes + touches / 2
