"""The harness that runs array kernels in the tests, on three devices."""

import numpy as np
import pytest
from plate_studio.solvers.gpu import Array, Gpu, Kernels

# The word that surrounds every array, and that no kernel may overwrite.
GUARD = 0xDEADBEEF
# The number of those words after an array.
TRAILING_GUARDS = 3


class KernelHarness:
    """Runs kernels on arrays that start off alignment, between guard words that must survive."""

    def __init__(self, gpu):
        self.gpu = gpu
        self.kernels = Kernels(gpu)

    def upload(self, values, first=67):
        """Return a copy of the values on the GPU, after `first` guard words."""
        padded = np.full(first + len(values) + TRAILING_GUARDS, GUARD, np.uint32).view(values.dtype)
        padded[first : first + len(values)] = values
        return Array.upload(self.gpu, padded)[first : first + len(values)]

    def output(self, dtype, length):
        """Return an array for a kernel to write, filled with guard words."""
        return self.upload(np.full(length, GUARD, np.uint32).view(dtype), first=5)

    def read(self, array):
        """Check the guard words around an array, and return its elements."""
        end = array.first + array.length
        words = Array(array.buffer, "u32", end + TRAILING_GUARDS).read(self.gpu)
        assert (words[: array.first] == GUARD).all()
        assert (words[end:] == GUARD).all()
        return words[array.first : end].view(np.float32 if array.dtype == "f32" else np.uint32)

    def run(self, kernel, *arguments, **options):
        """Record and submit one call to the kernel of this name."""
        with self.gpu.commands() as encoder:
            getattr(self.kernels, kernel)(encoder, *arguments, **options)

    def apply(self, kernel, values, dtype, length, *arguments, **options):
        """Run a kernel that takes one input and then one output, and return that output."""
        out = self.output(dtype, length)
        self.run(kernel, self.upload(values), out, *arguments, **options)
        return self.read(out)

    def percentiles(self, values, percents):
        """Run the percentiles kernel, and return its output."""
        out = self.output(np.float32, len(percents))
        self.run("percentiles", self.upload(values), percents, out)
        return self.read(out)


@pytest.fixture(scope="session")
def harness(small_gpu):
    """A harness on a device with WebGPU's default limits."""
    return KernelHarness(small_gpu)


@pytest.fixture(scope="session")
def full_harness(gpu):
    """A harness on a device with the adapter's own limits."""
    return KernelHarness(gpu)


@pytest.fixture(scope="session")
def narrow_harness():
    """A harness on which short arrays need rows of workgroups, and bindings end at 1 MiB."""
    limits = {"max-compute-workgroups-per-dimension": 12, "max-storage-buffer-binding-size": 2**20}
    return KernelHarness(Gpu(limits))
