"""LAPACK's blocked Householder QR factorisation, in steps between which it can be cancelled.

SciPy's `dgeqrt` holds the global interpreter lock until it ends, which may take a minute. No other
thread can run meanwhile, so it can be neither abandoned nor hidden from the window. This is the
same loop over the same routines, called through ctypes, which releases the lock.
"""

import ctypes
from collections.abc import Callable
from functools import cache

import numpy as np
from numba.extending import get_cython_function_address

from ..core.progress import Progress

# The columns that are factorised together, and then applied to the rest as one block reflector.
_PANEL_WIDTH = 96
# Entries that one call updates: about 10¹⁰ floating-point operations, or a few tenths of a second.
_ENTRIES_PER_UPDATE = 25_000_000


def factorise_qr(matrix: np.ndarray, progress: Progress) -> np.ndarray:
    """Overwrite a tall matrix in Fortran order with R and the reflectors, as `dgeqrt` does.

    Returns the triangular factors T of the block reflectors, which `dgemqrt` takes.
    """
    rows, columns = matrix.shape
    if matrix.dtype != np.float64 or not matrix.flags.f_contiguous or rows < columns:
        raise ValueError("The matrix must be float64, in Fortran order, and no wider than tall.")
    panel_width = min(_PANEL_WIDTH, columns)
    T = np.zeros((panel_width, columns), order="F")
    work = np.empty(panel_width * columns)
    status = np.zeros(1, np.intc)
    for first in range(0, columns, panel_width):
        height = rows - first
        width = min(panel_width, columns - first)
        # Each block is passed as a view that starts at its first entry, and its leading dimension.
        panel = matrix[first:, first:], rows
        panel_t = T[:, first:], panel_width
        _call_lapack("dgeqrt3", height, width, *panel, *panel_t, status)

        stride = max(1, _ENTRIES_PER_UPDATE // (height * panel_width)) * panel_width
        for start in range(first + width, columns, stride):
            progress.check()
            count = min(stride, columns - start)
            block = matrix[first:, start:], rows
            # From the left, transposed, with the reflectors in forward order and in columns.
            options = b"L", b"T", b"F", b"C"
            sizes = height, count, width
            _call_lapack("dlarfb", *options, *sizes, *panel, *panel_t, *block, work, count)
        progress.update(1 - (1 - (first + width) / columns) ** 2)
    return T


def _call_lapack(name: str, *arguments: np.ndarray | int | bytes) -> None:
    """Call a routine of SciPy's LAPACK. As Fortran requires, every argument goes by reference."""
    pointers = []
    for argument in arguments:
        if isinstance(argument, np.ndarray):
            pointers.append(argument.ctypes.data)
        elif isinstance(argument, bytes):
            pointers.append(argument)
        else:
            pointers.append(ctypes.byref(ctypes.c_int(argument)))
    _load_routine(name, len(pointers))(*pointers)


@cache
def _load_routine(name: str, argument_count: int) -> Callable[..., None]:
    address = get_cython_function_address("scipy.linalg.cython_lapack", name)
    return ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * argument_count)(address)
