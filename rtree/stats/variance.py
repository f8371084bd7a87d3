"""R's `anova`: the terms of one fit in turn, or several fits of the same rows."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import special

from rtree.base.arguments import check_choice, checked
from rtree.base.arrays import Floats
from rtree.base.errors import ArgumentError, DataError, warn
from rtree.models.glm.linear_fit import LinearFit, check_linear
from rtree.models.glm.submodels import Submodel, Submodels
from rtree.printing.anova import Anova
from rtree.printing.formula import wrap_formula

TESTS = ("Chisq", "LRT", "F", "none")
Test = Literal["Chisq", "LRT", "F", "none"]


@checked
def anova(*fits: LinearFit, test: Test | bool | None = None, data: Any = None) -> Anova:
    """Test the terms of an lm or glm fit as they are added in turn, or each fit against the last.

    Args:
        fits: One fit, or several of the same response, rows and family.
        test: ``"Chisq"`` (or ``"LRT"``), ``"F"``, or False for none. By default F if the
            dispersion is estimated, and otherwise chi-squared. One lm always gets F.
        data: The training rows, for one loaded glm.

    >>> import rtree as rt
    >>> table = rt.anova(rt.lm("Petal.Width ~ Petal.Length + Species", rt.data("iris")))
    >>> table["F value"].round(1).tolist()
    [2487.0, 24.8, nan]
    """
    if not fits:
        raise ArgumentError("anova() needs at least one fit.")
    first, *others = (check_linear("anova", fit) for fit in fits)
    if test is None:
        test = "F" if first.family.estimates_dispersion else "Chisq"
    chosen = check_choice("test", "none" if test is False else test, TESTS)
    if not others:
        return _lm_terms(first) if first.is_lm else _glm_terms(first, chosen, data)
    for number, other in enumerate(others, 2):
        _check_comparable(first, other, number)
    return _compared(fits, chosen)


def _lm_terms(fit: LinearFit) -> Anova:
    is_kept = ~np.isnan(fit.estimates)
    squares = np.zeros(len(is_kept))
    squares[is_kept] = np.square(np.linalg.solve(fit.inverse_triangle, fit.estimates[is_kept]))
    rows = [
        (label, is_kept[own].sum(), squares[own].sum())
        for label, own in zip(fit.design.term_labels, fit.design.term_columns, strict=True)
        if is_kept[own].any()
    ]
    labels, *numbers = zip(*rows, ("Residuals", fit.df_residual, fit.deviance), strict=True)
    df, sums = map(np.array, numbers)
    with np.errstate(all="ignore"):
        means = sums / df
        f = np.append(means[:-1] / means[-1], np.nan)
    columns = {"Df": df, "Sum Sq": sums, "Mean Sq": means, "F value": f}
    table = pd.DataFrame(columns | {"Pr(>F)": special.fdtrc(df, df[-1], f)}, list(labels))
    return Anova.of(table, "Analysis of Variance Table\n", f"Response: {fit.response.name}")


def _glm_terms(fit: LinearFit, test: str, data: Any) -> Anova:
    n_terms = len(fit.design.terms)
    models = [Submodel(fit.design.intercept, fit.null_deviance)]
    if n_terms > 1:
        submodels = Submodels.of(fit, data, "anova() of a glm")
        models += [submodels.fit(submodels.columns_of(range(n))) for n in range(1, n_terms)]
    if n_terms:
        models.append(Submodel(fit.rank, fit.deviance))
    ranks, deviances = map(np.array, zip(*models, strict=True))
    df = np.diff(ranks, prepend=np.nan)
    falls = np.maximum(-np.diff(deviances, prepend=np.nan), 0) * (df != 0)
    columns = {"Df": df, "Deviance": falls, "Resid. Df": fit.nobs - ranks, "Resid. Dev": deviances}
    return Anova.of(
        pd.DataFrame(columns | _tests(fit, test, df, falls), ["NULL", *fit.design.term_labels]),
        "Analysis of Deviance Table\n",
        f"Model: {fit.family.name}, link: {fit.family.link}\n",
        f"Response: {fit.response.name}\n",
        "Terms added sequentially (first to last)\n\n",
    )


def _compared(fits: Sequence[LinearFit], test: str) -> Anova:
    left = np.array([fit.df_residual for fit in fits])
    deviances = np.array([fit.deviance for fit in fits])
    df, falls = (-np.diff(own, prepend=np.nan) + 0.0 for own in (left, deviances))
    if fits[0].is_lm:
        kind, titles = "Variance", ("Res.Df", "RSS", "Df", "Sum of Sq")
    else:
        kind, titles = "Deviance", ("Resid. Df", "Resid. Dev", "Df", "Deviance")
    columns = dict(zip(titles, (left, deviances, df, falls), strict=True))
    numbers, width = range(1, len(fits) + 1), len(str(len(fits)))
    return Anova.of(
        pd.DataFrame(columns | _tests(fits[int(left.argmin())], test, df, falls), numbers),
        f"Analysis of {kind} Table\n",
        *(f"Model {at:{width}}: {wrap_formula(fits[at - 1].formula)}" for at in numbers),
    )


def _tests(largest: LinearFit, test: str, df: Floats, falls: Floats) -> dict[str, Floats]:
    """Test falls in deviance against the dispersion of the largest model."""
    if test == "none":
        return {}
    with np.errstate(all="ignore"):
        scaled = falls * np.sign(df) / largest.dispersion
    scaled[(df == 0) | (scaled < 0)] = np.nan
    p_values = special.chdtrc(np.abs(df), scaled)
    if test != "F":
        return {"Pr(>Chi)": p_values}
    warn_if_dispersion_is_fixed(largest)
    f = scaled / np.abs(df)
    if largest.family.estimates_dispersion:
        p_values = special.fdtrc(np.abs(df), largest.df_residual, f)
    return {"F": f, "Pr(>F)": p_values}


def warn_if_dispersion_is_fixed(fit: LinearFit) -> None:
    if not fit.family.estimates_dispersion:
        name = fit.family.name
        warn(f'An F test does not suit the {name} family. Use test="Chisq", or fit quasi{name}.')


def _check_comparable(first: LinearFit, other: LinearFit, number: int) -> None:
    def kind(fit: LinearFit) -> str:
        return "an lm" if fit.is_lm else f"a {fit.family.name} glm"

    if kind(first) != kind(other):
        raise ArgumentError(
            f"anova() compares fits of one kind, but model 1 is {kind(first)} and model {number} "
            f"is {kind(other)}."
        )
    check_same_data(first, other, number, "anova")


def check_same_data(first: LinearFit, other: LinearFit, number: int, caller: str) -> None:
    if first.response.name != other.response.name:
        raise ArgumentError(
            f"{caller}() compares fits of one response, but model 1 has {first.response.name} and "
            f"model {number} has {other.response.name}."
        )
    if first.nobs != other.nobs:
        raise DataError(
            f"The fits are on different rows: model 1 has {first.nobs:,} and model {number} has "
            f"{other.nobs:,}. If missing values are the cause, fit both on na_omit(data)."
        )
    if not _have_same_rows(first, other):
        raise DataError(
            f"Model 1 and model {number} are fits on different rows, or with different weights. "
            "Fit both on the same."
        )


def _have_same_rows(one: LinearFit, other: LinearFit) -> bool:
    """Compare the null deviances, which a loaded fit has too, and any rows that are held."""
    has_offset = any(fit.schema.offsets or fit.has_offset_vector for fit in (one, other))
    shares_null = not has_offset and one.design.intercept and other.design.intercept
    if shares_null and not np.isclose(one.null_deviance, other.null_deviance, 1e-6, 0):
        return False
    if one.training is None or other.training is None:
        return True
    (ours, our_index), (theirs, their_index) = _weighted_rows(one), _weighted_rows(other)
    # Rows may have been renumbered, or put in another order.
    return np.array_equal(ours, theirs) or np.array_equal(
        _fingerprint(ours, our_index), _fingerprint(theirs, their_index)
    )


def _weighted_rows(fit: LinearFit) -> tuple[Floats, pd.Index]:
    """Return the responses and weights of the rows that count, and their labels."""
    rows = fit.training_rows(None, "anova()")
    if rows.weights is None:
        return np.column_stack([rows.y, np.ones(len(rows.y))]), rows.index
    used = rows.weights > 0
    return np.column_stack([rows.y, rows.weights])[used], rows.index[used]


def _fingerprint(values: Floats, index: pd.Index) -> Floats:
    return np.sort(pd.util.hash_pandas_object(pd.DataFrame(values, index)))
