"""The marks that are drawn over a tank's field. They need only the scene, and no grid."""

import shapely
from shapely.geometry.base import BaseGeometry

from ..core.progress import NO_PROGRESS
from ..results.field import Mark
from ..scene.waves.schema import WaveScene
from .clipping import find_visible_parts, simplify_and_clip

# The fraction of the tank's longer side by which a drawn outline may depart from its curve. It is a
# fiftieth of a pixel when the tank is 2000 pixels wide.
_DRAWING_TOLERANCE = 1e-5


def drawn_marks(
    scene: WaveScene, visible_parts: list[BaseGeometry] | None = None
) -> tuple[Mark, ...]:
    """Return the regions, profiles, sources and probes, in metres and cut to the tank.

    `visible_parts` has the part of each region that no later one covers, if that is known already.
    """
    tank, size = scene.region.polygon, scene.tank.size
    if visible_parts is None:
        tolerance = _DRAWING_TOLERANCE * float(size.max())
        outlines = [region.loop.polygon for region in scene.regions]
        shapes = [simplify_and_clip(outline, tolerance, tank, NO_PROGRESS) for outline in outlines]
        visible_parts = find_visible_parts(shapes, tank, NO_PROGRESS)
    marks = [
        Mark("medium" if region.fluid else str(region.medium), visible)
        for region, visible in zip(scene.regions, visible_parts, strict=True)
        # A region of the tank's own medium is only a gap in those below it.
        if region.fluid != scene.tank.fluid
    ]
    for profile in scene.profiles:
        marks.append(Mark("profile", shapely.LineString(profile.ends(size)) & tank))
    for source in scene.sources:
        if source.form == "line":
            marks.append(Mark("source", shapely.LineString(source.ends(size)) & tank))
        else:
            marks.append(Mark("source", shapely.MultiPoint(source.points()) & tank))
    marks += [Mark("probe", shapely.Point(probe.at)) for probe in scene.probes]
    return tuple(mark for mark in marks if not mark.geometry.is_empty)
