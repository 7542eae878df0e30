"""The shell engine's entry points: find a scene's modes, start a run of it, or inspect it.

Importing it loads neither Numba nor wgpu.
"""

from typing import Any

from ...core.progress import NO_PROGRESS, Progress
from ...results.simulation import RunOptions
from ...scene.plate.schema import PlateScene
from .diagnostics import describe_discretisation, setup_warnings
from .modes import solve_modes
from .recorder import check_recording_memory, count_steps
from .setup import ShellSetup
from .simulation import ShellSimulation

__all__ = ["inspect", "solve_modes", "start_simulation"]


def start_simulation(scene: PlateScene, options: RunOptions, progress: Progress) -> ShellSimulation:
    """Set a run up, ready to be advanced. The caller may add to its `evidence` and `warnings`."""
    setup = ShellSetup(scene, progress.part(0, 0.5))
    return ShellSimulation(setup, options, progress.part(0.5, 1))


def inspect(scene: PlateScene, progress: Progress = NO_PROGRESS) -> dict[str, Any]:
    """Return the resolution, the number of steps and the warnings that a run would have."""
    setup = ShellSetup(scene, progress)
    check_recording_memory(setup)
    summary = describe_discretisation(setup)
    return summary | {"steps": count_steps(setup), "warnings": setup_warnings(setup)}
