"""caret's plots under lattice's and ggplot2's names. Each returns matplotlib's first Axes."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd
from scipy import special

from rtree.base.arguments import check_choice, check_count, check_number, checked
from rtree.base.errors import ArgumentError, DataError, LimitError, UnknownArgumentError
from rtree.base.pairing import check_same_rows, name_of, row_labels
from rtree.evaluation.score_charts import ScoreChart
from rtree.models.generics import plot
from rtree.resampling.comparison import Differences, Resamples
from rtree.resampling.filters import as_frame

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_FEATURES = 60
MOST_IN_PAIRS = 12
Layout = Sequence[int] | None


@checked
def bwplot(
    x: Resamples,
    metric: str | Sequence[str] | None = None,
    *,
    layout: Layout = None,
    scales: Mapping[str, Any] | None = None,
    main: str | None = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """Draw a box plot of each model's scores on the resamples.

    Args:
        x: A result of `resamples`.
        metric: The measures, each in a panel. By default all, or on one `ax` the first.
        layout: The numbers of columns and rows of panels.
        scales: Changes nothing, since each panel has its own scale.
        main: The title.
        ax: The Axes to draw on.

    >>> import rtree as rt
    >>> fits = [rt.train("Species ~ .", rt.data("iris"), m, seed=1) for m in ("rpart", "rpart2")]
    >>> rt.bwplot(rt.resamples(fits), metric="Kappa").get_xlabel()
    'Kappa'
    """
    panels = _panels(_check_resamples("bwplot", x), metric, layout, ax)
    for name, panel in panels.items():
        x.plot(name, ax=panel)
    return _finished(panels, main)


@checked
def dotplot(
    x: Resamples | Differences,
    metric: str | Sequence[str] | None = None,
    *,
    conf_level: float = 0.95,
    layout: Layout = None,
    scales: Mapping[str, Any] | None = None,
    main: str | None = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """Draw each model's mean score on the resamples, with its t interval.

    Args:
        x: A result of `resamples`.
        metric: The measures, each in a panel. By default all, or on one `ax` the first.
        conf_level: The level of the intervals.
        layout, scales: As for `bwplot`.
        main: A title.
        ax: The Axes to draw on.

    >>> import rtree as rt
    >>> fits = [rt.train("Species ~ .", rt.data("iris"), m, seed=1) for m in ("rpart", "rpart2")]
    >>> rt.dotplot(rt.resamples(fits)).get_xlabel()
    'Accuracy'
    """
    from rtree.plots.tuning import plot_differences, plot_means

    level = check_number("conf_level", conf_level, 0, 1)
    x = x if isinstance(x, Differences) else _check_resamples("dotplot", x)
    panels = _panels(x, metric, layout, ax)
    for name, panel in panels.items():
        if isinstance(x, Differences):
            plot_differences(x.table.loc[name], name, panel)
            continue
        scores = x.scores_of(name)
        margins = scores.sem() * special.stdtrit(scores.count() - 1, (1 + level) / 2)
        plot_means(scores.mean(), margins, level, name, panel)
    return _finished(panels, main)


@checked
def densityplot(
    x: Resamples,
    metric: str | None = None,
    *,
    adjust: float = 1,
    auto_key: Any = None,
) -> "Axes":
    """Draw the density of each model's scores on the resamples.

    Args:
        x: A result of `resamples`.
        metric: The measure. By default the first.
        adjust, auto_key: As for `featurePlot`.

    >>> import rtree as rt
    >>> fits = [rt.train("Species ~ .", rt.data("iris"), m, seed=1) for m in ("rpart", "rpart2")]
    >>> rt.densityplot(rt.resamples(fits)).get_xlabel()
    'Accuracy'
    """
    scores = _check_resamples("densityplot", x).scores_of(metric).melt()
    models = pd.Series(pd.Categorical(scores.iloc[:, 0], x.models), name="Model")
    values = scores.iloc[:, 1].rename(metric or x.metrics[0])
    return featurePlot(values, models, "density", adjust=adjust, auto_key=auto_key)


@checked
def splom(x: Resamples, *, metric: str | None = None) -> "Axes":
    """Draw each two models' scores in `resamples` against each other, by default the first measure.

    Args:
        x: A result of `resamples`.
        metric: The measure. By default the first.

    >>> import rtree as rt
    >>> fits = [rt.train("Species ~ .", rt.data("iris"), m, seed=1) for m in ("rpart", "rpart2")]
    >>> rt.splom(rt.resamples(fits)).get_xlabel()
    'Model1'
    """
    from rtree.plots.features import plot_pairs

    scores = _check_resamples("splom", x).scores_of(metric)
    return plot_pairs(scores, None, metric or x.metrics[0])


@checked
def parallelplot(x: Resamples, metric: str | None = None, *, ax: "Axes | None" = None) -> "Axes":
    """Draw a line for each resample through the models' scores, by default the first measure.

    Args:
        x: A result of `resamples`.
        metric: The measure. By default the first.
        ax: The Axes to draw on.

    >>> import rtree as rt
    >>> fits = [rt.train("Species ~ .", rt.data("iris"), m, seed=1) for m in ("rpart", "rpart2")]
    >>> len(rt.parallelplot(rt.resamples(fits)).lines)
    25
    """
    from rtree.plots.tuning import plot_profiles

    scores = _check_resamples("parallelplot", x).scores_of(metric)
    return plot_profiles(scores, metric or x.metrics[0], ax)


def xyplot(x: ScoreChart, **options: Any) -> "Axes":
    """Draw the result of `calibration`, or of `lift` with a formula, as its `plot` does.

    Args:
        x: The result to draw.
        options: The arguments of its `plot` method.

    >>> import rtree as rt
    >>> rt.xyplot(rt.lift("y ~ p", {"y": ["a", "b"], "p": [0.8, 0.3]})).get_ylabel()
    'y = a found'
    """
    if not isinstance(x, ScoreChart):
        raise UnknownArgumentError(
            "xyplot() takes the result of calibration() or lift(). For resamples(), use splom()."
        )
    return x.plot(**options)


def ggplot(data: Any, **options: Any) -> "Axes":
    """Draw one of caret's results, as `plot` does. It gives Axes, which take no layers.

    Args:
        data: The result to draw.
        options: The arguments of its `plot` method.

    >>> import rtree as rt
    >>> rt.ggplot(rt.train("Species ~ .", rt.data("iris"), "rpart", seed=1)).get_xlabel()
    'Complexity Parameter'
    """
    return plot(data, **options)


@checked
def featurePlot(
    x: Any,
    y: Any,
    plot: Literal["box", "strip", "density", "pairs", "scatter"] | None = None,
    *,
    adjust: float = 1,
    layout: Layout = None,
    scales: Mapping[str, Any] | None = None,
    auto_key: Any = None,
) -> "Axes":
    """Draw numeric predictors against an outcome, in a panel each.

    Args:
        x: A table of numbers.
        y: The outcome of each row.
        plot: For classes "strip" (the default), "box" or "density"; for numbers "scatter". "pairs"
            draws each two predictors.
        adjust: How many times R's default the bandwidth of a density is.
        layout: The numbers of columns and rows of panels.
        scales: Changes nothing, since each panel has its own scale.
        auto_key: Changes nothing, since colours always get a legend.

    >>> import rtree as rt
    >>> iris = rt.data("iris")
    >>> len(rt.featurePlot(iris.iloc[:, :4], iris["Species"], "box").figure.axes)
    4
    """
    from rtree.plots.features import plot_features, plot_pairs

    frame = as_frame(x)
    check_same_rows({"x": row_labels(x), "y": row_labels(y)})
    if np.shape(y) != (len(frame),):
        raise DataError(f"y must have a value for each of the {len(frame):,} rows of x.")
    if not all(dtype.kind in "fiub" for dtype in frame.dtypes):
        raise DataError('x must hold numbers. Choose those with x.select_dtypes("number").')
    frame = frame.reset_index(drop=True).astype(np.float64)
    outcome = pd.Series(y, name=name_of(y, "y")).reset_index(drop=True)
    has_numbers = outcome.dtype.kind in "fiu"
    kinds = ("scatter", "pairs") if has_numbers else ("strip", "box", "density", "pairs")
    kind = check_choice(
        f"plot, for {'numbers' if has_numbers else 'classes'},", plot or kinds[0], kinds
    )
    outcome = outcome if has_numbers else outcome.astype("category")
    if frame.shape[1] > (most := MOST_IN_PAIRS if kind == "pairs" else MOST_FEATURES):
        raise LimitError(f"x has {frame.shape[1]:,} columns; this plot can show {most}.")
    if kind != "pairs":
        adjust = check_number("adjust", adjust, 1e-3)
        return plot_features(frame, outcome, kind, adjust, _read_layout(layout))
    if has_numbers:
        frame = pd.concat([frame, outcome], axis="columns")
    if frame.shape[1] < 2:
        raise DataError('plot="pairs" needs two or more columns.')
    return plot_pairs(frame, None if has_numbers else outcome)


def _check_resamples(caller: str, x: object) -> Resamples:
    if not isinstance(x, Resamples):
        raise UnknownArgumentError(f"{caller}() takes the result of resamples(). Try plot().")
    return x


def _read_layout(layout: Layout) -> tuple[int, int] | None:
    if layout is None:
        return None
    if np.shape(layout) != (2,):
        raise ArgumentError(f"layout must be the numbers of columns and rows, not {layout!r}.")
    return check_count("layout", layout[0], 1, 20), check_count("layout", layout[1], 1, 20)


def _panels(
    x: Resamples | Differences, metric: Any, layout: Layout, ax: "Axes | None"
) -> "dict[str, Axes]":
    from rtree.plots.tuning import model_panels

    names = x.metrics[: None if ax is None else 1] if metric is None else np.ravel(metric).tolist()
    names = list(dict.fromkeys(check_choice("metric", name, x.metrics) for name in names or [""]))
    if ax is not None and len(names) > 1:
        raise ArgumentError("One ax holds one measure. Name it with metric=.")
    n_lines = len(x.models) if isinstance(x, Resamples) else len(x.table) // len(x.metrics)
    panels = model_panels(len(names), n_lines, _read_layout(layout)) if ax is None else [ax]
    return dict(zip(names, panels, strict=True))


def _finished(panels: "dict[str, Axes]", main: str | None) -> "Axes":
    from rtree.plots.tuning import share_key

    return share_key(list(panels.values()), main)
