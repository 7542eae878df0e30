"""The numbers of a plate under steady loads."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .....solvers.core.units import LENGTH, show_point
from .....solvers.plate.experiments.static import readings
from .....solvers.plate.splines.static import Bent
from .....solvers.results.result import Traces
from ....render.scale import with_unit
from ...panels.listing import Listing

_MOST_SINGULAR = 20


class LoadsList(Listing):
    title = "Readings"

    def show_traces(self, traces: Traces | None, is_whole: bool) -> None:
        if isinstance(traces, Bent):
            rows = list(_rows(traces))
            self.show_rows(
                [(name, value, more or _place(at)) for name, value, more, at in rows],
                {n: lambda at=row[3]: [np.array([at])] for n, row in enumerate(rows)},
            )


def _place(at: Any) -> str:
    return f"at {show_point(tuple(np.round(at, 4)))}"


def _rows(bent: Bent) -> Iterator[tuple[str, str, str, Any]]:
    """A name, a value, a remark and a place."""
    yield "Largest deflection", with_unit(bent.deflection.value, "m", 4), "", bent.deflection.at
    remark = "singular: it grows with the resolution" * bent.is_peak_singular
    yield "Largest stress", with_unit(bent.stress.value, "Pa", 3), remark, bent.stress.at
    if bent.is_peak_singular:
        remark = f"over {LENGTH.show(bent.clearance, 2)} from singular points"
        yield "Elsewhere", with_unit(bent.clear_stress.value, "Pa", 3), remark, bent.clear_stress.at
    for probe in readings(bent):
        stress = with_unit(probe["principal_stress_pa"], "Pa", 3)
        yield probe["name"][:40], with_unit(probe["displacement_m"], "m", 4), stress, probe["at_m"]
    for at, cause in bent.singular[:_MOST_SINGULAR]:
        yield "Singular stress", "", f"{_place(at)}: {cause}", at
