"""Sparse rows as runs of neighbouring columns, which vector units multiply without a gather."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse


@dataclass(frozen=True, eq=False)
class Runs:
    """Row r is runs bounds[r] to bounds[r + 1]; run k has weights[k] from column starts[k] on."""

    bounds: np.ndarray
    starts: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, rows: sparse.csr_array, width: int) -> "Runs":
        rows.sum_duplicates()
        columns = rows.indices.astype(np.int32)
        breaks = np.abs(np.diff(columns, prepend=np.int32(-width))) >= width
        breaks[rows.indptr[:-1][np.diff(rows.indptr) > 0]] = True
        lanes = (columns - columns[breaks][np.cumsum(breaks, dtype=np.int32) - 1]) % width
        first = columns - lanes
        breaks[1:] |= first[1:] != first[:-1]
        counted = np.concatenate([np.zeros(1, np.int32), np.cumsum(breaks, dtype=np.int32)])
        weights = np.zeros((counted[-1], width), np.float32)
        weights[counted[1:] - 1, lanes] = rows.data
        return cls(counted[rows.indptr], first[breaks], weights)
