"""`plate-studio inspect`."""

from .options import Device, DeviceOption, JsonOption, SceneArgument, SetOption, read_scene
from .reporting import print_json, print_table, warn


def inspect(
    scene: SceneArgument,
    settings: SetOption = None,
    device: DeviceOption = Device.AUTO,
    as_json: JsonOption = False,
) -> None:
    """Check a scene, and show its size and the cost of a run, without solving it."""
    from ...solvers import inspect_scene

    facts = inspect_scene(read_scene(scene, settings))
    warn(facts["warnings"])
    if as_json:
        return print_json(facts)
    del facts["warnings"]
    print_table(
        [[k, f"{v:.6g}" if isinstance(v, float) else str(v)] for k, v in facts.items()], "<<"
    )
