"""Numbers with units, as people type them."""

import math
import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

from .errors import quote


@dataclass(frozen=True, eq=False)
class Dimension:
    """A kind of quantity. `units` gives each unit in SI; `shown` are those used for display."""

    name: str
    units: dict[str, float]
    shown: tuple[str, ...]

    def unit_for(self, value: float) -> str:
        """The largest display unit in which `value` is at least one."""
        fitting = [unit for unit in self.shown if abs(value) >= 0.9995 * self.units[unit]]
        return fitting[-1] if fitting else self.shown[0]

    def show(self, value: float, digits: int = 4) -> str:
        """A value in SI as text, such as `2.5 mm`."""
        unit = self.unit_for(value or 1.0)
        return f"{float(f'{value / self.units[unit]:.{digits}g}'):.12g} {unit}".strip()

    def write(self, value: float, unit: str, digits: int = 12) -> str:
        """A value in SI as text in a given unit."""
        number = float(f"{value / _factor(unit, self, unit):.{digits}g}") + 0.0
        return f"{number:.12g} {unit}".strip()


def _spelled(factor: float, *names: str) -> dict[str, float]:
    return dict.fromkeys(names, factor)


def _metric(symbol: str, prefixes: str, *words: str) -> dict[str, float]:
    table = {
        "n": (1e-9, "nano"), "μ": (1e-6, "micro"), "u": (1e-6, "micro"), "m": (1e-3, "milli"),
        "c": (1e-2, "centi"), "d": (0.1, "deci"), "k": (1e3, "kilo"), "M": (1e6, "mega"),
        "G": (1e9, "giga"),
    }  # fmt: skip
    units = _spelled(1.0, symbol, *words)
    for prefix in prefixes:
        factor, word = table[prefix]
        units |= _spelled(factor, prefix + symbol, *(word + name for name in words))
    return units


_INCH, _POUND, _GRAVITY = 0.0254, 0.45359237, 9.80665
_PSI = _POUND * _GRAVITY / _INCH**2

LENGTH = Dimension(
    "length",
    _metric("m", "nμumcdk", "metre", "metres", "meter", "meters")
    | _spelled(_INCH, "in", "inch", "inches", '"', "''", "”", "′′")
    | _spelled(12 * _INCH, "ft", "foot", "feet", "'", "’", "′")
    | _spelled(_INCH / 1000, "thou"),
    ("nm", "μm", "mm", "m"),
)
TIME = Dimension(
    "time",
    _metric("s", "nμum", "sec", "second", "seconds") | {"msec": 1e-3, "min": 60.0},
    ("ns", "μs", "ms", "s"),
)
FREQUENCY = Dimension("frequency", _metric("Hz", "mkM", "hertz"), ("Hz", "kHz"))
FORCE = Dimension(
    "force",
    _metric("N", "mkM", "newton", "newtons") | {"lbf": _POUND * _GRAVITY, "kgf": _GRAVITY},
    ("mN", "N", "kN"),
)
PRESSURE = Dimension(
    "pressure",
    _metric("Pa", "kMG")
    | {"N/m2": 1, "kN/m2": 1e3, "N/mm2": 1e6, "kN/mm2": 1e9, "psi": _PSI, "ksi": 1e3 * _PSI}
    | {"hPa": 100, "mbar": 100, "bar": 1e5, "atm": 101_325, "psf": _PSI / 144},
    ("Pa", "kPa", "MPa", "GPa"),
)
DENSITY = Dimension(
    "density",
    {"kg/m3": 1.0, "lb/in3": _POUND / _INCH**3, "lb/ft3": _POUND / (12 * _INCH) ** 3}
    | _spelled(1e3, "g/cm3", "g/cc", "kg/dm3", "t/m3"),
    ("kg/m3",),
)
SPEED = Dimension(
    "speed",
    {"m/s": 1.0, "km/s": 1e3, "cm/s": 1e-2, "mm/s": 1e-3, "km/h": 1 / 3.6, "ft/s": 12 * _INCH}
    | _spelled(1e3, "mm/μs", "mm/us"),
    ("m/s",),
)
ANGLE = Dimension(
    "angle",
    _spelled(1.0, "deg", "°", "degree", "degrees") | {"rad": 180 / math.pi},
    ("deg",),
)
MASS = Dimension(
    "mass",
    _spelled(1e-3, "g", "gram", "grams") | {"kg": 1, "mg": 1e-6, "lb": _POUND, "oz": _POUND / 16},
    ("mg", "g", "kg"),
)
DAMPING = Dimension("damping", _spelled(1.0, "Ns/m", "N·s/m", "kg/s"), ("Ns/m",))
# Both are for each metre of edge.
SPRING = Dimension("stiffness", PRESSURE.units | {"N/m/m": 1, "kN/m2": 1e3}, ("N/m2",))
HINGE = Dimension("stiffness", _spelled(1.0, "N/rad", "N", "Nm/m", "Nm/rad/m"), ("N/rad",))
TENSION = Dimension(
    "tension",
    {"N/m": 1.0, "kN/m": 1e3, "N/mm": 1e3, "N/cm": 100, "lbf/in": _POUND * _GRAVITY / _INCH},
    ("N/m", "kN/m"),
)
NUMBER = Dimension("plain number", {"": 1.0, "%": 0.01}, ("",))
PLAIN_OR_PRESSURE = Dimension("amplitude", {"": 1.0} | _metric("Pa", "μumkM"), ("",))
_DIMENSIONS = (LENGTH, TIME, FREQUENCY, FORCE, PRESSURE, DENSITY, SPEED, ANGLE, MASS, NUMBER)
# A potential's. Each scale of temperature has its own zero, and so stands alone.
_POTENTIALS = (
    Dimension("voltage", _metric("V", "mk", "volt", "volts"), ("V",)),
    *(Dimension("temperature", _spelled(1.0, f"°{s}", s, f"deg{s}"), (f"°{s}",)) for s in "CF"),
    Dimension("temperature", _spelled(1.0, "K", "kelvin"), ("K",)),
)
_ALL = (*_DIMENSIONS, TENSION, DAMPING, SPRING, HINGE, *_POTENTIALS)

_QUANTITY = re.compile(
    r"""(?P<sign>[+-]?)\s*
    (?: (?:(?P<whole>\d+)[\s-]+)? (?P<above>\d+)\s*/\s*(?P<below>\d+)
      | (?P<digits>\d{1,3}(?:[\s'’_]\d{3})+(?:[.,]\d+)?|[\d.,]*\d[.,]?) (?P<power>[eE][+-]?\d+)? )
    \s*(?P<unit>(?:[^\d.,].*)?)""",
    re.VERBOSE | re.ASCII,
)


def parse_quantity(value: object, dimension: Dimension) -> float:
    """A bare number (SI, or degrees) or a string with a unit, as a finite float."""
    usual = dimension.unit_for(2e-3 if dimension is LENGTH else 1.0)
    example = f'Write it like "2 {usual}".'.replace('"2 "', "0.3")
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise ValueError(f"{quote(value)} is not a number. {example}")
    if len(str(value)) > 100:
        raise ValueError(f"{quote(value)} is too long for a number. {example}")
    if isinstance(value, str):
        if not (match := _split(value)):
            raise ValueError(f"{quote(value)} is not a number. {example}")
        number = _number(match, value) * _factor(match["unit"], dimension, value)
    else:
        number = float(value)
    if not math.isfinite(number):
        raise ValueError(f"{quote(value)} is not a finite number. {example}")
    return number


def _split(typed: str) -> re.Match[str] | None:
    # The space keeps 1½ from being read as 11/2.
    text = unicodedata.normalize("NFKC", re.sub("([¼-¾⅐-⅞])", r" \1", typed))
    return _QUANTITY.fullmatch(text.translate(str.maketrans("−–⁄", "--/")).strip())


def unit_in(typed: str) -> str | None:
    """The unit of a typed quantity, which is empty for a bare number; None if it is no quantity."""
    return match["unit"] if len(typed) <= 100 and (match := _split(typed)) else None


def dimension_of(*typed: str) -> Dimension | None:
    """The first that all these quantities can be read in."""
    for dimension in (NUMBER, *_ALL):
        with suppress(ValueError):
            for each in typed:
                parse_quantity(each, dimension)
            return dimension
    return None


def listed(text: str) -> list[str]:
    """The entries of a typed list. Commas part them, unless semicolons, lines or spaces do."""
    for separator in (r"[;\n\t]", r",\s+", r"(?<=[\d.])\s+(?=\S*=|[-+.]?\d+(?!\d*/))", ","):
        if len(entries := re.split(separator, text.strip("\ufeff \r\n\t,;"))) > 1:
            break
    entries = [entry.strip() for entry in entries if entry.strip()]
    if separator == "," and _may_hold_decimals(entries):
        raise ValueError(
            f"{quote(text)} is ambiguous: the commas may mark decimals. If they do, write points "
            "instead. If not, put a space after each comma."
        )
    return entries


def _may_hold_decimals(entries: list[str]) -> bool:
    """Whole numbers that are out of order, where a short one might be a fraction of the last."""
    found = [re.fullmatch(r"(-?\d{1,9})[^\d.]*", entry.rpartition("=")[2]) for entry in entries]
    if len(numbers := [int(each[1]) for each in found if each]) < max(2, len(entries)):
        return False
    is_ordered = numbers == sorted(numbers) or (
        len(numbers) > 2 and numbers == sorted(numbers, reverse=True)
    )
    return any(
        before.rpartition("=")[2].lstrip("-").isdecimal()
        and re.fullmatch(r"0\d+\D*" if is_ordered else r"(0\d+|\d\d?)\D*", entry)
        for before, entry in pairwise(entries)
    )


def _number(match: re.Match[str], text: str) -> float:
    sign = -1 if match["sign"] == "-" else 1
    if match["above"]:
        below = int(match["below"])
        return (
            sign * (int(match["whole"] or 0) + int(match["above"]) / below) if below else math.inf
        )
    digits = re.sub(r"[\s'’_]", "", match["digits"]) if match["digits"] else ""
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", match["digits"]) and not match["power"]:
        raise ValueError(
            f"{quote(text)} is ambiguous: the comma may mark decimals or thousands. "
            f"Write {digits.replace(',', '.')} or {digits.replace(',', '')}."
        )
    if re.fullmatch(r"\d*[.,]?\d*", digits):
        digits = digits.replace(",", ".")
    elif re.fullmatch(r"\d{1,3}(,\d{3})+(\.\d*)?", digits):
        digits = digits.replace(",", "")
    elif re.fullmatch(r"\d{1,3}(\.\d{3})+(,\d*)?", digits):
        digits = digits.replace(".", "").replace(",", ".")
    else:
        raise ValueError(f"{quote(text)} is not a number. Use one decimal point or comma.")
    return sign * float(digits + (match["power"] or ""))


def _factor(unit: str, dimension: Dimension, text: str) -> float:
    unit = re.sub(r"[\s^*.]", "", unit)
    if not unit:
        return 1.0
    if unit in dimension.units:
        return dimension.units[unit]
    alike = [name for name in dimension.units if name.casefold() == unit.casefold()]
    if len(alike) == 1:
        return dimension.units[alike[0]]
    if alike:
        raise ValueError(f"{quote(text)} is ambiguous. Write {' or '.join(alike)}.")
    other = next((d.name for d in _DIMENSIONS if unit in d.units), None)
    found = f"is in a unit of {other}" if other else "has an unknown unit"
    symbols = {factor: name for name, factor in reversed(dimension.units.items()) if name}
    raise ValueError(
        f"{quote(text)} {found}. "
        f"For this {dimension.name}, use one of: {', '.join(reversed(symbols.values()))}."
    )


def show_point(point: tuple[float, ...]) -> str:
    """Coordinates in metres as text, such as `(80, 0) mm`."""
    return f"({', '.join(f'{round(value * 1e3, 3) + 0.0:.6g}' for value in point)}) mm"
