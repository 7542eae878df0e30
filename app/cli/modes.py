"""`plate-studio modes`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from .options import (
    Device,
    DeviceOption,
    JsonOption,
    SceneArgument,
    SetOption,
    check_ending,
    read_scene,
)
from .reporting import print_json, print_table, warn


def modes(
    scene: SceneArgument,
    count: Annotated[int, typer.Option("--count", "-n", help="How many modes.")] = 10,
    settings: SetOption = None,
    device: DeviceOption = Device.AUTO,
    as_json: JsonOption = False,
    table: Annotated[Path | None, typer.Option(metavar="F.csv", help="Write the list too.")] = None,
    sheet: Annotated[
        Path | None, typer.Option(metavar="F.png", help="Draw the shapes too.")
    ] = None,
) -> None:
    """List a plate's lowest natural frequencies. They are found on the CPU."""
    from ...solvers import find_modes

    check_ending(table, ".csv", "--table")
    check_ending(sheet, ".png", "--sheet")
    found = find_modes(loaded := read_scene(scene, settings), count)
    _write(loaded, found, table, sheet, loaded.title or Path(scene).stem)
    summary = found.summary()
    warn(summary["warnings"])
    if as_json:
        return print_json(summary)
    rows = [["Mode", "Hz", "Note", "Ratio", "Error, %", "T60, s"]]
    columns = [summary[key] for key in ("frequencies_hz", "notes", "errors_percent", "t60_s")]
    for n, (frequency, note, error, t60) in enumerate(zip(*columns, strict=True), 1):
        figures = ["-" if v is None else f"{v:.{n}f}" for v, n in ((error, 3), (t60, 2))]
        rows.append(
            [str(n), f"{frequency:.2f}", note, f"{frequency / columns[0][0]:.3f}", *figures]
        )
    print_table(rows, ">><>>>")
    print(f"By the {summary['engine']} engine.", file=sys.stderr)


def _write(scene: Any, found: Any, table: Path | None, sheet: Path | None, title: str) -> None:
    """The shapes are never the grid's, and nor are the frequencies under them."""
    from ...solvers.core.files import staged_file

    if table:
        from ..export.results import write_table

        with staged_file(table) as scratch:
            write_table(found.table(), scratch)
    if sheet:
        from ...solvers.plate.dispatch import listed_modes
        from ..export.mode_sheet import MOST_ON_A_SHEET, mode_sheet

        count = min(len(found.frequencies_hz), MOST_ON_A_SHEET)
        with staged_file(sheet) as scratch:
            mode_sheet(*listed_modes(scene, count), title).save(scratch)
