"""R's generic functions. Each forwards to the method of the same name."""

from typing import TYPE_CHECKING, Any, TypeVar

from rtree.base.errors import UnknownArgumentError

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

Model = TypeVar("Model")


def predict(fit: Any, *args: Any, **kwargs: Any) -> Any:
    """Predict from any fit: ``predict(fit, newdata, type=...)`` is ``fit.predict(...)``.

    Args:
        fit: Any fit. A dict of fits gives a dict of their predictions.
        args, kwargs: The arguments of its method. `newdata` is the table of rows to predict. For
            every classifier, `type` may be "class" or "prob"; its default is that of the learner in
            R.

    Returns:
        A Series with the index of `newdata`, or a data frame with a column per class.

    >>> import rtree as rt
    >>> iris = rt.data("iris")
    >>> rt.predict(rt.rpart("Species ~ .", data=iris), iris.tail(1), type="class").tolist()
    ['virginica']
    """
    if isinstance(fit, dict):
        return {name: predict(own, *args, **kwargs) for name, own in fit.items()}
    return _method(fit, "predict")(*args, **kwargs)


def summary(fit: Any, *args: Any, **kwargs: Any) -> Any:
    """Describe any fit at length, or a data frame or a column as R does.

    Args:
        fit: A fit, a result, a data frame or a column.
        args, kwargs: The arguments of the fit's method. For data they are `maxsum`, the most lines
            for a factor (7 in a frame, 100 alone), and `digits`.

    Returns:
        A result that prints as in R. That of a column is a Series, and that of a frame a dict of
        them.

    >>> import rtree as rt
    >>> "Variable importance" in str(rt.summary(rt.rpart("Species ~ .", data=rt.data("iris"))))
    True
    >>> rt.summary(rt.data("iris"))["Petal.Length"]["Median"].item()
    4.35
    """
    if _is_data(fit):
        from rtree.models import data_summary

        return data_summary.summary(fit, *args, **kwargs)
    return _method(fit, "summary")(*args, **kwargs)


def plot(fit: Any, *args: Any, **kwargs: Any) -> "Axes":
    """Draw a fit or a result, and return the Axes.

    Args:
        fit: A fit, or a result that has a `plot` method, such as a ROC curve.
        args, kwargs: The arguments of that method. Each takes `ax`, the Axes to draw on.

    >>> import rtree as rt
    >>> forest = rt.randomForest("Species ~ .", data=rt.data("iris"), ntree=50, seed=1)
    >>> len(rt.plot(forest).lines)
    4
    """
    if _is_data(fit) and not isinstance(fit, dict):
        from rtree.plots import vectors

        return vectors.plot(fit, *args, **kwargs)
    return _method(fit, "plot")(*args, **kwargs)


def lines(x: Any, *args: Any, **kwargs: Any) -> "Axes":
    """Add a curve to the current plot, and return its Axes.

    Args:
        x: Numbers, or a result that plots as curves, such as that of `roc` or `survfit`.
        args, kwargs: The arguments of `plot`: `y`, `col`, `lty`, `lwd`, `ax` and so on.

    >>> import rtree as rt
    >>> ax = rt.plot([1, 2, 3], [2, 4, 3])
    >>> rt.lines([1, 2, 3], [2.5, 3, 3.5], col="red") is ax
    True
    """
    return plot(x, *args, **{"add": True} | ({"type": "l"} if _is_data(x) else {}) | kwargs)


def points(x: Any, y: Any = None, **options: Any) -> "Axes":
    """Add points to the current plot, and return its Axes.

    Args:
        x, y: Their places, as for `plot`. Each may be a single number.
        options: The arguments of `plot`: `col`, `pch`, `cex`, `ax` and so on.

    >>> import rtree as rt
    >>> ax = rt.plot([1, 2, 3], [2, 4, 3], type="l")
    >>> rt.points(2, 4, col="red", pch=20) is ax
    True
    """
    from rtree.plots import vectors

    return vectors.plot(x, y, add=True, **options)


def prune(fit: Model, *args: Any, **kwargs: Any) -> Model:
    """Return a smaller tree, chosen by ``cp=``, ``alpha=``, ``best=`` or ``validation=``.

    Args:
        fit: Any single tree.
        args, kwargs: The arguments of `TreeFit.prune`, and for a tree from `rpart` also `cp`, which
            is a number, "min" or "1se".

    >>> import rtree as rt
    >>> fit = rt.rpart("Species ~ .", data=rt.data("iris"))
    >>> fit.n_leaves, rt.prune(fit, cp=0.45).n_leaves, rt.prune(fit, alpha=0.3).n_leaves
    (3, 2, 2)
    """
    return _method(fit, "prune")(*args, **kwargs)


def update(fit: Model, *args: Any, **kwargs: Any) -> Model:
    """Fit any model again with a changed formula, other data or other arguments, as in R.

    Call it as ``update(fit, formula=None, data=None, **changes)``. An argument that is not given is
    the one that `fit` was made with.

    Args:
        fit: Any fit.
        args, kwargs: The changes. In a new `formula`, ``.`` stands for that side of the old one.
            `data` gives other rows, and any other keyword goes to the learner. A loaded model needs
            its `data` again, and whatever else had a value for each row.

    Returns:
        The new fit.

    >>> import rtree as rt
    >>> fit = rt.rpart("Species ~ .", data=rt.data("iris"), maxdepth=1)
    >>> rt.update(fit, ". ~ . - Petal.Length", maxsurrogate=0).variables
    ('Petal.Width',)
    """
    return _method(fit, "update")(*args, **kwargs)


def residuals(fit: Any, *args: Any, **kwargs: Any) -> "pd.Series":
    """Return the residuals of the training rows.

    Args:
        fit: A fit of `rpart`, `lm` or `glm`.
        args, kwargs: The arguments of its method, such as the `type` of residual.

    >>> import rtree as rt
    >>> int(rt.residuals(rt.rpart("Species ~ .", data=rt.data("iris"))).sum())
    6
    """
    return _method(fit, "residuals")(*args, **kwargs)


def _is_data(value: object) -> bool:
    is_plain = isinstance(value, list | tuple | range | dict) or hasattr(type(value), "__array__")
    return is_plain and not type(value).__module__.startswith("rtree.")


def _method(fit: object, name: str) -> Any:
    method = getattr(type(fit), name, None)
    if method is None or not type(fit).__module__.startswith("rtree."):
        raise UnknownArgumentError(
            f"{name}() does not apply to a {type(fit).__name__}. "
            f"Its first argument is a fit or a result that has a .{name}() method."
        )
    return getattr(fit, name)
