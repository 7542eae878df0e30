"""Drawing what runs straight from one point to another."""

import numpy as np

from ...editing.items import Layer
from ...editing.transforms import line_keys
from ...editing.units import format_length
from ..viewport.overlay import Overlay
from ..viewport.scene_view import Pointer, SceneView
from .draw import DrawTool

# A straight wall is drawn this many pixels thick.
_THICKNESS = 4


class LineTool(DrawTool):
    def __init__(self, layer: Layer, canvas: SceneView) -> None:
        super().__init__(layer, canvas)
        self.hint = (
            f"Drag from one end of the {layer.title.lower()} to the other. "
            "Shift keeps it to steps of 15°."
        )
        self._ends = np.zeros((2, 2))

    def _placed(self, at: np.ndarray) -> np.ndarray:
        return self.editor.rules.confine(self.editor.scene, self.layer, at)

    def drag(self, start: Pointer, pointer: Pointer) -> None:
        first, last = (self.canvas.snap(each.at, pointer) for each in (start, pointer))
        if pointer.shift:
            reach = complex(*(last - first))
            reach = abs(reach) * np.exp(1j * np.radians(15 * round(np.angle(reach, deg=True) / 15)))
            last = first + np.array([reach.real, reach.imag])
        self._ends = np.array([self._placed(first), self._placed(last)])
        keys = line_keys(*self._ends)
        self.shape = keys if keys["length"] else None

    def paint(self, overlay: Overlay) -> None:
        if self.shape:
            overlay.draw_outline(self._ends, overlay.theme.accent, 3)
            keys = line_keys(*self._ends)
            turn = f"{keys['rotation']:.0f}°".replace("-", "−")
            overlay.draw_pointer_label(
                f"{format_length(keys['length'], overlay.unit, 4)} at {turn}"
            )


class StraightWallTool(LineTool):
    """A thin rectangle. It overlaps its ends, so that bars which meet leave no gap."""

    def _placed(self, at: np.ndarray) -> np.ndarray:
        return at

    def drag(self, start: Pointer, pointer: Pointer) -> None:
        super().drag(start, pointer)
        if line := self.shape:
            thickness = float(f"{_THICKNESS / self.canvas.camera.scale:.1g}")
            self.shape = {
                "shape": "rectangle",
                "width": round(line["length"] + thickness, 9),
                "height": thickness,
                "center": line["at"],
                "rotation": line["rotation"],
            }
