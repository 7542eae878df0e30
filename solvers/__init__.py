"""The Python API of plate-studio. Importing it loads no Qt and opens no device.

from plate_studio.solvers import load_scene, simulate
result = simulate(load_scene("steel-plate"))
"""

from .engines import find_modes, inspect_scene, simulate, start
from .errors import Cancelled, RunError, SceneError
from .result import Result
from .scene.base import Scene
from .scene.storage import example_names, load_scene, save_scene

__all__ = [
    "Cancelled",
    "Result",
    "RunError",
    "Scene",
    "SceneError",
    "example_names",
    "find_modes",
    "inspect_scene",
    "load_scene",
    "save_scene",
    "simulate",
    "start",
]
