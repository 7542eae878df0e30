"""Lengths in the unit that the user has chosen."""

from math import ceil, log2

from ...solvers.core.units import LENGTH, Dimension
from ..render.scale import round_step

LENGTH_UNITS = {"mm": "Millimetres", "in": "Inches"}


def unit_of(value: float, dimension: Dimension, length_unit: str) -> str:
    is_chosen = dimension is LENGTH and not (length_unit == "mm" and abs(value) >= 10)
    return length_unit if is_chosen else dimension.unit_for(value or 1.0)


def length_text(value: float, unit: str, digits: int = 5) -> str:
    return LENGTH.write(round(value, 9), unit, digits).replace("-", "−")


def grid_step(least: float, unit: str) -> float:
    """A round length of at least `least`, in metres. Parts of an inch go by halves."""
    size = LENGTH.units[unit]
    if unit == "in" and least < size:
        return size * 2.0 ** ceil(log2(least / size))
    return size * round_step(least / size)
