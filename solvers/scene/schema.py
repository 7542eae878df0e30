"""The base of every scene table, and the kinds of value that a field can hold.

A field states its unit, range and help once; messages and the reference page are made from that.
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Annotated, Any, Self, get_args

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic.fields import FieldInfo
from pydantic_core import core_schema

from ..core.errors import SceneError, quote, suggest
from ..core.units import ANGLE, LENGTH, NUMBER, Dimension, parse_quantity


def fold(name: str) -> str:
    """A key or a name without the differences of case and spacing that people make."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", name).strip().casefold())


class Table(BaseModel):
    """A frozen TOML table whose keys may be typed in any case."""

    model_config = ConfigDict(frozen=True, serialize_by_alias=True, defer_build=True)

    @classmethod
    def keys(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]

    def given(self) -> dict[str, Any]:
        """The values that were not left to their defaults, by key. Tables stay tables."""
        return {
            field.alias or name: value
            for name, field in type(self).model_fields.items()
            if name in self.model_fields_set and (value := getattr(self, name)) is not None
        }

    def with_default(self, name: str, value: Any) -> Self:
        """With this value for a field that was not given. It still counts as not given."""
        if name in self.model_fields_set or getattr(self, name) == value:
            return self
        vars(made := self.model_copy())[name] = value
        return made

    def unusual(self) -> set[str]:
        """The keys whose values are not their defaults."""
        fields = type(self).model_fields.items()
        return {f.alias or name for name, f in fields if getattr(self, name) != f.default}

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        if isinstance(data, cls):
            return data
        table, known = folded_table(data), cls.keys()
        for key in table:
            if key not in known:
                raise SceneError(f"there is no such key. {suggest(key, known)}", key[:60])
        return table


def folded_table(data: Any) -> dict[str, Any]:
    """A table with its keys folded; two keys that fold alike are an error."""
    if not isinstance(data, Mapping):
        raise ValueError(f"{quote(data)} is not a table. Write it like {{ key = value }}.")
    table: dict[str, Any] = {}
    for key, value in data.items():
        if (name := fold(str(key))) in table:
            raise SceneError("is given twice. Remove one.", name)
        table[name] = value
    return table


class Reader:
    """An annotation that reads a field's value in its own way."""

    def read(self, value: Any) -> Any:
        raise NotImplementedError

    def describe(self) -> str:
        """What the field accepts, for the reference page."""
        raise NotImplementedError

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> core_schema.CoreSchema:
        return core_schema.no_info_plain_validator_function(self.read)


@dataclass(frozen=True)
class Measure(Reader):
    """A quantity between two limits, both allowed, in SI. A slider spans the `usual` values."""

    dimension: Dimension
    low: float
    high: float
    whole: bool = False
    usual: tuple[float, float] | None = None

    def read(self, value: Any) -> float:
        if isinstance(value, Real) and not isinstance(value, int):
            value = float(value)
        number = parse_quantity(value, self.dimension)
        unit = self.dimension.unit_for(1.0)
        bare = f" (a bare number is in {unit})" if unit and not isinstance(value, str) else ""
        if not self.low <= number <= self.high:
            raise ValueError(f"{quote(value)} is out of range{bare}. Use {self.describe()}.")
        if self.whole and abs(number - round(number)) > 1e-9:
            raise ValueError(f"{quote(value)} is not whole{bare}. Use a whole number.")
        return round(number) if self.whole else number

    def describe(self) -> str:
        return f"{self.dimension.show(self.low)} to {self.dimension.show(self.high)}"


@dataclass(frozen=True)
class Choice(Reader):
    """One of a few names."""

    names: tuple[str, ...]
    aliases: tuple[tuple[str, str], ...] = ()

    def read(self, value: Any) -> str:
        known = {fold(name): name for name in self.names} | dict(self.aliases)
        if isinstance(value, str) and fold(value) in known:
            return known[fold(value)]
        raise ValueError(f"{quote(value)} is not known. {suggest(fold(str(value)), self.names)}")

    def describe(self) -> str:
        return ", ".join(f"`{name}`" for name in self.names)


class Switch(Reader):
    """True or false, as a TOML value or as a word."""

    def read(self, value: Any) -> bool:
        for state, words in ((True, "true on yes 1"), (False, "false off no 0")):
            if isinstance(value, str | int) and fold(str(value)) in words.split():
                return state
        raise ValueError(f"{quote(value)} will not do. Write {self.describe()}.")

    def describe(self) -> str:
        return "true or false"


COORDINATE = Measure(LENGTH, -1e6, 1e6)


@dataclass(frozen=True)
class Coordinates(Reader):
    """A point, with one length for each of `axes`."""

    axes: str

    def read(self, value: Any) -> tuple[float, ...]:
        values = as_list(value)
        if values is None or len(values) != len(self.axes):
            raise ValueError(
                f"{quote(value)} is not a point. Write {self.describe()}, "
                "with quotes round a value that has a unit or a decimal comma."
            )
        return tuple(COORDINATE.read(each) for each in values)

    def describe(self) -> str:
        return f"[{', '.join(self.axes)}]"


def reader_of(field: FieldInfo) -> Reader | None:
    """The reader that a field's value goes through, or each entry if it is a list."""
    inner = [part for option in get_args(field.annotation) for part in get_args(option)]
    return next((part for part in [*field.metadata, *inner] if isinstance(part, Reader)), None)


def as_list(value: Any) -> list[Any] | None:
    """The items of a list, tuple or array; None for anything else."""
    is_list = isinstance(value, Iterable) and not isinstance(value, str | Mapping | Table)
    return list(value) if is_list else None


Size = Annotated[float, Measure(LENGTH, 1e-6, 1e4, usual=(5e-3, 2))]
Rotation = Annotated[float, Measure(ANGLE, -3600, 3600, usual=(-180, 180))]
Fraction = Annotated[float, Measure(NUMBER, 0, 1, usual=(0, 1))]
Position = Annotated[tuple[float, float], Coordinates("xy")]


def explain(error: ValidationError) -> SceneError:
    """The first fault that pydantic found, as the field, the value and the remedy."""
    fault = error.errors()[0]
    path = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in fault["loc"])
    context, value = fault.get("ctx", {}), fault["input"]
    cause = context.get("error")
    if isinstance(cause, SceneError):
        joint = "." if cause.field[:1] not in ("", "[") else ""
        return SceneError(cause.reason, f"{path}{joint}{cause.field}".lstrip("."))
    match fault["type"]:
        case "missing":
            reason = "is missing. Add it."
        case "too_long":
            reason = f"has more than the {context['max_length']} entries allowed. Remove some."
        case "too_short":
            reason = (
                f"has {context['actual_length']} entries. Give {context['min_length']} or more."
            )
        case "tuple_type":
            reason = (
                f"{quote(value)} is not a list. Put it in [ ]; "
                f"in a header, double the brackets: [[{path.lstrip('.')}]]."
            )
        case _:
            reason = str(cause) if cause else f"{quote(value)} will not do. {fault['msg']}."
    return SceneError(reason, path.lstrip("."))
