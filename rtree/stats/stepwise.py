"""R's `step`: terms are dropped and added, one at a time, while the AIC falls."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal, TypeVar

import numpy as np

from rtree.base.arguments import check_choice, check_count, check_number, checked
from rtree.base.errors import ArgumentError, DataError
from rtree.formulas.spelling import spell_formula, variable_name
from rtree.formulas.terms import Term
from rtree.models.glm.linear_fit import LinearFit, check_linear
from rtree.models.glm.refitting import refitted
from rtree.models.glm.submodels import Submodel, Submodels
from rtree.printing.anova import Anova
from rtree.printing.formula import wrap_formula
from rtree.rcompat.number_format import format_number, r_round
from rtree.stats.single_terms import (
    AddedTerms,
    absent,
    addable,
    check_in_model,
    check_test,
    compare,
    criterion,
    droppable,
    label_models,
    term_label,
    terms_in,
    without_each,
)
from rtree.stats.variance import Test

Model = TypeVar("Model", bound=LinearFit)
# A sign and a term.
Change = tuple[str, Term]
# AICs nearer than this differ by rounding alone.
AIC_ROUNDING = 1e-7


@checked
def step(
    fit: Model,
    scope: Any = None,
    *,
    direction: Literal["both", "backward", "forward"] | None = None,
    trace: int = 1,
    steps: int = 1000,
    k: float = 2,
    test: Test = "none",
    data: Any = None,
) -> Model:
    """Choose the terms of an lm or glm by AIC, and return that fit. Its ``anova`` is the path.

    Args:
        fit: The model to start from. Every model tried must have the same rows.
        scope: The largest model, or ``{"lower": ..., "upper": ...}``. Each is a fit, or a formula
            in which ``.`` is the starting model.
        direction: By default ``"both"`` with a `scope`, and ``"backward"`` without.
        trace: Whether to print each step's table.
        steps: The most changes to make.
        k: The penalty for each coefficient. The log of the number of rows gives the BIC.
        test: A test to show in the tables: ``"Chisq"`` or ``"F"``.
        data: The training rows, for a loaded model.

    >>> import rtree as rt
    >>> start = rt.lm("Sepal.Length ~ 1", rt.data("iris"))
    >>> rt.step(start, "~ Sepal.Width + Petal.Length", trace=0).anova["Step"].tolist()
    ['', '+ Petal.Length', '+ Sepal.Width']
    """
    check_linear("step", fit)
    if direction is None:
        direction = "backward" if scope is None else "both"
    check_choice("direction", direction, ("both", "backward", "forward"))
    shows = trace if isinstance(trace, bool) else check_number("trace", trace) > 0
    k, steps = check_number("k", k), check_count("steps", steps)
    check_test(fit, test)
    _check_criterion(fit)
    fit = first = refitted(fit, data, "step()")
    lower, upper = _bounds(fit, scope)
    additions = None
    if direction != "backward" and upper:
        additions = AddedTerms(fit, upper)
    path = [("", fit.df_residual, fit.deviance, criterion(fit, k))]
    if shows:
        print(_announcement("Start", fit, k))
    for _ in range(steps):
        models: dict[Change, Submodel] = {}
        if direction != "forward" and (terms := droppable(fit, lower)):
            smaller = without_each(fit, terms, Submodels.of(fit, None, "step()"))
            models |= {("-", term): own for term, own in zip(terms, smaller, strict=True)}
        # A term that adds nothing goes first, without a comparison.
        change = next((own for own in reversed(models) if models[own].rank == fit.rank), None)
        if change is None:
            if additions and (terms := addable(fit, upper)):
                larger = additions.with_each(fit, terms)
                models |= {("+", term): own for term, own in zip(terms, larger, strict=True)}
            if not models or (change := _best(fit, models, test, k, shows)) is None:
                break
        fit = _changed(fit, change, first)
        if shows:
            print(_announcement("\nStep", fit, k))
        if criterion(fit, k) >= path[-1][-1] + AIC_ROUNDING:
            break
        path.append((_label(change), fit.df_residual, fit.deviance, criterion(fit, k)))
    return replace(fit, steps=tuple(path))


stepAIC = step  # MASS's name. For lm and glm it makes the same search.


def _check_criterion(fit: LinearFit) -> None:
    if np.isnan(fit.aic):
        raise ArgumentError(
            f"step() needs an AIC, which the {fit.family.name} family lacks. "
            'Compare terms with drop1(fit, test="F").'
        )
    if np.isinf(fit.aic):
        raise ArgumentError(
            f"step() needs a finite AIC, but this model's is {format_number(fit.aic)}: it fits its "
            "rows perfectly, or gives one no chance. Start from a smaller model."
        )


def _bounds(fit: LinearFit, scope: Any) -> tuple[list[Term], list[Term]]:
    """Return the terms that must stay, and those that may come in."""
    if scope is None:
        return [], list(fit.terms)
    bounds = scope if isinstance(scope, Mapping) else {"upper": scope}
    for key in bounds:
        check_choice("A key of scope", key, ("lower", "upper"))
    lower, upper = (
        [] if bounds.get(key) is None else terms_in(fit, bounds[key]) for key in ("lower", "upper")
    )
    check_in_model(fit, lower, "The lower scope")
    return lower, upper


def _best(
    fit: LinearFit, models: dict[Change, Submodel], test: str, k: float, shows: bool
) -> Change | None:
    changes = [change for change, model in models.items() if model.rank != fit.rank]
    columns = compare(fit, [models[own] for own in changes], test, k)
    order = np.argsort(columns["AIC"], kind="stable")
    if shows:
        print(Anova(label_models(columns, map(_label, changes)).iloc[order]))
    return changes[order[0] - 1] if order[0] else None


def _changed(fit: Model, change: Change, first: LinearFit) -> Model:
    sign, term = change
    terms = [*fit.terms, term] if sign == "+" else absent(fit.terms, [term])
    settings: dict[str, Any] = {"start": None} if "start" in fit.arguments else {}
    if contrasts := first.arguments.get("contrasts"):
        names = {variable_name(variable) for own in terms for variable in own}
        settings["contrasts"] = {name: own for name, own in contrasts.items() if name in names}
    changed = fit.update(f". ~ . {sign} {spell_formula(None, [term], True)[1:]}", **settings)
    if changed.nobs != fit.nobs:
        raise DataError(
            f"With {_label(change)} the model has {changed.nobs:,} rows, not {fit.nobs:,}, so the "
            "AICs cannot be compared. Remove the missing values first: fit on na_omit(data)."
        )
    return changed


def _label(change: Change) -> str:
    return f"{change[0]} {term_label(change[1])}"


def _announcement(title: str, fit: LinearFit, k: float) -> str:
    aic = format_number(r_round(criterion(fit, k), 2))
    return f"{title}:  AIC={aic}\n{wrap_formula(fit.formula)}\n"
