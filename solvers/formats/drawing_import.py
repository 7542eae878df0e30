"""A part put into a scene: as its outline, as more holes, or as the walls of a tank."""

from typing import Any

import numpy as np
import shapely

from ..core.errors import SceneError
from ..drawings.figures import Figure
from ..drawings.part import Part
from ..scene.base import Scene
from .scene_files import load_scene

OUTLINE, HOLES, WALLS = "outline", "holes", "walls"


def _within(figures: list[Figure], room: shapely.Polygon) -> list[dict[str, Any]]:
    """Where they were drawn, if that is in the room, and otherwise about its middle."""
    drawn, shift = shapely.GeometryCollection([figure.polygon for figure in figures]), 0j
    if not all(room.covers(figure.polygon) for figure in figures):
        shift = complex(
            *np.round(
                np.subtract(room.envelope.centroid.coords[0], drawn.envelope.centroid.coords[0]), 9
            )
        )
    return [Figure(each.pieces.at(each.pieces.z + shift), each.style).shape() for each in figures]


def depths_of(figures: list[Figure]) -> np.ndarray:
    """How many of the others each lies within."""
    polygons = [figure.polygon for figure in figures]
    inner = shapely.STRtree(polygons).query(polygons, "contains_properly")[1]
    return np.bincount(inner, minlength=len(figures))


def roles_for(scene: Scene) -> tuple[str, ...]:
    return (WALLS,) if scene.kind == "waves" else (OUTLINE, HOLES)


def changes_for(part: Part, role: str, scene: Any) -> dict[str, Any]:
    if role not in roles_for(scene):
        raise SceneError(
            f"a {scene.kind} scene takes a drawing as {' or '.join(roles_for(scene))}."
        )
    if role == OUTLINE:
        tables, held = part.tables(), set(scene.outline.conditions())
        edges = {"edges": held.pop()} if len(held) == 1 else {}
        return {"outline": tables["outline"] | edges, "holes": tables["holes"] or None}
    figures = part.walls
    if not figures or part.doubt:
        part.checked()
    depths = depths_of(figures)
    if role == HOLES:
        outermost = [figure for figure, depth in zip(figures, depths, strict=True) if not depth]
        return {"holes": (*scene.holes, *_within(outermost, scene.outline.loop.polygon))}
    shapes = _within(figures, scene.tank.outline.loop.polygon)
    inside = {"medium": scene.tank.medium}
    return {
        "regions": (
            *scene.regions,
            *(s | inside if n % 2 else s for s, n in zip(shapes, depths, strict=True)),
        )
    }


def blank_for(part: Part, role: str) -> Scene:
    """A plate, or a tank with room round the walls."""
    if role != WALLS:
        return load_scene({"kind": "plate", "outline": {"shape": "circle", "radius": 1}})
    if not part.walls:
        part.checked()
    size = np.ptp(
        np.reshape(shapely.total_bounds([each.polygon for each in part.walls]), (2, 2)), axis=0
    )
    width, height = (float(f"{each:.2g}") for each in size + size.max())
    return load_scene({"kind": "waves", "tank": {"width": width, "height": height}})


def facts_of(part: Part) -> dict[str, Any]:
    """What `inspect` says of a drawing."""
    outline = part.checked(is_doubt_fatal=False)
    width, height = outline.size.tolist()
    area = abs(outline.pieces.area) - sum(abs(hole.pieces.area) for hole in part.holes)
    return {
        "kind": "drawing", "width_m": width, "height_m": height,
        "area_m2": area, "holes": len(part.holes), "unit_m": part.unit,
        "figures": len(part.figures), "part": part.figures.index(outline) + 1,
        "gaps_joined": len(part.found.gaps), "layers": part.strokes.layers,
        "colours": part.strokes.colours, "warnings": part.warnings,
    }  # fmt: skip
