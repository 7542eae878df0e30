"""Reading a DXF file's model space as a `Drawing`, with ezdxf."""

import logging
import re
from codecs import BOM_UTF8
from collections.abc import Iterable
from io import StringIO
from itertools import pairwise
from math import atan, radians, tau
from pathlib import Path
from typing import Any, NamedTuple

import ezdxf
import numpy as np
from ezdxf import colors, path, units
from ezdxf.filemanagement import read, readfile
from ezdxf.math import OCS, Matrix44, Vec3
from ezdxf.path.commands import Curve4To

from ..core.errors import Cancelled, SceneError
from ..core.progress import NO_PROGRESS, Progress
from ..core.units import LENGTH
from .drawing import (
    Drawing,
    DrawingBuilder,
    DrawingUnit,
    SegmentStyle,
    check_nesting,
    check_segment_count,
)
from .segments import CUBIC, CurveSegment, ellipse_segments, line_segment

# The types of entity that are never cut, and how the warning counts each.
_SKIP_REASONS = {
    "TEXT": "of text",
    "MTEXT": "of text",
    "ATTDEF": "of text",
    "HATCH": "as hatching",
    "DIMENSION": "as dimensions",
    "LEADER": "as dimensions",
    "MULTILEADER": "as dimensions",
}
_RESAVE_ADVICE = (
    "Open it in your CAD program, and save it again as ASCII DXF of 2000 or later, or as SVG."
)
# The special values of AutoCAD's colour index. The foreground is black on paper.
_COLOUR_BY_BLOCK = 0
_COLOUR_FOREGROUND = 7
_COLOUR_BY_LAYER = 256
# The code for inches in the header variable $INSUNITS.
_INSUNITS_INCHES = 1
# A polyline's side with a smaller bulge, which is tan(sweep / 4), is straight.
_MIN_BULGE = 1e-7
# The share of the time that the library takes to parse the file.
_PARSER_SHARE = 0.7

logging.getLogger(ezdxf.__name__).addHandler(logging.NullHandler())


def read_dxf(file: Path, data: bytes, progress: Progress = NO_PROGRESS) -> Drawing:
    """Return the drawing in a DXF file, whose contents are `data`. Raises `SceneError`."""
    if data.startswith(b"AC10"):
        raise SceneError(f"it is a DWG file, whatever its name. {_RESAVE_ADVICE}")
    # Refuse a huge file before it is parsed. Group code 10 begins a point, and 0 an entity.
    check_segment_count(len(re.findall(rb"\n *10\r?\n", data)) / 4)
    check_segment_count(len(re.findall(rb"\n *0\r?\n[A-Z]", data)) / 1.1)
    try:
        document = progress.call(_parse_document, file, data)
        progress.update(_PARSER_SHARE)
        builder = _ModelSpaceReader(document, progress).read()
        z = _project_to_plane(builder, progress)
    except (SceneError, Cancelled):
        raise
    except Exception as error:  # the library raises whatever a damaged file leads to
        cause = str(error).replace(str(file), file.name).strip().rstrip(".")[:160]
        raise SceneError(
            f"it cannot be read as DXF: {cause or 'it is cut short'}. {_RESAVE_ADVICE}"
        ) from None
    return builder.build(_header_unit(document, data), z=z)


def _parse_document(file: Path, data: bytes) -> Any:
    if data.startswith(BOM_UTF8):  # the library cannot skip a byte-order mark
        return read(StringIO(data.decode("utf-8-sig"), newline=None))
    return readfile(file)


def _header_unit(document: Any, data: bytes) -> DrawingUnit:
    """Return the unit that the header names, or else millimetres as a guess."""
    # The library makes up a header for a file that has none.
    code = document.header.get("$INSUNITS", 0) if b"$INSUNITS" in data else 0
    units_per_metre = units.METER_FACTOR[code] if code in range(len(units.METER_FACTOR)) else None
    if not units_per_metre:
        return DrawingUnit(1e-3, "since the file names no unit", is_assumed=True)
    # The library's factor for inches is rounded.
    metres = LENGTH.units["in"] if code == _INSUNITS_INCHES else 1 / units_per_metre
    return DrawingUnit(metres, "as its header says", is_assumed=False)


class _ModelSpaceReader:
    """Collects the segments of a document's model space, in 3-D and with its blocks expanded."""

    def __init__(self, document: Any, progress: Progress) -> None:
        self._document = document
        self._progress = progress
        self._builder = DrawingBuilder()
        self._layers = {layer.dxf.name.lower(): layer for layer in document.layers}
        self._entity_counts: dict[tuple[str, int], int] = {}
        self._has_degenerate_arc = False

    def read(self) -> DrawingBuilder:
        """Return a builder that holds all the visible segments."""
        space = self._document.modelspace()
        self._count_entities(space.block_record.dxf.name, 0)
        self._add_entities(space, Matrix44(), SegmentStyle("0", "#000000"))
        if self._has_degenerate_arc:
            self._builder.warnings.append(
                "An arc ends at the angle where it starts. "
                "It is taken as a circle: check the holes."
            )
        return self._builder

    def _count_entities(self, block_name: str, depth: int) -> int:
        """Count the entities that a block would expand to, and check the limits."""
        if (block_name, depth) not in self._entity_counts:
            check_nesting(depth)
            count = 0
            for entity in self._document.blocks.get(block_name) or ():
                if entity.dxftype() == "INSERT":
                    count += entity.mcount * self._count_entities(entity.dxf.name, depth + 1)
                else:
                    count += 1
            check_segment_count(count)
            self._entity_counts[block_name, depth] = max(count, 1)
        return self._entity_counts[block_name, depth]

    def _resolve_style(self, entity: Any, block_style: SegmentStyle) -> SegmentStyle | None:
        """Return an entity's layer and colour, or None if it is hidden.

        An entity on layer 0 takes the layer of the block reference that draws it.
        """
        layer_name = block_style.layer if entity.dxf.layer == "0" else entity.dxf.layer
        layer = self._layers.get(layer_name.lower())
        if entity.dxf.invisible or (layer is not None and (layer.is_off() or layer.is_frozen())):
            return None
        index = entity.dxf.color
        if index == _COLOUR_BY_BLOCK and not entity.rgb:
            return SegmentStyle(layer_name, block_style.colour)
        if index == _COLOUR_BY_LAYER:
            index = _COLOUR_FOREGROUND if layer is None else layer.color
        is_in_palette = _COLOUR_BY_BLOCK < index < _COLOUR_BY_LAYER and index != _COLOUR_FOREGROUND
        rgb = entity.rgb or (colors.aci2rgb(index) if is_in_palette else (0, 0, 0))
        return SegmentStyle(layer_name, "#{:02x}{:02x}{:02x}".format(*rgb))

    def _add_entities(
        self, entities: Iterable[Any], matrix: Matrix44, block_style: SegmentStyle
    ) -> None:
        """Add the entities of the model space or of a block, which `matrix` places in the world."""
        for entity in entities:
            self._progress.check()
            kind = entity.dxftype()
            if kind in _SKIP_REASONS or not entity.dxf.is_supported("layer"):
                self._builder.skipped[_SKIP_REASONS.get(kind, "of unknown types")] += 1
                continue
            style = self._resolve_style(entity, block_style)
            if style is None:
                self._builder.skipped["hidden"] += 1
            elif kind == "INSERT":
                self._add_block_reference(entity, matrix, style)
            else:
                self._add_curve(entity, matrix, style)

    def _add_block_reference(self, entity: Any, matrix: Matrix44, style: SegmentStyle) -> None:
        block = entity.block()
        if block is None:
            self._builder.skipped["as blocks that the file lacks"] += 1
        for reference in entity.multi_insert() if entity.mcount > 1 else [entity]:
            self._add_entities(block or (), reference.matrix44() @ matrix, style)

    def _add_curve(self, entity: Any, matrix: Matrix44, style: SegmentStyle) -> None:
        curve = _convert_entity(entity, matrix, self._progress)
        if curve is None:
            self._builder.skipped[f"of type {entity.dxftype()}"] += 1
            return
        self._builder.add(curve.segments, style, curve.is_closed)
        if entity.dxftype() == "ARC" and entity.dxf.start_angle == entity.dxf.end_angle:
            self._has_degenerate_arc = True


class _EntityCurve(NamedTuple):
    """The segments of one entity in world coordinates, and whether the entity is closed."""

    segments: list[CurveSegment]
    is_closed: bool


def _convert_entity(entity: Any, matrix: Matrix44, progress: Progress) -> _EntityCurve | None:
    """Return the curve of an entity, or None for a type that is not a curve."""
    match entity.dxftype():
        case "LINE":
            start, end = matrix.transform(entity.dxf.start), matrix.transform(entity.dxf.end)
            return _EntityCurve([line_segment(start, end)], is_closed=False)
        case "CIRCLE":
            return _convert_arc(entity, 0, 0, matrix)
        case "ARC":
            return _convert_arc(entity, entity.dxf.start_angle, entity.dxf.end_angle, matrix)
        case "ELLIPSE":
            return _convert_ellipse(entity, matrix)
        case "SPLINE":
            return _convert_spline(entity, matrix, progress)
        case "LWPOLYLINE":
            return _convert_polyline(entity, matrix, progress)
        case "POLYLINE" if entity.is_2d_polyline or entity.is_3d_polyline:
            return _convert_polyline(entity, matrix, progress)
    return None


def _ocs_to_world(entity: Any, matrix: Matrix44) -> Matrix44:
    """Return the transform from a planar entity's object coordinate system to the world."""
    normal = Vec3(entity.dxf.extrusion)
    plane = OCS(Vec3(0, 0, 1) if normal.is_null else normal)
    return Matrix44.ucs(plane.ux, plane.uy, plane.uz) @ matrix


def _convert_arc(
    entity: Any, start_degrees: float, end_degrees: float, matrix: Matrix44
) -> _EntityCurve:
    """Return the curve of a circle or an arc. Equal angles give a full circle."""
    matrix = _ocs_to_world(entity, matrix)
    sweep = radians((end_degrees - start_degrees) % 360) or tau
    radius = abs(entity.dxf.radius)
    u, v = matrix.transform_directions([(radius, 0), (0, radius)])
    centre = matrix.transform(entity.dxf.center)
    return _EntityCurve(ellipse_segments(centre, u, v, radians(start_degrees), sweep), sweep == tau)


def _convert_ellipse(entity: Any, matrix: Matrix44) -> _EntityCurve:
    ellipse = entity.dxf
    normal = Vec3(ellipse.extrusion)
    normal = Vec3(0, 0, 1) if normal.is_null else normal.normalize()
    minor_axis = normal.cross(ellipse.major_axis) * ellipse.ratio
    u, v = matrix.transform_directions([ellipse.major_axis, minor_axis])
    sweep = (ellipse.end_param - ellipse.start_param) % tau
    if min(sweep, tau - sweep) < 1e-6:  # files round 2π
        sweep = tau
    centre = matrix.transform(ellipse.center)
    return _EntityCurve(ellipse_segments(centre, u, v, ellipse.start_param, sweep), sweep == tau)


def _convert_spline(entity: Any, matrix: Matrix44, progress: Progress) -> _EntityCurve:
    """Return a spline as cubics. A rational one is fitted more finely than by default."""
    curve = path.make_path(entity, level=6).transform(matrix)
    segments = []
    start = curve.start
    for command in curve:
        progress.check()
        if isinstance(command, Curve4To):
            segments.append(CurveSegment(CUBIC, start, command.ctrl1, command.ctrl2, command.end))
        else:
            segments.append(line_segment(start, command.end))
        start = command.end
    return _EntityCurve(segments, is_closed=False)


def _convert_polyline(entity: Any, matrix: Matrix44, progress: Progress) -> _EntityCurve:
    is_lightweight = entity.dxftype() == "LWPOLYLINE"
    if is_lightweight:
        z = entity.dxf.elevation
        vertices = [(Vec3(x, y, z), bulge) for x, y, bulge in entity.get_points("xyb")]
    else:
        vertices = [
            (Vec3(vertex.dxf.location), vertex.dxf.bulge)
            for vertex in entity.vertices
            if not vertex.dxf.flags & vertex.SPLINE_FRAME_CONTROL_POINT
        ]
    if is_lightweight or entity.is_2d_polyline:
        matrix = _ocs_to_world(entity, matrix)
    if entity.is_closed:
        vertices += vertices[:1]
    segments = []
    for (start, bulge), (end, _) in pairwise(vertices):
        progress.check()
        segments += _polyline_side(start, end, bulge, matrix)
    return _EntityCurve(segments, entity.is_closed)


def _polyline_side(a: Vec3, b: Vec3, bulge: float, matrix: Matrix44) -> list[CurveSegment]:
    """Return the segments of a polyline's side from a to b: an arc that turns by 4 atan(bulge)."""
    if abs(bulge) < _MIN_BULGE or a == b:
        return [line_segment(matrix.transform(a), matrix.transform(b))]
    centre = (a + b) / 2 + (b - a).orthogonal() * (1 / bulge - bulge) / 4
    u, v = matrix.transform_directions([a - centre, (a - centre).orthogonal()])
    return ellipse_segments(matrix.transform(centre), u, v, 0, 4 * atan(bulge))


def _project_to_plane(builder: DrawingBuilder, progress: Progress) -> np.ndarray:
    """Return the builder's 3-D points as complex ones, shape (n, 4), and warn if it is not level.

    A drawing that lies in a tilted plane is taken in that plane, and any other as seen from above.
    """
    coordinates = []
    for segment in builder.segments:
        progress.check()
        coordinates += [point.xyz for point in segment[1:]]
    xyz = np.array(coordinates).reshape(-1, 3)
    if len(xyz) and np.isfinite(xyz).all() and np.ptp(xyz[:, 2]) > 1e-6 * np.ptp(xyz, axis=0).max():
        offsets = xyz - xyz.mean(axis=0)
        variances, axes = np.linalg.eigh(offsets.T @ offsets)
        if variances[0] < 1e-10 * variances[1]:
            # Look at the plane from above; or if it is upright, from the front or else the right.
            normal = axes[:, 0] * np.sign(axes[:, 0] @ (1e-6, -1e-3, 1))
            plane = OCS(Vec3(normal))
            xyz = xyz @ np.array([plane.ux.xyz, plane.uy.xyz]).T
            builder.warnings.append("It does not lie flat in x and y, so its own plane was used.")
        else:
            builder.warnings.append(
                f"It is not flat: its heights span {np.ptp(xyz[:, 2]):.3g} units. "
                "It is taken as seen from above."
            )
    return (xyz[:, :2] @ (1, 1j)).reshape(-1, 4)
