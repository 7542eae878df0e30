"""What every tool answers to."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import Qt

from .overlay import Overlay

if TYPE_CHECKING:
    from .canvas import Canvas


@dataclass(frozen=True, eq=False)
class Pointer:
    """`at` is in the scene. Holding Ctrl turns snapping the other way."""

    pixel: np.ndarray
    at: np.ndarray
    shift: bool = False
    ctrl: bool = False
    alt: bool = False


class Tool:
    """A press is followed by `click`, or by some `drag`s and a `drop`, unless it is cancelled."""

    hint = ""
    cursor = Qt.CursorShape.CrossCursor

    def __init__(self, canvas: "Canvas") -> None:
        self.canvas, self.editor = canvas, canvas.editor

    def hover(self, pointer: Pointer | None) -> None: ...

    def press(self, pointer: Pointer) -> None: ...

    def click(self, pointer: Pointer) -> None: ...

    def double_click(self, pointer: Pointer) -> None: ...

    def drag(self, start: Pointer, pointer: Pointer) -> None: ...

    def drop(self, start: Pointer, pointer: Pointer) -> None: ...

    def key(self, key: int) -> bool:
        """Returns whether the key meant something."""
        return False

    @property
    def has_points(self) -> bool:
        """Whether Undo and Delete should take a point back, and leave the scene alone."""
        return False

    def cancel(self) -> bool:
        """Returns whether anything was under way."""
        return False

    def paint(self, overlay: Overlay) -> None: ...
