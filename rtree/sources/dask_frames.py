"""A Dask DataFrame. With a client, its partitions are worked on where they lie."""

import hashlib
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import accumulate
from typing import Any, NamedTuple

import dask
import pandas as pd

from rtree.base.threads import spans
from rtree.sources.table import CELLS_PER_BATCH, Batches, LazyTable, Result, changed, numbered


class Place(NamedTuple):
    """Where a partition begins in the table, and what it held when the rows were counted."""

    start: int
    digest: bytes

    def batches(self, part: pd.DataFrame) -> Batches:
        if _measure(part)[1] != self.digest:
            raise changed()
        pieces = spans(len(part), max(CELLS_PER_BATCH // part.shape[1], 1))
        return numbered((part.iloc[own.start : own.stop] for own in pieces), self.start)

    def apply(self, function: Callable[..., Result], part: pd.DataFrame, *others: Any) -> Result:
        return function(self.batches(part), *others)


class DaskTable(LazyTable):
    def __init__(self, frame: Any) -> None:
        self._frame, self.names = frame, list(map(str, frame.columns))
        if distributed := sys.modules.get("distributed"):
            with suppress(ValueError):  # There is none.
                self.client = distributed.default_client()

    def _count_rows(self) -> int:
        self._frame = self._frame[[n for n in self._frame.columns if str(n) in self.selected]]
        self._parts = self._frame.to_delayed()
        sizes, digests = zip(*dask.compute(*map(dask.delayed(_measure), self._parts)), strict=True)
        self._places = list(map(Place, accumulate(sizes, initial=0), digests))
        return sum(sizes)

    def batches(self) -> Batches:
        for place, part in zip(self._places, self._parts, strict=True):
            yield from place.batches(part.compute())

    def map_parts(self, function: Callable[[Batches], Result]) -> list[Result]:
        if self.client is None:
            return super().map_parts(function)
        return self.on_workers(function, dict.fromkeys(range(len(self._parts)), ()))

    def on_workers(
        self, function: Callable[..., Result], arguments: Mapping[int, tuple[Any, ...]]
    ) -> list[Result]:
        """Call a function on the batches of some partitions, and on each one's own arguments."""
        shared = dask.delayed(function, traverse=False)
        tasks = [
            dask.delayed(self._places[at].apply)(shared, self._parts[at], *own)
            for at, own in arguments.items()
        ]
        return list(dask.compute(*tasks))

    def whole(self) -> pd.DataFrame:
        return self._frame.compute()


def _measure(part: pd.DataFrame) -> tuple[int, bytes]:
    hashes = pd.util.hash_pandas_object(part, index=False).to_numpy()
    return len(part), hashlib.sha256(hashes.tobytes()).digest()
