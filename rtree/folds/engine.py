"""Fit on some rows and predict the others, many times over: in turn, on threads or on a cluster."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rtree.base.arrays import Flags, Ints
from rtree.base.errors import ArgumentError
from rtree.base.executors import map_on_executor
from rtree.base.threads import ordered_map, progress
from rtree.rcompat.random import private_stream


class Resample(NamedTuple):
    name: str
    # Masks, or positions where rows repeat or their order matters.
    training: Flags | Ints
    held_out: Flags | Ints

    @classmethod
    def of(cls, name: str, training: Flags | Ints, n_rows: int) -> "Resample":
        """Hold out every row that is not trained on."""
        held_out = np.ones(n_rows, bool)
        held_out[training] = False
        if held_out.all() or not held_out.any():
            lacking = "train" if held_out.any() else "test"
            raise ArgumentError(f"The resample {name!r} leaves no rows to {lacking} on.")
        return cls(name, training, held_out)


class FoldResamples(Sequence[Resample]):
    """A resample for each fold that has rows. Its masks are made only when it is reached."""

    def __init__(self, folds: Ints) -> None:
        self._folds, self._labels = folds, np.unique(folds)

    def __len__(self) -> int:
        return len(self._labels)

    def __getitem__(self, position: Any) -> Any:
        held_out = self._folds == self._labels[position]
        return Resample(f"Fold{position + 1}", ~held_out, held_out)


class Trial(NamedTuple):
    """One fit."""

    resample: Resample
    candidate: int
    seed: int | None  # of a stream of its own, so that the order of the trials cannot matter


@dataclass(frozen=True)
class _Job:
    evaluate: Callable[[Resample, int], Any]

    def run(self, trial: Trial) -> tuple[Any]:
        with nullcontext() if trial.seed is None else private_stream(trial.seed):
            return (self.evaluate(trial.resample, trial.candidate),)


def run_trials(
    evaluate: Callable[[Resample, int], Any],
    resamples: Sequence[Resample],
    n_candidates: int,
    seeds: Sequence[int] | None = None,
    n_jobs: int | None = 1,
    executor: Any = None,
) -> Generator[list[Any], None, None]:
    """Yield, for each resample in turn, what `evaluate` returns for each candidate."""
    job, own_seeds = _Job(evaluate), iter(seeds or ())
    trials = (
        Trial(resample, candidate, next(own_seeds, None))
        for resample in resamples
        for candidate in range(n_candidates)
    )
    results: Any = (
        ordered_map(job.run, trials, n_jobs)
        if executor is None
        else map_on_executor(executor, job, trials)
    )
    with progress(len(resamples) * n_candidates, "fit") as advance, closing(results):
        batch = []
        for (result,) in results:
            batch.append(result)
            advance(1)
            if len(batch) == n_candidates:
                yield batch
                batch = []
