"""A scene, and where it came from."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...solvers import Scene, load_scene


@dataclass(frozen=True, eq=False)
class Document:
    """`changes` are laid over the file each time it is read."""

    scene: Scene
    path: Path
    changes: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path, changes: dict[str, Any] | None = None) -> "Document":
        return cls(load_scene(path, changes), path, changes or {})
