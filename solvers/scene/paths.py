"""Files that a scene names. A scene holds them by their full paths; its text may be relative."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from os.path import expanduser, normpath
from pathlib import Path
from typing import Any

from ..core.errors import quote
from .schema import Reader

_FOLDER = ContextVar("folder", default=Path())


@contextmanager
def beside(scene_file: Path | None) -> Iterator[None]:
    """Within the block, relative paths start at this file's folder."""
    token = _FOLDER.set(scene_file.parent if scene_file else _FOLDER.get())
    try:
        yield
    finally:
        _FOLDER.reset(token)


class FilePath(Reader):
    """The file need not exist: a scene whose file has gone still opens."""

    def read(self, value: Any) -> str:
        if not isinstance(value, str | Path) or len(str(value)) > 4096 or "\0" in str(value):
            raise ValueError(f'{quote(value)} is not a path. Write it like "sounds/voice.wav".')
        typed = str(value).strip().replace("\\", "/")
        return typed and normpath(_FOLDER.get().absolute() / expanduser(typed))  # noqa: PTH111

    def write(self, path: str) -> str:
        """Relative if the file is in the scene's folder or below, so that both can move."""
        folder = normpath(_FOLDER.get().absolute())
        is_near = Path(path).is_relative_to(folder)
        return Path(path).relative_to(folder).as_posix() if is_near else path

    def describe(self) -> str:
        return "a path, from the scene's folder"
