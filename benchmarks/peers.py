"""The time step of a simply supported square plate in other tools, for comparing speeds.

    d ← d − BENDING ∇²∇² w,     w ← w + d

Here w is the deflection, d is its change in one step, and ∇² is the five-point Laplacian. Each peer
takes the initial w, shape (n, n), and returns a function that advances it by `CHUNK` steps and
returns it. They run with no load, damping, probe or sound, which is in their favour.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

# Time steps in one call: enough that the cost of the call itself does not count.
CHUNK = 1000
# κ² Δt² / h⁴, with the stiffness parameter κ and the grid spacing h. It is stable below 1/16.
BENDING = 0.06

Advance = Callable[[], Any]


def _step(xp: Any, w: Any, d: Any) -> tuple[Any, Any]:
    """Return w and d after one step, computed with the array module `xp`."""

    def laplacian(u: Any) -> Any:
        u = xp.pad(u, 1)
        return u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:] - 4 * u[1:-1, 1:-1]

    d = d - BENDING * laplacian(laplacian(w))
    return w + d, d


def numpy_loop(w: np.ndarray) -> Advance:
    """Return a stepper that is a Python loop over NumPy expressions."""
    d = np.zeros_like(w)

    def advance() -> np.ndarray:
        nonlocal w, d
        for _ in range(CHUNK):
            w, d = _step(np, w, d)
        return w

    return advance


def jax_scan(w: np.ndarray) -> Advance:
    """Return a stepper that is one compiled `jax.lax.scan`."""
    import jax
    import jax.numpy as jnp

    def step(state: Any, _: None) -> Any:
        return _step(jnp, *state), None

    @jax.jit
    def take_steps(state: Any) -> Any:
        return jax.lax.scan(step, state, length=CHUNK, unroll=8)[0]

    state = jnp.asarray(w), jnp.zeros_like(w)

    def advance() -> Any:
        nonlocal state
        state = take_steps(state)
        return state[0].block_until_ready()

    return advance


# The same step as a 13-point stencil, on arrays with a border of two zeros. A node next to an edge
# has its own mirror image, negated, two nodes away.
_CUDA_SOURCE = """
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
    """Return a stepper that replays a CUDA graph, with one kernel launch for each step."""
    import cupy

    n = len(w)
    kernel = cupy.RawKernel(_CUDA_SOURCE, "step")
    w_even = cupy.asarray(np.pad(w, 2))
    w_odd = cupy.zeros_like(w_even)
    d = cupy.zeros_like(w_even)
    kernel.compile()
    cupy.cuda.Device().synchronize()
    block = 32, 8
    grid = -(-n // block[0]), -(-n // block[1])
    constants = np.int32(n), np.float32(BENDING)
    with cupy.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        for _ in range(CHUNK // 2):
            kernel(grid, block, (w_even, w_odd, d, *constants))
            kernel(grid, block, (w_odd, w_even, d, *constants))
        graph = stream.end_capture()

    def advance() -> Any:
        graph.launch(stream)
        stream.synchronize()
        return w_even[2:-2, 2:-2]

    advance.keep_alive = w_odd, d  # the graph holds only their addresses
    return advance


# The peers by name, each with the package that it needs.
PEERS = {
    "NumPy": ("numpy", numpy_loop),
    "JAX": ("jax", jax_scan),
    "CUDA graph": ("cupy", cuda_graph),
}
