"""Comparing learners and their settings on the same folds."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from rtree.base.arguments import check_choice, check_count, checked
from rtree.base.arrays import Floats, Ints
from rtree.base.errors import ArgumentError, DataError, warn
from rtree.base.messages import counted
from rtree.columns.coercion import as_factor, used_codes
from rtree.columns.source import Source, as_pandas
from rtree.evaluation.outcomes import read_response
from rtree.folds.dealing import by_rarity, stratified_folds
from rtree.folds.engine import Resample, run_trials
from rtree.formulas.scope import Scope
from rtree.formulas.syntax import names_in
from rtree.formulas.terms import read_formula
from rtree.frame.rows import read_vector
from rtree.frame.schema import Response
from rtree.frame.sources import in_memory
from rtree.metrics.confusion import count_pairs, kappa
from rtree.metrics.probabilities import brier_score, quantile_bins
from rtree.metrics.ranking import rank_scores
from rtree.models.fit import Fit
from rtree.rcompat.labels import label_of
from rtree.rcompat.random import independent_seed
from rtree.resampling.candidates import Candidate, LearnerFunction, list_candidates
from rtree.resampling.fold_design import FoldDesign, resamples_of_folds
from rtree.resampling.repeats.search import find_groups, identifying_columns
from rtree.resampling.strata import require_complete

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Metric = Literal["auc", "brier", "accuracy", "kappa", "rmse", "mae"]

LOWER_IS_BETTER = ("brier", "rmse", "mae")
NUMERIC_STRATA = 5


@dataclass(frozen=True, eq=False, repr=False)
class CrossValidation:
    """The result of `cross_validate`.

    Attributes:
        table: A row per learner and setting, with each measure's mean over the folds and its
            standard error.
        best: The row of `table` with the best `metric`.
        best_settings: That row's values from the grid, as a dict to pass to its learner.
        scores: A row per learner, setting and fold.
        folds: The fold that tests each row, from 1. With `time`, 0 for a row that none tests.
        n_groups: The number of groups that were given or found, or None.
        metric, positive, seed: The measure that picks the best, the event, and the seed that
            repeats the result.

    Methods:
        plot
    """

    # A row per learner and setting: each measure's mean over the folds, and its standard error.
    table: pd.DataFrame
    # A row per learner, setting and fold.
    scores: pd.DataFrame
    # The fold that tests each row, from 1. With `time`, 0 for a row that none tests.
    folds: pd.Series
    settings: tuple[dict[str, Any], ...]
    metric: str
    positive: Any
    seed: int
    is_forward: bool = False
    n_groups: int | None = None

    @property
    def best(self) -> pd.Series:
        """The row of `table` with the best `metric`."""
        means = self.table[self.metric]
        return self.table.loc[means.idxmin() if self.metric in LOWER_IS_BETTER else means.idxmax()]

    @property
    def best_settings(self) -> dict[str, Any]:
        """The best row's values from the grid, ready to pass to its learner."""
        return dict(self.settings[self.best.name])

    @checked
    def plot(self, metric: Metric | None = None, *, ax: "Axes | None" = None) -> "Axes":
        """Draw each learner and setting's mean score, with its standard error.

        Args:
            metric: The measure. By default the one that picks the best.
            ax: The Axes to draw on.
        """
        from rtree.plots.tuning import plot_scores

        measures = [name for name in self.table if f"{name}_se" in self.table]
        shown = check_choice("metric", metric or self.metric, measures)
        table, settings = self.table, list(map(_spell, self.settings))
        return plot_scores(
            table["learner"], settings, table[shown], table[f"{shown}_se"], shown, ax
        )

    def __repr__(self) -> str:
        event = "" if self.positive is None else f", positive class: {label_of(self.positive)}"
        best = f"{self.best['learner']} {_spell(self.best_settings)}".strip()
        table = self.table.to_string(index=False, na_rep="", float_format="{:.4g}".format)
        groups = f" in {counted(self.n_groups, 'group')}" if self.n_groups else ""
        rows = counted(len(self.folds), "row") + groups + ", forward in time" * self.is_forward
        return (
            f"{self.folds.max()}-fold cross-validation on {rows}{event}"
            f"\n\n{table}\n\nBest by {self.metric}: {best}"
        )


@checked
def cross_validate(
    formula: str,
    data: Any,
    learners: LearnerFunction
    | Fit
    | Sequence[LearnerFunction | Fit]
    | Mapping[str, LearnerFunction | Fit],
    *,
    grid: Mapping[str, Iterable[Any]] | None = None,
    folds: Any = 10,
    group: Any = None,
    time: Any = None,
    metric: Metric | None = None,
    positive: object = None,
    seed: int | None = None,
) -> CrossValidation:
    """Compare learners, and settings of them, on the same stratified folds.

    The result has a `table` of mean scores with standard errors, the `scores` of every fold, `best`
    and `best_settings`, and plots. The best of many scores is a little flattering: judge the
    winner on rows that were not used here.

    Args:
        formula: R's formula, as text.
        data: The table of rows.
        learners: A function such as `rpart`, a list of them, or a dict of them by name. Fix other
            arguments with `functools.partial`. Each is called as ``learner(formula, data=rows)``.
            One with a ``family`` is given "binomial" for two classes. A fit stands for its learner,
            with the arguments that it was made with.
        grid: Values to try, by argument. Each learner tries every combination of those it takes.
        folds: How many parts to cut the rows into. Each gets its share of every class, or of every
            range of a numeric response. Or your own folds: a label for each row, a column's name,
            or a dict of masks from `createFolds` or `groupKFold`.
        group: Whose each row is, such as the customer: a column's name, or a value for each row.
            No model is tested on a group that it was trained on. Without `group`, `time` or your
            own folds, repeated customers are looked for, as by `report`.
        time: Each row's period, given in the same way. The later periods are cut into at most
            `folds` blocks, each tested by a model of the periods before it. Neither column is among
            the predictors that "." stands for, and rows that lack either are left out.
        metric: What picks the best. By default "auc" for two classes, "accuracy" for more and
            "rmse" for numbers.
        positive: The event, if there are two classes. By default yes, true or 1, or else the rarer.
        seed: Repeats the folds, and the fits of learners that take a seed.

    >>> import rtree as rt
    >>> iris = rt.data("iris")
    >>> result = rt.cross_validate("Species ~ .", iris, rt.rpart, grid={"maxdepth": [1, 2]}, seed=1)
    >>> result.best_settings
    {'maxdepth': 2}
    """
    candidates = list_candidates(learners, {} if grid is None else grid)
    frame = as_pandas(in_memory(formula, data, folds))
    source = Source(frame)
    given = None if isinstance(folds, Real) else _read_folds(folds, source)
    if given is not None and (group is not None or time is not None):
        raise ArgumentError("With group or time, folds must be a number: they decide the folds.")
    design = FoldDesign.read(group, time, source)
    if isinstance(folds, str):
        frame = frame.drop(columns=folds, errors="ignore")
    formula, frame = design.without_columns(formula, frame)
    response, y, rows = read_response(formula, Scope(Source(frame)), "as_is")
    is_placed = design.is_placed(rows)
    y, rows = y[is_placed], rows[is_placed]
    task = _Task(formula, frame.iloc[rows], response, y, _event(response, y, positive))
    metric_name = check_choice("metric", metric or task.measures[0], task.measures)
    seed = independent_seed(seed)
    if given is None:
        n_folds, design = check_count("folds", folds, 2), design.take(rows)
        if group is None and time is None:
            design = design._replace(groups=task.repeated_rows())
        resamples = task.deal(n_folds, design, seed)
    else:
        resamples = resamples_of_folds(given[rows].astype(np.int64))
    table, scores = _tabulate(candidates, task.run(candidates, resamples, seed), task.measures)
    fold_of = sum((at + 1) * own.held_out for at, own in enumerate(resamples))
    return CrossValidation(
        table,
        scores,
        pd.Series(fold_of, task.frame.index, name="fold"),
        tuple(candidate.settings for candidate in candidates),
        metric_name,
        None if task.event is None else response.value(task.event),
        seed,
        time is not None,
        None if design.groups is None else len(np.unique(design.groups)),
    )


@dataclass(frozen=True)
class _Task:
    """The rows to learn from, and how predictions of them are judged."""

    formula: str
    frame: pd.DataFrame
    response: Response
    y: Floats
    event: int | None

    @property
    def measures(self) -> list[str]:
        if not self.response.levels:
            return ["rmse", "mae"]
        return (
            ["accuracy", "kappa"] if self.event is None else ["auc", "brier", "accuracy", "kappa"]
        )

    def repeated_rows(self) -> Ints | None:
        source, rows = Source(self.frame), np.arange(len(self.y))
        formula = read_formula(self.formula, source.names)
        assert formula.response is not None
        table = identifying_columns(source, rows, set(names_in(formula.response)), {})
        read = {name for node in formula.variables for name in names_in(node)}
        predictors = {name: column for name, column in table.items() if name in read}
        return find_groups(predictors, table, self.y, bool(self.response.levels))

    def deal(self, n_folds: int, design: FoldDesign, seed: int) -> list[Resample]:
        rng = np.random.default_rng(seed)
        if design.periods is not None or design.groups is not None:
            classes = by_rarity(self.y) if self.response.levels else np.zeros(len(self.y), np.int64)
            return design.resamples(classes, n_folds, rng)
        most, limit = len(self.y), "rows"
        if self.event is not None:
            most, limit = (
                int(np.unique(self.y, return_counts=True)[1].min()),
                "rows of the rarer class",
            )
        if n_folds > most:
            raise DataError(f"{n_folds} folds need as many {limit}, not {most}. Use fewer folds.")
        strata = self.y if self.response.levels else quantile_bins(self.y, NUMERIC_STRATA)
        return resamples_of_folds(stratified_folds(strata.astype(np.int64), n_folds, rng))

    def run(self, candidates: list[Candidate], resamples: list[Resample], seed: int) -> Floats:
        """Return ``scores[candidate, fold, measure]``."""
        defaults = {"seed": seed} | ({} if self.event is None else {"family": "binomial"})

        def evaluate(resample: Resample, at: int) -> Floats:
            fit = candidates[at].fit(self.formula, self.frame[resample.training], defaults)
            return self._predict(fit, self.frame[resample.held_out])

        n_unscored = 0
        scores = np.empty((len(candidates), len(resamples), len(self.measures)))
        with closing(run_trials(evaluate, resamples, len(candidates))) as trials:
            for fold, predictions in enumerate(trials):
                scored = ~np.isnan(predictions).any(axis=(0, 1))
                n_unscored += int(np.count_nonzero(~scored))
                actual = self.y[resamples[fold].held_out][scored]
                if len(np.unique(actual)) < (1 if self.event is None else 2):
                    raise DataError(
                        f"Fold {fold + 1} lacks a class, or predictions, so it cannot be judged. "
                        "Fill the missing values, or use fewer folds."
                    )
                scores[:, fold] = [self._score(each[:, scored], actual) for each in predictions]
        if n_unscored:
            warn(
                f"A learner gave no prediction for {counted(n_unscored, 'row')}, as glm does for "
                "missing values and unseen levels. Those rows are left out of every score."
            )
        return scores

    def _predict(self, fit: Any, rows: pd.DataFrame) -> Floats:
        """Return the numbers or class codes, above the event's probabilities if there is one."""
        if not self.response.levels:
            # A learner of the user's own may return another library's model.
            return np.array([getattr(fit, "predict_numbers", fit.predict)(rows)], np.float64)
        classes = self.response.dtype.categories
        codes = classes.get_indexer(np.asarray(fit.predict(rows, type="class")))
        predicted = [np.where(codes < 0, np.nan, codes)]
        if self.event is not None:
            predicted.append(fit.predict(rows, type="prob").loc[:, classes[self.event]])
        return np.array(predicted, np.float64)

    def _score(self, predicted: Floats, actual: Floats) -> list[float]:
        if not self.response.levels:
            errors = predicted[0] - actual
            return [np.sqrt(np.mean(errors**2)), np.mean(np.abs(errors))]
        n_classes = len(self.response.levels)
        counts = count_pairs(predicted[0].astype(int), actual.astype(int), n_classes)
        of_classes = [np.trace(counts) / len(actual), kappa(counts)]
        if self.event is None:
            return of_classes
        chances, is_event = predicted[1], actual == self.event
        return [rank_scores(chances, is_event).auc(), brier_score(chances, is_event), *of_classes]


def _read_folds(folds: Any, source: Source) -> Floats:
    """Return a code for each row's fold. Masks may mark either side of their folds."""
    if not isinstance(folds, Mapping):
        labels = require_complete(read_vector(folds, "folds", source), "folds")
        return as_factor(labels, "folds").values
    masks = [read_vector(mask, f"folds[{name!r}]", source) for name, mask in folds.items()]
    if masks and all(mask.kind == "logical" for mask in masks):
        marked = np.array([mask.values == 1 for mask in masks])
        for held_out in (marked, ~marked):
            if (held_out.sum(axis=0) == 1).all():
                return held_out.argmax(axis=0).astype(np.float64)
    raise ArgumentError(
        "folds must be boolean masks that put each row in one fold. For repeated or overlapping "
        "resamples, use train() with trainControl(index=)."
    )


def _event(response: Response, y: Floats, positive: object) -> int | None:
    if response.kind not in ("class", "numeric"):
        raise DataError(f"cross_validate() needs a response of one column, not {response.name}.")
    classes = used_codes(y) if response.levels else []
    if positive is None:
        return (
            response.event(np.bincount(y.astype(np.intp), minlength=len(response.levels)))
            if len(classes) == 2
            else None
        )
    if len(classes) != 2 or response.code(positive) not in classes:
        raise ArgumentError(
            f"positive applies only if it is one of two classes of {response.name}."
        )
    return response.code(positive)


def _tabulate(
    candidates: list[Candidate], scores: Floats, measures: list[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the means with their standard errors, and the scores of every fold."""
    n_folds = scores.shape[1]
    table = pd.DataFrame({"learner": [candidate.name for candidate in candidates]})
    for argument in dict.fromkeys(name for each in candidates for name in each.settings):
        values = [candidate.settings.get(argument, np.nan) for candidate in candidates]
        table[argument] = pd.Series(values).infer_objects()
    by_fold = table.loc[table.index.repeat(n_folds)].reset_index(drop=True)
    by_fold["fold"] = np.tile(np.arange(1, n_folds + 1), len(table))
    for name, values_by_fold in zip(measures, np.moveaxis(scores, 2, 0), strict=True):
        by_fold[name] = values_by_fold.ravel()
        table[name] = values_by_fold.mean(axis=1)
        table[f"{name}_se"] = (
            values_by_fold.std(axis=1, ddof=1) / np.sqrt(n_folds) if n_folds > 1 else np.nan
        )
    return table, by_fold


def _spell(settings: dict[str, Any]) -> str:
    return ", ".join(f"{argument}={value}" for argument, value in settings.items())
