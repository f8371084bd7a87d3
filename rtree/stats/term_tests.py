"""car's `Anova` and lmtest's `lrtest`."""

from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import special

from rtree.base.arguments import check_choice, checked
from rtree.base.errors import ArgumentError, DataError
from rtree.models.glm.linear_fit import LinearFit, check_linear
from rtree.models.glm.submodels import Submodels
from rtree.printing import anova as text
from rtree.printing.formula import wrap_formula
from rtree.stats.accessors import logLik
from rtree.stats.variance import check_same_data

TYPES = {"2": "II", "II": "II", "3": "III", "III": "III"}


@checked
def Anova(
    fit: LinearFit,
    type: Literal["II", "III", 2, 3] = "II",
    test_statistic: Literal["LR"] = "LR",
    *,
    data: Any = None,
) -> text.Anova:
    """Test each term of an lm or glm fit after the others, so that their order does not matter.

    An lm gets F tests, and a glm likelihood-ratio tests.

    Args:
        fit: The model.
        type: "II" leaves out the interactions that contain a term before testing it. "III" keeps
            them, so its tests depend on the contrasts.
        test_statistic: Only the likelihood ratio is offered.
        data: The training rows, for a loaded glm.

    >>> import rtree as rt
    >>> fit = rt.lm("Petal.Width ~ Petal.Length * Species", rt.data("iris"))
    >>> rt.Anova(fit)["F value"].round(1).tolist()
    [46.0, 25.4, 2.9, nan]
    """
    check_linear("Anova", fit)
    kind = TYPES[check_choice("type", str(type), TYPES)]
    check_choice("test_statistic", test_statistic, ("LR",))
    if kind == "III" and np.isnan(fit.estimates).any():
        raise DataError('Type III tests need a fit without aliased coefficients. Use type="II".')
    models, terms = Submodels.of(fit, data, "Anova() of a glm"), list(map(set, fit.terms))
    pairs = {}
    if kind == "III" and fit.is_lm and fit.design.intercept:
        every = models.columns_of(range(len(terms)))
        pairs["(Intercept)"] = every[1:], every
    for at, label in enumerate(fit.design.term_labels):
        kept = {own for own, term in enumerate(terms) if kind == "III" or not terms[at] < term}
        pairs[label] = models.columns_of(kept - {at}), models.columns_of(kept)
    changes = [np.subtract(models.fit(large), models.fit(small)) for small, large in pairs.values()]
    df, rises = np.reshape(changes, (-1, 2)).T
    falls = np.where(df > 0, np.maximum(-rises, 0), np.nan)
    scaled, response = falls / fit.dispersion, f"Response: {fit.response.name}"
    if not fit.is_lm:
        columns = {"LR Chisq": scaled, "Df": df, "Pr(>Chisq)": special.chdtrc(df, scaled)}
        title = f"Analysis of Deviance Table (Type {kind} tests)\n"
        return text.Anova.of(pd.DataFrame(columns, list(pairs)), title, response)
    columns = {"Sum Sq": falls, "Df": df, "F value": scaled / df}
    columns["Pr(>F)"] = special.fdtrc(df, fit.df_residual, scaled / df)
    table = pd.DataFrame(columns, list(pairs))
    table.loc["Residuals"] = fit.deviance, fit.df_residual, np.nan, np.nan
    return text.Anova.of(table, f"Anova Table (Type {kind} tests)\n", response)


@checked
def lrtest(*fits: LinearFit) -> text.Anova:
    """Test each lm or glm fit against the one before, by the ratio of their likelihoods.

    The fits must be nested, and of the same rows. One alone is tested against its intercept.

    Args:
        fits: The fits, in order.

    >>> import rtree as rt
    >>> rt.lrtest(rt.lm("Petal.Width ~ Sepal.Width", rt.data("iris")))["Chisq"].round(2).tolist()
    [nan, 21.59]
    """
    if not fits:
        raise ArgumentError("lrtest() needs at least one fit.")
    first, *others = (check_linear("lrtest", fit) for fit in fits)
    if not others:
        # The smaller model must not regain the rows that missing predictors cost the larger.
        rows = first.training_rows(None, "lrtest() of one fit").rows
        others = [first.update(". ~ 1", subset=rows + 1)]
    for number, other in enumerate(others, 2):
        check_same_data(first, other, number, "lrtest")
    models = [first, *others]
    sizes, values = np.transpose([(own.df, own) for own in map(logLik, models)])
    df, ratios = np.diff(sizes, prepend=np.nan), 2 * np.abs(np.diff(values, prepend=np.nan))
    p_values = special.chdtrc(np.where(df == 0, np.nan, np.abs(df)), ratios)
    columns = {"#Df": sizes, "LogLik": values, "Df": df, "Chisq": ratios, "Pr(>Chisq)": p_values}
    return text.Anova.of(
        pd.DataFrame(columns, range(1, len(models) + 1)),
        "Likelihood ratio test\n",
        *(f"Model {at}: {wrap_formula(fit.formula)}" for at, fit in enumerate(models, 1)),
    )
