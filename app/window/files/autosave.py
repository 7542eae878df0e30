"""Autosaves, which bring unsaved work back after a crash."""

from pathlib import Path
from uuid import uuid4

from PySide6.QtCore import QLockFile

from ....solvers.core.files import replace_text
from ...editing.document import Document


class Autosave:
    """One window's file. A lock shows that the window is alive, so that no other takes it."""

    def __init__(self, file: Path) -> None:
        self._file, self._lock = file, QLockFile(str(file.with_suffix(".lock")))
        self._lock.setStaleLockTime(0)  # stale only once its process has gone

    @classmethod
    def fresh(cls, folder: Path) -> "Autosave":
        return cls(folder / f"{uuid4().hex}.json")

    @classmethod
    def orphan(cls, folder: Path) -> "tuple[Autosave, Document] | None":
        """The latest work that a window left behind. Its file is then held until it is cleared."""
        for file in sorted(folder.glob("*.json"), key=lambda file: -file.stat().st_mtime):
            if (found := cls(file))._lock.tryLock(0):
                try:
                    return found, Document.from_json(file.read_text("utf-8"))
                except (OSError, ValueError, KeyError, TypeError):  # a later release may read it
                    found.release()
        return None

    def keep(self, document: Document) -> None:
        if not document.is_modified:
            return self.clear()
        self._file.parent.mkdir(parents=True, exist_ok=True)
        if not self._lock.isLocked():
            self._lock.tryLock(0)
        replace_text(self._file, document.to_json())

    def clear(self) -> None:
        self._file.unlink(missing_ok=True)
        self.release()

    def release(self) -> None:
        """Leave the file for the next start."""
        self._lock.unlock()
