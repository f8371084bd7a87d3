"""R's strings, each of which is marked with its encoding or is in that of the session."""

import codecs
from collections.abc import Callable
from functools import partial

import numpy as np

from rtree.base.errors import FileError
from rtree.base.integrity import require
from rtree.base.jit import inlined, kernel

STRING = 9  # the type of a single string
UNMARKED, MISSING, LATIN1, UTF8, ASCII = 0, 1, 4, 8, 64
# R reads latin1 as cp1252, and spells out the five bytes that cp1252 leaves undefined.
_LATIN1 = {byte: bytes([byte]).decode("cp1252", "ignore") or f"<{byte:x}>" for byte in range(256)}


@inlined
def mark_of(flags: int) -> int:
    return flags >> 12 & (LATIN1 | UTF8 | ASCII)


@inlined
def _big_endian(source: np.ndarray, at: int) -> int:
    value = 0
    for offset in range(4):
        value = value << 8 | int(source[at + offset])
    return value


@kernel
def scan_strings(source: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray, int]:
    """Return the whole strings that `source` starts with, their marks, and the bytes read."""
    joined, marks = np.empty(len(source), np.uint8), np.empty(len(source) // 8, np.uint8)
    at = size = count = 0
    while count < most and at + 8 <= len(source):
        flags, length = _big_endian(source, at), _big_endian(source, at + 4)
        marks[count] = mark_of(flags)
        if length == 0xFFFFFFFF:
            marks[count], length = MISSING, 0
        if flags & 0xFF != STRING or at + 8 + length > len(source):
            break
        for offset in range(length):
            joined[size + offset] = source[at + 8 + offset]
        joined[size + length] = 0
        at, size, count = at + 8 + length, size + length + 1, count + 1
    return joined[:size], marks[:count], at


def decode(joined: bytearray, marks: bytearray, native: str) -> list[str | None]:
    """Decode strings that each end in a NUL. Those with no mark are in the encoding `native`."""
    require(joined.count(0) == len(marks), "a string holds a NUL")
    used = [mark for mark in (UNMARKED, LATIN1, UTF8) if mark in marks] or [UTF8]
    encodings = {UNMARKED: native, LATIN1: "latin1", UTF8: "utf-8"}
    texts: list[str | None]
    try:
        if len(used) == 1:
            texts = [*_decoder(encodings[used[0]])(joined).split("\0")]
            texts.pop()
        else:
            decoders = {mark: _decoder(encodings.get(mark, "utf-8")) for mark in set(marks)}
            texts = [decoders[m](raw) for m, raw in zip(marks, joined.split(b"\0"), strict=False)]
    except UnicodeDecodeError as error:
        start = error.object.rfind(0, 0, error.start) + 1
        shown = error.object[start : error.end + 20].partition(b"\0")[0][-60:]
        raise FileError(
            f"The R file has text that is not {error.encoding}: {shown!r}. If R did not mark its "
            'encoding, name it, as in encoding="cp1252"; otherwise mend it in R with iconv().'
        ) from None
    if MISSING in marks:
        for at in np.flatnonzero(np.frombuffer(marks, np.uint8) == MISSING).tolist():
            texts[at] = None
    return texts


def _decoder(encoding: str) -> Callable[[bytearray], str]:
    try:
        name = codecs.lookup(encoding).name
    except LookupError:
        name = "ascii"  # Anything beyond it is then refused.
    if name == "iso8859-1":
        return lambda raw: raw.decode("latin1").translate(_LATIN1)
    return partial(bytearray.decode, encoding=name)
