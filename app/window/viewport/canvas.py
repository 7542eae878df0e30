"""The field with the scene over it, and the pointer handed to a tool."""

import sys
from collections.abc import Callable
from functools import wraps

import numpy as np
from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import (
    QAction,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QMenu

from ....solvers import RunError
from ....solvers.gpu import Gpu
from ....solvers.gpu.device import device_faults
from ...editing.items import Item
from ...editing.units import grid_step
from ...render.camera import Camera
from ..common.preferences import Preferences
from ..model.editor import Editor
from ..tools.menu import fill_menu
from ..tools.select import Select
from .field_view import FieldView
from .overlay import GRIP
from .painting import paint_scene
from .readout import Readout, read
from .rulers import RULER
from .tool import Pointer, Tool

# A press becomes a drag once it has moved this many pixels.
_DRAG = 4
_DRAG_MS = 45
_BUTTON, _HELD = Qt.MouseButton, Qt.KeyboardModifier


def _guarded(handler: Callable[..., None]) -> Callable[..., None]:
    """An exception that passed through QRenderWidget's own `event` would crash the process."""

    @wraps(handler)
    def guarded(canvas: "Canvas", event: QEvent) -> None:
        try:
            handler(canvas, event)
        except Exception as error:
            if not isinstance(event, QPaintEvent):
                canvas.cancel()
            sys.excepthook(type(error), error, error.__traceback__)

    return guarded


class Canvas(FieldView):
    tool_finished = Signal()
    used = Signal()  # a gesture has ended
    hovered = Signal(object)  # the point under the pointer, or None

    def __init__(self, gpu: Gpu, editor: Editor, preferences: Preferences) -> None:
        super().__init__(gpu, preferences)
        self.editor, self.marks_peak = editor, True
        self.tool: Tool = Select(self)
        #: Offered for the selection in the context menu.
        self.selection_actions: list[QAction] = []
        #: Lines, or single points, that a panel draws attention to.
        self.pointed_out: list[np.ndarray] = []
        self.menu = QMenu(self)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.pointer: Pointer | None = None
        self._press: tuple[Qt.MouseButton, Pointer, Camera] | None = None
        self._is_dragging = self._is_behind = False
        self.drag_timer = QTimer(self, singleShot=True, interval=_DRAG_MS)
        self.drag_timer.timeout.connect(self._catch_up)
        self._sampler = QTimer(self, singleShot=True, interval=30)
        self._sampler.timeout.connect(self._sample_still)
        self.setAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled, False)
        editor.opened.connect(lambda: self.follow(editor.kind.region(editor.scene), is_new=True))
        editor.settled.connect(lambda: self.follow(editor.kind.region(editor.scene), is_new=False))
        for signal in (editor.changed, editor.selected, editor.refused):
            signal.connect(self.repaint_overlay)
        preferences.changed.connect(self.request_draw)

    def set_tool(self, tool: Tool) -> None:
        if self._is_dragging:
            self.cancel()
        self.tool, self._press = tool, None
        self.setCursor(tool.cursor)
        self.repaint_overlay()

    def point_out(self, lines: list[np.ndarray]) -> None:
        self.pointed_out = lines
        self.repaint_overlay()

    def cancel(self) -> bool:
        """Returns whether there was anything to cancel."""
        was_busy = self.tool.cancel() | self._is_dragging | bool(self.editor.rejection)
        self._press, self._is_dragging = None, False
        self.editor.abandon()
        self.repaint_overlay()
        return was_busy

    def finish(self) -> None:
        """End a drag where it stands, as if the button had been let go."""
        self._catch_up()
        press, was_dragging = self._press, self._is_dragging
        self._press, self._is_dragging = None, False
        if press and was_dragging and press[0] == _BUTTON.LeftButton and self.pointer:
            self.tool.drop(press[1], self.pointer)

    def snaps(self, pointer: Pointer | None) -> bool:
        return self.preferences.now.snaps != bool(pointer and pointer.ctrl)

    @property
    def fine_step(self) -> float:
        """A round length of about a pixel."""
        return grid_step(0.5 / self.camera.scale, self.preferences.now.length_unit)

    def step(self, pointer: Pointer | None) -> float:
        """The spacing of the grid that points are put on."""
        coarse = grid_step(4 / self.camera.scale, self.preferences.now.length_unit)
        return coarse if self.snaps(pointer) else self.fine_step

    @staticmethod
    def on_grid(at: np.ndarray, step: float) -> np.ndarray:
        return np.round(at / step) * step

    def snapped(
        self, at: np.ndarray, pointer: Pointer, without: set[Item] | None = None
    ) -> np.ndarray:
        """A corner, centre or marker that is close, or else the nearest point of the grid."""
        if self.snaps(pointer):
            feature = self.editor.picker.feature(
                at, 0.7 * GRIP / self.camera.scale, without or set()
            )
            if feature is not None:
                return feature
        return self.on_grid(at, self.step(pointer))

    def markers(self) -> list[tuple[Item, np.ndarray]]:
        """Each marker's pixel. One that is out of sight is held at the rim."""
        return [(item, pixel.clip(*self.rim)) for item, pixel in self.marker_pixels()]

    @property
    def rim(self) -> tuple[float, np.ndarray]:
        return 14 + RULER * (not self.camera.orbit), np.subtract(self.camera.size, (14, 38))

    def marker_pixels(self) -> list[tuple[Item, np.ndarray]]:
        points = self.editor.markers()
        at, heights = np.reshape(list(points.values()), (-1, 2)), self.readout.heights
        raised = heights if self.camera.orbit and len(heights) == len(at) else 0.0
        return list(zip(points, self.camera.to_pixels(at, raised), strict=True))

    def sample(self) -> Readout:
        if not (self.is_current and self.renderer and self.frame):
            return Readout()
        pixel, points = self.pointer and self.pointer.pixel, list(self.editor.markers().values())
        return read(self.renderer, self.frame.field.layout.region, self.camera, points, pixel)

    def _sample_still(self) -> None:
        try:
            with device_faults():
                if self.is_current and self.is_presented:
                    self.readout = self.sample()
        except RunError as error:
            self.fail(error)
        self.repaint_overlay()

    def navigate(self, start: Pointer, pointer: Pointer) -> None:
        """Orbit a surface, or pan."""
        assert self._press
        button, _, camera = self._press
        if camera.orbit and button == _BUTTON.LeftButton and not pointer.shift:
            self.orbit(camera, pointer.pixel - start.pixel)
        else:
            self.set_camera(camera.holding(start.at, pointer.pixel))

    def _pointer(self, event: QMouseEvent) -> Pointer:
        pixel, held = np.array([event.position().x(), event.position().y()]), event.modifiers()
        keys = (_HELD.ShiftModifier, _HELD.ControlModifier, _HELD.AltModifier)
        self.pointer = Pointer(pixel, self.camera.to_scene(pixel), *(key in held for key in keys))
        if not self.drag_timer.isActive():
            self.repaint_overlay()
        return self.pointer

    @_guarded
    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self._press:
            self.drag_timer.stop()
            self._press = event.button(), (pointer := self._pointer(event)), self.camera
            if event.button() == _BUTTON.LeftButton:
                self.tool.press(pointer)

    @_guarded
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        pointer = self._pointer(event)
        if not self._sampler.isActive():
            self._sampler.start()
        if self._press and self._press[0] not in event.buttons():  # its release went elsewhere
            self.finish()
        if not self._press:
            self.hovered.emit(pointer.at)
            return self.tool.hover(pointer)
        button, start, _ = self._press
        self._is_dragging |= bool(np.hypot(*(pointer.pixel - start.pixel)) >= _DRAG)
        if self._is_dragging and button != _BUTTON.LeftButton:
            self.navigate(start, pointer)
        elif self._is_dragging:
            self._is_behind = True
            if not self.drag_timer.isActive():
                self._catch_up()

    def _catch_up(self) -> None:
        """Hand the tool the latest move of a drag. Every move would leave the solver no time on a
        machine whose processor draws as well."""
        is_behind, self._is_behind = self._is_behind, False
        if is_behind and self._is_dragging and self._press and self.pointer:
            self.tool.drag(self._press[1], self.pointer)
            self.repaint_overlay()
            if self._is_software and self.editor.is_dragging:
                self.drag_timer.start()

    @_guarded
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not self._press or event.button() != self._press[0]:
            return
        self._catch_up()
        (button, start, _), was_dragging = self._press, self._is_dragging
        self._press, self._is_dragging, pointer = None, False, self._pointer(event)
        if button == _BUTTON.LeftButton:
            self.tool.drop(start, pointer) if was_dragging else self.tool.click(pointer)
        elif button == _BUTTON.RightButton and not was_dragging:
            self.menu.clear()
            fill_menu(self.menu, self, pointer, self.selection_actions)
            self.menu.popup(event.globalPosition().toPoint())
        self.used.emit()

    @_guarded
    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == _BUTTON.LeftButton:
            self._press = None
            self.tool.double_click(self._pointer(event))

    @_guarded
    def leaveEvent(self, event: QEvent) -> None:
        if not self._press:
            self.pointer, self.readout.cursor = None, None
            self.tool.hover(None)
            self.hovered.emit(None)
            self.repaint_overlay()

    @_guarded
    def wheelEvent(self, event: QWheelEvent) -> None:
        if not self._press:
            self.zoom(
                1.0015 ** event.angleDelta().y(), (event.position().x(), event.position().y())
            )

    @_guarded
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._press or not self.tool.key(event.key()):
            event.ignore()
        self.repaint_overlay()

    @_guarded
    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            paint_scene(self, painter)
