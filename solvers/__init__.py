"""The Python API of plate-studio. Importing it loads no Qt and opens no device.

from plate_studio.solvers import load_scene, simulate
result = simulate(load_scene("steel-plate"))
"""

from .api import find_modes, inspect_scene, simulate, start
from .core.errors import Cancelled, RunError, SceneError
from .formats.scene_files import example_names, load_scene, save_scene
from .modal.model import ModalModel
from .plate.experiments.results import ChladniResult, StaticResult
from .results.field import Snapshot
from .results.result import Result, Traces
from .results.simulation import Simulation
from .scene.base import Scene

# The same type, under its name in the first release.
Modes = ModalModel

__all__ = [
    "Cancelled",
    "ChladniResult",
    "ModalModel",
    "Modes",
    "Result",
    "RunError",
    "Scene",
    "SceneError",
    "Simulation",
    "Snapshot",
    "StaticResult",
    "Traces",
    "example_names",
    "find_modes",
    "inspect_scene",
    "load_scene",
    "save_scene",
    "simulate",
    "start",
]
