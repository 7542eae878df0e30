"""What is doubtful about a set of modes, and what a result says of them."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...core.errors import SceneError
from ...core.units import FREQUENCY
from ...modal.state_space import Poles
from ...scene.plate.schema import PlateScene
from ..diagnostics import close_microphone_warnings, theory_warnings
from ..mode_solver import AUDIBLE, band_of
from ..modes import Modes, t60_of
from ..splines.eigensolver import PITCHED, ModeSet
from ..theory.decay import decay_rates, describe_growth

_CENT = 2 ** (1 / 1200) - 1
# Shear lowers a mode by about 1% when its wavelength is this many thicknesses.
_THIN_WAVES = 28


def _growth(scene: PlateScene, modes: ModeSet) -> str | None:
    return describe_growth(modes.omega / (2 * np.pi), decay_rates(scene, modes.omega))


def check_decay(scene: PlateScene, modes: ModeSet) -> None:
    if reason := _growth(scene, modes):
        raise SceneError(reason, "plate.decay")


def accuracy_warnings(scene: PlateScene, errors: np.ndarray) -> Iterator[str]:
    if errors.max() > 2 * max(scene.run.tolerance, _CENT):
        yield (
            f"run.tolerance: mode {errors.argmax() + 1} may be {errors.max() / _CENT:.0f} cents "
            "out. The plate has more sharp corners, small holes or brace ends than can be refined, "
            "or blunt corners on a supported edge. Round them, taper them, or use fewer."
        )


def band_warnings(scene: PlateScene, modes: ModeSet) -> Iterator[str]:
    (low, top), band = modes.omega[[0, -1]] / (2 * np.pi), band_of(scene)
    if low > band:
        limit = "is audible" if band == AUDIBLE[1] else "is slow enough for run.sample_rate"
        yield (
            f"plate: no mode {limit}. The lowest is at {FREQUENCY.show(low, 3)}, so there is only "
            "the thud of the strike. Make the plate larger or thinner."
        )
    elif top < 0.9 * band and len(modes.omega) >= scene.run.modes:
        silence = "Nothing audible is left. " * bool(top < AUDIBLE[0])
        yield (
            f"run.modes: the sum stops at mode {len(modes.omega):,}, at {FREQUENCY.show(top, 3)}, "
            f"so the band from there to {FREQUENCY.show(band, 3)} is missing. {silence}"
            'Raise run.modes, or set run.engine to "grid".'
        )


def microphone_warnings(scene: PlateScene, modes: ModeSet) -> Iterator[str]:
    yield from close_microphone_warnings(scene, modes.pencil.assembly.cell / 8)


def thin_below(modes: ModeSet) -> float:
    """The frequency up to which thin-plate theory itself is within about 1%."""
    sheet = modes.body.sheet
    return float(2 * np.pi * sheet.stiffness_parameter / (_THIN_WAVES * sheet.samples.mean()) ** 2)


def evidence_of(modes: ModeSet) -> dict[str, Any]:
    hertz, space = modes.omega / (2 * np.pi), modes.pencil.space
    good = np.append(modes.errors > 0.01, True).argmax()
    worst = modes.errors[:PITCHED].max()
    return {
        "cells": list(space.mesh.grid.counts),
        "nodes": space.size,
        "modes": len(hertz),
        "frequency_error_percent": 100 * float(worst) if np.isfinite(worst) else None,
        "within_one_percent_below_hz": float(hertz[good - 1]) if good else 0.0,
        "highest_frequency_hz": float(hertz[-1]),
        "thin_plate_below_hz": thin_below(modes),
    }


def listing(scene: PlateScene, modes: ModeSet, count: int) -> Modes:
    warnings = [*theory_warnings(scene), *accuracy_warnings(scene, modes.errors[:count])]
    if reason := _growth(scene, modes):
        warnings.append(f"plate.decay: {reason}")
    hertz, rates = modes.omega[:count] / (2 * np.pi), Poles.of(scene, modes).rates[:count]
    cells, rigid = modes.pencil.space.mesh.grid.counts, len(modes.body.planes)
    errors = 100 * modes.errors[:count]
    return Modes(hertz, errors, t60_of(rates), rigid, cells, tuple(warnings), "modal")
