"""What is drawn over a plate's field, whichever engine has found it."""

import shapely

from ..geometry.region import Edge
from ..results.field import Mark
from ..scene.edges import SPRINGY
from ..scene.plate.schema import PlateScene
from .theory.braces import beams_of
from .theory.thickness import Sheet


def shown_edges(scene: PlateScene) -> list[Edge[str]]:
    edges = (edge for ring in scene.rings for edge in ring)
    return [Edge(e.points, e.condition if isinstance(e.condition, str) else SPRINGY) for e in edges]


def marks_of(scene: PlateScene) -> tuple[Mark, ...]:
    plate = scene.region.polygon
    bars = [
        shapely.LineString([beam.start, beam.end]).buffer(beam.brace.width / 2, cap_style="flat")
        for beam in beams_of(Sheet(scene))
    ]
    rims = [plate.intersection(patch.loop.polygon.exterior) for patch in scene.patches]
    return (
        *(Mark("brace", bar) for bar in bars),
        *(Mark("patch", shapely.line_merge(rim)) for rim in rims if rim.length),
    )
