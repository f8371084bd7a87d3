"""The columns of a pandas frame by position, as cheaply as its public interface allows."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

PLAIN_NUMBERS = {type(np.dtype(name)) for name in ("f8", "f4", "i8", "i4", "i2", "i1", "u1")}
# pandas builds a Series for each column that is asked for. In a short, wide frame that costs more
# than the column's own work, so numbers of one dtype are taken out a block at a time.
COLUMNS_PER_BLOCK = 256
FEWEST_COLUMNS = 16
MOST_ROWS = 2048


class PandasColumns:
    def __init__(self, frame: pd.DataFrame) -> None:
        self._frame = frame
        self._is_short_and_wide = len(frame) <= MOST_ROWS and len(frame.columns) >= FEWEST_COLUMNS
        # Only the latest block is held, and none is taken twice.
        self._block: dict[int, np.ndarray] = {}
        self._blocks_taken: set[int] = set()

    @cached_property
    def labels(self) -> list[Any]:
        return np.asarray(self._frame.columns, object).tolist()

    @cached_property
    def dtypes(self) -> list[type]:
        return list(map(type, self._frame.dtypes.tolist()))

    def array(self, position: int) -> Any:
        """Return a column as a numpy or pandas array, which may be a view."""
        start = position - position % COLUMNS_PER_BLOCK
        if self._is_short_and_wide and start not in self._blocks_taken:
            self._take_block(start)
        if position in self._block:
            return self._block[position]
        frame = self._frame
        series = (
            frame[self.labels[position]] if frame.columns.is_unique else frame.iloc[:, position]
        )
        return series.values if isinstance(series.dtype, np.dtype) else series.array

    def _take_block(self, start: int) -> None:
        self._blocks_taken.add(start)
        dtypes, self._block = self.dtypes[start : start + COLUMNS_PER_BLOCK], {}
        for dtype in PLAIN_NUMBERS.intersection(dtypes):
            if dtypes.count(dtype) >= FEWEST_COLUMNS:
                positions = [start + at for at, own in enumerate(dtypes) if own is dtype]
                self._block.update(zip(positions, self.take(positions).to_numpy().T, strict=True))

    def take(self, positions: Any) -> pd.DataFrame:
        """Return the columns at ascending positions, without a copy if they are adjacent."""
        first, last = positions[0], positions[-1]
        are_adjacent = last - first < len(positions)
        return self._frame.iloc[:, slice(first, last + 1) if are_adjacent else positions]
