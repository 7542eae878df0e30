"""A scene being worked on: where it came from, and how to take edits back."""

import json
import shutil
from collections import deque
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from textwrap import shorten
from typing import Any

from ...solvers import Scene, example_names, load_scene
from ...solvers.core.files import replace_text
from ...solvers.formats.scene_files import example_file, read_file
from ...solvers.formats.scene_rewriting import rewritten
from ...solvers.scene.paths import beside

MOST_STEPS = 2000
MOST_HISTORY_BYTES = 64 * 2**20


@dataclass(frozen=True)
class _Step:
    """Text, because a scene holds on to its sampled curves, which are a hundred times larger."""

    label: str
    data: str


def _packed(scene: Scene) -> str:
    return json.dumps(scene.to_data(given_only=True))


class Document:
    """`text` is that of the file, which a save edits. `changes` are laid over it when it is read.

    An example has a name but no path, so that saving never touches the shipped file.
    """

    def __init__(
        self,
        scene: Scene,
        path: Path | None = None,
        text: str = "",
        name: str = "untitled",
        changes: dict[str, Any] | None = None,
    ) -> None:
        self.scene, self.path, self.text, self.changes = scene, path, text, changes or {}
        self.name = path.stem if path else name
        self._saved = self._committed = _packed(scene)
        self._past: deque[_Step] = deque(maxlen=MOST_STEPS)
        self._future: deque[_Step] = deque()

    @classmethod
    def read(cls, path: Path, changes: dict[str, Any] | None = None) -> "Document":
        text, data = read_file(path)
        is_example = path.stem in example_names() and path.samefile(example_file(path.stem))
        home = None if is_example else path.absolute()
        with beside(path):
            return cls(load_scene(data, changes), home, text, path.stem, changes)

    @property
    def introduction(self) -> str:
        """The comment that the file opens with, as one paragraph."""
        lines = takewhile(lambda line: line.startswith("#"), self.text.splitlines())
        return shorten(" ".join(line.lstrip("#") for line in lines), 400, placeholder="…")

    @property
    def is_modified(self) -> bool:
        return self._committed != self._saved

    def commit(self, label: str) -> None:
        """Make all that has happened to `scene` since the last commit one step."""
        if (data := _packed(self.scene)) != self._committed:
            self._past.append(_Step(label, self._committed))
            self._future.clear()
            self._committed = data
            while len(self._past) > max(1, MOST_HISTORY_BYTES // len(data)):
                self._past.popleft()

    @property
    def undo_label(self) -> str | None:
        return self._past[-1].label if self._past else None

    @property
    def redo_label(self) -> str | None:
        return self._future[-1].label if self._future else None

    def undo(self) -> None:
        self._move(self._past, self._future)

    def redo(self) -> None:
        self._move(self._future, self._past)

    def _move(self, source: deque[_Step], target: deque[_Step]) -> None:
        if source:
            step = source.pop()
            target.append(_Step(step.label, self._committed))
            self.scene, self._committed = load_scene(json.loads(step.data)), step.data

    def has_changed_on_disk(self) -> bool:
        if not (self.path and self.path.is_file()):
            return False
        return self.path.read_text("utf-8-sig", "replace") != self.text.replace("\r\n", "\n")

    def save(self, path: Path, length_unit: str = "mm") -> Path | None:
        """Write the file. If it had to be written afresh, returns where its old text is kept."""
        backup = None
        with beside(path):
            try:
                text = rewritten(self.text, self.scene, length_unit)
            except ValueError:
                text = rewritten("", self.scene, length_unit)
                if path.exists():
                    backup = Path(shutil.copy(path, path.with_name(f"{path.name}.bak")))
        replace_text(path, text)
        self.path, self.name, self.text, self.changes = path.absolute(), path.stem, text, {}
        self._saved = self._committed
        return backup

    def to_json(self) -> str:
        """All that is needed to carry on after a crash."""
        held = {"path": self.path and str(self.path), "name": self.name, "text": self.text}
        return json.dumps(held | {"saved": self._saved, "scene": self._committed})

    @classmethod
    def from_json(cls, text: str) -> "Document":
        """With one step to undo: back to what was last saved."""
        held = json.loads(text)
        path = held["path"] and Path(held["path"])
        document = cls(load_scene(json.loads(held["saved"])), path, held["text"], held["name"])
        document.scene = load_scene(json.loads(held["scene"]))
        document.commit("Recovered edits")
        return document


def text_for(scene: Scene, text: str, path: Path | None) -> str:
    """For a new file at `path`: with the comments of `text`, if its layout allows."""
    with beside(path):
        try:
            return rewritten(text, scene)
        except ValueError:
            return rewritten("", scene)
