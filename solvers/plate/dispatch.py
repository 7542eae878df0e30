"""From a plate scene to a run of it, a list of its modes, or a survey."""

from typing import Any

from ..core.errors import SceneError
from ..core.progress import Progress
from ..results.field import Snapshot
from ..results.simulation import RunOptions, Simulation
from ..scene.plate.schema import CHLADNI, STATIC, STRIKE, PlateScene
from . import mode_solver as store
from .diagnostics import silence_warnings, theory_warnings, unused_setting_warnings
from .engine_choice import chosen_engine
from .experiments.diagnostics import listing
from .experiments.modal_simulation import check_traces
from .experiments.strike import Struck
from .limits import check_mode_count
from .linearity import linearity_warnings
from .modes import Modes
from .shell import diagnostics as shell
from .shell.gong import Gong
from .shell.modes import RoundModes, round_modes
from .splines.eigensolver import ModeSet
from .splines.shapes import mode_view
from .splines.system import Poll
from .theory.braces import total_mass
from .theory.rigid_motion import rigid_planes
from .theory.thickness import ThicknessField

# Equal modes at the end of a list, and the fingers that couple them, need a few beyond it.
_SPARE = 2


def start_simulation(
    scene: PlateScene,
    options: RunOptions,
    progress: Progress,
    is_draft: bool = False,
) -> Simulation:
    """A draft makes do with the few modes that can be found at once, unless all are at hand."""
    device, frames, gpu, watched = options.device, options.frames, options.gpu, options.watched
    engine, reason = chosen_engine(scene)
    if engine == "grid":
        from .grid.setup import Setup
        from .grid.simulation import GridSimulation

        run = GridSimulation(Setup.of(scene), device, frames, gpu, watched)
    elif engine == "shell":
        from .shell.simulation import ShellSimulation

        run = ShellSimulation(Gong(scene), device, frames, gpu, watched)
    elif scene.experiment == STATIC:
        from .experiments.static import Loaded

        (loaded := Loaded(scene)).evidence["engine_reason"] = reason
        return loaded
    elif scene.experiment == CHLADNI:
        from .experiments.chladni import Chladni

        check_traces(scene)
        run = Chladni(scene, device, frames, gpu)
    else:
        check_traces(scene)
        modes = (store.if_heard(scene) or store.draft(scene)) if is_draft else store.heard(scene)
        run = Struck(scene, modes, device, frames, gpu).prepared()
    run.evidence["engine_reason"] = reason
    run.warnings = (*run.warnings, *_common_warnings(scene, engine))
    return run


def _common_warnings(scene: PlateScene, engine: str) -> list[str]:
    is_linear = engine != "shell" and scene.experiment == STRIKE
    return unused_setting_warnings(scene, engine) + (linearity_warnings(scene) if is_linear else [])


def modes_of(scene: PlateScene, count: int) -> Modes:
    check_mode_count(count)
    if chosen_engine(scene, for_sound=False)[0] == "grid":
        from .grid.modes import grid_modes

        return grid_modes(scene, count)
    return listed_modes(scene, count)[1]


def listed_modes(
    scene: PlateScene, count: int, poll: Poll = lambda: None
) -> tuple[ModeSet | RoundModes, Modes]:
    if scene.is_shell:
        return (found := round_modes(scene, count)), found.listing(scene)
    modes = store.lowest(scene, count + _SPARE * bool(scene.fingers), poll)
    return modes, listing(scene, modes, count)


def shape_of(scene: PlateScene, number: int, count: int = 0) -> Snapshot:
    """`count` is that of a list which may be at hand already."""
    check_mode_count(number)
    if scene.is_shell:
        chosen_engine(scene, for_sound=False)
        return round_modes(scene, max(count, number)).view(scene, number - 1).snapshot()
    return mode_view(scene, store.lowest(scene, max(count, number + _SPARE)), number - 1).snapshot()


def survey(scene: PlateScene) -> dict[str, Any]:
    """What can be said without solving it."""
    from .grid import survey as grid

    region, (width, height) = scene.region, scene.region.size.tolist()
    facts = {
        "kind": scene.kind, "width_m": width, "height_m": height, "area_m2": region.area,
        "holes": len(region.holes), "corners": len(region.corners),
        "mass_kg": total_mass(ThicknessField(scene)), "rigid_modes": len(rigid_planes(scene)),
    }  # fmt: skip
    try:
        facts["engine"], facts["engine_reason"] = engine, _ = chosen_engine(scene)
        facts |= shell.survey(Gong(scene)) if engine == "shell" else grid.survey(scene)
        if engine == "modal":
            check_traces(scene)
            facts["audible_modes"] = store.audible_count(scene)
            is_struck = scene.experiment == STRIKE
            facts["warnings"] = theory_warnings(scene) + silence_warnings(scene) * is_struck
    except SceneError as refusal:
        return facts | {"warnings": [*theory_warnings(scene), str(refusal)]}
    return facts | {"warnings": facts["warnings"] + _common_warnings(scene, engine)}
