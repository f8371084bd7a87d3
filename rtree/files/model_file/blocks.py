"""Arrays as blocks of bytes, each in the narrowest type that holds its values exactly.

Narrowing halves a forest at the speed of a copy, where compression would take longer than the
rest of saving. It also means that a small file cannot unpack into a large model.
"""

import math
from typing import Any

import numpy as np

from rtree.base.integrity import require
from rtree.files.model_file.container import check_size
from rtree.growing.cart.records import SPLIT
from rtree.trees.compact import THRESHOLD_NODE
from rtree.trees.structure import NODE, TERM

WHOLE_TYPES = ("uint8", "int8", "uint16", "int16", "uint32", "int32", "int64", "uint64")
PLAIN_TYPES = (*WHOLE_TYPES, "bool", "float32", "float64")
RECORD_TYPES = {"node": NODE, "threshold_node": THRESHOLD_NODE, "term": TERM, "rpart_split": SPLIT}
ELEMENT_TYPES = {name: np.dtype(name) for name in PLAIN_TYPES} | RECORD_TYPES
MOST_DIMENSIONS = 4
FIRST_LOOK = 64  # values, which usually show that an array is not whole numbers


class BlockWriter:
    def __init__(self) -> None:
        self.blocks: list[np.ndarray] = []

    def add(self, array: np.ndarray) -> dict[str, Any]:
        """Append a block, or one for each field of a record array, and return its description."""
        names = [name for name, dtype in ELEMENT_TYPES.items() if dtype == array.dtype]
        require(names, f"it has an array of {array.dtype}")
        blocks = [_narrowed(column.ravel()) for column in _columns(array)]
        self.blocks += blocks
        stored = [block.dtype.name for block in blocks]
        return {"array": names[0], "shape": list(array.shape), "stored": stored}


class BlockReader:
    """Reads arrays in the order in which they were written, so no two share their bytes."""

    def __init__(self, content: memoryview, max_bytes: int) -> None:
        self.unread, self.max_bytes, self.allocated = content, max_bytes, 0

    def take(self, array: Any, shape: Any, stored: Any) -> np.ndarray:
        require(isinstance(array, str) and array in ELEMENT_TYPES, "an array has an unknown type")
        require(_is_shape(shape), "an array has an impossible shape")
        dtype, count = ELEMENT_TYPES[array], math.prod(shape)
        require(
            isinstance(stored, list)
            and len(stored) == len(dtype.names or [array])
            and all(name in PLAIN_TYPES for name in stored),
            "an array is stored in an unknown way",
        )
        self.allocated += count * dtype.itemsize
        check_size(self.allocated, self.max_bytes)
        blocks = [self._block(np.dtype(name).newbyteorder("<"), count) for name in stored]
        result = np.zeros(count, dtype)
        for column, block in zip(_columns(result), blocks, strict=True):
            require(_fits(block, column.dtype), "an array holds values that its type cannot")
            column[:] = block
        return result.reshape(shape)

    def _block(self, dtype: np.dtype, count: int) -> np.ndarray:
        size = count * dtype.itemsize
        require(size <= len(self.unread), "an array is larger than the file")
        block, self.unread = np.frombuffer(self.unread[:size], dtype), self.unread[size:]
        return block.view(np.uint8) != 0 if dtype.kind == "b" else block


def _columns(array: np.ndarray) -> list[np.ndarray]:
    return [array[name] for name in array.dtype.names] if array.dtype.names else [array]


def _narrowed(values: np.ndarray) -> np.ndarray:
    dtype = values.dtype
    if len(values) and (dtype.kind in "iu" or (dtype.kind == "f" and _are_counts(values))):
        low, high = int(values.min()), int(values.max())
        dtype = next(np.dtype(name) for name in WHOLE_TYPES if _spans(np.dtype(name), low, high))
    return np.ascontiguousarray(values, dtype.newbyteorder("<"))


def _are_counts(values: np.ndarray) -> bool:
    # Leaving out the sign bit keeps -0.0 as it is.
    return all(
        ((part == np.floor(part)) & (part < 2**16) & ~np.signbit(part)).all()
        for part in (values[:FIRST_LOOK], values)
    )


def _fits(block: np.ndarray, dtype: np.dtype) -> bool:
    if len(block) == 0 or np.can_cast(block.dtype, dtype):
        return True
    are_whole = block.dtype.kind in "iu" and dtype.kind in "iu"
    return are_whole and _spans(dtype, int(block.min()), int(block.max()))


def _spans(dtype: np.dtype, low: int, high: int) -> bool:
    return np.iinfo(dtype).min <= low and high <= np.iinfo(dtype).max


def _is_shape(shape: Any) -> bool:
    if not isinstance(shape, list) or len(shape) > MOST_DIMENSIONS:
        return False
    if not all(type(length) is int and length >= 0 for length in shape):
        return False
    return math.prod(filter(None, shape)) < 2**56  # numpy refuses more, even in an empty array
