"""A plate under steady loads, as a simulation and as a result."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from time import perf_counter
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from ...core.units import LENGTH, PRESSURE, show_point
from ...gpu.device import Gpu
from ...results.field import Field, Quantity, Snapshot
from ...results.result import Result, ResultTable, SteadyResult
from ...results.simulation import SteadySimulation
from ...scene.plate.schema import PlateScene
from ..diagnostics import theory_warnings
from ..splines.static import Bent, bendings, principal
from ..splines.superposition import sampler_of
from ..theory.kirchhoff import von_mises

_QUANTITIES = (
    Quantity("deflection", "m", signed=True, plane=0),
    Quantity("principal stress", "Pa", signed=False, plane=1),
    Quantity("von Mises stress", "Pa", signed=False, plane=2),
)
_PROBE_KEYS = "stress_xx_pa", "stress_yy_pa", "stress_xy_pa", "principal_stress_pa", "von_mises_pa"
_MOST_LISTED = 200


def readings(bent: Bent) -> list[dict[str, Any]]:
    """Of each probe."""
    points = np.reshape([probe.at for probe in bent.scene.contacts], (-1, 2))
    stresses = bent.stresses(points)
    columns = np.array([*stresses, principal(stresses), von_mises(*stresses)]).T.tolist()
    rows = zip(bent.scene.contacts, bent.deflections(points).tolist(), columns, strict=True)
    return [
        {"name": probe.name, "at_m": list(probe.at), "displacement_m": w}
        | dict(zip(_PROBE_KEYS, values, strict=True))
        for probe, w, values in rows
    ]


def _warnings(bent: Bent, errors: np.ndarray) -> Iterator[str]:
    scene, thickness = bent.scene, float(bent.pencil.space.mesh.body.sheet.samples.mean())
    yield from theory_warnings(scene)
    if not bent.w.any():
        yield "static: nothing loads the plate, so it stays flat. Give a pressure, or add a load."
        return
    if bent.singular:
        at, cause = min(bent.singular, key=lambda each: np.hypot(*(each[0] - bent.stress.at)))
        others = f", and at {len(bent.singular) - 1} more" * (len(bent.singular) > 1)
        yield (
            f"static: in theory the stress is infinite at {cause}, at "
            f"{show_point(tuple(at))}{others}"
            f", so a peak there only grows with the resolution. More than "
            f"{LENGTH.show(bent.clearance, 2)} away, the peak is "
            f"{PRESSURE.show(bent.clear_stress.value, 3)}. Round corners, and give loads a radius."
        )
    if abs(bent.deflection.value) > thickness / 2:
        yield (
            f"static: the deflection of {LENGTH.show(abs(bent.deflection.value), 3)} is over half "
            "the thickness. A real plate also stretches by then, and as a rule bends less."
        )
    if (errors > [2e-3, 2e-2]).any():
        yield "run.tolerance: the deflection may be {:.2g}% out, and the stress {:.2g}%.".format(
            *100 * errors
        )


@dataclass(frozen=True, eq=False)
class Deflection(SteadyResult):
    def deflections(self, points: ArrayLike) -> np.ndarray:
        """At points in metres, shape (n, 2)."""
        return cast(Bent, self.traces).deflections(np.asarray(points, float))

    def stresses(self, points: ArrayLike) -> np.ndarray:
        """xx, yy and xy on the face, shape (3, n)."""
        return np.array(cast(Bent, self.traces).stresses(np.asarray(points, float)))

    def tables(self) -> dict[str, ResultTable]:
        rows = [(p["name"], *p["at_m"], *list(p.values())[2:]) for p in self.evidence["probes"]]
        return {"probes": ResultTable(("name", "x_m", "y_m", "displacement_m", *_PROBE_KEYS), rows)}


class Loaded(SteadySimulation):
    """Each batch is a grade."""

    engine, device = "modal", "cpu"

    def __init__(self, scene: PlateScene) -> None:
        self._grades, self._seconds, self.progress = bendings(scene), 0.0, 0.0
        self.evidence: dict[str, Any] = {}
        self.advance()

    @property
    def is_draft(self) -> bool:
        return self.progress < 1

    def plot_data(self) -> object:
        return self.traces().precompute()

    @property
    def resolution(self) -> str:
        return f"{self._bent.pencil.space.size:,} unknowns"

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(_warnings(self._bent, self._errors)) if self.progress == 1 else ()

    def advance(self, until: float | None = None, seconds: float = 0.0) -> None:
        began = perf_counter()
        if found := next(self._grades, None):
            (self._bent, self._errors), self._fields = found, dict[Gpu, Field]()
        self.progress = (1 + self.progress) / 2 if found else 1.0
        self._seconds += perf_counter() - began

    def field(self, gpu: Gpu, frame: int | None = None) -> Field:
        if gpu not in self._fields:
            sampler, w = sampler_of(self._bent.pencil.space), self._bent.w
            stresses = sampler.stresses(w)
            planes = sampler.planes(sampler.values(w), principal(stresses), von_mises(*stresses))
            self._fields[gpu] = Field(
                sampler.canvas.layout, 0.0, gpu.upload(planes), 0, _QUANTITIES
            )
        return self._fields[gpu]

    def snapshot(self, frame: int | None = None) -> Snapshot:
        sampler = sampler_of(self._bent.pencil.space)
        layout, (values,) = sampler.canvas.layout, sampler.planes(sampler.values(self._bent.w))
        return replace(Snapshot.from_nodes(layout, 0.0, values), steady_quantity=_QUANTITIES[0])

    def traces(self) -> Bent:
        return self._bent

    def finish(self) -> Result:
        bent, (of_deflection, of_stress) = self._bent, (100 * self._errors).tolist()
        singular = [{"at_m": at.tolist(), "cause": cause} for at, cause in bent.singular]
        evidence = {
            "notes": [], "experiment": "static", **self.evidence,
            "nodes": bent.pencil.space.size, "solve_seconds": self._seconds,
            "peak_deflection_m": bent.deflection.value,
            "peak_deflection_at_m": list(bent.deflection.at),
            "peak_stress_pa": bent.stress.value,
            "peak_stress_at_m": list(bent.stress.at),
            "peak_stress_is_singular": bent.is_peak_singular,
            "peak_stress_elsewhere_pa": bent.clear_stress.value,
            "singular_points": singular[:_MOST_LISTED],
            "deflection_error_percent": of_deflection if np.isfinite(of_deflection) else None,
            "stress_error_percent": of_stress if np.isfinite(of_stress) else None,
            "probes": readings(bent),
        }  # fmt: skip
        field = self.snapshot()
        return Deflection(
            bent.scene, bent, field, self.engine, self.device, self.warnings, evidence
        )
