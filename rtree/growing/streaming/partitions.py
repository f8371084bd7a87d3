"""Consecutive rows of a table, as named arrays in temporary files."""

import math
import mmap
import os
import tempfile
import threading
from collections.abc import Iterable, Sequence
from typing import IO, Any, NamedTuple

import numpy as np

from rtree.sources.temporary import discard, writing_temporary_data


class Place(NamedTuple):
    offset: int
    shape: tuple[int, ...]
    dtype: np.dtype[Any]


class Spill:
    """A temporary file for each name of an array, which the partitions of a process share."""

    def __init__(self) -> None:
        self._files: dict[str, IO[bytes]] = {}
        self._lock = threading.Lock()

    def write(self, name: str, array: np.ndarray) -> Place:
        # Not through a mapping: there, a full disk would end the process.
        with self._lock, writing_temporary_data():
            if name not in self._files:
                self._files[name] = tempfile.TemporaryFile(prefix="rtree-")  # noqa: SIM115
            file = self._files[name]
            offset = file.seek(0, os.SEEK_END)
            file.write(np.ascontiguousarray(array).data)
            file.write(bytes(-array.nbytes % mmap.ALLOCATIONGRANULARITY))
            file.flush()
        return Place(offset, array.shape, array.dtype)

    def read(self, name: str, place: Place) -> np.ndarray:
        size = math.prod(place.shape) * place.dtype.itemsize
        with self._lock:  # On Windows, mapping a file moves its position, which `write` relies on.
            mapped = mmap.mmap(self._files[name].fileno(), size, offset=place.offset)
        return np.frombuffer(mapped, place.dtype).reshape(place.shape)

    def drop(self, names: Iterable[str], partitions: Sequence["Partition"] = ()) -> None:
        for name in self._files.keys() & names:
            discard(self._files.pop(name))
            for partition in partitions:
                partition.forget(name)

    def close(self) -> None:
        self.drop(list(self._files))


class Partition:
    """``partition[name]`` maps an array, which takes memory only while it is referred to.

    Writing to that array changes the partition.
    """

    def __init__(self, spill: Spill, start: int, n_rows: int) -> None:
        self.start, self.n_rows = start, n_rows  # among the rows that are fitted
        # What passes leave for later ones. They must be able to work it out again.
        self.state: dict[str, Any] = {}
        self._spill = spill
        self._places: dict[str, Place] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._places

    def __getitem__(self, name: str) -> np.ndarray:
        return self._spill.read(name, self._places[name])

    def __setitem__(self, name: str, array: np.ndarray) -> None:
        self._places[name] = self._spill.write(name, array)

    def forget(self, name: str) -> None:
        self._places.pop(name, None)

    def get(self, name: str) -> np.ndarray:
        """Return an array of doubles, which is empty if the partition has none of that name."""
        return self[name] if name in self else np.zeros(0)
