"""Writing files whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """Yield a scratch folder whose files move into `folder` only once all are written."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder, prefix=".writing-") as scratch:
        yield Path(scratch)
        for file in sorted(Path(scratch).iterdir()):
            if (folder / file.name).is_file():
                shutil.copymode(folder / file.name, file)
            file.replace(folder / file.name)


def replace_text(path: Path, text: str) -> None:
    """Write a file so that a crash or a power cut leaves the old text or the new, never part."""
    path = path.resolve()  # a link stays a link
    with staged(path.parent) as scratch, (scratch / path.name).open("wb") as file:
        file.write(text.encode())
        file.flush()
        os.fsync(file.fileno())
