"""What `plate-studio run` prints of a result."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from .reporting import print_table

if TYPE_CHECKING:
    from ...solvers import Result

_MOST_ROWS = 20


def _describe_run(summary: dict[str, Any]) -> None:
    work = f"{summary['steps']:,} steps on {summary['nodes']:,} nodes"
    if summary["engine"] == "shell":
        top = summary["complete_below_hz"]
        work = (
            f"{summary['steps']:,} steps of {summary['modes']:,} modes, complete to {top:,.0f} Hz,"
        )
    elif "modes" in summary:
        top = summary["highest_frequency_hz"]
        work = f"{summary['modes']:,} modes, up to {top:,.0f} Hz, summed"
    print(
        f"{work} in {summary['loop_seconds']:.2f} s ({summary['engine']} engine, "
        f"{summary['device']})."
    )
    if summary.get("engine_reason", "run.engine")[:10] != "run.engine":
        print(f"The {summary['engine']} engine was chosen because {summary['engine_reason']}.")
    if "resonances_hz" in summary:
        print("Driven at", " to ".join(f"{f:.6g} Hz" for f in dict.fromkeys(summary["drive_hz"])))
        print("Resonances, Hz:", *(f"{f:.6g}" for f in summary["resonances_hz"][:_MOST_ROWS]))
    elif summary["peaks"]:
        rows = [
            [f"{p['frequency_hz']:.1f}", p["note"], f"{p['level_db']:.0f}"]
            for p in summary["peaks"]
        ]
        print_table([["Peak, Hz", "Note", "dB"], *rows], "><>")


def _describe_bending(summary: dict[str, Any]) -> None:
    from ...solvers.core.units import LENGTH, PRESSURE, show_point

    for name, unit, dimension in (("deflection", "m", LENGTH), ("stress", "pa", PRESSURE)):
        at = show_point(tuple(round(x, 4) for x in summary[f"peak_{name}_at_m"]))
        doubt = f"within {summary[f'{name}_error_percent']:.2g}%"
        if name == "stress" and summary["peak_stress_is_singular"]:
            doubt = f"singular; elsewhere {dimension.show(summary['peak_stress_elsewhere_pa'])}"
        print(
            f"The largest {name} is {dimension.show(summary[f'peak_{name}_{unit}'])} at {at} "
            f"({doubt})."
        )
    rows = [
        [p["name"], LENGTH.show(p["displacement_m"]), PRESSURE.show(p["principal_stress_pa"])]
        for p in summary["probes"][:_MOST_ROWS]
    ]
    if rows:
        print_table([["Probe", "Deflection", "Stress"], *rows], "<>>")


def _describe_solve(summary: dict[str, Any], result: "Result") -> None:
    print(
        f"{summary['charges']:,} charges in {summary['solve_seconds']:.2f} s "
        f"({summary['precision']} precision, {summary['device']}). "
        f"The boundary error is {summary['boundary_error']:.2g}."
    )
    digits, tables = 7 if summary["precision"] == "single" else 13, result.tables()

    def text(value: Any) -> str:
        if value is None:
            return "infinite"
        return value if isinstance(value, str) else f"{value:.{digits}g}"

    for columns, rows in (tables[name] for name in ("probes", "sides") if tables[name].rows):
        align = "".join("<" if isinstance(value, str) else ">" for value in rows[0])
        print_table([list(columns), *([*map(text, row)] for row in rows[:_MOST_ROWS])], align)
        if len(rows) > _MOST_ROWS:
            print(f"The file has {len(rows) - _MOST_ROWS:,} more.")
    for key in ("shape_factor", "capacitance_f_per_m", "conductance_w_per_m_k"):
        if key in summary:
            print(key, text(summary[key]))


def describe(summary: dict[str, Any], result: "Result", folder: Path) -> None:
    if result.engine == "laplace":
        _describe_solve(summary, result)
    elif summary.get("experiment") == "static":
        _describe_bending(summary)
    elif "steps" in summary:
        _describe_run(summary)
    else:
        print(result.describe_timing())
    for note in summary.get("notes", ()):
        print(note)
    print(f"Wrote {', '.join(summary['files'])} in {folder}")
    if video := summary.get("video"):
        size = "{} × {}".format(*video["size"])
        print(f"Wrote {video['file']}: {video['frames']} frames of {size}, {video['note']}.")
