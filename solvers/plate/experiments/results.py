"""The results of the static and the Chladni experiment. Importing this loads no solver."""

import dataclasses
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from ...results.result import Result, ResultTable, SteadyResult

if TYPE_CHECKING:
    from ...modal.harmonic import ResponseCurve
    from ..splines.static import StaticSolution

# The stresses that a static result gives at each probe.
STRESS_KEYS = "stress_xx_pa", "stress_yy_pa", "stress_xy_pa", "principal_stress_pa", "von_mises_pa"


@dataclass(frozen=True, eq=False, repr=False)
class StaticResult(SteadyResult):
    """A plate under steady loads. Its deflection and stresses can be read at any point."""

    solution: "StaticSolution" = dataclasses.field(kw_only=True)

    def deflections(self, points: ArrayLike) -> np.ndarray:
        """Return the deflection along z in metres, at points in metres of shape (n, 2)."""
        return self.solution.deflections(np.asarray(points, float))

    def stresses(self, points: ArrayLike) -> np.ndarray:
        """Return σxx, σyy and σxy on the +z face in Pa, shape (3, n), at points of shape (n, 2)."""
        return self.solution.stresses(np.asarray(points, float))

    def tables(self) -> dict[str, ResultTable]:
        keys = "displacement_m", *STRESS_KEYS
        rows = [
            (probe["name"], *probe["at_m"], *(probe[key] for key in keys))
            for probe in self.evidence["probes"]
        ]
        return {"probes": ResultTable(("name", "x_m", "y_m", *keys), rows)}

    def _headline(self) -> str:
        return f"a peak deflection of {self.solution.peak_deflection.value:.4g} m"


@dataclass(frozen=True, eq=False, repr=False)
class ChladniResult(Result):
    """A shaken plate's run, with its response against frequency."""

    response: "ResponseCurve" = dataclasses.field(kw_only=True)

    def tables(self) -> dict[str, ResultTable]:
        return {"response": self.response.table()}
