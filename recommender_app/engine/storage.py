"""Arrays as bytes, without pickle: a length, a JSON table of contents, then the raw arrays."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from mmap import mmap
from typing import Any, TypeVar, get_type_hints

import numpy as np
from numpy.typing import NDArray

FORMAT = 6  # raise it when a stored model would not fit the code; such a model is rebuilt
ALIGNMENT = 64
LENGTH_BYTES = 8
SPARSE_PARTS = ("data", "indices", "indptr", "shape")
T = TypeVar("T")
Tree = Mapping[str, Any]  # by name, an array or another tree


def pack(whole: Any) -> Iterator[memoryview]:
    """The bytes of a dataclass whose fields are arrays, sparse matrices, mappings or such dataclasses."""
    arrays: list[NDArray[Any]] = []
    size = 0

    def entry(array: NDArray[Any]) -> list[Any]:
        nonlocal size
        offset, size = size, size + array.nbytes + _padding(array.nbytes)
        arrays.append(array)
        return [array.dtype.str, array.shape, offset]

    contents = _mapped(as_tree(whole), entry)
    header = json.dumps({"format": FORMAT, "size": size, "arrays": contents}).encode()
    header += b" " * _padding(LENGTH_BYTES + len(header))
    yield memoryview(len(header).to_bytes(LENGTH_BYTES, "little") + header)
    for array in arrays:
        yield np.ascontiguousarray(array).ravel().view(np.uint8).data
        yield memoryview(bytes(_padding(array.nbytes)))


def unpack(data: bytes | mmap, kind: type[T]) -> T:
    """An instance whose arrays are views of `data`. ValueError if that is cut short or of another format."""
    start = LENGTH_BYTES + int.from_bytes(data[:LENGTH_BYTES], "little")
    header = _header(data, start)
    if header["format"] != FORMAT:
        raise ValueError(f"The model has format {header['format']}; this release reads format {FORMAT}.")
    if len(data) < start + header["size"]:
        raise ValueError(f"The model is cut short: it has {len(data):,} of {start + header['size']:,} bytes.")

    def array(entry: list[Any]) -> NDArray[Any]:
        dtype, shape, offset = entry
        return np.ndarray(shape, dtype, data, start + offset)

    return from_tree(_mapped(header["arrays"], array), kind)


def as_tree(part: Any) -> Any:
    if is_dataclass(part):
        return {field.name: as_tree(getattr(part, field.name)) for field in fields(part)}
    if _is_sparse(part):
        return {name: as_tree(getattr(part, name)) for name in SPARSE_PARTS}
    if isinstance(part, Mapping):
        return {name: as_tree(value) for name, value in part.items()}
    array = np.asarray(part)
    if array.dtype.hasobject:
        raise TypeError(f"A model holds arrays of numbers or text, and no {type(part).__name__} of objects.")
    return array


def from_tree(tree: Any, kind: type[T]) -> T:
    make: Any = kind
    if _is_sparse(kind):
        *parts, shape = (tree[name] for name in SPARSE_PARTS)
        tree = make(tuple(parts), shape=tuple(shape), copy=True)
    elif is_dataclass(kind):
        tree = make(**{name: from_tree(tree[name], hint) for name, hint in get_type_hints(kind).items()})
    whole: T = tree
    return whole


def _header(data: bytes | mmap, end: int) -> dict[str, Any]:
    try:
        header = json.loads(data[LENGTH_BYTES:end]) if end <= len(data) else None
    except ValueError:
        header = None
    if not isinstance(header, dict) or "format" not in header:
        raise ValueError("The model is cut short or damaged: its table of contents cannot be read.")
    return header


def _mapped(tree: Tree, change: Callable[[Any], Any]) -> Tree:
    return {
        name: _mapped(one, change) if isinstance(one, dict) else change(one) for name, one in tree.items()
    }


def _padding(size: int) -> int:
    return -size % ALIGNMENT


def _is_sparse(part: Any) -> bool:
    return hasattr(part, "tocsr")  # web workers never import SciPy
