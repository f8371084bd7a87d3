"""Partial dependence: the mean prediction as one predictor is set to each value of a grid."""

from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from rtree.base.arguments import check_choice, check_count, check_flag, checked
from rtree.base.arrays import Floats
from rtree.base.errors import ArgumentError, DataError
from rtree.base.messages import listing, suggest
from rtree.base.threads import ordered_map, spans
from rtree.columns.source import Source
from rtree.frame.decoding import decoded
from rtree.frame.rows import check_weights, read_numbers
from rtree.frame.schema import Predictor
from rtree.models.fit import Fit, check_fit

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Scale = Literal["logit", "prob"]

DEFAULT_POINTS = 51
MAX_POINTS = 100_000
# Rows × grid × classes in one task: small enough to stay in the second-level cache.
CELLS_PER_TASK = 2**16
ROWS_PER_TASK = 2**9


@checked
def partialPlot(
    x: Fit,
    pred_data: Any = None,
    x_var: str | None = None,
    which_class: object = None,
    w: Any = None,
    plot: bool = True,
    *,
    n_pt: int | None = None,
    rug: bool = True,
    xlab: str | None = None,
    ylab: str | None = None,
    main: str | None = None,
    scale: Scale | None = None,
    ax: "Axes | None" = None,
    n_jobs: int | None = None,
) -> Any:
    """Draw how the mean prediction depends on one predictor, and return the Axes.

    Args:
        x: Any fit.
        pred_data: The rows to average over; by default the training rows.
        x_var: The predictor's name.
        which_class: The class whose votes are shown; by default the first, as in R. With
            `scale="prob"` it is the event: yes, true or 1, or else the rarest class.
        w: Weights for the average: a vector, a column's name or an R expression.
        plot: If False, return the numbers instead: a frame with the columns `x` and `y`.
        n_pt: How many evenly spaced values of a numeric predictor to try; by default up to 51.
        rug: Whether to mark a numeric predictor's deciles.
        xlab: The label of the horizontal axis.
        ylab: The label of the vertical axis, which by default names the scale and the class.
        main: The title.
        scale: For a classifier, "prob" averages the class's share of the votes. "logit", the
            default as in R, averages the log of that share less the mean log of all shares: with
            two classes, half the log-odds.
        ax: Axes to draw on. Passing an earlier plot's adds a curve to it.
        n_jobs: The number of threads; by default all cores.

    >>> import rtree as rt
    >>> iris = rt.data("iris")
    >>> forest = rt.randomForest("Species ~ .", data=iris, seed=1)
    >>> rt.partialPlot(forest, iris, "Petal.Width", "virginica", scale="prob").get_ylabel()
    'mean probability that Species = virginica'
    """
    fit = check_fit("partialPlot", x)
    response, variable = fit.response, _position(x_var, fit.schema.names)
    predictor = fit.schema.predictors[variable]
    if not response.levels and (which_class is not None or scale is not None):
        raise ArgumentError(
            f"which_class and scale need a classifier, but {response.name} is numeric. "
            f"To classify, write factor({response.name}) on the left of the formula."
        )
    is_logit = (
        check_choice("scale", "logit" if scale is None else scale, ("logit", "prob")) != "prob"
    )
    rows, weights = _rows_to_average(fit, pred_data, variable, w)
    if which_class is not None:
        code = response.code(which_class)
    else:
        code = 0 if is_logit else _event(fit, pred_data)
    known = rows[variable][np.isfinite(rows[variable])]
    grid = _grid(predictor, known, n_pt)
    means = partial_dependence(
        fit, rows, variable, grid, code, "logit" if is_logit else "prob", weights, n_jobs
    )
    curve = pd.DataFrame({"x": decoded(predictor, grid), "y": means})
    if not check_flag("plot", plot):
        return curve

    from rtree.plots.forest_variables import plot_partial

    quantity = _quantity(response.name, response.levels, code, is_logit)
    deciles = None
    if check_flag("rug", rug) and predictor.kind not in ("factor", "logical"):
        deciles = pd.Series(decoded(predictor, np.quantile(known, np.arange(1, 10) / 10)))
    return plot_partial(
        curve,
        deciles,
        ax,
        name=quantity if ylab is None else ylab,
        xlab=predictor.name if xlab is None else xlab,
        main=f"Partial dependence on {predictor.name}" if main is None else main,
    )


def partial_dependence(
    fit: Fit,
    x: Floats,
    variable: int,
    grid: Floats,
    class_code: int = 0,
    scale: Scale = "prob",
    weights: Floats | None = None,
    n_jobs: int | None = None,
) -> Floats:
    """Average over the coded rows `x`, with `variable` set to each value of an ascending grid."""
    score, n_classes = fit.grid_scorer(variable, grid), len(fit.classes)
    shares = np.ones(x.shape[1]) if weights is None else weights / weights.max()

    def block_total(rows: range) -> Floats:
        """Return the sum at each value of the grid, and then the weight of the rows in it."""
        values = score(x[:, rows.start : rows.stop])
        if n_classes and scale == "logit":
            # R parity: a class without votes counts as the smallest share that doubles resolve.
            values = np.log(np.maximum(values, np.finfo(np.float64).eps))
            values -= values.mean(axis=2, keepdims=True)
        curves = values[:, :, class_code]
        is_scored = ~np.isnan(curves).any(axis=1)
        own = shares[rows.start : rows.stop][is_scored]
        return np.append(own @ curves[is_scored], own.sum())

    size = min(CELLS_PER_TASK // (len(grid) * max(n_classes, 1)), ROWS_PER_TASK)
    blocks = spans(x.shape[1], max(size, 1))
    totals = sum(ordered_map(block_total, blocks, n_jobs), np.zeros(len(grid) + 1))
    if not totals[-1]:
        raise DataError("Every row has a missing value, which this model cannot score.")
    return totals[:-1] / totals[-1]


def _position(x_var: object, names: tuple[str, ...]) -> int:
    if str(x_var) not in names or x_var is None:
        hint = suggest(str(x_var), names) or f" They are: {listing(names)}."
        raise ArgumentError(f"x_var must name one of the predictors, not {x_var!r}.{hint}")
    return names.index(str(x_var))


def _event(fit: Fit, data: Any) -> int:
    response = fit.response
    if len(fit.classes) == 2 and response.event(np.array([1, 2])) == response.event(
        np.array([2, 1])
    ):
        return response.event(np.ones(2))  # Its name decides.
    try:
        rows = fit.training_rows(
            data if fit.training is None else None, "Finding the event", "pred_data"
        )
    except DataError as error:
        raise ArgumentError(
            f"Give which_class. A loaded model finds the rarest class in pred_data, but: {error}"
        ) from None
    return response.event(np.bincount(rows.y.astype(np.intp), minlength=len(fit.classes)))


def _rows_to_average(fit: Fit, data: Any, variable: int, w: Any) -> tuple[Floats, Floats | None]:
    if data is None:
        if fit.training is None:
            raise ArgumentError(
                "A loaded model does not hold its training rows. Pass rows as pred_data."
            )
        x = fit.training.x
        source = Source(pd.DataFrame(index=fit.training.index), "the training data")
    else:
        scope = fit.schema.open(data, "pred_data")
        x = fit.schema.encode_predictors(scope, np.union1d(fit.variables_used, variable), "warn")
        source = scope.source
    if not x.shape[1]:
        raise DataError("pred_data has no rows to average over.")
    if w is None:
        return x, None
    check_weights(weights := read_numbers(w, "w", source))
    return x, weights


def _grid(predictor: Predictor, known: Floats, n_pt: int | None) -> Floats:
    if predictor.kind in ("factor", "logical"):
        return np.arange(len(predictor.levels) or 2, dtype=np.float64)
    if not len(known):
        raise DataError(f"{predictor.name!r} is missing in every row, so it has no range to show.")
    if n_pt is None:
        n_pt = min(len(pd.unique(known)), DEFAULT_POINTS)
    # Halved, because the range of very large numbers can overflow.
    return 2 * np.linspace(
        known.min() / 2, known.max() / 2, check_count("n_pt", n_pt, 1, MAX_POINTS)
    )


def _quantity(name: str, classes: tuple[str, ...], code: int, is_logit: bool) -> str:
    if not classes:
        return f"mean predicted {name}"
    scale = "half log-odds" if len(classes) == 2 else "centred log-probability"
    return f"mean {scale if is_logit else 'probability'} that {name} = {classes[code]}"
