"""The numbers and strings of an R file, unpacked as they are needed and within a limit."""

import io
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import numpy as np

from rtree.base.errors import FileError, LimitError
from rtree.base.integrity import Damaged, require
from rtree.files.compression import UNPACKING_ERRORS, compression_of
from rtree.files.rds.objects import NA_INTEGER, NA_PAYLOAD
from rtree.files.rds.strings import MISSING, STRING, mark_of, scan_strings

BUFFER_BYTES = 2**18
FEWEST_STRINGS_TO_SCAN = 1000
LONGEST_NUMBER = 64
_NA = float(np.uint64(0x7FF8 << 48 | NA_PAYLOAD).view(np.float64))
_ESCAPE = re.compile(rb"\\([0-3][0-7]{2}|.)")
_CONTROLS = dict(zip(b"abfnrtv", b"\a\b\f\n\r\t\v", strict=True))


class Allowance:
    """The bytes that a file may still unpack to."""

    def __init__(self, max_bytes: int) -> None:
        self._limit = self._left = max_bytes

    def check(self, n_bytes: int) -> None:
        if n_bytes > self._left:
            raise LimitError(
                f"The R file unpacks to more than the limit of {self._limit:,} bytes. "
                "If you trust it and have the memory, raise max_bytes."
            )

    def spend(self, n_bytes: int) -> None:
        self.check(n_bytes)
        self._left -= n_bytes


@contextmanager
def unpacked(file: io.BufferedReader) -> Iterator[io.BufferedReader]:
    """Give the content of a file, however R compressed it."""
    packer, errors = compression_of(file), UNPACKING_ERRORS
    if file.peek(4).startswith(b"\x28\xb5\x2f\xfd"):
        packer = zstd = _zstd()
        errors = (*errors, zstd.ZstdError)
    inner: Any = packer.open(file) if packer else file
    try:
        with io.BufferedReader(inner, BUFFER_BYTES) as content:
            yield content
            content.read(1)  # The checksum is tested at the end.
    except errors as error:
        if isinstance(error, OSError) and error.errno:
            raise
        raise Damaged(f"it cannot be unpacked ({error})") from error


def _zstd() -> Any:
    try:
        return import_module(
            "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
        )
    except ImportError:
        raise FileError(
            "The R file is compressed with zstd, which needs: pip install backports.zstd"
        ) from None


class BinaryStream:
    def __init__(self, content: io.BufferedReader, allowance: Allowance, order: str) -> None:
        self._content, self.allowance, self._order = content, allowance, order

    def integer(self) -> int:
        raw = self._content.read(4)
        if len(raw) < 4:
            raise Damaged("it ends too soon")
        return int.from_bytes(raw, "big" if self._order == ">" else "little", signed=True)

    def numbers(self, dtype: str, count: int) -> np.ndarray:
        return np.frombuffer(self.characters(count * int(dtype[1])), self._order + dtype)

    def characters(self, count: int) -> bytes | bytearray:
        require(count >= 0, "it has a negative length")
        self.allowance.spend(count)
        # In pieces, so that a false length claims no memory.
        raw = bytearray()
        while len(raw) < count:
            piece = self._content.read(min(count - len(raw), BUFFER_BYTES))
            require(piece, "it ends too soon")
            raw += piece
        return raw

    def strings(self, count: int) -> tuple[bytearray, bytearray]:
        """Return the strings' bytes, each ended by a NUL, and the mark of each."""
        self.allowance.spend(8 * count)
        joined, marks = bytearray(), bytearray()
        while len(marks) < count:
            flags, length = self.integer(), self.integer()
            require(flags & 0xFF == STRING, "it has something else in place of a string")
            if length != -1:
                joined += self.characters(length)
            joined.append(0)
            marks.append(MISSING if length == -1 else mark_of(flags))
            if self._order == ">" and count - len(marks) >= FEWEST_STRINGS_TO_SCAN:
                buffered = np.frombuffer(self._content.peek(), np.uint8)
                more, more_marks, n_read = scan_strings(buffered, count - len(marks))
                self.allowance.spend(len(more) - len(more_marks))
                self._content.read(n_read)
                joined += more.data
                marks += more_marks.data
        return joined, marks


class AsciiStream(BinaryStream):
    """What ``ascii = TRUE`` writes: a value on each line."""

    def integer(self) -> int:
        word = self._line(LONGEST_NUMBER)
        return NA_INTEGER if word == b"NA" else int(word)

    def numbers(self, dtype: str, count: int) -> np.ndarray:
        self.allowance.spend(count * int(dtype[1]))
        read = {"i4": self.integer, "f8": self._double, "u1": self._byte}[dtype]
        return np.fromiter((read() for _ in range(count)), dtype)

    def characters(self, count: int) -> bytes:
        require(count >= 0, "it has a negative length")
        self.allowance.spend(count)
        return _ESCAPE.sub(_unescaped, self._line(4 * count + 2))

    def _double(self) -> float:
        word = self._line(LONGEST_NUMBER).decode()
        return _NA if word == "NA" else float.fromhex(word) if "x" in word else float(word)

    def _byte(self) -> int:
        return int(self._line(LONGEST_NUMBER), 16)

    def _line(self, longest: int) -> bytes:
        line = self._content.readline(longest)
        require(line.endswith(b"\n"), "it ends too soon, or has too long a line")
        return line.rstrip(b"\r\n")


def _unescaped(escape: re.Match[bytes]) -> bytes:
    code = escape[1]
    return bytes([int(code, 8) if len(code) == 3 else _CONTROLS.get(code[0], code[0])])
