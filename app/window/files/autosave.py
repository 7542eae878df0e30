"""Autosaves, which bring unsaved work back after a crash."""

from pathlib import Path
from typing import Self
from uuid import uuid4

from PySide6.QtCore import QLockFile

from ....solvers.core.files import replace_text
from ...editing.document import Document


class Autosave:
    """One window's autosave file. It is locked while the window lives, so no other takes it."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._lock = QLockFile(str(file.with_suffix(".lock")))
        self._lock.setStaleLockTime(0)  # it is stale only once its process has gone

    @classmethod
    def create(cls, folder: Path) -> Self:
        """Return an autosave with a new name. Nothing is written until there is work to keep."""
        return cls(folder / f"{uuid4().hex}.json")

    @classmethod
    def claim_abandoned(cls, folder: Path) -> tuple[Self, Document] | None:
        """Lock the latest autosave that no living window holds. Returns it and its document."""
        for file in sorted(folder.glob("*.json"), key=lambda file: -file.stat().st_mtime):
            autosave = cls(file)
            if autosave._lock.tryLock(0):
                try:
                    return autosave, Document.from_json(file.read_text("utf-8"))
                except (OSError, ValueError, KeyError, TypeError):  # a later release may read it
                    autosave.unlock()
        return None

    def update(self, document: Document) -> None:
        """Write the document if it has unsaved edits, and otherwise delete the file."""
        if not document.is_modified:
            self.delete()
            return
        self._file.parent.mkdir(parents=True, exist_ok=True)
        if not self._lock.isLocked():
            self._lock.tryLock(0)
        replace_text(self._file, document.to_json())

    def delete(self) -> None:
        """Delete the file and its lock."""
        self._file.unlink(missing_ok=True)
        self.unlock()

    def unlock(self) -> None:
        """Leave the file for the next start to recover."""
        self._lock.unlock()
