"""A Dask DataFrame, fetched a partition at a time."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from rtree.base.threads import spans
from rtree.sources.table import CELLS_PER_BATCH, LazyTable, changed


class DaskTable(LazyTable):
    def __init__(self, frame: Any) -> None:
        self._frame, self.names = frame, list(map(str, frame.columns))
        self._digests: dict[int, int] = {}

    @property
    def frame(self) -> Any:
        """The selected columns, still on the workers."""
        return self._frame[[name for name in self._frame.columns if str(name) in self.selected]]

    def _count_rows(self) -> int:
        return len(self._frame)

    def batches(self) -> Iterator[pd.DataFrame]:
        frame, n_rows = self.frame, 0
        for number in range(frame.npartitions):
            part = frame.get_partition(number).compute()
            digest = hash(pd.util.hash_pandas_object(part, index=False).to_numpy().tobytes())
            if self._digests.setdefault(number, digest) != digest:
                raise changed()
            for span in spans(len(part), max(CELLS_PER_BATCH // part.shape[1], 1)):
                yield part.iloc[span.start : span.stop]
            n_rows += len(part)
        if n_rows != self.n_rows:
            raise changed()

    def whole(self) -> pd.DataFrame:
        return self.frame.compute()
