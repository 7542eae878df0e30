"""Which engine runs a plate."""

from ..core.errors import SceneError
from ..scene.plate.schema import STRIKE, PlateScene
from .grid.section_properties import is_plain
from .mode_solver import audible_count, body_of, heard_grades
from .shell.gong import check_suits

# `auto` takes the modal engine if it should fill the audible band within this many seconds.
_PATIENCE = 7.0
# Past this many sides, even finding that out would take long.
_MOST_SIDES = 30_000


def has_too_many_holes(scene: PlateScene) -> bool:
    return sum(50 + len(hole.loop.curves) for hole in scene.holes) > _MOST_SIDES


def chosen_engine(scene: PlateScene, for_sound: bool = True) -> tuple[str, str]:
    """Its name, and why."""
    run = scene.run
    if scene.is_shell:
        if run.engine in ("grid", "modal"):
            reason = (
                'only the shell engine does a dome. Use "auto", or leave out plate.dome_height.'
            )
            raise SceneError(reason, "run.engine")
        check_suits(scene, for_sound)
        return "shell", "run.engine asks for it" if run.engine == "shell" else "the plate is domed"
    if for_sound and scene.experiment != STRIKE:
        if run.engine == "grid":
            reason = f'only the modal engine does the {scene.experiment} experiment. Use "auto".'
            raise SceneError(reason, "run.engine")
        return "modal", f"it alone does the {scene.experiment} experiment"
    if run.engine != "auto":
        return run.engine, "run.engine asks for it"
    if settings := sorted(run.unusual() & {"cells", "time_step"}):
        return "grid", f"run.{settings[0]} is set"
    if has_too_many_holes(scene):
        return "grid", "the plate has too many holes for the modal engine"
    if not for_sound:
        return "modal", "it is the more exact"
    count = audible_count(scene)
    if count <= run.modes and heard_grades(scene).cost(run.tolerance) <= _PATIENCE:
        return "modal", f"about {count:,} modes fill the audible band"
    if count <= run.modes and not is_plain(scene):
        return "modal", "the grid would be slower still, with wood, braces or a varying thickness"
    if body_of(scene).has_slits:
        return "modal", "the grid would close the plate's slits"
    return "grid", f"the {count:,} or so audible modes of this plate would take too long to find"
