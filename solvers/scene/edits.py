"""Changing one value of a scene by its path, such as `strikes[0].force`."""

import re
from collections.abc import Callable
from typing import Any

from ..errors import SceneError, quote
from .model import Table, as_list, fold

MAX_DEPTH = 16


def set_value(
    data: dict[str, Any], path: str, value: Any, with_defaults: Callable[[], dict[str, Any]]
) -> dict[str, Any]:
    """A copy of `data` with the value at `path` replaced. None leaves it to its default.

    A list that `data` leaves out is taken from `with_defaults()`, so that a default can be edited.
    """
    keys = [fold(key) for key in re.findall(r"[^.\[\]]+", path)]
    if not 0 < len(keys) <= MAX_DEPTH:
        raise SceneError(f"{quote(path)} is not a path. Write it like plate.thickness.")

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
