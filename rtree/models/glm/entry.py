"""The `glm` function."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from rtree.base.arguments import check_choice, check_count, check_number
from rtree.base.arrays import Floats
from rtree.base.errors import ArgumentError, DataError, warn
from rtree.base.messages import counted, listing
from rtree.columns.column import as_array, read_column
from rtree.frame.na_actions import na_omit
from rtree.models.entry_point import entry_point
from rtree.models.glm.columns import column_summaries, held_if_small
from rtree.models.glm.design import INTERCEPT, Design
from rtree.models.glm.families import Family
from rtree.models.glm.fit import GlmFit
from rtree.models.glm.irls import (
    Control,
    Problem,
    Solution,
    separation,
    solve,
    solve_without_columns,
    uncertainty,
)
from rtree.models.glm.outcome import (
    check_counts,
    read_outcome,
    read_rows,
    settle_response,
)


@entry_point
def glm(
    formula: str,
    family: str = "gaussian",
    data: Any = None,
    weights: Any = None,
    subset: Any = None,
    na_action: Any = na_omit,
    start: Any = None,
    *,
    offset: Any = None,
    control: Mapping[str, float] | None = None,
    contrasts: Mapping[str, str] | None = None,
    positive: Any = None,
    memory: int | str | None = None,
) -> GlmFit:
    """Fit a generalised linear model, such as a logistic regression.

    Args:
        formula: R's formula, such as ``"churn ~ plan * calls + log(minutes)"``. A binomial
            response has two classes, or is a share or ``cbind(successes, failures)``.
        family: ``"gaussian"``, ``"binomial"``, ``"poisson"``, ``"quasibinomial"``,
            ``"quasipoisson"`` or ``"Gamma"``; with a link, ``"binomial(link = probit)"``.
        data: The table that holds the formula's columns.
        weights: Prior weights: a vector, a column's name or an R expression.
        subset: The rows to use: booleans, a condition in text, an Index or row numbers from 1.
        na_action: `na_omit`, `na_fail` or `na_roughfix`.
        start: Coefficients to start from.
        offset: A term whose coefficient is 1. Given as text, it is computed for new data too.
        control: ``{"epsilon": 1e-8, "maxit": 25}``: when the iterations stop.
        contrasts: How to code factors, such as ``{"plan": "contr.sum"}``.
        positive: The class whose probability is modelled. By default the second, as in R.
        memory: The most to load of a file or query: bytes, or text such as "500MB". By default 1GB.

    >>> import rtree as rt
    >>> churn = rt.data("mlc_churn")
    >>> fit = rt.glm("churn ~ international_plan", "binomial", churn, positive="yes")
    >>> fit.coefficients.round(3).to_dict()
    {'(Intercept)': -2.068, 'international_planyes': 1.748}
    """
    if hasattr(family, "columns"):
        raise ArgumentError(
            "The second argument of glm is family, as in R. Pass the data as data=."
        )
    chosen, settings = Family.from_text(family), _read_control(control)
    parsed, frame = read_rows(formula, data, weights, subset, na_action, offset)
    frame, classes = settle_response(frame, chosen, positive)
    outcome = read_outcome(frame, chosen, classes)
    check_counts(outcome, chosen, frame.response.name)
    design = Design.plan(parsed, frame.schema.predictors, contrasts)
    offsets = np.zeros(len(frame.y)) if frame.offset is None else frame.offset
    with np.errstate(all="ignore"):
        columns = held_if_small(design, frame.x)
    problem = Problem(chosen, columns, frame.x, outcome.y, outcome.weights, offsets, settings)
    n_rows = int(np.count_nonzero(outcome.weights))

    # Steps that overflow or leave the family's range are found by their results, and halved.
    with np.errstate(all="ignore"):
        if design.column_names:
            solution = solve(problem, _read_start(start, design))
        else:
            solution = solve_without_columns(problem)
        _warn_if_unsettled(problem, solution)
        inverse_triangle, aliases = uncertainty(solution.step)
        rank, mu = len(aliases), chosen.mean(solution.eta)
        means, spreads = column_summaries(columns, frame.x)
        return GlmFit(
            schema=frame.schema,
            training=frame,
            family=chosen,
            design=design,
            class_codes=classes,
            estimates=solution.step.coefficients,
            inverse_triangle=inverse_triangle,
            aliases=aliases,
            column_means=means,
            column_spreads=spreads,
            dispersion=_dispersion(problem, solution, n_rows - rank),
            deviance=solution.deviance,
            null_deviance=_null_deviance(problem, mu),
            aic=chosen.aic(outcome.y, mu, outcome.weights, outcome.trials, rank),
            df_residual=n_rows - rank,
            df_null=n_rows - design.intercept,
            working_weights=solution.step.working_weights,
            iter=solution.iterations,
            converged=bool(solution.converged),
            n_dropped=frame.n_dropped,
            has_weights=weights is not None,
            has_offset_vector=not (offset is None or isinstance(offset, str)),
        )


def _read_control(control: Mapping[str, float] | None) -> Control:
    if not isinstance(control, Mapping | None):
        raise ArgumentError(f'control must be a dict such as {{"maxit": 50}}, not {control!r}.')
    settings = Control()._asdict() | dict(control or {})
    for key in settings:
        check_choice("A key of control", key, Control._fields)
    return Control(
        check_number("epsilon", settings["epsilon"], low=1e-300),
        check_count("maxit", settings["maxit"], low=1),
    )


def _read_start(start: Any, design: Design) -> Floats | None:
    if start is None:
        return None
    column, names = read_column(as_array(start, "start"), "start"), design.column_names
    if column.has_levels or len(column.values) != len(names) or np.isnan(column.values).any():
        raise ArgumentError(f"start needs {counted(len(names), 'number')}, for {listing(names)}.")
    return column.values


def _warn_if_unsettled(problem: Problem, solution: Solution) -> None:
    n_separated, diverging = separation(problem, solution)
    if n_separated:
        design = problem.design
        pairs = zip(design.term_labels, design.term_columns, strict=True)
        terms = [label for label, columns in pairs if diverging[columns].any()] or [INTERCEPT]
        warn(
            f"Separation: the outcome of {counted(n_separated, 'row')} is predicted perfectly by "
            f"{listing(terms)}. Those coefficients grow without limit, so their sizes, standard "
            "errors and p-values mean nothing. Look for a leak, merge rare levels or drop the term."
        )
    elif not solution.converged:
        warn(
            f"glm did not converge in {counted(solution.iterations, 'iteration')}. "
            'Allow more with control={"maxit": 100}, or simplify the model.'
        )


def _dispersion(problem: Problem, solution: Solution, df_residual: int) -> float:
    family = problem.family
    if not family.estimates_dispersion:
        return 1.0
    residuals = (problem.y - family.mean(solution.eta)) / family.slope(solution.eta)
    # R parity: the weights are those of the last step, not of the final means.
    total = float(np.sum(solution.step.working_weights * residuals**2))
    return total / df_residual if df_residual else np.nan


def _null_deviance(problem: Problem, mu: Floats) -> float:
    """Return the deviance with only the intercept, if there is one, and the offset."""
    family, y, weights = problem.family, problem.y, problem.weights
    if not problem.design.intercept:
        return family.deviance(y, family.mean(problem.offset), weights)
    if problem.offset.any():
        constant = Design(True, (), (), (INTERCEPT,))
        try:
            return solve(replace(problem, design=constant), mu=mu).deviance
        except DataError:
            return np.nan
    mean = np.average(y, weights=weights)
    return family.deviance(y, np.full(len(y), mean), weights) if np.ptp(y) else 0.0
