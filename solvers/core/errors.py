"""What can go wrong, in words for the user."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..results.result import Result

COARSER = "Lower run.cells or widen tank.spacing"


class SceneError(ValueError):
    """Bad input. `field` is the path of the value at fault, such as `strikes[0].at`."""

    def __init__(self, reason: str, field: str = "") -> None:
        super().__init__(f"{field}: {reason}" if field else reason)
        self.reason = reason
        self.field = field


class RunError(RuntimeError):
    """A run that failed. `result` holds what was computed before it did, if anything."""

    def __init__(self, message: str, result: "Result | None" = None) -> None:
        super().__init__(message)
        self.result = result


class Cancelled(RunError):
    """A run that was stopped on request."""


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else lists them all."""
    names = list(known)
    if close := get_close_matches(name[:100], names, n=1):
        return f'Did you mean "{close[0]}"?'
    return f"Use one of: {', '.join(names)}."


def quote(value: object) -> str:
    """A value as it would be typed in a scene, cut short if long."""
    if isinstance(value, str):
        text = f'"{value}"'
    else:
        text = str(value).lower() if isinstance(value, bool) else str(value)
    return text if len(text) <= 60 else text[:57] + "..."
