"""Draws a field from the GPU's own memory: only a few figures of it come back to the host."""

from dataclasses import dataclass
from math import ceil
from weakref import WeakKeyDictionary

import numpy as np
import wgpu

from ...solvers.gpu import Gpu
from ...solvers.gpu.device import dispatch, words
from ...solvers.results.field import DECIBELS, DerivedQuantity, Field, Quantity
from .camera import Camera
from .detail import Detail, grid_for
from .passes import Passes, Relief
from .scale import Scale, SteadyLimit, level_limits
from .shape import Ghosts, Plane, Shape
from .statistics import Statistics, Surveyor
from .style import Look

# A surface usually rises by this part of its size, and is never drawn more than thrice as high.
_LIFT = 0.075
_MOST_LIFT = 3.0


@dataclass(frozen=True, eq=False)
class Reading:
    """What a colour bar shows. `span` holds both the automatic range and the `scale` in use."""

    quantity: Quantity
    scale: Scale
    span: Scale
    colours: np.ndarray
    statistics: Statistics


class FieldRenderer:
    """Call `take` with each new field or look, then `draw` as often as needed.

    If it `is_live` on a software adapter, a surface is drawn coarsely, to keep up.
    """

    def __init__(self, gpu: Gpu, is_live: bool = False) -> None:
        is_draft = is_live and gpu.is_software
        self._gpu, self._surveyor = gpu, Surveyor(gpu)
        self._passes = Passes(gpu, samples=1 if is_draft else 4)
        self._squares = (64, 64) if is_draft else (96, 96) if gpu.is_software else (256, 768)
        self._colour_limit, self._relief_limit = SteadyLimit(), SteadyLimit()
        self._fills: WeakKeyDictionary[DerivedQuantity, Ghosts] = WeakKeyDictionary()
        self._shape: Shape | None = None
        self._look, self._lift, self._datum, self._detail = Look(), 0.0, 0.0, Detail(gpu)
        self.reading: Reading | None = None

    def forget(self) -> None:
        """The next field does not follow from the last, so its range is found afresh."""
        self._colour_limit.forget()
        self._relief_limit.forget()

    def take(self, field: Field, look: Look, raised: bool = False) -> Reading:
        """Make `field` the one that is drawn; if `raised`, as a surface."""
        quantity = field.quantity(look.quantity)
        if (look.quantity, look.percentile) != (self._look.quantity, self._look.percentile):
            self.forget()
        self._look = look
        shape = self.swap(field, raised)
        heights = None
        if self._relief is not shape.shown:
            heights = self._surveyor.survey(shape, self._relief.array, look.percentile)
        statistics = self._surveyor.survey(shape, shape.shown.array, look.percentile)

        self._relief_limit.follow(_reach(heights or statistics))
        level, self._datum = self._relief_limit.level, 0.0
        if quantity.limits and not heights:  # such a field need be nowhere near zero
            self._datum = float(np.clip(0, *quantity.limits))
            level = float(np.ptp(quantity.limits)) / 2
        self._lift = self._usual_lift / level if raised and level > 1e-30 else 0.0
        top = self._colour_limit.follow(_reach(statistics))
        is_level = quantity.unit == DECIBELS
        usual = level_limits(top) if is_level else (-top if quantity.signed else 0.0, top)
        (bottom, top), is_log = quantity.limits or usual, look.logarithmic or is_level
        low, high = look.limits or (bottom, top)
        scale = Scale.between(low, high, is_log)
        span = Scale.between(min(low, bottom), max(high, top), is_log)
        self.reading = Reading(quantity, scale, span, look.colours(quantity.signed), statistics)
        return self.reading

    def swap(self, field: Field, raised: bool) -> Shape:
        """Draw `field` with the last reading's colours, which saves most of the cost of `take`."""
        if self._shape is None or self._shape.layout is not field.layout:
            self._shape = Shape(self._gpu, field.layout, self._squares)
        shape, quantity, self._field = self._shape, field.quantity(self._look.quantity), field
        # Velocity and stress are painted on the moving shape; a running peak is its own relief.
        moving = quantity.derivation or (quantity.signed and quantity is not field.quantities[0])
        self._relief = shape.first if raised and moving else shape.shown
        self._resolve(field, quantity, shape)
        return shape

    @property
    def _usual_lift(self) -> float:
        assert self._shape
        return _LIFT * self._look.relief * float(self._shape.layout.region.size.max())

    @property
    def most_height(self) -> float:
        """In metres, above and below the plane."""
        return _MOST_LIFT * self._usual_lift if self._lift else 0.0

    def _resolve(self, field: Field, quantity: Quantity, shape: Shape) -> None:
        gpu, (ny, nx) = self._gpu, field.layout.shape
        groups = ceil(nx / 16), ceil(ny / 16)
        resolve = gpu.pipeline("render/resolve", "resolve")

        def fill(plane: Plane, buffer: wgpu.GPUBuffer, first: int, gain: float, by: Ghosts) -> None:
            gpu.write(plane.source, words(nx, ny, first, float(gain)))
            buffers = (plane.source, buffer, by.bounds, by.terms, plane.array.buffer)
            dispatch(encoder, resolve, gpu.bind(resolve, dict(enumerate(buffers))), groups)

        def read(plane: Plane, of: Quantity) -> None:
            fill(plane, field.buffer, field.first + of.plane * nx * ny, of.gain, shape.ghosts)

        with gpu.commands() as encoder:
            if derivation := quantity.derivation:
                if derivation not in self._fills:
                    self._fills[derivation] = Ghosts(gpu, nx * ny, *derivation.fill())
                read(shape.first, quantity)
                derivation.record(gpu, encoder, shape.first.array.buffer, shape.derived)
                fill(shape.shown, shape.derived, 0, 1.0, self._fills[derivation])
            else:
                read(shape.shown, quantity)
                if self._relief is not shape.shown:
                    read(shape.first, field.quantities[0])
            for plane in {shape.shown, self._relief}:
                plane.pack(encoder)

    def histogram(self) -> np.ndarray:
        """How many nodes lie in each stretch of the reading's span."""
        assert self._shape and self.reading
        return self._surveyor.histogram(self._shape, self.reading.span)

    def sample(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The value shown at each point, and the height in metres at which it is drawn."""
        assert self._shape and self.reading
        gpu, layout = self._gpu, self._shape.layout
        nodes = ((points - layout.origin) / layout.spacing).clip(0, np.flip(layout.shape) - 1)
        buffer, kernel = gpu.upload(nodes.astype("f4")), gpu.pipeline("render/sample", "sample")
        bindings = gpu.bind(
            kernel, {0: buffer, 1: self._shape.shown.texels, 2: self._relief.texels}
        )
        with gpu.commands() as encoder:
            dispatch(encoder, kernel, bindings, (ceil(len(nodes) / 64), 1))
        values, relief = gpu.read(buffer, nodes.size).reshape(-1, 2).T.astype(float)
        heights = np.nan_to_num((relief - self._datum) * self._lift)
        heights = heights.clip(-self.most_height, self.most_height)
        if exact := self._field.analytic:
            return exact.at(self.reading.quantity, points), heights
        return values if self.reading.quantity.signed else values.clip(0), heights

    def draw(self, target: wgpu.GPUTexture, camera: Camera | None, background: str) -> None:
        """Fill `target`. `camera` is in logical pixels; with none, only the background is drawn."""
        if not (camera and self._shape and self.reading):
            return self._passes.clear(target, background)
        shape, ratio, grid = self._shape, target.width / camera.size[0], None
        shape.outline(1 / (camera.scale * ratio), self._look.hidden)
        shown = shape.shown
        if self._field.analytic:
            grid = grid_for(self._field, camera, ratio)
            shown = self._detail.update(self._field, self.reading.quantity, grid)
        relief = Relief(self._lift, self.most_height, self._datum)
        self._passes.set_view(target, camera, shape, grid, self.reading.scale, self._look, relief)
        self._passes.set_colours(self.reading.colours)
        self._passes.draw(
            target, background, shape, (shown, self._relief), bool(camera.orbit), self._field
        )


def _reach(statistics: Statistics) -> float:
    """How far the colours should go. A field that is nearly all still has only its peak."""
    return statistics.chosen_percentile or statistics.peak
