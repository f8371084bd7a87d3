"""From the user's table to a `Study`: screen the rows and columns, and split the rows."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from rtree.base.arrays import Flags, Ints
from rtree.base.errors import ArgumentError, DataError, FormulaError
from rtree.base.messages import counted, listing, suggest
from rtree.columns.coercion import as_factor, used_codes
from rtree.columns.column import Column
from rtree.evaluation.outcomes import rarer_class, read_response
from rtree.folds.dealing import grouped_folds
from rtree.formulas.scope import Scope
from rtree.formulas.spelling import variable_name
from rtree.formulas.syntax import Name, names_in
from rtree.formulas.terms import Formula
from rtree.frame.model_frame import ModelFrame, Options, build
from rtree.reporting.arguments.tables import Tables
from rtree.reporting.screening import leaks, people
from rtree.reporting.screening.columns import awkward_columns, near_duplicates, screen_by_outcome
from rtree.reporting.screening.findings import (
    LEAK,
    MISSING,
    REPEATS,
    Finding,
)
from rtree.reporting.screening.rows import screen_rows, with_given_groups
from rtree.reporting.study import Study
from rtree.reporting.validation import (
    N_FOLDS,
    Layout,
    split_rows,
)
from rtree.resampling.repeats.search import identifying_columns

# Columns are judged by the outcome on at most this many rows, none of them for testing.
MOST_ROWS_JUDGED = 50_000


def prepare_study(
    formula: str, tables: Tables, positive: object, keep: Sequence[str], rng: np.random.Generator
) -> Study:
    source, parsed, scope = tables.source, tables.formula, Scope(tables.source)
    outcome, known = _two_classes(formula, scope)
    _check_terms(parsed, source.names)
    columns = {variable_name(node): scope.variable(node).take(known) for node in parsed.variables}
    kept = _kept_terms(parsed, keep)
    assert parsed.response is not None
    table = identifying_columns(source, known, set(names_in(parsed.response)), columns)
    is_rarer = outcome.values[known] == rarer_class(outcome.values[known])
    groups, repeats, unusable = screen_rows(columns, table, is_rarer, kept)
    if tables.groups is not None:
        name = tables.validation.group or ""
        groups, repeats = with_given_groups(name, tables.groups[known], groups, repeats)

    def without(left_out: Collection[str]) -> ModelFrame:
        terms = tuple((node,) for node in parsed.variables if variable_name(node) not in left_out)
        if not terms:
            raise DataError(
                f"No predictor is left: {listing(list(left_out))} can only be constant, empty, or "
                "identify rows or people. Add columns that describe them."
            )
        # A fresh scope remembers nothing of the columns that are left out.
        own, options = Scope(source), Options(None, None, "na_pass", "class", "missing", False)
        return build(
            replace(parsed, terms=terms, removed=()), own, _two_classes(formula, own)[0], options
        )

    rows = every = without(unusable)
    assert rows.schema.response is not None
    event = rows.schema.response.event(np.bincount(rows.y.astype(np.intp)), positive)
    layout, unplaced = _layout(tables, known, is_rarer, groups)
    parts, resamples, validation = split_rows(layout, tables.validation, rng)
    is_own = np.ones(len(known), bool) if layout.is_second is None else ~layout.is_second
    is_training = np.any([own.training | own.held_out for own in resamples], axis=0)
    judged = _some_groups(np.flatnonzero(is_training), groups, is_rarer)
    folds = grouped_folds(groups[judged], is_rarer[judged] * 1, N_FOLDS - 1, rng)
    sample = leaks.Sample(rows.y[judged] == event, groups[judged], folds)
    usable = {name: each.take(judged) for name, each in columns.items() if name not in unusable}
    private = {
        name
        for name in usable
        if people.could_name_people(name, columns[name]) or people.names_people(name, columns[name])
    }
    by_outcome, dropped = screen_by_outcome(usable, sample, private, kept)
    found_leaks = [each.column for each in by_outcome if each.check == LEAK]
    dropped_leaks = [name for name in found_leaks if name in dropped]
    if dropped:
        rows = without({*unusable, *dropped})
    findings = [
        *by_outcome,
        *repeats,
        *_missing_outcomes(rows),
        *unplaced,
        *unusable.values(),
        *near_duplicates(rows),
        *awkward_columns(rows, parts == 0),
    ]
    return Study(
        rows=rows,
        event=event,
        groups=groups,
        parts=parts,
        resamples=resamples,
        validation=validation,
        is_own=is_own,
        periods=layout.periods and layout.periods.codes,
        values=None if tables.values is None else tables.values[known],
        findings=findings,
        has_repeats=any(each.check == REPEATS for each in repeats),
        private=frozenset(private),
        private_levels=frozenset(
            level for name in (*private, *unusable) for level in columns[name].levels
        ),
        kept_leaks=[name for name in found_leaks if name not in dropped],
        dropped_leaks=dropped_leaks,
        rows_with_leaks=every if dropped_leaks else None,
    )


def _kept_terms(formula: Formula, keep: Sequence[str]) -> set[str]:
    """Return the terms that `keep` names, by their own labels or by a column that they read."""
    labels = {
        variable_name(node): {variable_name(node), *names_in(node)} for node in formula.variables
    }
    known = set().union(*labels.values())
    for name in keep:
        if name not in known:
            raise ArgumentError(
                f"keep names {name!r}, which is not among the formula's predictors."
                f"{suggest(str(name), sorted(known))}"
            )
    return {term for term, own in labels.items() if own.intersection(keep)}


def _two_classes(formula: str, scope: Scope) -> tuple[Column, Ints]:
    """Return the outcome of every row, without unused levels, and the rows where it is known."""
    response, y, known = read_response(formula, scope, "class")
    if len(classes := used_codes(y)) != 2:
        raise DataError(
            f"A report needs an outcome of two classes, but {response.name} has {len(classes):,}: "
            f"{listing([response.levels[code] for code in classes])}. Correct the labels, or put "
            f'a comparison on the left of the formula, as in I(y == "a") ~ .'
        )
    values = np.full(scope.n_rows, np.nan)
    values[known] = y
    column = Column(values, "factor", response.levels, originals=response.originals)
    return as_factor(column, response.name), known


def _check_terms(formula: Formula, names: list[str]) -> None:
    if formula.offsets or not formula.terms or len(formula.terms[-1]) > 1:
        raise FormulaError(
            "A report gives the same predictors to every model, so its formula lists at least "
            'one, without interactions or offsets: "churn ~ ." or "churn ~ age + log(income)".'
        )
    for node in formula.removed:
        if isinstance(node, Name) and node.name not in names:
            raise FormulaError(f"The formula removes {node.name!r}, which is not a column.")


def _some_groups(rows: Ints, groups: Ints, is_rarer: Flags) -> Ints:
    """Thin out many rows evenly, unless that would leave few of the rarer class."""
    step = min(len(rows) // MOST_ROWS_JUDGED, np.count_nonzero(is_rarer[rows]) // 1000) or 1
    return rows[pd.util.hash_array(groups[rows]) % step == 0]


def _layout(
    tables: Tables, known: Ints, is_rarer: Flags, groups: Ints
) -> tuple[Layout, list[Finding]]:
    """Also report the rows without a group or a time, which could belong on either side."""
    periods, names = tables.periods and tables.periods.take(known), tables.validation
    given = [(names.group, tables.groups), (names.time, tables.periods and tables.periods.codes)]
    is_second = None if tables.is_second is None else tables.is_second[known]
    is_placed, findings = np.ones(len(known), bool), []
    for name, codes in given:
        if name and codes is not None and (is_missing := codes[known] < 0).any():
            is_placed &= ~is_missing
            detail = f"Missing in {counted(int(is_missing.sum()), 'row')}."
            action = "Those rows are set aside while the models are compared."
            findings.append(Finding(MISSING, name, detail, action))
    return Layout(is_rarer, groups, is_placed, periods, is_second), findings


def _missing_outcomes(rows: ModelFrame) -> list[Finding]:
    assert rows.schema.response is not None
    detail = f"The outcome is missing in {counted(rows.n_dropped, 'row')}."
    finding = Finding(MISSING, rows.schema.response.name, detail, "Those rows are left out.")
    return [finding] if rows.n_dropped else []
