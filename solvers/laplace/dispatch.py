"""From a Laplace scene to a solve of it, or a survey."""

from typing import Any

from ..core.errors import SceneError
from ..core.progress import Progress
from ..results.simulation import RunOptions
from ..scene.laplace.schema import LaplaceScene
from .diagnostics import about_problem
from .problem import Problem
from .refinement import first_sizes, tolerance_of
from .simulation import LaplaceSimulation


def start_simulation(
    scene: LaplaceScene, options: RunOptions, progress: Progress
) -> LaplaceSimulation:
    return LaplaceSimulation(scene, options.device, options.gpu, options.watched)


def survey(scene: LaplaceScene) -> dict[str, Any]:
    """What can be said without solving it."""
    region = scene.region
    width, height = region.size.tolist()
    facts = {"kind": scene.kind, "width_m": width, "height_m": height, "area_m2": region.area}
    facts["holes"] = len(scene.holes)
    try:
        problem = Problem(scene)
        if not (count := scene.run.charges):
            placer, sizes = first_sizes(problem)
            count = placer.count(sizes)
    except SceneError as refusal:
        return facts | {"warnings": [str(refusal)]}
    return facts | {
        "first_charges": count,
        "tolerance": tolerance_of(problem),
        "warnings": list(about_problem(problem)),
    }
