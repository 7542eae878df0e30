"""What the window needs to be told about a kind of scene."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from PySide6.QtCore import QMetaObject, QObject, SignalInstance

from ....solvers import Scene, start
from ....solvers.geometry.region import Region
from ....solvers.gpu import Gpu
from ....solvers.results.field import Snapshot
from ....solvers.results.simulation import Simulation
from ...editing.items import Changes, Item, Layer, addition
from ...editing.rows import Makers
from ..jobs.menu import Job

if TYPE_CHECKING:
    from ..main_window import MainWindow
    from ..panels.plot import Page
    from ..viewport.canvas import Canvas
    from ..viewport.tool import Tool


@dataclass(frozen=True, eq=False)
class ToolButton:
    """`others` are variants of the tool, in a menu on the button."""

    name: str
    icon: str
    keys: str
    make: "Callable[[Canvas], Tool]"
    others: tuple["ToolButton", ...] = ()


@dataclass(frozen=True)
class Switch:
    """Shows or hides the marks of a role."""

    role: str
    name: str
    icon: str
    keys: str
    is_on: bool


class Tap(NamedTuple):
    """Changes, the item that they move, and the time to watch from, if any."""

    changes: Changes
    item: Item
    time: float | None


class Companion(QObject):
    """Whatever else a kind needs. It lives as long as that kind's panels do."""

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self.window, self._links = window, list[QMetaObject.Connection]()

    def follow(self, signal: SignalInstance, slot: Callable[..., object]) -> None:
        """Until it is closed."""
        self._links.append(signal.connect(slot))

    def leave(self) -> bool:
        """Go back to the plain view of the scene. Returns whether it had left that."""
        return False

    def shape_in_view(self) -> Callable[[], Snapshot] | None:
        """What finds the mode that is being shown, if one is."""
        return None

    def close(self) -> None:
        for link in self._links:
            QObject.disconnect(link)
        self.deleteLater()


class Kind:
    """A kind lists its layers, tools and panels, and overrides the rules that differ for it."""

    #: What a scene of this kind is called.
    noun: str
    layers: tuple[Layer, ...]
    #: In groups, after the tool that selects.
    tools: tuple[tuple[ToolButton, ...], ...]
    panels: "tuple[type[Page], ...]"
    #: That a side of a shape may have.
    conditions: tuple[str, ...]
    row_makers: Makers
    #: The scene that File > New starts from.
    blank: dict[str, Any]
    #: What a click on bare field does: as a step to undo, and as a hint.
    tap_label = tap_hint = ""
    #: Whether the peak is worth a marker.
    marks_peak = True
    #: Whether nothing moves, so that there is no timeline, sound or video.
    is_steady = False
    #: What a steady result has beside its probes.
    other_tables: tuple[str, ...] = ()
    switches: tuple[Switch, ...] = ()
    jobs: tuple[Job, ...] = ()
    companion: type[Companion] = Companion
    #: The names of its variants, and its own.
    ways: tuple[str, ...] = ()
    way = ""

    def variant(self, scene: Scene) -> "Kind":
        return self

    def turned_to(self, scene: Scene, way: str) -> Changes:
        """The changes that make a scene one of another variant."""
        return {}

    def previewed(self, scene: Scene, device: str, gpu: Gpu) -> Simulation:
        """For the view that follows edits."""
        return start(scene, device, gpu=gpu, watched=True)

    def region(self, scene: Scene) -> Region:
        """What the field fills, and the view is fitted to."""
        raise NotImplementedError

    def condition(self, scene: Scene, name: str) -> Any:
        """What one of the `conditions` stands for in a scene."""
        return name

    def edited(self, scene: Scene, changes: Changes) -> tuple[Scene, str]:
        """The scene after an edit, and a note of anything else that had to change with it."""
        return scene.edited(changes), ""

    def drawn(self, scene: Scene, layer: Layer, shape: Changes) -> tuple[Changes, Item]:
        """The changes that put a newly drawn shape in."""
        return addition(scene, layer, shape)

    def new_point(self, scene: Scene, layer: Layer, at: np.ndarray) -> Changes:
        """The table of a marker placed here."""
        return {"at": tuple(at.tolist())}

    def confined(self, scene: Scene, layer: Layer, at: np.ndarray) -> np.ndarray:
        """The nearest place where a marker of this layer may be."""
        return at

    def passengers(self, scene: Scene, item: Item) -> list[Item]:
        """What moves and turns with an item."""
        return []

    def ends(self, scene: Scene, item: Item) -> np.ndarray | None:
        """Of a marker that stands for a line, with `length` and `rotation`."""
        return None

    def profiles(self, scene: Scene) -> dict[str, np.ndarray]:
        """The ends of each line that the field is plotted along."""
        return {}

    def offers(self, scene: Scene, item: Item) -> list[tuple[str, Changes, Item]]:
        """Edits for an item's menu: the label, the changes, and the item afterwards."""
        return []

    def tapped(self, scene: Scene, chosen: Item | None, at: np.ndarray) -> Tap | None:
        """What a click on bare field does, if anything."""
        return None
