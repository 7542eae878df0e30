"""Checks of the numbers that kernels take from the host."""

import struct
from typing import Any

_LARGEST = float.fromhex("0x1.fffffep127")
_SMALLEST = float.fromhex("0x1p-126")


def check_limits(limits: Any, name: str = "limits") -> tuple[float, float]:
    pair = _numbers(name, limits)
    if len(pair) != 2 or not -_LARGEST <= pair[0] <= pair[1] <= _LARGEST:
        raise ValueError(
            f"{name} are {limits!r}, but must be (low, high), finite as f32, with low ≤ high."
        )
    return pair[0], pair[1]


def check_percents(name: str, percents: Any) -> list[float]:
    numbers = _numbers(name, percents)
    if not all(0 <= percent <= 100 for percent in numbers):
        raise ValueError(f"{name} are {percents!r}, but each must be from 0 to 100.")
    return numbers


def check_parameter(parameter: float) -> float:
    if not _SMALLEST <= float(parameter) <= _LARGEST:
        raise ValueError(f"parameter is {parameter!r}, but must be above 0 and finite as f32.")
    return float(parameter)


def float_bits(*values: float) -> tuple[int, ...]:
    """Each value as the bits of an f32."""
    return struct.unpack(f"{len(values)}I", struct.pack(f"{len(values)}f", *values))


def _numbers(name: str, values: Any) -> list[float]:
    try:
        return [float(value) for value in values]
    except (TypeError, ValueError):
        raise ValueError(f"{name} are {values!r}, but must be a sequence of numbers.") from None
