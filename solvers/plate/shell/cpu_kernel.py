"""The time loop in Numba. It mirrors shaders/plate/shell/step.wgsl.

`model` has the equations, `fourier` the symmetry classes, and `scheme` the step. In every array the
radial index runs fastest, and is padded to whole SIMD vectors. `load`, `store` and `load_scalar`
index an array by the place in its memory, whatever its shape.

The kernels share one file because Numba renews its cache only when an entry point's file changes.
"""

# pyright: reportCallIssue=false, reportArgumentType=false

from typing import Any, NamedTuple

import numpy as np

from ...numerics.simd import (
    NO_DENORMALS,
    WIDTH,
    broadcast,
    fma,
    jit_function,
    jit_inline,
    jit_kernel,
    load,
    load_scalar,
    reduce_sum,
    set_mxcsr,
    store,
)

Array = np.ndarray
f32 = np.float32


class ShellKernelArrays(NamedTuple):
    """The model's matrices in single precision, and the work space of the time loop."""

    #: A, B and C of each radial mode, shape (radial modes, 3, radii).
    curvatures: Array
    order_starts: Array
    #: G, shape (m, radii, radii).
    greens_matrices: Array
    #: Λ, shape (m, columns, rows).
    membrane_stiffness: Array
    #: The matrices of the angular transform from spectra to the grid, and their transposes.
    synthesis: Array
    analysis: Array
    #: Work space for three spectra, shape (3, classes, terms, radii).
    spectra: Array
    #: Work space for four fields, shape (4, classes, quadrant angles, radii).
    grid: Array
    #: Work space for the force on each degree of freedom, with a vector to spare.
    force: Array
    #: A zero for each degree of freedom.
    no_forcing: Array


@jit_inline
def _store_four(out: Array, first: int, stride: int, vectors: Any) -> None:
    store(out, first, vectors[0])
    store(out, first + stride, vectors[1])
    store(out, first + 2 * stride, vectors[2])
    store(out, first + 3 * stride, vectors[3])


@jit_function
def _matmul(M: Array, X: Array, out: Array) -> None:
    """Set out = M X. The rows of M come in fours, and those of X and `out` are contiguous.

    It sums a tile of four rows by two vectors in registers, and then any odd vector at the end.
    """
    inner, width = X.shape
    pitch = M.strides[0] // 4
    zero = broadcast(0)
    for j in range(0, len(M), 4):
        for column in range(0, width - WIDTH, 2 * WIDTH):
            a = b = c = d = e = f = g = h = zero
            for i in range(inner):
                x, y = load(X, i * width + column), load(X, i * width + column + WIDTH)
                at = j * pitch + i
                m0, m1 = broadcast(load_scalar(M, at)), broadcast(load_scalar(M, at + pitch))
                a, b, c, d = fma(m0, x, a), fma(m0, y, b), fma(m1, x, c), fma(m1, y, d)
                m2, m3 = (
                    broadcast(load_scalar(M, at + 2 * pitch)),
                    broadcast(load_scalar(M, at + 3 * pitch)),
                )
                e, f, g, h = fma(m2, x, e), fma(m2, y, f), fma(m3, x, g), fma(m3, y, h)
            _store_four(out, j * width + column, width, (a, c, e, g))
            _store_four(out, j * width + column + WIDTH, width, (b, d, f, h))
        if width % (2 * WIDTH):
            a = b = c = d = zero
            for i in range(inner):
                x = load(X, (i + 1) * width - WIDTH)
                at = j * pitch + i
                m0, m1 = broadcast(load_scalar(M, at)), broadcast(load_scalar(M, at + pitch))
                m2, m3 = (
                    broadcast(load_scalar(M, at + 2 * pitch)),
                    broadcast(load_scalar(M, at + 3 * pitch)),
                )
                a, b, c, d = fma(m0, x, a), fma(m1, x, b), fma(m2, x, c), fma(m3, x, d)
            _store_four(out, (j + 1) * width - WIDTH, width, (a, b, c, d))


@jit_function
def _angular_transform(matrices: Array, field: Array, out: Array) -> None:
    """Multiply each symmetry class of a field by its own matrix."""
    for symmetry in range(len(matrices)):
        _matmul(matrices[symmetry], field[symmetry], out[symmetry])


@jit_inline
def _spectrum_row(spectra: Array, component: int, m: int) -> int:
    """Return where the first spectrum has the radii of one component of one order."""
    _, _, terms, width = spectra.shape
    return ((2 * component + (m & 1)) * terms + (m >> 1)) * width


@jit_function
def _radial_synthesis(curvatures: Array, starts: Array, q: Array, spectra: Array) -> None:
    """Sum the spectra of A, B and C from the modes of each order."""
    modes, _, width = curvatures.shape
    for m in range(len(starts) - 1):
        for component in range(len(q) // modes):
            for r in range(0, width, WIDTH):
                A = B = C = broadcast(0)
                for n in range(starts[m], starts[m + 1]):
                    amplitude = broadcast(load_scalar(q, component * modes + n))
                    at = 3 * n * width + r
                    A = fma(amplitude, load(curvatures, at), A)
                    B = fma(amplitude, load(curvatures, at + width), B)
                    C = fma(amplitude, load(curvatures, at + 2 * width), C)
                store(spectra, _spectrum_row(spectra, component, m) + r, A)
                store(spectra, _spectrum_row(spectra, component, m) + spectra[0].size + r, B)
                store(spectra, _spectrum_row(spectra, component, m) + 2 * spectra[0].size + r, C)


@jit_function
def _solve_airy(G: Array, spectra: Array) -> None:
    """Set the second spectrum to that of the Airy function, G K̂, from K̂ in the first."""
    orders, radii, width = G.shape
    for m in range(orders):
        for component in range(spectra.shape[1] // 2):
            for r in range(0, width, WIDTH):
                a = b = c = d = broadcast(0)
                for source in range(0, radii, 4):
                    at = (m * radii + source) * width + r
                    k = _spectrum_row(spectra, component, m) + source
                    a = fma(broadcast(load_scalar(spectra, k)), load(G, at), a)
                    b = fma(broadcast(load_scalar(spectra, k + 1)), load(G, at + width), b)
                    c = fma(broadcast(load_scalar(spectra, k + 2)), load(G, at + 2 * width), c)
                    d = fma(broadcast(load_scalar(spectra, k + 3)), load(G, at + 3 * width), d)
                F = fma(broadcast(1), fma(broadcast(1), a, b), fma(broadcast(1), c, d))
                store(spectra, _spectrum_row(spectra, component, m) + spectra[0].size + r, F)


@jit_function
def _radial_projection(curvatures: Array, starts: Array, spectra: Array, force: Array) -> None:
    """Set each modal force to the sum of its A, B and C against the spectra of their conjugates."""
    modes, _, width = curvatures.shape
    for m in range(len(starts) - 1):
        for component in range(len(force) // modes):
            row = _spectrum_row(spectra, component, m)
            stride = spectra[0].size
            for n in range(starts[m], starts[m + 1]):
                A = B = C = broadcast(0)
                for r in range(0, width, WIDTH):
                    at = 3 * n * width + r
                    k = row + r
                    A = fma(load(curvatures, at), load(spectra, k), A)
                    B = fma(load(curvatures, at + width), load(spectra, k + stride), B)
                    C = fma(load(curvatures, at + 2 * width), load(spectra, k + 2 * stride), C)
                sums = fma(broadcast(1), fma(broadcast(1), A, B), C)
                force[np.uintp(component * modes + n)] = reduce_sum(sums)


@jit_inline
def _butterfly(a: Any, b: Any) -> tuple[Any, Any]:
    """Return a + b and a − b."""
    return fma(broadcast(1), b, a), fma(broadcast(-1), b, a)


@jit_inline
def _hadamard(x: Any) -> Any:
    """Turn four vectors by symmetry class into four by quadrant, or the reverse."""
    a, b = _butterfly(x[0], x[1])
    c, d = _butterfly(x[2], x[3])
    a, c = _butterfly(a, c)
    b, d = _butterfly(b, d)
    return a, b, c, d


@jit_inline
def _load_quadrants(field: Array, i: int, stride: int) -> Any:
    """Return a vector of values in each quadrant, from a field that is stored by symmetry class."""
    a, b, c, d = load(field, i), load(field, i + stride), broadcast(0), broadcast(0)
    if len(field) == 4:
        c, d = load(field, i + 2 * stride), load(field, i + 3 * stride)
    return _hadamard((a, b, c, d))


@jit_inline
def _store_quadrants(field: Array, i: int, stride: int, values: Any) -> None:
    """Store a vector of values from each quadrant, as their sums in each symmetry class."""
    a, b, c, d = _hadamard(values)
    store(field, i, a)
    store(field, i + stride, b)
    if len(field) == 4:
        store(field, i + 2 * stride, c)
        store(field, i + 3 * stride, d)


@jit_inline
def _fma4(x: Any, y: Any, z: Any) -> Any:
    """Return x y + z, in each of the four quadrants."""
    return (
        fma(x[0], y[0], z[0]),
        fma(x[1], y[1], z[1]),
        fma(x[2], y[2], z[2]),
        fma(x[3], y[3], z[3]),
    )


@jit_inline
def _splat4(value: f32) -> Any:
    """Return one value in every lane of each of the four quadrants."""
    return broadcast(value), broadcast(value), broadcast(value), broadcast(value)


@jit_function
def _gaussian_curvature(grid: Array, curvature: f32, nonlinearity: f32) -> None:
    """Set the fourth field to K, from A, B and C in the first three."""
    a, b, c, k = grid[0], grid[1], grid[2], grid[3]
    stride = grid[0, 0].size
    zero = _splat4(f32(0))
    for i in range(0, stride, WIDTH):
        A = _load_quadrants(a, i, stride)
        B = _load_quadrants(b, i, stride)
        C = _load_quadrants(c, i, stride)
        linear = _fma4(_splat4(curvature), _fma4(_splat4(f32(1)), A, B), zero)
        quadratic = _fma4(A, B, _fma4(_fma4(_splat4(f32(-1)), C, zero), C, zero))
        _store_quadrants(k, i, stride, _fma4(_splat4(nonlinearity), quadratic, linear))


@jit_function
def _conjugate_moments(grid: Array, curvature: f32, nonlinearity: f32) -> None:
    """Replace A, B and C by F ∂K/∂A, F ∂K/∂B and F ∂K/∂C, with F from the fourth field."""
    a, b, c, f = grid[0], grid[1], grid[2], grid[3]
    stride = grid[0, 0].size
    zero = _splat4(f32(0))
    for i in range(0, stride, WIDTH):
        A = _load_quadrants(a, i, stride)
        B = _load_quadrants(b, i, stride)
        F = _load_quadrants(f, i, stride)
        dK_dA = _fma4(_splat4(nonlinearity), B, _splat4(curvature))
        _store_quadrants(a, i, stride, _fma4(F, dK_dA, zero))
        dK_dB = _fma4(_splat4(nonlinearity), A, _splat4(curvature))
        _store_quadrants(b, i, stride, _fma4(F, dK_dB, zero))
        dK_dC = _fma4(_splat4(f32(-2 * nonlinearity)), _load_quadrants(c, i, stride), zero)
        _store_quadrants(c, i, stride, _fma4(F, dK_dC, zero))


@jit_function
def _cancel_linear_force(stiffness: Array, starts: Array, q: Array, force: Array) -> None:
    """Add Λ q to the force, which must have a vector to spare at its end."""
    _, columns, width = stiffness.shape
    for m in range(len(starts) - 1):
        for first in range(starts[m], len(q), starts[-1]):
            for row in range(0, starts[m + 1] - starts[m], WIDTH):
                sums = load(force, first + row)
                for j in range(starts[m + 1] - starts[m]):
                    column = load(stiffness, (m * columns + j) * width + row)
                    sums = fma(broadcast(load_scalar(q, first + j)), column, sums)
                store(force, first + row, sums)


@jit_function
def _update_state(state: Array, coefficients: Array, force: Array, forcing: Array) -> None:
    """Take one step of the scheme, and sum the work. It leaves the change in v in `force`."""
    q, v, base_change, net_work, gross_work = state[0], state[1], state[2], state[3], state[4]
    a, b, c = coefficients[0], coefficients[1], coefficients[2]
    for n in range(len(q)):
        nonconservative = forcing[n] - b[n] * v[n]
        force[n] = c[n] * force[n] - a[n] * q[n] + nonconservative
        next_v = v[n] + force[n]
        work_per_unit = (next_v + v[n]) / (c[n] + c[n])
        net_work[n] += nonconservative * work_per_unit
        gross_work[n] += abs(forcing[n] * work_per_unit)
        v[n] = next_v
        q[n] += next_v
        base_change[n] += next_v


@jit_function
def _save_history(history_row: Array, state: Array, K_hat: Array, radii: int) -> None:
    """Save q, its first difference and K̂, and start the next base step's difference from zero."""
    dofs = state.shape[1]
    rows = K_hat.reshape(-1, K_hat.shape[2])
    for n in range(dofs):
        history_row[n], history_row[dofs + n] = state[0, n], state[2, n]
        state[2, n] = 0
    for n in range(len(rows)):  # each row's padding is overwritten by the next
        for r in range(0, radii, WIDTH):
            store(history_row, 3 * dofs + n * radii + r, load(rows, n * rows.shape[1] + r))


@jit_kernel
def advance(
    arrays: ShellKernelArrays,
    curvature: f32,
    nonlinearity: f32,
    coefficients: Array,
    substeps: int,
    first_forced_step: int,
    forcing: Array,
    state: Array,
    history: Array,
) -> None:
    """Advance `state` in place by a base step for each row of `history`, and fill those rows.

    `nonlinearity` is 1, or 0 for a linear run.
    """
    spectra, grid, force = arrays.spectra, arrays.grid, arrays.force
    starts = arrays.order_starts
    dofs = len(arrays.no_forcing)
    previous_mode = set_mxcsr(-1, NO_DENORMALS)
    for step in range(len(history) * substeps):
        _radial_synthesis(arrays.curvatures, starts, state[0], spectra)
        for field in range(3):  # the twist, which is the third, has the second set of matrices
            _angular_transform(arrays.synthesis[field // 2], spectra[field], grid[field])
        _gaussian_curvature(grid, curvature, nonlinearity)
        _angular_transform(arrays.analysis[0], grid[3], spectra[0])
        if step % substeps == 0:
            radii = arrays.greens_matrices.shape[1]
            _save_history(history[step // substeps], state, spectra[0], radii)

        _solve_airy(arrays.greens_matrices, spectra)
        _angular_transform(arrays.synthesis[0], spectra[1], grid[3])
        _conjugate_moments(grid, curvature, nonlinearity)
        for field in range(3):
            _angular_transform(arrays.analysis[field // 2], grid[field], spectra[field])
        _radial_projection(arrays.curvatures, starts, spectra, force[:dofs])
        if curvature:
            _cancel_linear_force(arrays.membrane_stiffness, starts, state[0], force)

        row = step - first_forced_step
        step_forcing = forcing[row] if 0 <= row < len(forcing) else arrays.no_forcing
        _update_state(state, coefficients, force, step_forcing)
        if step % substeps == 0:
            second_difference = history[step // substeps, 2 * dofs :]
            gain = coefficients[3]
            for n in range(dofs):
                second_difference[n] = gain[n] * force[n]
    set_mxcsr(0, previous_mode)


@jit_kernel
def project_history(history: Array, matrix: Array, out: Array) -> None:
    """Set out = history × matrix. The rows of the history come in fours."""
    previous_mode = set_mxcsr(-1, NO_DENORMALS)
    _matmul(history, matrix, out)
    set_mxcsr(0, previous_mode)
