"""Scoring every setting on every resample, and choosing one."""

import hashlib
import warnings
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rtree.base.arrays import Floats, Ints
from rtree.base.errors import ArgumentError, DataError, warn
from rtree.base.messages import counted
from rtree.folds.engine import Resample, run_trials
from rtree.frame.model_frame import ModelFrame
from rtree.frame.schema import Response
from rtree.models.predictions import as_class_table, labelled_responses
from rtree.models.train_method import Grid, Method, Prediction
from rtree.rcompat.random import independent_seed
from rtree.rcompat.sums import r_mean, r_var
from rtree.resampling.measures import BUILT_IN, confusion_counts
from rtree.resampling.tuned.control import TrainControl
from rtree.resampling.tuned.inputs import prepare

TOLERANCE_PERCENT = 1.5
SIZES_SHOWN = 6


class HeldOutPredictions(NamedTuple):
    """Predictions of held-out rows, end to end."""

    resamples: Ints
    settings: Ints
    rows: Ints
    observed: Floats
    predicted: Floats
    probabilities: Floats  # [row, class]; no columns unless they were asked for

    def take(self, chosen: Any) -> "HeldOutPredictions":
        return HeldOutPredictions(*(field[chosen] for field in self))

    def table(self, response: Response) -> pd.DataFrame:
        index = pd.RangeIndex(len(self.rows))
        pred = labelled_responses(self.predicted, response, index)
        obs = labelled_responses(self.observed, response, index)
        table = pd.DataFrame({"pred": pred, "obs": obs, "rowIndex": self.rows + 1})
        if not self.probabilities.shape[1]:
            return table
        return pd.concat(
            [table, as_class_table(self.probabilities.copy(), response, index)], axis=1
        )


class Scores(NamedTuple):
    """What resampling found, for the settings in the order of their grid."""

    measures: tuple[str, ...]
    # [setting, measure], over the resamples that have a score.
    means: Floats
    deviations: Floats
    counts: Ints
    # [resample, setting, measure]. None for pooled or out-of-bag scores.
    by_resample: Floats | None
    resample_names: tuple[str, ...]
    first_sizes: tuple[int, ...]
    # Equal for two searches only if their resamples are.
    fingerprint: str
    holds_single_rows: bool


# The scores, each setting's table of classes, and the predictions to keep.
Findings = tuple[Scores, Ints | None, HeldOutPredictions | None]


@dataclass(frozen=True, eq=False)
class Fitter:
    """What a worker needs to fit one resample. The rows are coded once for all."""

    rows: ModelFrame
    method: Method
    groups: list[Grid]
    arguments: dict[str, Any]
    sampling: str | None
    steps: tuple[str, ...]

    def __call__(self, resample: Resample, group: int) -> Any:
        """Return a prediction for each setting, the out-of-bag scores, or why the fit failed."""
        settings, x = self.groups[group], self.rows.x[:, resample.held_out]
        rows, preprocessing = prepare(self.rows.take(resample.training), self.sampling, self.steps)
        x = np.ascontiguousarray(preprocessing.apply(x) if preprocessing else x)
        arguments = with_own_seed(self.arguments)
        if not x.shape[1]:
            return self.method.score_out_of_bag(rows, settings[0], arguments)
        try:
            return self.method.predict_held_out(rows, x, settings, arguments)
        except DataError as error:
            return str(error)


def with_own_seed(arguments: dict[str, Any]) -> dict[str, Any]:
    """If the arguments have a `seed`, replace it by one drawn from the current stream."""
    return arguments | {"seed": independent_seed(None)} if "seed" in arguments else arguments


@dataclass(frozen=True, eq=False)
class Search:
    fitter: Fitter
    name: str
    control: TrainControl
    resamples: list[Resample]
    groups: list[list[int]]

    def run(self, seeds: list[int], n_jobs: int | None, executor: Any) -> Findings:
        failures: list[str] = []
        trials = run_trials(self.fitter, self.resamples, len(self.groups), seeds, n_jobs, executor)
        # One warning stands for those of all the fits.
        with warnings.catch_warnings(record=True) as caught, closing(trials):
            warnings.simplefilter("always")
            if self.control.method == "oob":
                findings: Findings = self._gather(list(trials), False), None, None
            else:
                findings = self._judge(self._predictions(trials, failures))
        if failures:
            warn(f"{counted(len(failures), 'fit')} failed, the first on {failures[0]}")
        if caught:
            first = min(str(own.message) for own in caught)
            warn(f"Resampling gave {counted(len(caught), 'warning')}, such as: {first}")
        return findings

    def _judge(self, predictions: Iterator[list[HeldOutPredictions]]) -> Findings:
        control, n_settings = self.control, sum(map(len, self.groups))
        n_classes = len(self.fitter.rows.response.levels)
        tables = np.zeros((n_settings, n_classes, n_classes), np.int64)
        is_pooled, scores, kept = control.method == "LOOCV", [], []
        for parts in predictions:
            if n_classes:
                tables += [
                    confusion_counts(own.predicted, own.observed, n_classes) for own in parts
                ]
            if is_pooled or control.savePredictions != "none":
                kept += parts
            if not is_pooled:
                scores.append(list(map(self._score, parts)))
        held_out = (
            HeldOutPredictions(*map(np.concatenate, zip(*kept, strict=True))) if kept else None
        )
        if is_pooled and held_out:
            scores = [
                [self._score(held_out.take(held_out.settings == at)) for at in range(n_settings)]
            ]
        return self._gather(scores, not is_pooled), tables if n_classes else None, held_out

    def _predictions(
        self, trials: Iterator[list[Any]], failures: list[str]
    ) -> Iterator[list[HeldOutPredictions]]:
        """Yield each resample's predictions, by setting. A failed fit predicts nothing."""
        y = self.fitter.rows.y
        width = len(self.fitter.rows.response.levels) * self.control.classProbs
        for number, results in enumerate(trials):
            rows, parts = np.arange(len(y))[self.resamples[number].held_out], {}
            for group, predictions in zip(self.groups, results, strict=True):
                if isinstance(predictions, str):
                    failures.append(f"{self.resamples[number].name}: {predictions}")
                    blank = np.full((len(rows), width + 1), np.nan)
                    predictions = [Prediction(blank[:, 0], blank[:, 1:])] * len(group)
                for at, (values, chances) in zip(group, predictions, strict=True):
                    labels = np.full(len(rows), number), np.full(len(rows), at)
                    chances = chances if width else np.empty((len(rows), 0))
                    parts[at] = HeldOutPredictions(*labels, rows, y[rows], values, chances)
            if self.control.verboseIter:
                print(f"- {self.resamples[number].name}", flush=True)
            yield [parts[at] for at in sorted(parts)]
        if len(failures) == len(self.resamples) * len(self.groups):
            raise DataError(f"Every fit failed. The first was on {failures[0]}")

    def _score(self, part: HeldOutPredictions) -> dict[str, float]:
        summary, rows = self.control.summaryFunction, self.fitter.rows
        response = rows.response
        if isinstance(summary, str):
            prediction = Prediction(part.predicted, part.probabilities)
            return BUILT_IN[summary](prediction, part.observed, len(response.levels))
        if np.isnan(part.predicted).all():
            return {}
        data = part.table(response)
        if rows.weights is not None:
            data["weights"] = rows.weights[part.rows]
        scores = summary(data, list(response.dtype.categories) or None, self.name)
        try:
            return {str(name): float(value) for name, value in scores.items()}
        except (AttributeError, TypeError, ValueError):
            raise ArgumentError(
                f'summaryFunction must return named numbers, such as {{"F1": 0.8}}, not {scores!r}.'
            ) from None

    def _gather(self, scores: list[list[dict[str, float]]], by_resample: bool) -> Scores:
        measures = tuple(dict.fromkeys(name for row in scores for own in row for name in own))
        if not measures:
            raise ArgumentError("summaryFunction returned no scores.")
        cube = np.array([[[own.get(m, np.nan) for m in measures] for own in row] for row in scores])
        counts = np.sum(~np.isnan(cube), axis=0)
        # R parity: the mean is divided in 80 bits, which decides ties between settings.
        means = np.apply_along_axis(
            lambda own: r_mean(own[~np.isnan(own)], corrected=False), 0, cube
        )
        deviations = np.apply_along_axis(lambda own: r_var(own[~np.isnan(own)]) ** 0.5, 0, cube)
        every, digest = np.arange(len(self.fitter.rows.y)), hashlib.sha256()
        for _, *parts in sorted(self.resamples, key=lambda own: own.name):
            for part in parts:
                digest.update(np.bincount(every[part], minlength=len(every)).astype("<i4").data)
        sizes = [[len(every[part]) for part in own[1:]] for own in self.resamples]
        return Scores(
            measures,
            means,
            deviations,
            counts,
            cube if by_resample else None,
            tuple(own.name for own in self.resamples) if by_resample else (),
            tuple(own[0] for own in sizes[: SIZES_SHOWN + 1]),
            digest.hexdigest(),
            any(own[1] == 1 for own in sizes),
        )


def choose(
    scores: Scores, metric: str, maximize: bool, rule: str, simplest_first: list[int]
) -> int:
    """Return the position of the simplest setting that the rule accepts."""
    column = scores.measures.index(metric)
    losses = scores.means[simplest_first, column] * (-1 if maximize else 1)
    if np.isnan(losses).all():
        raise DataError(
            f"No setting has a value of {metric} in any resample. "
            "Use fewer and larger folds, or another metric."
        )
    at = int(np.nanargmin(losses))
    best = simplest_first[at]
    accepted = losses <= losses[at]
    if rule == "oneSE":
        if scores.by_resample is None:
            raise ArgumentError('selectionFunction="oneSE" needs the scores of several resamples.')
        error = scores.deviations[best, column] / scores.counts[best, column] ** 0.5
        accepted |= losses <= losses[at] + error
    elif rule == "tolerance" and losses[at]:
        accepted |= (losses - losses[at]) / abs(losses[at]) * 100 < TOLERANCE_PERCENT
    return simplest_first[int(accepted.argmax())]
