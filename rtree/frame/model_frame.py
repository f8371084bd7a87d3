"""A formula and a table as the arrays that a learner fits."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from rtree.base.arrays import Flags, Floats, Ints
from rtree.base.caller import caller_variables
from rtree.base.errors import DataError, FormulaError
from rtree.base.messages import counted
from rtree.columns.coercion import conform, numbers_if_meant, without_blanks
from rtree.columns.column import Column
from rtree.columns.levels import Novelty, code_levels, report_unseen
from rtree.columns.source import Source
from rtree.formulas.scope import Scope, is_vector
from rtree.formulas.spelling import spell, variable_name
from rtree.formulas.syntax import Call, Name, names_in
from rtree.formulas.terms import Formula, read_formula, split_formula
from rtree.frame.incomplete_rows import complete_rows, fill_missing, keep_rows, settle_infinities
from rtree.frame.na_actions import rule_of
from rtree.frame.predictors import read_predictors, settle_levels
from rtree.frame.response import ResponseMode, code_response
from rtree.frame.rows import (
    check_weights,
    columns_used_by,
    node_for,
    read_numbers,
    read_subset,
    read_vector,
)
from rtree.frame.schema import (
    NaRule,
    Response,
    Schema,
    node_of,
)

Infinite = Literal["missing", "error"]


@dataclass(frozen=True, eq=False)
class ModelFrame:
    schema: Schema
    # [variable, row]: numbers, or factor codes from 0, with NaN for missing.
    x: Floats
    # Class codes, numbers, or [row, part] for cbind and Surv. Zeros when there is no response.
    y: Floats
    weights: Floats | None
    offset: Floats | None
    # The kept rows' labels and positions in the data.
    index: pd.Index
    rows: Ints
    # How many rows were dropped for missing values.
    n_dropped: int
    # The positions of the factors that came as plain text, not as categories.
    texts: frozenset[int] = frozenset()

    @property
    def response(self) -> Response:
        """Only the rows of an unsupervised forest have none."""
        assert self.schema.response is not None
        return self.schema.response

    def take(self, rows: Ints | Flags) -> Self:
        """Return some of the rows, given by position or by flags, under the same schema."""
        rows = np.arange(len(self.y))[rows]
        return replace(
            self,
            x=self.x.take(rows, axis=1),
            y=self.y[rows],
            weights=None if self.weights is None else self.weights[rows],
            offset=None if self.offset is None else self.offset[rows],
            index=self.index[rows],
            rows=self.rows[rows],
        )


def model_frame(
    formula: str,
    data: Any,
    *,
    weights: Any = None,
    subset: Any = None,
    na_action: Any = None,
    response: ResponseMode = "auto",
    infinite: Infinite = "missing",
    interactions: bool = False,
    allow_offset: bool = False,
    needs_response: bool = True,
    removed_count: bool = True,
    per_row: Mapping[str, Any] | None = None,
) -> ModelFrame:
    """Evaluate a formula on a table.

    Args:
        formula: R's formula, as text.
        data: Any supported table, or None to use the caller's vectors.
        weights: A vector, a column's name or an R expression.
        subset: The same; see `read_subset`.
        na_action: One of the ``na_`` functions. None drops only rows that lack the response.
        response: Whether the learner needs classes or numbers.
        infinite: Whether an infinite predictor counts as missing or is refused.
        interactions: Whether ``a:b`` supplies its variables instead of being refused.
        allow_offset: Whether the learner can use ``offset()``.
        needs_response: Whether a formula with no left side is refused.
        removed_count: Whether a missing ``b`` counts under ``. - b``, as in rpart and glm.
        per_row: The learner's other arguments that have a value per row, such as strata, by name.
            Like `weights`, they must pair with the rows, and their columns are left out of ``.``.
    """
    source = open_data(formula, data)
    parsed = read_formula(formula, free_columns(source, weights=weights, **(per_row or {})))
    check_terms(parsed, interactions, allow_offset, needs_response)
    if not parsed.terms:
        raise FormulaError(f"The formula {formula!r} leaves no predictors. Name at least one.")
    scope = Scope(source)
    return build(
        parsed,
        scope,
        scope.outcome(parsed.response) if parsed.response else None,
        Options(weights, subset, rule_of(na_action), response, infinite, removed_count),
    )


def model_frame_xy(
    x: Any,
    y: Any = None,
    *,
    weights: Any = None,
    subset: Any = None,
    na_action: Any = None,
    response: ResponseMode = "auto",
    infinite: Infinite = "missing",
    per_row: Mapping[str, Any] | None = None,
) -> ModelFrame:
    """Like `model_frame`, for a table or matrix of predictors and a vector of responses."""
    source = Source(x.to_frame() if isinstance(x, pd.Series) else x, "x")
    arguments = {"weights": weights, **(per_row or {})}
    # The caller chose the columns of x, so only those that are asked for by name are left out.
    named = columns_used_by([own for own in arguments.values() if isinstance(own, str)], source)
    columns = [column for column in source.names if column not in named]
    if not columns:
        raise DataError("x has no columns to predict from. Give at least one predictor.")
    label = getattr(y, "name", None)
    name = label if isinstance(label, str) and label else "y"
    outcome = None
    if y is not None:
        # Text would be read as an expression.
        column = read_vector([y] if isinstance(y, str) else y, "y", source)
        outcome = without_blanks(numbers_if_meant(column, name))
    for argument, value in arguments.items():
        source.pair(value, argument)
    terms = tuple((Name(column),) for column in columns)
    parsed = Formula("", None if y is None else Name(name), terms, True, (), (), True)
    options = Options(weights, subset, rule_of(na_action), response, infinite, False)
    return build(parsed, Scope(source), outcome, options)


def linear_model_frame(
    formula: str, data: Any, weights: Any, subset: Any, na_action: Any, offset: Any
) -> tuple[Formula, ModelFrame]:
    """Like `model_frame`, for a model that needs the terms too, and may have no predictors.

    An `offset` in text joins those of the formula; a vector applies to these rows only.
    """
    source = open_data(formula, data)
    parsed = read_formula(formula, free_columns(source, weights=weights, offset=offset))
    check_terms(parsed, interactions=True, allow_offset=True, needs_response=True)
    if isinstance(offset, str):
        term = Call("offset", (node_for(offset, source),), ("",))
        parsed, offset = replace(parsed, offsets=(*parsed.offsets, term)), None
    scope = Scope(source)
    outcome = scope.outcome(parsed.response) if parsed.response else None
    options = Options(weights, subset, rule_of(na_action), "as_is", "error", True, offset)
    return parsed, build(parsed, scope, outcome, options)


@dataclass(frozen=True)
class Options:
    weights: Any
    subset: Any
    na_rule: NaRule
    response: ResponseMode
    infinite: Infinite
    removed_count: bool
    offset: Any = None


def open_data(formula: str, data: Any) -> Source:
    """Open `data`, or without any, the caller's vectors that the formula names."""
    left, right = split_formula(formula)
    names = [*(names_in(left) if left else ()), *names_in(right)]
    if data is not None:
        source = Source(data)
        source.spell_as(names)
        return source
    visible = caller_variables()
    vectors = {name: visible[name] for name in names if is_vector(visible.get(name))}
    if not vectors or "." in names:
        raise DataError("There are no data to fit. Pass a data frame as data=.")
    n_rows = len(next(iter(vectors.values())))
    return Source({name: vector for name, vector in vectors.items() if len(vector) == n_rows})


def free_columns(source: Source, **per_row: Any) -> list[str]:
    """Pair the arguments with the rows, and return the columns that none of them comes from."""
    for argument, value in per_row.items():
        source.pair(value, argument)
    used = columns_used_by(per_row.values(), source)
    return [name for name in source.names if name not in used]


def build(formula: Formula, scope: Scope, outcome: Column | None, options: Options) -> ModelFrame:
    """Evaluate the predictors, choose the rows, and settle the levels."""
    source, rule = scope.source, options.na_rule
    if not scope.n_rows:
        raise DataError(f"{source.argument} has no rows, so there is nothing to fit.")
    chosen: Any = slice(None) if options.subset is None else read_subset(options.subset, source)
    rows = np.arange(scope.n_rows)[chosen]
    if not len(rows):
        raise DataError("subset chooses no rows, so there is nothing to fit.")
    predictors, x, texts = read_predictors(formula.variables, scope, chosen, len(rows))
    offsets = tuple(spell(node, exact=True) for node in formula.offsets)
    extras = {spell(node): scope.variable(node).values[chosen] for node in formula.offsets}
    if options.offset is not None:
        extras["offset"] = read_numbers(options.offset, "offset", source)[chosen]
    offset = np.sum(list(extras.values()), axis=0) if extras else None
    weights = None
    if options.weights is not None:
        weights = extras["weights"] = read_numbers(options.weights, "weights", source)[chosen]
    removed = missing_in_removed(formula, source, chosen, options)
    responses = {}
    if formula.response and outcome:
        responses[variable_name(formula.response)] = outcome.values[..., chosen]

    names = [predictor.name for predictor in predictors]
    keep, is_finite = complete_rows(rule, x, names, responses, extras, removed)
    n_dropped = len(keep) - int(np.count_nonzero(keep))
    if n_dropped:
        x, rows = keep_rows(x, keep), rows[keep]
    if weights is not None:
        check_weights(weights := weights[keep])
    if offset is not None and not np.isfinite(offset := offset[keep]).all():
        bad = counted(np.count_nonzero(~np.isfinite(offset)), "row")
        raise DataError(f"The offset is missing or infinite in {bad}. Leave those rows out.")
    if not is_finite:
        settle_infinities(x, names, options.infinite)
    settle_levels(predictors, x, texts, formula.has_dot)
    if rule == "na_roughfix":
        fill_missing(x, predictors)

    is_whole = options.subset is None and not n_dropped
    response, y = None, np.zeros(len(rows))
    if formula.response and outcome:
        kept = slice(None) if is_whole else rows
        response, y = code_response(formula.response, outcome, kept, options.response)
    if rule == "na_rpart" and extras:
        rule = "na_pass"
    schema = Schema(
        formula.text, tuple(predictors), response, offsets, rule, scope.memory, source.file_format
    )
    index = source.index if is_whole else source.index[rows]
    return ModelFrame(schema, x, y, weights, offset, index, rows, n_dropped, frozenset(texts))


def replay(schema: Schema, data: Any, unseen: str = "warn", used: Ints | None = None) -> ModelFrame:
    """Code rows that have a response as the fit did, and drop incomplete ones by its rule.

    If the positions of the predictors that are `used` are given, the others may be absent.
    """
    scope, response = schema.open(data, "data"), schema.response
    if not scope.n_rows:
        raise DataError("data has no rows.")
    x, offset = schema.encode_predictors(scope, used, unseen), schema.encode_offset(scope)
    y, responses = np.zeros(scope.n_rows), {}
    if response:
        column = scope.outcome(node_of(response))
        if response.levels:
            novelties: list[Novelty] = []
            y = code_levels(column, response.levels, response.name, novelties, response.originals)
            report_unseen(novelties, unseen)
        elif column.has_levels:
            y = conform(column, "numeric", response.name).values
        else:
            y = column.values
        responses[response.name] = y
    extras = {} if offset is None else {"the offset": offset}
    keep, _ = complete_rows(schema.na_rule, x, schema.names, responses, extras, {})
    rows = np.flatnonzero(keep)
    x = keep_rows(x, keep)
    if schema.na_rule == "na_roughfix":
        fill_missing(x, schema.predictors)
    offset = None if offset is None else offset[rows]
    index = scope.source.index[rows]
    return ModelFrame(schema, x, y.T[rows], None, offset, index, rows, len(keep) - len(rows))


def check_terms(
    formula: Formula, interactions: bool, allow_offset: bool, needs_response: bool
) -> None:
    if needs_response and formula.response is None:
        raise FormulaError(f'The formula {formula.text!r} needs a response, as in "y ~ x".')
    if formula.offsets and not allow_offset:
        raise FormulaError(f"This model cannot use {spell(formula.offsets[0])}. Leave it out.")
    if not interactions and formula.terms and len(formula.terms[-1]) > 1:
        raise FormulaError(
            f"Trees find interactions by themselves and cannot take the term "
            f"{':'.join(map(spell, formula.terms[-1]))}. Join the predictors with +, "
            "or put a product inside I()."
        )


def missing_in_removed(
    formula: Formula, source: Source, chosen: Any, options: Options
) -> dict[str, Flags]:
    """Check that removed variables exist, and flag where they are missing, if that counts."""
    missing = {}
    for node in formula.removed:
        if isinstance(node, Name):
            # A variable of the caller's must not hide a misspelt column, which would stay in.
            if node.name not in source.positions:
                raise FormulaError(source.describe_absence(node.name))
            values = source.array(source.positions[node.name])
        else:
            values = np.atleast_2d(Scope(source).variable(node).values)[0]
        if options.removed_count and options.na_rule in ("na_omit", "na_rpart"):
            missing[variable_name(node)] = np.asarray(pd.isna(values))[chosen]
    return missing
