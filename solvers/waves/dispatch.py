"""From a tank's scene to a run of it, or a survey."""

from typing import Any

from ..core.errors import SceneError
from ..core.progress import Progress
from ..results.simulation import RunOptions
from ..scene.waves.schema import WaveScene
from .cover import Cover
from .diagnostics import cells_per_wavelength, warnings_for
from .plan import Plan
from .setup import Setup
from .simulation import WaveSimulation


def start_simulation(scene: WaveScene, options: RunOptions, progress: Progress) -> WaveSimulation:
    return WaveSimulation(
        Setup.of(scene, options.watched), options.device, options.frames, options.gpu
    )


def survey(scene: WaveScene) -> dict[str, Any]:
    """What can be said without building its operator."""
    tank = scene.tank
    facts = {
        "kind": scene.kind,
        "width_m": tank.width,
        "height_m": tank.height,
        "area_m2": tank.width * tank.height,
        "holes": 0,
        "regions": len(scene.regions),
    }
    try:
        plan = Plan.of(scene)
    except SceneError as refusal:
        return facts | {"warnings": [str(refusal)]}
    return facts | {
        "cells": list(plan.lattice.cells),
        "cells_per_wavelength": cells_per_wavelength(scene, plan),
        "duration_s": plan.duration,
        "steps": plan.steps,
        "warnings": list(warnings_for(scene, plan, Cover.of(tank, scene.regions, plan.lattice))),
    }
