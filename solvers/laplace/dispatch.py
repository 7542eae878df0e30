"""The entry points for a Laplace scene: starting its solve, and inspecting it without one.

Numba and wgpu take a second to import, so they are imported late, where that can be cancelled.
"""

from typing import TYPE_CHECKING, Any

from ..core.errors import SceneError
from ..core.progress import NO_PROGRESS, Progress
from ..results.simulation import RunOptions
from ..scene.laplace.schema import LaplaceScene
from .long_calls import call_with_warm_up
from .problem import LaplaceProblem

if TYPE_CHECKING:
    from .simulation import LaplaceSimulation


def start_simulation(
    scene: LaplaceScene, options: RunOptions, progress: Progress
) -> "LaplaceSimulation":
    """Set a scene up and solve its first round. `progress` can cancel the later rounds too."""
    simulation_class = call_with_warm_up(progress, _import_simulation)
    return simulation_class(scene, options, progress)


def _import_simulation() -> type["LaplaceSimulation"]:
    from .simulation import LaplaceSimulation

    return LaplaceSimulation


def _import_refinement() -> None:
    from . import diagnostics, refinement  # noqa: F401


def inspect(scene: LaplaceScene, progress: Progress = NO_PROGRESS) -> dict[str, Any]:
    """Return a scene's size, the charges of its first round, its tolerance and its warnings.

    Nothing is solved. If the solver would refuse the scene, the reason is its only warning.
    """
    call_with_warm_up(progress, _import_refinement)
    from .diagnostics import problem_warnings
    from .refinement import choose_tolerance, plan_first_round

    width, height = scene.region.size.tolist()
    geometry = {
        "kind": scene.kind,
        "width_m": width,
        "height_m": height,
        "area_m2": scene.region.area,
        "holes": len(scene.holes),
    }
    try:
        problem = LaplaceProblem(scene, progress.part(0, 0.3))
        charges = scene.run.charges
        if not charges:
            charges = plan_first_round(problem, progress.part(0.3, 1)).count_sources()
    except SceneError as refusal:
        return geometry | {"warnings": [str(refusal)]}
    return geometry | {
        "first_charges": charges,
        "tolerance": choose_tolerance(problem),
        "warnings": problem_warnings(problem),
    }
