"""The paths of files that a scene names.

A scene holds absolute paths. In its text they may be relative to the scene file's folder.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from os.path import expanduser, normpath
from pathlib import Path
from typing import Any

from ..core.errors import quote
from .schema import ValueParser

# Characters in a path: the limit of Linux.
_MAX_PATH_LENGTH = 4096
# The folder that relative paths start from. By default it is the working folder.
_BASE_FOLDER = ContextVar("base_folder", default=Path())


@contextmanager
def resolve_paths_beside(scene_file: Path | None) -> Iterator[None]:
    """Make relative paths start from this file's folder within the block. None changes nothing."""
    token = _BASE_FOLDER.set(scene_file.parent if scene_file else _BASE_FOLDER.get())
    try:
        yield
    finally:
        _BASE_FOLDER.reset(token)


class PathParser(ValueParser):
    """Parses a path to an absolute one. The file need not exist, so the scene opens without it."""

    def read(self, value: Any) -> str:
        text = str(value)
        if not isinstance(value, str | Path) or len(text) > _MAX_PATH_LENGTH or "\0" in text:
            raise ValueError(f'{quote(value)} is not a path. Write it like "sounds/voice.wav".')
        text = text.strip().replace("\\", "/")
        if not text:
            return ""
        # Unlike pathlib's, this expanduser leaves the name of an unknown user as it is.
        return normpath(_BASE_FOLDER.get().absolute() / expanduser(text))  # noqa: PTH111

    def format(self, path: str) -> str:
        """Return a path as a scene file should spell it.

        It is relative if the file is in the scene's folder or below, so that both can be moved.
        """
        folder = normpath(_BASE_FOLDER.get().absolute())
        if Path(path).is_relative_to(folder):
            return Path(path).relative_to(folder).as_posix()
        return path

    def describe(self) -> str:
        return "a path, from the scene's folder"
