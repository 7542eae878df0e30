"""The functions of the Python API. docs/python.md is their manual.

Each long call takes two callbacks. `progress` is told the fraction that is done, from 0 to 1. If
`cancelled` returns true, `Cancelled` is raised within a second. Both are called on the caller's
thread.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from . import dispatch
from .core.progress import Progress
from .modal.model import ModalModel
from .plate.mode_request import ModeRequest, Purpose
from .results.result import Result
from .results.simulation import RunOptions, Simulation
from .scene.base import Scene

if TYPE_CHECKING:
    from .gpu.device import Gpu
    from .plate.mode_solver import ModeSolver

Report = Callable[[float], object] | None
Poll = Callable[[], bool] | None


@cache
def default_solver() -> "ModeSolver":
    """Return the solver behind these functions, whose cache spares a script from solving twice."""
    from .plate.mode_solver import ModeSolver

    return ModeSolver()


def start(
    scene: Scene,
    device: str = "auto",
    *,
    frames: Sequence[float] = (),
    gpu: "Gpu | None" = None,
    watched: bool = False,
    progress: Report = None,
    cancelled: Poll = None,
) -> Simulation:
    """Set a scene up, to be advanced a batch at a time.

    `device` is "gpu" for WGSL on whatever adapter there is, "cpu" for Numba, or "auto" for a
    hardware GPU if there is one. `frames` lists times, in seconds, at which to keep the field.
    `gpu` is the wgpu device to use in place of the process's own. A `watched` run also keeps
    what only a picture shows, such as the running peak or RMS.
    """
    options = RunOptions(device, frames, gpu, watched)
    return dispatch.start_simulation(
        scene, options, default_solver(), Progress(progress, cancelled)
    )


def simulate(
    scene: Scene, device: str = "auto", *, progress: Report = None, cancelled: Poll = None
) -> Result:
    """Run a scene to its end.

    If it is cancelled after its set-up, `Cancelled.result` holds the result so far.
    """
    options = RunOptions(device)
    return dispatch.run_scene(scene, options, default_solver(), Progress(progress, cancelled))


def find_modes(
    scene: Scene, count: int = 10, *, progress: Report = None, cancelled: Poll = None
) -> ModalModel:
    """Find the lowest `count` elastic modes of a plate."""
    plate, watcher = dispatch.as_plate(scene), Progress(progress, cancelled)
    watcher.check()
    return default_solver().solve(plate, ModeRequest(Purpose.LIST, count), watcher)


def inspect_scene(scene: Scene) -> dict[str, Any]:
    """Return a scene's size, what a run of it would cost, and its warnings, without solving it."""
    return dispatch.inspect(scene, default_solver())
