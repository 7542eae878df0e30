"""The open document, its selection, and the one way in for edits."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from ....solvers import Scene, SceneError
from ....solvers.geometry.curves import Point
from ....solvers.scene.paths import beside
from ...editing import conditions, figures
from ...editing.contour import Contour
from ...editing.document import Document
from ...editing.items import Changes, Item, addition, dotted, is_within, items
from ...editing.picking import Picker
from ..kinds.kind import Kind


@dataclass(frozen=True, eq=False)
class Refusal:
    """Why an edit is impossible, the path of the value at fault, and the shape as it was wanted."""

    reason: str
    path: str
    outline: np.ndarray | None = None


class Editor(QObject):
    """The document's scene is always a valid one: an impossible edit leaves only a refusal."""

    opened = Signal()
    changed = Signal()  # the scene
    settled = Signal()  # the history, or whether there is work to save
    selected = Signal()
    refused = Signal()  # or no longer
    noted = Signal(str)
    rewound = Signal(float)  # the view should go back to this time
    tapped = Signal(object)  # the table that a click on bare field has just moved
    played = Signal(object)  # a point that was struck without an edit

    def __init__(self, kinds: dict[str, Kind], document: Document) -> None:
        super().__init__()
        self.kinds, self.document = kinds, document
        self.item: Item | None = None
        #: The selected vertex of the selected shape.
        self.vertex: int | None = None
        #: Of the last edit, which was not made.
        self.rejection: Refusal | None = None
        #: Of the scene as it stands, which is valid but cannot be run.
        self.obstacle: Refusal | None = None
        self._before: Scene | None = None
        self._picker: Picker | None = None

    @property
    def scene(self) -> Scene:
        return self.document.scene

    @property
    def base(self) -> Scene:
        """What changes are laid over: during a drag, the scene as the drag found it."""
        return self._before or self.scene

    @property
    def kind(self) -> Kind:
        return self.kinds[self.scene.kind].variant(self.scene)

    @property
    def picker(self) -> Picker:
        if not self._picker or self._picker.scene is not self.base:
            self._picker = Picker(self.base, self.kind.layers)
        return self._picker

    def markers(self) -> dict[Item, Point]:
        """Where each marker lies in the plane."""
        found = items(self.scene, self.kind.layers, "point")
        return {item: item.of(self.scene).at[:2] for item in found}

    def open(self, document: Document) -> None:
        self.document, self._before, self.vertex = document, None, None
        self.item = next(items(self.scene, self.kind.layers))
        self.rejection = self.obstacle = None
        for signal in (self.opened, self.refused, self.selected, self.settled):
            signal.emit()

    def select(self, item: Item | None, vertex: int | None = None) -> None:
        if (item, vertex) != (self.item, self.vertex):
            self.item, self.vertex = item, vertex
            self.selected.emit()

    def edit(self, label: str, changes: Changes, item: Item | None = None) -> bool:
        """One whole step, after which `item` is selected. Returns whether it was possible."""
        is_done = self.preview(changes, item)
        self.commit(label)
        if is_done and item:
            self.select(item)
        return is_done

    def preview(self, changes: Changes, item: Item | None = None) -> bool:
        """Part of a drag. It takes the place of the drag's earlier changes, until `commit`."""
        base = self._before = self.base
        try:
            with beside(self.document.path):
                scene, note = self.kind.edited(base, changes)
            if slid := self._stretches_kept(base, scene):
                scene = scene.edited(slid)
        except SceneError as error:
            self.refuse(error, _wanted_outline(base, changes, item or self.item))
            return False
        self._refuse(None)
        self.noted.emit(note)
        self._show(scene)
        return True

    def _stretches_kept(self, old: Scene, new: Scene) -> Changes:
        item = self.item
        if not (item and item.layer.form == "shape" and item.is_in(old) and item.is_in(new)):
            return {}
        return item.prefixed(conditions.kept_in_place(item.of(old), item.of(new)))

    def commit(self, label: str) -> None:
        self._before = None
        self.document.commit(label)
        self.settled.emit()

    @property
    def is_dragging(self) -> bool:
        return self._before is not None

    def abandon(self) -> None:
        """Take back a drag that is under way."""
        scene, self._before = self.base, None
        self._refuse(None)
        self._show(scene)

    def refuse(self, error: SceneError, outline: np.ndarray | None = None) -> None:
        self._refuse(Refusal(error.reason, dotted(error.field), outline))

    def _refuse(self, refusal: Refusal | None) -> None:
        if refusal or self.rejection:
            self.rejection = refusal
            self.refused.emit()

    def set_obstacle(self, error: SceneError | None) -> None:
        if error or self.obstacle:
            self.obstacle = error and Refusal(error.reason, dotted(error.field))
            self.refused.emit()

    @property
    def refusal(self) -> Refusal | None:
        return self.rejection or self.obstacle

    @property
    def faulty_item(self) -> Item | None:
        if not self.refusal:
            return None
        path = self.refusal.path
        return next(
            (i for i in items(self.scene, self.kind.layers) if is_within(path, i.path)), None
        )

    def _show(self, scene: Scene) -> None:
        if scene.given() != self.scene.given():
            self.document.scene = scene
            self._announce()

    def _announce(self) -> None:
        if self.item and not self.item.is_in(self.scene):
            self.select(None)
        self.changed.emit()

    def undo(self) -> None:
        self._travel(self.document.undo)

    def redo(self) -> None:
        self._travel(self.document.redo)

    def _travel(self, move: Callable[[], None]) -> None:
        if self._before:  # in the middle of a drag
            return
        scene, self.vertex = self.scene, None
        move()
        self._refuse(None)
        if self.scene is not scene:
            self._announce()
        self.settled.emit()

    def carry(self, item: Item, shift: Any, degrees: float = 0.0) -> Changes:
        """The changes that move an item and its passengers, and turn them about its middle."""
        scene, table = self.base, item.of(self.base)
        pivot = figures.middle(table) if degrees else (0, 0)
        changes: Changes = {}
        for each in (item, *self.kind.passengers(scene, item)):
            changes |= each.prefixed(figures.carried(each.of(scene), shift, degrees, pivot))
        return changes

    def delete(self) -> None:
        """The selected vertex, or else the selected item."""
        if (item := self.item) and self.vertex is not None:
            shape = item.of(self.scene)
            if self.vertex < len((contour := Contour.of(shape)).sides):
                keys = figures.redrawn(shape, contour.without_vertex(self.vertex))
                self.edit("Delete vertex", item.prefixed(keys), item)
        elif item and item.layer.is_list:
            self.select(None)
            self.edit(f"Delete {item.layer.title.lower()}", item.removal(self.scene))

    def duplicate(self, step: float) -> None:
        """Put a copy at the first place round the original where it fits, some `step`s away."""
        if not ((item := self.item) and item.layer.is_list):
            return
        table = item.of(self.scene)
        size = np.ptp(table.loop.points, axis=0) if item.layer.form == "shape" else np.zeros(2)
        given = {key: value for key, value in table.given().items() if key != "name"}
        for way in ((1, 0), (0, -1), (-1, 0), (0, 1), (1, -1), (-1, -1), (-1, 1), (1, 1)):
            shift = step * np.ceil(1.25 * size / step + 3 * (not size.any())) * way
            changes, copy = addition(self.scene, item.layer, given | figures.carried(table, shift))
            if self.edit(f"Duplicate {item.layer.title.lower()}", changes, copy):
                return


def _wanted_outline(scene: Scene, changes: Changes, item: Item | None) -> np.ndarray | None:
    if not item or item.layer.form != "shape":
        return None
    if item.layer.is_list and item.layer.key in changes:
        return figures.rough_outline(changes[item.layer.key][-1]) if not item.is_in(scene) else None
    own = {p[len(item.path) + 1 :]: v for p, v in changes.items() if is_within(p, item.path)}
    if not own:
        return None
    return figures.rough_outline(own[""] if "" in own else item.of(scene).given() | own)
