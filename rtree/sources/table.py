"""What every source offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Self, TypeVar

import pandas as pd

from rtree.base.errors import DataError, LimitError
from rtree.base.messages import counted
from rtree.base.threads import progress
from rtree.sources.sizes import BYTES_PER_CELL, DEFAULT_MEMORY, spell_size

Batches = Iterator[pd.DataFrame]
Result = TypeVar("Result")
CELLS_PER_BATCH = 2**21


class LazyTable(ABC):
    """A table that is read on demand. `select` comes first, once; then any number of passes."""

    names: list[str]  # of all its columns
    is_read_once = False  # so that it cannot be opened again
    # Set by `select`.
    selected: list[str]
    n_rows: int
    memory: int
    # The Dask client whose workers hold the rows, if they do.
    client: Any = None

    def select(self, names: Sequence[str], memory: int = DEFAULT_MEMORY) -> Self:
        """Choose the columns to read, and count the rows."""
        # Without any column, the rows would be lost too.
        self.selected, self.memory = list(names) or self.names[:1], memory
        self.n_rows = self._count_rows()
        return self

    @abstractmethod
    def _count_rows(self) -> int: ...

    @abstractmethod
    def batches(self) -> Iterator[pd.DataFrame]:
        """Yield the same rows in the same order each time, or else raise `changed`."""

    def numbered_batches(self) -> Batches:
        with progress(self.n_rows, "row") as advance:
            for batch in numbered(self.batches(), 0):
                yield batch
                advance(len(batch))

    def map_parts(self, function: Callable[[Batches], Result]) -> list[Result]:
        """Apply a function to the numbered batches of each part of the table, where it lies."""
        return [function(self.numbered_batches())]

    @abstractmethod
    def whole(self) -> pd.DataFrame: ...

    def close(self) -> None:  # noqa: B027
        """Free any temporary data."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: Any) -> None:
        self.close()

    @property
    def n_bytes(self) -> int:
        return self.n_rows * len(self.selected) * BYTES_PER_CELL

    @property
    def fits(self) -> bool:
        return self.n_bytes <= self.memory

    def load(self, remedy: str) -> pd.DataFrame:
        """Return the selected columns, if they fit. `remedy` may hold ``{size}``."""
        if not self.fits:
            raise self.too_large(remedy)
        return self.whole()

    def too_large(self, remedy: str) -> LimitError:
        size = spell_size(self.n_bytes)
        return LimitError(
            f"The table has {counted(self.n_rows, 'row')} of "
            f"{counted(len(self.selected), 'column')} to read, or {size} in memory, and the limit "
            f"is {spell_size(self.memory)}. {remedy.replace('{size}', size)}"
        )


def numbered(batches: Iterable[pd.DataFrame], start: int) -> Batches:
    """Index the rows by their place in the table."""
    for batch in filter(len, batches):
        yield batch.set_axis(pd.RangeIndex(start, start := start + len(batch)))


def changed(what: str = "The data") -> DataError:
    return DataError(f"{what} changed while being read. Use a copy that nothing writes to.")
