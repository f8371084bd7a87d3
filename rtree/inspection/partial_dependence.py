"""Partial dependence: the mean prediction as predictors are set to each value of a grid."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from rtree.base.arguments import check_choice, check_count, check_flag
from rtree.base.arrays import Floats
from rtree.base.errors import ArgumentError, DataError, LimitError
from rtree.base.messages import listing, suggest
from rtree.base.threads import ordered_map, spans
from rtree.columns.source import Source
from rtree.frame.decoding import decoded
from rtree.frame.rows import check_weights, read_numbers
from rtree.frame.schema import Predictor
from rtree.frame.withheld_levels import label_from_data, withheld_codes
from rtree.inspection.dependent_terms import DependentTerms
from rtree.models.fit import Fit, check_fit
from rtree.plots.parameters import graphical

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Scale = Literal["logit", "prob"]

DEFAULT_POINTS = {1: 51, 2: 25}  # by the number of predictors
MAX_POINTS = 100_000
# Rows × grid × classes in one task: small enough to stay in the second-level cache.
CELLS_PER_TASK = 2**16
ROWS_PER_TASK = 2**9


@graphical
def partialPlot(
    x: Fit,
    pred_data: Any = None,
    x_var: str | Sequence[str] | None = None,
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
    """Draw how the mean prediction depends on one predictor or two, and return the Axes.

    Args:
        x: Any fit.
        pred_data: The rows to average over; by default the training rows.
        x_var: The predictor's name, or a list of two.
        which_class: The class that is shown. By default it is the event (the fit's own `positive`,
            or else yes, true or 1, or else the rarest), but on the logit scale the first, as in R.
        w: Weights for the average: a vector, a column's name or an R expression.
        plot: If False, return the numbers instead: a frame with the columns `x` and `y`, and
            `x2` for a second predictor.
        n_pt: How many evenly spaced values of a numeric predictor to try; by default up to 51,
            or 25 for each of two.
        rug: Whether to mark a numeric predictor's deciles.
        xlab: The label of the horizontal axis.
        ylab: The label of the vertical axis, which by default names the scale and the class.
        main: The title.
        scale: For a classifier, "prob" averages the class's probability. "logit", which as in R is
            the default for trees that vote, averages its log less the mean log of all classes':
            with two classes, half the log-odds.
        ax: Axes to draw on. Passing an earlier plot's adds a curve to it.
        n_jobs: The number of threads; by default all cores.

    >>> import rtree as rt
    >>> iris = rt.data("iris")
    >>> forest = rt.randomForest("Species ~ .", data=iris, seed=1)
    >>> rt.partialPlot(forest, iris, "Petal.Width", "virginica", scale="prob").get_ylabel()
    'mean probability that Species = virginica'
    """
    fit = check_fit("partialPlot", x)
    response, variables = fit.response, _positions(x_var, fit.schema.names)
    predictors = [fit.schema.predictors[variable] for variable in variables]
    if not response.levels and (which_class is not None or scale is not None):
        raise ArgumentError(
            f"which_class and scale need a classifier, but {response.name} is numeric. "
            f"To classify, write factor({response.name}) on the left of the formula."
        )
    shown: Any = check_choice("scale", scale or fit.dependence_scale, ("logit", "prob"))
    pred_data = fit.schema.in_memory(pred_data)
    rows, weights = _rows_to_average(fit, pred_data, variables, w)
    if pred_data is not None:
        scope = fit.schema.open(pred_data, "pred_data")
        predictors = [label_from_data(predictor, scope) for predictor in predictors]
    if which_class is not None:
        code = response.code(which_class)
    else:
        code = _event(fit, pred_data) if shown == "prob" and fit.classes else 0
    known = [values[np.isfinite(values)] for values in rows[variables]]
    grids = [
        _grid(*pair, n_pt, DEFAULT_POINTS[len(variables)])
        for pair in zip(predictors, known, strict=True)
    ]

    terms = DependentTerms(fit.schema, variables, fit.variables_used, rows, pred_data)

    def along(x: Floats, grid: Floats) -> Floats:
        return partial_dependence(fit, x, variables[0], grid, code, shown, weights, n_jobs)

    def curve(x: Floats) -> Floats:
        if not terms.positions:
            return along(x, grids[0])
        x, means = x.copy(), []
        for value in grids[0]:
            x[variables[0]] = value
            means.append(along(terms.recomputed(x), np.array([value])))
        return np.concatenate(means)

    table = _table(curve, rows, variables, predictors, grids)
    if not check_flag("plot", plot):
        return table

    from rtree.plots.forest_variables import plot_partial, plot_partial_pair

    quantity = _quantity(response.name, response.levels, code, shown == "logit")
    names = [predictor.name for predictor in predictors]
    labels = {
        "name": quantity if ylab is None else ylab,
        "xlab": names[0] if xlab is None else xlab,
        "main": f"Partial dependence on {' and '.join(names)}" if main is None else main,
    }
    if len(variables) == 2:
        return plot_partial_pair(table, ax, second=names[1], **labels)
    deciles = None
    if check_flag("rug", rug) and predictors[0].kind not in ("factor", "logical"):
        deciles = pd.Series(decoded(predictors[0], np.quantile(known[0], np.arange(1, 10) / 10)))
    return plot_partial(table, deciles, ax, **labels)


def _table(
    curve: Callable[[Floats], Floats],
    rows: Floats,
    variables: list[int],
    predictors: list[Predictor],
    grids: list[Floats],
) -> pd.DataFrame:
    """Return a curve along the first predictor, or one for each value of the second."""
    if len(variables) == 1:
        return pd.DataFrame({"x": _as_shown(predictors[0], grids[0]), "y": curve(rows)})
    if (size := len(grids[0]) * len(grids[1])) > MAX_POINTS:
        raise LimitError(f"The grid has {size:,} points; the limit is {MAX_POINTS:,}. Lower n_pt.")
    fixed, curves = rows.copy(), []
    for value in grids[1]:
        fixed[variables[1]] = value
        curves.append(curve(fixed))
    first, second = map(_as_shown, predictors, (own.ravel() for own in np.meshgrid(*grids)))
    return pd.DataFrame({"x": first, "x2": second, "y": np.concatenate(curves)})


def _as_shown(predictor: Predictor, values: Floats) -> Any:
    column = decoded(predictor, values)
    return pd.Categorical(column.astype(bool)) if predictor.kind == "logical" else column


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


def _positions(x_var: object, names: tuple[str, ...]) -> list[int]:
    given = x_var if isinstance(x_var, list | tuple) else [x_var]
    for name in given:
        if name is None or str(name) not in names:
            hint = suggest(str(name), names) or f" They are: {listing(names)}."
            raise ArgumentError(f"x_var must name one of the predictors, not {name!r}.{hint}")
    positions = [names.index(str(name)) for name in given]
    if len(positions) not in DEFAULT_POINTS or len(set(positions)) < len(positions):
        raise ArgumentError("x_var must name one predictor, or two different ones.")
    return positions


def _event(fit: Fit, data: Any) -> int:
    """Return the fit's own event or, if it cannot tell, the rarest class in `data`."""
    if (event := fit.default_event) is not None:
        return event
    try:
        rows = fit.training_rows(data, "Finding the event", "pred_data")
    except DataError as error:
        raise ArgumentError(
            f"Give which_class. A loaded model finds the rarest class in pred_data, but: {error}"
        ) from None
    return fit.response.event(np.bincount(rows.y.astype(np.intp), minlength=len(fit.classes)))


def _rows_to_average(
    fit: Fit, data: Any, variables: list[int], w: Any
) -> tuple[Floats, Floats | None]:
    if data is None:
        if fit.training is None:
            raise ArgumentError(
                "A loaded model does not hold its training rows. Pass rows as pred_data."
            )
        x = fit.training.x
        source = Source(pd.DataFrame(index=fit.training.index), "the training data")
    else:
        scope = fit.schema.open(data, "pred_data")
        x = fit.schema.encode_predictors(scope, np.union1d(fit.variables_used, variables), "warn")
        source = scope.source
    if not x.shape[1]:
        raise DataError("pred_data has no rows to average over.")
    if w is None:
        return x, None
    check_weights(weights := read_numbers(w, "w", source))
    return x, weights


def _grid(predictor: Predictor, known: Floats, n_pt: int | None, default: int) -> Floats:
    if predictor.kind in ("factor", "logical"):
        codes = np.arange(len(predictor.levels) or 2, dtype=np.float64)
        shown = np.delete(codes, withheld_codes(predictor))
        return shown if len(shown) else codes
    if not len(known):
        raise DataError(f"{predictor.name!r} is missing in every row, so it has no range to show.")
    if n_pt is None:
        n_pt = min(len(pd.unique(known)), default)
    # Halved, because the range of very large numbers can overflow.
    return 2 * np.linspace(
        known.min() / 2, known.max() / 2, check_count("n_pt", n_pt, 1, MAX_POINTS)
    )


def _quantity(name: str, classes: tuple[str, ...], code: int, is_logit: bool) -> str:
    if not classes:
        return f"mean predicted {name}"
    scale = "half log-odds" if len(classes) == 2 else "centred log-probability"
    return f"mean {scale if is_logit else 'probability'} that {name} = {classes[code]}"
