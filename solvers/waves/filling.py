"""The fluid in each cell and across each face: the walls' cuts and the media together.

Averaging serves for media of like density. Between air and water it would shut a sliver of air
behind a heavy link, where it would ring. So the light media meet the heavy ones as they meet a
wall, with cut cells of their own, and the rest of each face is a link through the heavy medium.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..scene.waves.schema import Tank
from .cover import Cover
from .cutcells import Cuts, cut_cells
from .lattice import Lattice
from .media import Media

# A smaller part of a cell or a face counts as none.
_SLIVER = 1e-6

Faces = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True, eq=False)
class Filling:
    """Over the tank's cells and faces, as multiples of those of a whole cell of its own medium.

    `compliance` and `lightness` are of the medium whose pressure a cell holds. A cell `is_whole`
    if nothing cuts it or its faces.
    """

    cuts: Cuts
    mass: np.ndarray
    links: Faces
    compliance: np.ndarray
    lightness: np.ndarray
    is_whole: np.ndarray

    @classmethod
    def of(cls, tank: Tank, cover: Cover, lattice: Lattice) -> "Filling":
        cuts = cut_cells(cover.solid, lattice.cells)
        if cover.heavy.is_empty:
            return _filled(cuts, Media.of(tank, cover, lattice, is_heavy=None))
        light, heavy = (Media.of(tank, cover, lattice, each) for each in (False, True))
        return _joined(
            cuts, _filled(cut_cells(cover.solid | cover.heavy, lattice.cells), light), heavy
        )


def round_each_cell(faces: Faces) -> list[np.ndarray]:
    """The values at the left, right, bottom and top of each cell."""
    across, up = faces
    return [across[:, :-1], across[:, 1:], up[:-1], up[1:]]


def _either_side(cells: np.ndarray, axis: int) -> Faces:
    """The values of the cells before and after each face. The tank's sides repeat the last."""
    padded = np.pad(cells, [(axis, axis), (1 - axis, 1 - axis)], mode="edge")
    return (padded[:-1], padded[1:]) if axis else (padded[:, :-1], padded[:, 1:])


def _filled(cuts: Cuts, media: Media) -> Filling:
    across, up = (
        face * (face > _SLIVER) / density
        for face, density in zip(cuts.faces, media.face_density, strict=True)
    )
    is_whole = np.logical_and.reduce([v == 1 for v in (cuts.area, *round_each_cell(cuts.faces))])
    mass = cuts.area * (cuts.area > _SLIVER) * media.compliance
    return Filling(cuts, mass, (across, up), media.compliance, 1 / media.density, is_whole)


def _joined(cuts: Cuts, light: Filling, media: Media) -> Filling:
    """`cuts` are the walls' alone, and `media` the heavy ones."""
    heavy, is_light = _filled(cuts, media), light.mass > 0
    # A cell's light part may lie on the other side of a thin wall from its largest part.
    is_shut, links, is_mixed = is_light & (cuts.area != 1), [], []
    for axis in (0, 1):
        lights, depths = (
            _either_side(cells, axis)
            for cells in (is_light, media.share * media.density + 0.5 / light.lightness)
        )
        # A light cell's node is in its light part, so a link from it crosses all of its heavy part.
        half = media.face_density[axis] / 2
        resistance = np.where(lights[0], depths[0], half) + np.where(lights[1], depths[1], half)
        rest = cuts.faces[axis] - light.cuts.faces[axis]
        rest *= (rest > _SLIVER) & ~np.logical_or(*_either_side(is_shut, axis))
        links.append(light.links[axis] + rest / resistance)
        is_mixed.append(lights[0] != lights[1])
    is_whole = np.where(is_light, light.is_whole, heavy.is_whole)
    is_whole &= ~np.logical_or.reduce(round_each_cell((is_mixed[0], is_mixed[1])))
    anchored, first = np.unique(np.append(light.cuts.anchored, cuts.anchored), return_index=True)
    anchors = np.vstack([light.cuts.anchors, cuts.anchors])[first]
    return Filling(
        replace(cuts, anchored=anchored, anchors=anchors),
        np.where(is_light, light.mass + media.share * media.compliance, heavy.mass),
        (links[0], links[1]),
        np.where(is_light, light.compliance, heavy.compliance),
        np.where(is_light, light.lightness, heavy.lightness),
        is_whole,
    )
