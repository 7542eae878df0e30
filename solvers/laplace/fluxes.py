"""The total flux through each side: the rise along it of Im f, so no quadrature is needed."""

from dataclasses import dataclass
from math import isclose
from typing import Any

import numpy as np
from scipy.constants import epsilon_0

from ..scene.laplace.boundary_conditions import FLUX, Datum
from .boundary_data import Rim
from .expansion import CHARGE, DIPOLE
from .kernels import compiled, inverse
from .problem import NOTICEABLE
from .solution import Solution


@dataclass(frozen=True)
class Side:
    """A side or a stretch of the shape at `path`. `flux` is ∫ ∂u/∂n ds, outwards from the region;
    it is None where a jump in the data makes it infinite. `spans` are parts of the shape's length.
    """

    path: str
    name: str
    datum: Datum
    length: float
    flux: float | None
    spans: tuple[tuple[float, float], ...]


@compiled
def _rises(path: Any, stops: Any, at: Any, arm: Any, sort: Any, strengths: Any) -> np.ndarray:
    """Of Im f along a polyline, from each stop to the next."""
    rises = np.zeros(len(stops) - 1)
    x, y = path.real.copy(), path.imag.copy()
    for n in range(len(rises)):
        for j in range(len(at)):
            first, last = path[stops[n]] - at[j], path[stops[n + 1]] - at[j]
            if sort[j] == CHARGE:
                turns, a, b = 0, at[j].real, at[j].imag
                for i in range(stops[n], stops[n + 1]):  # count the crossings of the angle's cut
                    cross = (x[i] - a) * (y[i + 1] - b) - (y[i] - b) * (x[i + 1] - a)
                    turns += (y[i] >= b) & (y[i + 1] < b) & (cross > 0)
                    turns -= (y[i] < b) & (y[i + 1] >= b) & (cross < 0)
                rise = np.angle(last) - np.angle(first) + 2 * np.pi * turns
            elif sort[j] == DIPOLE:
                rise = (arm[j] * (inverse(last) - inverse(first))).imag
            else:
                ends = max(abs(first), 1e-15) / max(abs(last), 1e-15)
                rise = np.log(ends * abs(last - arm[j]) / abs(first - arm[j]))
            rises[n] += strengths[j] * rise
    return rises


def sides_of(solution: Solution) -> list[Side]:
    problem, checks, found = solution.problem, solution.attempt.layout.checks, []
    for n, (rim, jumps) in enumerate(zip(problem.rims, problem.jumps(NOTICEABLE), strict=True)):
        own = checks.rim == n
        order = np.argsort(np.concatenate([rim.starts, checks.s[own]]), kind="stable")
        path = np.concatenate([rim.joints.z, checks.readings.at[own]])[order]
        stops = np.append(np.flatnonzero(order < len(rim.starts)), len(path))
        rises = (
            rim.sign * problem.spread * _rises(np.append(path, path[0]), stops, *solution.arrays)
        )
        rises[jumps] = rises[jumps - 1] = np.nan
        found += _sides(rim, rises)
    return found


def _sides(rim: Rim, rises: np.ndarray) -> list[Side]:
    shape, pieces = rim.shape, {}
    count = len(shape.side_conditions())
    for k, part in enumerate(rim.parts.tolist()):
        pieces.setdefault(part, []).append(k)

    def name(part: int) -> str:
        if part >= count:
            return f"stretch {part - count + 1}"
        return shape.side_names[part] if shape.side_names else f"side {part + 1}"

    sides = []
    for part, k in sorted(pieces.items()):
        datum, flux = rim.data[rim.which[k[0]]], float(rises[k].sum())
        length = float((rim.ends[k] - rim.starts[k]).sum()) * rim.frame.size
        if datum.sort == FLUX and datum.constant == 0:
            flux = 0.0
        spans = tuple(zip(rim.starts[k] / rim.length, rim.ends[k] / rim.length, strict=True))
        sides.append(
            Side(rim.path, name(part), datum, length, None if np.isnan(flux) else flux, spans)
        )
    return sides


@dataclass(frozen=True)
class Transport:
    """What a flux amounts to: `factor` times it, in `unit`. The keys are the summary's."""

    name: str
    unit: str
    key: str
    factor: float
    ratio_name: str
    ratio_unit: str
    ratio_key: str


def transport_of(solution: Solution) -> Transport:
    scene = solution.problem.scene
    shape_factor = "shape factor", "", "shape_factor"
    return {
        "plain": Transport("flux", "", "flux", 1.0, *shape_factor),
        "flow": Transport("outflow", "m²/s", "outflow_m2_s", 1.0, *shape_factor),
        "heat": Transport(
            "heat in", "W/m", "heat_in_w_per_m", scene.medium.conductivity,
            "conductance", "W/(m K)", "conductance_w_per_m_k",
        ),
        "electric": Transport(
            "charge", "C/m", "charge_c_per_m", epsilon_0 * scene.medium.permittivity,
            "capacitance", "F/m", "capacitance_f_per_m",
        ),
    }[scene.physics]  # fmt: skip


def shape_factor(sides: list[Side]) -> float | None:
    """The flux for each unit of difference, if the sides hold just two values or are insulated."""
    totals: dict[float, float] = {}
    constants = {datum: datum.constant for datum in dict.fromkeys(side.datum for side in sides)}
    for side in sides:
        constant = constants[side.datum]
        if constant is None or side.flux is None or (side.datum.sort == FLUX and constant):
            return None
        if side.datum.sort != FLUX:
            level = next((known for known in totals if isclose(known, constant)), constant)
            totals[level] = totals.get(level, 0) + side.flux
    return totals[max(totals)] / (max(totals) - min(totals)) if len(totals) == 2 else None
