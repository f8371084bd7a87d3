"""R's `drop1` and `add1`: what leaving out or adding each term does to a fit."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from rtree.base.arguments import check_choice, check_number, checked
from rtree.base.arrays import Floats
from rtree.base.errors import ArgumentError, DataError
from rtree.base.messages import counted, listing, suggest
from rtree.formulas.spelling import spell, spell_formula
from rtree.formulas.terms import Term, is_formula, read_formula
from rtree.formulas.update import update_formula
from rtree.frame.na_actions import na_omit
from rtree.models.glm.design import Design
from rtree.models.glm.linear_fit import LinearFit, check_linear
from rtree.models.glm.outcome import read_rows
from rtree.models.glm.refitting import refitted
from rtree.models.glm.submodels import Submodel, Submodels
from rtree.printing.anova import Anova
from rtree.printing.formula import wrap_formula
from rtree.stats.variance import TESTS, Test, warn_if_dispersion_is_fixed


@checked
def drop1(
    fit: LinearFit, scope: Any = None, *, test: Test = "none", k: float = 2, data: Any = None
) -> Anova:
    """Compare an lm or glm fit with the fits that lack one of its terms.

    Args:
        fit: The model.
        scope: The terms to try, as a formula or a list of labels. By default, those that are in
            no interaction of the model.
        test: ``"Chisq"`` (or ``"LRT"``) or ``"F"``.
        k: The AIC's penalty for each coefficient.
        data: The training rows, for a loaded glm.

    >>> import rtree as rt
    >>> rt.drop1(rt.lm("Petal.Width ~ Petal.Length + Species", rt.data("iris")))
    Single term deletions
    <BLANKLINE>
    Model:
    Petal.Width ~ Petal.Length + Species
                 Df Sum of Sq    RSS     AIC
    <none>                    4.7116 -511.09
    Petal.Length  1    1.4450 6.1566 -472.97
    Species       2    1.5984 6.3101 -471.27
    """
    check_linear("drop1", fit)
    terms = droppable(fit, []) if scope is None else terms_in(fit, scope)
    check_in_model(fit, terms, "scope")
    models = without_each(fit, terms, Submodels.of(fit, data, "drop1() of a glm"))
    return _headed("deletions", fit, terms, models, test, k)


@checked
def add1(
    fit: LinearFit, scope: Any, *, test: Test = "none", k: float = 2, data: Any = None
) -> Anova:
    """Compare an lm or glm fit with the fits that have one more term.

    Args:
        fit: The model.
        scope: The terms to try. In a formula, ``.`` is the model; a larger fit stands for its
            formula. An interaction is tried only once its parts are in, unless the terms are a list
            of labels.
        test: ``"Chisq"`` (or ``"LRT"``) or ``"F"``.
        k: The AIC's penalty for each coefficient.
        data: The training rows, for a loaded model.

    >>> import rtree as rt
    >>> fit = rt.lm("Petal.Width ~ Petal.Length", rt.data("iris"))
    >>> rt.add1(fit, "~ . + Species * Sepal.Width")["AIC"].round(1).to_dict()
    {'<none>': -471.3, 'Species': -511.1, 'Sepal.Width': -474.8}
    """
    fit = refitted(check_linear("add1", fit), data, "add1()")
    named = terms_in(fit, scope)
    terms = absent(named, fit.terms) if _is_labels(scope) else addable(fit, named)
    if not terms:
        raise ArgumentError("scope has no term that the model lacks, so there is nothing to add.")
    return _headed("additions", fit, terms, AddedTerms(fit, terms).with_each(fit, terms), test, k)


def _headed(
    kind: str, fit: LinearFit, terms: list[Term], models: list[Submodel], test: str, k: float
) -> Anova:
    check_test(fit, test)
    table = label_models(compare(fit, models, test, check_number("k", k)), map(term_label, terms))
    return Anova.of(table, f"Single term {kind}\n\nModel:", wrap_formula(fit.formula))


def check_test(fit: LinearFit, test: str) -> None:
    if check_choice("test", test, TESTS) == "F":
        warn_if_dispersion_is_fixed(fit)


# Which terms to try.


def term_label(term: Term) -> str:
    return ":".join(map(spell, term))


def _is_labels(scope: object) -> bool:
    return isinstance(scope, list | tuple | pd.Index) or (
        isinstance(scope, str) and "~" not in scope
    )


def terms_in(fit: LinearFit, scope: Any) -> list[Term]:
    """Return the terms of a formula in which ``.`` is the model, of labels, or of another fit."""
    if isinstance(scope, LinearFit):
        return list(scope.terms)
    if _is_labels(scope):
        scope = "~ " + (scope if isinstance(scope, str) else " + ".join(map(str, scope)) or "1")
    if not is_formula(scope):
        raise ArgumentError(
            f'scope must be a formula such as "~ . + age", or a fit, not a {type(scope).__name__}.'
        )
    return list(read_formula(update_formula(fit.formula, scope, ()), ()).terms)


def absent(terms: Iterable[Term], present: Iterable[Term]) -> list[Term]:
    held = set(map(frozenset, present))
    return [term for term in terms if frozenset(term) not in held]


def check_in_model(fit: LinearFit, terms: list[Term], argument: str) -> None:
    if labels := list(map(term_label, absent(terms, fit.terms))):
        raise ArgumentError(
            f"{argument} has {listing(labels)}, which the model lacks."
            f"{suggest(labels[0], fit.design.term_labels)}"
        )


def droppable(fit: LinearFit, kept: list[Term]) -> list[Term]:
    interactions = [set(term) for term in fit.terms if len(term) > 1]
    return [t for t in absent(fit.terms, kept) if not any(set(t) < own for own in interactions)]


def addable(fit: LinearFit, upper: list[Term]) -> list[Term]:
    terms = absent(upper, fit.terms)
    parts = list(map(set, terms))
    return [t for t, whole in zip(terms, parts, strict=True) if not any(p < whole for p in parts)]


# Fitting them.


def without_each(fit: LinearFit, terms: list[Term], submodels: Submodels) -> list[Submodel]:
    places = {frozenset(term): place for place, term in enumerate(fit.terms)}
    return [
        submodels.fit(submodels.columns_of(set(places.values()) - {places[frozenset(term)]}))
        for term in terms
    ]


class AddedTerms:
    """The columns of further terms on the rows of a fit, read from its data once."""

    def __init__(self, fit: LinearFit, terms: list[Term]) -> None:
        given = fit.arguments
        formula = update_formula(fit.formula, spell_formula(None, terms, True) + " + .", ())
        self._formula, frame = read_rows(
            formula,
            given.get("data"),
            given.get("weights"),
            given.get("subset"),
            given.get("na_action", na_omit),
            given.get("offset"),
        )
        self._contrasts = given.get("contrasts")
        own = fit.training_rows(None, "Adding terms").rows
        self._frame = frame.take(np.isin(frame.rows, own))
        if n_lost := len(own) - len(self._frame.y):
            raise DataError(
                f"The terms to add have missing values in {counted(n_lost, 'row')} of the fit, so "
                "the models would be compared on different rows. Fit on na_omit(data) first."
            )

    def with_each(self, fit: LinearFit, terms: list[Term]) -> list[Submodel]:
        every = tuple(sorted([*fit.terms, *terms], key=len))
        formula = replace(self._formula, terms=every)
        design = Design.plan(formula, self._frame.schema.predictors, self._contrasts)
        submodels = Submodels.on(fit, design, self._frame.x)
        places = {term: place for place, term in enumerate(every)}
        own = [places[term] for term in fit.terms]
        return [submodels.fit(submodels.columns_of([*own, places[term]])) for term in terms]


# Comparing them.


def criterion(fit: LinearFit, k: float) -> float:
    """Return R's ``extractAIC``, which for an lm leaves out the constants of `AIC`."""
    if not fit.is_lm:
        return fit.aic + (k - 2) * fit.rank
    with np.errstate(divide="ignore"):
        return float(fit.nobs * np.log(fit.deviance / fit.nobs) + k * fit.rank)


def compare(fit: LinearFit, models: list[Submodel], test: str, k: float) -> dict[str, Floats]:
    """Return the columns of a table with a row for the fit, and one for each of `models`."""
    ranks, deviances = map(np.array, zip((fit.rank, fit.deviance), *models, strict=True))
    deviances[ranks == fit.rank] = fit.deviance
    growth = np.append(np.nan, ranks[1:] - fit.rank)
    df, falls = np.abs(growth), np.maximum(np.sign(growth) * (fit.deviance - deviances), 0)
    columns = {"Df": df} | (
        {"Sum of Sq": falls, "RSS": deviances} if fit.is_lm else {"Deviance": deviances}
    )
    with np.errstate(all="ignore"):
        # Twice the log-likelihood that each model loses.
        if fit.family.name == "gaussian":
            losses = fit.nobs * np.log(deviances / fit.deviance)
        else:
            losses = (deviances - fit.deviance) / fit.dispersion
        if not np.isnan(own := criterion(fit, k)):
            columns["AIC"] = own + losses + k * (ranks - fit.rank)
        tested = np.where(df > 0, df, np.nan)
        if test == "F":
            left = fit.nobs - np.maximum(ranks, fit.rank)
            f = falls / tested / (np.minimum(deviances, fit.deviance) / left)
            columns |= {"F value": f, "Pr(>F)": special.fdtrc(tested, left, f)}
        elif test != "none":
            ratios = np.maximum(-np.sign(growth) * losses, 0)
            if not fit.is_lm:
                columns["scaled dev." if fit.family.estimates_dispersion else "LRT"] = ratios
            columns["Pr(>Chi)"] = special.chdtrc(tested, ratios)
    return columns


def label_models(columns: dict[str, Floats], labels: Iterable[str]) -> pd.DataFrame:
    values = np.column_stack(list(columns.values()))
    return pd.DataFrame(values, ["<none>", *labels], list(columns))
