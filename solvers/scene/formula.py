"""Formulas in x, y, r and theta. They are parsed as arithmetic, and never executed."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.errors import quote, suggest
from ..core.units import NUMBER, parse_quantity

MAX_LENGTH, MAX_DEPTH = 4000, 60


@dataclass(frozen=True)
class Operation:
    """It is smooth except where `switch`, of the same arguments, is zero."""

    apply: Callable[..., Any]
    arguments: int = 1
    switch: Callable[..., Any] | None = None


def _first(a: Any, *_: Any) -> Any:
    return a


def _comparison(test: Callable[..., Any]) -> Operation:
    return Operation(lambda a, b: np.where(np.isnan(a + b), np.nan, test(a, b)), 2, np.subtract)


def _base(a: Any, b: Any) -> Any:
    return 1.0 if np.ndim(b) == 0 and b >= 0 and b % 1 == 0 else a


_OPERATORS = {
    "+": Operation(np.add, 2),
    "-": Operation(np.subtract, 2),
    "*": Operation(np.multiply, 2),
    "/": Operation(np.divide, 2, lambda _, b: b),
    "^": Operation(np.power, 2, _base),
    "<": _comparison(np.less),
    ">": _comparison(np.greater),
    "<=": _comparison(np.less_equal),
    ">=": _comparison(np.greater_equal),
}
_NEGATIVE = Operation(np.negative)
FUNCTIONS = {
    **{
        name: Operation(getattr(np, name)) for name in ("sin", "cos", "exp", "sinh", "cosh", "tanh")
    },
    **{
        name: Operation(getattr(np, name), 1, _first)
        for name in ("sqrt", "abs", "sign", "log", "log10", "log2")
    },
    "ln": Operation(np.log, 1, _first),
    "tan": Operation(np.tan, 1, np.cos),
    "asin": Operation(np.arcsin, 1, lambda a: 1 - a * a),
    "acos": Operation(np.arccos, 1, lambda a: 1 - a * a),
    "atan": Operation(np.arctan),
    "asinh": Operation(np.arcsinh),
    "acosh": Operation(np.arccosh, 1, lambda a: a - 1),
    "atanh": Operation(np.arctanh, 1, lambda a: 1 - a * a),
    "atan2": Operation(np.arctan2, 2, _first),
    "hypot": Operation(np.hypot, 2, np.hypot),
    "min": Operation(np.minimum, 2, np.subtract),
    "max": Operation(np.maximum, 2, np.subtract),
    "pow": _OPERATORS["^"],
    "floor": Operation(np.floor, 1, lambda a: np.sin(np.pi * a)),
    "ceil": Operation(np.ceil, 1, lambda a: np.sin(np.pi * a)),
    "step": Operation(lambda a: np.heaviside(a, 0.5), 1, _first),
}
# A program is in postfix order: numbers, "x" and "y", and operations on those before them.
Program = tuple[float | str | Operation, ...]
_NAMES: dict[str, Program] = {
    "x": ("x",),
    "y": ("y",),
    "r": ("x", "y", FUNCTIONS["hypot"]),
    "theta": ("y", "x", FUNCTIONS["atan2"]),
    "pi": (np.pi,),
    "e": (np.e,),
}
_SIGNS = {"−": "-", "–": "-", "×": "*", "·": "*", "⋅": "*", "÷": "/", "≤": "<=", "≥": ">="}
_SIGNS |= {"π": " pi ", "θ": " theta ", "√": " sqrt ", "[": "(", "]": ")", ";": " , "}
_NUMBER = r"(?:\d+{}\d*|\.\d+|\d+)(?:e[+-]?\d+)?"
# Directly inside a function of two arguments a comma parts them. Elsewhere it may mark decimals.
_TOKENS = {
    is_pair: re.compile(rf"\s*({_NUMBER.format(point)}|[a-z_]\w*|\*\*|[<>]=|\S|$)", re.ASCII)
    for is_pair, point in ((True, r"\."), (False, r"(?:\.|,(?=\d))"))
}


@dataclass(frozen=True)
class Formula:
    program: Program

    @property
    def is_constant(self) -> bool:
        return not any(isinstance(step, str) for step in self.program)

    def __call__(self, z: np.ndarray) -> np.ndarray:
        """At points x + i y. It may not be finite."""
        return self._run(z, None)

    def switches(self, z: np.ndarray) -> np.ndarray:
        """Rows of values at these points. The formula is smooth wherever none is zero."""
        self._run(z, found := [])
        return np.reshape([row for row in found if np.ndim(row)], (-1, len(z)))

    def _run(self, z: np.ndarray, switches: list | None) -> np.ndarray:
        stack: list[Any] = []
        coordinates: dict[Any, Any] = {"x": np.real(z), "y": np.imag(z)}
        with np.errstate(all="ignore"):
            for step in self.program:
                if isinstance(step, Operation):
                    arguments = stack[-step.arguments :]
                    stack[-step.arguments :] = [step.apply(*arguments) * 1.0]
                    if step.switch and switches is not None:
                        switches.append(step.switch(*arguments))
                else:
                    stack.append(coordinates.get(step, step))
        return stack[0] + np.zeros(z.shape)


def parse_formula(text: str) -> Formula:
    """A fault is a ValueError that says what to write."""
    if len(text) > MAX_LENGTH:
        raise ValueError(
            f"{quote(text)} has {len(text):,} characters. A formula may have {MAX_LENGTH:,}."
        )
    return Formula(_Parser(text).whole())


class _Parser:
    """By recursive descent. Powers bind tightest and from the right, so -x^2 is -(x^2)."""

    def __init__(self, typed: str) -> None:
        text = re.sub("[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+", r"^\g<0> ", typed)
        self._text = unicodedata.normalize("NFKC", text).lower().translate(str.maketrans(_SIGNS))
        self._typed, self._at, self._depth, self._is_pair = typed, 0, 0, False
        self._program: list[float | str | Operation] = []

    def _fault(self, reason: str) -> ValueError:
        return ValueError(f"in {quote(self._typed)}, {reason}")

    def _next(self, takes: bool = False) -> str:
        found = _TOKENS[self._is_pair].match(self._text, self._at)
        assert found
        self._at = found.end() if takes else self._at
        return "^" if found[1] == "**" else found[1]

    def _unexpected(self, wanted: str) -> ValueError:
        token = self._next()
        place = f"{quote(token)} stands" if token else "it ends"
        return self._fault(f"{place} where {wanted} should be. Write it like 2*sin(x) + y^2.")

    def whole(self) -> Program:
        self._comparison()
        if self._next():
            raise self._unexpected("an operator or the end")
        return tuple(self._program)

    def _comparison(self) -> None:
        self._sum()
        if self._next() in ("<", ">", "<=", ">="):
            operator = self._next(takes=True)
            self._sum()
            self._program.append(_OPERATORS[operator])

    def _sum(self) -> None:
        self._product()
        while self._next() in ("+", "-"):
            operator = self._next(takes=True)
            self._product()
            self._program.append(_OPERATORS[operator])

    def _product(self) -> None:
        """A name or a bracket straight after a factor multiplies it."""
        self._signed()
        operator = "*"
        while (token := self._next()) in ("*", "/") or token == "(" or token[:1].isalpha():
            is_signed_power = self._program[-2:] == [_NEGATIVE, _OPERATORS["^"]] and (
                self._text[self._at - 1].isdigit() and self._text[self._at].isalpha()
            )
            if token not in ("*", "/") and (operator == "/" or is_signed_power):
                doubt = "divides" if operator == "/" else "is in the power"
                raise self._fault(
                    f"it is unclear whether {quote(token)} {doubt}. Add * or brackets."
                )
            operator = self._next(takes=True) if token in ("*", "/") else "*"
            self._signed()
            self._program.append(_OPERATORS[operator])

    def _signed(self) -> None:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise self._fault(
                f"brackets, signs and powers nest over {MAX_DEPTH} deep. Simplify it."
            )
        if self._next() in ("+", "-"):
            is_negative = self._next(takes=True) == "-"
            self._signed()
            self._program += [_NEGATIVE] * is_negative
        else:
            self._atom()
            if self._next() == "^":
                self._next(takes=True)
                self._signed()
                self._program.append(_OPERATORS["^"])
        self._depth -= 1

    def _atom(self) -> None:
        token = self._next()
        if token == "(":
            return self._bracket("", 1)
        if not re.match(r"\w|\.\d", token):
            raise self._unexpected("a number, a name or a bracket")
        self._next(takes=True)
        name = re.sub("^arc", "a", token)
        if re.match(r"[0-9.]", token):
            self._program.append(parse_quantity(token, NUMBER))
        elif token in _NAMES:
            self._program += _NAMES[token]
        elif token in ("xy", "yx"):
            self._at -= 1  # the second is the next factor
            self._program += _NAMES[token[0]]
        elif name in FUNCTIONS:
            if self._next() == "^":
                raise self._fault(f"a power goes after the brackets. Write {token}(x)^2.")
            if self._next() != "(":
                raise self._fault(f"{token} needs brackets. Write {token}(x).")
            self._bracket(token, FUNCTIONS[name].arguments)
            self._program.append(FUNCTIONS[name])
        else:
            raise self._fault(
                f"{quote(token)} is not known. {suggest(token, [*_NAMES, *FUNCTIONS])}"
            )

    def _bracket(self, function: str, wanted: int) -> None:
        self._next(takes=True)
        outer, self._is_pair, count = self._is_pair, wanted == 2, 1
        self._comparison()
        while function and self._next() == ",":
            self._next(takes=True)
            self._comparison()
            count += 1
        if count != wanted:
            advice = "Inside it, write decimals with a point." if count > wanted else "Add one."
            raise self._fault(
                f"{function} is given {count} arguments, and takes {wanted}. {advice}"
            )
        if self._next() != ")":
            raise self._unexpected("a closing bracket")
        self._next(takes=True)
        self._is_pair = outer
