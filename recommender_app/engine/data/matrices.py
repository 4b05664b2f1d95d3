"""Small operations on SciPy's sparse matrices."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy.sparse import csr_array, eye_array, hstack, vstack

from recommender_app.engine.arrays import Bools, Floats, Ints, Rows, starts_of

BLOCK = 1000  # rows of a product at a time, which bounds its memory


def to_rows(matrix: csr_array, dtype: DTypeLike) -> Rows:
    matrix.sort_indices()
    return Rows(
        matrix.indptr.astype(np.int64),
        matrix.indices.astype(np.int32, copy=False),
        matrix.data.astype(dtype, copy=False),
    )


def to_matrix(rows: Rows) -> csr_array:
    size = len(rows.starts) - 1
    return csr_array((rows.values, rows.columns, rows.starts.astype(np.int32)), shape=(size, size))


def summed(rows: Ints, columns: Ints, values: NDArray[Any], shape: tuple[int, int]) -> csr_array:
    """A matrix of these entries, in which those at the same place are added up."""
    return csr_array((values, (rows.astype(np.int32), columns.astype(np.int32))), shape=shape)


def row_numbers(starts: Ints) -> Ints:
    """The row of each entry."""
    return np.repeat(np.arange(len(starts) - 1, dtype=np.int32), np.diff(starts))


def only(matrix: csr_array, keep: Bools) -> csr_array:
    """The matrix with only the stored entries for which `keep` is true."""
    kept = np.flatnonzero(keep)
    starts = kept.searchsorted(matrix.indptr).astype(matrix.indptr.dtype)
    return csr_array((matrix.data[kept], matrix.indices[kept], starts), shape=matrix.shape)


def without_diagonal(matrix: csr_array) -> csr_array:
    return only(matrix, matrix.indices != row_numbers(matrix.indptr))


def blocks(rows: Ints) -> Iterator[Ints]:
    return (rows[start : start + BLOCK] for start in range(0, len(rows), BLOCK))


def largest_per_row(matrix: csr_array, count: int) -> csr_array:
    return only(matrix, is_among_largest(matrix, count))


def is_among_largest(matrix: csr_array, count: int) -> Bools:
    keep = np.ones(matrix.nnz, bool)
    for start, end in pairwise(matrix.indptr.tolist()):
        if end - start > count:
            keep[start + matrix.data[start:end].argpartition(-count)[:-count]] = False
    return keep


def divided(matrix: csr_array, by_row: Floats) -> csr_array:
    divisors = np.repeat(by_row.astype(np.float32), np.diff(matrix.indptr))
    return with_values(matrix, matrix.data.astype(np.float32) / divisors)


def shares(matrix: csr_array, smoothing: float = 1e-9) -> csr_array:
    """Each entry as a share of its row."""
    return divided(matrix, matrix.sum(axis=1) + smoothing)


def strongest(matrix: csr_array, width: int, padding: Ints) -> Ints:
    """The columns of each row's largest entries, largest first, filled up with that row's `padding`."""
    matrix = largest_per_row(matrix, width)
    rows = row_numbers(matrix.indptr)
    order = np.lexsort((matrix.indices, -matrix.data, rows))
    columns = np.repeat(padding.astype(np.int32)[:, None], width, axis=1)
    columns[rows, np.arange(matrix.nnz) - matrix.indptr[rows]] = matrix.indices[order]
    return columns


def values_at(matrix: csr_array, columns: Ints) -> Floats:
    """Each row's entries at that row's `columns`. Unlike indexing, this needs no sorted matrix."""
    values = np.zeros(columns.shape, np.float32)
    dense = np.zeros(matrix.shape[1], np.float32)
    indices, data = matrix.indices.astype(np.intp), matrix.data.astype(np.float32, copy=False)
    for row, (start, end) in enumerate(pairwise(matrix.indptr.tolist())):
        if start < end:
            dense[indices[start:end]] = data[start:end]
            dense.take(columns[row], out=values[row])
            dense[indices[start:end]] = 0
    return values


def from_lists(lists: list[Ints], width: int) -> csr_array:
    """A matrix with a one at each listed column of each row."""
    columns = np.concatenate(lists)
    rows = row_numbers(starts_of([len(row) for row in lists]))
    return summed(rows, columns, np.ones(len(columns), np.float32), (len(lists), width)).sign()


def added(matrices: list[csr_array]) -> csr_array:
    """One product adds all rows up, which is much faster than adding the matrices in turn."""
    adder = hstack([eye_array(matrices[0].shape[0], dtype=np.float32)] * len(matrices), format="csr")
    return adder @ vstack(matrices, format="csr")


def with_values(matrix: csr_array, values: NDArray[Any]) -> csr_array:
    """Its entries get these values. The columns are copied, since SciPy may sort them in place."""
    parts = values.astype(np.float32, copy=False), matrix.indices.copy(), matrix.indptr
    return csr_array(parts, shape=matrix.shape)
