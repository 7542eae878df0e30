"""Reading DXF."""

import logging
import re
from codecs import BOM_UTF8
from collections.abc import Iterable
from functools import cache
from io import StringIO
from itertools import pairwise
from math import atan, radians, tau
from pathlib import Path
from typing import Any

import ezdxf
import numpy as np
from ezdxf import colors, path, units
from ezdxf.filemanagement import read, readfile
from ezdxf.math import OCS, Matrix44, Vec3

from ..core.errors import SceneError
from .segments import CUBIC, LINE, Drawing, Style, check_count, check_depth, elliptical

_SKIPPED = dict.fromkeys(("TEXT", "MTEXT", "ATTDEF"), "of text") | {"HATCH": "as hatching"}
_SKIPPED |= dict.fromkeys(("DIMENSION", "LEADER", "MULTILEADER"), "as dimensions")
_AGAIN = "Open it in your CAD program, and save it again as ASCII DXF of 2000 or later, or as SVG."
_NIL_ARC = "An arc ends at the angle where it starts. It is taken as a circle: check the holes."
_BY_BLOCK, _BY_LAYER = 0, 256

logging.getLogger(ezdxf.__name__).addHandler(logging.NullHandler())


def _bulged(a: Vec3, b: Vec3, bulge: float, matrix: Matrix44) -> list[tuple]:
    if abs(bulge) < 1e-7 or a == b:
        a, b = matrix.transform(a), matrix.transform(b)
        return [(LINE, a, a, b, b)]
    centre = (a + b) / 2 + (b - a).orthogonal() * (1 / bulge - bulge) / 4
    u, v = matrix.transform_directions([a - centre, (a - centre).orthogonal()])
    return elliptical(matrix.transform(centre), u, v, 0, 4 * atan(bulge))


def _in_own_plane(entity: Any, matrix: Matrix44) -> Matrix44:
    normal = Vec3(entity.dxf.extrusion)
    plane = OCS(Vec3(0, 0, 1) if normal.is_null else normal)
    return Matrix44.ucs(plane.ux, plane.uy, plane.uz) @ matrix


def _polyline(entity: Any, matrix: Matrix44) -> list[tuple]:
    if entity.dxftype() == "LWPOLYLINE":
        corners = [(Vec3(x, y, entity.dxf.elevation), b) for x, y, b in entity.get_points("xyb")]
    else:
        shown = (v.dxf for v in entity.vertices if not v.dxf.flags & v.SPLINE_FRAME_CONTROL_POINT)
        corners = [(Vec3(each.location), each.bulge) for each in shown]
    if entity.dxftype() == "LWPOLYLINE" or entity.is_2d_polyline:
        matrix = _in_own_plane(entity, matrix)
    sides = pairwise(corners + corners[: int(entity.is_closed)])
    return [row for (a, bulge), (b, _) in sides for row in _bulged(a, b, bulge, matrix)]


def _spline(entity: Any, matrix: Matrix44) -> list[tuple]:
    """A rational one is fitted by cubics, more finely than the library would."""
    curve = path.make_path(entity, level=6).transform(matrix)
    rows, a = [], curve.start
    for part in curve:
        part: Any
        b, (first, second) = part.end, (getattr(part, f"ctrl{n}", None) for n in (1, 2))
        rows.append((CUBIC, a, first, second, b) if first is not None else (LINE, a, a, b, b))
        a = b
    return rows


def _rows(entity: Any, matrix: Matrix44) -> tuple[list[tuple], bool] | None:
    """And whether they close."""
    own = entity.dxf
    match entity.dxftype():
        case "LINE":
            return _bulged(Vec3(own.start), Vec3(own.end), 0, matrix), False
        case "CIRCLE" | "ARC" as kind:
            start, end = (own.start_angle, own.end_angle) if kind == "ARC" else (0, 0)
            matrix, sweep = _in_own_plane(entity, matrix), radians((end - start) % 360) or tau
            u, v = matrix.transform_directions([(abs(own.radius), 0), (0, abs(own.radius))])
            return elliptical(
                matrix.transform(own.center), u, v, radians(start), sweep
            ), sweep == tau
        case "ELLIPSE":
            normal = (
                Vec3(0, 0, 1) if Vec3(own.extrusion).is_null else Vec3(own.extrusion).normalize()
            )
            u, v = matrix.transform_directions(
                [own.major_axis, normal.cross(own.major_axis) * own.ratio]
            )
            sweep = (own.end_param - own.start_param) % tau
            sweep = tau if min(sweep, tau - sweep) < 1e-6 else sweep
            return elliptical(
                matrix.transform(own.center), u, v, own.start_param, sweep
            ), sweep == tau
        case "SPLINE":
            return _spline(entity, matrix), False
        case "LWPOLYLINE":
            return _polyline(entity, matrix), entity.is_closed
        case "POLYLINE" if entity.is_2d_polyline or entity.is_3d_polyline:
            return _polyline(entity, matrix), entity.is_closed


class _Reader:
    def __init__(self, document: Any) -> None:
        self._document, self.drawing = document, Drawing()
        self._layers = {layer.dxf.name.lower(): layer for layer in document.layers}
        self._size = cache(self._size)

    def _size(self, name: str, depth: int) -> int:
        check_depth(depth)
        count = 0
        for each in self._document.blocks.get(name) or ():
            is_block = each.dxftype() == "INSERT"
            count += each.mcount * self._size(each.dxf.name, depth + 1) if is_block else 1
        check_count(count)
        return max(count, 1)

    def read(self) -> Drawing:
        space = self._document.modelspace()
        self._size(space.block_record.dxf.name, 0)
        self._add(space, Matrix44(), Style("0", "#000000"))
        return self.drawing

    def _style(self, entity: Any, outer: Style) -> Style | None:
        name = outer.layer if entity.dxf.layer == "0" else entity.dxf.layer
        layer, index = self._layers.get(name.lower()), entity.dxf.color
        if entity.dxf.invisible or (layer is not None and (layer.is_off() or layer.is_frozen())):
            return None
        if index == _BY_BLOCK and not entity.rgb:
            return Style(name, outer.colour)
        index = (7 if layer is None else layer.color) if index == _BY_LAYER else index
        rgb = entity.rgb or (colors.aci2rgb(index) if 0 < index < 256 and index != 7 else (0, 0, 0))
        return Style(name, "#{:02x}{:02x}{:02x}".format(*rgb))

    def _add(self, entities: Iterable[Any], matrix: Matrix44, outer: Style) -> None:
        drawing = self.drawing
        for entity in entities:
            kind = entity.dxftype()
            if kind in _SKIPPED or not entity.dxf.is_supported("layer"):
                drawing.skipped[_SKIPPED.get(kind, "of unknown types")] += 1
            elif not (style := self._style(entity, outer)):
                drawing.skipped["hidden"] += 1
            elif kind == "INSERT":
                if (block := entity.block()) is None:
                    drawing.skipped["as blocks that the file lacks"] += 1
                for each in entity.multi_insert() if entity.mcount > 1 else [entity]:
                    self._add(block or (), each.matrix44() @ matrix, style)
            elif found := _rows(entity, matrix):
                drawing.add(found[0], style, found[1])
                is_nil = kind == "ARC" and entity.dxf.start_angle == entity.dxf.end_angle
                if is_nil and _NIL_ARC not in drawing.warnings:
                    drawing.warnings.append(_NIL_ARC)
            else:
                drawing.skipped[f"of type {kind}"] += 1


def _flatten(drawing: Drawing) -> None:
    """Into its own plane if it has one, and otherwise as it is seen from above."""
    xyz = np.array([point.xyz for row in drawing.rows for point in row[1:5]]).reshape(-1, 3)
    if len(xyz) and np.isfinite(xyz).all() and np.ptp(xyz[:, 2]) > 1e-6 * np.ptp(xyz, axis=0).max():
        offsets = xyz - xyz.mean(axis=0)
        spreads, axes = np.linalg.eigh(offsets.T @ offsets)
        if spreads[0] < 1e-10 * spreads[1]:
            plane = OCS(Vec3(axes[:, 0] * np.sign(axes[:, 0] @ (1e-6, -1e-3, 1))))
            xyz = xyz @ np.array([plane.ux.xyz, plane.uy.xyz]).T
            drawing.warnings.append("It does not lie flat in x and y, so its own plane was used.")
        else:
            drawing.warnings.append(
                f"It is not flat: its heights span {np.ptp(xyz[:, 2]):.3g} units. "
                "It is taken as seen from above."
            )
    z = (xyz[:, :2] @ (1, 1j)).reshape(-1, 4).tolist()
    drawing.rows = [(row[0], *own, *row[5:]) for row, own in zip(drawing.rows, z, strict=True)]


def read_dxf(file: Path, data: bytes) -> Drawing:
    if data.startswith(b"AC10"):
        raise SceneError(f"it is a DWG file, whatever its name. {_AGAIN}")
    check_count(len(re.findall(rb"\n *10\r?\n", data)) / 4)
    check_count(len(re.findall(rb"\n *0\r?\n[A-Z]", data)) / 1.1)
    try:
        is_marked = data.startswith(BOM_UTF8)
        document = read(StringIO(data.decode("utf-8-sig"), None)) if is_marked else readfile(file)
        _flatten(drawing := _Reader(document).read())
    except SceneError:
        raise
    except Exception as error:  # the library raises whatever a damaged file leads to
        cause = (
            str(error).replace(str(file), file.name).strip().rstrip(".")[:160] or "it is cut short"
        )
        raise SceneError(f"it cannot be read as DXF: {cause}. {_AGAIN}") from None
    # The library makes up a header for a file that has none.
    code = document.header.get("$INSUNITS", 0) if b"$INSUNITS" in data else 0
    if code in range(len(units.METER_FACTOR)) and (factor := units.METER_FACTOR[code]):
        drawing.unit, drawing.reason = 0.0254 if code == 1 else 1 / factor, "as its header says"
    else:
        drawing.is_unit_assumed, drawing.reason = True, "since the file names no unit"
    return drawing
