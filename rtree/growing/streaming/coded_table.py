"""The rows of a fit, binned and kept in partitions on disk. Learners read them by a `Pass`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

import numpy as np

from rtree.base.arrays import Ints
from rtree.base.errors import LimitError
from rtree.base.threads import ordered_map, progress, thread_count
from rtree.frame.batched_frame import BatchedFrame, Recodings, Rows, Settled
from rtree.growing.binning import MOST_BINS, Bins, binned, find_bins
from rtree.growing.streaming.partitions import Partition, Spill
from rtree.sources.sizes import BYTES_PER_CELL

Tables = TypeVar("Tables")
# Stores a partition's ``codes[variable, row]``, from `binned`, as a learner wants to read them.
Layout = Callable[[Partition, Ints, Bins], None]

MOST_PARTITION_ROWS, FEWEST_PARTITION_ROWS = 2**19, 2**7
MOST_PARTITION_BYTES = 2**27
PARTITIONS_IN_MEMORY = 4


class Pass(ABC, Generic[Tables]):
    """Adds up tables over the partitions. It holds plain data, so that it can be sent to them.

    Tables are integers, minima or maxima, which do not depend on how the rows are divided.
    """

    # If `add` uses one thread, several partitions are added at once, each to tables of its own.
    takes_one_thread: ClassVar[bool] = False

    @abstractmethod
    def start(self) -> Tables:
        """Return the tables of no rows."""

    @abstractmethod
    def add(self, tables: Tables, partition: Partition, threads: int) -> None: ...

    @abstractmethod
    def merge(self, tables: Tables, others: Tables) -> None:
        """Add in the tables of other partitions, which were filled elsewhere."""


@dataclass(eq=False)
class CodedTable:
    """A partition has "x" and "y", any "weights" and "offset", and what the `Layout` stores."""

    frame: Settled
    bins: Bins
    memory: int
    threads: int
    partitions: list[Partition]
    spill: Spill

    def run(self, step: Pass[Tables]) -> Tables:
        with progress(self.frame.n_rows, "row") as advance:
            return run_pass(step, self.partitions, self.threads, advance)

    def attach(self, name: str, by_row: np.ndarray) -> None:
        """Give each partition its part of a vector, such as the rows' folds."""
        for partition in self.partitions:
            partition[name] = by_row[partition.start : partition.start + partition.n_rows]

    def drop(self, *names: str) -> None:
        """Free the disk of arrays that no later pass reads."""
        self.spill.drop(names, self.partitions)

    @property
    def n_unordered_levels(self) -> Ints:
        return np.diff(self.bins.level_starts)


def run_pass(
    step: Pass[Tables], partitions: list[Partition], threads: int, advance: Callable[[int], object]
) -> Tables:
    tables = step.start()

    def work(partition: Partition) -> tuple[Tables, int]:
        own = step.start() if step.takes_one_thread else tables
        step.add(own, partition, 1 if step.takes_one_thread else threads)
        return own, partition.n_rows

    for own, n_rows in ordered_map(work, partitions, threads if step.takes_one_thread else 1):
        if step.takes_one_thread:
            step.merge(tables, own)
        advance(n_rows)
    return tables


@contextmanager
def coded_table(frame: BatchedFrame, layout: Layout, n_jobs: int | None) -> Iterator[CodedTable]:
    """Spill and code the rows. The temporary files go when the block ends, however it does."""
    memory, threads = frame.table.memory, thread_count(n_jobs)
    most_bytes = min(memory // PARTITIONS_IN_MEMORY, MOST_PARTITION_BYTES)
    size = most_bytes // (BYTES_PER_CELL * frame.n_predictors)
    size = min(max(size, FEWEST_PARTITION_ROWS), MOST_PARTITION_ROWS)
    if frame.table.client is not None:
        from rtree.growing.streaming.cluster import ClusterTable

        with closing(ClusterTable(frame, layout, size, threads)) as on_cluster:
            yield on_cluster
        return
    with closing(Spill()) as spill, closing(frame.batches()) as batches:
        partitions = spilled(batches, size, spill)
        frame.table.close()
        settled = frame.settle()
        table = CodedTable(settled, bins_of(settled, threads), memory, threads, partitions, spill)
        table.run(Coding(settled.recodings, table.bins, layout))
        yield table


def spilled(batches: Iterable[Rows], size: int, spill: Spill, start: int = 0) -> list[Partition]:
    """Write the rows as partitions of one size. Each is written while the next is being read."""

    def write(first_row: int, arrays: dict[str, np.ndarray]) -> Partition:
        partition = Partition(spill, first_row, len(arrays["y"]))
        for name, array in arrays.items():
            partition[name] = array
        return partition

    writes: list[Future[Partition]] = []
    with ThreadPoolExecutor(1, thread_name_prefix="rtree") as writer:
        for arrays in _regrouped(batches, size):
            if writes:
                writes[-1].result()  # Its buffer is the next to be filled.
            writes.append(writer.submit(write, start + size * len(writes), arrays))
    return [each.result() for each in writes]


def _regrouped(batches: Iterable[Rows], size: int) -> Iterator[dict[str, np.ndarray]]:
    """Yield the arrays of `size` rows at a time, in two buffers that take turns."""
    held: dict[str, np.ndarray] = {}
    spare: dict[str, np.ndarray] = {}
    n_held = 0
    for rows in batches:
        arrays = {name: own for name, own in rows._asdict().items() if own is not None}
        at = 0
        while count := min(size - n_held, len(rows.y) - at):
            held = held or {name: np.empty((*own.shape[:-1], size)) for name, own in arrays.items()}
            for name, array in arrays.items():
                held[name][..., n_held : n_held + count] = array[..., at : at + count]
            at, n_held = at + count, n_held + count
            if n_held == size:
                yield held
                held, spare, n_held = spare, held, 0
    if n_held:
        yield {name: array[..., :n_held] for name, array in held.items()}


def bins_of(frame: Settled, threads: int) -> Bins:
    """Bin numbers and ordered factors by the sample. A level of another factor is its own bin."""
    schema, x = frame.sample.schema, frame.sample.x
    n_levels = np.where(schema.is_ordered, 0, schema.n_levels)
    at = int(n_levels.argmax())
    if n_levels[at] >= MOST_BINS:
        raise LimitError(
            f"{schema.names[at]!r} has {n_levels[at]:,} levels. In a table that is larger than "
            f"memory= the limit is {MOST_BINS - 1:,}. Leave it out, or group its values."
        )
    bins = find_bins(x, n_levels, np.arange(x.shape[1]), threads)
    of_level = np.arange(n_levels.sum()) - bins.level_starts[:-1].repeat(n_levels)
    return bins._replace(counts=np.where(n_levels, n_levels + 1, bins.counts), of_level=of_level)


@dataclass(frozen=True)
class Coding(Pass[None]):
    recodings: Recodings
    bins: Bins
    layout: Layout

    def start(self) -> None:
        return None

    def add(self, tables: None, partition: Partition, threads: int) -> None:
        x = partition["x"]
        for at, recode in self.recodings.items():
            values = partition["y"] if at is None else x[at]
            values[:] = recode(values)
        self.layout(partition, binned(x, self.bins, threads), self.bins)

    def merge(self, tables: None, others: None) -> None:
        return None
