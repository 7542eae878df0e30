"""How the toolbar offers a tool."""

from collections.abc import Callable
from dataclasses import dataclass

from ..viewport.scene_view import SceneView
from ..viewport.tool import Tool


@dataclass(frozen=True, eq=False)
class ToolSpec:
    """A tool as the toolbar offers it. `variants` are variants of it, in a menu on the button."""

    name: str
    icon: str
    keys: str
    create: Callable[[SceneView], Tool]
    variants: tuple["ToolSpec", ...] = ()
