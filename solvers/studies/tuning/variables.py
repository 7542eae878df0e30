"""The design variables: what can be changed to tune a plate."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...core.errors import SceneError, quote
from ...core.units import LENGTH, NUMBER, Dimension
from ...scene.edits import split_path, value_at
from ...scene.plate.schema import PlateScene
from ...scene.schema import PointParser, QuantityParser
from .resizing import outline_size, resize_plate

# The variables that have a name. Any other is given by its path in the scene.
NAMED_VARIABLES = "length", "scale", "thickness", "width", "height"
_ALIASES = {
    "thickness": "plate.thickness",
    "tension": "plate.tension",
    "size": "scale",
    "outline.width": "width",
    "outline.height": "height",
    "outline.radius": "radius",
}


@dataclass(frozen=True)
class DesignVariable:
    """One number of a scene, as a function of the dimensionless `offset` that the tuner varies.

    An offset of t multiplies the initial value by e^t. For a coordinate, which may be zero or
    negative, it adds t times `linear_scale` instead.
    """

    name: str
    dimension: Dimension
    #: The value in the scene as it was given, in SI.
    initial: float
    #: Returns the scene with the variable at a value.
    make_scene: Callable[[float], PlateScene]
    linear_scale: float = 0.0

    def value(self, offset: float) -> float:
        """Return the value in SI at an offset, to six digits."""
        if self.linear_scale:
            exact = self.initial + offset * self.linear_scale
        else:
            exact = self.initial * np.exp(offset)
        return float(f"{exact:.6g}")


def find_variable(scene: PlateScene, name: str) -> DesignVariable:
    """Return one of the `NAMED_VARIABLES`, or the variable at the path of any number in the scene.

    The length is the longer side. The length, width and height of a round plate are its radius.
    """
    name = ".".join(split_path(name))
    name = _ALIASES.get(name, name)
    if name == "scale":
        return DesignVariable(
            name, NUMBER, 1.0, lambda scale: resize_plate(scene, np.full(2, scale), scale)
        )
    radius = getattr(scene.outline, "radius", None)
    if radius and name in ("length", "width", "height", "radius", "diameter"):
        return DesignVariable(
            "radius", LENGTH, radius, lambda value: resize_plate(scene, np.full(2, value / radius))
        )
    if name in ("length", "width", "height"):
        return _side_variable(scene, name)
    return _path_variable(scene, name)


def _side_variable(scene: PlateScene, name: str) -> DesignVariable:
    """Return the variable that stretches the outline along one of its own axes."""
    sizes = outline_size(scene)
    axis = {"width": 0, "height": 1}.get(name, int(sizes.argmax()))
    initial = float(getattr(scene.outline, ("width", "height")[axis], sizes[axis]))

    def make_scene(value: float) -> PlateScene:
        return resize_plate(scene, np.where(np.arange(2) == axis, value / initial, 1))

    return DesignVariable(name, LENGTH, initial, make_scene)


def _path_variable(scene: PlateScene, path: str) -> DesignVariable:
    """Return the variable for a quantity or a coordinate at a path in the scene."""
    initial, reader = value_at(scene, path) if "." in path else (None, None)

    def make_scene(value: float) -> PlateScene:
        return scene.edited({path: value})

    if isinstance(initial, float) and isinstance(reader, PointParser):
        return DesignVariable(path, LENGTH, initial, make_scene, float(scene.region.size.max()) / 4)
    if not isinstance(reader, QuantityParser) or reader.whole:
        raise SceneError(
            f"{quote(path)} is nothing that can be varied. Use {', '.join(NAMED_VARIABLES)}, or "
            "the path of a number in the scene, such as patches.0.thickness."
        )
    if not initial:
        raise SceneError("has no value to start from. Give it a first guess.", path)
    return DesignVariable(path, reader.dimension, initial, make_scene)
