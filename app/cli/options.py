"""The arguments that every command on a scene shares."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .reporting import warn

if TYPE_CHECKING:
    from ...solvers import Scene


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


def read_scene(source: str, settings: list[str] | None) -> "Scene":
    """A drawing stands for a plate of that shape."""
    from ...solvers import load_scene
    from ...solvers.scene.drawn import drawing_warnings, is_drawing

    drawn = {"kind": "plate", "outline": {"shape": "file", "path": source}}
    with drawing_warnings() as found:
        scene = load_scene(drawn if is_drawing(source) else source, parse_settings(settings))
    warn(found)
    return scene


def parse_settings(settings: list[str] | None) -> dict[str, Any]:
    from ...solvers import SceneError
    from ...solvers.scene.storage import parse_toml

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
