"""Recognising a compressed file by its first bytes."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from types import ModuleType
from typing import Any

# What reading a damaged file may raise.
UNPACKING_ERRORS: tuple[type[Exception], ...] = (OSError, EOFError, zlib.error, lzma.LZMAError)
_SIGNATURES = {rb"\x1f\x8b": gzip, rb"BZh\d1AY&SY": bz2, rb"\xfd7zXZ\0": lzma}


def compression_of(file: "io.BufferedReader[Any]") -> ModuleType | None:
    """Return the module whose `open` unpacks the file, or None if it is plain."""
    start = file.peek(10)
    return next((own for signature, own in _SIGNATURES.items() if re.match(signature, start)), None)
