"""A widget that wgpu draws a field in, with the camera that looks at it."""

from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget
from rendercanvas.qt import QRenderWidget

from ....solvers import RunError
from ....solvers.geometry.region import Region
from ....solvers.gpu import Gpu
from ....solvers.gpu.device import device_faults
from ....solvers.scene.base import Scene
from ...render.camera import DEFAULT_ORBIT, MAX_TILT, Camera
from ...render.passes import TEXTURE_FORMAT
from ...render.renderer import FieldRenderer
from ...render.style import DisplayOptions
from ..common.preferences import Preferences
from ..common.theme import Theme
from ..model.slow_motion import Frame
from .readout import Readout
from .rulers import RULER_WIDTH

# Round a fitted shape, in pixels: room for the rulers, the footer and the turning handle.
MARGIN = 56
# The most that the view zooms out from a fitted shape, and in.
ZOOMS = (0.05, 200)
# On a software adapter, a field of more nodes than this is surveyed only so often.
_LARGE, _SURVEY_MS = 12_000, 130


class FieldView(QRenderWidget):
    field_updated = Signal(object, object)  # a Reading, and its histogram
    device_failed = Signal(Exception)

    def __init__(self, gpu: Gpu, preferences: Preferences) -> None:
        self._region: Region | None = None
        super().__init__(present_method="bitmap", update_mode="ondemand", max_fps=100)
        self.setMinimumSize(300, 220)
        self.preferences, self.display_options = preferences, DisplayOptions()
        self.camera = Camera((0, 0), 1000, (300, 220), 1)
        self.frame: Frame | None = None
        #: Whether the frame is out of date. Then it is drawn without its edges and marks.
        self.is_stale = False
        #: What was read from the picture on the screen, and any scene whose geometry it has.
        self.readout = Readout()
        self.presented_scene: Scene | None = None
        # The same two, of a picture that has been drawn and has yet to reach the screen.
        self._drawn: tuple[Readout, Scene | None] | None = None
        self._is_fitted = True
        self._is_owed = False  # the figures of the frame that is drawn
        self._survey_timer = QTimer(self, singleShot=True, interval=_SURVEY_MS)
        self._survey_timer.timeout.connect(lambda: self._is_owed and self.request_draw())
        self._context = self.get_wgpu_context()
        self.set_gpu(gpu)
        self.request_draw(self._draw)

    @property
    def theme(self) -> Theme:
        return self.preferences.theme

    def set_gpu(self, gpu: Gpu) -> None:
        self._context.unconfigure()  # or it would keep the old device's texture
        self._context.configure(device=gpu.device, format=TEXTURE_FORMAT)
        with device_faults():
            self.renderer: FieldRenderer | None = FieldRenderer(gpu, is_interactive=True)
        self.frame, self._is_software = None, gpu.is_software
        self._taken: tuple[Frame, DisplayOptions, bool] | None = None

    def show_frame(self, frame: Frame | None) -> None:
        self.frame = frame
        self.request_draw()

    def set_display_options(self, look: DisplayOptions) -> None:
        self.display_options = look
        self.request_draw()

    def repaint_overlay(self) -> None:
        QWidget.update(self)

    def set_camera(self, camera: Camera, is_fitted: bool = False) -> None:
        self.camera, self._is_fitted = camera, is_fitted
        self.request_draw()

    def keep_in_view(self, region: Region, is_new: bool) -> None:
        """Keep a shape in view, unless the user has chosen the view or it is nearly right."""
        self._region = region
        fitted = self._fitting(self.camera.orbit)
        pixels = self.camera.to_pixels(region.outline.points)
        is_seen = (pixels > RULER_WIDTH).all() and (pixels < self.camera.size).all()
        if is_new or (self._is_fitted and not (is_seen and fitted.scale < 2 * self.camera.scale)):
            self.fit()
        else:  # with no redraw, which would slow the set-up of the frame that is coming
            self.camera = replace(self.camera, subject_size=fitted.subject_size)

    def _fitting(self, orbit: tuple[float, float] | None) -> Camera:
        size = (self.width(), self.height())
        if not self._region:
            return replace(self.camera, size=size, orbit=orbit)
        camera = Camera.fit(self._region, size, 26 if orbit else min(MARGIN, min(size) / 6), orbit)
        return (
            camera
            if orbit
            else camera.pan_to(camera.center, np.add(size, (RULER_WIDTH, RULER_WIDTH / 2)) / 2)
        )

    def fit(self) -> None:
        self.set_camera(self._fitting(self.camera.orbit), is_fitted=True)

    def set_surface_view(self, is_raised: bool) -> None:
        self.set_camera(self._fitting(DEFAULT_ORBIT if is_raised else None), is_fitted=True)

    def zoom(self, factor: float, pixel: Any = None) -> None:
        """About a pixel; by default the middle."""
        camera = self.camera
        pixel = np.divide(camera.size, 2) if pixel is None else pixel
        least, most = np.multiply(ZOOMS, self._fitting(camera.orbit).scale)
        scale = float(
            np.clip(camera.scale * factor, min(least, camera.scale), max(most, camera.scale))
        )
        self.set_camera(replace(camera, scale=scale).pan_to(camera.to_scene(pixel), pixel))

    def orbit(self, start: Camera, pixels: np.ndarray) -> None:
        assert start.orbit
        tilt = float(np.clip(start.orbit[0] - 0.4 * pixels[1], 0, MAX_TILT))
        orbit = tilt, start.orbit[1] - 0.4 * float(pixels[0])
        self.set_camera(replace(start, orbit=orbit), self._is_fitted)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._is_fitted:
            self.fit()
        else:
            self.set_camera(replace(self.camera, size=(self.width(), self.height())))

    def read_field(self) -> Readout:
        """Read what the overlay needs from the renderer, before the picture is drawn."""
        return Readout()

    @property
    def is_presented(self) -> bool:
        """Whether the picture on the screen is the last that was drawn."""
        return self._drawn is None

    def _rc_present_bitmap(self, **picture: Any) -> None:
        """A picture arrives a while after it is drawn, and its readout must not run ahead of it."""
        super()._rc_present_bitmap(**picture)
        if self._drawn:
            self.readout, self.presented_scene = self._drawn
        self._drawn = None

    def _draw(self) -> None:
        if not (renderer := self.renderer):
            return
        try:
            with device_faults():
                wanted = self.frame and (self.frame, self.display_options, bool(self.camera.orbit))
                is_due = self._is_owed and not self._survey_timer.isActive()
                if wanted and (wanted != self._taken or is_due):
                    self._take(renderer, *wanted)
                scene = self.frame.scene if self.frame and not self.is_stale else None
                self._drawn = self.read_field(), scene
                target: Any = self._context.get_current_texture()
                renderer.draw(
                    target,
                    self.frame and self.camera,
                    self.theme.canvas,
                    with_geometry=not self.is_stale,
                )
        except RunError as error:
            self.handle_device_error(error)

    def _take(
        self, renderer: FieldRenderer, frame: Frame, look: DisplayOptions, raised: bool
    ) -> None:
        last, self._taken = self._taken, (frame, look, raised)
        follows = bool(last and last[0].sequence is frame.sequence)
        is_costly = self._is_software and frame.field.layout.nodes > _LARGE
        if last and follows and last[1:] == (look, raised) and self._survey_timer.isActive():
            renderer.replace_field(frame.field, raised)
            self._is_owed = True
            return
        if not follows:
            renderer.reset_limits()
        self._is_owed = False
        self.field_updated.emit(renderer.set_field(frame.field, look, raised), renderer.histogram())
        if is_costly:
            self._survey_timer.start()

    @property
    def is_frame_uploaded(self) -> bool:
        """Whether the renderer holds the frame, and so can be asked about it."""
        return bool(self.renderer and self._taken and self._taken[0] is self.frame)

    def handle_device_error(self, error: Exception) -> None:
        """Draw no more until a device is attached."""
        self.renderer = self.frame = self._taken = None
        self._context.unconfigure()
        self.device_failed.emit(error)
