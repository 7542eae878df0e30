"""Validation of the numbers that the array kernels take from the host. Each raises `ValueError`."""

from numbers import Integral
from typing import Any

# The largest finite f32.
_MAX_F32 = float.fromhex("0x1.fffffep127")
# The smallest positive normal f32. Hardware may take anything smaller for zero.
_MIN_NORMAL_F32 = float.fromhex("0x1p-126")


def check_integer(name: str, value: Any, minimum: int = 0) -> int:
    """Return the argument called `name` as an int, if it is an integer of at least `minimum`."""
    is_integer = type(value) is int or isinstance(value, Integral)  # the first test is quicker
    if not is_integer or value < minimum:
        raise ValueError(f"{name} is {value!r}, but must be a whole number, {minimum} or more.")
    return int(value)


def check_limits(name: str, limits: Any) -> tuple[float, float]:
    """Return the argument as (low, high), if both are finite as f32 and in that order."""
    pair = _check_numbers(name, limits)
    if len(pair) != 2 or not -_MAX_F32 <= pair[0] <= pair[1] <= _MAX_F32:
        raise ValueError(
            f"{name} are {limits!r}, but must be (low, high), finite as f32, with low ≤ high."
        )
    return pair[0], pair[1]


def check_percents(name: str, percents: Any) -> list[float]:
    """Return the argument as a list of floats, if each is from 0 to 100."""
    numbers = _check_numbers(name, percents)
    if not all(0 <= percent <= 100 for percent in numbers):
        raise ValueError(f"{name} are {percents!r}, but each must be from 0 to 100.")
    return numbers


def check_positive(name: str, value: float) -> float:
    """Return the argument as a float, if it is positive and finite as f32."""
    if not _MIN_NORMAL_F32 <= float(value) <= _MAX_F32:
        raise ValueError(f"{name} is {value!r}, but must be above 0 and finite as f32.")
    return float(value)


def _check_numbers(name: str, values: Any) -> list[float]:
    try:
        return [float(value) for value in values]
    except (TypeError, ValueError):
        raise ValueError(f"{name} are {values!r}, but must be a sequence of numbers.") from None
