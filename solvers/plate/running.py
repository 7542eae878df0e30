"""From a plate scene to a run of it, a list of its modes, or a survey."""

from collections.abc import Sequence
from typing import Any

from ..errors import SceneError
from ..gpu.device import Gpu
from ..scene.plate import CHLADNI, STATIC, PlateScene
from ..simulation import Simulation
from .advice import silence_warnings, theory_warnings
from .beams import total_mass
from .choice import chosen_engine
from .limits import check_count
from .modal import store
from .modal.advice import listing
from .modal.grades import ModeSet
from .modal.struck import Struck
from .modal.timed import check_traces
from .modes import Modes
from .rigid import rigid_planes
from .sheet import Sheet

# Equal modes at the end of a list, and the fingers that couple them, need a few beyond it.
_SPARE = 2


def started(
    scene: PlateScene,
    device: str,
    frames: Sequence[float],
    gpu: Gpu | None,
    watched: bool,
    is_draft: bool = False,
) -> Simulation:
    """A draft makes do with the few modes that can be found at once, unless all are at hand."""
    engine, reason = chosen_engine(scene)
    if engine == "grid":
        from .grid.setup import Setup
        from .grid.simulation import GridSimulation

        run = GridSimulation(Setup.of(scene), device, frames, gpu, watched)
    elif scene.experiment == STATIC:
        from .modal.loaded import Loaded

        run = Loaded(scene)
    elif scene.experiment == CHLADNI:
        from .modal.chladni import Chladni

        check_traces(scene)
        run = Chladni(scene, device, frames, gpu)
    else:
        check_traces(scene)
        modes = (store.if_heard(scene) or store.draft(scene)) if is_draft else store.heard(scene)
        run = Struck(scene, modes, device, frames, gpu).prepared()
    run.evidence["engine_reason"] = reason
    return run


def modes_of(scene: PlateScene, count: int) -> Modes:
    check_count(count)
    if chosen_engine(scene, for_sound=False)[0] == "grid":
        from .grid.modes import grid_modes

        return grid_modes(scene, count)
    return listed_modes(scene, count)[1]


def listed_modes(scene: PlateScene, count: int) -> tuple[ModeSet, Modes]:
    modes = store.lowest(scene, count + _SPARE * bool(scene.fingers))
    return modes, listing(scene, modes, count)


def survey(scene: PlateScene) -> dict[str, Any]:
    """What can be said without solving it."""
    from .grid import survey as grid

    region, (width, height) = scene.region, scene.region.size.tolist()
    facts = {
        "kind": scene.kind, "width_m": width, "height_m": height, "area_m2": region.area,
        "holes": len(region.holes), "corners": len(region.corners),
        "mass_kg": total_mass(Sheet(scene)), "rigid_modes": len(rigid_planes(scene)),
    }  # fmt: skip
    warnings = theory_warnings(scene)
    try:
        facts["engine"], facts["engine_reason"] = chosen_engine(scene)
        facts |= grid.survey(scene)
        if facts["engine"] == "grid":
            return facts
        facts["audible_modes"] = store.audible_count(scene)
        check_traces(scene)
    except SceneError as refusal:
        return facts | {"warnings": [*warnings, str(refusal)]}
    is_struck = scene.experiment not in (STATIC, CHLADNI)
    return facts | {"warnings": warnings + silence_warnings(scene) * is_struck}
