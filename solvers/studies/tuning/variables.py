"""What can be changed to tune a plate."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...core.errors import SceneError, quote
from ...core.units import LENGTH, NUMBER, Dimension
from ...scene.edits import keys_of, value_at
from ...scene.plate.schema import PlateScene
from ...scene.schema import Coordinates, Measure
from .resizing import resized

USUAL = "length", "scale", "thickness", "width", "height"
_ALIASES = {"thickness": "plate.thickness", "tension": "plate.tension", "size": "scale"}
_OF_THE_OUTLINE = "width", "height", "radius"


@dataclass(frozen=True)
class Knob:
    """A turn of t multiplies the value by e^t, or with a `span` adds t times that."""

    name: str
    dimension: Dimension
    start: float
    set: Callable[[float], PlateScene]
    span: float = 0.0

    def value(self, turn: float) -> float:
        exact = self.start + turn * self.span if self.span else self.start * np.exp(turn)
        return float(f"{exact:.6g}")


def knob_of(scene: PlateScene, name: str) -> Knob:
    """One of the USUAL, or the path of any number. The length of a round plate is its radius."""
    is_round, name = hasattr(scene.outline, "radius"), ".".join(keys_of(name))
    name = _ALIASES.get(name, name)
    name = own if (own := name.removeprefix("outline.")) in _OF_THE_OUTLINE else name
    if name == "scale":
        return Knob(name, NUMBER, 1.0, lambda factor: resized(scene, np.full(2, factor), factor))
    if is_round and name in ("length", "diameter", *_OF_THE_OUTLINE):
        radius = getattr(scene.outline, "radius")  # noqa: B009
        return Knob("radius", LENGTH, radius, lambda r: resized(scene, np.full(2, r / radius)))
    if name in ("length", "width", "height"):
        sizes = np.ptp(np.vstack(scene.outline.loop.sampling.chords), axis=0)
        axis = np.arange(2) == {"width": 0, "height": 1}.get(name, sizes.argmax())
        size = float(getattr(scene.outline, "width" if axis[0] else "height", sizes[axis][0]))
        return Knob(name, LENGTH, size, lambda new: resized(scene, np.where(axis, new / size, 1)))
    return _any_number(scene, name)


def _any_number(scene: PlateScene, path: str) -> Knob:
    value, reader = value_at(scene, path) if "." in path else (None, None)

    def set_to(new: float) -> PlateScene:
        return scene.edited({path: new})

    if isinstance(value, float) and isinstance(reader, Coordinates):
        return Knob(path, LENGTH, value, set_to, float(scene.region.size.max()) / 4)
    if not isinstance(reader, Measure) or reader.whole:
        raise SceneError(
            f"{quote(path)} is nothing that can be varied. Use {', '.join(USUAL)}, or the path "
            "of a number in the scene, such as patches.0.thickness."
        )
    if not value:
        raise SceneError("has no value to start from. Give it a first guess.", path)
    return Knob(path, reader.dimension, value, set_to)
