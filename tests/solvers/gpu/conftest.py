"""The devices that the kernels are tested on."""

import numpy as np
import pytest
from plate_studio.solvers.gpu import Array, Gpu, Kernels

GUARD = 0xDEADBEEF


class Bench:
    """Runs kernels on arrays that start off alignment, between guard words that must survive."""

    def __init__(self, gpu):
        self.gpu = gpu
        self.kernels = Kernels(gpu)

    def put(self, values, first=67):
        padded = np.full(first + len(values) + 3, GUARD, np.uint32).view(values.dtype)
        padded[first : first + len(values)] = values
        return Array.upload(self.gpu, padded)[first : first + len(values)]

    def blank(self, dtype, length):
        return self.put(np.full(length, GUARD, np.uint32).view(dtype), first=5)

    def get(self, array):
        whole = Array(array.buffer, "u32", array.first + array.length + 3).read(self.gpu)
        assert (whole[: array.first] == GUARD).all()
        assert (whole[-3:] == GUARD).all()
        return whole[array.first : -3].view(np.float32 if array.dtype == "f32" else np.uint32)

    def run(self, kernel, *arguments, **options):
        with self.gpu.commands() as encoder:
            getattr(self.kernels, kernel)(encoder, *arguments, **options)

    def apply(self, kernel, values, dtype, length, *arguments, **options):
        """The output of a kernel that is called with one input, then one output."""
        out = self.blank(dtype, length)
        self.run(kernel, self.put(values), out, *arguments, **options)
        return self.get(out)

    def percentiles(self, values, percents):
        out = self.blank(np.float32, len(percents))
        self.run("percentiles", self.put(values), percents, out)
        return self.get(out)


@pytest.fixture(scope="session")
def bench(small_gpu):
    """Within WebGPU's default limits."""
    return Bench(small_gpu)


@pytest.fixture(scope="session")
def full_bench(gpu):
    return Bench(gpu)


@pytest.fixture(scope="session")
def narrow_bench():
    """A device on which short arrays need rows of workgroups, and bindings end at 1 MiB."""
    limits = {"max-compute-workgroups-per-dimension": 12, "max-storage-buffer-binding-size": 2**20}
    return Bench(Gpu(limits))
