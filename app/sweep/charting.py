"""What a sweep's plot shows: its columns against the value that has the most steps, with a line
for each setting of the others."""

from collections import defaultdict

import numpy as np

from ...solvers.core.units import dimension_of, parse_quantity, unit_in
from ...solvers.studies.sweep_cases import Case, plain
from ..render.chart import Chart

_MOST_LINES = 24


def chart_of(cases: list[Case], values: dict[int, dict[str, float]], columns: list[str]) -> Chart:
    steps = {path: {str(case[path]): plain(case[path]) for case in cases} for path in cases[0]}
    is_number = {p: all(isinstance(v, float) for v in own.values()) for p, own in steps.items()}
    along = max(
        steps, key=lambda path: (is_number[path] and len(steps[path]) > 1, len(steps[path]))
    )
    places, title, names = steps[along], along, list[str]()
    if not is_number[along]:
        places, names = {text: n for n, text in enumerate(places)}, list(places)
    elif (unit := unit_in(text := list(places)[-1])) and (dimension := dimension_of(text)):
        size = parse_quantity(f"1 {unit}", dimension)
        places, title = {k: float(v) / size for k, v in places.items()}, f"{along} ({unit})"
    others = (
        [] if len(cases) == len(places) else [p for p in steps if p != along and len(steps[p]) > 1]
    )
    lines: dict[str, list] = defaultdict(list)
    for n, case in enumerate(cases):
        for column in columns:
            name = ", ".join([column] * (len(columns) > 1) + [str(case[path]) for path in others])
            if name in lines or len(lines) < _MOST_LINES:
                lines[name].append(
                    (places[str(case[along])], values.get(n, {}).get(column, np.nan))
                )
    points = {name: np.array(sorted(own), float) for name, own in lines.items()}
    units = {column.rpartition("_")[2] for column in columns}
    up = columns[0] if len(columns) == 1 else "Hz" * (units == {"hz"})
    return Chart(title, up, points, names, _is_geometric(np.array([*places.values()], float)))


def _is_geometric(values: np.ndarray) -> bool:
    if len(values) < 3 or values.min() <= 0:
        return False
    steps = np.diff(np.log(np.sort(values)))
    return bool(np.ptp(steps) < 1e-3 * steps.mean() and steps.sum() > np.log(5))
