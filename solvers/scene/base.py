"""What every kind of scene has."""

from collections.abc import Collection, Mapping
from functools import cache
from itertools import count
from typing import Annotated, Any, Self

from pydantic import Field, ValidationError

from ..core.errors import SceneError, quote
from ..core.units import NUMBER
from .edits import set_value
from .imported_shapes import with_files_read
from .schema import Measure, Table, explain

FORMAT = 1


class Scene(Table):
    """One experiment: frozen, validated and in SI. An edit makes a new scene."""

    format: Annotated[int, Measure(NUMBER, 1, FORMAT, whole=True)] = Field(
        FORMAT, description="The version of the file format"
    )
    kind: str = Field(description="`plate`, `waves` or `laplace`")
    title: str = Field("", max_length=200, description="A line for lists and the window")

    @classmethod
    def from_data(cls, data: Mapping[str, Any], changes: Mapping[str, Any] | None = None) -> Self:
        """The scene that plain data describes, after `changes`."""
        try:
            edited, with_defaults = (
                dict(data),
                cache(lambda: cls.model_validate(with_files_read(data)).to_data()),
            )
            for path, value in (changes or {}).items():
                edited = set_value(edited, path, value, with_defaults)
            return cls.model_validate(with_files_read(edited))
        except ValidationError as error:
            raise explain(error) from None

    def to_data(self, given_only: bool = False) -> dict[str, Any]:
        """The scene as plain data in SI; with `given_only`, without the defaults."""
        return self.model_dump(mode="json", exclude_none=True, exclude_unset=given_only)

    def edited(self, changes: Mapping[str, Any]) -> Self:
        """A new scene with values replaced by path, such as `{"plate.thickness": "2 mm"}`."""
        return self.from_data(self.given(), changes)

    def _name(self, key: str, stem: str, taken: Collection[str] = ()) -> None:
        items: list[Any] = list(getattr(self, key))
        names = {item.name: n for n, item in reversed(list(enumerate(items)))}
        spare = (name for n in count(1) if (name := f"{stem}{n}") not in {*names, *taken})
        for n, item in enumerate(items):
            if not item.name:
                items[n] = item.model_copy(update={"name": next(spare)})
            elif names[item.name] < n or item.name in taken:
                other = "a probe" if item.name in taken else f"{key}[{names[item.name]}]"
                raise SceneError(
                    f"{quote(item.name)} is already the name of {other}. Give each its own.",
                    f"{key}[{n}].name",
                )
        self._fill(key, items)

    def _fill(self, key: str, items: list) -> None:
        # Written past the frozen model, and so not counted as given: a default then follows edits.
        vars(self)[key] = tuple(items)

    def __reduce__(self) -> tuple[Any, ...]:
        # The classes of shapes are made at run time, so pickle cannot name them.
        return self.from_data, (self.to_data(given_only=True),)
