"""The numbers of a solve: each probe's value and gradient, and the flux through each side."""

from functools import partial
from math import floor, hypot, log10

import numpy as np

from .....solvers.laplace.fluxes import Side
from .....solvers.laplace.postprocess import Findings
from .....solvers.laplace.views import NAMES
from .....solvers.results.result import Traces
from ....editing.conditions import points_along
from ....render.scale import with_unit
from ....render.style import sentence
from ...panels.listing import Listing

# More rows than this of either sort are left to the exported tables.
MOST_ROWS = 200


def _shown(value: float | None, unit: str, beside: float, digits: int) -> str:
    """To the digits that can be trusted in a value as large as `beside`."""
    if value is None:
        return "infinite"
    kept = digits + floor(log10(abs(value))) - floor(log10(beside)) if value and beside else 1
    return with_unit(value * (kept > 0), unit, int(np.clip(kept, 1, digits)))


def _digits(error: float) -> int:
    return int(np.clip(-log10(max(error, 1e-16)), 2, 13))


def _shape_title(path: str) -> str:
    return "Outline" if path == "outline" else f"Hole {int(path[6:-1]) + 1}"


def _lines(found: Findings, side: Side) -> list[np.ndarray]:
    loop = found.solution.problem.scene.shapes[side.path].loop
    return [points_along(loop, *span) for span in side.spans]


class ReadingsList(Listing):
    title = "Readings"

    def show_traces(self, traces: Traces | None, is_whole: bool) -> None:
        if not isinstance(found := traces, Findings):
            return
        digits = _digits(found.solution.attempt.worst)
        rows = self._totals(found, digits) + self._probes(found, digits)
        transport = found.transport
        sides = sorted(found.sides, key=lambda side: side.flux == 0)[:MOST_ROWS]
        places = {n: partial(_lines, found, side) for n, side in enumerate(sides, len(rows))}
        problem = found.solution.problem
        largest = transport.factor * max(problem.spread, *(abs(side.flux or 0) for side in sides))
        for side in sides:
            is_alone = len(problem.scene.shapes[side.path].conditions()) == 1
            flux = _shown(
                side.flux and side.flux * transport.factor, transport.unit, largest, digits
            )
            name = _shape_title(side.path) + f", {side.name}" * (not is_alone)
            rows.append((name, f"{transport.name} {flux}", str(side.datum)))
        if more := max(0, len(found.sides) - MOST_ROWS) + max(0, len(found.readings) - MOST_ROWS):
            rows.append((f"{more:,} more", "File > Export tables has them all", ""))
        self.show_rows(rows, places)

    def _totals(self, found: Findings, digits: int) -> list[tuple[str, str, str]]:
        if (factor := found.shape_factor) is None:
            return []
        transport = found.transport
        ratio = _shown(
            factor * transport.factor,
            transport.ratio_unit,
            max(1, factor) * transport.factor,
            digits,
        )
        return [(sentence(transport.ratio_name), ratio, "between the two values")]

    def _probes(self, found: Findings, digits: int) -> list[tuple[str, str, str]]:
        problem, rows = found.solution.problem, []
        _, unit, _, slope_unit = NAMES[problem.scene.physics]
        for probe in found.readings[:MOST_ROWS]:
            slope = probe["gradient"] or [None, None]
            beside = max(hypot(*probe["gradient"] or []), problem.spread / problem.frame.size)
            parts = ", ".join(
                _shown(each, slope_unit, beside, max(2, digits - 2)) for each in slope
            )
            value = _shown(probe["value"], unit, problem.largest, _digits(found.boundary_error))
            rows.append((probe["name"][:40], value, f"gradient {parts}"))
        return rows
