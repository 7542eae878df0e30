"""What the inspector shows of a table, made from the scene models' own units, ranges and help."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ...solvers.core.units import LENGTH, Dimension, parse_quantity, unit_in
from ...solvers.scene.paths import FilePath
from ...solvers.scene.schema import Choice, Coordinates, Measure, Reader, Switch, Table, reader_of
from ...solvers.scene.shapes import SHAPES, Shape
from ..render.style import sentence
from .items import Changes

_LABELS = {"youngs_modulus": "Young's modulus", "at": "Position", "center": "Centre"}
_FIXED = ("format", "kind")


@dataclass(frozen=True)
class Cell:
    """One control. `write` turns a new value into changes, if setting `path` to it would not do."""

    path: str
    value: Any
    write: Callable[[Any], Changes] | None = None

    def changes(self, value: Any) -> Changes:
        return self.write(value) if self.write else {self.path: value}


@dataclass(frozen=True)
class Text(Cell):
    """Any words."""


@dataclass(frozen=True)
class File(Text):
    """A path, to type or to browse for."""


@dataclass(frozen=True)
class Options(Cell):
    names: tuple[str, ...] = ()
    #: Whether it leaves the rest of its row to another cell.
    is_narrow: bool = False


@dataclass(frozen=True)
class Number(Cell):
    """It has a slider if it has `usual` values, and may be left empty if it `is_optional`."""

    dimension: Dimension = LENGTH
    usual: tuple[float, float] | None = None
    is_whole: bool = False
    is_optional: bool = False
    #: What an empty one means.
    unset: str = "automatic"

    def typed(self, text: str, unit: str) -> Changes:
        """A bare number is in the `unit` that was shown. Raises ValueError."""
        text = text.strip()
        if not text and self.is_optional:
            return self.changes(None)
        if unit_in(text) == "":
            text = f"{text} {unit}".strip()
        return self.changes(parse_quantity(text, self.dimension) if self.write else text)


@dataclass(frozen=True)
class Pager(Cell):
    """Chooses which entry of a list is shown. Its value is that entry's number."""

    count: int = 0
    add: Callable[[], Changes] | None = None
    remove: Callable[[], Changes] | None = None


@dataclass(frozen=True)
class Row:
    """`path` is what a fault must name for this row to be marked."""

    label: str
    help: str
    path: str
    cells: tuple[Cell, ...]


@dataclass(frozen=True)
class Entry:
    """One key of a table. `pages` has the entry that is shown of each list, by its path."""

    table: Any
    key: str
    parent: str
    value: Any
    help: str
    reader: Reader | None
    is_optional: bool
    pages: Mapping[str, int]
    makers: "Makers" = field(repr=False)

    @property
    def path(self) -> str:
        return f"{self.parent}.{self.key}".lstrip(".")

    def row(self, *cells: Cell, label: str = "") -> Row:
        label = label or _LABELS.get(self.key, sentence(self.key.replace("_", " ")))
        return Row(label, self.help.replace("`", ""), self.path, cells)

    def own(self, keys: Changes) -> Changes:
        """Changes to the keys of the table, as changes to the scene."""
        return {f"{self.parent}.{key}".strip("."): value for key, value in keys.items()}

    def page(self, count: int) -> int:
        return max(0, min(self.pages.get(self.path, 0), count - 1))

    def inner(self, table: Table, path: str) -> Iterator[Row]:
        return rows(table, path, self.pages, self.makers)


# For keys that the plain controls cannot show: by the class of their reader, or else by name.
Makers = Mapping[type | str, Callable[[Entry], Iterator[Row]]]


def rows(
    table: Table, path: str, pages: Mapping[str, int], makers: Makers, without: tuple[str, ...] = ()
) -> Iterator[Row]:
    fields = type(table).model_fields
    # A shape's own size comes before its place, and both before the keys of its role.
    own = SHAPES[table.shape].model_fields if isinstance(table, Shape) else {}
    for name in sorted(
        fields, key=lambda n: (n not in own, n in own and n in ("center", "rotation"))
    ):
        about = fields[name]
        key, reader = about.alias or name, reader_of(about)
        if key not in (*without, *_FIXED):
            entry = Entry(
                table, key, path, getattr(table, name), about.description or "", reader,
                about.default is None, pages, makers,
            )  # fmt: skip
            yield from (makers.get(type(reader)) or makers.get(key) or plain_rows)(entry)


def point_cells(path: str, point: tuple[float, ...]) -> list[Number]:
    return [Number(f"{path}.{n}", value) for n, value in enumerate(point)]


def plain_rows(entry: Entry) -> Iterator[Row]:
    path, value = entry.path, entry.value
    match entry.reader:
        case Measure(dimension=dimension, usual=usual, whole=whole):
            yield entry.row(Number(path, value, None, dimension, usual, whole, entry.is_optional))
        case Choice(names=names):
            yield entry.row(Options(path, value, names=names))
        case Switch():
            yield entry.row(Options(path, "on" if value else "off", names=("on", "off")))
        case Coordinates(axes=axes) if value:
            is_list = isinstance(value[0], tuple)
            for n, point in enumerate(value if is_list else [value]):
                cells = point_cells(f"{path}.{n}" if is_list else path, point)
                row = entry.row(*cells[:2])
                yield replace(row, label=f"{row.label.rstrip('s')} {n + 1}") if is_list else row
                if len(axes) > 2:
                    yield entry.row(cells[2], label="Height")
        case FilePath():
            yield entry.row(File(path, value))
        case None if isinstance(value, str):
            yield entry.row(Text(path, value))
        case None if isinstance(value, Table):
            yield from entry.inner(value, path)
