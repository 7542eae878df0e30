"""The parts of a scene that can be selected."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from ...solvers import Scene

Changes = dict[str, Any]


@dataclass(frozen=True)
class Layer:
    """One key of a scene: a shape, a point with `at`, or any other table; or a list of them.

    The layer with no key stands for the scene's own plain values.
    """

    key: str
    title: str
    icon: str
    form: Literal["shape", "point", "table"] = "table"
    is_list: bool = False
    #: What to call an entry, if not by the layer's title.
    naming: Callable[[Any], str] | None = None
    #: Whether its shapes lie over the others without hiding their edges, and have no conditions.
    is_overlay: bool = False
    #: Whether the field shows it, so that it needs a marker only when it is selected.
    is_drawn: bool = False


@dataclass(frozen=True)
class Item:
    layer: Layer
    index: int = 0

    @property
    def path(self) -> str:
        return f"{self.layer.key}.{self.index}" if self.layer.is_list else self.layer.key

    def of(self, scene: Scene) -> Any:
        """The table that this stands for."""
        if not self.layer.key:
            return scene
        held = getattr(scene, self.layer.key)
        return held[self.index] if self.layer.is_list else held

    def is_in(self, scene: Scene) -> bool:
        return not self.layer.is_list or self.index < len(getattr(scene, self.layer.key))

    def title(self, scene: Scene) -> str:
        naming = self.layer.naming
        numbered = f"{naming(self.of(scene)) if naming else self.layer.title} {self.index + 1}"
        return getattr(self.of(scene), "name", "") or (
            numbered if self.layer.is_list else self.layer.title
        )

    def prefixed(self, keys: Changes) -> Changes:
        """Changes to this item's own keys, as changes to the scene. No key replaces it whole."""
        return {f"{self.path}.{key}".strip("."): value for key, value in keys.items()}

    def removal(self, scene: Scene) -> Changes:
        held = getattr(scene, self.layer.key)
        return {self.layer.key: held[: self.index] + held[self.index + 1 :]}


def items(scene: Scene, layers: tuple[Layer, ...], form: str | None = None) -> Iterator[Item]:
    for layer in layers:
        if form in (None, layer.form):
            count = len(getattr(scene, layer.key)) if layer.is_list else 1
            yield from (Item(layer, n) for n in range(count))


def addition(scene: Scene, layer: Layer, table: Any) -> tuple[Changes, Item]:
    """The change that adds a table to a layer, or replaces its only one, and the new item."""
    if not layer.is_list:
        return {layer.key: table}, Item(layer)
    held = getattr(scene, layer.key)
    return {layer.key: (*held, table)}, Item(layer, len(held))


def dotted(field: str) -> str:
    """`holes[0].radius` as `holes.0.radius`."""
    return ".".join(re.findall(r"[^.\[\]]+", field))


def is_within(path: str, outer: str) -> bool:
    return bool(outer) and f"{path}.".startswith(f"{outer}.")
