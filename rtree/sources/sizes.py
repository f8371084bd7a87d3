"""The argument `memory`, and the sizes that it is compared with."""

import re
from numbers import Real

from rtree.base.errors import ArgumentError

DEFAULT_MEMORY = 10**9
BYTES_PER_CELL = 8
_PREFIXES = ("", "k", "m", "g", "t")
_SIZE = re.compile(r"\s*(\d+\.?\d*|\.\d+)(e\d{1,2})?\s*(?:([kmgt])(i?))?b?\s*")

Memory = int | float | str | None


def read_memory(memory: Memory) -> int:
    """Return a number of bytes, given as such or as text like "500MB" or "2 GiB"."""
    if memory is None:
        return DEFAULT_MEMORY
    size = 0.0
    if isinstance(memory, str) and (found := _SIZE.fullmatch(memory.lower())):
        number, exponent, prefix, is_binary = found.groups("")
        size = float(number + exponent) * (1024 if is_binary else 1000) ** _PREFIXES.index(prefix)
    elif isinstance(memory, Real) and not isinstance(memory, bool):
        size = float(memory)
    if not size >= 1:
        raise ArgumentError(
            f'memory must be a number of bytes, or text such as "500MB" or "2GB", not {memory!r}.'
        )
    return int(min(size, 2**62))


def spell_size(n_bytes: int) -> str:
    """Round up, so that the text can be given as `memory`."""
    power = min((len(str(n_bytes)) - 1) // 3, len(_PREFIXES) - 1)
    tenths = -(-10 * n_bytes // 1000**power)
    return f"{tenths / 10:g}{_PREFIXES[power].upper()}B"
