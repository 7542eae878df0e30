"""`plate-studio import` and `plate-studio export`."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .options import (
    Device,
    DeviceOption,
    JsonOption,
    SceneArgument,
    SetOption,
    check_ending,
    check_scene_target,
    option,
    parse_settings,
    read_scene,
)
from .reporting import print_json, print_table, warn

if TYPE_CHECKING:
    from ...solvers.drawings.part import Part

_MOST_LISTED = 20
# A scene of more pieces is written plainly, in metres: laying it out would take long.
_MOST_LAID_OUT = 2000


class Role(StrEnum):
    OUTLINE = "outline"
    HOLES = "holes"
    WALLS = "walls"


def import_drawing(
    drawing: Annotated[str, typer.Argument(metavar="FILE", help="An SVG or DXF file.")],
    output: Annotated[
        Path | None,
        option("The scene to write. Without it, only look.", "--output", "-o", metavar="F.toml"),
    ] = None,
    preview: Annotated[Path | None, option("Draw what was found.", metavar="F.png")] = None,
    role: Annotated[Role | None, option("By default, what suits the scene.", "--as")] = None,
    into: Annotated[str | None, option("A scene to start from.", metavar="SCENE")] = None,
    part: Annotated[int | None, option("The figure's number; by default the largest.")] = None,
    holes: Annotated[str | None, option("Their numbers, or none.", metavar="2,3")] = None,
    holes_file: Annotated[str | None, option("A drawing with more holes.", metavar="FILE")] = None,
    layer: Annotated[list[str] | None, option("Use only this one. May be repeated.")] = None,
    colour: Annotated[
        list[str] | None, option("The same, as red or ff0000.", "--colour", "--color")
    ] = None,
    unit: Annotated[str | None, option("Of the drawing: mm, cm, in, m or 72dpi.")] = None,
    width: Annotated[str | None, option("Scale the part to this.", metavar="LENGTH")] = None,
    height: Annotated[str | None, option("Or to this.", metavar="LENGTH")] = None,
    gap: Annotated[str | None, option("The widest gap to join.", metavar="LENGTH")] = None,
    mirror: Annotated[bool, option("The drawing is of half the part.", "--mirror")] = False,
    settings: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make a scene from a drawing, or see what it holds."""
    from ...solvers.drawings.part import Part
    from ...solvers.formats.drawing_import import facts_of
    from ...solvers.scene.imported_shapes import Choices

    check_scene_target(output, into)
    check_ending(preview, ".png", "--preview")
    keys = {"path": drawing, "part": part, "holes": holes, "holes_path": holes_file, "gap": gap}
    keys |= {"layers": layer, "colours": colour, "unit": unit, "width": width, "height": height}
    found = Part(Choices.of(keys | {"mirror": mirror}))
    if preview:
        _draw(found, preview)
    if not as_json:
        _list(found)
    facts = facts_of(found)
    warn(facts["warnings"])
    if output:
        _write(found, role, into, settings, output)
    if as_json:
        return print_json(facts)
    print(f"Wrote {output}" if output else "Add -o NAME.toml to write the scene.")


def _draw(part: "Part", file: Path) -> None:
    from ...solvers.core.files import staged_file
    from ..render.drawing import Preview

    with staged_file(file) as scratch:
        Preview(part, (1200, 900)).picture().save(scratch)


def _list(part: "Part") -> None:
    print(part.unit_note)
    rows = [["Figure", "Used as", "Width, mm", "Height, mm", "Layer", "Colour"]]
    for n, figure in enumerate(part.figures[:_MOST_LISTED], 1):
        use = "outline" if figure is part.outline else "hole" * (figure in part.holes)
        rows.append(
            [str(n), use, *(f"{1000 * each:.1f}" for each in figure.size), *figure.style[:2]]
        )
    if part.figures:
        print_table(rows, "><>><<")
    if len(part.figures) > _MOST_LISTED:
        print(f"There are {len(part.figures) - _MOST_LISTED:,} smaller ones.")


def _write(
    part: "Part", role: str | None, into: str | None, settings: list[str] | None, file: Path
) -> None:
    from ...solvers import SceneError
    from ...solvers.core.files import replace_text
    from ...solvers.formats import drawing_import as placing
    from ...solvers.formats.scene_files import locate, plain_text
    from ..editing.document import Document
    from ..editing.outlines import replaced_outline

    if role == placing.HOLES and not into:
        raise SceneError("holes need a plate to be cut from. Name it with --into.", "--as")
    document = (
        Document.read(locate(into))
        if into
        else Document(placing.blank_for(part, role or placing.OUTLINE))
    )
    scene = document.scene
    changes = placing.changes_for(part, role or placing.roles_for(scene)[0], scene)
    scene, note = replaced_outline(scene, changes)
    warn([note] * bool(note))
    document.scene = scene.edited(parse_settings(settings)) if settings else scene
    if not into and len(part.strokes.all) > _MOST_LAID_OUT:
        return replace_text(file, plain_text(document.scene))
    document.save(file)


def export_drawing(
    scene: SceneArgument,
    output: Annotated[Path, option("An SVG or DXF file.", "--output", "-o", metavar="FILE")],
    mode: Annotated[int | None, option("Add the nodal lines of this mode, from 1.")] = None,
    settings: SetOption = None,
    device: DeviceOption = Device.AUTO,
    as_json: JsonOption = False,
) -> None:
    """Write a scene's outline and holes at true size, with a mode's nodal lines."""
    from ...solvers.api import mode_shape
    from ...solvers.core.files import staged_file
    from ...solvers.formats.drawing_export import check_name, write_drawing
    from ...solvers.results.contours import nodal_lines

    check_name(output, "-o")
    loaded = read_scene(scene, settings, output)
    lines = [] if mode is None else nodal_lines(mode_shape(loaded, mode))
    with staged_file(output) as scratch:
        write_drawing(loaded, scratch, lines)
    if as_json:
        return print_json({"file": str(output), "nodal_lines": len(lines)})
    print(f"Wrote {output}")
