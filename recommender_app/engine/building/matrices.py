"""Small operations on SciPy's sparse matrices."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy.sparse import csr_array

from recommender_app.engine.arrays import Bools, Ints, Rows, starts_of


def to_rows(matrix: csr_array, dtype: DTypeLike) -> Rows:
    matrix.sort_indices()
    return Rows(
        matrix.indptr.astype(np.int64),
        matrix.indices.astype(np.int32, copy=False),
        matrix.data.astype(dtype, copy=False),
    )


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


def largest_per_row(matrix: csr_array, count: int) -> csr_array:
    keep = np.ones(matrix.nnz, bool)
    for start, end in pairwise(matrix.indptr.tolist()):
        if end - start > count:
            keep[start + matrix.data[start:end].argpartition(-count)[:-count]] = False
    return only(matrix, keep)


def from_lists(lists: list[Ints], width: int) -> csr_array:
    """A matrix with a one at each listed column of each row."""
    columns = np.concatenate(lists)
    rows = row_numbers(starts_of([len(row) for row in lists]))
    return summed(rows, columns, np.ones(len(columns), np.float32), (len(lists), width)).sign()
