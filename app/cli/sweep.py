"""`plate-studio sweep`."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from .options import (
    Device,
    DeviceOption,
    JsonOption,
    SceneArgument,
    SetOption,
    blaming,
    check_writable,
    option,
    read_scene,
)
from .reporting import print_json, print_table, progress_bar, warn

if TYPE_CHECKING:
    from ..sweep.sweeping import Sweep

_MOST_ROWS = 30


class What(StrEnum):
    MODES = "modes"
    RUN = "run"


def sweep(
    scene: SceneArgument,
    vary: Annotated[
        list[str],
        option(
            "As plate.thickness=1..3mm:5, or plate.material=steel,brass. May be repeated.",
            metavar="KEY=VALUES",
        ),
    ],
    output: Annotated[
        Path | None, option("By default out/NAME-sweep.", "--output", "-o", metavar="DIR")
    ] = None,
    measure: Annotated[
        What | None, option("By default a struck plate's modes, or else a run.")
    ] = None,
    count: Annotated[int, option("How many modes.", "--count", "-n")] = 4,
    paired: Annotated[
        bool, option("Take the values in step, not in every combination.", "--paired")
    ] = False,
    plot: Annotated[
        list[str] | None, option("What to plot. May be repeated.", metavar="COLUMN")
    ] = None,
    keep: Annotated[bool, option("Write each case's own files too.", "--keep")] = False,
    jobs: Annotated[
        int | None, option("Local processes; by default one a core.", "--jobs", "-j")
    ] = None,
    scheduler: Annotated[str | None, option("Use this Dask cluster.", metavar="ADDRESS")] = None,
    settings: SetOption = None,
    device: DeviceOption = Device.AUTO,
    as_json: JsonOption = False,
) -> None:
    """Solve a scene for many values. Run it again to go on after an interruption."""
    from ...solvers import RunError
    from ...solvers.studies.sweep_cases import cases_of, parse_axis
    from ..sweep.measuring import Task
    from ..sweep.pools import pool_for
    from ..sweep.sweeping import Sweep

    loaded, folder = read_scene(scene, settings), output or Path("out", f"{Path(scene).stem}-sweep")
    with blaming("--vary"):
        cases = cases_of(
            loaded, [parse_axis(loaded, *each.partition("=")[::2]) for each in vary], paired
        )
    task, pool = Task.of(loaded, measure, count, keep, device.value), pool_for(jobs, scheduler)
    check_writable(folder, "-o")
    made = Sweep(task, cases, folder, plot or [])
    if made.resumed:
        print(f"{made.resumed:,} of {len(cases):,} cases are done already.", file=sys.stderr)
    with progress_bar("Sweeping") as report:

        def tell(done: int, label: str) -> None:
            report(done / len(cases))
            if label and not sys.stderr.isatty():
                print(f"{done}/{len(cases)}  {label}", file=sys.stderr)

        made.run(pool, tell)
    summary = made.summary()
    warn(summary["warnings"])
    if summary["failed"] == len(cases):
        raise RunError(f"Every case failed. {folder / 'sweep.csv'} has the reasons.")
    print_json(summary) if as_json else _describe(made)


def _describe(made: "Sweep") -> None:
    rows = made.shown()
    print_table(rows[: _MOST_ROWS + 1], ">" * (len(rows[0]) - 1) + "<")
    if len(rows) > _MOST_ROWS + 1:
        print(f"The file has {len(rows) - _MOST_ROWS - 1:,} more.")
    print(f"Wrote {', '.join(made.summary()['files'])} in {made.folder}")
