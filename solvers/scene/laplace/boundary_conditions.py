"""What is given along the boundary of a Laplace problem: a value or a flux."""

import re
from functools import lru_cache
from numbers import Real
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, TypeAdapter, model_validator

from ...core.errors import SceneError, quote
from ...core.units import NUMBER, parse_quantity, unit_in
from ..edges import Bounded, BySide, Span
from ..formula import Formula, parse_formula
from ..schema import Reader, Table, as_list, fold, folded_table

VALUE, FLUX = "value", "flux"
# The physics that a value's unit belongs to, and the factor and the offset that give volts or °C.
UNITS = {
    "V": ("electric", 1, 0), "mV": ("electric", 1e-3, 0), "kV": ("electric", 1e3, 0),
    "°C": ("heat", 1, 0), "K": ("heat", 1, -273.15), "°F": ("heat", 5 / 9, -160 / 9),
}  # fmt: skip
_SPELLINGS = {name.lower(): name for name in UNITS} | {
    "c": "°C", "degc": "°C", "f": "°F", "degf": "°F", "kelvin": "K", "volt": "V", "volts": "V",
}  # fmt: skip


def _unit(typed: float | str) -> str | None:
    unit = unit_in(typed) if isinstance(typed, str) else None
    return _SPELLINGS.get(re.sub(r"\s", "", unit or "").lower()) if unit != "MV" else None


@lru_cache(maxsize=1024)
def _formula(typed: float | str) -> Formula:
    if not isinstance(typed, str):
        return Formula((typed,))
    if unit := _unit(typed):
        number = parse_quantity(re.sub(r"[^\d.,]+$", "", typed), NUMBER)
        if typed.endswith("k"):
            raise ValueError(f"{quote(typed)} is ambiguous. Write K for kelvins, or the digits.")
        value = number * UNITS[unit][1] + UNITS[unit][2]
        if UNITS[unit][0] == "heat" and value < -273.151:
            raise ValueError(f"{quote(typed)} is below absolute zero. Check its sign and its unit.")
        return Formula((value,))
    if unit_in(typed) == "" and "/" not in typed:  # it may have its thousands marked
        return Formula((parse_quantity(typed, NUMBER),))
    try:
        return parse_formula(typed)
    except ValueError as fault:
        if re.fullmatch(r"[^\d(]*[A-Z°][^\d(]*\d?", unit_in(typed) or ""):
            reason = f"A value may be in {', '.join(UNITS)}, and a flux is a bare number."
            raise ValueError(f"{quote(typed)} has an unknown unit. {reason}") from None
        raise fault


class NumberOrFormula(Reader):
    def read(self, value: Any) -> float | str:
        if isinstance(value, Real) and not isinstance(value, bool):
            return parse_quantity(value if isinstance(value, int) else float(value), NUMBER)
        if not isinstance(value, str):
            raise ValueError(f'{quote(value)} will not do. Write a number, or a formula as "x^2".')
        _formula(value)
        return value

    def describe(self) -> str:
        return "a number, or a formula"


class Datum(Table):
    """One of the two. A bare number or formula stands for a value, and `insulated` for no flux."""

    value: Annotated[float | str, NumberOrFormula()] | None = Field(
        None, description="The potential. A number may be in V, mV, kV, °C, K or °F"
    )
    flux: Annotated[float | str, NumberOrFormula()] | None = Field(
        None, description="Its derivative along the outward normal, for each metre"
    )

    @model_validator(mode="after")
    def _one_of_them(self) -> Self:
        if (self.value is None) == (self.flux is None):
            raise SceneError("needs a value or a flux, and not both. Write it like { value = 1 }.")
        if self.flux is not None and self.unit:
            raise SceneError(f"{quote(self.flux)} is a value. Give a flux as a bare number.", FLUX)
        return self

    @property
    def sort(self) -> str:
        return FLUX if self.value is None else VALUE

    @property
    def typed(self) -> float | str:
        return getattr(self, self.sort)

    @property
    def text(self) -> str:
        return self.typed if isinstance(self.typed, str) else f"{self.typed:.12g}"

    @property
    def unit(self) -> str | None:
        return _unit(self.typed)

    @property
    def formula(self) -> Formula:
        return _formula(self.typed)

    @property
    def constant(self) -> float | None:
        """None if it varies."""
        return float(self.formula(np.zeros(1))[0]) if self.formula.is_constant else None

    def __str__(self) -> str:
        return f"{self.sort} = {self.text if len(self.text) < 40 else self.text[:37] + '…'}"


INSULATED, GROUNDED = (Datum.model_validate({sort: 0}) for sort in (FLUX, VALUE))


class AnyDatum(Reader):
    def read(self, value: Any) -> Datum:
        if isinstance(value, str) and fold(value) in ("insulated", "insulating"):
            return INSULATED
        if isinstance(value, dict | Datum):
            return Datum.model_validate(value)
        return Datum.model_validate({VALUE: NumberOrFormula().read(value)})

    def describe(self) -> str:
        return "`{ value = … }` or `{ flux = … }`"


Given = Annotated[Datum, AnyDatum()]


class Sides(BySide):
    """A datum for each side of a rectangle. One that is left out is insulated."""

    left: Given = INSULATED
    right: Given = INSULATED
    bottom: Given = INSULATED
    top: Given = INSULATED


class DatumPerSide(Reader):
    def read(self, value: Any) -> Datum | tuple[Datum, ...] | Sides:
        is_table = isinstance(value, dict)
        if isinstance(value, Sides) or (is_table and folded_table(value).keys() & Sides.keys()):
            return Sides.model_validate(value)
        if (values := as_list(value)) is not None:
            return TypeAdapter(tuple[Given, ...]).validate_python(values)
        return AnyDatum().read(value)

    def describe(self) -> str:
        return f"{AnyDatum().describe()}; a list of these; or a table by side"


class Stretch(Span):
    """Part of a boundary, measured along it from where side 0 starts. It may wrap past 1."""

    condition: Given = Field(description="Overrides `edges` and earlier stretches")


_EDGES = (
    "One datum, one for each side in order, or for a rectangle a table of `left`, `right`, "
    "`bottom` and `top`. By default an outline has the value 0, and a hole is insulated"
)
Edges = Annotated[Datum | tuple[Datum, ...] | Sides, DatumPerSide()]


class Hole(Bounded):
    """A shape with the data along it."""

    left_out = INSULATED

    edges: Edges = Field(INSULATED, description=_EDGES)
    stretches: tuple[Stretch, ...] = Field(
        (), max_length=1000, description="Parts of the boundary with a datum of their own"
    )


class Outline(Hole):
    """The outer shape with the data along it."""

    edges: Edges = Field(GROUNDED, description=_EDGES)
