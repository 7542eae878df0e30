"""`plate-studio reverb`."""

from pathlib import Path
from typing import Annotated

from .options import (
    Device,
    DeviceOption,
    JsonOption,
    SceneArgument,
    SetOption,
    blaming,
    check_ending,
    check_writable,
    option,
    read_scene,
)
from .reporting import play_sound, print_json, print_table, progress_bar, warn


def reverb(
    scene: SceneArgument,
    output: Annotated[
        Path | None,
        option("For the response; by default out/NAME.wav.", "--output", "-o", metavar="F.wav"),
    ] = None,
    channels: Annotated[
        int | None, option("By default, all that the scene has places for.", metavar="1|2|4")
    ] = None,
    sounds: Annotated[
        list[Path] | None,
        option(
            "Play it through the plate, into F-FILE.wav. May be repeated.",
            "--through",
            metavar="FILE",
        ),
    ] = None,
    mix: Annotated[str, option("The part of that which is wet.", metavar="PART")] = "35%",
    play: Annotated[bool, option("Play the result at the end.", "--play")] = False,
    settings: SetOption = None,
    device: DeviceOption = Device.AUTO,
    as_json: JsonOption = False,
) -> None:
    """Write a plate's impulse response, and play sound files through it."""
    from ...solvers.api import as_plate
    from ...solvers.core.files import staged_folder
    from ...solvers.formats.sound_files import read_sound
    from ...solvers.studies.reverb import make_reverb
    from ..audio.sound import Sound
    from ..export.results import write_sound
    from ..export.reverb_files import MIX, octave_rows, through, write_response

    plate, output = (
        as_plate(read_scene(scene, settings), "makes a reverb"),
        output or Path("out", f"{Path(scene).stem}.wav"),
    )
    check_ending(output, ".wav", "-o")
    with blaming("--mix"):
        wet = MIX.read(mix)
    with blaming("--through"):
        dry = {output.with_stem(f"{output.stem}-{f.stem}"): read_sound(f) for f in sounds or []}
        if len(dry) < len(sounds or []):
            raise ValueError("two of the files have the same name. Rename one.")
        if {f.resolve() for f in sounds or []} & {f.resolve() for f in (output, *dry)}:
            raise ValueError("the results would overwrite this file. Choose another name with -o.")
    check_writable(output.parent, "-o")
    with progress_bar("Ringing the plate") as report:
        made = make_reverb(plate, channels, device.value, report)
    summary = made.summary() | {"files": [str(file) for file in (output, *dry)]}
    warn(summary["warnings"])
    heard = Sound.loud(made.samples, made.sample_rate)
    with staged_folder(output.parent) as scratch:
        write_response(made, scratch / output.name)
        for file, sound in dry.items():
            write_sound(heard := through(made, sound, wet), scratch / file.name)
    if as_json:
        print_json(summary)
    else:
        print_table(octave_rows(made), ">>>>")
        print(f"The response lasts {len(made.samples) / made.sample_rate:.2f} s.", end=" ")
        print(f"Its channels: {'; '.join(made.channels)}.\nWrote {', '.join(summary['files'])}")
    if play:
        play_sound(heard)
