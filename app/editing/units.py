"""Shows lengths, and spaces the grid, in the unit that the user has chosen."""

from math import ceil, log2

from ...solvers.core.units import LENGTH, Dimension
from ..render.scale import nice_step

# The units of length that the user can choose, with their names in the menu.
LENGTH_UNITS = {"mm": "Millimetres", "in": "Inches"}
# A length of this many metres or more is not shown in millimetres.
_MAX_METRES_IN_MM = 10


def display_unit(value: float, dimension: Dimension, length_unit: str) -> str:
    """Return the unit to show an SI value in: the user's for a length, else one that suits it."""
    is_too_long = length_unit == "mm" and abs(value) >= _MAX_METRES_IN_MM
    if dimension is LENGTH and not is_too_long:
        return length_unit
    return dimension.unit_for(value or 1.0)


def format_length(metres: float, unit: str, digits: int = 5) -> str:
    """Return a length as text in a unit, with a true minus sign and nothing below a nanometre."""
    return LENGTH.write(round(metres, 9), unit, digits).replace("-", "−")


def grid_step(minimum: float, unit: str) -> float:
    """Return the least length that is round in a unit and at least `minimum`. Both are in metres.

    Below an inch, the round lengths in inches are halves, quarters, eighths and so on.
    """
    unit_length = LENGTH.units[unit]
    if unit == "in" and minimum < unit_length:
        return unit_length * 2.0 ** ceil(log2(minimum / unit_length))
    return unit_length * nice_step(minimum / unit_length)
