"""``bs()`` and ``ns()``, with the arguments of their namesakes in R's splines package."""

import numpy as np

from rtree.base.arrays import Floats
from rtree.base.errors import DataError, FormulaError, LimitError, warn
from rtree.base.limits import MAX_DEGREE, MAX_KNOTS
from rtree.columns.column import Column
from rtree.formulas.number_functions import Remember, is_set, one_column, quantile, whole_number

CUBIC = 3


def b_spline(
    x: Column,
    df: Column | None = None,
    knots: Column | None = None,
    degree: Column | None = None,
    intercept: Column | None = None,
    Boundary_knots: Column | None = None,
    warn_outside: Column | None = None,
    *,
    remember: Remember,
) -> Column:
    from formulaic.transforms import basis_spline

    values, power, is_full = one_column(x), whole_number(degree, "degree", CUBIC), is_set(intercept)
    if power > MAX_DEGREE:
        raise LimitError(f"the degree may be at most {MAX_DEGREE}.")
    if power < 1:
        raise FormulaError("the degree must be at least 1.")
    low, *inner, high = _all_knots(values, df, knots, Boundary_knots, power + is_full, remember)
    if is_set(warn_outside, True) and np.any((values < low) | (values > high)):
        warn(
            f"Some values lie outside {low:g} to {high:g}, the boundary knots of bs(), where the "
            "curve is extrapolated and may be far off. ns() continues as a straight line."
        )
    basis = basis_spline(
        values,
        knots=inner,
        degree=power,
        include_intercept=is_full,
        lower_bound=low,
        upper_bound=high,
        extrapolation="extend",
        _state={},
    )
    return _where_finite(values, np.array(np.broadcast_arrays(*basis.values())))


def natural_spline(
    x: Column,
    df: Column | None = None,
    knots: Column | None = None,
    intercept: Column | None = None,
    Boundary_knots: Column | None = None,
    *,
    remember: Remember,
) -> Column:
    # formulaic's cr() spans the same curves with other columns, so its coefficients are not R's.
    from scipy.interpolate import BSpline

    values, is_full = one_column(x), is_set(intercept)
    breaks = _all_knots(values, df, knots, Boundary_knots, 1 + is_full, remember)
    padded, ends = np.pad(breaks, CUBIC, mode="edge"), breaks[[0, -1]]
    cubics = np.eye(len(breaks) + 2)[:, int(not is_full) :]
    # The combinations of B-splines that have no curvature at either end.
    rotation, _ = np.linalg.qr(BSpline(padded, cubics, CUBIC)(ends, nu=2).T, mode="complete")
    curves = BSpline(padded, cubics @ rotation[:, 2:], CUBIC)
    inside = np.clip(values, *ends)
    slopes = curves(ends, nu=1)[(values > inside).astype(np.intp)]
    return _where_finite(values, (curves(inside) + slopes * (values - inside)[:, None]).T)


def _where_finite(values: Floats, basis: Floats) -> Column:
    return Column(np.where(np.isfinite(values), basis, np.nan))


def _all_knots(
    values: Floats,
    df: Column | None,
    knots: Column | None,
    boundary: Column | None,
    fewest_df: int,
    remember: Remember,
) -> Floats:
    """Return the lower boundary knot, the interior knots and the upper boundary knot."""
    df, knots, boundary = (
        own if own is not None and own.values.size else None for own in (df, knots, boundary)
    )

    def learn() -> Column:
        known = values[~np.isnan(values)]
        if (boundary is None or df is not None) and (np.isinf(known).any() or not len(known)):
            raise DataError("it needs finite values.")
        ends = np.array([known.min(), known.max()]) if boundary is None else _sorted(boundary)
        if len(ends) != 2 or ends[0] == ends[1]:
            raise DataError("it needs values that vary, or two different Boundary.knots.")
        count = whole_number(df, "df", fewest_df) - fewest_df if knots is None else 0
        if count < 0:
            warn(f"df is too small for this spline; {fewest_df} is used.")
        if (count if knots is None else knots.values.size) > MAX_KNOTS:
            raise LimitError(f"a spline may have at most {MAX_KNOTS} knots.")
        inner = _quantile_knots(known, count, *ends) if knots is None else _sorted(knots)
        if np.any((inner <= ends[0]) | (inner >= ends[1])):
            raise DataError(
                f"the knots must lie between the boundary knots, {ends[0]:g} and {ends[1]:g}. "
                "Move them, or widen the range with Boundary.knots."
            )
        return Column(np.r_[ends[0], inner, ends[1]])

    # A model from R states all its knots, and has nothing remembered.
    is_stated = boundary is not None and (knots is not None or df is None)
    return (learn() if is_stated else remember(learn)).values


def _sorted(knots: Column) -> Floats:
    places = np.sort(one_column(knots))
    if not np.isfinite(places).all():
        raise FormulaError("knots must be finite numbers.")
    return places


def _quantile_knots(known: Floats, count: int, low: float, high: float) -> Floats:
    if count < 1:
        return np.empty(0)
    shares = Column(np.linspace(0, 1, count + 2)[1:-1])
    knots = quantile(Column(known[(known >= low) & (known <= high)]), shares).values
    for end in (low, high):
        if np.all(knots == end):
            raise DataError(
                f"so many values are {end:g} that every knot would be there. Give knots= instead."
            )
        if np.any(knots == end):
            # R parity: such knots move an eighth of the way to the next.
            others = knots[knots != end]
            knots[knots == end] += ((others.min() if end == low else others.max()) - end) / 8
            warn(f"So many values are {end:g} that a spline's knots were moved off that boundary.")
    return knots
