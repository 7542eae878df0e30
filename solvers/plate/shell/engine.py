"""The shell engine's entry points: find a scene's modes, start a run of it, or inspect it."""

from typing import TYPE_CHECKING, Any

from ...core.progress import Progress
from ...results.simulation import RunOptions
from ...scene.plate.schema import PlateScene
from .diagnostics import survey
from .eigenmodes import solve_modes
from .gong import Gong

if TYPE_CHECKING:
    from .simulation import ShellSimulation

__all__ = ["inspect", "solve_modes", "start_simulation"]


def start_simulation(
    scene: PlateScene, options: RunOptions, progress: Progress
) -> "ShellSimulation":
    """Set a run up, ready to be advanced. The caller may add to its `evidence` and `warnings`."""
    from .simulation import ShellSimulation  # it loads wgpu, which a list of modes does not need

    progress.check()
    simulation = ShellSimulation(
        Gong(scene), options.device, options.frames, options.gpu, options.watched
    )
    progress.report(1.0)
    return simulation


def inspect(scene: PlateScene) -> dict[str, Any]:
    """Return the resolution, the number of steps and the warnings that a run would have."""
    return survey(Gong(scene))
