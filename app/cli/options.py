"""The arguments that every command on a scene shares."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .reporting import warn

if TYPE_CHECKING:
    from ...solvers import Scene
    from ..editing.document import Document


class Device(StrEnum):
    AUTO = "auto"
    GPU = "gpu"
    CPU = "cpu"


SceneArgument = Annotated[
    str, typer.Argument(metavar="SCENE", help="A scene file, or the name of an example.")
]
SetOption = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="KEY=VALUE", help="Change a value, as in run.cells=128. May be repeated."
    ),
]
DeviceOption = Annotated[
    Device,
    typer.Option(
        case_sensitive=False,
        help="Where it is solved. gpu takes any adapter, a software one too; "
        "auto takes a hardware GPU, or else the CPU.",
    ),
]
JsonOption = Annotated[
    bool, typer.Option("--json", help="Print one JSON object, and nothing else.")
]


def option(text: str, *names: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=text, metavar=metavar, case_sensitive=False)


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Bad input within the block is a fault of this option."""
    from ...solvers import SceneError

    try:
        yield
    except ValueError as error:
        raise SceneError(str(error), name) from None


def check_ending(file: Path | None, ending: str, name: str) -> None:
    with blaming(name):
        if file and file.suffix.lower() != ending:
            raise ValueError(f'"{file.name}" will not do. End its name in {ending}.')


def check_writable(folder: Path, name: str) -> None:
    """Find out before the work, not after it."""
    with blaming(name):
        try:
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            reason = f"cannot write in {folder} ({error.strerror}). Choose another folder."
            raise ValueError(reason) from None


def check_scene_target(file: Path | None, source: str | None) -> None:
    """No scene is overwritten but the one that was read."""
    check_ending(file, ".toml", "-o")
    with blaming("-o"):
        if (
            file
            and file.exists()
            and not (source and Path(source).exists() and file.samefile(source))
        ):
            raise ValueError(
                f"{file} exists, and is not the scene being changed. Use another name."
            )


def read_document(source: str, settings: list[str] | None) -> "Document":
    """For a command that writes the scene back with its comments."""
    from ...solvers.formats.scene_files import locate
    from ...solvers.scene.imported_shapes import drawings_read, is_drawing
    from ..editing.document import Document

    if is_drawing(source):
        return Document(read_scene(source, settings), name=Path(source).stem)
    with drawings_read() as read:
        document = Document.read(locate(source), parse_settings(settings))
    warn(read.warnings)
    return document


def read_scene(source: str, settings: list[str] | None, output: Path | None = None) -> "Scene":
    """A drawing stands for a plate of that shape. The `output` must not be one that is read."""
    from ...solvers import load_scene
    from ...solvers.scene.imported_shapes import drawings_read, is_drawing

    drawn = {"kind": "plate", "outline": {"shape": "file", "path": source}}
    with drawings_read() as read:
        scene = load_scene(drawn if is_drawing(source) else source, parse_settings(settings))
    with blaming("-o"):
        if output and output.exists() and any(map(output.samefile, read.files)):
            raise ValueError(f"{output} is the drawing that is being read. Use another name.")
    warn(read.warnings)
    return scene


def parse_settings(settings: list[str] | None) -> dict[str, Any]:
    from ...solvers import SceneError
    from ...solvers.formats.scene_files import parse_toml

    changes: dict[str, Any] = {}
    for setting in settings or []:
        path, equals, text = setting.partition("=")
        if not equals:
            raise SceneError(f'"{setting}" has no value. Write it like run.cells=128.', "--set")
        changes.pop(path, None)  # settings apply in the order given
        try:
            changes[path] = parse_toml(f"value = {text}")["value"]
        except ValueError as error:
            if text.lstrip().startswith(("[", "{")):
                raise SceneError(str(error), f"--set {path}") from None
            changes[path] = text.strip()  # the shell has taken the quotes off "2 mm"
    return changes
