"""Draws a field straight from the solver's buffer: only its peak ever comes back to the host."""

from math import ceil

import numpy as np
import shapely
import wgpu
from PIL import ImageColor

from ...solvers.field import Field, Layout
from ...solvers.gpu.device import Gpu, dispatch, words
from .style import EDGES, Camera, signed_colours

# Not the sRGB format, which would brighten colours that are sRGB already.
FORMAT = "rgba8unorm"
# Outlines are drawn to this part of their size.
_FLATNESS = 1e-4


def _rgba(colour: str) -> tuple[float, float, float, float]:
    red, green, blue = ImageColor.getrgb(colour)[:3]
    return red / 255, green / 255, blue / 255, 1.0


class _Geometry:
    """What stays the same from frame to frame, in metres from the layout's origin."""

    def __init__(self, gpu: Gpu, layout: Layout) -> None:
        self.layout, self.nodes = layout, layout.shape[0] * layout.shape[1]
        tolerance = _FLATNESS * layout.region.size.max()
        triangles = shapely.constrained_delaunay_triangles(
            layout.region.polygon.simplify(tolerance)
        )
        corners = shapely.get_coordinates(triangles).reshape(-1, 4, 2)[:, :3] - layout.origin
        self.corners, self.corner_count = gpu.upload(corners.astype("f4")), 3 * len(corners)

        strokes = []
        for edge in sorted(layout.edges, key=lambda edge: EDGES[edge.condition][1]):
            line = shapely.LineString(edge.points).simplify(tolerance)
            points = shapely.get_coordinates(line) - layout.origin
            colour, width = EDGES[edge.condition]
            look = np.tile([*_rgba(colour)[:3], width], (len(points) - 1, 1))
            strokes.append(np.hstack([points[:-1], points[1:], look]))
        self.strokes = gpu.upload(np.vstack(strokes).astype("f4"))
        self.stroke_count = sum(map(len, strokes))

        rows, counts = layout.ghost_rows, np.zeros(self.nodes + 1, np.int64)
        counts[layout.ghosts + 1] = np.diff(rows.indptr)
        self.ghost_bounds = gpu.upload(np.cumsum(counts).astype("u4"))
        self.ghost_terms = gpu.upload(np.rec.fromarrays([rows.indices, rows.data], formats="u4,f4"))
        self.values = gpu.empty(4 * self.nodes)


class FieldRenderer:
    """Call `take` with each new field, then `draw` as often as needed."""

    def __init__(self, gpu: Gpu) -> None:
        self._gpu = gpu
        self._resolve = gpu.pipeline("render/resolve", "resolve")
        self._fill, self._stroke = self._pipeline("fill"), self._pipeline("stroke")
        self._source, self._view = gpu.empty(16, uniform=True), gpu.empty(64, uniform=True)
        self._peak, self._colours = gpu.empty(4), gpu.upload(signed_colours())
        self._geometry: _Geometry | None = None

    def _pipeline(self, name: str) -> wgpu.GPURenderPipeline:
        module = self._gpu.module("render/flat")
        blend = wgpu.BlendState(
            color=wgpu.BlendComponent(src_factor="src-alpha", dst_factor="one-minus-src-alpha"),
            alpha=wgpu.BlendComponent(src_factor="zero", dst_factor="one"),
        )
        target = wgpu.ColorTargetState(format=FORMAT, blend=blend if name == "stroke" else None)
        return self._gpu.device.create_render_pipeline(
            layout="auto",
            vertex=wgpu.VertexState(module=module, entry_point=f"{name}_vertex"),
            fragment=wgpu.FragmentState(
                module=module, entry_point=f"{name}_fragment", targets=[target]
            ),
        )

    def take(self, field: Field) -> float:
        """Make `field` the one that is drawn, and return its largest magnitude."""
        gpu, (ny, nx) = self._gpu, field.layout.shape
        if self._geometry is None or self._geometry.layout is not field.layout:
            self._geometry = _Geometry(gpu, field.layout)
        shape = self._geometry
        gpu.write(self._source, words(nx, ny, field.first))
        buffers = (
            self._source,
            field.buffer,
            shape.ghost_bounds,
            shape.ghost_terms,
            shape.values,
            self._peak,
        )
        with gpu.commands() as encoder:
            encoder.clear_buffer(self._peak)
            bindings = gpu.bind(self._resolve, dict(enumerate(buffers)))
            dispatch(encoder, self._resolve, bindings, (ceil(nx / 16), ceil(ny / 16)))
        return float(gpu.read(self._peak, 1)[0])

    def draw(
        self, target: wgpu.GPUTexture, camera: Camera | None, limit: float, background: str
    ) -> None:
        """Fill `target`. The colours run from −limit to limit; `camera` is in logical pixels."""
        gpu, shape = self._gpu, self._geometry
        clear = wgpu.RenderPassColorAttachment(
            view=target.create_view(),
            load_op="clear",
            store_op="store",
            clear_value=_rgba(background),
        )
        with gpu.commands() as encoder:
            render = encoder.begin_render_pass(color_attachments=[clear])
            if shape and camera:
                layout, ratio = shape.layout, target.width / camera.size[0]
                center = np.subtract(camera.center, layout.origin).tolist()
                view = (*center, float(target.width), float(target.height), *layout.spacing)
                gpu.write(
                    self._view,
                    words(*view, *layout.shape[::-1], camera.scale * ratio, ratio, limit),
                )
                fill = {0: self._view, 1: shape.corners, 2: shape.values, 3: self._colours}
                render.set_pipeline(self._fill)
                render.set_bind_group(0, gpu.bind(self._fill, fill))
                render.draw(shape.corner_count)
                render.set_pipeline(self._stroke)
                render.set_bind_group(0, gpu.bind(self._stroke, {0: self._view, 4: shape.strokes}))
                render.draw(6, shape.stroke_count)
            render.end()
