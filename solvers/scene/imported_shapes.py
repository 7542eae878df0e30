"""Shapes that a scene takes from an SVG or DXF file. Once read, they are ordinary shapes."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

from pydantic import Field, ValidationError, model_validator

from ..core.errors import SceneError, quote
from ..core.units import LENGTH, NUMBER, parse_quantity
from .paths import FilePath
from .schema import Measure, Reader, Switch, Table, as_list, explain, fold, folded_table

_READ = ContextVar["DrawingsRead | None"]("drawings", default=None)
_FIGURE = Measure(NUMBER, 1, 1e6, whole=True)
_Length = Annotated[float, Measure(LENGTH, 1e-6, 1e4)]


class Unit(Reader):
    def read(self, value: Any) -> float:
        text = str(value).strip().lower()
        if found := re.fullmatch(r"(\d+\.?\d*) ?[dp]pi", text):
            return Measure(LENGTH, 1e-9, 1e4).read(0.0254 / max(float(found[1]), 1e-9))
        known = {"px": 0.0254 / 96, "pt": 0.0254 / 72}.get(text)
        return Measure(LENGTH, 1e-9, 1e4).read(
            known or (parse_quantity(f"1 {text}", LENGTH) if text.isalpha() else value)
        )

    def describe(self) -> str:
        return 'a unit, a length, or such as "72 dpi"'


class Names(Reader):
    def read(self, value: Any) -> tuple[str, ...]:
        names = [value] if isinstance(value, str | int) else as_list(value)
        if names is None:
            raise ValueError(f"{quote(value)} will not do. Write {self.describe()}.")
        return tuple(map(str, names))

    def describe(self) -> str:
        return "a name, or a list"


class Figures(Reader):
    def read(self, value: Any) -> tuple[int, ...]:
        if isinstance(value, str):
            value = [] if fold(value) == "none" else value.replace(",", " ").split()
        return tuple(
            int(_FIGURE.read(each)) for each in as_list(value) or [value] * (value not in ([], ()))
        )

    def describe(self) -> str:
        return 'a list of numbers, or "none"'


class Choices(Table):
    """A part of a drawing. As an outline, it brings its holes. Figures count from 1, by size."""

    path: Annotated[str, FilePath()] = Field(description="An SVG or DXF file")
    part: Annotated[int, _FIGURE] | None = Field(None, description="By default the largest figure")
    holes: Annotated[tuple[int, ...], Figures()] | None = Field(
        None, description="By default those within the part"
    )
    holes_path: Annotated[str, FilePath()] = Field(
        "", description="A second file, drawn in register"
    )
    layers: Annotated[tuple[str, ...], Names()] = Field((), description="By default all but notes")
    colours: Annotated[tuple[str, ...], Names()] = Field((), description="By default all")
    unit: Annotated[float, Unit()] | None = Field(None, description="By default the file's")
    width: _Length | None = Field(None, description="Scales the part to this along x")
    height: _Length | None = Field(None, description="Scales the part to this along y")
    gap: Annotated[float, Measure(LENGTH, 0, 1e4)] | None = Field(
        None, description="The widest that is joined; by default about 1 mm"
    )
    mirror: Annotated[bool, Switch()] = Field(False, description="The drawing is of half the part")

    @model_validator(mode="after")
    def _keeps_its_proportions(self) -> Self:
        if self.width and self.height:
            raise SceneError("the part keeps its proportions. Give a width or a height.", "height")
        return self

    @classmethod
    def of(cls, keys: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(
                {key: value for key, value in keys.items() if value is not None}
            )
        except ValidationError as error:
            raise explain(error) from None


def is_drawing(source: object) -> bool:
    return isinstance(source, str | Path) and Path(source).suffix.lower() in (".svg", ".dxf")


class DrawingsRead(NamedTuple):
    files: list[Path]
    warnings: list[str]


@contextmanager
def drawings_read() -> Iterator[DrawingsRead]:
    """Collects those that scenes read within the block."""
    token = _READ.set(found := DrawingsRead([], []))
    try:
        yield found
    finally:
        _READ.reset(token)


def _is_file(table: Any) -> bool:
    return isinstance(table, Mapping) and any(
        fold(str(k)) == "shape" and fold(str(v)) == "file" for k, v in table.items()
    )


def _read(table: Mapping[str, Any], field: str, role: str) -> list[dict[str, Any]]:
    """Its shapes, with its other keys; of an outline, its holes follow."""
    from ..drawings.part import Part
    from ..formats.drawing_import import depths_of

    table = folded_table(table)
    own = {key: table.pop(key) for key in Choices.keys() if key in table}  # noqa: SIM118
    try:
        part = Part(choices := Choices.of(own))
        figures = (
            [part.checked(), *part.holes]
            if role == "outline" or part.doubt or not part.walls
            else part.walls
        )
    except SceneError as error:
        is_key = error.field in Choices.keys()  # noqa: SIM118
        raise SceneError(
            error.reason if is_key else str(error), f"{field}.{error.field if is_key else 'path'}"
        ) from None
    if read := _READ.get():
        read.files.extend(Path(each) for each in (choices.path, choices.holes_path) if each)
        said = [f"{field}: {each}" for each in part.warnings]
        read.warnings.extend([each for each in said if each not in read.warnings])
    if role != "outline":
        figures = [
            each for each, depth in zip(figures, depths_of(figures), strict=True) if not depth
        ]
    placed = {key: table[key] for key in ("center", "rotation") if key in table}
    shapes = [figure.shape(may_have_centre=not placed) for figure in figures]
    return [
        (placed if n and role == "outline" else table) | shape for n, shape in enumerate(shapes)
    ]


def with_files_read(data: Mapping[str, Any]) -> Mapping[str, Any]:
    made = dict(data)
    for key in ("holes", "regions", "patches"):
        if isinstance(tables := made.get(key), list | tuple) and any(map(_is_file, tables)):
            made[key] = [
                shape
                for n, table in enumerate(tables)
                for shape in (_read(table, f"{key}[{n}]", key) if _is_file(table) else [table])
            ]
    if _is_file(made.get("outline")):
        made["outline"], *holes = _read(made["outline"], "outline", "outline")
        if holes and isinstance(given := made.get("holes", ()), list | tuple):
            made["holes"] = [*given, *holes]
    return made
