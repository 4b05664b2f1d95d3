"""A dataclass of arrays as bytes, without pickle: a length, a JSON table of contents, then the raw arrays."""

import json
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from mmap import mmap
from typing import Any, TypeVar, get_type_hints

import numpy as np
from numpy.typing import NDArray

FORMAT = 1
ALIGNMENT = 64
LENGTH_BYTES = 8
SPARSE_PARTS = ("data", "indices", "indptr", "shape")
T = TypeVar("T")


def pack(whole: Any) -> Iterator[memoryview]:
    arrays = dict(_flatten(whole))
    contents, offset = {}, 0
    for name, array in arrays.items():
        contents[name] = [array.dtype.str, array.shape, offset]
        offset += array.nbytes + _padding(array.nbytes)
    header = json.dumps({"format": FORMAT, "arrays": contents}).encode()
    header += b" " * _padding(LENGTH_BYTES + len(header))
    yield memoryview(len(header).to_bytes(LENGTH_BYTES, "little") + header)
    for array in arrays.values():
        yield np.ascontiguousarray(array).ravel().view(np.uint8).data
        yield memoryview(bytes(_padding(array.nbytes)))


def unpack(data: bytes | mmap, kind: type[T]) -> T:
    """An instance whose arrays are views of `data`."""
    start = LENGTH_BYTES + int.from_bytes(data[:LENGTH_BYTES], "little")
    header = json.loads(data[LENGTH_BYTES:start])
    if header["format"] != FORMAT:
        raise ValueError(f"The model has format {header['format']}; this release reads format {FORMAT}.")
    arrays = {
        name: np.ndarray(shape, dtype, data, start + offset)
        for name, (dtype, shape, offset) in header["arrays"].items()
    }
    whole: T = _assemble(kind, arrays)
    return whole


def _padding(size: int) -> int:
    return -size % ALIGNMENT


def _flatten(part: Any, *names: str) -> Iterator[tuple[str, NDArray[Any]]]:
    if is_dataclass(part):
        for field in fields(part):
            yield from _flatten(getattr(part, field.name), *names, field.name)
    elif _is_sparse(part):
        for name in SPARSE_PARTS:
            yield from _flatten(getattr(part, name), *names, name)
    else:
        yield ".".join(names), np.asarray(part)


def _assemble(kind: Any, arrays: dict[str, NDArray[Any]], *names: str) -> Any:
    if _is_sparse(kind):
        *parts, shape = (arrays[".".join([*names, name])] for name in SPARSE_PARTS)
        return kind(tuple(parts), shape=tuple(shape), copy=True)
    if hints := get_type_hints(kind) if hasattr(kind, "__dataclass_fields__") else {}:
        return kind(**{name: _assemble(hint, arrays, *names, name) for name, hint in hints.items()})
    return arrays[".".join(names)]


def _is_sparse(part: Any) -> bool:
    return hasattr(part, "tocsr")  # web workers never import SciPy
