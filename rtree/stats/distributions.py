"""R's distribution functions, for the p-values and intervals that scripts work out themselves.

Each takes a number, an array or a pandas object, and returns the same kind.
"""

from typing import Any

import numpy as np
from scipy import special

from rtree.base.arguments import check_flag, checked
from rtree.base.errors import ArgumentError


def _sign(lower_tail: bool) -> int:
    return 1 if check_flag("lower_tail", lower_tail) else -1


def _spread(name: str, value: Any) -> Any:
    if np.any(np.less_equal(value, 0)):
        raise ArgumentError(f"{name} must be above 0.")
    return value


@checked
def pnorm(q: Any, mean: Any = 0, sd: Any = 1, lower_tail: bool = True) -> Any:
    """Return the chance that a normal variable is below `q` or, without `lower_tail`, above it.

    Args:
        q: A value, or several.
        mean, sd: The mean and the standard deviation.
        lower_tail: Whether the probability is that of a smaller value, or of a larger one.

    >>> import rtree as rt
    >>> print(round(2 * rt.pnorm(1.96, lower_tail=False), 4))
    0.05
    """
    return special.ndtr(_sign(lower_tail) * np.subtract(q, mean) / _spread("sd", sd))


@checked
def qnorm(p: Any, mean: Any = 0, sd: Any = 1, lower_tail: bool = True) -> Any:
    """Return the quantiles of a normal distribution: the inverse of `pnorm`.

    Args:
        p: A probability, or several.
        mean, sd: The mean and the standard deviation.
        lower_tail: Whether the probability is that of a smaller value, or of a larger one.

    >>> import rtree as rt
    >>> print(round(rt.qnorm(0.975), 4))
    1.96
    """
    return _sign(lower_tail) * special.ndtri(p) * _spread("sd", sd) + mean


@checked
def plogis(q: Any, location: Any = 0, scale: Any = 1, lower_tail: bool = True) -> Any:
    """Return the logistic distribution function, which turns log odds into probabilities.

    Args:
        q: A value, or several.
        location, scale: The centre and the scale of the distribution.
        lower_tail: Whether the probability is that of a smaller value, or of a larger one.

    >>> import rtree as rt
    >>> rt.plogis([0, 1]).round(4).tolist()
    [0.5, 0.7311]
    """
    return special.expit(_sign(lower_tail) * np.subtract(q, location) / _spread("scale", scale))


@checked
def qlogis(p: Any, location: Any = 0, scale: Any = 1, lower_tail: bool = True) -> Any:
    """Return the log odds of probabilities: the inverse of `plogis`.

    Args:
        p: A probability, or several.
        location, scale: The centre and the scale of the distribution.
        lower_tail: Whether the probability is that of a smaller value, or of a larger one.

    >>> import rtree as rt
    >>> print(round(rt.qlogis(0.75), 4))
    1.0986
    """
    return _sign(lower_tail) * special.logit(p) * _spread("scale", scale) + location


@checked
def pchisq(q: Any, df: Any, *, lower_tail: bool = True) -> Any:
    """Return the chance that a chi-squared variable is below `q` or, without `lower_tail`, above.

    Args:
        q: A value, or several.
        df: The degrees of freedom.
        lower_tail: Whether the probability is that of a smaller value, or of a larger one.

    >>> import rtree as rt
    >>> print(round(rt.pchisq(3.84, 1, lower_tail=False), 4))
    0.05
    """
    return (special.chdtr if _sign(lower_tail) > 0 else special.chdtrc)(df, np.maximum(q, 0))


@checked
def qchisq(p: Any, df: Any, *, lower_tail: bool = True) -> Any:
    """Return the quantiles of a chi-squared distribution: the inverse of `pchisq`.

    Args:
        p: A probability, or several.
        df: The degrees of freedom.
        lower_tail: Whether the probability is that of a smaller value, or of a larger one.

    >>> import rtree as rt
    >>> print(round(rt.qchisq(0.95, 1), 4))
    3.8415
    """
    inverse = special.gammaincinv if _sign(lower_tail) > 0 else special.gammainccinv
    return 2 * inverse(np.divide(df, 2), p)


@checked
def pt(q: Any, df: Any, *, lower_tail: bool = True) -> Any:
    """Return the chance that Student's t is below `q` or, without `lower_tail`, above it.

    Args:
        q: A value, or several.
        df: The degrees of freedom.
        lower_tail: Whether the probability is that of a smaller value, or of a larger one.

    >>> import rtree as rt
    >>> print(round(rt.pt(2, 10), 4))
    0.9633
    """
    return special.stdtr(df, np.multiply(q, _sign(lower_tail)))


@checked
def qt(p: Any, df: Any, *, lower_tail: bool = True) -> Any:
    """Return the quantiles of Student's t: the inverse of `pt`.

    Args:
        p: A probability, or several.
        df: The degrees of freedom.
        lower_tail: Whether the probability is that of a smaller value, or of a larger one.

    >>> import rtree as rt
    >>> print(round(rt.qt(0.975, 10), 4))
    2.2281
    """
    # scipy gives the infinite quantile of 0 the wrong sign.
    return _sign(lower_tail) * np.copysign(special.stdtrit(df, p), np.subtract(p, 0.5))


@checked
def pf(q: Any, df1: Any, df2: Any, *, lower_tail: bool = True) -> Any:
    """Return the chance that an F ratio is below `q` or, without `lower_tail`, above it.

    Args:
        q: A value, or several.
        df1, df2: The degrees of freedom of the numerator and of the denominator.
        lower_tail: Whether the probability is that of a smaller value, or of a larger one.

    >>> import rtree as rt
    >>> print(round(rt.pf(4, 2, 10, lower_tail=False), 4))
    0.0529
    """
    return (special.fdtr if _sign(lower_tail) > 0 else special.fdtrc)(df1, df2, np.maximum(q, 0))
