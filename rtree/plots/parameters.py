"""R's graphical parameters, such as `col` and `xlim`, for any plot of curves, dots or bars.

They are applied once the plot is drawn. This module loads without matplotlib.
"""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, cast

from rtree.base.arguments import Result, checked

if TYPE_CHECKING:
    from matplotlib.axes import Axes

OF_MARKS = ("col", "lty", "lwd", "pch", "cex")
OF_AXES = ("main", "xlab", "ylab", "xlim", "ylim", "las", "cex_main", "cex_lab", "cex_axis", "bty")
# The gid of what is no curve of its own. If it has a curve's colour, it keeps to that curve's.
COMPANION = "companion"
# The gid of a line to compare the curves with, such as that of chance.
REFERENCE = "reference"


def graphical(function: Callable[..., Result]) -> Callable[..., Result]:
    """Like `checked`, for a function with `ax`. It also takes the parameters that it lacks."""
    own, draw = inspect.signature(function).parameters, checked(function)
    further = [name for name in (*OF_MARKS, *OF_AXES, "add") if name not in own]

    @wraps(function)
    def with_parameters(*args: Any, **kwargs: Any) -> Result:
        given = {name: kwargs.pop(name) for name in further if name in kwargs}
        given = {name: value for name, value in given.items() if value is not None}
        if not given:
            return draw(*args, **kwargs)
        from rtree.plots.restyling import restyling

        with restyling(given, kwargs.get("ax")) as ax:
            return draw(*args, **kwargs | {"ax": cast("Axes", ax)})

    return with_parameters
