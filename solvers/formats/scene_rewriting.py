"""Writing an edited scene into the text that it came from, keeping comments, order and units."""

import re
import tomllib
from collections import Counter
from collections.abc import MutableMapping
from difflib import SequenceMatcher
from math import isclose
from typing import Any

import tomlkit
from tomlkit import items
from tomlkit.container import OutOfOrderTableProxy
from tomlkit.exceptions import TOMLKitError

from ..core.errors import SceneError
from ..core.units import FREQUENCY, LENGTH, TIME, Dimension, unit_in
from ..scene.base import Scene
from ..scene.materials import Material, TwoPoints
from ..scene.paths import FilePath
from ..scene.schema import COORDINATE, Coordinates, Measure, Reader, Table, fold, reader_of
from . import toml_comments as headings
from .scene_files import load_scene

# Matching entries up is quadratic, and so is adding or deleting them. Past this many they are
# paired in order, and a list whose length changes by more is written afresh.
_LONGEST_MATCHED = 300
_MOST_COMPARED = 30
_UNFIT = "its layout cannot take this change"
_Dimensions = Dimension | tuple[Dimension, ...] | FilePath | None


def rewritten(text: str, scene: Scene, length_unit: str = "mm") -> str:
    """`text` with the values of `scene`. A changed value keeps its unit, and a new length takes
    the text's commonest, or else `length_unit`. With no text, the scene is written afresh.

    Raises ValueError for a file whose layout cannot take the change.
    """
    ending = "\r\n" if "\r\n" in text else "\n"
    try:
        bare, leads = headings.lifted(text.replace("\r\n", "\n"))
        document = tomlkit.parse(bare)
        before = load_scene(tomllib.loads(text)) if text else None
        _Writer(_commonest_unit(bare) or length_unit).table(document, before, scene)
        written = headings.restored(tomlkit.dumps(document), leads)
        if _agree(load_scene(tomllib.loads(written)).to_data(), scene.to_data()):
            return written.replace("\n", ending)
    except (TOMLKitError, tomllib.TOMLDecodeError, SceneError):
        pass
    raise ValueError(_UNFIT)


def _commonest_unit(text: str) -> str | None:
    units = Counter(re.findall(r"""\d ?(mm|cm|in)["']""", text))
    return units.most_common(1)[0][0] if units else None


def _agree(a: Any, b: Any) -> bool:
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(_agree(a[key], b[key]) for key in a)
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(_agree, a, b))
    return isclose(a, b, rel_tol=1e-10) if isinstance(a, float) and isinstance(b, float) else a == b


def _dimensions(reader: Reader | None) -> _Dimensions:
    """Of a value's numbers; a tuple gives one for each place in the innermost lists."""
    match reader:
        case Measure():
            return reader.dimension
        case Coordinates():
            return COORDINATE.dimension
        case TwoPoints():
            return FREQUENCY, TIME
        case FilePath():
            return reader
    return None


def _plain(value: Any) -> Any:
    """A value that can be compared and hashed, without the defaults."""
    if isinstance(value, Table):
        return tuple((key, _plain(each)) for key, each in value.given().items())
    return tuple(map(_plain, value)) if isinstance(value, tuple) else value


class _Writer:
    def __init__(self, length_unit: str) -> None:
        self._length_unit = length_unit

    def table(self, node: Any, before: Table | None, after: Table) -> None:
        spelled = {fold(key): key for key in node}
        old, new = before.given() if before else {}, after.given()
        for key in spelled.keys() - new.keys():
            del node[spelled[key]]
        readers = {f.alias or name: reader_of(f) for name, f in type(after).model_fields.items()}
        # A scene opens with its format and a shape with its name, before the keys of its role.
        for key in sorted(new, key=lambda key: key not in ("format", "kind", "shape")):
            dimensions, top = _dimensions(readers[key]), isinstance(after, Scene)
            if key in spelled:
                self._update(node, spelled[key], old.get(key), new[key], dimensions, top)
            else:
                node[key] = self._fresh(new[key], dimensions, top)

    def _update(
        self, parent: Any, key: str | int, old: Any, new: Any, dimensions: _Dimensions, top: bool
    ) -> None:
        node = parent[key]
        if _plain(old) == _plain(new) and not _names_a_table(node, new):
            return
        if isinstance(new, Table) and isinstance(old, Table) and isinstance(node, MutableMapping):
            return self.table(node, old, new)
        if new and isinstance(new, tuple) and isinstance(old, tuple) and old:
            if isinstance(new[0], Table | tuple) and not isinstance(dimensions, tuple):
                if abs(len(old) - len(new)) <= _LONGEST_MATCHED:
                    return self._entries(node, old, new, dimensions)
                if "#" in node.as_string():
                    raise ValueError(_UNFIT)
            elif len(old) == len(new):
                for n, pair in enumerate(zip(old, new, strict=True)):
                    self._update(node, n, *pair, _within(dimensions, n, new), top=False)
                return None
        if isinstance(node, items.AoT | items.Table | OutOfOrderTableProxy):
            del parent[key]
            node = None
        parent[key] = self._fresh(new, dimensions, top and node is None, like=node)

    def _entries(self, node: Any, old: tuple, new: tuple, dimensions: _Dimensions) -> None:
        """Edit a list so that each entry that lives on keeps its own comments."""
        a, b = list(map(_plain, old)), list(map(_plain, new))
        for start, stop, first, last in reversed(_blocks(a, b)):
            kept, wanted = list(range(start, stop)), list(range(first, last))
            while len(kept) > len(wanted):  # drop the entry that is least like any that is wanted
                likely = wanted if len(kept) <= _MOST_COMPARED else ()
                gone = min(
                    kept[::-1], key=lambda i: max((_alike(a[i], b[j]) for j in likely), default=0)
                )
                del node[start + kept.index(gone)]
                kept.remove(gone)
            kept.reverse()
            for place, j in enumerate(wanted, start):
                if kept and isinstance(new[j], Table) and isinstance(node[place], MutableMapping):
                    # Even if it is unchanged: a name that came from its place is now written out.
                    self.table(node[place], old[kept.pop()], new[j])
                elif kept:
                    self._update(node, place, old[kept.pop()], new[j], dimensions, top=False)
                else:
                    entry = self._fresh(new[j], dimensions, top=isinstance(node, items.AoT))
                    node.insert(place, entry)

    def _fresh(self, value: Any, dimensions: _Dimensions, top: bool, like: Any = None) -> Any:
        """A value as TOML. At the `top` level, tables get headers."""
        if isinstance(value, Table):
            table = tomlkit.table() if top else tomlkit.inline_table()
            self.table(table, None, value)
            return table
        if isinstance(value, tuple):
            entries = [
                self._fresh(each, _within(dimensions, n, value), top)
                for n, each in enumerate(value)
            ]
            nested = bool(entries) and isinstance(entries[0], list | MutableMapping)
            if top and nested:
                return items.AoT(entries)
            array = tomlkit.array()
            array.extend(entries)
            return array.multiline(nested and (len(entries) > 2 or isinstance(value[0], Table)))
        if isinstance(dimensions, Dimension) and not isinstance(value, str):
            return self._quantity(value, dimensions, like)
        return dimensions.write(value) if isinstance(dimensions, FilePath) else value

    def _quantity(self, value: float, dimension: Dimension, like: Any) -> float | str:
        if isinstance(like, str):
            unit = unit_in(like) or ""
        elif like or not value or len(dimension.shown) == 1:  # a bare 0 says nothing of units
            unit = ""
        else:
            unit = self._length_unit if dimension is LENGTH else dimension.unit_for(value)
        if unit:
            return dimension.write(value, unit)
        return (
            round(value) if value == round(value) and abs(value) < 1e7 else float(f"{value:.12g}")
        )


def _names_a_table(node: Any, value: Any) -> bool:
    """Whether the text has only the name of a personal material, which no other machine knows."""
    if isinstance(value, Material):
        return isinstance(node, str)
    if isinstance(value, tuple) and isinstance(node, list):
        return any(map(_names_a_table, node, value))
    if not (isinstance(node, MutableMapping) and (solid := getattr(value, "material", None))):
        return False
    return any(_names_a_table(node[key], solid) for key in node if fold(key) == "material")


def _blocks(a: list, b: list) -> list[tuple[int, int, int, int]]:
    """Both lists cut into stretches that answer to each other: the ends in `a`, then in `b`."""
    shortest = min(len(a), len(b))
    head = next((n for n in range(shortest) if a[n] != b[n]), shortest)
    tail = next((n for n in range(shortest - head) if a[~n] != b[~n]), shortest - head)
    stop, last = len(a) - tail, len(b) - tail
    middle = [(head, stop, head, last)]
    if max(stop, last) - head <= _LONGEST_MATCHED:
        found = SequenceMatcher(None, a[head:stop], b[head:last], False).get_opcodes()
        middle = [(head + i, head + j, head + k, head + m) for _, i, j, k, m in found]
    return [(0, head, 0, head), *middle, (stop, len(a), last, len(b))]


def _within(dimensions: _Dimensions, n: int, entries: tuple) -> _Dimensions:
    innermost = isinstance(dimensions, tuple) and not isinstance(entries[n], tuple)
    return dimensions[n] if isinstance(dimensions, tuple) and innermost else dimensions


def _alike(a: tuple, b: tuple) -> int:
    return len(set(a) & set(b))
