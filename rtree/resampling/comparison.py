"""caret's `resamples`: several fits of `train`, compared on the resamples that they share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from rtree.base.arguments import check_choice, check_number, checked
from rtree.base.arrays import Floats
from rtree.base.errors import ArgumentError, UnknownArgumentError
from rtree.base.messages import listing
from rtree.printing.matrix import Matrix
from rtree.printing.p_values import format_p_values
from rtree.printing.tables import format_text_matrix
from rtree.rcompat.collation import collate
from rtree.rcompat.number_format import format_numbers
from rtree.resampling.folds import named
from rtree.resampling.tuned.fit import TrainFit
from rtree.stats.sample_tests import TTest, t_test

if TYPE_CHECKING:
    from matplotlib.axes import Axes

STATISTICS = ["Min.", "1st Qu.", "Median", "Mean", "3rd Qu.", "Max.", "NA's"]


class ResamplesSummary(NamedTuple):
    """A printout, and its table for each measure."""

    text: str
    statistics: dict[str, pd.DataFrame]

    def __repr__(self) -> str:
        return self.text


@dataclass(frozen=True, eq=False, repr=False)
class Resamples:
    """The result of `resamples`.

    Attributes:
        values: A row per resample, and a column such as ``rf~Accuracy`` per model and measure.
        models, metrics: The names of the models and of the measures.

    Methods:
        summary, diff, plot
    """

    models: tuple[str, ...]
    metrics: tuple[str, ...]
    names: tuple[str, ...]
    scores: Floats  # [resample, model, measure]

    @property
    def values(self) -> pd.DataFrame:
        """A row per resample, and a column such as ``rf~Accuracy`` per model and measure."""
        columns = [f"{model}~{metric}" for model in self.models for metric in self.metrics]
        table = pd.DataFrame(self.scores.reshape(len(self.names), -1), columns=columns, copy=True)
        table.insert(0, "Resample", self.names)
        return table

    def scores_of(self, metric: str | None = None) -> pd.DataFrame:
        """Return one measure, by default the first, with a column per model."""
        at = self.metrics.index(check_choice("metric", metric or self.metrics[0], self.metrics))
        return pd.DataFrame(self.scores[:, :, at], columns=list(self.models), copy=True)

    @checked
    def summary(self, metric: str | Sequence[str] | None = None) -> ResamplesSummary:
        """Return each model's quartiles and mean, in a table for each measure or each `metric`."""
        tables = {}
        for name in self.metrics if metric is None else np.ravel(metric).tolist():
            scores = self.scores_of(name)
            table = scores.describe().loc[["min", "25%", "50%", "mean", "75%", "max"]].T
            tables[name] = Matrix(table.assign(n=scores.isna().sum()).set_axis(STATISTICS, axis=1))
        parts = [f"{name} \n{table!r}\n" for name, table in tables.items()]
        return ResamplesSummary("\n".join([self._heading(), "", *parts]), tables)

    @checked
    def diff(self, confLevel: float = 0.95) -> "Differences":
        """Compare each two models by a paired t-test, with Bonferroni's correction.

        Args:
            confLevel: The level of the intervals.

        Returns:
            The differences, as from `rtree.diff`.
        """
        pairs = list(combinations(range(len(self.models)), 2))
        alpha, rows = (1 - check_number("confLevel", confLevel, 0, 1)) / len(pairs), {}
        for at, metric in enumerate(self.metrics):
            for first, second in pairs:
                leads = pd.Series(self.scores[:, first, at] - self.scores[:, second, at])
                mean, error, df = np.float64(leads.mean()), leads.sem(), leads.count() - 1
                with np.errstate(all="ignore"):
                    p = np.minimum(len(pairs) * 2 * special.stdtr(df, -abs(mean / error)), 1)
                margin = error * special.stdtrit(df, 1 - alpha / 2)
                key = metric, self.models[first], self.models[second]
                rows[key] = mean, mean - margin, mean + margin, p
        table = pd.DataFrame(rows, ["estimate", "low", "high", "p_value"]).T
        return Differences(
            self.models, self.metrics, table.rename_axis(["metric", "model", "minus"])
        )

    @checked
    def plot(self, metric: str | None = None, *, ax: "Axes | None" = None) -> "Axes":
        """Draw a box plot of each model's scores.

        Args:
            metric: The measure. By default the first.
            ax: The Axes to draw on.
        """
        from rtree.plots.tuning import plot_spreads

        scores = self.scores_of(metric).to_numpy()
        return plot_spreads(scores, self.models, metric or self.metrics[0], ax)

    def __repr__(self) -> str:
        return f"{self._heading()}\nPerformance metrics: {', '.join(self.metrics)} "

    def _heading(self) -> str:
        return f"Models: {', '.join(self.models)} \nNumber of resamples: {len(self.names)} "


@dataclass(frozen=True, eq=False, repr=False)
class Differences:
    """The result of `diff`.

    Attributes:
        table: A row per measure and pair of models, with the mean difference, its interval, and the
            p-value after Bonferroni's correction.
        models, metrics: The names of the models and of the measures.

    Methods:
        summary
    """

    models: tuple[str, ...]
    metrics: tuple[str, ...]
    # A row per measure and pair: the mean difference, its interval, and the corrected p-value.
    table: pd.DataFrame

    @checked
    def summary(self) -> ResamplesSummary:
        """Return the differences above the diagonal and their p-values below, for each measure."""
        size, tables = len(self.models), {}
        upper = np.triu_indices(size, 1)
        lines = [
            "p-value adjustment: bonferroni ",
            "Upper diagonal: estimates of the difference",
            "Lower diagonal: p-value for H0: difference = 0",
            "",
        ]
        for metric in self.metrics:
            own = self.table.loc[metric]
            numbers, texts = np.full((size, size), np.nan), np.full((size, size), "", object)
            numbers[upper], numbers.T[upper] = own["estimate"], own["p_value"]
            texts[upper] = format_numbers(own["estimate"], 4)
            texts.T[upper] = format_p_values(own["p_value"], 4)
            tables[metric] = pd.DataFrame(numbers, list(self.models), list(self.models))
            matrix = format_text_matrix(texts.T.tolist(), self.models, self.models, right=False)
            lines += [f"{metric} ", matrix, ""]
        return ResamplesSummary("\n".join(lines), tables)

    def __repr__(self) -> str:
        return (
            f"Models: {', '.join(self.models)} \nMetrics: {', '.join(self.metrics)} \n"
            f"Number of differences: {len(self.table) // len(self.metrics)} \n"
            "p-value adjustment: bonferroni "
        )


@checked
def resamples(
    x: Mapping[str, TrainFit] | Sequence[TrainFit], modelNames: Sequence[str] | None = None
) -> Resamples:
    """Gather the scores of fits of `train` that used the same resamples, to compare them.

    To get the same resamples, call `set_seed` with one seed before each `train`, or give each the
    same ``seed=`` or ``trainControl(index=)``.

    Args:
        x: The fits, as a list or as a dict by name.
        modelNames: A name for each fit.

    >>> import rtree as rt
    >>> iris, methods = rt.data("iris"), ["rpart", "rpart2"]
    >>> rt.resamples({name: rt.train("Species ~ .", iris, name, seed=1) for name in methods})
    Models: rpart, rpart2
    Number of resamples: 25
    Performance metrics: Accuracy, Kappa
    """
    fits = list(x.values() if isinstance(x, Mapping) else x if isinstance(x, Sequence) else ())
    if len(fits) < 2 or not all(isinstance(fit, TrainFit) for fit in fits):
        raise UnknownArgumentError(
            "resamples() needs a dict or list of two or more fits of train()."
        )
    default = x if isinstance(x, Mapping) else named("Model", fits)
    models = tuple(map(str, default if modelNames is None else modelNames))
    if not len(set(models)) == len(models) == len(fits):
        raise ArgumentError(f"modelNames must be {len(fits)} different names.")
    tables, keys = [], []
    for model, fit in zip(models, fits, strict=True):
        if fit.scores is None or fit.scores.by_resample is None:
            raise ArgumentError(
                f'{model!r} has no score for each resample. Fit it with trainControl("cv").'
            )
        own = fit.scores.by_resample[:, fit.best], fit.scores.resample_names, fit.scores.measures
        tables.append(pd.DataFrame(*own).sort_index())
        keys.append(fit.scores.fingerprint)
    if others := [model for model, key in zip(models, keys, strict=True) if key != keys[0]]:
        raise ArgumentError(
            f"{listing(others)} used other resamples than {models[0]!r}, so their scores cannot be "
            "paired. Use the same rows, and call set_seed() with the same seed before each train()."
        )
    metrics = tuple(collate(set.intersection(*map(set, tables))))
    if not metrics:
        raise ArgumentError("The models share no measure. Give them the same summaryFunction.")
    scores = np.stack([table[list(metrics)] for table in tables], axis=1)
    return Resamples(models, metrics, tuple(tables[0].index), scores)


@checked
def diff(x: Any, confLevel: float = 0.95) -> Differences:
    """Test whether models score differently on the same resamples, by paired t-tests.

    Each difference is the earlier model's score less the later one's.

    Args:
        x: A result of `resamples`.
        confLevel: The level of the intervals.

    >>> import rtree as rt
    >>> fits = [rt.train("Species ~ .", rt.data("iris"), m, seed=1) for m in ("rpart", "rpart2")]
    >>> list(rt.diff(rt.resamples(fits)).table)
    ['estimate', 'low', 'high', 'p_value']
    """
    if not isinstance(x, Resamples):
        raise UnknownArgumentError(
            "diff() compares the models of resamples(). For numbers, use np.diff or Series.diff."
        )
    return x.diff(confLevel)


@checked
def modelCor(x: Resamples, metric: str | None = None) -> pd.DataFrame:
    """Correlate the models' scores in `resamples`, by default on the first measure.

    Args:
        x: A result of `resamples`.
        metric: The measure. By default the first.

    >>> import rtree as rt
    >>> fits = [rt.train("Species ~ .", rt.data("iris"), m, seed=1) for m in ("rpart", "rpart2")]
    >>> rt.modelCor(rt.resamples(fits)).shape
    (2, 2)
    """
    if not isinstance(x, Resamples):
        raise UnknownArgumentError("modelCor() takes the result of resamples().")
    return Matrix(x.scores_of(metric).corr())


@checked
def compare_models(a: TrainFit, b: TrainFit, metric: str | None = None) -> TTest:
    """Test `a` less `b`, two fits of `train`, by a paired t; by default on `a`'s metric.

    Args:
        metric: The measure. By default that of `a`.

    >>> import rtree as rt
    >>> fits = [rt.train("Sepal.Length ~ .", rt.data("iris"), m, seed=1) for m in ("lm", "rpart")]
    >>> rt.compare_models(*fits).p_value < 0.001
    True
    """
    scores = resamples([a, b]).scores_of(metric or a.metric)
    return t_test(scores.iloc[:, 0].to_numpy() - scores.iloc[:, 1].to_numpy())


@checked
def getTrainPerf(x: TrainFit) -> pd.DataFrame:
    """Return one row: the mean scores of the setting that `train` chose, and its method.

    Args:
        x: A fit of `train`.

    >>> import rtree as rt
    >>> list(rt.getTrainPerf(rt.train("Species ~ .", rt.data("iris"), "rpart", seed=1)))
    ['TrainAccuracy', 'TrainKappa', 'method']
    """
    if not isinstance(x, TrainFit):
        raise UnknownArgumentError("getTrainPerf() takes a fit of train().")
    if x.scores is None:
        raise ArgumentError('This fit was not resampled. Fit it with trainControl("cv").')
    means = pd.DataFrame([x.scores.means[x.best]], columns=list(x.scores.measures))
    return means.add_prefix("Train").assign(method=x.method)
