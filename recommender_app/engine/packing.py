"""A model as bytes, without pickle: a length, a JSON table of contents, then the raw arrays."""

import json
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from mmap import mmap
from typing import Any, get_type_hints

import numpy as np
from numpy.typing import NDArray

from recommender_app.engine.model import Model

FORMAT = 1
ALIGNMENT = 64
LENGTH_BYTES = 8


def pack(model: Model) -> Iterator[memoryview]:
    arrays = dict(_flatten(model))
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


def unpack(data: bytes | mmap) -> Model:
    """A model whose arrays are views of `data`."""
    start = LENGTH_BYTES + int.from_bytes(data[:LENGTH_BYTES], "little")
    header = json.loads(data[LENGTH_BYTES:start])
    if header["format"] != FORMAT:
        raise ValueError(f"The model has format {header['format']}; this release reads format {FORMAT}.")
    arrays = {
        name: np.ndarray(shape, dtype, data, start + offset)
        for name, (dtype, shape, offset) in header["arrays"].items()
    }
    model: Model = _assemble(Model, arrays)
    return model


def _padding(size: int) -> int:
    return -size % ALIGNMENT


def _flatten(part: Any, prefix: str = "") -> Iterator[tuple[str, NDArray[Any]]]:
    for field in fields(part):
        value = getattr(part, field.name)
        if is_dataclass(value):
            yield from _flatten(value, f"{prefix}{field.name}.")
        else:
            yield prefix + field.name, value


def _assemble(kind: Any, arrays: dict[str, NDArray[Any]], prefix: str = "") -> Any:
    return kind(
        **{
            name: _assemble(hint, arrays, f"{prefix}{name}.") if is_dataclass(hint) else arrays[prefix + name]
            for name, hint in get_type_hints(kind).items()
        }
    )
