"""The grid engine as other packages see it: a plate's modes, a run of it, and a run's cost.

Importing this module loads neither Numba nor wgpu.
"""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ...core.errors import SceneError
from ...core.progress import NO_PROGRESS, Progress
from ...modal.damping import Damping
from ...modal.model import ModalModel
from ...results.simulation import RunOptions
from ...scene.plate.schema import PlateScene
from ..diagnostics import theory_warnings
from ..theory.decay import decay_warnings
from ..theory.kirchhoff import surface_density
from .basis import GridBasis
from .diagnostics import shape_warnings
from .discretise import discretise, lattice_for
from .limits import check_cells, check_modes
from .modes import solve_eigenproblem
from .setup import Setup
from .survey import survey

if TYPE_CHECKING:
    from .simulation import GridSimulation


def solve_modes(
    scene: PlateScene, count: int, progress: Progress = NO_PROGRESS
) -> ModalModel[GridBasis]:
    """Find the lowest `count` elastic modes of the operators that the time loop steps.

    The rates of decay include the fingers, to first order: they do not couple the modes.
    """
    lattice = lattice_for(scene)
    check_cells(lattice)
    check_modes(lattice, count)
    progress.check()
    plate = discretise(scene)
    omega, rates, shapes = solve_eigenproblem(scene, plate, count)
    progress.update(0.8)
    errors = _estimate_errors(scene, omega)
    warnings = theory_warnings(scene) + shape_warnings(scene, lattice)
    poor = np.flatnonzero(errors > 0.02)
    if poor.size:
        warnings.append(f"run.cells: mode {poor[0] + 1} may be over 2% out. Raise run.cells.")
    progress.report(1.0)
    return ModalModel(
        engine="grid",
        omega=omega,
        errors=errors,
        damping=replace(Damping.of(omega, rates), decay_rates=rates.clip(0)),
        basis=GridBasis(scene, plate.operator),
        coefficients=shapes,
        rigid_coefficients=plate.rigid_motions().T / np.sqrt(surface_density(scene.plate)),
        warnings=(*warnings, *decay_warnings(omega, rates)),
    )


def _estimate_errors(scene: PlateScene, omega: np.ndarray) -> np.ndarray:
    """Estimate each frequency's relative error from a grid half as fine. NaN if that fails."""
    try:
        coarse = scene.edited({"run.cells": scene.run.cells // 2})
        coarse_omega = solve_eigenproblem(coarse, discretise(coarse), len(omega))[0]
    except SceneError:
        return np.full(len(omega), np.nan)
    # The difference is three times the error at second order; clamped edges fall short of that.
    return abs(coarse_omega / omega - 1) / 2


def start_simulation(
    scene: PlateScene, options: RunOptions, progress: Progress = NO_PROGRESS
) -> "GridSimulation":
    """Set up a run of a struck plate. The caller may add to its `evidence` and its `warnings`."""
    from .simulation import GridSimulation  # late, since it loads wgpu

    progress.check()
    setup = Setup.of(scene)
    progress.update(0.7)
    simulation = GridSimulation(setup, options.device, options.frames, options.gpu, options.watched)
    progress.report(1.0)
    return simulation


def inspect(scene: PlateScene) -> dict[str, Any]:
    """Return a run's `cells`, `steps` and `warnings`, without building its operators.

    A run that would be refused has no `steps`, and the reason is its last warning.
    """
    return survey(scene)
