"""The part that a drawing shows: its outline and holes, and all that is doubtful about them."""

from functools import cached_property
from typing import Any

import numpy as np
import shapely

from ..core.errors import SceneError
from ..core.units import LENGTH, show_point
from ..scene.imported_shapes import Choices
from .figures import Figure
from .joining import Joined, joined
from .mirroring import mirrored
from .reading import USUAL_UNITS, Strokes, unit_name

# Sizes in metres beyond which a unit is questioned.
_SMALLEST, _LARGEST = 5e-3, 12.0
# The gap that is closed by default: 1 mm, within these parts of the drawing's size.
_GAP, _GAP_PARTS = 1e-3, (0.003, 0.01)
_MOST_NAMED = 6


def _at(z: complex) -> str:
    return show_point((round(z.real, 4), round(z.imag, 4)))


def _size(size: np.ndarray) -> str:
    return " × ".join(LENGTH.show(float(each), 4) for each in size)


class Part:
    """Figures are numbered from 1, the largest first. `fault` is why there is no part, if there is
    none; the rest is still there to be previewed."""

    def __init__(self, choices: Choices) -> None:
        self.choices, self.strokes = choices, Strokes(choices)
        self.unit, self.warnings = self.strokes.unit, [*self.strokes.warnings]
        self.outline: Figure | None = None
        self.holes: list[Figure] = []
        self.loose_ends: list[complex] = []
        self.fault = ""
        self._join()
        if (wanted := choices.width or choices.height) and (self.outline or self.figures):
            size = (self.outline or self.figures[0]).size
            self.unit *= wanted / size[int(not choices.width)]
            self._join()
        if self.outline:
            self.holes = self._holes(self.outline)
        self._explain()

    def _join(self) -> None:
        strokes, choices = self.strokes, self.choices
        pieces = strokes.all.at(strokes.all.z * self.unit)
        #: What is not wanted, for the preview.
        self.unwanted, pieces = pieces[~strokes.is_wanted], pieces[strokes.is_wanted]
        self.found = Joined([], [], np.empty((0, 2), complex), False)
        extent = pieces.extent if len(pieces) else 0.0
        self.gap = (
            float(np.clip(_GAP, *extent * np.array(_GAP_PARTS)))
            if choices.gap is None
            else choices.gap
        )
        if extent > 1e-100:
            self.found = joined(mirrored(pieces, self.gap) if choices.mirror else pieces, self.gap)
        figures = (Figure(each, strokes.styles[each.styles[0]]) for each in self.found.closed)
        figures = sorted(
            (f for f in figures if f.room > 1e-12 * extent**2),
            key=lambda f: (-float(f"{f.room:.6g}"), f.style.is_inked),
        )
        once = {
            (*np.round(np.divide(f.polygon.bounds, 1e-5 * extent)), f"{f.room:.3g}"): f
            for f in figures[::-1]
        }
        kept = set(once.values())
        self.figures = [figure for figure in figures if figure in kept]
        self.outline, self.fault = self._choose()

    def _is_on_page(self, figure: Figure) -> bool:
        page = (self.strokes.drawing.page or 0j) * self.unit
        return not page or figure.polygon.envelope.intersects(
            shapely.box(0, 0, page.real, page.imag)
        )

    def _numbered(self, number: int, key: str) -> Figure:
        if not 1 <= number <= len(self.figures):
            raise SceneError(
                f"there is no figure {number}: the drawing has {len(self.figures)}.", key
            )
        return self.figures[number - 1]

    def _choose(self) -> tuple[Figure | None, str]:
        if self.choices.part:
            chosen = self._numbered(self.choices.part, "part")
        else:
            chosen = min(self.figures, key=lambda each: not self._is_on_page(each), default=None)
            if fault := self._left_open(chosen):
                return None, fault
        if not chosen:
            return (
                None,
                "it has no closed outline: there are no lines or curves that enclose anything.",
            )
        if not chosen.is_simple:
            at = complex(
                *map(float, shapely.is_valid_reason(chosen.polygon).partition("[")[2][:-1].split())
            )
            self.loose_ends = [at]
            return (
                None,
                f"its outline crosses itself at {_at(at)}. Mend it, or choose another part.",
            )
        return chosen, ""

    def _left_open(self, closed: Figure | None) -> str:
        """An open outline round a closed hole must not leave the hole to pass for the plate."""
        chains = self.found.chains
        if not chains:
            return ""
        hulls = shapely.convex_hull([shapely.LineString(chain.points) for chain in chains])
        points = np.vstack([chain.points for chain in chains])
        is_plain = closed and not (shapely.area(hulls) > closed.room).any()
        if closed and is_plain:  # unless it is in several chains that run most of the way round
            hull, length = (
                shapely.LineString(points).convex_hull,
                sum(shapely.LineString(c.points).length for c in chains),
            )
            is_curved = sum(len(chain) > 1 or chain.kinds.any() for chain in chains) > 1
            if not (
                is_curved
                and hull.area > 2 * closed.room
                and hull.contains(closed.polygon)
                and length > 0.8 * hull.length
            ):
                return ""
        main = chains[int(np.argmax(shapely.area(hulls)))]
        ends = np.array([[chain.z[0, 0], chain.z[-1, 3]] for chain in chains]).ravel()
        end = complex(main.z[-1, 3])
        others = np.delete(ends, 2 * chains.index(main) + 1)
        nearest = complex(others[abs(others - end).argmin()])
        self.loose_ends = [end, nearest]
        return (
            f"it has no closed outline. The end at {_at(end)} is "
            f"{LENGTH.show(abs(nearest - end), 3)} from the nearest other, at {_at(nearest)}, and "
            f"only gaps of up to {LENGTH.show(self.gap, 2)} are joined. Close it, widen the gap, "
            "or mirror it if it is half."
        ) + " To take a smaller figure, choose it as the part." * bool(closed)

    @cached_property
    def _tree(self) -> shapely.STRtree:
        return shapely.STRtree([figure.polygon for figure in self.figures])

    def _holes(self, outline: Figure) -> list[Figure]:
        """By default, each figure within the outline that is not within a larger hole."""
        if self.choices.holes is not None:
            return [self._numbered(number, "holes") for number in dict.fromkeys(self.choices.holes)]
        skipped, holes = self.strokes.skipped, {}
        shapely.prepare(outline.polygon)
        for n, figure in enumerate(self.figures):
            if figure is outline:
                continue
            if not figure.is_simple:
                skipped["that cross themselves"] += 1
            elif not outline.polygon.contains_properly(figure.polygon):
                is_across = outline.polygon.boundary.intersects(figure.polygon.boundary)
                place = "outside the part" if self._is_on_page(figure) else "off the page"
                skipped["that meet the outline" if is_across else place] += 1
            elif figure.style.is_inked and not outline.style.is_inked:
                skipped["filled, as engraving is"] += 1
            elif any(
                k in holes and holes[k].polygon.intersects(figure.polygon)
                for k in self._tree.query(figure.polygon)
            ):
                skipped["within or across a hole"] += 1
            else:
                holes[n] = figure
        return [*holes.values()]

    @property
    def walls(self) -> list[Figure]:
        """All the figures, or else the part with its holes. Each comes before those within it."""
        if self.choices.part and self.outline:
            return [self.outline, *self.holes]
        simple = [each for each in self.figures if each.is_simple]
        return [each for each in simple if self._is_on_page(each)] or simple

    @property
    def is_unit_chosen(self) -> bool:
        return bool(self.choices.unit or self.choices.width or self.choices.height)

    @property
    def unit_note(self) -> str:
        reason = "as you chose" if self.is_unit_chosen else self.strokes.drawing.reason
        return f"A unit of the drawing is {unit_name(self.unit)}, {reason}."

    @property
    def doubt(self) -> str:
        """Of a size that is hard to believe."""
        if (
            not self.outline
            or self.is_unit_chosen
            or _SMALLEST <= self.outline.size.max() <= _LARGEST
        ):
            return ""
        sizes = {name: self.outline.size * unit / self.unit for name, unit in USUAL_UNITS.items()}
        likely = [
            f"{_size(size)} in {name}" for name, size in sizes.items() if 0.02 <= size.max() <= 3
        ]
        return (
            f"Is it really {_size(self.outline.size)}? {self.unit_note} "
            + f"It would be {', or '.join(likely)}. " * bool(likely)
            + "Give the unit, or a known width."
        )

    def _explain(self) -> None:
        warnings, skipped, (places, widths) = self.warnings, self.strokes.skipped, self.found.gaps.T
        if self.doubt:
            warnings.append(self.doubt)
        elif self.outline and self.strokes.drawing.is_unit_assumed and not self.is_unit_chosen:
            warnings.append(f"{self.unit_note} Check that the part is {_size(self.outline.size)}.")
        if len(widths):
            widest = np.argsort(-np.real(widths))[:_MOST_NAMED]
            named = ", ".join(
                f"{LENGTH.show(widths[n].real, 2)} at {_at(places[n])}" for n in widest
            )
            warnings.append(f"Gaps joined: {len(widths)}. The widest: {named}.")
        if self.outline and self.found.chains:
            end = _at(max(self.found.chains, key=len).z[-1, 3])
            skipped[f"as open lines, such as the one that ends at {end}"] += len(self.found.chains)
        if self.found.is_branched:
            warnings.append(
                "Lines that divide a figure were left out, and its outer edge was taken."
            )
        if self.outline and not self._is_on_page(self.outline):
            warnings.append("The part lies off the page.")
        if self.outline and {hole.style.colour for hole in self.holes} - {
            self.outline.style.colour
        }:
            warnings.append(
                "Some holes differ from the outline in colour. If those are engraving, "
                "choose the colours."
            )
        if reasons := [f"{count} {reason}" for reason, count in skipped.items() if count]:
            warnings.append(f"Items skipped: {'; '.join(reasons)}.")

    def checked(self, is_doubt_fatal: bool = True) -> Figure:
        name = self.choices.path.replace("\\", "/").rpartition("/")[2]
        if not self.outline or (self.doubt and is_doubt_fatal):
            skipped = (each for each in self.warnings if each.startswith(("Items", "Layers")))
            raise SceneError(" ".join([self.fault, *skipped]) if self.fault else self.doubt, name)
        return self.outline

    def tables(self) -> dict[str, Any]:
        """The outline and the holes, as a scene has them."""
        return {"outline": self.checked().shape(), "holes": [hole.shape() for hole in self.holes]}
