"""`plate-studio inspect`."""

from .options import Device, DeviceOption, JsonOption, SceneArgument, SetOption, parse_settings
from .reporting import print_json, print_table, warn


def inspect(
    scene: SceneArgument,
    settings: SetOption = None,
    device: DeviceOption = Device.AUTO,
    as_json: JsonOption = False,
) -> None:
    """Check a scene or a drawing, and show its size and the cost of a run, without solving it."""
    from ...solvers import inspect_scene, load_scene
    from ...solvers.scene.imported_shapes import Choices, drawings_read, is_drawing

    if is_drawing(scene):
        from ...solvers.drawings.part import Part
        from ...solvers.formats.drawing_import import facts_of

        keys = {key.removeprefix("outline."): v for key, v in parse_settings(settings).items()}
        facts = facts_of(Part(Choices.of(keys | {"path": scene})))
    else:
        with drawings_read() as read:
            facts = inspect_scene(load_scene(scene, parse_settings(settings)))
        facts["warnings"] = [*read.warnings, *facts["warnings"]]
    warn(facts["warnings"])
    if as_json:
        return print_json(facts)
    del facts["warnings"]
    print_table(
        [[k, f"{v:.6g}" if isinstance(v, float) else str(v)] for k, v in facts.items()], "<<"
    )
