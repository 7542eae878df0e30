"""`plate-studio tune`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from .options import (
    Device,
    DeviceOption,
    JsonOption,
    SceneArgument,
    SetOption,
    blaming,
    check_scene_target,
    check_writable,
    option,
    read_document,
)
from .reporting import BAD_INPUT, print_json, print_table, progress_bar, warn


def tune(
    scene: SceneArgument,
    notes: Annotated[
        str,
        option(
            "One, a list as C5,D5,E5, or every semitone of C5..C6.",
            "--note",
            "--notes",
            metavar="A4",
        ),
    ],
    mode: Annotated[int, option("Its number in the scene as it is.")] = 1,
    vary: Annotated[
        str,
        option("length, scale, thickness, width, height, or the path of a number.", metavar="WHAT"),
    ] = "length",
    a4: Annotated[str, option("The pitch of A4.", "--a4", metavar="HZ")] = "440",
    output: Annotated[
        Path | None,
        option(
            "The tuned scene; or a folder for the cut list and drawings.",
            "--output",
            "-o",
            metavar="F.toml|DIR",
        ),
    ] = None,
    replace: Annotated[bool, option("Overwrite the files in that folder.", "--replace")] = False,
    settings: SetOption = None,
    device: DeviceOption = Device.AUTO,
    as_json: JsonOption = False,
) -> None:
    """Change a length, the scale or the thickness until a mode sounds a note."""
    from ...solvers import SceneError
    from ...solvers.api import as_plate
    from ...solvers.core.files import staged_folder
    from ...solvers.studies.tuning.notes import CONCERT_PITCH, parse_notes
    from ...solvers.studies.tuning.tuner import Tuner
    from ..export.cut_list import TABLE, CutList, file_names

    with blaming("--a4"):
        pitch = CONCERT_PITCH.read(a4)
    with blaming("--note"):
        wanted = parse_notes(notes, pitch)
    if is_scene := bool(output and output.suffix.lower() == ".toml"):
        check_scene_target(output, scene)
        if len(wanted) > 1:
            raise SceneError("several notes need a folder, and not a scene's name.", "-o")
    document = read_document(scene, settings)
    if output and not is_scene:
        check_writable(output, "-o")
        taken = [file for name in file_names(wanted) if (file := output / name).exists()]
        if taken and not replace:
            raise SceneError(f"{taken[0]} exists. Choose another folder, or add --replace.", "-o")
    with progress_bar("Tuning") as report:
        cut = CutList.of(
            Tuner(as_plate(document.scene, "can be tuned"), mode, vary), wanted, report
        )
    if not cut.settings:
        raise SceneError("\n".join(cut.refusals.values()))
    warn(cut.warnings())
    if output and is_scene:
        document.scene = cut.settings[wanted[0]].scene
        document.save(output)
    elif output:
        with staged_folder(output) as scratch:
            cut.write(scratch, document.text, output / TABLE)
    if as_json:
        print_json(cut.summary())
    else:
        print_table(cut.shown(), "<>>>>>>")
        print(
            f"Wrote {output}"
            if output
            else "Add -o NAME.toml for the scene, or -o DIR for drawings."
        )
    for reason in cut.refusals.values():
        print(f"Error: {reason}", file=sys.stderr)
    if cut.refusals:
        raise typer.Exit(BAD_INPUT)
