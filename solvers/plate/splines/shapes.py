"""One mode by itself: its shape in motion, and where removing material would retune it.

By Rayleigh's principle, thinning a small area by δH changes ω² by −(3 e / H − ρ ω² φ²) δH dA, where
φ has unit modal mass and e is twice its bending energy for each unit of area.
"""

import numpy as np

from ...modal.animation import Swing
from ...results.field import Quantity
from ...scene.plate.schema import PlateScene
from ..theory.kirchhoff import von_mises
from .eigensolver import ModeSet
from .superposition import sampler_of

REMOVAL = "removal map"


def removal_map(modes: ModeSet, index: int) -> np.ndarray:
    """At the sampler's nodes: the cents by which the mode rises for each gram taken from there."""
    sampler, shape, body = sampler_of(modes.pencil.space), modes.shapes[:, index], modes.body
    strains, density = sampler.strains(shape), body.scene.plate.solid.density
    stiffness = sampler.thickness**2 / 4 * (strains * (body.stiffness @ strains)).sum(axis=0)
    change = sampler.values(shape) ** 2 - stiffness / (density * modes.omega[index] ** 2)
    return 1e-3 * 1200 / np.log(2) * change / 2


def mode_view(scene: PlateScene, modes: ModeSet, index: int) -> Swing:
    sampler, index = sampler_of(modes.pencil.space), min(index, len(modes.omega) - 1)
    shape, is_inside = modes.shapes[:, index], sampler.beyond == 0
    w, stress = (
        each / abs(each[is_inside]).max()
        for each in (sampler.values(shape), von_mises(*sampler.stresses(shape)))
    )
    planes = sampler.planes(w, removal_map(modes, index), stress)
    others = Quantity(REMOVAL, "¢/g", True, 1), Quantity("relative stress", "", False, 2)
    mode = index, float(modes.omega[index])
    return Swing(scene, "modal", mode, sampler.canvas.layout, planes, others)
