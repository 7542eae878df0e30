"""Whether the strikes bend a plate too far for a linear engine."""

from contextlib import suppress

import numpy as np

from ..core.errors import SceneError
from ..core.units import LENGTH
from ..scene.plate.schema import PlateScene
from . import mode_solver as store
from .engine_choice import has_too_many_holes
from .experiments.strike import Instrument
from .shell.gong import obstacles
from .theory.kirchhoff import surface_density
from .theory.thickness import ThicknessField

# At half the thickness, stretching raises a free disc's pitch by 4%.
_NEAR = 0.5
# An impulse I moves an endless plate by I / (8 ρ H κ). A compact plate moves under this many
# times that, even at a corner.
_MARGIN = 10
_MOST_BLOWS, _MOMENTS = 200, 30


def _peak(scene: PlateScene) -> float:
    """From a draft of the modes, over one period of the lowest after the hardest blow and after
    the last, by when a roll has built up."""
    modes, blows = store.draft(scene), [b for b in scene.blows if b.time < scene.run.duration]
    blows = sorted(blows, key=lambda blow: -abs(blow.force) * blow.duration)[:_MOST_BLOWS]
    instrument, parts = Instrument(scene, modes), np.arange(1, _MOMENTS) * 0.618034 % 1
    pulses, poles, peak = [instrument.pulse(blow) for blow in blows], instrument.poles, 0.0
    space = modes.pencil.space
    shapes = space.at(space.mesh.in_scene(space.mesh.inner)) @ modes.shapes
    for blow in blows[:1] + sorted(blows[1:], key=lambda blow: blow.time)[-1:]:
        for time in blow.time + (blow.duration + 2 * np.pi / modes.omega[0]) * parts**2:
            z = sum(pulse.state(poles.s, min(time, scene.run.duration))[0] for pulse in pulses)
            peak = max(peak, abs(shapes @ np.real(poles.outward @ z)).max())
    return float(peak)


def linearity_warnings(scene: PlateScene) -> list[str]:
    region, sheet = scene.region, ThicknessField(scene)
    impulse = sum(abs(blow.force) * blow.duration / 2 for blow in scene.blows)
    peak, thickness = (
        impulse / (8 * surface_density(scene.plate) * sheet.stiffness_parameter),
        sheet.samples.mean(),
    )
    if _MARGIN * peak * region.size.max() ** 2 / region.area < _NEAR * thickness:
        return []
    with suppress(SceneError):  # then the endless plate's figure will have to do
        peak = peak if has_too_many_holes(scene) else _peak(scene)
    if peak < _NEAR * thickness:
        return []
    which = "a plain disc" if any(obstacles(scene)) else "this plate"
    return [
        f"strikes: the plate bends by about {LENGTH.show(peak, 2)}, or {peak / thickness:.2g} "
        "times its thickness. A real one would stretch, glide in pitch and shimmer, and this "
        f'engine is linear. Lower the force; or, for {which}, set run.engine to "shell".'
    ]
