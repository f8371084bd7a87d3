"""Formula functions that give numbers. Each has the arguments of its namesake in R."""

from collections.abc import Callable

import numpy as np

from rtree.base.arrays import Floats
from rtree.base.errors import DataError, FormulaError, LimitError
from rtree.base.limits import MAX_DEGREE
from rtree.columns.column import Column
from rtree.formulas.operators import (
    apply_binary,
    check_lengths,
    logical,
    numbers,
    single_number,
    stepped,
)
from rtree.rcompat.number_format import r_round, signif
from rtree.rcompat.quantiles import r_quantile
from rtree.rcompat.sums import r_mean, r_sum

# Runs its argument in a fit, and gives the same answer again for new data.
Remember = Callable[[Callable[[], Column]], Column]
MOST_DIGITS = 300


def is_set(flag: Column | None, default: bool = False) -> bool:
    return default if flag is None else bool(single_number(flag, "a TRUE or FALSE setting"))


def whole_number(column: Column | None, name: str, default: int) -> int:
    return default if column is None else int(single_number(column, name))


def one_column(x: Column) -> Floats:
    values = numbers(x)
    if values.ndim == 2 and len(values) > 1:
        raise DataError("one column is needed, not a matrix.")
    return values.reshape(-1)


def known_values(x: Column, na_rm: Column | None) -> Floats:
    """Return the values to summarise. R's NA here would blank the term in every row."""
    values = one_column(x)
    missing = np.isnan(values)
    if missing.any() and not is_set(na_rm):
        raise DataError("there are missing values. Add na.rm = TRUE to skip them.")
    return values[~missing]


def offset(object: Column) -> Column:
    return Column(one_column(object))


def log(x: Column, base: Column | None = None) -> Column:
    if base is None:
        return Column(np.log(numbers(x)))
    check_lengths(x, base)
    values, bases = numbers(x), numbers(base)
    # R parity: a ratio of logarithms would make log(1000, 10) less than 3.
    exact = np.where(bases == 2, np.log2(values), np.log10(values))
    return Column(np.where((bases == 2) | (bases == 10), exact, np.log(values) / np.log(bases)))


def power(x: Column, y: Column) -> Column:
    return apply_binary("^", x, y)


def round_to(x: Column, digits: Column | None = None) -> Column:
    places = min(max(whole_number(digits, "digits", 0), -MOST_DIGITS), MOST_DIGITS)
    return Column(r_round(numbers(x), places))


def significant(x: Column, digits: Column | None = None) -> Column:
    return Column(signif(numbers(x), min(max(whole_number(digits, "digits", 6), 1), MOST_DIGITS)))


def exclusive_or(x: Column, y: Column) -> Column:
    check_lengths(x, y)
    return logical((numbers(x) != 0) != (numbers(y) != 0), x.values, y.values)


def sequence(start: Column, to: Column, by: Column | None = None) -> Column:
    first, last = single_number(start, "from"), single_number(to, "to")
    return stepped(first, last, None if by is None else single_number(by, "by"))


def quantile(x: Column, probs: Column | None = None, na_rm: Column | None = None) -> Column:
    shares = np.linspace(0, 1, 5) if probs is None else one_column(probs)
    values = known_values(x, na_rm)
    if not len(values) or not np.all((shares >= 0) & (shares <= 1)):
        raise FormulaError("it needs some values, and probs from 0 to 1.")
    return Column(r_quantile(values, shares))


def scale(
    x: Column, center: Column | None = None, scale: Column | None = None, *, remember: Remember
) -> Column:
    values = one_column(x)
    given = [setting is not None and setting.kind != "logical" for setting in (center, scale)]

    def learn() -> Column:
        known = values[~np.isnan(values)]
        if center and given[0]:
            middle = single_number(center, "center")
        else:
            middle = r_mean(known, corrected=False) if is_set(center, True) else 0.0
        if scale and given[1]:
            spread = single_number(scale, "scale")
        else:
            variance = r_sum((known - middle) ** 2) / max(len(known) - 1, 1)
            spread = np.sqrt(variance) if is_set(scale, True) else 1.0
        if not 0 < abs(spread) < np.inf:
            raise DataError("the values are all alike or not finite, so they cannot be scaled.")
        return Column(np.array([middle, spread]))

    middle, spread = (learn() if all(given) else remember(learn)).values
    return Column((values - middle) / spread)


def poly(
    x: Column,
    degree: Column | None = None,
    *,
    coefs: Column | None = None,
    raw: Column | None = None,
    remember: Remember,
) -> Column:
    from formulaic.transforms import poly as polynomials

    values, order = one_column(x), whole_number(degree, "degree", 1)
    if order > MAX_DEGREE:
        raise LimitError(f"the degree may be at most {MAX_DEGREE}.")
    if order < 1:
        raise FormulaError("the degree must be at least 1.")
    if is_set(raw):
        return Column(values ** np.arange(1, order + 1)[:, None])

    def learn() -> Column:
        if np.isinf(values).any() or len(np.unique(values[~np.isnan(values)])) <= order:
            raise DataError("it needs finite values, and more distinct ones than its degree.")
        state: dict[str, dict[int, float]] = {}
        polynomials(values, order, _state=state)
        alpha, norms = ([own[k] for k in sorted(own)] for own in (state["alpha"], state["norms2"]))
        return Column(np.array([*alpha, 1, *norms]))

    # Laid out as R's coefs: alpha, then norm2, which starts with a 1.
    learned = one_column(coefs or remember(learn))
    if len(learned) != 2 * order + 2:
        raise FormulaError("coefs does not match the degree.")
    alpha, norms = dict(enumerate(learned[:order])), dict(enumerate(learned[order + 1 :]))
    return Column(
        np.asarray(polynomials(values, order, _state={"alpha": alpha, "norms2": norms})).T
    )


def cbind(*columns: Column) -> Column:
    check_lengths(*columns)
    parts = [part for column in columns for part in np.atleast_2d(numbers(column))]
    return Column(np.array(np.broadcast_arrays(*parts)))


def survival(
    time: Column, time2: Column | None = None, event: Column | None = None, *, remember: Remember
) -> Column:
    """A time, or a start and a stop, then 0/1 events. A status of 1 and 2 is censored and dead."""
    if event is None:
        time2, event = None, time2
    status = np.ones(1) if event is None else one_column(event)
    status = status - remember(lambda: Column(np.array([float(np.any(status == 2))]))).values
    if not np.all((status == 0) | (status == 1) | np.isnan(status)):
        raise DataError("the event must be 0/1, 1/2 or a condition, as in Surv(time, status == 2).")
    times = [Column(one_column(own)) for own in (time, time2) if own is not None]
    result = cbind(*times, Column(status))
    if time2 is not None and np.any(result.values[1] <= result.values[0]):
        raise DataError("each stop must come after its start. Correct or leave out the others.")
    return result
