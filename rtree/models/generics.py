"""R's generic functions. Each forwards to the method of the same name."""

from typing import TYPE_CHECKING, Any, TypeVar

from rtree.base.errors import UnknownArgumentError

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

Model = TypeVar("Model")


def predict(fit: Any, *args: Any, **kwargs: Any) -> Any:
    """Predict from any fit: ``predict(fit, newdata, type=...)`` is ``fit.predict(...)``.

    A dict of fits gives a dict of their predictions.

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

    For data it is ``summary(object, maxsum=None, digits=None)``, where `maxsum` is the most lines
    for a factor: 7 in a frame, 100 alone. A column gives a Series, and a frame a dict of them.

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
    """Draw a fit or a result on `ax`, or on a new figure, and return the Axes.

    >>> import rtree as rt
    >>> forest = rt.randomForest("Species ~ .", data=rt.data("iris"), ntree=50, seed=1)
    >>> len(rt.plot(forest).lines)
    4
    """
    if _is_data(fit) and not isinstance(fit, dict):
        from rtree.plots import vectors

        return vectors.plot(fit, *args, **kwargs)
    return _method(fit, "plot")(*args, **kwargs)


def prune(fit: Model, *args: Any, **kwargs: Any) -> Model:
    """Return a smaller tree, chosen by ``cp=`` (rpart), ``alpha=``, ``best=`` or ``validation=``.

    >>> import rtree as rt
    >>> fit = rt.rpart("Species ~ .", data=rt.data("iris"))
    >>> fit.n_leaves, rt.prune(fit, cp=0.45).n_leaves, rt.prune(fit, alpha=0.3).n_leaves
    (3, 2, 2)
    """
    return _method(fit, "prune")(*args, **kwargs)


def update(fit: Model, *args: Any, **kwargs: Any) -> Model:
    """Fit any model again with a changed formula, other data or other arguments, as in R.

    ``update(fit, formula=None, data=None, **changes)``. In `formula`, a ``.`` stands for that side
    of the old one. Every other argument is the one that `fit` was made with. A loaded model needs
    its `data` again, and whatever else had a value for each row.

    >>> import rtree as rt
    >>> fit = rt.rpart("Species ~ .", data=rt.data("iris"), maxdepth=1)
    >>> rt.update(fit, ". ~ . - Petal.Length", maxsurrogate=0).variables
    ('Petal.Width',)
    """
    return _method(fit, "update")(*args, **kwargs)


def residuals(fit: Any, *args: Any, **kwargs: Any) -> "pd.Series":
    """Return the residuals of an rpart, lm or glm fit on its training rows.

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
