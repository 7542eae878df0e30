"""`plate-studio fit`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from .options import (
    Device,
    DeviceOption,
    JsonOption,
    SceneArgument,
    SetOption,
    blaming,
    check_ending,
    check_scene_target,
    option,
    read_document,
)
from .reporting import print_json, print_table, warn

if TYPE_CHECKING:
    from ...solvers.studies.fitting.result import Fit
    from ...solvers.studies.fitting.tones import Tone


def fit(
    scene: SceneArgument,
    frequencies: Annotated[
        str | None,
        option(
            "The lowest tones; or each with its mode, as twist=36,long=67,4=117.",
            metavar="52,98,311",
        ),
    ] = None,
    recording: Annotated[Path | None, option("Pick the tones from taps.", metavar="FILE")] = None,
    count: Annotated[int, option("How many tones to pick.", "--count", "-n")] = 6,
    mass: Annotated[str | None, option("As weighed, such as 208g. It gives the density.")] = None,
    wood: Annotated[
        bool, option("Fit three moduli, whatever the scene's material.", "--wood")
    ] = False,
    poisson: Annotated[bool, option("Fit Poisson's ratio too.", "--poisson")] = False,
    save: Annotated[str | None, option("Put it in your own library.", metavar="NAME")] = None,
    output: Annotated[
        Path | None, option("Write the scene with it.", "--output", "-o", metavar="F.toml")
    ] = None,
    sheet: Annotated[Path | None, option("Draw each tone's mode.", metavar="F.png")] = None,
    settings: SetOption = None,
    device: DeviceOption = Device.AUTO,
    as_json: JsonOption = False,
) -> None:
    """Find a plate's elastic constants from its tap tones."""
    from ...solvers.api import as_plate
    from ...solvers.core.files import staged_file
    from ...solvers.scene.materials import check_new_name, save_material
    from ...solvers.studies.fitting.fit import WEIGHT, fit_material

    check_scene_target(output, scene)
    check_ending(sheet, ".png", "--sheet")
    with blaming("--save"):
        if save is not None:
            check_new_name(save)
    with blaming("--mass"):
        kilograms = None if mass is None else WEIGHT.read(mass)
    document, tones = read_document(scene, settings), _tones(frequencies, recording, count)
    found = fit_material(
        as_plate(document.scene, "can be fitted"),
        tones,
        mass=kilograms,
        as_wood=wood,
        fits_poisson=poisson,
        may_skip=bool(recording),
    )
    summary, solid, said = found.summary(), found.scene.plate.solid, []
    warn(summary["warnings"])
    if save:
        solid = save_material(save, solid)
        said.append(f'Saved it as "{solid.name}": a scene can now have that as its material.')
    if output:
        document.scene = found.scene.edited({"plate.material": solid})
        document.save(output)
    if sheet:
        from ..export.fit_sheet import fit_sheet

        with staged_file(sheet) as scratch:
            fit_sheet(found, save or document.name).save(scratch)
    if as_json:
        return print_json(summary)
    _describe(found)
    for line in [*said, *(f"Wrote {file}" for file in (output, sheet) if file)]:
        print(line)


def _tones(typed: str | None, recording: Path | None, count: int) -> "list[Tone]":
    from ...solvers.studies.fitting.tones import MOST_TONES, Tone, parse_tones

    with blaming("--frequencies"):
        if (typed is None) == (recording is None):
            raise ValueError("give the tones, as in 52,98,311, or else a --recording of taps.")
        if not recording:
            return parse_tones(typed or "")
    from ...solvers.formats.sound_files import read_sound
    from ...solvers.studies.fitting.taps import analyse

    with blaming("--count"):
        if not 1 <= count <= MOST_TONES:
            raise ValueError(f"{count} is out of range. Use 1 to {MOST_TONES}.")
    with blaming("--recording"):
        taps = analyse(*read_sound(recording))
    print(f"Taps found in {recording.name}: {taps.count}", file=sys.stderr)
    warn(taps.warnings(count))
    return [Tone(hertz) for hertz in taps.lowest(count)]


def _describe(found: "Fit") -> None:
    rows = zip(
        found.measured_hz, found.best.modes, found.fitted_hz, found.residuals_percent, strict=True
    )
    shown = [[f"{a:.2f}", str(n + 1), f"{b:.2f}", f"{miss:+z.1f}"] for a, n, b, miss in rows]
    print_table([["Tone, Hz", "Mode", "Fitted, Hz", "Residual, %"], *shown], ">>>>")
    print()
    print_table([list(row) for row in found.constants()], "<><")
