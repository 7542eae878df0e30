"""Sparse rows as segments of consecutive columns, which vector units multiply without a gather."""

from typing import NamedTuple

import numpy as np
from scipy import sparse


class SegmentedRows(NamedTuple):
    """A sparse matrix like CSR, but each entry is a segment of a fixed width, padded with zeros."""

    #: Row r has the segments from row_starts[r] to row_starts[r + 1].
    row_starts: np.ndarray
    #: The first column of each segment.
    first_columns: np.ndarray
    #: The values in f32, shape (segments, width).
    weights: np.ndarray

    @classmethod
    def from_csr(cls, rows: sparse.csr_array, width: int) -> "SegmentedRows":
        """Cut a matrix into segments of `width` columns. Its indices are sorted in place."""
        rows.sum_duplicates()
        columns = rows.indices.astype(np.int32)
        # A cluster of entries starts with each row, and after each gap of a segment or more.
        starts_cluster = np.abs(np.diff(columns, prepend=np.int32(-width))) >= width
        starts_cluster[rows.indptr[:-1][np.diff(rows.indptr) > 0]] = True
        cluster_columns = columns[starts_cluster]
        lanes = (columns - cluster_columns[np.cumsum(starts_cluster, dtype=np.int32) - 1]) % width
        first_columns = columns - lanes

        starts_segment = starts_cluster
        starts_segment[1:] |= first_columns[1:] != first_columns[:-1]
        counts = np.concatenate([np.zeros(1, np.int32), np.cumsum(starts_segment, dtype=np.int32)])
        weights = np.zeros((counts[-1], width), np.float32)
        weights[counts[1:] - 1, lanes] = rows.data
        return cls(counts[rows.indptr], first_columns[starts_segment], weights)
