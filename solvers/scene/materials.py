"""What a plate is made of, and how fast it stops ringing."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from ... import resources
from ..errors import SceneError, quote
from .model import Choice, Measure, Reader, Table, as_list, fold
from .units import DENSITY, FREQUENCY, NUMBER, PRESSURE, TIME

Decay = tuple[tuple[float, float], tuple[float, float]] | Literal["none"]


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


class NameOrTable(Reader):
    def read(self, value: Any) -> str | Material:
        if isinstance(value, dict | Material):
            return Material.model_validate(value)
        aliases = (
            ("aluminum", "aluminium"), ("pmma", "acrylic"), ("sitka", "spruce"),
            ("sitka_spruce", "spruce"), ("engelmann_spruce", "engelmann"),
        )  # fmt: skip
        return Choice(tuple(library()), aliases).read(value)

    def describe(self) -> str:
        return "a name from the library, or a table"
