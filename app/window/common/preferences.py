"""What the window remembers from one day to the next."""

from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError
from PySide6.QtCore import QObject, Signal

from ....solvers.core.files import replace_text
from .theme import Theme, named_theme

MAX_RECENT_FILES = 10


class StoredPreferences(BaseModel):
    theme: Literal["system", "light", "dark"] = "system"
    length_unit: Literal["mm", "in"] = "mm"
    snaps: bool = True
    volume: float = Field(default=0.8, ge=0, le=1)
    output_device: str = ""
    recent: list[str] = []
    geometry: str = ""
    #: By name, the sizes in each splitter, the tab on top of each pile, and the panes put away.
    sizes: dict[str, list[int]] = {}
    tabs: dict[str, int] = {}
    hidden: list[str] = []


class Preferences(QObject):
    """Kept in the folder `home`. With none, nothing is remembered."""

    changed = Signal()

    def __init__(self, home: Path | None) -> None:
        super().__init__()
        self.home, self.values = home, StoredPreferences()
        if home:
            with suppress(OSError, ValidationError):  # the first start, or a spoiled file
                self.values = StoredPreferences.model_validate_json(
                    (home / "preferences.json").read_bytes()
                )

    @property
    def theme(self) -> Theme:
        return named_theme(self.values.theme)

    def set(self, **values: Any) -> None:
        self.values = self.values.model_copy(update=values)
        self.changed.emit()

    def add_recent(self, path: Path) -> None:
        self.set(recent=list(dict.fromkeys([str(path), *self.values.recent]))[:MAX_RECENT_FILES])
        self.save()

    def save(self) -> None:
        if self.home:
            with suppress(OSError, ValueError):  # losing a preference is not worth a message
                replace_text(self.home / "preferences.json", self.values.model_dump_json(indent=1))
