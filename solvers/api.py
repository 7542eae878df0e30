"""From a scene to the engine that solves it.

Each kind has a package of its name, whose `dispatch.py` has `started` and `survey`. It is imported
when it is first used.
"""

from collections.abc import Callable, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any

from .core.errors import SceneError, quote, suggest
from .core.progress import NO_PROGRESS, Progress
from .results.simulation import RunOptions
from .scene.base import Scene
from .scene.plate.schema import PlateScene

if TYPE_CHECKING:
    from .gpu.device import Gpu
    from .plate.modes import Modes
    from .results.field import Snapshot
    from .results.result import Result
    from .results.simulation import Simulation

DEVICES = ("auto", "gpu", "cpu")


def _checked(scene: Scene) -> Scene:
    if not isinstance(scene, Scene):
        raise TypeError(f"Expected a scene from load_scene(), and got {quote(scene)}.")
    return scene


def _running(scene: Scene) -> Any:
    return import_module(f".{_checked(scene).kind}.dispatch", __package__)


def as_plate(scene: Scene, needed: str = "has modes to list") -> PlateScene:
    if not isinstance(plate := _checked(scene), PlateScene):
        raise SceneError(
            f'only a plate {needed}, and this is of kind "{scene.kind}". Run it instead, for its '
            "field and any spectrum.",
            "kind",
        )
    return plate


def start(
    scene: Scene,
    device: str = "auto",
    *,
    frames: Sequence[float] = (),
    gpu: "Gpu | None" = None,
    watched: bool = False,
) -> "Simulation":
    """Set a scene up, to be advanced a batch at a time.

    `device` is "gpu" for WGSL on whatever adapter there is, "cpu" for Numba, or "auto" for a
    hardware GPU if there is one. `frames` lists times, in seconds, at which to keep the field.
    `gpu` is the wgpu device to use in place of the process's own. A `watched` run also keeps
    what only a picture shows, such as the running peak or RMS.
    """
    if device not in DEVICES:
        raise SceneError(f"{quote(device)} is not known. {suggest(device, DEVICES)}", "device")
    return _running(scene).start_simulation(
        scene, RunOptions(device, frames, gpu, watched), NO_PROGRESS
    )


def simulate(
    scene: Scene,
    device: str = "auto",
    *,
    progress: Callable[[float], object] | None = None,
    cancelled: Callable[[], bool] | None = None,
) -> "Result":
    """Run a scene to its end.

    After each batch `progress` is told the part done, and if `cancelled` then returns true,
    Cancelled is raised with the result so far.
    """
    from .results.simulation import run_to_end

    return run_to_end(start(scene, device), Progress(progress, cancelled))


def find_modes(scene: Scene, count: int = 10) -> "Modes":
    """The lowest `count` modes of a plate."""
    from .plate.dispatch import modes_of

    return modes_of(as_plate(scene), count)


def mode_shape(scene: Scene, number: int) -> "Snapshot":
    """Of a plate's mode, counted from 1."""
    from .plate.dispatch import shape_of

    return shape_of(as_plate(scene), number)


def inspect_scene(scene: Scene) -> dict[str, Any]:
    """A scene's size, what a run of it would cost, and its warnings, without solving it."""
    return _running(scene).survey(scene)
