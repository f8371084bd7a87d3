"""The file's bytes: a prefix, a JSON document, the arrays' blocks, and a checksum of them all."""

import json
import os
import struct
import zlib
from typing import Any

import numpy as np

from rtree.base.errors import FileError, LimitError
from rtree.base.integrity import Damaged, require
from rtree.files.atomic import PathLike, as_path, atomic_write

# Raise it whenever a record's fields, or their meaning, change; and keep reading the older ones.
FORMAT = 2
# As in PNG, the odd bytes show whether the file has been through a text conversion.
MAGIC = b"\x89RTREE\r\n"
PREFIX = struct.Struct("<8sIQQ")  # magic, format, bytes of JSON, bytes of arrays
CHECKSUM = struct.Struct("<I")  # CRC-32

MAX_BYTES = 2**34
MAX_JSON_BYTES = 2**27


def write_container(path: PathLike, document: Any, blocks: list[np.ndarray]) -> None:
    text = json.dumps(document, allow_nan=False, separators=(",", ":")).encode()
    if len(text) > MAX_JSON_BYTES:
        raise LimitError(f"The fit's names and levels take more than {MAX_JSON_BYTES:,} bytes.")
    prefix = PREFIX.pack(MAGIC, FORMAT, len(text), sum(block.nbytes for block in blocks))
    checksum = 0
    with atomic_write(path) as file:
        for part in [memoryview(prefix + text), *(block.data for block in blocks)]:
            file.write(part)
            checksum = zlib.crc32(part, checksum)
        file.write(CHECKSUM.pack(checksum))


def read_container(path: PathLike, max_bytes: int) -> tuple[int, Any, memoryview]:
    """Return the format, the document and the arrays' bytes. Sizes are checked before reading."""
    try:
        with open(as_path(path), "rb") as file:
            prefix = file.read(PREFIX.size)
            n_text, n_arrays = _sizes(prefix, path, max_bytes)
            expected = PREFIX.size + n_text + n_arrays + CHECKSUM.size
            size = os.fstat(file.fileno()).st_size
            require(size >= expected, f"it is truncated, with {size:,} of its {expected:,} bytes")
            require(size == expected, f"it has {size - expected:,} bytes too many")
            content = memoryview(file.read(n_text + n_arrays))
            checksum = file.read(CHECKSUM.size)
    except OSError as error:
        raise FileError(f"Cannot read {path}: {error.strerror or error}.") from error
    found = CHECKSUM.pack(zlib.crc32(content, zlib.crc32(prefix)))
    require(found == checksum, "it was altered, for its checksum does not match")
    try:
        return (
            PREFIX.unpack(prefix)[1],
            json.loads(str(content[:n_text], "ascii")),
            content[n_text:],
        )
    except (ValueError, RecursionError):
        raise Damaged("its JSON cannot be read") from None


def _sizes(prefix: bytes, path: PathLike, max_bytes: int) -> tuple[int, int]:
    if not MAGIC.startswith(prefix[: len(MAGIC)]):
        raise FileError(
            f"{path} is not an rtree model file. load() reads what save() wrote; "
            "for a model saved in R, use readRDS()."
        )
    require(len(prefix) == PREFIX.size, f"it is truncated, with only {len(prefix)} bytes")
    _, version, n_text, n_arrays = PREFIX.unpack(prefix)
    if version > FORMAT:
        raise FileError(
            f"{path} is in format {version}, from a newer rtree; this one reads up to format "
            f"{FORMAT}. Install the rtree that wrote it."
        )
    require(version > 0, "it names no format")
    if n_text > MAX_JSON_BYTES:
        raise LimitError(f"its JSON takes {n_text:,} bytes, and the limit is {MAX_JSON_BYTES:,}.")
    check_size(n_text + n_arrays, max_bytes)
    return n_text, n_arrays


def check_size(n_bytes: int, max_bytes: int) -> None:
    if n_bytes > max_bytes:
        raise LimitError(
            f"it needs at least {n_bytes:,} bytes, and the limit is {max_bytes:,}. "
            "If you trust the file, raise max_bytes."
        )
