"""The array kernels: what each one takes and promises. docs/kernels.md has the exact rules."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import wgpu

from . import algorithms
from .arguments import check_limits, check_parameter, check_percents, float_bits
from .array import Array, whole_number
from .device import Gpu
from .recording import Recording, tiles
from .workspace import Workspace

CURVES = ("linear", "log", "symlog", "gamma")  # as numbered in curves.wgsl
# Beyond this, f32 arithmetic could miss a value's bin by more than the shader corrects.
_MOST_FLOAT_BINS = 2**20
# A lane loops twice over the components of 16 records, and Mesa stops it at 65,535 passes.
_MOST_COMPONENTS = 1024

Encoder = wgpu.GPUCommandEncoder
Limits = tuple[float, float] | Array


class Kernels:
    """Kernels that record into the caller's encoder, with the scratch buffers that they need.

    Use one from one thread at a time; several may share a Gpu. A call that is refused raises
    ValueError and records nothing.
    """

    def __init__(self, gpu: Gpu) -> None:
        self._workspace = Workspace(gpu)

    def sum(self, encoder: Encoder, values: Array, out: Array) -> None:
        """out[0] is the sum: 0 of nothing, modulo 2³² for u32, and NaN if any value is."""
        self._reduce(encoder, "sum", values, out)

    def min(self, encoder: Encoder, values: Array, out: Array) -> None:
        """out[0] is the least value, skipping NaN. Without one it is NaN, or 2³² − 1 for u32."""
        self._reduce(encoder, "min", values, out)

    def max(self, encoder: Encoder, values: Array, out: Array) -> None:
        """out[0] is the greatest value, skipping NaN. Without one it is NaN, or 0 for u32."""
        self._reduce(encoder, "max", values, out)

    def argmin(self, encoder: Encoder, values: Array, out: Array) -> None:
        """out[0] is the lowest index of the least value, skipping NaN, or 0xFFFFFFFF."""
        self._reduce(encoder, "min", values, out, indexed=True)

    def argmax(self, encoder: Encoder, values: Array, out: Array) -> None:
        """out[0] is the lowest index of the greatest value, skipping NaN, or 0xFFFFFFFF."""
        self._reduce(encoder, "max", values, out, indexed=True)

    def scan(self, encoder: Encoder, values: Array, out: Array) -> None:
        """out[i] is the sum of values[:i]."""
        with self._call(encoder) as call:
            values = call.take("values", values, None)
            out = call.take("out", out, values.dtype, values.length)
            algorithms.scan(call, call.apart("values", values, out), out)

    def histogram(
        self, encoder: Encoder, values: Array, counts: Array, limits: Limits | None = None
    ) -> None:
        """Count each u32 key, or the f32 values in equal bins between `limits`, the last closed.

        There are as many bins as `counts` is long. Values outside them are not counted.
        """
        with self._call(encoder) as call:
            values = call.take("values", values, None)
            counts = call.take("counts", counts, "u32")
            floats, bins = values.dtype == "f32", whole_number("counts.length", counts.length, 1)
            if floats == (limits is None):
                remedy = "need limits=(low, high)" if floats else "take no limits"
                raise ValueError(f"values are {values.dtype}, which {remedy}.")
            if floats and bins > _MOST_FLOAT_BINS:
                raise ValueError(f"counts has {bins} bins, but f32 allows {_MOST_FLOAT_BINS}.")
            edges = None
            if isinstance(limits, Array):
                edges = call.apart("limits", _take_limits(call, limits), counts)
            elif limits is not None:
                edges = self._workspace.edges(*check_limits(limits), bins)
            values = call.apart("values", values, counts)
            spans, span = call.spans(values.length)
            job = [values.length, span, bins, edges.length - 1 if edges else 0]
            call.clear(counts)
            call.run("histogram", spans, [values, edges, counts], job, FLOAT=floats)

    def compact(
        self, encoder: Encoder, values: Array, flags: Array, out: Array, count: Array
    ) -> None:
        """Copy the values whose flag is not zero to the start of `out`, in order, while they fit.

        count[0] is the number of such values, whether they fit or not.
        """
        with self._call(encoder) as call:
            values = call.take("values", values, None)
            flags = call.take("flags", flags, "u32", values.length)
            out = call.take("out", out, values.dtype)
            count = call.take("count", count, "u32", 1)
            values = call.apart("values", values, out, count)
            flags = call.apart("flags", flags, out, count)
            with call.beside("out and count", out, count) as total:
                algorithms.compact(call, values, flags, out, total)

    def sort(self, encoder: Encoder, keys: Array, payload: Array | None = None) -> None:
        """Sort in place: stable, ascending, NaN last. The payload's elements follow their keys."""
        with self._call(encoder) as call:
            keys = call.take("keys", keys, None)
            if payload is not None:
                payload = call.take("payload", payload, None, keys.length)
            with call.beside("keys and payload", keys, payload, keep=True) as carried:
                algorithms.sort(call, keys, carried)

    def percentiles(
        self, encoder: Encoder, values: Array, percents: Sequence[float], out: Array
    ) -> None:
        """out[i] is `numpy.percentile` of the finite values at percents[i], or NaN if none."""
        with self._call(encoder) as call:
            values = call.take("values", values, "f32")
            percents = check_percents("percents", percents)
            out = call.take("out", out, "f32", len(percents))
            algorithms.percentiles(call, call.apart("values", values, out), percents, out)

    def copy(self, encoder: Encoder, values: Array, out: Array) -> None:
        """out[i] is values[i], bit for bit."""
        with self._call(encoder) as call:
            values = call.take("values", values, None)
            out = call.take("out", out, values.dtype, values.length)
            call.copy(call.apart("values", values, out), out)

    def extract(
        self,
        encoder: Encoder,
        data: Array,
        out: Array,
        *,
        stride: int = 1,
        component: int = 0,
        magnitude_of: int = 0,
        finite: Array | None = None,
    ) -> None:
        """Fill `out` with data[i * stride + component].

        With `magnitude_of`, it takes the Euclidean length of that many components from there.
        finite[i] is 1 where out[i] is finite, and 0 elsewhere.
        """
        stride = whole_number("stride", stride, 1)
        component = whole_number("component", component)
        if (width := whole_number("magnitude_of", magnitude_of)) > _MOST_COMPONENTS:
            raise ValueError(f"magnitude_of is {width}, but can be at most {_MOST_COMPONENTS}.")
        with self._call(encoder) as call:
            out = call.take("out", out, "f32")
            needed = (out.length - 1) * stride + component + max(width, 1) if out.length else 0
            data = call.take("data", data, "f32", needed)[min(component, needed) :]
            if finite is not None:
                finite = call.take("finite", finite, "u32", out.length)
            data = call.apart("values", data, out, finite)
            with call.beside("out and finite", out, finite) as flags:
                job = [out.length, min(stride, needed), width, finite is not None]
                call.run("extract", tiles(out.length), [data, out, flags], job)

    def remap(
        self,
        encoder: Encoder,
        values: Array,
        out: Array,
        limits: Limits | None = None,
        *,
        percentiles: tuple[float, float] | None = None,
        curve: str = "linear",
        parameter: float = 1.0,
    ) -> None:
        """Take values to 0..1 along a curve, clamped at `limits` or at two of their percentiles.

        `parameter` is the knee of "symlog" or the exponent of "gamma". NaN stays NaN.
        """
        if curve not in CURVES:
            raise ValueError(f"curve is {curve!r}, but must be one of {', '.join(CURVES)}.")
        if (limits is None) == (percentiles is None):
            raise ValueError("remap needs either limits or percentiles, and not both.")
        parameter = check_parameter(parameter) if curve in ("symlog", "gamma") else 1.0
        with self._call(encoder) as call:
            values = call.take("values", values, "f32")
            out = call.take("out", out, "f32", values.length)
            values = call.apart("values", values, out)
            stored, given = None, (0.0, 0.0)
            if percentiles is not None:
                percents = check_percents("percentiles", check_limits(percentiles, "percentiles"))
                stored = call.scratch("limits", "f32", 2)
                algorithms.percentiles(call, values, percents, stored)
            elif isinstance(limits, Array):
                stored = call.apart("limits", _take_limits(call, limits), out)
            else:
                given = check_limits(limits)
                if curve == "log" and given[0] <= 0:
                    raise ValueError(f"limits are {limits!r}, but a log curve needs low above 0.")
            job = [values.length, CURVES.index(curve), stored is not None]
            job += float_bits(parameter, *given)
            call.run("remap", tiles(values.length), [values, stored, out], job)

    def _reduce(
        self, encoder: Encoder, operation: str, values: Array, out: Array, indexed: bool = False
    ) -> None:
        with self._call(encoder) as call:
            values = call.take("values", values, None)
            out = call.take("out", out, "u32" if indexed else values.dtype, 1)
            algorithms.reduce(call, operation, call.apart("values", values, out), out, indexed)

    @contextmanager
    def _call(self, encoder: Encoder) -> Iterator[Recording]:
        if not isinstance(encoder, Encoder):
            raise ValueError(
                f"encoder is of type {type(encoder).__name__}, but must be a GPUCommandEncoder. "
                "`with gpu.commands() as encoder:` gives one."
            )
        if encoder._device is not self._workspace.gpu.device:
            raise ValueError("encoder belongs to another Gpu. Use the one given to Kernels.")
        call = Recording(self._workspace)
        yield call
        call.record(encoder)


def _take_limits(call: Recording, limits: Array) -> Array:
    if limits.length != 2:
        raise ValueError(f"limits has {limits.length} elements, but must have 2: low and high.")
    return call.take("limits", limits, "f32")
