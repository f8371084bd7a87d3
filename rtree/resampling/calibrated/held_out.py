"""A fit's scores of rows that it did not learn from: out of bag, across folds, or in other data."""

import inspect
import warnings
from contextlib import closing, suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rtree.base.arrays import Floats, Ints
from rtree.base.errors import ArgumentError, DataError, RtreeError
from rtree.base.messages import counted, listing
from rtree.columns.column import Column
from rtree.columns.source import Source
from rtree.folds.dealing import by_rarity, grouped_folds, stratified_folds
from rtree.folds.engine import FoldResamples, Resample, run_trials
from rtree.formulas.syntax import names_in
from rtree.formulas.terms import split_formula
from rtree.frame.model_frame import ModelFrame, open_data, replay
from rtree.metrics.training_summary import sampled_rows
from rtree.models.fit import Fit
from rtree.resampling.balancing import BALANCED
from rtree.resampling.forward import check_names_column, read_groups
from rtree.resampling.repeats.copies import first_equal
from rtree.resampling.repeats.search import find_groups, identifying_columns
from rtree.resampling.repeats.upsampling import find_copied_classes

OUT_OF_BAG, HELD_OUT = "out-of-bag votes", "held-out data"
# Fewer rows get more folds, so that each fold's model is more like the whole one.
N_FOLDS, N_FOLDS_OF_MANY_ROWS, MANY_ROWS = 10, 5, 5_000
SAMPLE_SIZES = ("sampsize", "ns")
OTHER_ROWS = "Pass labelled rows that it was not fitted on, as calibrate(fit, data=...)."


class HeldOutScores(NamedTuple):
    scores: Floats  # [row, class], as `Fit.class_scores` gives them; NaN for a row without any
    y: Floats
    weights: Floats | None
    source: str


def scores_of_data(fit: Fit, data: Any) -> HeldOutScores:
    rows = replay(replace(fit.schema, na_rule="na_pass"), data, used=fit.variables_used)
    if (
        _are_summarised(rows, fit)
        if fit.training is None
        else _is_mostly_among(rows, fit.training, fit.variables_used)
    ):
        raise DataError(
            "data holds the rows that the model was fitted on, which it scores too well. "
            "Pass other rows, or leave data out to calibrate out of bag or by cross-validation."
        )
    return HeldOutScores(fit.class_scores(rows.x, rows.offset), rows.y, None, HELD_OUT)


def scores_of_training(fit: Fit, group: Any, seed: int) -> HeldOutScores:
    rows = fit.training
    has_votes = fit.out_of_bag_votes is not None and not fit.has_few_trees_out_of_bag
    shares = fit.held_out_outputs if has_votes and group is None else None
    if rows is None:
        if shares is None or fit.training_responses is None:
            raise ArgumentError(
                "This model does not hold its training rows, as one from a file or from R does "
                f"not. {OTHER_ROWS}"
            )
        return HeldOutScores(shares, fit.training_responses, None, OUT_OF_BAG)
    if was_balanced(fit) or find_copied_classes(rows.x, rows.y).even_out_classes:
        raise DataError(
            "The training rows were up- or down-sampled, so they do not show how common each "
            f"class is, and a copy of a row is not held out from it. {OTHER_ROWS}"
        )
    weights = _case_weights(rows)
    groups = _found_groups(fit, rows) if group is None else _given_groups(fit, rows, group)
    if shares is not None and groups is None:
        return HeldOutScores(shares, rows.y, weights, OUT_OF_BAG)
    fold_of = _deal(rows.y, groups, np.random.default_rng(seed))
    source = f"{fold_of.max() + 1}-fold cross-validation"
    if groups is not None:
        source += f" of {counted(len(np.unique(groups)), 'group')}"
    return HeldOutScores(_cross_validated(fit, rows, fold_of, seed), rows.y, weights, source)


def _found_groups(fit: Fit, rows: ModelFrame) -> Ints | None:
    predictors = {
        own.name: Column(values, "factor" if own.levels else "numeric", own.levels)
        for own, values in zip(fit.schema.predictors, rows.x, strict=True)
    }
    table: dict[str, Column] = {}
    # The fit's own columns must do if its table has gone or shrunk.
    with suppress(RtreeError):
        if len((source := _source(fit)).index) > rows.rows.max():
            response = split_formula(fit.schema.formula)[0] if fit.schema.formula else None
            outcome = set(names_in(response)) if response else ()
            table = identifying_columns(source, rows.rows, outcome, {})
    return find_groups(predictors, table, rows.y, has_classes=True)


def _given_groups(fit: Fit, rows: ModelFrame, group: Any) -> Ints:
    source = _source(fit)
    _check_unchanged(fit, rows, _refit_table(fit))
    check_names_column(group, "group", source)
    groups = read_groups(group, source)[rows.rows]
    if (n_missing := int(np.count_nonzero(groups < 0))) > 0:
        raise DataError(f"group is missing in {counted(n_missing, 'training row')}.")
    if not np.ptp(groups):
        raise DataError("group is the same in every training row, so none can be held out.")
    return groups


def _deal(y: Floats, groups: Ints | None, rng: np.random.Generator) -> Ints:
    n_units = len(y if groups is None else np.unique(groups))
    n_folds = min(N_FOLDS if n_units < MANY_ROWS else N_FOLDS_OF_MANY_ROWS, n_units)
    if groups is None:
        return stratified_folds(y.astype(np.int64), n_folds, rng)
    return grouped_folds(groups, by_rarity(y), n_folds, rng)


def was_balanced(fit: Fit) -> bool:
    """Say whether the fit's table came from `upSample` or `downSample`."""
    return isinstance(table := _table(fit), pd.DataFrame) and BALANCED in table.attrs


def _table(fit: Fit) -> Any:
    return fit.arguments.get("data" if fit.schema.formula else "x")


def _source(fit: Fit) -> Source:
    return fit.schema.open(_refit_table(fit), "data").source


def _refit_table(fit: Fit) -> Any:
    """Return the fit's table or, if it was given none, the caller's vectors."""
    if (table := _table(fit)) is not None:
        return table
    source = open_data(fit.schema.formula, None)
    return {name: source.array(at) for name, at in source.positions.items()}


def _case_weights(rows: ModelFrame) -> Floats | None:
    """Return the weights, unless they only even out the classes, which calibration must undo."""
    if rows.weights is None:
        return None
    y = np.unique(rows.y, return_inverse=True)[1]
    sizes, totals = np.bincount(y), np.bincount(y, rows.weights)
    is_by_class = np.allclose(rows.weights, (totals / sizes)[y], atol=0)
    favours_rarest = totals[sizes.argmin()] / totals.sum() > sizes.min() / len(y)
    return None if is_by_class and favours_rarest and np.ptp(sizes) else rows.weights


def _are_summarised(rows: ModelFrame, fit: Fit) -> bool:
    """Say whether these seem to be a loaded model's training rows: their histograms are equal."""
    x = dict(zip(fit.schema.names, rows.x[:, sampled_rows(len(rows.y))], strict=True))
    columns = fit.kept_summary.columns if fit.kept_summary else ()
    used = [own for own in columns if own.predictor.name in fit.variables]
    pairs = [(own.histogram, x[own.predictor.name]) for own in used if not own.predictor.labels]
    return sum(len(own.edges) for own, _ in pairs) >= 10 and all(
        np.array_equal(own.tally(values), own.counts) for own, values in pairs
    )


def _is_mostly_among(rows: ModelFrame, training: ModelFrame, used: Ints) -> bool:
    """Say whether more of the rows equal a training row than chance would explain."""
    keys = first_equal([*np.hstack([training.x[used], rows.x[used]]), np.r_[training.y, rows.y]])
    known, new = np.split(keys, [len(training.y)])
    counts = np.bincount(known, minlength=keys.max() + 1)
    by_chance = np.mean(counts[known] > 1)
    return bool(
        len(new) >= 20 and by_chance < 0.8 and np.mean(counts[new] > 0) > (2 + by_chance) / 3
    )


def _cross_validated(fit: Fit, rows: ModelFrame, fold_of: Ints, seed: int) -> Floats:
    resamples, given, table = FoldResamples(fold_of), fit.arguments, _refit_table(fit)
    changes = {"seed": seed} if "seed" in inspect.signature(fit.learner).parameters else {}

    def evaluate(resample: Resample, _: int) -> Floats:
        kept = rows.y[resample.training]
        share = min(np.sum(kept == code) / np.sum(rows.y == code) for code in np.unique(kept))
        share *= 0.9 if "strata" in given else 1  # a fold may hold more than its share of a stratum
        sizes = {name: _scaled(given[name], share) for name in SAMPLE_SIZES if name in given}
        part = fit.fitted_to_part(rows.rows[resample.training] + 1, changes | sizes)
        x, offset, _ = part.coded_rows(table, "warn")
        own = rows.rows[resample.held_out]
        found = part.class_scores(x.take(own, axis=1), None if offset is None else offset[own])
        scores = np.full((len(own), len(fit.classes)), np.nan if fit.has_link else 0.0)
        scores[:, list(map(fit.classes.index, part.classes))] = found
        return scores

    scores = np.empty((len(fold_of), len(fit.classes)))
    trials = run_trials(evaluate, resamples, 1, [seed] * len(resamples))
    # The fit gave its own warnings, and a fold's unseen levels are expected.
    with warnings.catch_warnings(action="ignore"), closing(trials):
        _check_unchanged(fit, rows, table)
        try:
            for resample, (found,) in zip(resamples, trials, strict=True):
                scores[resample.held_out] = found
        except RtreeError as error:
            raise DataError(
                f"The model cannot be fitted to a fold of its rows: {error} {OTHER_ROWS}"
            ) from None
    return scores


def _scaled(sizes: Any, share: float) -> Any:
    """Shrink sample sizes to a fold's `share`, or they might exceed the rows that it has."""
    if isinstance(sizes, dict | pd.Series):
        return {label: _scaled(size, share) for label, size in sizes.items()}
    if np.ndim(sizes):
        return [_scaled(size, share) for size in sizes]
    return sizes if sizes is None or sizes < 1 else max(int(sizes * share), 1)


def _check_unchanged(fit: Fit, rows: ModelFrame, table: Any) -> None:
    """Refuse a table that was edited after the fit, which holds it by reference."""
    x = fit.schema.encode(table)[0]
    if x.shape[1] > rows.rows.max():
        x = x[:, rows.rows]
        differs = (np.isfinite(x) & (x != rows.x)).any(axis=1)
        changed = [name for name, own in zip(fit.schema.names, differs, strict=True) if own]
    else:
        changed = list(fit.schema.names)
    if changed:
        raise DataError(
            f"The data have changed since the model was fitted, in {listing(changed)}. "
            "Fit it again with update(), or pass held-out rows as data=."
        )
