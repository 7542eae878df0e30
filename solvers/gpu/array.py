"""A typed stretch of a GPU buffer."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import wgpu

from .device import Gpu

_NUMPY_TYPES = {"f32": np.float32, "u32": np.uint32}


@dataclass(frozen=True)
class Array:
    """`length` elements of `dtype`, "f32" or "u32", from element `first` of a storage buffer."""

    buffer: wgpu.GPUBuffer
    dtype: str
    length: int
    first: int = 0

    def __post_init__(self) -> None:
        _check_dtype(self.dtype)
        object.__setattr__(self, "length", whole_number("length", self.length))
        object.__setattr__(self, "first", whole_number("first", self.first))
        if self.first + self.length > (room := self.buffer.size // 4):
            raise ValueError(
                f"The array ends at element {self.first + self.length}, "
                f"but its buffer holds {room}. Lower first or length."
            )

    @classmethod
    def empty(cls, gpu: Gpu, dtype: str, length: int) -> "Array":
        """An array of zeros in a buffer of its own."""
        _check_dtype(dtype)
        if whole_number("length", length) > (most := longest(gpu)):
            raise ValueError(
                f"length is {length}, but {gpu.name} binds at most {most} elements. Split the data."
            )
        return cls(gpu.empty(4 * int(length)), dtype, length)

    @classmethod
    def upload(cls, gpu: Gpu, values: np.ndarray) -> "Array":
        """A copy of a float32 or uint32 array, flattened in C order."""
        values = np.asarray(values)
        dtype = next((name for name, kind in _NUMPY_TYPES.items() if values.dtype == kind), None)
        if dtype is None:
            raise ValueError(
                f"values are {values.dtype}, but must be float32 or uint32. Convert with astype."
            )
        array = cls.empty(gpu, dtype, values.size)
        gpu.write(array.buffer, values)
        return array

    def read(self, gpu: Gpu) -> np.ndarray:
        """A copy on the host. Waits for all submitted work."""
        if self.length == 0:
            return np.empty(0, _NUMPY_TYPES[self.dtype])
        check_buffer(gpu, "The array", self, "COPY_SRC")
        return gpu.read(self.buffer, self.length, self.first).view(_NUMPY_TYPES[self.dtype])

    def __getitem__(self, part: slice) -> "Array":
        """A view. Negative bounds count from the end; a bound beyond the array is an error."""
        if not isinstance(part, slice) or part.step not in (None, 1):
            raise ValueError(f"The index is {part!r}, but must be a slice without a step.")
        for bound in (part.start, part.stop):
            if bound is not None and abs(bound) > self.length:
                raise ValueError(f"The slice reaches {bound}, but the length is {self.length}.")
        start, stop, _ = part.indices(self.length)
        return Array(self.buffer, self.dtype, max(0, stop - start), self.first + start)


def longest(gpu: Gpu) -> int:
    """The most elements in one binding. Shaders index them with room to spare in a u32."""
    size = min(gpu.limits["max-storage-buffer-binding-size"], gpu.limits["max-buffer-size"])
    return min(size // 16 * 4, 2**30)


def whole_number(name: str, value: Any, least: int = 0) -> int:
    if not (type(value) is int or isinstance(value, Integral)) or value < least:
        raise ValueError(f"{name} is {value!r}, but must be a whole number, {least} or more.")
    return int(value)


def check_buffer(gpu: Gpu, name: str, array: Array, usage: str) -> None:
    """Refuse a buffer that wgpu would refuse later, perhaps by ending the process."""
    buffer = array.buffer
    if not buffer.usage & getattr(wgpu.BufferUsage, usage):
        raise ValueError(f"{name} is in a buffer without {usage} usage. Create it with that usage.")
    if buffer.map_state != "unmapped":
        raise ValueError(f"{name} is in a mapped buffer. Unmap it first.")
    if buffer._device is not gpu.device:  # wgpu has no public way to ask
        raise ValueError(f"{name} is on another Gpu. Read it there and upload it to this one.")


def _check_dtype(dtype: str) -> None:
    if not isinstance(dtype, str) or dtype not in _NUMPY_TYPES:
        raise ValueError(f'dtype is {dtype!r}, but must be "f32" or "u32".')
