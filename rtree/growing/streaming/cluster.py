"""A coded table whose partitions stay on the workers of a Dask cluster.

Each part of the Dask frame is coded into the temporary files of one worker. A pass is sent to the
workers, and only its tables come back. If a worker is lost, its parts are coded again elsewhere,
and catch up from the earlier decisions, which a pass can carry.
"""

import uuid
from collections import defaultdict
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple, cast

import numpy as np
from distributed import KilledWorker, get_worker

from rtree.base.errors import RtreeError
from rtree.base.threads import progress
from rtree.frame.batched_frame import BatchedFrame
from rtree.growing.streaming.coded_table import (
    CodedTable,
    Coding,
    Layout,
    Pass,
    Tables,
    bins_of,
    run_pass,
    spilled,
)
from rtree.growing.streaming.partitions import Partition, Spill
from rtree.sources.dask_frames import DaskTable
from rtree.sources.table import Batches

MOST_LOSSES_IN_A_PASS = 5
SECONDS_BETWEEN_CHECKS = 1


class _Held(NamedTuple):
    spill: Spill
    parts: dict[int, list[Partition]]


# In a worker, by the key of each table.
_held: dict[str, _Held] = {}


class ClusterTable(CodedTable):
    def __init__(self, frame: BatchedFrame, layout: Layout, size: int, threads: int) -> None:
        self._source, self._key = cast(DaskTable, frame.table), uuid.uuid4().hex
        sizes, settled = frame.count_parts(), frame.settle()
        super().__init__(
            settled, bins_of(settled, threads), frame.table.memory, threads, [], Spill()
        )
        starts = accumulate(sizes, initial=0)
        spans = (range(start, start + size) for start, size in zip(starts, sizes, strict=False))
        self._rows = {part: rows for part, rows in enumerate(spans) if rows}
        coding = Coding(settled.recodings, self.bins, layout)
        self._code = partial(_code_part, self._key, frame, size, coding)
        self._workers: dict[int, str] = {}  # the address that holds each part
        self._attached: dict[str, np.ndarray] = {}
        self._unsent: dict[int, list[str]] = {}

    def run(self, step: Pass[Tables]) -> Tables:
        tables, left, client = step.start(), set(self._rows), self._source.client
        with progress(self.frame.n_rows, "row") as advance:
            for _ in range(MOST_LOSSES_IN_A_PASS + 1):
                futures = self._submit(step, left)
                try:
                    for worker, (parts, future) in futures.items():
                        if (found := self._result(worker, future)) is None:
                            self._workers = {p: w for p, w in self._workers.items() if w != worker}
                            continue
                        step.merge(tables, found[0])
                        left -= parts
                        advance(sum(len(self._rows[part]) for part in parts))
                finally:
                    client.cancel([future for _, future in futures.values() if not future.done()])
                if not left:
                    return tables
        raise RtreeError(
            "The cluster keeps losing workers. If they run out of memory, pass a smaller memory=."
        )

    def attach(self, name: str, by_row: np.ndarray) -> None:
        self._attached[name] = by_row
        for names in self._unsent.values():
            names.append(name)

    def drop(self, *names: str) -> None:
        self._source.client.run(_drop, self._key, names, on_error="ignore")

    def close(self) -> None:
        with suppress(OSError):  # A cluster that is gone holds nothing.
            self._source.client.run(_close, self._key, on_error="ignore")

    def _submit(self, step: Pass[Tables], parts: set[int]) -> dict[str, tuple[set[int], Any]]:
        """Send a pass to the workers that hold some parts, first coding any that none holds."""
        if unheld := {p: (p, self._rows[p].start) for p in sorted(parts - self._workers.keys())}:
            self._workers |= zip(unheld, self._source.on_workers(self._code, unheld), strict=True)
            self._unsent |= {part: list(self._attached) for part in unheld}
        by_worker: dict[str, dict[int, dict[str, np.ndarray]]] = defaultdict(dict)
        for part in sorted(parts):
            rows, names, self._unsent[part] = self._rows[part], self._unsent[part], []
            vectors = {name: self._attached[name][rows.start : rows.stop] for name in names}
            by_worker[self._workers[part]][part] = vectors
        submit = partial(self._source.client.submit, pure=False)
        # Dask would search a task's arguments, and take their named tuples apart.
        return {
            worker: (set(own), submit(_WorkerTask(self._key, step, own), workers=[worker]))
            for worker, own in by_worker.items()
        }

    def _result(self, worker: str, future: Any) -> tuple[Any] | None:
        """Wait for a worker's tables. Return None if it is lost."""
        while True:
            try:
                return future.result(timeout=SECONDS_BETWEEN_CHECKS)
            except TimeoutError:
                if worker not in self._source.client.nthreads():
                    return None
            except (CancelledError, KilledWorker):
                return None


class _WorkerTask:
    """A pass over one worker's parts, with any attached vectors that they still lack."""

    def __init__(self, key: str, step: Pass[Any], parts: dict[int, dict[str, np.ndarray]]) -> None:
        self._key, self._step, self._parts = key, step, parts

    def __call__(self) -> tuple[Any] | None:
        held = _held[self._key].parts if self._key in _held else {}
        if not held.keys() >= self._parts.keys():
            return None  # A new worker has the address of a lost one.
        for part, vectors in self._parts.items():
            for partition in held[part]:
                first = partition.start - held[part][0].start
                for name, vector in vectors.items():
                    partition[name] = vector[first : first + partition.n_rows]
        partitions = [partition for part in self._parts for partition in held[part]]
        return (run_pass(self._step, partitions, get_worker().state.nthreads, bool),)


def _code_part(
    key: str,
    frame: BatchedFrame,
    size: int,
    coding: Coding,
    batches: Batches,
    part: int,
    start: int,
) -> str:
    held = _held.setdefault(key, _Held(Spill(), {}))
    partitions = spilled(frame.encoded(batches), size, held.spill, start)
    run_pass(coding, partitions, 1, bool)
    held.parts[part] = partitions
    return str(get_worker().address)


def _drop(key: str, names: tuple[str, ...]) -> None:
    if held := _held.get(key):
        held.spill.drop(names, [partition for part in held.parts.values() for partition in part])


def _close(key: str) -> None:
    if held := _held.pop(key, None):
        held.spill.close()
