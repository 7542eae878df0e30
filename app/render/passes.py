"""The render passes of shaders/render/field.wgsl."""

from typing import Any, NamedTuple

import numpy as np
import wgpu

from ...solvers.gpu import Gpu
from ...solvers.gpu.device import words
from ...solvers.gpu.kernels import CURVES
from ...solvers.results.field import Field, SampleGrid
from .camera import Camera
from .scale import Scale
from .shape import Plane, Shape
from .style import Look, rgba

# Not the sRGB format, which would brighten colours that are sRGB already.
FORMAT = "rgba8unorm"
CONTOUR_BANDS = 12
_MASK_TEXELS = 2048
# Right, up and towards the eye.
_LAMP = np.array([-0.65, 0.55, 0.5])
_USAGE = wgpu.TextureUsage


class Relief(NamedTuple):
    """Metres of height for each unit of a field above `datum`, and the most that are drawn."""

    lift: float
    most: float
    datum: float


class Passes:
    """A surface is drawn with this many `samples` to a pixel: 1 or 4."""

    def __init__(self, gpu: Gpu, samples: int) -> None:
        self._samples = samples
        self._gpu, self._view = gpu, gpu.empty(192, uniform=True)
        self._colours = self._texture((256, 1), FORMAT, _USAGE.TEXTURE_BINDING | _USAGE.COPY_DST)
        self._colour_view, self._table = self._colours.create_view(), None
        self._attachments: tuple[tuple[int, int], list[wgpu.GPUTextureView]] | None = None
        self._pipelines: dict[tuple[str, bool], wgpu.GPURenderPipeline] = {}

    def _texture(self, size: tuple[int, int], form: Any, usage: int, samples: int = 1) -> Any:
        return self._gpu.device.create_texture(
            size=(*size, 1), format=form, usage=usage, sample_count=samples
        )

    def _pipeline(self, name: str, raised: bool) -> wgpu.GPURenderPipeline:
        if (name, raised) not in self._pipelines:
            module, is_stroke = self._gpu.module("render/field"), name == "stroke"
            blend = wgpu.BlendState(
                color=wgpu.BlendComponent(src_factor="src-alpha", dst_factor="one-minus-src-alpha"),
                alpha=wgpu.BlendComponent(src_factor="zero", dst_factor="one"),
            )
            target = wgpu.ColorTargetState(
                format=FORMAT, blend=blend if is_stroke or name == "patch" else None
            )
            depth = wgpu.DepthStencilState(
                format="depth32float", depth_write_enabled=not is_stroke, depth_compare="less"
            )
            self._pipelines[name, raised] = self._gpu.device.create_render_pipeline(
                layout="auto",
                vertex=wgpu.VertexState(module=module, entry_point=f"{name}_vertex"),
                fragment=wgpu.FragmentState(
                    module=module, entry_point=f"{name}_fragment", targets=[target]
                ),
                depth_stencil=depth if raised else None,
                multisample=wgpu.MultisampleState(count=self._samples if raised else 1),
            )
        return self._pipelines[name, raised]

    def set_colours(self, table: np.ndarray) -> None:
        if table is not self._table:
            self._table = table
            self._gpu.queue.write_texture(
                {"texture": self._colours}, table.data, {"bytes_per_row": 1024}, (256, 1, 1)
            )

    def set_view(
        self,
        target: wgpu.GPUTexture,
        camera: Camera,
        shape: Shape,
        grid: SampleGrid | None,
        scale: Scale,
        look: Look,
        relief: Relief,
    ) -> None:
        """`grid` is that of the values shown, if it is not the layout's."""
        layout, ratio = shape.layout, target.width / camera.size[0]
        matrix = camera.matrix * np.array([ratio, ratio, 1, 1])[:, None]
        matrix[:, 3] += matrix[:, :2] @ np.subtract(layout.origin, camera.center)
        lamp = _LAMP @ camera.axes / np.linalg.norm(_LAMP)
        halfway = (lamp + camera.axes[2]) / np.linalg.norm(lamp + camera.axes[2])
        box = (*(layout.region.lower - layout.origin), *layout.region.size)
        leading = (*matrix.T.flat, target.width, target.height, *layout.spacing, *box)
        nodes = (0, 0, *layout.spacing)
        if grid:
            nodes = (*np.subtract(grid.origin, layout.origin), grid.spacing, grid.spacing)
        values = words(
            *map(float, (*leading, *lamp, ratio, *halfway)), shape.mesh[0],
            float(scale.low), float(scale.high), CURVES.index(scale.curve), float(scale.parameter),
            relief.lift, relief.most, shape.mesh[1],
            float(CONTOUR_BANDS * look.contours), float(look.nodal_lines and scale.low < 0),
            *map(float, (relief.datum, *(np.flip(layout.shape) - 1), *nodes)),
        )  # fmt: skip
        self._gpu.write(self._view, values)

    def clear(self, target: wgpu.GPUTexture, background: str) -> None:
        with self._gpu.commands() as encoder:
            self._begin(encoder, target, background, raised=False).end()

    def draw(
        self,
        target: wgpu.GPUTexture,
        background: str,
        shape: Shape,
        planes: tuple[Plane, Plane],
        raised: bool,
        field: Field,
    ) -> None:
        """`planes` give the colours and the relief. Of the `field`, only its grains are read."""

        def use(name: str, resources: dict[int, Any]) -> None:
            render.set_pipeline(pipeline := self._pipeline(name, raised))
            render.set_bind_group(0, self._gpu.bind(pipeline, {0: self._view} | resources))

        paints, relief = {2: planes[0].texels, 3: self._colour_view}, planes[1]
        with self._gpu.commands() as encoder:
            if raised and not shape.mask:
                shape.mask = self._mask(encoder, shape)
            render = self._begin(encoder, target, background, raised)
            if raised:
                use("surface", paints | {5: relief.texels, 6: shape.mask})
                render.set_index_buffer(shape.mesh_indices, "uint32")
                render.draw_indexed(shape.mesh_indices.size // 4)
            else:
                use("flat", paints | {1: shape.corners})
                render.draw(shape.corner_count)
                if count := shape.all_corners - shape.corner_count:
                    use("patch", {1: shape.corners})
                    render.draw(count, first_vertex=shape.corner_count)
            if field.grains and field.grains.count:
                use("grain", {5: relief.texels, 7: field.buffer})
                render.draw(3 * field.grains.count, first_vertex=3 * field.grains.first)
            use("stroke", {3: self._colour_view, 4: shape.strokes, 5: relief.texels})
            render.draw(6, shape.stroke_count)
            render.end()

    def _begin(
        self, encoder: wgpu.GPUCommandEncoder, target: wgpu.GPUTexture, ground: str, raised: bool
    ) -> wgpu.GPURenderPassEncoder:
        size, view = (target.width, target.height), target.create_view()
        if not raised:
            return encoder.begin_render_pass(color_attachments=[_cleared(view, rgba(ground))])
        if not self._attachments or self._attachments[0] != size:
            self._attachments = size, [
                self._texture(size, form, _USAGE.RENDER_ATTACHMENT, self._samples).create_view()
                for form in (FORMAT, "depth32float")
            ]  # fmt: skip
        samples, depth = self._attachments[1]
        colour = _cleared(view, rgba(ground))
        if self._samples > 1:
            colour = _cleared(samples, rgba(ground), resolve_target=view)
        return encoder.begin_render_pass(
            color_attachments=[colour],
            depth_stencil_attachment=wgpu.RenderPassDepthStencilAttachment(
                view=depth, depth_clear_value=1.0, depth_load_op="clear", depth_store_op="store"
            ),
        )

    def _mask(self, encoder: wgpu.GPUCommandEncoder, shape: Shape) -> wgpu.GPUTextureView:
        size = shape.layout.region.size
        width, height = np.ceil(_MASK_TEXELS * size / size.max()).astype(int).clip(64).tolist()
        usage = _USAGE.RENDER_ATTACHMENT | _USAGE.TEXTURE_BINDING
        view = self._texture((width, height), FORMAT, usage).create_view()
        render = encoder.begin_render_pass(color_attachments=[_cleared(view, (0, 0, 0, 0))])
        render.set_pipeline(pipeline := self._pipeline("mask", raised=False))
        render.set_bind_group(0, self._gpu.bind(pipeline, {0: self._view, 1: shape.corners}))
        render.draw(shape.all_corners)
        render.end()
        return view


def _cleared(view: wgpu.GPUTextureView, colour: Any, **more: Any) -> wgpu.RenderPassColorAttachment:
    return wgpu.RenderPassColorAttachment(
        view=view, load_op="clear", store_op="store", clear_value=colour, **more
    )
