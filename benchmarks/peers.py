"""The supported plate's stencil in other tools, for comparison.

Each peer takes w and returns a function that advances it by CHUNK lossless steps and returns w.
They run bare, with no load, loss, probe or sound, which is in their favour.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

CHUNK = 1000
BENDING = 0.06  # κ² dt² / h⁴; stable below 1/16

Advance = Callable[[], Any]


def _step(xp: Any, w: Any, d: Any) -> tuple[Any, Any]:
    def laplacian(u: Any) -> Any:
        u = xp.pad(u, 1)
        return u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:] - 4 * u[1:-1, 1:-1]

    d = d - BENDING * laplacian(laplacian(w))
    return w + d, d


def numpy_loop(w: np.ndarray) -> Advance:
    state = [w, np.zeros_like(w)]

    def advance() -> np.ndarray:
        for _ in range(CHUNK):
            state[:] = _step(np, *state)
        return state[0]

    return advance


def jax_scan(w: np.ndarray) -> Advance:
    import jax
    import jax.numpy as jnp

    state = [(jnp.asarray(w), jnp.zeros_like(w))]
    scan = jax.jit(
        lambda pair: jax.lax.scan(
            lambda pair, _: (_step(jnp, *pair), None), pair, length=CHUNK, unroll=8
        )[0]
    )

    def advance() -> Any:
        state[0] = scan(state[0])
        return state[0][0].block_until_ready()

    return advance


_KERNEL = """
extern "C" __global__ void step(const float* w, float* next, float* d, int n, float bending) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n || y >= n) return;
    int s = n + 4, i = (y + 2) * s + x + 2;
    int mirrored = (x == 0) + (x == n - 1) + (y == 0) + (y == n - 1);
    float sum = (20 - mirrored) * w[i] - 8 * (w[i - 1] + w[i + 1] + w[i - s] + w[i + s])
        + 2 * (w[i - s - 1] + w[i - s + 1] + w[i + s - 1] + w[i + s + 1])
        + w[i - 2] + w[i + 2] + w[i - 2 * s] + w[i + 2 * s];
    d[i] -= bending * sum;
    next[i] = w[i] + d[i];
}
"""


def cuda_graph(w: np.ndarray) -> Advance:
    import cupy

    n, kernel = len(w), cupy.RawKernel(_KERNEL, "step")
    a = cupy.asarray(np.pad(w, 2))
    b, d = cupy.zeros_like(a), cupy.zeros_like(a)
    kernel.compile()
    cupy.cuda.Device().synchronize()
    blocks, constants = (-(-n // 32), -(-n // 8)), (np.int32(n), np.float32(BENDING))
    with cupy.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        for _ in range(CHUNK // 2):
            kernel(blocks, (32, 8), (a, b, d, *constants))
            kernel(blocks, (32, 8), (b, a, d, *constants))
        graph = stream.end_capture()

    def advance() -> Any:
        graph.launch(stream)
        stream.synchronize()
        return a[2:-2, 2:-2]

    advance.keeps = (b, d)  # the graph holds only their addresses
    return advance


# Each with the package that it needs.
PEERS = {
    "NumPy": ("numpy", numpy_loop),
    "JAX": ("jax", jax_scan),
    "CUDA graph": ("cupy", cuda_graph),
}
