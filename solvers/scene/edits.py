"""Changing one value of a scene by its path, such as `strikes[0].force`."""

import re
from collections.abc import Callable
from typing import Any

from ..core.errors import SceneError, quote, suggest
from .materials import NameOrTable, solid_of
from .schema import Reader, Table, as_list, fold, reader_of

MAX_DEPTH = 16


def keys_of(path: str) -> list[str]:
    keys = [fold(key) for key in re.findall(r"[^.\[\]]+", path)]
    if not 0 < len(keys) <= MAX_DEPTH:
        raise SceneError(f"{quote(path)} is not a path. Write it like plate.thickness.")
    return keys


def value_at(table: Table, path: str) -> tuple[Any, Reader | None]:
    """The value at a path, which is None if there is none, and the reader of its field."""
    node, reader = table, None
    for key in keys_of(path):
        if isinstance(reader, NameOrTable) and node:
            node = solid_of(node)  # type: ignore
        if isinstance(node, Table):
            fields = {f.alias or name: (name, f) for name, f in type(node).model_fields.items()}
            if key not in fields:
                raise SceneError(f"there is no such key. {suggest(key, fields)}", path)
            node, reader = getattr(node, fields[key][0]), reader_of(fields[key][1])
        elif isinstance(node, tuple) and key.isdecimal() and int(key[:9]) < len(node):
            node = node[int(key)]
        else:
            return None, None
    return node, reader


def _solid(name: Any, path: str) -> Any:
    """A named material as a table, so that one of its constants can be changed."""
    try:
        return solid_of(NameOrTable().read(name)) if name else {}
    except ValueError as error:
        raise SceneError(str(error), path) from None


def set_value(
    data: dict[str, Any], path: str, value: Any, with_defaults: Callable[[], dict[str, Any]]
) -> dict[str, Any]:
    """A copy of `data` with the value at `path` replaced. None leaves it to its default.

    A list that `data` leaves out is taken from `with_defaults()`, so that a default can be edited.
    """
    keys = keys_of(path)

    def default(depth: int) -> Any:
        node: Any = with_defaults()
        for key in keys[:depth]:
            if isinstance(node, list):
                node = node[int(key)] if key.isdecimal() and int(key) < len(node) else {}
            else:
                node = node.get(key, {}) if isinstance(node, dict) else {}
        return node or []

    def replaced(node: Any, depth: int) -> Any:
        if depth == len(keys):
            return value
        key, parent = keys[depth], ".".join(keys[:depth])
        if node is None:
            node = default(depth) if key.isdecimal() else {}
        if keys[depth - 1] == "material" and (isinstance(node, str) or not node):
            node = _solid(node or default(depth), path)
        if isinstance(node, Table):
            node = node.given()
        if isinstance(node, dict):
            key = next((name for name in node if fold(name) == key), key)
            entry = replaced(node.get(key), depth + 1)
            return {name: each for name, each in {**node, key: entry}.items() if each is not None}
        items = as_list(node)
        if items is None:
            raise SceneError(f"{parent} is {quote(node)}, not a table. Set all of {parent}.", path)
        if not key.isdecimal() or len(key) > 9 or int(key) > len(items):
            raise SceneError(
                f"{parent} is a list of {len(items)}. Count its entries from 0, as in {parent}[0].",
                path,
            )
        n = int(key)
        return [
            *items[:n],
            replaced(items[n] if n < len(items) else {}, depth + 1),
            *items[n + 1 :],
        ]

    return replaced(data, 0)
