"""Writing files whole or not at all."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def staged_folder(folder: Path) -> Iterator[Path]:
    """Yield a scratch folder whose files move into `folder` only once all are written."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder, prefix=".writing-") as scratch:
        yield Path(scratch)
        files = sorted(Path(scratch).iterdir())
        for target in (folder / file.name for file in files):
            if target.exists() and not os.access(target, os.W_OK):  # a rename would not care
                raise PermissionError(errno.EACCES, "The file is read-only", str(target))
        for file in files:
            if (folder / file.name).is_file():
                shutil.copymode(folder / file.name, file)
            file.replace(folder / file.name)


@contextmanager
def staged_file(path: Path) -> Iterator[Path]:
    """Yield a scratch path to write, whose file takes the place of `path` once it is whole."""
    with staged_folder(path.parent) as scratch:
        yield scratch / path.name


def replace_text(path: Path, text: str) -> None:
    """Write a file so that a crash or a power cut leaves the old text or the new, never part."""
    with staged_file(path.resolve()) as scratch, scratch.open("wb") as file:  # a link stays a link
        file.write(text.encode())
        file.flush()
        os.fsync(file.fileno())
