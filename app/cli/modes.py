"""`plate-studio modes`."""

from typing import Annotated

import typer

from .options import Device, DeviceOption, JsonOption, SceneArgument, SetOption, read_scene
from .reporting import print_json, print_table, warn


def modes(
    scene: SceneArgument,
    count: Annotated[int, typer.Option("--count", "-n", help="How many modes.")] = 10,
    settings: SetOption = None,
    device: DeviceOption = Device.AUTO,
    as_json: JsonOption = False,
) -> None:
    """List a plate's lowest natural frequencies. They are found on the CPU."""
    from ...solvers import find_modes

    summary = find_modes(read_scene(scene, settings), count).summary()
    warn(summary["warnings"])
    if as_json:
        return print_json(summary)
    rows = [["Mode", "Hz", "Note", "Ratio", "Error, %", "T60, s"]]
    columns = [summary[key] for key in ("frequencies_hz", "notes", "errors_percent", "t60_s")]
    for n, (frequency, note, error, t60) in enumerate(zip(*columns, strict=True), 1):
        figures = ["-" if value is None else f"{value:.2f}" for value in (error, t60)]
        rows.append(
            [str(n), f"{frequency:.2f}", note, f"{frequency / columns[0][0]:.3f}", *figures]
        )
    print_table(rows, ">><>>>")
