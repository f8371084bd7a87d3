"""Exact Shapley values of a linear predictor, from the means of its columns.

A coalition's worth is the mean link of the training rows, with its players' values set to the
row's. A term's worth is then the product of its known columns and the mean product of the others.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from math import comb
from typing import TYPE_CHECKING

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.base.errors import ArgumentError, DataError, LimitError, warn
from rtree.base.threads import progress, spans
from rtree.models.attribution import Attribution, ShapleyRequest, ask_for_rows
from rtree.models.glm.design import ROWS_PER_BLOCK, Coding, Design, term_matrix
from rtree.models.glm.new_rows import warn_if_not_estimable

if TYPE_CHECKING:
    from rtree.models.glm.linear_fit import LinearFit

# A term has a worth for every subset of its variables.
MOST_VARIABLES_IN_A_TERM = 10

CodedTerm = tuple[Coding, ...]


def key_of(term: CodedTerm) -> str:
    return ":".join(f"{coding.position} {coding.style}" for coding in term)


def margins_of(design: Design) -> dict[str, CodedTerm]:
    """Return the parts of interactions that are not terms themselves, as x is in ``g + g:x``."""
    parts = {
        key_of(part): part
        for term in design.terms
        if len(term) <= MOST_VARIABLES_IN_A_TERM
        for size in range(1, len(term))
        for part in combinations(term, size)
    }
    keys = set(map(key_of, design.terms))
    return {key: part for key, part in parts.items() if key not in keys}


def mean_columns(terms: dict[str, CodedTerm], x: Floats) -> dict[str, Floats]:
    blocks = [x[:, rows.start : rows.stop] for rows in spans(x.shape[1], ROWS_PER_BLOCK)]
    return {
        key: np.sum([_columns(term, block).sum(axis=1) for block in blocks], axis=0) / x.shape[1]
        for key, term in terms.items()
    }


def attribution(fit: "LinearFit", x: Floats, request: ShapleyRequest) -> Attribution:
    design, means, event = fit.design, _means(fit, request.background), request.event
    if fit.class_codes and event not in fit.class_codes:
        raise ArgumentError(f"The model was fitted on no row of {fit.classes[event]!r}.")
    if fit.has_offset_vector:
        warn("The fit's offset was a vector, so the explanation is of the link without it.")
    warn_if_not_estimable(fit, x)
    with np.errstate(all="ignore"):
        values, baseline = _shapley_values(design, fit.estimates, means, request.players, x)
        values[:, np.isnan(design.times(x, fit.estimates))] = np.nan
    found = Attribution(values, baseline, fit.link_name(), request.offset)
    if not fit.class_codes:
        return found
    if event != fit.class_codes[1]:
        other = replace(fit, class_codes=fit.class_codes[::-1])
        is_symmetric = fit.family.link in ("logit", "probit", "cauchit")
        scale = other.link_name() if is_symmetric else f"minus the {found.scale}"
        found = found.times(-1)._replace(scale=scale)
    return found._replace(score_per_unit=1.0)


def _means(fit: "LinearFit", background: Floats | None) -> dict[str, Floats]:
    """Return the mean columns of the terms and their margins, as far as they are known."""
    design = fit.design
    keys = list(map(key_of, design.terms))
    if background is not None:
        complete = background[:, np.isfinite(background).all(axis=0)]
        if not complete.shape[1]:
            raise DataError("Every row of data has a missing value or an unseen level.")
        terms = dict(zip(keys, design.terms, strict=True)) | margins_of(design)
        return mean_columns(terms, complete)
    own = slice(int(design.intercept), None)
    are_blank = not fit.column_means[own].any() and np.all(fit.column_spreads == 1)
    # A model that R fitted with model = FALSE has no means, only zeros in their place.
    if are_blank and fit.known_margin_means is None:
        return {}
    means = (fit.column_means[place] for place in design.term_columns)
    return dict(zip(keys, means, strict=True)) | (fit.known_margin_means or {})


def _shapley_values(
    design: Design, estimates: Floats, means: dict[str, Floats], players: Ints, x: Floats
) -> tuple[Floats, float]:
    """Return ``values[player, row]`` and the baseline. `means` are by `key_of`."""
    estimates = np.nan_to_num(estimates)
    values = np.zeros((int(players.max(initial=0)) + 1, x.shape[1]))
    baseline, pieces = float(estimates[0]) if design.intercept else 0.0, []
    for term, place in zip(design.terms, design.term_columns, strict=True):
        for known, slopes, weights in _coalitions(term, estimates[place], means, players):
            pieces.append((known, slopes, weights))
            baseline += 0.0 if known else float(slopes[0])
    with progress(x.shape[1], "row") as advance:
        for rows in spans(x.shape[1], ROWS_PER_BLOCK):
            own = slice(rows.start, rows.stop)
            for known, slopes, weights in pieces:
                # Added in turn, because BLAS would round a row differently in another batch.
                parts = _columns(known, x[:, own]) * slopes[:, None]
                worth = sum(parts[slopes != 0])  # An aliased column may be missing.
                for player, weight in weights.items():
                    values[player, own] += weight * worth
            advance(len(rows))
    return values, baseline


def _coalitions(
    term: CodedTerm, estimates: Floats, means: dict[str, Floats], players: Ints
) -> Iterator[tuple[CodedTerm, Floats, dict[int, float]]]:
    """Yield each coalition's codings, their columns' slopes, and its weight for each player."""
    if len(term) > MOST_VARIABLES_IN_A_TERM:
        raise LimitError(
            f"An interaction has {len(term)} variables; explain() takes up to "
            f"{MOST_VARIABLES_IN_A_TERM}."
        )
    axes_of = defaultdict(list)
    for axis, coding in enumerate(term):
        axes_of[int(players[coding.position])].append(axis)
    table, n = estimates.reshape([coding.width for coding in term], order="F"), len(axes_of)
    for size in range(n + 1):
        for coalition in combinations(axes_of, size):
            known = sorted(axis for player in coalition for axis in axes_of[player])
            others = [axis for axis in range(len(term)) if axis not in known]
            mean = means.get(key_of(tuple(term[axis] for axis in others))) if others else np.ones(1)
            if mean is None:
                ask_for_rows("the means of the model's variables")
            slopes = table.transpose(known + others).reshape(-1, len(mean), order="F") @ mean
            weights = {
                player: 1 / (n * comb(n - 1, size - 1))
                if player in coalition
                else -1 / (n * comb(n - 1, size))
                for player in axes_of
            }
            yield tuple(term[axis] for axis in known), slopes, weights


def _columns(term: CodedTerm, x: Floats) -> Floats:
    return term_matrix(term, x) if term else np.ones((1, x.shape[1]))
