"""The interface of the panels under the canvas."""

from enum import Enum, auto

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from ..common.theme import Theme
from ..viewport.scene_view import SceneView


class PanelSource(Enum):
    """What a panel shows, and so which result's being out of date dims it."""

    FIELD = auto()
    PLOT_DATA = auto()


class Panel:
    """What any widget under the canvas is told. `corner_widget` is a control to show beside its tab."""

    seek_requested = Signal(float)
    raise_requested = Signal()  # it has something new to show, and its tab should come forward
    lower_requested = Signal()  # it has nothing to show, and its tab should give way
    title = ""
    #: None for a panel that knows for itself when it is out of date.
    source: PanelSource | None = PanelSource.PLOT_DATA
    corner_widget: QWidget | None = None
    #: Of the scene's run, in seconds.
    duration = 1.0

    def set_theme(self, theme: Theme) -> None: ...

    def show_data(self, data: object, is_complete: bool) -> None:
        """Show a simulation's `plot_data`, or None. It `is_complete` if it is of a finished run."""

    def show_field(self, canvas: SceneView) -> None:
        """The canvas has taken a new field, or another look."""

    def flush(self) -> None:
        """Draw now whatever it has put off."""

    def show_time(self, time: float) -> None:
        """Of the field on the canvas."""

    def show_playback_time(self, time: float | None) -> None:
        """Of the sound, while it plays."""

    def reset_state(self) -> None:
        """Another document has been opened."""
