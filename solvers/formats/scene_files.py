"""Reading and writing scene files."""

import json
import re
import tomllib
from collections.abc import Mapping
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Any

import tomlkit

from ... import resources
from ..core.errors import SceneError, quote, suggest
from ..core.files import replace_text
from ..scene.base import FORMAT, Scene
from ..scene.imported_shapes import is_drawing
from ..scene.laplace.schema import LaplaceScene
from ..scene.paths import beside
from ..scene.plate.schema import PlateScene
from ..scene.schema import Choice, fold, folded_table
from ..scene.waves.schema import WaveScene

KINDS: dict[str, type[Scene]] = {"plate": PlateScene, "waves": WaveScene, "laplace": LaplaceScene}
MAX_BYTES = 16 * 2**20
_EXAMPLES = Path(str(files(resources) / "examples"))
_TOO_DEEP = "it is nested far deeper than any scene. Check that it is a scene file."


def example_names() -> list[str]:
    """The names of the shipped examples."""
    return sorted(file.stem for file in _EXAMPLES.glob("*.toml"))


def example_file(name: str) -> Path:
    """Where a shipped example lies."""
    try:
        return _EXAMPLES / f"{Choice(tuple(example_names())).read(name)}.toml"
    except ValueError as error:
        raise SceneError(str(error), "example") from None


def locate(source: str | PathLike[str]) -> Path:
    """The file that a path or an example's name stands for."""
    path, examples = Path(source), example_names()
    if (not path.exists() or path.is_dir()) and fold(str(source)) in map(fold, examples):
        return example_file(str(source))
    if not path.exists():
        beside = [str(file) for file in path.parent.glob("*.toml")][:20]
        hint = suggest(str(source), [*beside, *examples])
        raise SceneError(f'There is no file or example called "{source}". {hint}')
    return path


def load_scene(
    source: str | PathLike[str] | Mapping[str, Any], changes: Mapping[str, Any] | None = None
) -> Scene:
    """The scene in a file, a shipped example of that name, or a mapping laid out like a file.

    `changes` replaces values by path first, such as `{"run.cells": 128}`.
    """
    data = folded_table(source if isinstance(source, Mapping) else read_file(source)[1])
    version = data.get("format", FORMAT)
    if isinstance(version, int) and version > FORMAT:
        raise SceneError(
            f"{version} is newer than this program, which reads up to {FORMAT}. "
            "Update plate-studio to open this scene.",
            "format",
        )
    if "kind" not in data:
        names = " or ".join(f'"{name}"' for name in KINDS)
        raise SceneError(f"is missing. Begin the file with kind = {names}.", "kind")
    try:
        data["kind"] = Choice(tuple(KINDS)).read(data["kind"])
    except ValueError as error:
        raise SceneError(str(error), "kind") from None
    with beside(None if isinstance(source, Mapping) else Path(source)):
        return KINDS[data["kind"]].from_data(data, changes)


def read_file(source: str | PathLike[str]) -> tuple[str, dict[str, Any]]:
    """A scene file's text, with the line ends that it has, and its data."""
    if is_drawing(source):
        raise SceneError(
            f"{source} is a drawing, not a scene. Bring it in with File > Import drawing, or with "
            "plate-studio import."
        )
    try:
        with locate(source).open(encoding="utf-8-sig") as file:
            text = file.read(MAX_BYTES + 1)
            ending = "\r\n" if file.newlines == "\r\n" else "\n"
    except OSError as error:
        raise SceneError(f"Cannot read {source}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise SceneError(f"{source} is not UTF-8 text. Save the scene as UTF-8.") from None
    try:
        return text.replace("\n", ending), parse_toml(text)
    except ValueError as error:
        raise SceneError(f"Cannot read {source}: {error}") from None


def parse_toml(text: str) -> dict[str, Any]:
    """TOML as plain data. A fault is a ValueError that shows the line and what to try."""
    if len(text) > MAX_BYTES:
        raise ValueError(f"it is larger than the {MAX_BYTES >> 20} MB that a scene may be.")
    # tomllib takes quadratic time over the parts of one dotted key.
    if re.search(r"""(?:\.[ \t]*["']?[\w-]{1,40}["']?[ \t]*){50}""", text):
        raise ValueError(_TOO_DEEP)
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
    except tomllib.TOMLDecodeError as error:
        lines = text.rstrip().split("\n")
        found = re.search(r"at line (\d+)", str(error))
        number = min(int(found[1]), len(lines)) if found else len(lines)
        line = lines[number - 1].strip()
        raise ValueError(
            f"line {number}, {quote(line)}, is not valid TOML. {error}. {_remedy(line, str(error))}"
        ) from None


def _remedy(line: str, fault: str) -> str:
    if re.search("[“”‘’„]", line):
        return "Use straight quotes."
    if re.search(r"[^\S \t]", line):
        return "It holds a no-break space, as pasted text can: type its spaces again."
    if re.search("overwrite|twice", fault):
        return "Give each key and each [table] once."
    if "=" in line and not re.search("Unclosed|Illegal", fault):
        return 'Put quotes round words, units and decimal commas, as in width = "1,5 mm".'
    return "Write key = value, and close every quote and bracket."


def save_scene(scene: Scene, path: str | PathLike[str]) -> None:
    """Write a scene with all its defaults spelled out, in SI, whole or not at all."""
    replace_text(Path(path), tomlkit.dumps(scene.to_data()))


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {_inline(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list) and value and isinstance(value[0], dict | list):
        return "[\n" + ",\n".join(map(_inline, value)) + "\n]"
    return json.dumps(value, ensure_ascii=False)


def plain_text(scene: Scene) -> str:
    """The values that were given, in SI. It is a hundred times quicker than tomlkit."""
    return "".join(f"{key} = {_inline(each)}\n" for key, each in scene.to_data(True).items())
