"""What a plate is made of, and how fast it stops ringing."""

import tomllib
from contextlib import suppress
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import tomlkit
from pydantic import Field, ValidationError, model_validator

from ... import resources
from ..core.errors import SceneError, quote
from ..core.files import replace_text
from ..core.units import DENSITY, FREQUENCY, NUMBER, PRESSURE, TIME
from .schema import Choice, Measure, Reader, Table, as_list, explain, fold, folded_table

Decay = tuple[tuple[float, float], tuple[float, float]] | Literal["none"]
_ALIASES = (
    ("aluminum", "aluminium"), ("pmma", "acrylic"), ("sitka", "spruce"),
    ("sitka_spruce", "spruce"), ("engelmann_spruce", "engelmann"),
)  # fmt: skip


class TwoPoints(Reader):
    """T60 at two frequencies, put in order of frequency, or "none"."""

    def read(self, value: Any) -> Decay:
        if isinstance(value, str) and fold(value) == "none":
            return "none"
        pairs = [as_list(pair) or [] for pair in as_list(value) or []]
        if [len(pair) for pair in pairs] != [2, 2]:
            raise ValueError(f"{quote(value)} is not a decay. Write {self.describe()}.")
        low, high = sorted(
            (Measure(FREQUENCY, 0, 1e6).read(f), Measure(TIME, 1e-3, 1e6).read(t)) for f, t in pairs
        )
        if low[0] == high[0]:
            raise ValueError(
                f"gives {FREQUENCY.show(low[0])} twice. Use two different frequencies."
            )
        if high[1] > low[1]:
            raise ValueError(
                f"T60 rises from {TIME.show(low[1])} to {TIME.show(high[1])} with frequency, so "
                "the highest modes would grow. Give the higher frequency the shorter time."
            )
        return low, high

    def describe(self) -> str:
        return '[["100 Hz", "6 s"], ["5 kHz", "1.5 s"]] or "none"'


Modulus = Annotated[float, Measure(PRESSURE, 1e5, 2e12, usual=(1e8, 5e11))]


class Material(Table):
    """A solid. Wood has two more moduli."""

    density: Annotated[float, Measure(DENSITY, 10, 3e4, usual=(200, 2e4))] = Field(description="ρ")
    youngs_modulus: Modulus = Field(description="E; of wood, along the grain")
    youngs_modulus_across: Modulus | None = Field(None, description="Of wood, across the grain")
    shear_modulus: Modulus | None = Field(None, description="Of wood, in the plate's plane")
    poisson_ratio: Annotated[float, Measure(NUMBER, -0.5, 1, usual=(0, 0.49))] = Field(
        0.3, description="ν, up to 0.5; of wood, the major one, which may be more"
    )
    decay: Annotated[Decay, TwoPoints()] = Field(
        ((100.0, 4.0), (5000.0, 1.0)), description="Used where the plate gives none"
    )
    name: str = Field("", max_length=60, description="What your own library calls it")

    @model_validator(mode="after")
    def _is_stable(self) -> Self:
        if (self.youngs_modulus_across is None) != (self.shear_modulus is None):
            missing = "youngs_modulus_across" if self.shear_modulus else "shear_modulus"
            raise SceneError("is missing. Wood needs all three moduli.", missing)
        along, across, _ = self.moduli
        most = 0.95 * (along / across) ** 0.5 if self.is_wood else 0.5
        if abs(self.poisson_ratio) > most:
            reason = f"{self.poisson_ratio:g} is out of range for this solid. Use up to {most:.2g}."
            raise SceneError(reason, "poisson_ratio")
        return self

    @property
    def is_wood(self) -> bool:
        return self.shear_modulus is not None

    @property
    def moduli(self) -> tuple[float, float, float]:
        """Along the grain, across it, and in shear."""
        E, nu = self.youngs_modulus, self.poisson_ratio
        return E, self.youngs_modulus_across or E, self.shear_modulus or E / (2 * (1 + nu))


@cache
def library() -> dict[str, dict[str, Any]]:
    """The shipped materials by name: a Material's keys, and the `source` of the constants."""
    return tomllib.loads((files(resources) / "materials.toml").read_text("utf-8"))


@cache
def named_material(name: str) -> Material:
    return Material.model_validate({k: v for k, v in library()[name].items() if k != "source"})


def solid_of(material: str | Material) -> Material:
    return named_material(material) if isinstance(material, str) else material


def personal_file() -> Path:
    from platformdirs import user_data_path

    return user_data_path("plate-studio", appauthor=False) / "materials.toml"


def personal_library() -> dict[str, Material]:
    """The materials that the user has saved, by name."""
    if not (file := personal_file()).exists():
        return {}
    try:
        tables = tomllib.loads(file.read_text("utf-8-sig"))
        return {
            k: Material.model_validate(folded_table(v) | {"name": k}) for k, v in tables.items()
        }
    except (OSError, ValueError) as error:
        reason = explain(error) if isinstance(error, ValidationError) else error
        raise SceneError(f"your own materials, in {file}, cannot be read: {reason}") from None


def check_new_name(name: str) -> None:
    if not 0 < len(name.strip()) <= 60 or not name.isprintable():
        raise SceneError(f"{quote(name)} will not do as a name. Use 1 to 60 letters.")
    if fold(name) in {*map(fold, library()), *dict(_ALIASES), "your_own"}:
        raise SceneError(f"{quote(name)} is a shipped material. Choose another name.")


def save_material(name: str, material: Material) -> Material:
    """Put it in the personal library, in place of any of that name. Returns it as it is there."""
    check_new_name(name)
    file, known = personal_file(), {fold(each): each for each in personal_library()}
    name = known.get(fold(name), name.strip())
    document = tomlkit.parse(file.read_text("utf-8-sig") if known else "")
    document[name] = material.model_dump(mode="json", exclude_none=True, exclude={"name"})
    replace_text(file, tomlkit.dumps(document))
    return personal_library()[name]


class NameOrTable(Reader):
    """A personal material is read as its table, so that the scene does not depend on it."""

    def read(self, value: Any) -> str | Material:
        if isinstance(value, dict | Material):
            return Material.model_validate(value)
        with suppress(ValueError):
            return Choice(tuple(library()), _ALIASES).read(value)
        own = personal_library()
        return own[Choice((*library(), *own)).read(value)]

    def describe(self) -> str:
        return "a name from the library or from your own, or a table"
