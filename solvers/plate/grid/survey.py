"""What can be said of a scene without building its operators."""

from typing import Any

from ...core.errors import SceneError
from ...numerics.lattice import Lattice
from ...scene.plate.schema import PlateScene
from ..diagnostics import silence_warnings, theory_warnings
from .diagnostics import rounding_warnings, shape_warnings, sound_warnings
from .discretise import lattice_for
from .limits import check_cells, check_run, estimated_timing


def run_warnings(scene: PlateScene, lattice: Lattice) -> tuple[str, ...]:
    """All that a run of the scene on this lattice should warn of."""
    return (
        *theory_warnings(scene),
        *shape_warnings(scene, lattice),
        *sound_warnings(scene, lattice),
        *rounding_warnings(scene, lattice),
        *silence_warnings(scene),
    )


def survey(scene: PlateScene) -> dict[str, Any]:
    lattice = lattice_for(scene)
    facts = {"cells": list(lattice.cells)}
    try:
        check_cells(lattice)
        timing = estimated_timing(scene, lattice)
        check_run(scene, lattice, timing)
    except SceneError as refusal:
        return facts | {"warnings": [*theory_warnings(scene), str(refusal)]}
    return facts | {"steps": timing.steps, "warnings": list(run_warnings(scene, lattice))}
