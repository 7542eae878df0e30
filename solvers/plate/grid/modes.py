"""Natural frequencies of the very operators that the time loop steps."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, eigsh, splu

from ...errors import SceneError
from ...scene.plate import PlateScene
from ...scene.units import FREQUENCY
from ...spectrum import note_name
from ..advice import theory_warnings
from ..physics import SIXTY_DB, kappa, loss_coefficients
from .advice import shape_warnings
from .discretise import GridPlate, discretise, lattice_for
from .limits import check_cells, check_modes

# Lanczos finds the second of two equal modes late; asking for a few more keeps both.
SPARE = 4


@dataclass(frozen=True, eq=False)
class Modes:
    """The lowest modes in ascending order, equal ones repeated and rigid motion left out.

    `errors_percent` estimates each frequency's error from a grid half as fine; it is NaN where
    that grid is too coarse to tell. `t60_s` is infinite for a lossless plate.
    """

    frequencies_hz: np.ndarray
    errors_percent: np.ndarray
    t60_s: np.ndarray
    rigid_modes: int
    cells: tuple[int, int]
    warnings: tuple[str, ...]

    def summary(self) -> dict[str, Any]:
        """As plain data, with None for what is not finite."""
        return {
            "engine": "grid",
            "device": "cpu",
            "cells": list(self.cells),
            "frequencies_hz": self.frequencies_hz.tolist(),
            "notes": [note_name(frequency) for frequency in self.frequencies_hz],
            "errors_percent": [e if np.isfinite(e) else None for e in self.errors_percent.tolist()],
            "t60_s": [t if np.isfinite(t) else None for t in self.t60_s.tolist()],
            "rigid_modes": self.rigid_modes,
            "warnings": list(self.warnings),
        }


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
    if reason := growth(frequencies, rates):
        warnings.append(f"plate.decay: {reason}")
    t60 = np.divide(SIXTY_DB, rates, out=np.full(count, np.inf), where=rates > 0)
    return Modes(frequencies, errors, t60, len(plate.planes), lattice.cells, tuple(warnings))


def growth(frequencies: np.ndarray, rates: np.ndarray) -> str | None:
    """What is wrong with the scene's decay, if it gives one of these modes a negative rate."""
    if rates.min() >= 0:
        return None
    return (
        "T60 falls so steeply with frequency that, continued downwards, the mode at "
        f"{FREQUENCY.show(frequencies[rates.argmin()], 3)} would grow. "
        "Put the first point near that frequency, or bring the two times closer."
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
    root = np.sqrt(operator.areas[nodes])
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
    slopes = np.sum(vectors * (left @ operator.loss(nodes)[:, nodes] @ right @ vectors), axis=0)
    sigma0, sigma1 = loss_coefficients(scene)
    return kappa(scene.plate) * np.sqrt(values) / (2 * np.pi * size**2), sigma0 + sigma1 * slopes
