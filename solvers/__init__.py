"""The Python API of plate-studio. Importing it loads no Qt and opens no device.

from plate_studio.solvers import load_scene, simulate
result = simulate(load_scene("steel-plate"))
"""

from .engines import find_modes, inspect_scene, simulate, start
from .errors import Cancelled, RunError, SceneError
from .field import Snapshot
from .plate.modes import Modes
from .result import Result, Traces
from .scene.base import Scene
from .scene.storage import example_names, load_scene, save_scene
from .simulation import Simulation

__all__ = [
    "Cancelled",
    "Modes",
    "Result",
    "RunError",
    "Scene",
    "SceneError",
    "Simulation",
    "Snapshot",
    "Traces",
    "example_names",
    "find_modes",
    "inspect_scene",
    "load_scene",
    "save_scene",
    "simulate",
    "start",
]
