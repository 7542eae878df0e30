"""Whole pictures of a field, with colour bar and caption, from the window's own renderer."""

from dataclasses import dataclass, field

import numpy as np
import wgpu
from PIL import Image

from ...solvers.gpu import Gpu
from ...solvers.gpu.device import device_faults
from ...solvers.results.field import Field
from .camera import Camera
from .lettering import BAR_ROOM, add_caption, add_colour_bar
from .passes import FORMAT
from .renderer import FieldRenderer
from .style import Look

# A picture too small for letters of this many pixels shows the field alone.
_SMALLEST_LETTERS = 5


@dataclass(frozen=True)
class Framing:
    """`size` is in pixels. `orbit` is a camera's; `ground` and `ink` are colours."""

    size: tuple[int, int] = (1280, 720)
    look: Look = field(default_factory=Look)
    orbit: tuple[float, float] | None = None
    ground: str = "#181b20"
    ink: str = "#dde1e7"


class OffscreenCanvas:
    def __init__(self, gpu: Gpu, framing: Framing) -> None:
        self._gpu, self._framing = gpu, framing
        self._target: wgpu.GPUTexture | None = None
        with device_faults():
            self._renderer = FieldRenderer(gpu)

    def bare(self, field: Field, size: tuple[int, int], ratio: float, margin: float) -> Image.Image:
        """The field alone, with `ratio` pixels to each logical one. `margin` is logical."""
        framing, (width, height) = self._framing, size
        logical = width / ratio, height / ratio
        camera = Camera.fitting(field.layout.region, logical, margin, framing.orbit)
        with device_faults():
            if not self._target or self._target.size[:2] != size:
                usage = wgpu.TextureUsage.RENDER_ATTACHMENT | wgpu.TextureUsage.COPY_SRC
                self._target = self._gpu.device.create_texture(
                    size=(*size, 1), format=FORMAT, usage=usage
                )
            self._renderer.take(field, framing.look, raised=bool(framing.orbit))
            self._renderer.draw(self._target, camera, framing.ground)
            pixels = self._gpu.queue.read_texture(
                {"texture": self._target}, {"bytes_per_row": 4 * width}, (width, height, 1)
            )
        return Image.fromarray(np.asarray(pixels).reshape(height, width, 4))

    def picture(self, field: Field, caption: str) -> Image.Image:
        """At the framing's size. Lines are as wide, beside the letters, as in the window."""
        (width, height), ink = self._framing.size, self._framing.ink
        letters = max(min(height / 40, width / 50), min(11, height / 16, width / 28))
        if letters < _SMALLEST_LETTERS:
            return self.bare(field, (width, height), 0.5, margin=6).convert("RGB")
        image = Image.new("RGB", (width, height), self._framing.ground)
        size = width - round(BAR_ROOM * letters), height
        image.paste(self.bare(field, size, letters / 14, margin=49))
        reading = self._renderer.reading
        assert reading
        name, unit = reading.quantity.name, reading.quantity.unit
        add_colour_bar(image, name, unit, reading.scale, reading.colours, letters, ink)
        add_caption(image, caption, (round(1.2 * letters), round(letters)), letters, ink)
        return image
