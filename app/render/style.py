"""The colours and choices that every picture of a field shares."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from cmap import Colormap
from PIL import ImageColor

# Strokes of this colour are drawn light or dark by the GPU, to stand out from the field.
INK = "#9aa1ac"
# Colour, and width in logical pixels, of a boundary by its condition and of a mark by its role.
EDGES = {
    "free": ("#8b93a1", 1.6),
    "supported": ("#2fae8f", 3.2),
    "clamped": ("#e0a030", 5.5),
    "springy": ("#9068c0", 4.0),
    "brace": ("#8a5a2b", 1.4),
    "patch": ("#3b4252", 1.4),
    "open": ("#8b93a1", 1.2),
    "rigid": ("#5d6675", 5.0),
    "soft": ("#2fae8f", 5.0),
    "absorbing": ("#9068c0", 5.0),
    "medium": ("#c99214", 1.4),
    "source": ("#e8590c", 2.6),
    "probe": ("#3b4252", 2.6),
    "profile": ("#d6336c", 1.6),
    "value": ("#e0a030", 3.2),
    "flux": ("#8b93a1", 1.6),
    "high": ("#e5533d", 4.0),
    "low": ("#3d8be5", 4.0),
    "insulated": ("#8b93a1", 1.6),
    "field line": (INK, 1.1),
    "charge": ("#d6336c", 1.0),
    "jump": ("#ff3b30", 1.0),
}
# The roles of the marks that are areas, and how opaque each is.
FILLS = {"rigid": 1.0, "soft": 1.0, "absorbing": 1.0, "medium": 0.14, "brace": 0.4}
# The width of an area's outline, and of a point.
OUTLINE, DOT = 1.4, 6.0
DOTS = {"charge": 4.0, "jump": 11.0}
# By the name shown, the name in the cmap catalogue. Signed quantities take the first sort.
DIVERGING = {
    "vik": "crameri:vik",
    "berlin": "crameri:berlin",
    "roma": "crameri:roma_r",
    "cool to warm": "matplotlib:coolwarm",
    "purple to green": "colorbrewer:PRGn",
}
SEQUENTIAL = {
    "viridis": "bids:viridis",
    "inferno": "bids:inferno",
    "batlow": "crameri:batlow",
    "turbo": "google:turbo",
    "grey": "matlab:gray",
}


@dataclass(frozen=True)
class Look:
    """How a field is shown. With no `quantity`, it is the field's first.

    With no `limits`, the colours reach the `percentile` of the field's magnitude. `relief` is how
    much a surface is exaggerated, beyond the usual. The marks of the `hidden` roles are left out.
    """

    quantity: str = ""
    diverging: str = "vik"
    sequential: str = "viridis"
    logarithmic: bool = False
    limits: tuple[float, float] | None = None
    percentile: float = 99.5
    contours: bool = False
    nodal_lines: bool = False
    relief: float = 1.0
    hidden: frozenset[str] = frozenset({"charge"})

    def colours(self, signed: bool) -> np.ndarray:
        return colour_table(self.diverging if signed else self.sequential)


def edge_style(condition: str) -> tuple[str, float]:
    return EDGES.get(condition, EDGES["free"])


@cache
def colour_table(name: str) -> np.ndarray:
    """A colour map as 256 rows of RGBA bytes."""
    table = Colormap((DIVERGING | SEQUENTIAL)[name]).lut(256)
    return np.rint(255 * np.asarray(table)).astype(np.uint8)


def rgba(colour: str) -> tuple[float, float, float, float]:
    red, green, blue = ImageColor.getrgb(colour)[:3]
    return red / 255, green / 255, blue / 255, 1.0


def sentence(text: str) -> str:
    """With a capital first, and the rest as it is."""
    return text[:1].upper() + text[1:]


def times_slower(slowing: float) -> str:
    """A rate of slow motion in words."""
    ratio = float(f"{max(slowing, 1 / slowing):.3g}")
    return "real time" if ratio == 1 else f"{ratio:,.12g}× {'slower' if slowing > 1 else 'faster'}"
